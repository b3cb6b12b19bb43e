"""Command-line flags, derived from the declaration of the options."""

from argparse import SUPPRESS, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.options import Declared, OptionError, Options

_SHARED = "seed"  # one flag for all the options of this name


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Place(NamedTuple):
    owner: type[Options]
    declared: Declared
    condition: str  # the flag that it needs, such as "--trend fourier"


def walk(options: type[Options], condition: str = "") -> Iterator[Place]:
    """Each option, and then those of its alternatives."""
    for declared in options.declared():
        yield Place(options, declared, condition)
        for name, variant in declared.variants.items():
            is_default = name == declared.default
            yield from walk(variant, condition if is_default else f"{flag(declared.name)} {name}")


def add_flags(parser: ArgumentParser, *steps: type[Options]) -> None:
    """Call it last. A plugin's option whose flag is taken gets the plugin's name in front."""
    usual, expert = parser.add_argument_group("settings"), parser.add_argument_group("for experts")
    places = sorted(
        (each for step in steps for each in walk(step)), key=lambda each: bool(each.condition)
    )
    flags: dict[tuple[type[Options], str], str] = {}
    for owner, declared, condition in places:
        name = flag(declared.name)
        if declared.name != _SHARED or name not in flags.values():
            group = expert if declared.expert or condition else usual
            try:
                group.add_argument(name, dest=name, **_described(declared, condition))
            except ArgumentError:
                name = flag(f"{getattr(owner, 'name', '')}-{declared.name}")
                group.add_argument(name, dest=name, **_described(declared, condition))
        flags[owner, declared.name] = name
    parser.set_defaults(steps=steps, flags=flags)


def _described(declared: Declared, condition: str) -> dict[str, Any]:
    text = f"With {condition}. {declared.help}" if condition else declared.help
    if declared.choices:
        text += f" One of: {', '.join(declared.choices)}."
    if declared.default not in (None, ()) and declared.type is not bool:
        text += f" Default: {declared.default}."
    kind: dict[str, Any] = {"metavar": "N" if declared.type is int else declared.name.upper()}
    if declared.type is bool:
        kind = {"action": BooleanOptionalAction if declared.default else "store_true"}
    elif declared.is_list:
        kind["action"] = "append"
    return {"default": SUPPRESS, "help": text.replace("%", "%%"), **kind}


def read_flags(arguments: Namespace) -> list[Any]:
    """The options of each step that `add_flags` was given, checked."""
    given, flags = vars(arguments), arguments.flags
    used: dict[str, str] = {}

    def gather(options: type[Options]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for declared in options.declared():
            used[name := flags[options, declared.name]] = declared.name
            value = given.get(name, declared.default)
            if variant := declared.variants.get(value) if declared.variants else None:
                values[declared.name] = {"name": value, **gather(variant)}
            elif name in given:
                values[declared.name] = (
                    value
                    if declared.type is bool
                    else declared.meant_by(";".join(value) if declared.is_list else value)
                )
        return values

    try:
        parsed = [step.parse(gather(step)) for step in arguments.steps]
    except OptionError as error:
        at_fault = [name for name, option in used.items() if (option,) == error.path[-1:]]
        raise InputError(f"{at_fault[-1]}: {error.reason}" if at_fault else error) from None
    for name in sorted(given.keys() & flags.values() - used.keys()):
        places = (each for step in arguments.steps for each in walk(step))
        conditions = [
            each.condition for each in places if flags[each.owner, each.declared.name] == name
        ]
        raise InputError(f"{name} only applies with {wording.listing(conditions)}.")
    return parsed


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of records")
