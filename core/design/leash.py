"""Keeps the moves of a design from breaking a constraint, or from spoiling a correlation."""

import numpy as np

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.inputs import sampling
from surrolab.core.inputs.ranks import rank_scale
from surrolab.core.inputs.space import Space

_DRIFT = 0.02  # that a correlation is allowed


class Leash:
    """For moves that change some columns of the runs `x`, as these are now."""

    def __init__(self, space: Space, x: Array, columns: list[int]) -> None:
        self._space, self._x, self._columns = space, x, columns
        self._is_constrained = not {*columns}.isdisjoint(space.positions(space.in_formulas))
        touched = [e for e in space.correlations if {*columns} & {*space.positions(e[:2])}]
        self._pairs = [space.positions(each[:2]) for each in touched]
        self._scales = {at: rank_scale(x[:, at]) for pair in self._pairs for at in pair}
        self._ranks = self._ranks_of(x)
        achieved = [self._ranks[a] @ self._ranks[b] / len(x) for a, b in self._pairs]
        self._gaps = np.subtract(achieved, [each.target for each in touched])

    def _ranks_of(self, x: Array) -> dict[int, Array]:
        return {at: np.interp(x[..., at], *scale) for at, scale in self._scales.items()}

    def forbid(self, changes: Array, rows: Integers) -> None:
        """Make infinite those of the swaps among `rows` that would alone spoil a correlation."""
        for (a, b), gap in zip(self._pairs, self._gaps, strict=True):
            if not {a, b} <= {*self._columns}:
                first, second = (self._ranks[at][rows] for at in (a, b))
                shifts = (first[:, None] - first) * (second - second[:, None]) / len(self._x)
                changes[np.abs(gap + shifts) > max(abs(gap), _DRIFT)] = np.inf

    def allows(self, moves: Integers, moved: Array) -> Mask:
        """Each line of `moves` lists the runs that become `moved`, and they are made in turn.

        The derived inputs of `moved` are filled in.
        """
        is_allowed = np.ones(len(moves), dtype=bool)
        if self._is_constrained and len(moves):
            is_feasible = sampling.is_feasible(self._space, moved.reshape(moves.size, -1))
            is_allowed &= is_feasible.reshape(moves.shape).all(axis=1)
        if self._pairs:
            now, then, gaps = self._ranks, self._ranks_of(moved), self._gaps.copy()
            rises = [then[a] * then[b] - now[a][moves] * now[b][moves] for a, b in self._pairs]
            shifts = np.sum(rises, axis=2).T / len(self._x)
            for at in np.flatnonzero(is_allowed):
                is_allowed[at] = (np.abs(gaps + shifts[at]) <= np.abs(gaps).clip(_DRIFT)).all()
                gaps += is_allowed[at] * shifts[at]
        return is_allowed
