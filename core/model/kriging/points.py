"""From the user's units to the points that the engine works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.runs.columns import Input, varies


@dataclass(frozen=True)
class Points:
    x: Array  # a row for each point: its numeric inputs, in [0, 1] over the runs
    codes: Integers  # its level of each categorical input

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: slice | Integers) -> "Points":
        return Points(self.x[rows], self.codes[rows])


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
        low, high = x.min(axis=0), x.max(axis=0)
        has_levels = np.array([bool(column.levels) for column in inputs])
        varying = varies(low, high)
        numeric = np.flatnonzero(varying & ~has_levels)
        categorical = np.flatnonzero(varying & has_levels)
        return cls(tuple(inputs), numeric, categorical, low[numeric], (high - low)[numeric])

    @property
    def numeric_names(self) -> list[str]:
        return [self.inputs[position].name for position in self.numeric]

    @property
    def factors(self) -> list[Input]:
        return [self.inputs[position] for position in self.categorical]

    def points(self, x: Array) -> Points:
        scaled = (x[:, self.numeric] - self.low) / self.span
        return Points(scaled, x[:, self.categorical].astype(np.intp))
