"""A simulator that is a Python function: it takes the inputs by name, and returns the outputs."""

import importlib
import inspect
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.runs.roles import STATUS
from surrolab.core.runs.table import Table
from surrolab.core.scripts import import_file

Function = Callable[..., Any]

USUAL_NAME = "simulate"

_neighbourhoods: list[tuple[Path, set[str]]] = []  # a folder, and the modules there were before


class Outcome(NamedTuple):
    outputs: dict[str, float]
    fault: str = ""


def load(file: Path, name: str = USUAL_NAME) -> Function:
    """Runs the file, which may import its neighbours."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    _import_from(file.resolve().parent)
    try:
        with _apart():
            defined = vars(import_file(file, "surrolab_simulator"))
    except (Exception, SystemExit) as error:
        raise InputError(f"{file.name} cannot be loaded: {_described(error)}") from None
    if not callable(defined.get(name)):
        functions = (each for each, value in defined.items() if inspect.isfunction(value))
        hint = wording.suggestion(name, functions)
        raise InputError(f"{file.name} has no function '{name}'. {hint}")
    return defined[name]


def _import_from(folder: Path) -> None:
    """The neighbours of an earlier simulator are forgotten: they may be others, or edited."""
    for earlier, present in _neighbourhoods:
        for name in sys.modules.keys() - present:
            place = Path(getattr(sys.modules[name], "__file__", None) or "")
            top = earlier / name.partition(".")[0]
            if place == top.with_suffix(".py") or top in place.parents:
                del sys.modules[name]
        if str(earlier) in sys.path:
            sys.path.remove(str(earlier))
    _neighbourhoods[:] = [(folder, set(sys.modules))]
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def outcomes(function: Function, runs: pd.DataFrame, handle: Handle) -> Iterator[Outcome]:
    """Of each run in turn. One that raises has failed, and the others go on."""
    records: list[Any] = runs.to_dict("records")
    if not callable(function):
        raise InputError(f"Expected a function, not {function!r:.40}.")
    try:
        inspect.signature(function).bind(**dict.fromkeys(runs.columns))
    except TypeError as error:
        raise InputError(f"The function must take each input by its name: {error}.") from None
    handle.begin("Running the simulator", len(records))
    for inputs in records:
        try:
            with _apart():
                returned = function(**inputs)
        except (Exception, SystemExit) as error:
            yield Outcome({}, _described(error))
        else:
            yield _checked(returned, runs.columns)
        handle.advance()


def _checked(returned: Any, inputs: pd.Index) -> Outcome:
    """None is a failure, and text is passed over. Any other form would spoil every run."""
    given = dict(returned) if isinstance(returned, Mapping | pd.Series) else {"y": returned}
    outputs = {}
    for name, value in given.items():
        if isinstance(value, np.ndarray | np.generic) and value.size == 1:
            value = value.item()
        if isinstance(value, str) and len(given) > 1:
            continue
        if name == STATUS or name in inputs:
            raise InputError(f"The function's output cannot be named '{name}'.")
        if not isinstance(value, Real | None):
            raise InputError(f"The function must return numbers, or a dict of them: {value!r:.40}.")
        outputs[str(name)] = math.nan if value is None else float(value)
    found = {name: value for name, value in outputs.items() if math.isfinite(value)}
    lacking = wording.listing(name for name in outputs if name not in found)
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
def _apart() -> Iterator[None]:
    """Standard output is for the results, and the current folder is where they are to go."""
    with redirect_stdout(sys.stderr), chdir(Path.cwd()):
        yield


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".rstrip(".: ")
