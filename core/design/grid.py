"""A few values of each input, from end to end, and the combinations that the study allows."""

import math
from decimal import Decimal

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.inputs import sampling
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.rules import ROUNDING
from surrolab.core.inputs.space import Space

_MOST_BLENDS = 200_000
_MOST_LISTED = 20_000_000  # cells
A_PART = "For a part of it, choose the optimal design with that grid."


class Grid:
    def __init__(self, space: Space, steps: int) -> None:
        self._space = space
        members = {name for mixture in space.mixtures for name in mixture}
        self._axes = [
            (space.positions(each), _blends(space, each, steps)) for each in space.mixtures
        ]
        self._axes += [
            (space.positions([name]), _values(each, steps)[:, None])
            for name, each in space.inputs.items()
            if not (name in members or each.formula)
        ]
        self._shape = [len(values) for _, values in self._axes]
        self._size = math.prod(self._shape)  # before the constraints
        self._can_be_listed = self._size * len(space.inputs) <= _MOST_LISTED

    def whole(self) -> Array:
        """The first input changes slowest."""
        if not self._can_be_listed:
            count = f"{Decimal(self._size):.2g}"
            raise InputError(f"This grid has {count} points, which is too many. {A_PART}")
        picks, rest = [], np.arange(self._size)
        for size in reversed(self._shape):
            rest, pick = np.divmod(rest, size)
            picks.append(pick)
        return self._allowed(picks[::-1])

    def some(self, count: int, rng: np.random.Generator) -> Array:
        """At random, maybe with repeats. Constraints may leave fewer."""
        if self._can_be_listed:
            return rng.permutation(self.whole())
        tries = min(10 * count, _MOST_LISTED // len(self._space.inputs))
        return self._allowed([rng.integers(size, size=max(tries, count)) for size in self._shape])

    def _allowed(self, picks: list[np.ndarray]) -> Array:
        x = np.zeros((len(picks[0]), len(self._space.inputs)))
        for (columns, values), pick in zip(self._axes, picks, strict=True):
            x[:, columns] = values[pick]
        return x[sampling.is_feasible(self._space, x)]


def _values(marginal: Marginal, steps: int) -> Array:
    """Evenly spaced in probability. An input that has levels keeps them all."""
    if marginal.levels:
        return np.arange(len(marginal.levels), dtype=float)
    low, high = marginal.bounds
    if marginal.values and marginal.choices <= steps:
        return np.unique(marginal.values)
    if marginal.law == "integer":
        return np.unique(np.linspace(low, high, steps).round())
    if not math.isfinite(high - low):
        return marginal.quantiles((np.arange(steps) + 0.5) / steps)
    inside = marginal.quantiles(np.linspace(0, 1, steps)[1:-1])
    return np.unique([low, *(inside if marginal.values else _tidy(inside, high - low)), high])


def _tidy(values: Array, span: float) -> Array:
    """0.3, not 0.30000000000000004."""
    digits = 14 - math.floor(math.log10(span or 1))
    return np.array([float(f"{round(each, digits):.14g}") for each in values.tolist()])


def _blends(space: Space, members: tuple[str, ...], steps: int) -> Array:
    """All shares but one are on their own grids, which gives every vertex (McLean and Anderson)."""
    low, high = np.transpose([space.inputs[name].bounds for name in members])
    found = []
    for last in range(len(members)):
        shares, is_set = np.zeros((1, len(members))), np.zeros(len(members), dtype=bool)
        for at in np.delete(range(len(members)), last):
            values = _values(space.inputs[members[at]], steps)
            shares = shares.repeat(len(values), axis=0)
            shares[:, at], is_set[at] = np.resize(values, len(shares)), True
            left = 1 - shares.sum(axis=1)
            least, most = low[~is_set].sum() - ROUNDING, high[~is_set].sum() + ROUNDING
            shares = shares[(least <= left) & (left <= most)]
            if len(shares) * len(members) > _MOST_BLENDS:
                raise InputError(
                    f"A grid of {steps} steps gives too many blends of {wording.listing(members)}. "
                    "Take fewer steps, or no grid."
                )
        shares[:, last] = (1 - shares.sum(axis=1)).round(14).clip(low[last], high[last])
        found.append(shares)
    blends = np.vstack(found)
    return blends[np.unique(blends.round(10) + 0.0, axis=0, return_index=True)[1]]
