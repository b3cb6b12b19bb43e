"""The regression part of the model, f(x)'β."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.model.kriging.points import Domain, Points, Subset
from surrolab.core.numerics import rank
from surrolab.core.options import Chosen

_MOST_TERMS = 5000


@dataclass(frozen=True)
class Trend:
    basis: Chosen[Basis]
    reads: Subset
    level_counts: tuple[int, ...]  # of the categorical inputs that it reads
    kept: Integers  # the independent ones among all terms; the constant is the first

    @classmethod
    def supported_by(cls, points: Points, basis: Basis, domain: Domain, reads: Subset) -> Self:
        if not basis.with_levels:
            reads = replace(reads, categorical=reads.categorical[:0])
        counts = tuple(domain.level_counts[column] for column in reads.categorical)
        trend = cls(basis, reads, counts, np.zeros(1, dtype=np.intp))
        terms = 1 + basis.count(len(reads.numeric)) + sum(count - 1 for count in counts)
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
            points.codes[:, [column]] == np.arange(1, count)
            for column, count in zip(self.reads.categorical, self.level_counts, strict=True)
        ]
        x = points.x.take(self.reads.numeric, axis=1)
        return np.hstack(
            [np.ones((len(x), 1)), self.basis.terms(x) if x.shape[1] else x, *indicators]
        )

    def all_names(self, domain: Domain) -> list[str]:
        factors = (domain.factors[column] for column in self.reads.categorical)
        levels = [f"{each.name}={level}" for each in factors for level in each.levels[1:]]
        names = domain.names(self.reads.numeric)
        return ["constant", *(self.basis.names(names) if names else ()), *levels]

    def notices(self, domain: Domain) -> list[str]:
        dropped = np.delete(self.all_names(domain), self.kept)
        told = f"trend terms that follow from the others were dropped: {wording.listing(dropped)}."
        return [told] if len(dropped) else []

    def for_users(self, domain: Domain) -> tuple[list[str], Array]:
        """The terms in the user's units, and the matrix that takes β to their coefficients."""
        names, read = self.all_names(domain), self.reads.numeric
        conversion = np.eye(len(names))
        if (numeric := self.basis.in_user_units(domain.low[read], domain.span[read])) is not None:
            conversion[: len(numeric), : len(numeric)] = numeric
        conversion = conversion[:, self.kept]
        present = np.flatnonzero(conversion.any(axis=1))
        return [names[term] for term in present], conversion[present]


def _independent(terms: Array) -> Integers:
    return np.zeros(1, np.intp) if terms.shape[1] == 1 else rank.independent(rank.triangle(terms))
