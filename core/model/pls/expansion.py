"""From the inputs to the columns that PLS works on: the terms of a basis."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple, Self

import numpy as np

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.design.terms import CONSTANT, Terms, check_size, term_name
from surrolab.core.extension import Basis
from surrolab.core.model.kriging.points import Domain
from surrolab.core.options import Chosen


class Columns(NamedTuple):
    """What an expansion offers. A term has one column, or for splines a block of them."""

    which: Integers  # as the expansion numbers them
    term: Integers  # of each
    effect: Integers  # of each: its term, whatever the levels
    weights: Array  # the standard deviation that each is given
    names: list[str]  # of the terms
    involves: Mask  # terms × inputs


def indicators(domain: Domain, x: Array) -> list[Array]:
    """For each categorical input, a column for each level; NaN where it is missing."""
    codes = (x[:, [at]] for at in domain.categorical)
    return [
        np.where(np.isnan(each), np.nan, each == np.arange(count))
        for each, count in zip(codes, domain.level_counts, strict=True)
    ]


@dataclass(frozen=True)
class Products:
    """Inputs and indicators are centred before they are multiplied.

    Otherwise a product is collinear with its factors, and takes a share of their indices.
    """

    domain: Domain
    basis: Chosen[Basis]
    origins: Array  # of the numeric inputs
    units: Array
    shares: Array  # of the levels
    is_centred: bool
    kind: Literal["products"] = "products"

    @classmethod
    def over(cls, domain: Domain, x: Array, basis: Basis, *, centred: bool) -> Self:
        origins = domain.low
        if basis.is_polynomial:
            scaled = (x[:, domain.numeric] - domain.low) / domain.span
            origins = (domain.low + domain.span * np.nanmean(scaled, axis=0)) * centred
        shares = np.nanmean(np.hstack([x[:, :0], *indicators(domain, x)]), axis=0)
        return cls(domain, basis, origins, domain.span, shares, centred)

    @cached_property
    def terms(self) -> Terms:
        factors = {each.name: each.levels for each in self.domain.factors}
        return Terms(self.domain.names(self.domain.whole.numeric), factors, self.basis)

    @cached_property
    def share(self) -> dict[tuple[str, str], float]:
        levels = ((each.name, level) for each in self.domain.factors for level in each.levels)
        return dict(zip(levels, self.shares.tolist(), strict=True))

    def lines(self, x: Array, which: Integers) -> Array:
        numbers = (x[:, self.domain.numeric] - self.origins) / self.units
        levels = np.hstack([x[:, :0], *indicators(self.domain, x)]) - self.shares * self.is_centred
        return self.terms.values(which, numbers, levels)

    def columns(self, x: Array, only: Sequence[str], without: Sequence[str]) -> Columns:
        domain, offered, uses = self.domain, self.terms.offered, self._uses()
        place = {each.name: at for at, each in enumerate(domain.inputs)}
        seen = {e.name: sum(self.share[e.name, v] > 0 for v in e.levels) for e in domain.factors}
        is_binary = [len(np.unique(each[~np.isnan(each)])) == 2 for each in x.T]
        which, involves, weights, binary = [], [], [], set[int]()
        for at in self.terms.chosen(only, without).tolist():
            term, inputs = offered[at], np.zeros(len(place), dtype=bool)
            inputs[domain.numeric] = uses[len(term.levels)][term.own]
            if not term.levels and inputs.sum() == 1 and is_binary[alone := int(inputs.argmax())]:
                if alone in binary:  # all functions of two values are the same
                    continue
                binary.add(alone)
            if term.name != CONSTANT and all(self.share[each] for each in term.levels):
                inputs[[place[name] for name, _ in term.levels]] = True
                which.append(at)
                involves.append(inputs)
                # So that the L indicators of an input count as its L − 1 degrees of freedom.
                weights.append(math.prod(1 - 1 / seen[name] for name, _ in term.levels) ** 0.5)
        check_size(len(x), len(which), "runs")
        return Columns(
            np.array(which, dtype=np.intp),
            np.arange(len(which)),
            np.unique([offered[at].effect for at in which], return_inverse=True)[1],
            np.array(weights),
            [offered[at].name for at in which],
            np.reshape(involves, (len(which), len(place))),
        )

    def _uses(self) -> list[Mask]:
        """For each basis, its terms × the numeric inputs: found by moving one at a time."""
        count = len(self.domain.numeric)
        here, there = np.random.default_rng(0).uniform(0.05, 0.95, (2, 3, 1, count))
        points = np.where(np.eye(count + 1, count, -1), there, here).reshape(3 * (count + 1), count)
        found = (self.terms.own_terms(depth, points) for depth in range(len(self.terms.bases)))
        moved = (each.reshape(3, count + 1, -1) for each in found)
        return [np.logical_or.reduce(~np.isclose(e[:, 1:], e[:, :1], 1e-9, 0)).T for e in moved]

    def equation(self, which: Integers, constant: float, slopes: Array) -> dict[str, float]:
        """Multiplied out, in the inputs as the user gave them and in indicators of 0 or 1.

        A basis that has no such form keeps its terms, of inputs that are scaled from 0 to 1.
        """
        terms, found = self.terms, defaultdict[str, float](float, {CONSTANT: constant})
        names = [terms.own_names(depth) for depth in range(len(terms.bases))]
        expanded = [
            basis.in_user_units(self.origins, self.units) if len(own) > 1 and basis else None
            for basis, own in zip(terms.bases, names, strict=True)
        ]
        for at, slope in zip(which.tolist(), slopes.tolist(), strict=True):
            own, levels = terms.offered[at][-2:]
            matrix = expanded[len(levels)]
            parts = {own: 1.0} if matrix is None else dict(enumerate(matrix[:, own].tolist()))
            for takes in product((True, False), repeat=len(levels)):
                taken = [level for level, is_taken in zip(levels, takes, strict=True) if is_taken]
                left = (-self.share[e] * self.is_centred for e in levels if e not in taken)
                factor = slope * math.prod(left)
                for part, value in parts.items():
                    if value * factor:
                        found[term_name(names[len(levels)][part], taken)] += value * factor
        order = {term.name: at for at, term in enumerate(terms.offered)}
        return dict(sorted(found.items(), key=lambda item: order.get(item[0], len(order))))
