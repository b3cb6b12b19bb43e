"""The regression part of the model, f(x)'β."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.linalg

from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.model.kriging.points import Domain, Points
from surrolab.core.options import Chosen
from surrolab.core.runs.columns import Input

_DEPENDENT = 1e-7  # a term this close to the span of the others adds only rounding error
_MOST_TERMS = 5000


@dataclass(frozen=True)
class Trend:
    basis: Chosen[Basis]
    factors: tuple[Input, ...]  # the categorical inputs whose levels have terms
    kept: Integers  # the independent ones among all terms; the constant is the first

    @classmethod
    def supported_by(cls, points: Points, basis: Basis, domain: Domain) -> Self:
        factors = tuple(domain.factors) if basis.with_levels else ()
        trend = cls(basis, factors, np.zeros(1, dtype=np.intp))
        terms = len(trend.all_names(domain))
        if terms > _MOST_TERMS:
            raise InputError(
                f"The {basis.name} trend has {terms:,} terms, and at most {_MOST_TERMS:,} can be "
                "fitted. Choose a simpler trend, or fewer inputs."
            )
        return replace(trend, kept=_independent(trend._all_terms(points)))

    def fits(self, points: Points) -> bool:
        """Whether these points, too, determine every term."""
        return len(_independent(self.terms(points).T)) == len(self) <= len(points) - 2

    def __len__(self) -> int:
        return len(self.kept)

    def terms(self, points: Points) -> Array:
        """F', with a row for each term."""
        return np.ascontiguousarray(self._all_terms(points).T[self.kept])

    def _all_terms(self, points: Points) -> Array:
        indicators = [
            points.codes[:, [position]] == np.arange(1, len(factor.levels))
            for position, factor in enumerate(self.factors)
        ]
        return np.hstack([np.ones((len(points), 1)), self.basis.terms(points.x), *indicators])

    def all_names(self, domain: Domain) -> list[str]:
        levels = [f"{each.name}={level}" for each in self.factors for level in each.levels[1:]]
        return ["constant", *self.basis.names(domain.numeric_names), *levels]

    def for_users(self, domain: Domain) -> tuple[list[str], Array]:
        """The terms in the user's units, and the matrix that takes β to their coefficients."""
        names = self.all_names(domain)
        conversion = np.eye(len(names))
        if (numeric := self.basis.in_user_units(domain.low, domain.span)) is not None:
            conversion[: len(numeric), : len(numeric)] = numeric
        conversion = conversion[:, self.kept]
        present = np.flatnonzero(conversion.any(axis=1))
        return [names[term] for term in present], conversion[present]


def _independent(terms: Array) -> Integers:
    """The first column, which is constant, and those that pivoted QR finds to add to it."""
    if terms.shape[1] == 1:
        return np.zeros(1, dtype=np.intp)
    others = terms[:, 1:] - terms[:, 1:].mean(axis=0)
    triangle, order = scipy.linalg.qr(others, mode="r", pivoting=True)
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > _DEPENDENT * np.sqrt(len(terms)))
    return np.append(0, 1 + np.sort(order[:rank]))
