"""How an input or a rule is spelt in a row of text cells."""

import inspect
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.distributions import LAWS
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.random_field import RandomField
from surrolab.core.options import OptionError
from surrolab.core.runs import columns
from surrolab.core.runs.edits import typed_number
from surrolab.core.runs.reading.cells import is_number

LISTS = ("levels", "values", "fixed", "formula")  # the kinds of input that have no bounds
KINDS = ("uniform", "integer", *LAWS, *LISTS)
RULES = ("constraint", "mixture", "correlation", "field")

_ITEM = r'(?:\s*"(?:[^"\\]|\\.)*")?[^{}]*'  # up to a separator that is not in opening quotes
_HEADINGS = {
    heading: field
    for field, headings in {
        "name": ("name", "input", "variable", "parameter", "factor"),
        "law": ("law", "distribution"),
        "low": ("low", "min", "minimum", "lower", "lower bound", "from"),
        "high": ("high", "max", "maximum", "upper", "upper bound", "to"),
        "parameters": ("parameters",),
        "unit": ("unit", "units"),
    }.items()
    for heading in headings
}
_HOW_TO_GIVE = {
    "levels": (
        "clay, loam, sand",
        "List the levels, maybe with probabilities: clay = 0.2, sand = 0.8. Numbers are a "
        "quantity, unless they count up as 1, 2, 3 do, or are in quotes.",
    ),
    "values": ("1, 2, 5, 10", "List its values, which are equally likely."),
    "fixed": ("9.81", "Give its one value."),
    "formula": ("a * sqrt(b)", "Give a formula in the other inputs."),
}


class InputRow(NamedTuple):
    name: str = ""
    law: str = "uniform"
    low: str = ""
    high: str = ""
    parameters: str = ""
    unit: str = ""

    def uses(self, field: str) -> bool:
        """A cell that its law has no use for is kept, and ignored."""
        if field == "parameters":
            return self.law not in ("uniform", "integer", "log-uniform")
        return field not in ("low", "high") or self.law not in LISTS


class RuleRow(NamedTuple):
    rule: str = "constraint"
    text: str = ""


def how_to_give(law: str) -> tuple[str, str]:
    """An example of its parameters, and a longer explanation."""
    if law not in LAWS:
        return _HOW_TO_GIVE.get(law, ("", "Give Low and High."))
    ways = [list(inspect.signature(make).parameters) for make in LAWS[law]]
    example = joined(f"{name} = …" for name in ways[0] if name not in ("low", "high"))
    bounds = "" if "low" in ways[0] else " Low and High, if given, truncate it."
    return example, f"A {law} law takes {'; or '.join(map(wording.listing, ways))}.{bounds}"


# From text


def described(row: InputRow) -> dict[str, Any]:
    found: dict[str, Any] = {"unit": row.unit.strip()}
    if row.law in LISTS and not (text := row.parameters.strip()):
        raise OptionError(
            f"give its {'value' if row.law == 'fixed' else row.law}.", ("parameters",)
        )
    match row.law:
        case "levels":
            return found | _levels(text)
        case "values":
            return found | {"values": [typed_number(each) for each in _items(text)]}
        case "fixed":
            return found | {"value": typed_number(text)}
        case "formula":
            return found | {"formula": text.removeprefix("=").strip()}
    typed = {end: text for end in ("low", "high") if (text := getattr(row, end)).strip()}
    if row.uses("parameters"):
        before, *parts = re.split(r"([^\W\d]+)\s*[=:]", row.parameters)
        if before.strip():
            raise InputError("name each parameter, as in mean = 200, sd = 25.")
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            if typed.setdefault(name.lower(), text) is not text:
                raise InputError(f"{name} is given twice.")
    for name, text in typed.items():
        try:
            found[name] = typed_number(text.strip(" ,;"))
        except InputError as error:
            raise OptionError(str(error), (name,)) from None
    return found | {"law": row.law}


def _split(text: str, separator: str) -> list[str]:
    return [each.strip() for each in re.findall(_ITEM.format(separator), text) if each.strip()]


def _items(text: str) -> list[str]:
    """With a semicolon between them, a comma may be a decimal one."""
    if ";" in re.sub(r'"(?:[^"\\]|\\.)*"', "", text):
        return _split(text, ";")
    items = _split(text, ",")
    if '"' not in text and re.search(r",\s", text) and re.search(r"(?<![\w.])\d+,\d+\b", text):
        raise InputError("with decimal commas, put semicolons between the items.")
    return items


def _word(item: str) -> str:
    try:
        return json.loads(item) if item.startswith('"') else item.strip("'`")
    except ValueError:
        raise InputError(f"the quotes of {item} do not match.") from None


def _level(item: str) -> str | float | bool:
    if item in ("true", "false"):
        return item == "true"
    if re.fullmatch(r"[-+]?(0|[1-9]\d*)", item):
        return int(item)
    if re.fullmatch(r"[-+]?(\d*[.,]\d+|\d+(?=e))(e[-+]?\d+)?", item, re.IGNORECASE):
        return typed_number(item)
    return _word(item)


def _levels(text: str) -> dict[str, Any]:
    """As in 'sand, clay', or 'sand = 0.8, clay = 20%'."""
    parts = [_split(each, "=") for each in _items(text)]
    if {len(each) for each in parts} not in ({1}, {2}):
        raise InputError("give each level a probability, as in a = 0.2, b = 0.8, or none.")
    chances = [
        typed_number(each[1].rstrip("% ")) / (100 if each[1].endswith("%") else 1)
        for each in parts
        if len(each) == 2
    ]
    return {"levels": [_level(each[0]) for each in parts], "probabilities": chances}


