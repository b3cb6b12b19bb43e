"""From the user's units to the points that the engine works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.runs.columns import Input, varies


@dataclass(frozen=True)
class Points:
    x: Array  # a row for each point: its numeric inputs, in [0, 1] over the runs
    codes: Integers  # its level of each categorical input

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice | Integers) -> "Points":
        return Points(self.x[rows], self.codes[rows])

    @property
    def matrix(self) -> Array:
        """All the inputs, in the order of their numbers in a `Subset`."""
        return np.hstack([self.x, self.codes])


@dataclass(frozen=True)
class Subset:
    """Some of the inputs of a domain, which are numbered from 0, the numeric ones first."""

    numeric: Integers  # columns of `Points.x`
    categorical: Integers  # and of `Points.codes`

    def __len__(self) -> int:
        return len(self.numeric) + len(self.categorical)


@dataclass(frozen=True)
class Domain:
    """The inputs that vary over the runs. A model knows nothing of the others."""

    inputs: tuple[Input, ...]
    numeric: Integers  # positions in `inputs`
    categorical: Integers
    low: Array
    span: Array

    @classmethod
    def covering(cls, inputs: Sequence[Input], x: Array) -> Self:
        low, high = np.fmin.reduce(x), np.fmax.reduce(x)
        has_levels = np.array([bool(column.levels) for column in inputs])
        varying = varies(low, high)
        numeric = np.flatnonzero(varying & ~has_levels)
        categorical = np.flatnonzero(varying & has_levels)
        return cls(tuple(inputs), numeric, categorical, low[numeric], (high - low)[numeric])

    @property
    def factors(self) -> list[Input]:
        return [self.inputs[position] for position in self.categorical]

    @property
    def level_counts(self) -> tuple[int, ...]:
        return tuple(len(factor.levels) for factor in self.factors)

    @property
    def used(self) -> Integers:
        return np.append(self.numeric, self.categorical)

    @property
    def has_levels(self) -> Mask:
        return np.arange(len(self.used)) >= len(self.numeric)

    @property
    def whole(self) -> Subset:
        return Subset(np.arange(len(self.numeric)), np.arange(len(self.categorical)))

    def subset(self, numbers: Integers) -> Subset:
        numbers, count = np.sort(numbers), len(self.numeric)
        return Subset(numbers[numbers < count], numbers[numbers >= count] - count)

    def numbers(self, subset: Subset) -> Integers:
        return np.append(subset.numeric, len(self.numeric) + subset.categorical)

    def names(self, numbers: Integers) -> list[str]:
        return [self.inputs[position].name for position in self.used[numbers]]

    def points(self, x: Array) -> Points:
        scaled = (x[:, self.numeric] - self.low) / self.span
        return Points(scaled, x[:, self.categorical].astype(np.intp))
