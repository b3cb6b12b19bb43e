"""A kernel, a trend and an index for surrolab. docs/plugins.md walks through them."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

import surrolab as sl


class RationalQuadratic(sl.Kernel):
    """Smooth, with detail at many scales at once."""

    name: ClassVar[str] = "rational-quadratic"
    mixing: float = sl.option(2.0, "Mixing", "The smaller, the more scales are mixed.", gt=0)

    def correlation(self, s: np.ndarray) -> np.ndarray:
        return (1 + s * s / (2 * self.mixing)) ** -self.mixing


class Powers(sl.Basis):
    """Powers of each input, with no products."""

    name: ClassVar[str] = "powers"
    degree: int = sl.option(3, "Degree", "The highest power.", ge=1, le=8)

    def terms(self, x: np.ndarray) -> np.ndarray:
        return np.hstack([x**power for power in range(1, self.degree + 1)])

    def names(self, inputs: Sequence[str]) -> list[str]:
        return [f"{name}^{power}" for power in range(1, self.degree + 1) for name in inputs]


class Tornado(sl.Index):
    """How far the output swings as one input goes from low to high, the others at their medians."""

    name: ClassVar[str] = "tornado"
    tail: float = sl.option(0.05, "Tail", "Low and high are this quantile.", gt=0, lt=0.5)

    def compute(self, subject: sl.Subject, handle: sl.Handle) -> dict[str, np.ndarray]:
        moves = (0.5 - self.tail) * np.eye(len(subject.laws.groups))
        low, high = (subject.evaluate(subject.laws.draw(0.5 + way)) for way in (-moves, moves))
        swings = np.abs(high - low)
        with np.errstate(invalid="ignore"):  # an output that does not vary gets NaN
            return {"swing": swings, "share": swings / swings.sum(axis=0)}


@sl.hookimpl
def surrolab_kernels() -> list[type]:
    return [RationalQuadratic]


@sl.hookimpl
def surrolab_bases() -> list[type]:
    return [Powers]


@sl.hookimpl
def surrolab_indices() -> list[type]:
    return [Tornado]