def meant(rule: str, text: str) -> Any:
    if rule not in RULES:
        raise InputError(f"there is no rule '{rule}'. {wording.suggestion(rule, RULES)}")
    if rule == "constraint":
        if "," in text and not re.search(r"[(<>=]", text):
            raise InputError("this is a list: set its Rule to mixture or correlation.")
        return text.strip()
    if rule == "field":
        return _field(text)
    if rule == "mixture":
        if written_as_sum := re.fullmatch(r"(.*\+.*?)\s*(==?\s*1)?\s*", text):
            text = text if "," in text else written_as_sum[1].replace("+", ",")
        return [_word(each) for each in _items(text)]
    if len(items := _items(text)) != 3:
        raise InputError("give two inputs and their correlation, as in a, b, 0.5.")
    return [_word(items[0]), _word(items[1]), typed_number(items[2])]


def _field(text: str) -> tuple[str, dict[str, Any]]:
    """As in 'k, cells = 40 x 20, length = 10'. Other names are options of its kernel."""
    name, *items = _items(text) or [""]
    parts = [_split(each, "=") for each in items]
    if not parts or any(len(each) != 2 for each in parts):
        raise InputError("name an input and its grid, as in k, cells = 40 x 20, length = 10.")
    given = dict(parts)
    kernel: dict[str, Any] = {
        "name": given.pop("kernel", RandomField.model_fields["kernel"].default)
    }
    found: dict[str, Any] = {"share": typed_number(given.pop("share"))} if "share" in given else {}
    for option, numbers in given.items():
        values = [typed_number(each.strip()) for each in re.split("[x×]", numbers)]
        (found if option in RandomField.model_fields else kernel)[option] = values
    return _word(name), found | {"kernel": kernel if len(kernel) > 1 else kernel["name"]}


# To text


def field_text(name: str, field: RandomField) -> str:
    kernel = {"name": field.kernel} if isinstance(field.kernel, str) else dict(field.kernel)
    named = f"kernel = {kernel.pop('name')}"
    given = field.model_dump(exclude_defaults=True, exclude={"law", "kernel"}) | kernel
    numbers = (f"{n} = {' x '.join(map(number_text, np.ravel(e)))}" for n, e in given.items())
    return joined([quoted(name), named, *numbers])


def row_of(name: str, each: Marginal) -> InputRow:
    ends = ["" if end is None else number_text(end) for end in (each.low, each.high)]
    match each.kind:
        case "levels":
            items = [quoted(e) if isinstance(e, str) else json.dumps(e) for e in each.levels]
            chances = [f" = {number_text(e)}" for e in each.probabilities] or [""] * len(items)
            law, text = "levels", joined(map(str.__add__, items, chances))
        case "values":
            law, text = "values", joined(map(number_text, each.values))
        case "value":
            law, text = "fixed", number_text(each.bounds[0])
        case "formula":
            law, text = "formula", each.formula
        case "law":
            law, text = (
                each.law,
                joined(f"{k} = {number_text(v)}" for k, v in each.parameters.items()),
            )
    return InputRow(name, law, ends[0], ends[1], text, each.unit)


def joined(items: Iterable[str]) -> str:
    return ", ".join(items)


def number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def quoted(word: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d][\w ./()-]*", word) and word == columns.label(_level(word))
    return word if is_plain else json.dumps(word, ensure_ascii=False)


# From a sheet


def listed_inputs(lines: Sequence[Sequence[str]]) -> list[InputRow] | None:
    """A row for each input, if the lines have a header, or a name and two bounds each."""
    fields = [_HEADINGS.get(columns.key(cell)) for cell in lines[0]]
    if "name" in fields and {"law", "low", "parameters"} & {*fields}:
        lines = lines[1:]
    elif all(len(e) > 2 and [*map(is_number, e[:3])] == [False, True, True] for e in lines):
        fields = ["name", "low", "high", "unit"] if len(lines[0]) <= 4 else []
    else:
        return None
    rows = ({f: cell.strip() for f, cell in zip(fields, line, strict=False) if f} for line in lines)
    return [
        InputRow(**(each | {"law": _law(each.get("law", ""))})) for each in rows if each
    ] or None


def _law(text: str) -> str:
    return columns.match(text, KINDS) or text or "uniform"


def with_name(row: InputRow | RuleRow, old: str, new: str) -> Any:
    """Where it uses an input that has been renamed."""
    if isinstance(row, RuleRow) and row.rule != "constraint":
        with suppress(InputError):
            if old in map(_word, items := _items(row.text)):
                renamed = (quoted(new) if _word(each) == old else each for each in items)
                return row._replace(text=("; " if ";" in row.text else ", ").join(renamed))

    def replaced(found: re.Match[str]) -> str:
        if found[0].strip("`") != old:
            return found[0]
        return new if new.isidentifier() else f"`{new}`"

    tokens = re.compile(r"""`[^`]*`|'[^']*'|"[^"]*"|\b[^\W\d]\w*\b(?!\s*\()""")
    if isinstance(row, RuleRow):
        return row._replace(text=tokens.sub(replaced, row.text))
    is_formula = row.law == "formula"
    return row._replace(parameters=tokens.sub(replaced, row.parameters)) if is_formula else row
