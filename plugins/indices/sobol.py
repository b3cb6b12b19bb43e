"""Sobol indices by pick and freeze: Saltelli's (2010) first order, and Jansen's total."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Subject
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Group
from surrolab.plugins.indices.shares import ByShares, Share, by_row

_INTERACTING = 0.003  # the part of a total that is not first order
_MOST_INTERACTING = 8


class Sobol(ByShares):
    """The share of the variance due to each input: alone (first), and with interactions (total)."""

    name: ClassVar[str] = "sobol"
    precision: ClassVar[float] = 0.004

    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        groups = subject.laws.groups

        def scheme(u: Array) -> Iterator[Share]:
            a, b = map(subject.laws.draw, np.hsplit(u, 2))
            for at in subject.laws.varying:
                yield Share((at,), (a, b, _mixed(a, b, groups[at])))

        def parts(a: Array, b: Array, mixed: Array) -> dict[str, Array]:
            return {"first": b * (mixed - a), "total": (mixed - a) ** 2 / 2}

        return by_row(self.estimate(subject, 2 * len(groups), scheme, parts, handle), len(groups))

    def of_pairs(
        self, subject: Subject, indices: Mapping[str, Array], handle: Handle
    ) -> dict[tuple[int, int], Mapping[str, Array]]:
        """Second-order indices, from two more sets of points for each input (Saltelli 2002)."""
        groups, excess = subject.laws.groups, np.fmax.reduce(indices["total"] - indices["first"], 1)
        count = np.clip(np.count_nonzero(excess > _INTERACTING), 2, _MOST_INTERACTING)
        chosen = sorted(np.argsort(-excess)[:count])
        pairs = list(combinations(map(int, chosen), 2))

        def scheme(u: Array) -> Iterator[Share]:
            a, b = map(subject.laws.draw, np.hsplit(u, 2))
            ab = {at: _mixed(a, b, groups[at]) for at in chosen[1:]}
            ba = {at: _mixed(b, a, groups[at]) for at in chosen[:-1]}
            return (Share((i, j), (a, b, ab[j], ba[i])) for i, j in pairs)

        def parts(a: Array, b: Array, ab: Array, ba: Array) -> dict[str, Array]:
            return {"second": (ab - a) * (ba - b)}

        found = self.estimate(subject, 2 * len(groups), scheme, parts, handle) if pairs else {}
        return {pair: found[pair] for pair in pairs}

    def remarks(self, indices: Mapping[str, Array]) -> Iterator[str]:
        if (indices["first"] < 0).any() or (indices["first"] > indices["total"]).any():
            yield (
                "A first-order index below 0, or above its total, is sampling error: see its "
                "interval. A larger sample makes it smaller."
            )


def _mixed(rows: Array, donors: Array, group: Group) -> Array:
    mixed = rows.copy()
    mixed[:, group.columns] = donors[:, group.columns]
    return mixed
