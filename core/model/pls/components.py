"""The components of a PLS fit, and the rules for how many to keep.

E holds the standardised terms and F the standardised outputs, each as a line over the runs.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np
from scipy.special import stdtrit

from surrolab.core.arrays import Array, Integers
from surrolab.core.numerics.information import squared_lengths

MOST_COMPONENTS = 30  # that a rule keeps
_WOLD = 0.0975
_GAIN = 0.01  # of the error that Q2G leaves, which a component must remove


@dataclass(frozen=True)
class Components:
    """Each array has a line for each component, in the notation of Tenenhaus (1998)."""

    weights: Array  # w, of length 1
    rotations: Array  # w*, which gives the scores from the terms themselves
    loadings: Array  # p
    slopes: Array  # r, for each output
    scores: Array  # t
    rss: Array  # of all outputs: before the first component, and after each
    press: Array  # of each, or nothing if it was not asked for

    def __len__(self) -> int:
        return len(self.weights)

    def first(self, count: int) -> Self:
        return type(self)(
            self.weights[:count],
            self.rotations[:count],
            self.loadings[:count],
            self.slopes[:count],
            self.scores[:count],
            self.rss[: count + 1],
            self.press[:count],
        )

    @property
    def coefficients(self) -> Array:
        """β: a line for each output."""
        return self.slopes.T @ self.rotations

    @property
    def q2(self) -> Array:
        return 1 - self.press / self.rss[:-1]

    @property
    def q2cum(self) -> Array:
        return 1 - np.cumprod(self.press / self.rss[:-1])

    def q2g(self, outputs: Array) -> Array:
        """Lazraq, Cléroux and Gauchi's (2003): leave-one-out, with the scores taken as given."""
        scores, so_far = self.scores, np.tri(len(self), dtype=self.scores.dtype)
        squares, errors = np.square(scores), np.zeros(len(self))
        free = np.maximum(1 - 1 / scores.shape[1] - (so_far / squares.sum(axis=1)) @ squares, 1e-9)
        for y, slopes in zip(outputs, self.slopes.T.astype(scores.dtype), strict=True):
            residuals = (y - (so_far * slopes) @ scores) / free
            errors += squared_lengths(
                residuals[:, ~np.isnan(y)] if np.isnan(y.sum()) else residuals
            )
        return 1 - errors / self.rss[0]


class Extractor(Protocol):
    """Finds the components of some of the terms."""

    terms: Integers  # which ones, in the order of the weights
    outputs: Array

    def extract(self, count: int, *, with_press: bool = False) -> Components:
        """Fewer, if nothing is left to explain."""

    def prepare(self) -> None:
        """For many fits, which may then be rougher."""

    def drop(self, positions: Integers) -> None:
        """It may reorder the other terms."""


RuleName = Literal["q2cum", "q2g", "lazraq"]


class Rule(NamedTuple):
    name: RuleName
    fixed: int | None  # the number of components, if the user gives it

    @property
    def criterion(self) -> str:
        return "Q²cum" if self.name == "q2cum" else "Q2G"

    def settle(self, extractor: Extractor, guess: int = 3) -> tuple[Components, float]:
        """The components to keep, and their criterion. `guess` is about how many there are."""
        tried = self.fixed or min(guess + 1, MOST_COMPONENTS)
        while True:
            found = extractor.extract(tried, with_press=self.name == "q2cum")
            if not len(found):
                return found, 0.0
            values = found.q2cum if self.name == "q2cum" else found.q2g(extractor.outputs)
            helps = [] if self.fixed else self._helps(found, values)[1:].tolist()
            count = 1 + helps.index(False) if False in helps else len(found)
            if count < tried or tried == (self.fixed or MOST_COMPONENTS):
                return found.first(count) if count < len(found) else found, float(values[count - 1])
            tried = min(tried + 1 + tried // 2, MOST_COMPONENTS)

    def _helps(self, found: Components, values: Array) -> np.ndarray:
        if self.name == "q2cum":
            return found.q2 >= _WOLD
        if self.name == "q2g":
            return 1 - values < (1 - _GAIN) * np.append(1, 1 - values[:-1])
        runs, shares = found.scores.shape[1], -np.diff(found.rss) / found.rss[0]
        return runs * shares > stdtrit(runs, 0.95) ** 2 * (1 - shares)
