"""Shapley effects, for inputs that may be tied.

From a point, the inputs are drawn anew one more at a time, in a random order, each time given those
that are left. An input's effect is what its turn adds to the mean squared change of the output.
Inputs that are tied to none come from a second point. The others come from the row of their own
group that is nearest in the inputs that are left.
"""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.extension import Subject
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Group, Laws
from surrolab.core.inputs.ranks import rank_scale
from surrolab.core.numerics.threads import slices
from surrolab.plugins.indices.shares import ByShares, Picked, Share, by_row

_POOL, _CHUNK = 2048, 128  # rows among which so many points look for a neighbour
_LEVEL_GAP = 10  # in standard deviations of the ranks: a neighbour has the same level if it can


class Shapley(ByShares):
    """Each input's fair share of the variance, even if inputs are tied. The shares sum to 1."""

    name: ClassVar[str] = "shapley"
    by_input: ClassVar[bool] = True
    precision: ClassVar[float] = 0.008
    sums_to_one: ClassVar[bool] = True

    def rows(self, laws: Laws) -> list[list[int]]:
        """The terms of a random field stay together."""
        apart = ([[at] for at in e.columns] if e.is_tie else [e.columns] for e in laws.groups)
        return sorted(row for rows in apart for row in rows)

    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        laws, rng, rows = subject.laws, np.random.default_rng(self.seed), self.rows(subject.laws)
        ties = {at: _Tie(e, laws, rng) for at, e in enumerate(laws.groups) if e.is_tie}
        varying = [column for at in laws.varying for column in laws.groups[at].columns]
        moving = [at for column in varying for at, row in enumerate(rows) if row[0] == column]
        groups = len(laws.groups)

        def scheme(u: Array) -> Iterator[Share]:
            start, end = laws.draw(u[:, :groups]), laws.draw(u[:, groups : 2 * groups])
            turns = np.full(start.shape, -1)
            for at, turn in zip(moving, u[:, 2 * groups :].argsort(1).argsort(1).T, strict=True):
                turns[:, rows[at]] = turn[:, None]
            drawn = {at: tie.chain(u[:, at], end, turns, handle) for at, tie in ties.items()}
            chain = [start]
            for turn in range(len(moving) - 1):
                chain.append(point := np.where(turns <= turn, end, start))
                for at, steps in drawn.items():
                    columns = laws.groups[at].columns
                    point[:, columns] = steps[
                        (turns[:, columns] <= turn).sum(axis=1), np.arange(len(u))
                    ]
            chain.append(end)
            for at in moving:
                before, after = (Picked(chain, turns[:, rows[at][0]] + each) for each in (0, 1))
                yield Share((at,), (start, end, before, after))

        def parts(start: Array, _end: Array, before: Array, after: Array) -> dict[str, Array]:
            return {"shapley": ((after - start) ** 2 - (before - start) ** 2) / 2}

        found = self.estimate(subject, 2 * groups + len(moving), scheme, parts, handle)
        return by_row(found, len(rows))


class _Tie:
    def __init__(self, group: Group, laws: Laws, rng: np.random.Generator) -> None:
        assert group.rows is not None
        self._rows, self._columns, self._rng = group.rows, group.columns, rng
        places, self._owner = [], list[int]()
        for at, (column, values) in enumerate(zip(group.columns, group.rows.T, strict=True)):
            if laws.inputs[column].levels:
                places.append(_LEVEL_GAP * (values[:, None] == np.unique(values)))
            else:
                places.append(np.interp(values, *rank_scale(values))[:, None])
            self._owner += [at] * places[-1].shape[1]
        self._places = np.hstack(places)

    def chain(self, u: Array, end: Array, turns: Integers, handle: Handle) -> Array:
        """Its inputs, once 0, 1, 2… of them are drawn anew. `u` chose the first rows."""
        own, order = (
            (u * len(self._rows)).astype(int),
            turns[:, self._columns].argsort(1).argsort(1),
        )
        steps = [self._rows[own]]
        for count in range(1, len(self._columns)):
            is_left = order >= count
            steps.append(
                np.where(is_left, steps[0], self._rows[self._nearest(own, is_left, handle)])
            )
        return np.array([*steps, end[:, self._columns]])

    def _nearest(self, own: Integers, is_left: Mask, handle: Handle) -> Integers:
        """Another row. Each few points look in their own part of the rows, which breaks ties."""
        nearest, size = np.empty_like(own), min(_POOL, max(len(self._rows) // 2, 2))
        weights = is_left[:, self._owner]
        asked = np.hstack([weights, -2 * weights * self._places[own]])
        for part in slices(len(own), _CHUNK):
            handle.check()
            pool = self._rng.choice(len(self._rows), size, replace=False)
            places = self._places[pool]
            distances = asked[part] @ np.hstack([places**2, places]).T
            distances[own[part, None] == pool] = np.inf
            nearest[part] = pool[distances.argmin(axis=1)]
        return nearest
