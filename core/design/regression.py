"""A model matrix over the candidates: its independent terms, its best rows, and their worth."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.design.bound import optimal_weights
from surrolab.core.design.problem import Problem
from surrolab.core.design.terms import check_size
from surrolab.core.errors import InputError
from surrolab.core.extension import Criterion
from surrolab.core.handle import Handle
from surrolab.core.numerics import rank
from surrolab.core.numerics.information import factor, inverse_of_upper, variances
from surrolab.core.runs.columns import first_alike

_UNCENTRED = 1e-4  # terms that are not centred may differ by a small part of their size


class Regression:
    def __init__(self, matrix: Array, names: Sequence[str], sizes: Array | None = None) -> None:
        """Terms that follow from those before them are dropped. `sizes` are theirs, if not 1."""
        self._sizes = np.ones(len(names)) if sizes is None else sizes
        self.names, self._triangle = list(names), rank.triangle(matrix) / self._sizes
        self.kept = rank.independent(self._triangle)
        if not len(self.kept):
            raise InputError("Every term is 0 at every candidate.")
        self.dropped = np.delete(np.arange(len(names)), self.kept)
        self.matrix = matrix[:, self.kept] if len(self.dropped) else matrix
        self._inverse = inverse_of_upper(factor(self._triangle[:, self.kept]))
        self.whiten = self._inverse / self._sizes[self.kept, None]

    @classmethod
    def of_any(cls, given: Any, existing: Any = None) -> Self:
        """A user's own matrix, in any units; and under it that of the existing runs."""
        matrix = _checked("F", given)
        if existing is not None:
            if (made := _checked("existing", existing)).shape[1] != matrix.shape[1]:
                raise InputError("existing: give a model matrix with the columns of F.")
            matrix = np.vstack([matrix, made])
        names = getattr(given, "columns", [f"column {at}" for at in range(matrix.shape[1])])
        sizes = np.abs(matrix).max(axis=0) * _UNCENTRED
        return cls(matrix, list(map(str, names)), np.where(sizes > 0, sizes, 1))

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def white(self) -> Array:
        return self.matrix @ self.whiten

    @cached_property
    def is_saturated(self) -> bool:
        """Whether there are no more distinct points than terms, so that others may be lacking."""
        return len(np.unique(first_alike(self.matrix))) == len(self)

    @cached_property
    def reasons(self) -> dict[int, str]:
        """Why each dropped term adds nothing."""
        kept, dropped = self._triangle[:, self.kept], self._triangle[:, self.dropped]
        shares = self._inverse @ (kept @ self._inverse).T @ dropped
        reasons = {}
        for at, share in zip(self.dropped.tolist(), shares.T, strict=True):
            sources = [self.names[each] for each in self.kept[np.abs(share) > 1e-6]]
            reasons[at] = (
                f"follows from {wording.listing(sources, 7)}" if sources else "is always 0"
            )
        return reasons

    @property
    def notices(self) -> list[str]:
        if not len(self.dropped):
            return []
        first, reason = next(iter(self.reasons.items()))
        others = wording.listing(self.names[at] for at in self.dropped[1:])
        return [
            f"Dropped {wording.count(len(self.dropped), 'dependent term')}, which leaves "
            f"{len(self):,}: {self.names[first]} {reason}"
            f"{f'; likewise {others}' if others else ''}."
        ]

    def unsupported(self, lost: Sequence[str], wanted: int, remedy: str) -> InputError:
        return InputError(
            f"The allowed points support only {len(self):,} of the {wanted:,} terms: they cannot "
            f"tell {wording.listing(lost)} from the others. {remedy}"
        )

    def problem(self, criterion: Criterion, made: int, main: int, *, repeats: bool) -> Problem:
        """The last rows, `made` of them, are existing runs. `main` counts the main effects."""
        free = len(self.matrix) - made
        prior = criterion.prior(self.matrix, int((self.kept < main).sum()))
        held = np.vstack([prior, self.matrix[free:]])
        return Problem(self.matrix, self.white, self.whiten, held, free, criterion, repeats)


class Yardstick:
    """Measures designs against the continuous D-optimal one. The existing runs count in each."""

    def __init__(self, regression: Regression, made: int, precision: float, handle: Handle) -> None:
        self._white = white = regression.white
        self._made = white[len(white) - made :]
        self.weights = weights = optimal_weights(white, precision, handle)
        support = np.flatnonzero(weights)
        self._bound = _log_volume(white[support] * np.sqrt(weights[support])[:, None])
        coding = np.log(np.abs(regression.whiten.diagonal())).mean()
        self.bound = math.exp(self._bound - 2 * coding)  # as |M|^(1/P)

    def _design(self, rows: Integers) -> Array:
        return np.vstack([self._made, self._white[rows]])

    def efficiency(self, rows: Integers) -> float:
        """A design can pass the bound, by no more than its precision."""
        design = self._design(rows)
        if self.determines(rows) < design.shape[1]:
            return 0.0
        return min(math.exp(_log_volume(design) - self._bound) / len(design), 1.0)

    def determines(self, rows: Integers) -> int:
        """How many terms."""
        return rank.of(self._design(rows))

    def variances(self, rows: Integers) -> Array:
        """Of the prediction at each candidate, over that of the noise."""
        return variances(self._design(rows), self._white)


def _log_volume(rows: Array) -> float:
    return float(np.linalg.slogdet(rows.T @ rows)[1]) / rows.shape[1]


def _checked(name: str, given: Any) -> Array:
    try:
        matrix = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name}: a model matrix holds only numbers.") from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"{name}: give a row for each run and a column for each term.")
    check_size(*matrix.shape)
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(f"{name}[{row}, {column}] is {matrix[row, column]}, and must be a number.")
    return matrix
