"""Command-line flags, derived from the declaration of the options."""

from argparse import SUPPRESS, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from typing import Any, NamedTuple

from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import Plugin
from surrolab.core.options import Choice, Declared, OptionError, Options


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Place(NamedTuple):
    owner: type[Options]
    declared: Declared
    condition: str  # the flag that it needs, such as "--trend fourier"

    def is_like(self, other: "Place") -> bool:
        ours, theirs = self.declared, other.declared
        if ours.name != theirs.name or ours.help == theirs.help:
            return ours.name == theirs.name
        are_rivals = (
            issubclass(self.owner, Choice)
            and issubclass(other.owner, Choice)
            and self.owner.kind == other.owner.kind
        )
        return are_rivals and (ours.type is bool, ours.is_list) == (
            theirs.type is bool,
            theirs.is_list,
        )


def walk(options: type[Options], condition: str = "") -> Iterator[Place]:
    """Each option, and then those of its alternatives."""
    for declared in options.declared():
        yield Place(options, declared, condition)
        for name, variant in declared.variants.items():
            yield from walk(variant, f"{flag(declared.name)} {name}")


def shared(*steps: type[Options]) -> list[list[Place]]:
    """The places of each option. Those that are declared alike, such as seeds, are one option.

    So are those of one name in alternatives of one kind, since only one of these is chosen.
    """
    groups: list[list[Place]] = []
    for place in (each for step in steps for each in walk(step)):
        if group := next((each for each in groups if any(map(place.is_like, each))), None):
            group.append(place)
        else:
            groups.append([place])
    return groups


def meaning(places: list[Place], quote: str = "") -> str:
    """An option's help, and where it applies."""
    conditions: dict[str, list[str]] = {}
    for each in places:
        conditions.setdefault(each.declared.help, []).append(each.condition)
    return " ".join(
        f"With {_either(where, quote)}. {help}" if all(where) else help
        for help, where in conditions.items()
    )


def every_choice(places: list[Place]) -> list[str]:
    return list(dict.fromkeys(choice for each in places for choice in each.declared.choices))


def _either(conditions: list[str], quote: str = "") -> str:
    return " or ".join(f"{quote}{each}{quote}" for each in dict.fromkeys(conditions))


def add_flags(parser: ArgumentParser, *steps: type[Options]) -> None:
    """Call it last. A plugin's option whose flag is taken gets the plugin's name in front."""
    usual, expert = parser.add_argument_group("settings"), parser.add_argument_group("for experts")
    flags: dict[tuple[type[Options], str], str] = {}
    for places in sorted(shared(*steps), key=lambda each: issubclass(each[0].owner, Plugin)):
        owner, declared, _ = places[0]
        name, group = flag(declared.name), expert if declared.expert else usual
        try:
            group.add_argument(name, dest=name, **_described(places))
        except ArgumentError:
            name = flag(f"{getattr(owner, 'name', '')}-{declared.name}")
            group.add_argument(name, dest=name, **_described(places))
        flags |= {(each.owner, declared.name): name for each in places}
    parser.set_defaults(steps=steps, flags=flags)


def _described(places: list[Place]) -> dict[str, Any]:
    declared, text = places[0].declared, meaning(places)
    if choices := every_choice(places):
        text += f" One of: {', '.join(choices)}."
    is_agreed = all(each.declared.default == declared.default for each in places)
    if is_agreed and declared.default not in (None, (), "") and declared.type is not bool:
        default = ",".join(map(str, declared.default)) if declared.is_list else declared.default
        text += f" Default: {default}."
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

    def implied(declared: Declared) -> Any:
        """--kernel alone means --model kriging: the alternative that takes most of the flags."""

        def taken(name: str) -> int:
            places = walk(declared.variants[name])
            allowed = {
                flags[each.owner, each.declared.name]: each.declared.choices for each in places
            }
            return sum(1 + (given[each] in allowed[each]) for each in given.keys() & allowed)

        if declared.variants and declared.type.is_implied:
            return max([declared.default, *declared.variants], key=taken)
        return declared.default

    def gather(options: type[Options]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for declared in options.declared():
            used[name := flags[options, declared.name]] = declared.name
            value = given[name] if name in given else implied(declared)
            if variant := declared.variants.get(value) if declared.variants else None:
                values[declared.name] = {"name": value, **gather(variant)}
            elif name in given:
                values[declared.name] = (
                    value if declared.type is bool else declared.meant_by(_joined(declared, value))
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
        raise InputError(f"{name} only applies with {_either(conditions)}.")
    return parsed


def _joined(declared: Declared, given: Any) -> str:
    """The flag of a list may be repeated."""
    return ("\n" if declared.has_lines else ";").join(given) if declared.is_list else given


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of records")
