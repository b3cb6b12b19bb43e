"""What an exported model computes, in a form that each language only has to spell."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core.arrays import Array
from surrolab.core.export.symbols import Symbol, text_of
from surrolab.core.inputs.spelling import number_text
from surrolab.core.runs.columns import Input, numbers_or_nan


class Let(NamedTuple):
    name: str
    expression: str
    is_new: bool = True


class Sum(NamedTuple):
    """name[j] = Σ over the sites of weight × name_weights[site, j].

    The weight is an expression in the distance `s` from the point to the site, or in its gaps
    `h[k]` along each axis. A site's row has its coordinates, and then its level for each table.
    """

    name: str
    point: list[str]
    sites: Array
    weights: Array
    factors: list[str]  # of the weight
    tables: list[tuple[str, Array]]  # of correlations between levels: the point's, and the table

    @property
    def is_radial(self) -> bool:
        return bool(self.point) and "h[" not in self.factors[0]


class Mix(NamedTuple):
    """The outputs `columns` are `finish`, an expression in `v` = Σ coefficient × shape."""

    name: str
    coefficients: list[str]
    shapes: Array
    finish: str
    columns: list[int]


@dataclass
class Program:
    """Its expressions read the inputs as x[k], in which a level is its position."""

    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    about: list[str]
    ranges: Array  # the least and the greatest of each input over the runs
    derived: dict[str, str]  # the formulas of inputs, which the caller is to work out
    steps: list[Let | Sum | Mix | str] = field(default_factory=list)  # a text is a comment

    def lines_about(self, quoted: Callable[[str], str]) -> list[str]:
        """For its opening comment."""
        inputs = []
        for at, (each, low, high) in enumerate(zip(self.inputs, *self.ranges, strict=True)):
            levels = zip(level_values(each), each.levels, strict=True)
            values = ", ".join(
                f"{number_text(value)} for {quoted(level)}" for value, level in levels
            )
            inputs.append(f"  {at:>3}  {quoted(each.name)}: {values or f'{low:.9g} to {high:.9g}'}")
        inputs += (f"  Give {quoted(name)} as {quoted(e)}." for name, e in self.derived.items())
        outputs = (f"  {at:>3}  {quoted(name)}" for at, name in enumerate(self.outputs))
        return [*self.about, "", "Inputs", *inputs, "", "Outputs", *outputs]

    def name(self, stem: str) -> str:
        return f"{stem}{len(self.steps)}"

    def let(self, stem: str, value: Any) -> Symbol:
        self.steps.append(Let(name := self.name(stem), text_of(value)))
        return Symbol(name)

    def total(self, stem: str, terms: Iterable[Any]) -> Symbol:
        """A statement for each term, as compilers refuse very long expressions."""
        name = self.let(stem, 0).text
        for each in terms:
            self.steps.append(Let(name, f"{name} + {text_of(each)}", is_new=False))
        return Symbol(name)


def level_values(known: Input) -> list[float]:
    """What stands for each level among numbers: itself if all are numbers, or else its position."""
    values = numbers_or_nan(pd.Series(known.levels, dtype=object))
    is_own = np.isfinite(values).all() and len(set(values)) == len(values)
    return values.tolist() if is_own else [float(at) for at in range(len(values))]
