"""Centring and scaling lines that may have gaps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.numerics.information import squared_lengths

_FLAT = 1e-10  # a standard deviation, as a share of the mean


@dataclass(frozen=True)
class Standard:
    means: Array
    factors: Array  # a line's weight over its standard deviation; 0 for one that does not vary

    @classmethod
    def apply(cls, lines: Array, weights: Array | float = 1.0) -> Self:
        """To lines, in place. The divisor is n − 1."""
        counts, known = np.full(len(lines), lines.shape[1]), lines
        if has_gaps := np.isnan(sums := lines.sum(axis=1)).any():
            counts, sums = (~np.isnan(lines)).sum(axis=1), np.nansum(lines, axis=1)
        means = sums / counts.clip(1)
        lines -= means[:, None]
        if has_gaps:
            known = np.nan_to_num(lines)
        deviations = np.sqrt(squared_lengths(known) / (counts - 1).clip(1))
        is_flat = deviations <= _FLAT * np.abs(means) + 1e-14
        factors = weights / np.where(is_flat, np.inf, deviations)
        lines *= factors[:, None]
        return cls(means, factors)

    def of(self, lines: Array) -> Array:
        return (lines - self.means[:, None]) * self.factors[:, None]

    def part(self, which: Integers) -> Self:
        return type(self)(self.means[which], self.factors[which])
