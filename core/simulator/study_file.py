"""The [simulator] and [outputs] sections of a study file."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.study_file import reading
from surrolab.core.options import OptionError
from surrolab.core.runs.writer import write_whole
from surrolab.core.simulator.commands import line_of, words_of
from surrolab.core.simulator.description import Output, Simulator
from surrolab.core.simulator.inventory import TEMPLATE_SUFFIX, read_deck
from surrolab.core.simulator.rules import Rule

_LISTS = ("templates", "files", "fail_if", "fail_unless")
_OF_ANY_OUTPUT = ("unit", "low", "high")


def read_simulator(path: str | os.PathLike[str]) -> Simulator:
    """If the file describes none, so does the result."""
    with reading(path) as study:
        section, outputs = (_table(study, name) for name in ("simulator", "outputs"))
        given = {
            name: [e] if name in _LISTS and isinstance(e, str) else e for name, e in section.items()
        }
        if isinstance(chain := given.get("command"), list):
            given["command"] = _lines(chain)
        if isinstance(settings := given.get("environment"), Mapping):
            given["environment"] = [f"{name}={value}" for name, value in settings.items()]
        given["folder"] = os.path.normpath(
            Path(path).absolute().parent / str(given.get("folder", ""))
        )
        given["outputs"] = [_output(name, each) for name, each in outputs.items()]
        with _blaming("simulator"):
            return Simulator.parse(given)


def _table(study: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    if not isinstance(section := study.get(name, {}), Mapping):
        raise InputError(f"{name} should be a section, as in [{name}].")
    return section


def _lines(given: list[Any]) -> list[str]:
    """From the words of one command, or from a list of such lists."""
    are_lists = [isinstance(each, list) for each in given]
    if any(are_lists) and not all(are_lists):
        raise InputError('simulator.command: write a chain as in [["mesh", "a"], ["solve"]].')
    return [line_of(list(map(str, each))) for each in (given if all(are_lists) else [given])]


def _output(name: str, given: Any) -> Output:
    with _blaming("outputs", name):
        described = {"formula": given} if isinstance(given, str) else given
        if not isinstance(described, Mapping):
            raise OptionError('give a formula, or a rule such as { file = "out", after = "y =" }.')
        own = {key: value for key, value in described.items() if key in _OF_ANY_OUTPUT}
        rule = {key: value for key, value in described.items() if key not in own}
        kinds = [each for each in Rule.variants() if each in rule]
        if len(kinds) > 1:
            raise OptionError(f"give only one of {wording.listing(kinds)}.")
        known = {key for each in Rule.variants().values() for key in each.model_fields} - {"path"}
        if strange := [key for key in rule if key not in (*known, "json")]:
            hint = wording.suggestion(strange[0], sorted({*known, "json", *_OF_ANY_OUTPUT}))
            raise OptionError(f"there is no such option. {hint}", (strange[0],))
        kind = kinds[0] if kinds else "after" if rule else "returned"
        rule = {"path" if key == "json" else key: value for key, value in rule.items()}
        return Output.parse({"name": name, "rule": {**rule, "name": kind}, **own})


@contextmanager
def _blaming(*section: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        path = ".".join([*section, *(each for each in error.path if each not in ("rule", "name"))])
        raise InputError(f"{path}: {error.reason}") from None


def sections(simulator: Simulator, path: Path) -> dict[str, Any]:
    """For a study file at `path`. The templates that were made in the window are written too."""
    if not simulator.is_described:
        return {}
    found = simulator.model_dump(
        mode="json", exclude_defaults=True, include={*Simulator.model_fields}
    )
    for name in ("folder", "edited", "outputs"):
        found.pop(name, None)
    if simulator.runs_code and Path(simulator.folder).resolve() != path.parent.resolve():
        found["folder"] = simulator.folder
    if chain := [words_of(each) for each in simulator.command]:
        found["command"] = chain if len(chain) > 1 else chain[0]
    if simulator.environment:
        found["environment"] = simulator.variables
    if simulator.edited:
        found["templates"] = [_saved(simulator, name) for name in simulator.templates]
    outputs = {}
    for each in simulator.outputs:
        rule = each.rule.model_dump(mode="json", exclude_defaults=True)
        if each.rule.name != "returned":
            main = "path" if each.rule.name == "json" else each.rule.name
            rule = {**rule, each.rule.name: getattr(each.rule, main)}
            rule.pop("path", None)
        outputs[each.name] = rule | each.model_dump(
            include={*_OF_ANY_OUTPUT}, exclude_defaults=True
        )
    return {"simulator": found, "outputs": outputs}


def _saved(simulator: Simulator, name: str) -> str:
    """Beside the user's own file, and never in place of any."""
    if name not in simulator.edited:
        return name
    deck, own = read_deck(simulator, name), name.removesuffix(TEMPLATE_SUFFIX) + TEMPLATE_SUFFIX
    file, content = simulator.place(own), deck.text.encode(deck.encoding)
    if file.is_file() and file.read_bytes() != content:
        raise InputError(f"{file} is in the way of the template that was made here. Move it.")
    write_whole(file, content)
    file.chmod(deck.mode | 0o600)
    return own
