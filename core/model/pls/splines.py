"""Nonlinear PLS: each input becomes a block of cubic splines, and a pair their products."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, Self

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.pls.expansion import Columns, indicators

MOST_KNOTS = 4


@dataclass(frozen=True)
class Block:
    """The functions of one input: centred, uncorrelated over the runs, and of variance 1."""

    knots: Array  # inside the range, which is 0 to 1
    means: Array
    whiten: Array

    @classmethod
    def of(cls, functions: Array, knots: Array) -> Self:
        known = functions[~np.isnan(functions[:, 0])]
        means = known.mean(axis=0)
        variances, axes = np.linalg.eigh((known - means).T @ (known - means) / len(known))
        is_real = variances > 1e-6 * variances[-1]
        return cls(knots, means, axes[:, is_real] / np.sqrt(variances[is_real]))

    def lines(self, functions: Array) -> Array:
        return self.whiten.T @ (functions - self.means).T


def splines_of(values: Array, knots: Array) -> Array:
    """Cubic B-splines, which go on straight beyond the runs."""
    from scipy.interpolate import BSpline  # slow to import

    spline = BSpline(np.r_[[0] * 4, knots, [1] * 4], np.eye(len(knots) + 4), 3)
    inside = values.clip(0, 1)
    return spline(inside) + (values - inside)[:, None] * spline(inside, 1)


@dataclass(frozen=True)
class Splines:
    domain: Domain
    blocks: tuple[Block, ...]  # for the numeric inputs, and then for the categorical ones
    knots: int
    with_pairs: bool
    kind: Literal["splines"] = "splines"

    @classmethod
    def over(cls, domain: Domain, x: Array, count: int, *, with_pairs: bool) -> Self:
        scaled = (x[:, domain.numeric] - domain.low) / domain.span
        blocks = []
        for values in scaled.T:
            knots = np.unique(np.nanquantile(values, np.arange(1, count + 1) / (count + 1)))
            knots = knots[(knots > 0) & (knots < 1)]
            blocks.append(Block.of(splines_of(values, knots), knots))
        blocks += [Block.of(each, np.empty(0)) for each in indicators(domain, x)]
        return cls(domain, tuple(blocks), count, with_pairs)

    @cached_property
    def _effects(self) -> list[tuple[int, ...]]:
        inputs = range(len(self.blocks))
        return [*zip(inputs), *(combinations(inputs, 2) if self.with_pairs else ())]

    @cached_property
    def _starts(self) -> Integers:
        """Of each input's lines, after one of ones."""
        return np.cumsum([1, *(block.whiten.shape[1] for block in self.blocks)])

    @cached_property
    def widths(self) -> Integers:
        """The number of columns of each effect."""
        sizes = np.diff(self._starts)
        return np.array([sizes[[*effect]].prod() for effect in self._effects])

    @cached_property
    def parts(self) -> Integers:
        """The two lines that each column is the product of."""
        spans = [np.arange(*self._starts[at : at + 2]) for at in range(len(self.blocks))]
        pairs = (
            [spans[at] for at in effect] + [[0]] * (2 - len(effect)) for effect in self._effects
        )
        return np.hstack([np.reshape(np.meshgrid(*pair), (2, -1)) for pair in pairs])

    def lines(self, x: Array, which: Integers) -> Array:
        domain, (first, second) = self.domain, self.parts[:, which]
        scaled = (x[:, domain.numeric] - domain.low) / domain.span
        functions = [*map(splines_of, scaled.T, (each.knots for each in self.blocks))]
        functions += indicators(domain, x)
        lines = np.vstack([np.ones(len(x)), *map(Block.lines, self.blocks, functions)])
        return lines[first] * lines[second]

    def columns(self) -> Columns:
        """Each block has a total variance of 1, so a pair's many columns do not drown the rest."""
        term = np.arange(len(self.widths)).repeat(self.widths)
        involves = np.zeros((len(self.widths), len(self.domain.inputs)), dtype=bool)
        for at, effect in enumerate(self._effects):
            involves[at, self.domain.used[[*effect]]] = True
        names = ["*".join(self.domain.names(np.array(effect))) for effect in self._effects]
        weights = np.sqrt(np.divide(1.0, self.widths[term], dtype=float))
        return Columns(np.arange(len(term)), term, term, weights, names, involves)
