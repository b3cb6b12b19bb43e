"""Study files: a space as TOML."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.space import Space
from surrolab.core.options import OptionError, Options
from surrolab.core.runs import columns
from surrolab.core.runs.reading import read_table
from surrolab.core.runs.text import decode, opened
from surrolab.core.runs.writer import write_whole

_ABOUT_THE_SIMULATOR = ("simulator", "outputs")
_RULES = ("mixtures", "constraints", "correlations")


def as_space(study: Any) -> Space:
    """From a space, the path of a study file, or a mapping like that file or its `[inputs]`."""
    if isinstance(study, Space):
        return study
    if isinstance(study, Mapping):
        return _checked(study if "inputs" in study else {"inputs": study}, Path())
    if isinstance(study, str | os.PathLike):
        return read_space(study)
    raise InputError(f"Expected a study, such as read_space gives, not {type(study).__name__}.")


def read_space(path: str | os.PathLike[str]) -> Space:
    """Read the inputs of a study file, with their mixtures, constraints and correlations."""
    with reading(path) as study:
        return _checked(study, Path(path).parent)


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    with opened(path) as file:
        content = file.read()
    try:
        yield tomllib.loads(decode(content).text)
    except (tomllib.TOMLDecodeError, InputError, RecursionError) as error:
        raise InputError(f"{Path(path).name}: {error}") from None


def write_space(space: Any, path: str | os.PathLike[str]) -> None:
    """Write a study file. If it exists, what it says of the simulator is kept."""
    write_study(as_space(space), {}, path)


def write_study(space: Space, simulator: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """`simulator` has the sections about it, unless those of the file are to be kept."""
    import tomlkit  # slow to import

    def inline(described: Mapping[str, Any]) -> Any:
        table = tomlkit.inline_table()
        table.update(described)
        return table

    study, document = as_mapping(space), tomlkit.document()
    for name, section in study.items():
        if name in _RULES:
            document[name] = tomlkit.array()
            document[name].extend(section)
            document[name].multiline(True)
        else:
            document[name] = {key: inline(each) for key, each in section.items()}
    for name, section in simulator.items():
        document[name] = {
            key: inline(e) if isinstance(e, dict) else e for key, e in section.items()
        }
    if Path(path).is_file() and not simulator:
        with suppress(ValueError), opened(path) as file:
            before = tomlkit.parse(decode(file.read()).text)
            document.update({name: before[name] for name in _ABOUT_THE_SIMULATOR if name in before})
    write_whole(path, tomlkit.dumps(document).encode())


def as_mapping(space: Space) -> dict[str, Any]:
    """As a study file has it."""
    study = {name: rules for name, rules in _given(space).items() if name in _RULES}
    study["inputs"] = {name: _given(each) for name, each in space.as_given.items()}
    if space.fields:
        study["fields"] = {name: _given(each, "law") for name, each in space.fields.items()}
    return study


def _given(options: Options, *apart_from: str) -> dict[str, Any]:
    return options.model_dump(mode="json", exclude_defaults=True, exclude=set(apart_from))


def _checked(study: Mapping[str, Any], folder: Path) -> Space:
    if not isinstance(inputs := study.get("inputs"), Mapping):
        raise InputError("there is no [inputs] section.")
    if not inputs:
        raise InputError("there is no input under [inputs].")
    # In TOML, whatever follows a heading belongs to it.
    if late := [name for name in _RULES if isinstance(inputs.get(name), list)]:
        raise InputError(f"move {wording.listing(late)} above the [inputs] line.")
    described = {name: _with_values(name, each, folder) for name, each in inputs.items()}
    rules = {key: value for key, value in study.items() if key not in _ABOUT_THE_SIMULATOR}
    try:
        return Space.parse(rules | {"inputs": described})
    except OptionError as error:
        raise InputError(f"{'.'.join(error.path)}: {error.reason}") from None


def _with_values(name: str, described: Any, folder: Path) -> Any:
    """The values of a column are copied in, so that the study stands without its file."""
    if not (isinstance(described, Mapping) and "file" in described):
        return described
    rest = dict(described)
    try:
        table = read_table(folder / str(rest.pop("file")))
        [column] = columns.find([str(rest.pop("column", name))], list(table.columns))
        values = columns.numbers(table[column], column)
        if not np.isfinite(values).any():
            raise InputError(f"Column '{column}' is empty.")
    except InputError as error:
        raise InputError(f"inputs.{name}: {error}") from None
    return rest | {"values": values[np.isfinite(values)].tolist()}
