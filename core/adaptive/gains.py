"""What a run at each of some points would bring, as others among them are taken."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from surrolab.core.adaptive.belief import Belief
from surrolab.core.arrays import Array, Integers

_TURN = 4
_WORTH_A_RUN = 1e-4  # of the output's standard deviation


class Gain(Protocol):
    def values(self) -> Array: ...

    def take(self, row: int) -> None: ...


class Narrowing:
    """The fall in a weighted sum of variances at some `targets`: Σ w c² / (variance + noise)."""

    def __init__(
        self, belief: Belief, targets: Integers, weights: Callable[[Belief], Array]
    ) -> None:
        self._belief, self._targets, self._weights = belief, targets, weights
        self._covariances = belief.covariances(targets)

    def values(self) -> Array:
        belief = self._belief
        falls = self._weights(belief)[self._targets] @ np.square(self._covariances)
        return falls / (belief.shares + belief.noise)

    def take(self, row: int) -> None:
        fall = self._belief.learn(row)
        self._covariances -= fall[self._targets, None] * fall


class Sum:
    def __init__(self, parts: Sequence[Gain]) -> None:
        self._parts = parts

    def values(self) -> Array:
        return np.sum([each.values() for each in self._parts], axis=0)

    def take(self, row: int) -> None:
        for each in self._parts:
            each.take(row)


def chance_above(beliefs: Sequence[Belief], level: float) -> Array:
    return np.sum(
        [
            each.guide.weight * ndtr((each.mean - each.guide.scaled(level)) / each.sd)
            for each in beliefs
        ],
        axis=0,
    )


class Improvement:
    """The expected improvement on the `best` value so far, where `sign` is 1 for a minimum.

    It counts in proportion to the `chances` that a point keeps to the limits.
    """

    def __init__(
        self, beliefs: Sequence[Belief], sign: int, best: Sequence[float], chances: Array, made: int
    ) -> None:
        """`best` is on the scale of each belief, times `sign`."""
        self._beliefs, self._sign, self._best, self._chances = beliefs, sign, list(best), chances
        self._made = made

    def values(self) -> Array:
        """Every few runs, one goes where the model is best, if that is any better."""
        if self._made % _TURN == 0:
            pairs = zip(self._beliefs, self._best, strict=True)
            each = [(best - self._sign * e.mean) / e.guide.process.scale.unit for e, best in pairs]
            falls = np.dot([e.guide.weight for e in self._beliefs], each)
            if (falls := falls * (self._chances > 0.5)).max() > _WORTH_A_RUN:
                return falls.clip(0)
        return self.expected()

    def expected(self) -> Array:
        total = np.zeros(len(self._chances))
        for belief, best in zip(self._beliefs, self._best, strict=True):
            z = (best - self._sign * belief.mean) / belief.sd
            slope = belief.guide.transform.stretch(np.array(self._sign * best))
            expected = ndtr(z) * z + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
            total += belief.guide.weight * slope * belief.sd * expected.clip(0)
        # Where no improvement can be told from none, the least known point is taken.
        return (total + 1e-100 * self._beliefs[0].sd) * self._chances

    def take(self, row: int) -> None:
        self._made += 1
        for at, belief in enumerate(self._beliefs):
            belief.learn(row)
            if self._chances[row] > 0.5:
                self._best[at] = min(self._best[at], self._sign * belief.mean[row])
