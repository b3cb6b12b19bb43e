"""A study as it is typed into a grid: all text, so that what is still wrong is kept too."""

import inspect
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import numpy as np

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.distributions import LAWS
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.space import Space
from surrolab.core.options import OptionError, Options, option
from surrolab.core.runs import columns
from surrolab.core.runs.edits import typed_number

LISTS = ("levels", "values", "fixed", "formula")  # the kinds of input that have no bounds
KINDS = ("uniform", "integer", *LAWS, *LISTS)
RULES = ("constraint", "mixture", "correlation")

_MOST_VALUES = 1000  # of a table's column; more are stood for by their quantiles
_FEW_VALUES = 12
_ITEM = r'(?:"(?:[^"\\]|\\.)*"|[^{}])+'  # up to a separator that is not between quotes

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


class DraftError(InputError):
    """It says where: in which grid, in which row, and in which field if that is known."""

    def __init__(self, reason: str, grid: str, row: int, field: str = "") -> None:
        super().__init__(reason)
        self.grid, self.row, self.field = grid, row, field

    def is_at(self, grid: str, row: int, field: str) -> bool:
        blamed = [self.field] if self.field else ["low", "high", "parameters", "text"]
        return (grid, row) == (self.grid, self.row) and field in blamed


class Draft(Options):
    inputs: tuple[InputRow, ...] = option((), "Inputs", "A row for each.", hidden=True)
    rules: tuple[RuleRow, ...] = option((), "Rules", "That tie them.", hidden=True)

    @classmethod
    def of(cls, space: Space) -> Self:
        rules = [RuleRow("mixture", _joined(map(_quoted, each))) for each in space.mixtures]
        rules += [RuleRow("constraint", each) for each in space.constraints]
        rules += [
            RuleRow("correlation", _joined([_quoted(a), _quoted(b), _text(target)]))
            for a, b, target in space.correlations
        ]
        return cls(inputs=tuple(_row(*each) for each in space.inputs.items()), rules=tuple(rules))

    @classmethod
    def of_columns(cls, space: Space) -> Self:
        """A column of many values becomes their range, and keeps them to be chosen instead."""
        rows = []
        for name, each in space.inputs.items():
            row = _row(name, each)
            if each.values:
                shares = np.linspace(0, 1, min(len(each.values), _MOST_VALUES))
                values = np.quantile(each.values, shares, method="nearest")
                is_few = each.choices <= _FEW_VALUES
                listed = _joined(map(_text, np.unique(values) if is_few else values))
                law = "values" if is_few else "uniform"
                low, high = map(_text, each.bounds)
                row = InputRow(name, law, low, high, listed, each.unit)
            rows.append(row)
        return cls(inputs=tuple(rows))

    def with_inputs(self, rows: Iterable[InputRow]) -> Self:
        """Each takes the place of the input of its name, or else comes last."""
        new = {row.name: row for row in rows}
        kept = [new.pop(row.name.strip(), row) for row in self.inputs]
        return self.model_copy(update={"inputs": (*kept, *new.values())})

    def marginal(self, at: int) -> Marginal:
        row = self.inputs[at]
        with _blaming("inputs", at, row.name.strip() or f"Input {at + 1}"):
            return Marginal.parse(_described(row))

    def space(self) -> Space:
        inputs: dict[str, Marginal] = {}
        for at, row in enumerate(self.inputs):
            if not (name := row.name.strip()):
                raise DraftError(f"Input {at + 1} needs a name.", "inputs", at, "name")
            if name in inputs:
                raise DraftError(f"Two inputs are named '{name}'.", "inputs", at, "name")
            inputs[name] = self.marginal(at)
        if not inputs:
            raise InputError("There are no inputs yet. Describe them on the Inputs page.")
        rules: list[tuple[int, str, Any]] = []
        for at, (rule, text) in enumerate(self.rules):
            if text.strip():
                with _blaming("rules", at, f"Rule {at + 1}"):
                    rules.append((at, f"{rule}s", _meant(rule, text)))
        try:
            return _assembled(inputs, rules)
        except OptionError as error:
            raise self._located(error, inputs, rules) from None

    def _located(
        self, error: OptionError, inputs: dict[str, Marginal], rules: list[tuple[int, str, Any]]
    ) -> InputError:
        """At the first rule that, with those before it, gives the same error."""
        if error.path[:1] == ("inputs",):
            if error.path[-1] not in inputs:
                return InputError(f"Inputs: {error.reason}")
            at = list(inputs).index(error.path[-1])
            return DraftError(f"{error.path[-1]}: {error.reason}", "inputs", at, "parameters")
        for count, (at, *_) in enumerate(rules, start=1):
            try:
                _assembled(inputs, rules[:count])
            except OptionError as found:
                if found.reason == error.reason:
                    return DraftError(f"Rule {at + 1}: {error.reason}", "rules", at, "text")
        return error


