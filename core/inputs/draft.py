"""A study as it is typed into a grid: all text, so that what is still wrong is kept too."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from surrolab.core.errors import InputError
from surrolab.core.inputs import spelling
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.space import Space
from surrolab.core.inputs.spelling import InputRow, RuleRow
from surrolab.core.options import OptionError, Options, option

_MOST_VALUES = 1000  # of a table's column; more are stood for by their quantiles
_FEW_VALUES = 12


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
        rules = [
            RuleRow("mixture", spelling.joined(map(spelling.quoted, each)))
            for each in space.mixtures
        ]
        rules += [RuleRow("constraint", each) for each in space.constraints]
        rules += [
            RuleRow(
                "correlation",
                spelling.joined(
                    [spelling.quoted(a), spelling.quoted(b), spelling.number_text(target)]
                ),
            )
            for a, b, target in space.correlations
        ]
        rules += [RuleRow("field", spelling.field_text(*each)) for each in space.fields.items()]
        return cls(
            inputs=tuple(spelling.row_of(*each) for each in space.as_given.items()),
            rules=tuple(rules),
        )

    @classmethod
    def of_columns(cls, space: Space) -> Self:
        """A column of many values becomes their range, and keeps them to be chosen instead."""
        rows = []
        for name, each in space.inputs.items():
            row = spelling.row_of(name, each)
            if each.values:
                shares = np.linspace(0, 1, min(len(each.values), _MOST_VALUES))
                values = np.quantile(each.values, shares, method="nearest")
                is_few = each.choices <= _FEW_VALUES
                listed = spelling.joined(
                    map(spelling.number_text, np.unique(values) if is_few else values)
                )
                law = "values" if is_few else "uniform"
                low, high = map(spelling.number_text, each.bounds)
                row = InputRow(name, law, low, high, listed, each.unit)
            rows.append(row)
        return cls(inputs=tuple(rows))

    def with_inputs(self, rows: Iterable[InputRow]) -> Self:
        """Each takes the place of the input of its name, or else comes last."""
        new = {row.name: row for row in rows}
        kept = [new.pop(row.name.strip(), row) for row in self.inputs]
        return self.model_copy(update={"inputs": (*kept, *new.values())})

    def edited(self, inputs: tuple[InputRow, ...]) -> Self:
        """If just one input has got a new name, the rules and the formulas follow."""
        before, after = ([row.name.strip() for row in each] for each in (self.inputs, inputs))
        changes = [pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]]
        rules = self.rules
        if len(before) == len(after) and len(changes) == 1 and all(changes[0]):
            [(old, new)] = changes
            if old not in after and new not in before:
                inputs = tuple(spelling.with_name(row, old, new) for row in inputs)
                rules = tuple(spelling.with_name(row, old, new) for row in rules)
        return self.model_copy(update={"inputs": inputs, "rules": rules})

    def marginal(self, at: int) -> Marginal:
        row = self.inputs[at]
        with _blaming("inputs", at, row.name.strip() or f"Input {at + 1}"):
            return Marginal.parse(spelling.described(row))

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
                    rules.append((at, f"{rule}s", spelling.meant(rule, text)))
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
                    return DraftError(
                        f"Rule {at + 1}: {error if error.path[2:] else error.reason}",
                        "rules",
                        at,
                        "text",
                    )
        return error


def _assembled(inputs: dict[str, Marginal], rules: list[tuple[int, str, Any]]) -> Space:
    sections: dict[str, Any] = {"inputs": inputs}
    for _, section, rule in rules:
        sections.setdefault(section, []).append(rule)
    return Space.parse(sections | {"fields": dict(sections.get("fields", ()))})


@contextmanager
def _blaming(grid: str, at: int, who: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        key = error.path[-1] if error.path else ""
        key = key or "parameters" * ("law takes" in error.reason)
        field = key if key in ("", "law", "low", "high") else "parameters"
        raise DraftError(f"{who}: {error}", grid, at, field) from None
    except InputError as error:
        field = "text" if grid == "rules" else "parameters"
        raise DraftError(f"{who}: {error}", grid, at, field) from None
