"""A simulator that is a Python function: it takes the inputs by name, and returns the outputs."""

import inspect
import math
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.runs.table import Table

Function = Callable[..., Any]

STATUS = "status"
USUAL_NAME = "simulate"


class Outcome(NamedTuple):
    outputs: dict[str, float]
    fault: str = ""


def load(file: Path, name: str = USUAL_NAME) -> Function:
    """Runs the file, which may import its neighbours."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        with _printing_aside():
            defined = runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file.name} cannot be loaded: {_described(error)}") from None
    if not callable(defined.get(name)):
        functions = (each for each, value in defined.items() if inspect.isfunction(value))
        hint = wording.suggestion(name, functions)
        raise InputError(f"{file.name} has no function '{name}'. {hint}")
    return defined[name]


def outcomes(function: Function, runs: pd.DataFrame, handle: Handle) -> Iterator[Outcome]:
    """Of each run in turn. One that raises has failed, and the others go on."""
    records: list[Any] = runs.to_dict("records")
    try:
        inspect.signature(function).bind(**dict.fromkeys(runs.columns))
    except TypeError as error:
        raise InputError(f"The function must take each input by its name: {error}.") from None
    handle.begin("Running the simulator", len(records))
    for inputs in records:
        try:
            with _printing_aside():
                outcome = _checked(function(**inputs), runs.columns)
        except (Exception, SystemExit) as error:
            outcome = Outcome({}, _described(error))
        yield outcome
        handle.advance()


def _checked(returned: Any, inputs: pd.Index) -> Outcome:
    outputs = dict(returned) if isinstance(returned, Mapping | pd.Series) else {"y": returned}
    for name, value in outputs.items():
        if name == STATUS or name in inputs:
            return Outcome({}, f"an output cannot be named '{name}'")
        if not isinstance(value, Real):
            return Outcome({}, f"it must return numbers, or a dict of them, not {value!r:.40}")
    found = {str(name): float(value) for name, value in outputs.items() if math.isfinite(value)}
    lacking = wording.listing(name for name in outputs if str(name) not in found)
    return Outcome(found, f"it gave no finite {lacking or 'output'}" * bool(lacking or not found))


def results(runs: pd.DataFrame, found: Sequence[Outcome]) -> Table:
    """The first runs, as many as there are outcomes, with their outputs and their status."""
    faults = {at: each.fault for at, each in enumerate(found) if each.fault}
    notices = []
    if faults:
        first = next(iter(faults.values()))
        failed = f"{len(faults):,} of {wording.count(len(found), 'run')} failed"
        notices = [f"{failed} ({wording.rows(list(faults))}). The first: {first}."]
    if found and not any(each.outputs for each in found):
        raise InputError(notices[0])
    table = (
        runs.head(len(found)).reset_index(drop=True).join(pd.DataFrame([e.outputs for e in found]))
    )
    table[STATUS] = ["failed" if each.fault else "ok" for each in found]
    table.attrs = runs.attrs
    return Table.of(table, notices)


@contextmanager
def _printing_aside() -> Iterator[None]:
    """Standard output is for the results."""
    with redirect_stdout(sys.stderr):
        yield


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".rstrip(".")
