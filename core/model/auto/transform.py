"""Transforms of an output: a shifted logarithm that stretches its low or its high values."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array

_TRUSTED = 0.5  # in ranges beyond the runs: how far the way back grows exponentially


@dataclass(frozen=True)
class Transform:
    """g = ln(1 + (eʷ − 1)u) / w, where u goes from 0 to 1 over the runs.

    It is eʷ times as steep at the lowest run as at the highest. Unlike Box and Cox's, it takes
    values of any sign, and does not depend on the origin or the unit of the output.
    """

    bend: float  # w
    low: float
    span: float

    @classmethod
    def over(cls, y: Array, bend: float) -> Self:
        return cls(bend, float(y.min()), float(np.ptp(y)))

    def forward(self, y: Array) -> Array:
        u = (y - self.low) / self.span
        return np.log1p(math.expm1(self.bend) * u) / self.bend if self.bend else u

    def back(self, g: Array) -> Array:
        """Far beyond the runs it follows its tangent, so that no prediction explodes."""
        if not self.bend:
            return self.low + self.span * g
        near = self._near(g)
        u = np.expm1(self.bend * near) / math.expm1(self.bend) + (g - near) * self.stretch(near)
        return self.low + self.span * u

    def stretch(self, g: Array) -> Array:
        """du/dg."""
        if not self.bend:
            return np.ones(np.shape(g))
        return self.bend / math.expm1(self.bend) * np.exp(self.bend * self._near(g))

    def _near(self, g: Array) -> Array:
        edge = math.log1p(math.expm1(self.bend) * (1 + _TRUSTED if self.bend > 0 else -_TRUSTED))
        return (self.bend * g).clip(max=edge) / self.bend

    def variances(self, g: Array, of_y: Array) -> Array:
        """Those of g, for small errors."""
        return np.square(np.sqrt(of_y) / self.span / self.stretch(g).clip(1e-6))

    def formula(self, name: str) -> str:
        if not self.bend:
            return name
        pole = self.low - self.span / math.expm1(self.bend)
        # Enough digits to tell the pole from the runs.
        gap = self.span / math.expm1(abs(self.bend))
        size = wording.number(abs(pole), 2 + max(int(math.log10(1 + abs(pole) / gap)), 0))
        if self.bend > 0:
            return f"ln({name} {'−' if pole > 0 else '+'} {size})"
        return f"−ln({'−' * (pole < 0)}{size} − {name})"