def how_to_give(law: str) -> tuple[str, str]:
    """An example of its parameters, and a longer explanation."""
    if law not in LAWS:
        return _HOW_TO_GIVE.get(law, ("", "Give Low and High."))
    ways = [list(inspect.signature(make).parameters) for make in LAWS[law]]
    example = _joined(f"{name} = …" for name in ways[0] if name not in ("low", "high"))
    bounds = "" if "low" in ways[0] else " Low and High, if given, truncate it."
    return example, f"A {law} law takes {'; or '.join(map(wording.listing, ways))}.{bounds}"


def _assembled(inputs: dict[str, Marginal], rules: list[tuple[int, str, Any]]) -> Space:
    sections: dict[str, Any] = {"inputs": inputs}
    for _, section, rule in rules:
        sections.setdefault(section, []).append(rule)
    return Space.parse(sections)


@contextmanager
def _blaming(grid: str, at: int, who: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        key = error.path[-1] if error.path else ""
        field = key if key in ("", "law", "low", "high") else "parameters"
        raise DraftError(f"{who}: {error}", grid, at, field) from None
    except InputError as error:
        field = "text" if grid == "rules" else "parameters"
        raise DraftError(f"{who}: {error}", grid, at, field) from None


# From text


def _described(row: InputRow) -> dict[str, Any]:
    described: dict[str, Any] = {"unit": row.unit.strip()}
    if row.law in LISTS and not (text := row.parameters.strip()):
        raise OptionError(
            f"give its {'value' if row.law == 'fixed' else row.law}.", ("parameters",)
        )
    match row.law:
        case "levels":
            return described | _levels(text)
        case "values":
            return described | {"values": [typed_number(each) for each in _items(text)]}
        case "fixed":
            return described | {"value": typed_number(text)}
        case "formula":
            return described | {"formula": text.removeprefix("=").strip()}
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
            described[name] = typed_number(text.strip(" ,;"))
        except InputError as error:
            raise OptionError(str(error), (name,)) from None
    return described | {"law": row.law}


def _items(text: str) -> list[str]:
    """With a semicolon in it, a comma may be a decimal one."""
    separator = ";" if len(re.findall(_ITEM.format(";"), f"{text} ")) > 1 else ","
    items = [each.strip() for each in re.findall(_ITEM.format(separator), text) if each.strip()]
    is_mixed = re.search(r"\d,\d", text) and re.search(r",\s", text) and '"' not in text
    if separator == "," and is_mixed:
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
    parts = [[part.strip() for part in re.findall(_ITEM.format("="), e)] for e in _items(text)]
    if {len(each) for each in parts} not in ({1}, {2}):
        raise InputError("give each level a probability, as in a = 0.2, b = 0.8, or none.")
    chances = [
        typed_number(each[1].rstrip("% ")) / (100 if each[1].endswith("%") else 1)
        for each in parts
        if len(each) == 2
    ]
    return {"levels": [_level(each[0]) for each in parts], "probabilities": chances}


def _meant(rule: str, text: str) -> Any:
    if rule not in RULES:
        raise InputError(f"there is no rule '{rule}'. {wording.suggestion(rule, RULES)}")
    if rule == "constraint":
        return text.strip()
    if rule == "mixture":
        if written_as_sum := re.fullmatch(r"(.*\+.*?)\s*(==?\s*1)?\s*", text):
            text = text if "," in text else written_as_sum[1].replace("+", ",")
        return [_word(each) for each in _items(text)]
    if len(items := _items(text)) != 3:
        raise InputError("give two inputs and their correlation, as in a, b, 0.5.")
    return [_word(items[0]), _word(items[1]), typed_number(items[2])]


# To text


def _row(name: str, each: Marginal) -> InputRow:
    ends = ["" if end is None else _text(end) for end in (each.low, each.high)]
    match each.kind:
        case "levels":
            items = [_quoted(e) if isinstance(e, str) else json.dumps(e) for e in each.levels]
            chances = [f" = {_text(e)}" for e in each.probabilities] or [""] * len(items)
            law, text = "levels", _joined(map(str.__add__, items, chances))
        case "values":
            law, text = "values", _joined(map(_text, each.values))
        case "value":
            law, text = "fixed", _text(each.bounds[0])
        case "formula":
            law, text = "formula", each.formula
        case "law":
            law, text = each.law, _joined(f"{k} = {_text(v)}" for k, v in each.parameters.items())
    return InputRow(name, law, ends[0], ends[1], text, each.unit)


def _joined(items: Iterable[str]) -> str:
    return ", ".join(items)


def _text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _quoted(word: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d][\w ./()-]*", word) and word == columns.label(_level(word))
    return word if is_plain else json.dumps(word, ensure_ascii=False)
