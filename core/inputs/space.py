"""The inputs of a study, and the rules that tie them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError, warn
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.random_field import TERM, RandomField
from surrolab.core.options import OptionError, Options, whole_number
from surrolab.core.runs import columns, formula
from surrolab.core.runs.given import MOST_INPUTS


class Correlation(NamedTuple):
    first: str
    second: str
    target: float  # Spearman's


def _one_input(given: Any) -> Any:
    """Checked alone, so that a misspelt key is compared with the keys of an input."""
    if isinstance(given, int | float) and not isinstance(given, bool):
        given = {"value": given}
    if not isinstance(given, Mapping | Marginal):
        raise OptionError("describe it as in { low = 0, high = 1 } or { levels = ['a', 'b'] }.")
    for wrong, meant in {"min": "low", "max": "high", "std": "sd", "sigma": "sd"}.items():
        if isinstance(given, Mapping) and wrong in given:
            raise OptionError(f"there is no such option. Did you mean '{meant}'?", (wrong,))
    return Marginal.parse(given) if isinstance(given, Mapping) else given


def _rows_of(size: int | None, example: str) -> BeforeValidator:
    def check(given: Any) -> Any:
        rows = given if isinstance(given, list | tuple) else [given]
        if not all(isinstance(row, list | tuple) and size in (None, len(row)) for row in rows):
            raise OptionError(f"give a list of lists, as in {example}.")
        return given

    return BeforeValidator(check)


class Space(Options):
    inputs: Annotated[
        dict[str, Annotated[Marginal, BeforeValidator(_one_input)]],
        Field(min_length=1, max_length=MOST_INPUTS),
    ]
    mixtures: Annotated[tuple[tuple[str, ...], ...], _rows_of(None, '[["a", "b", "c"]]')] = ()
    constraints: Annotated[
        tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
    ] = ()
    correlations: Annotated[tuple[Correlation, ...], _rows_of(3, '[["a", "b", 0.5]]')] = ()
    fields: dict[str, RandomField] = Field(default_factory=dict)  # whose terms are in `inputs`

    @model_validator(mode="before")
    @classmethod
    def _with_terms(cls, given: Any) -> Any:
        """An input that is a random field gives its law to that, and its place to the terms."""
        if not (isinstance(given, Mapping) and isinstance(given.get("fields"), Mapping)):
            return given
        inputs, fields = dict[str, Any](), dict(given["fields"])
        for name, each in given["inputs"].items():
            path = ("inputs", name)
            try:
                if name in fields:
                    law, path = _one_input(each), ("fields", name)
                    if not isinstance(fields[name], Mapping):
                        raise OptionError("describe it as in { cells = [40, 20], length = 10 }.")
                    fields[name] = RandomField.parse({**fields[name], "law": law})
                inputs |= (
                    dict.fromkeys(fields[name].terms(name), TERM)
                    if name in fields
                    else {name: each}
                )
            except OptionError as error:
                raise OptionError(error.reason, (*path, *error.path)) from None
        for name in (each for each in fields if f"{each}@1" not in inputs):
            hint = wording.suggestion(name, inputs)
            raise OptionError(f"there is no input '{name}' to give it a law. {hint}", ("fields",))
        return {**given, "inputs": inputs, "fields": fields}

    @cached_property
    def terms(self) -> dict[str, list[str]]:
        """The inputs that stand for each random field."""
        return {e: [name for name in self.inputs if name.startswith(f"{e}@")] for e in self.fields}

    @cached_property
    def as_given(self) -> dict[str, Marginal]:
        """The inputs as the user gave them: a random field is one."""
        field_of = {term: name for name, terms in self.terms.items() for term in terms}
        return {
            field_of.get(name, name): self.fields[field_of[name]].law if name in field_of else each
            for name, each in self.inputs.items()
        }

    def with_arrays(self, run: Mapping[str, Any]) -> dict[str, Any]:
        """The inputs of a run, with each random field as an array in place of its terms."""
        arrays = {n: self.fields[n].values([run[e] for e in own]) for n, own in self.terms.items()}
        return {name: arrays[name] if name in arrays else run[name] for name in self.as_given}

    def sample(self, count: int, seed: int = 0) -> pd.DataFrame:
        """A Latin hypercube that obeys every rule."""
        from surrolab.core.inputs.sampling import draw  # which imports this module

        whole_number("count", count, 0)
        whole_number("seed", seed, 0)
        table = self.table(draw(self, count, np.random.default_rng(seed)))
        warn(self.missed(table))
        return table

    def missed(self, table: pd.DataFrame) -> list[str]:
        """A notice, if a sample is far from some of the correlations."""
        achieved = self.achieved(table)
        missed = achieved[~((achieved["achieved"] - achieved["target"]).abs() < 0.05)].to_numpy()
        pairs = "; ".join(f"{a} and {b} have {got:.2f}, not {rho:g}" for a, b, rho, got in missed)
        is_worth_saying = bool(pairs) and len(table) > 2
        return [f"With so few rows, correlations are off: {pairs}."] * is_worth_saying

    def achieved(self, table: pd.DataFrame) -> pd.DataFrame:
        """Each rank correlation that was asked for, beside the one that a table has."""
        found = pd.DataFrame(list(self.correlations), columns=Correlation._fields)
        pairs = (table[[first, second]] for first, second, _ in self.correlations)
        return found.assign(
            achieved=np.array([pair.corr("spearman").iloc[0, 1] for pair in pairs], float)
        )

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.inputs)}

    def positions(self, names: Iterable[str]) -> list[int]:
        return [self.position[name] for name in names]

    def table(self, x: Array) -> pd.DataFrame:
        """What a matrix of inputs stands for, with levels as they were given."""
        table = columns.decode(x, {name: each.levels for name, each in self.inputs.items()})
        integers = (name for name, each in self.inputs.items() if each.law == "integer")
        table = table.astype({name: int for name in integers if not (table[name] % 1).any()})
        table.attrs["units"] = {name: each.unit for name, each in self.inputs.items() if each.unit}
        return table

    def numbers(self, name: str, x: Array) -> Array:
        """An input at each row. Levels that are all numbers count as those numbers."""
        each, column = self.inputs[name], x[:, self.position[name]]
        if each.are_levels_numbers:
            return np.array(each.levels, float)[column.astype(int)]
        return column

    def changed(self, **parts: Any) -> Self:
        return self.parse({name: getattr(self, name) for name in type(self).model_fields} | parts)

    def with_every_level(self, least: float) -> Self:
        """With the probabilities of levels evened out, as far as it takes to give each so much."""
        inputs = dict(self.inputs)
        for name, each in self.inputs.items():
            if each.probabilities:
                chances = np.divide(each.probabilities, sum(each.probabilities))
                even, rarest = 1 / len(chances), chances.min()
                if rarest < min(least, even - 1e-9):
                    chances += (even - chances) * min((least - rarest) / (even - rarest), 1)
                    inputs[name] = each.model_copy(
                        update={"probabilities": tuple(chances.tolist())}
                    )
        return self if inputs == self.inputs else self.changed(inputs=inputs)

    @cached_property
    def logarithmic(self) -> list[str]:
        return [name for name, each in self.inputs.items() if each.law == "log-uniform"]

    @cached_property
    def varied(self) -> list[str]:
        """The inputs that a design sets."""
        return [name for name, each in self.inputs.items() if not (each.is_fixed or each.formula)]

    def evaluate(self, text: str, x: Array) -> formula.Computed:
        """A formula at each row."""
        table: dict[str, Any] = {name: self.numbers(name, x) for name in self.inputs}
        for name, each in self.inputs.items():
            if each.levels and not each.are_levels_numbers:
                codes = x[:, self.position[name]].astype(int)
                table[name] = pd.Categorical.from_codes(codes, pd.Index(each.labels))
        return formula.evaluate(text, pd.DataFrame(table, copy=False))

    @cached_property
    def derived(self) -> dict[str, tuple[str, ...]]:
        """The inputs that have a formula, each after those that it uses, with these."""
        waiting = {
            name: self._used_by(each.formula, "inputs", name)
            for name, each in self.inputs.items()
            if each.formula
        }
        ordered: dict[str, tuple[str, ...]] = {}
        while ready := [name for name, used in waiting.items() if not waiting.keys() & {*used}]:
            ordered |= {name: waiting.pop(name) for name in ready}
        if waiting:
            raise OptionError(
                f"the formulas of {wording.listing(waiting)} go in a circle.", ("inputs",)
            )
        return ordered

    def with_sources(self, names: Iterable[str]) -> set[str]:
        """These, and all that they are derived from."""
        found = set(names)
        for name in reversed(self.derived):
            found |= set(self.derived[name]) if name in found else set()
        return found

    @cached_property
    def in_formulas(self) -> set[str]:
        """The inputs that a derived one or a constraint uses."""
        conditions = (self._used_by(each, "constraints") for each in self.constraints)
        return {name for used in (*self.derived.values(), *conditions) for name in used}

    @cached_property
    def ties(self) -> list[tuple[str, ...]]:
        """Sets of inputs that a rule makes dependent. They may overlap."""
        return self.ties_through(self.derived)

    def ties_through(self, names: Iterable[str]) -> list[tuple[str, ...]]:
        """A derived input ties its sources only if it is among these, or a constraint needs it."""
        conditions = [self._used_by(each, "constraints") for each in self.constraints]
        needed = self.with_sources({*names}.union(*conditions))
        return [
            *self.mixtures,
            *((name, *used) for name, used in self.derived.items() if name in needed),
            *conditions,
            *((first, second) for first, second, target in self.correlations if target),
        ]

    def _used_by(self, text: str, *path: str) -> tuple[str, ...]:
        try:
            return self.evaluate(text, np.zeros((1, len(self.inputs)))).sources
        except InputError as error:
            raise OptionError(str(error).replace("no column", "no input"), path) from None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        from surrolab.core.inputs import rules  # which imports this module

        rules.check(self)
        return self
