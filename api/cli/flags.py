"""Command-line flags, derived from the declaration of the options."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from typing import Any

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.options import Declared, OptionError, Options

_PREFIX = "option:"  # keeps these apart from a command's own arguments


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def walk(options: type[Options], owner: str = "") -> Iterator[tuple[Declared, str]]:
    """Each option, and then those of its alternatives, with the choice that they need."""
    for declared in options.declared():
        yield declared, owner
        for name, variant in declared.variants.items():
            is_default = name == declared.default
            yield from walk(variant, owner if is_default else f"{flag(declared.name)} {name}")


def add_flags(parser: ArgumentParser, *steps: type[Options]) -> None:
    """Options that share a name, such as `seed`, share a flag."""
    usual, expert = parser.add_argument_group("settings"), parser.add_argument_group("for experts")
    found: dict[str, tuple[Declared, str]] = {}
    for step in steps:
        for declared, owner in walk(step):
            found.setdefault(declared.name, (declared, owner))
    for name, (declared, owner) in found.items():
        text = f"With {owner}. {declared.help}" if owner else declared.help
        if declared.choices:
            text += f" One of: {', '.join(declared.choices)}."
        if declared.default not in (None, ()) and declared.type is not bool:
            text += f" Default: {declared.default}."
        kind: dict[str, Any] = {"metavar": "N" if declared.type is int else name.upper()}
        if declared.type is bool:
            kind = {"action": BooleanOptionalAction if declared.default else "store_true"}
        (expert if declared.expert or owner else usual).add_argument(
            flag(name), dest=_PREFIX + name, default=SUPPRESS, help=text.replace("%", "%%"), **kind
        )


def read_flags(arguments: Namespace, *steps: type[Options]) -> list[Any]:
    """The options of each step, checked."""
    given = {
        key.removeprefix(_PREFIX): value
        for key, value in vars(arguments).items()
        if key.startswith(_PREFIX)
    }
    used: set[str] = set()

    def gather(options: type[Options]) -> dict[str, Any]:
        values = {}
        for declared in options.declared():
            value = given.get(declared.name, declared.default)
            if variant := declared.variants.get(value) if declared.variants else None:
                values[declared.name] = {"name": value, **gather(variant)}
            elif declared.name in given:
                values[declared.name] = value
            used.add(declared.name)
        return values

    try:
        parsed = [step.parse(gather(step)) for step in steps]
    except OptionError as error:
        raise InputError(
            f"{flag(error.path[-1])}: {error.reason}" if error.path else error
        ) from None
    for name in given.keys() - used:
        owners = [owner for step in steps for each, owner in walk(step) if each.name == name]
        raise InputError(f"{flag(name)} only applies with {wording.listing(owners)}.")
    return parsed


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .surrolab file")
    parser.add_argument("--name", help="the model to use, if not the latest")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of records")
