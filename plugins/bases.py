"""The built-in regression bases."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Basis, hookimpl
from surrolab.core.options import option


class Constant(Basis):
    """No slope: far from the runs, predictions return to the mean. Suits most codes."""

    name: ClassVar[str] = "constant"
    with_levels: ClassVar[bool] = False

    def terms(self, x: Array) -> Array:
        return x[:, :0]

    def names(self, inputs: Sequence[str]) -> list[str]:
        return []


class Linear(Basis):
    """A slope along each input."""

    name: ClassVar[str] = "linear"

    def terms(self, x: Array) -> Array:
        return x

    def names(self, inputs: Sequence[str]) -> list[str]:
        return list(inputs)

    def in_user_units(self, low: Array, span: Array) -> Array:
        return _scaling(low, span)


class Quadratic(Basis):
    """Slopes, squares, and the product of each pair of inputs."""

    name: ClassVar[str] = "quadratic"

    def terms(self, x: Array) -> Array:
        first, second = np.triu_indices(x.shape[1])
        return np.hstack([x, x[:, first] * x[:, second]])

    def names(self, inputs: Sequence[str]) -> list[str]:
        pairs = ((a, b) for i, a in enumerate(inputs) for b in inputs[i:])
        return [*inputs, *(f"{a}^2" if a == b else f"{a}*{b}" for a, b in pairs)]

    def in_user_units(self, low: Array, span: Array) -> Array:
        # With v = [1, inputs], the terms are the products v_i·v_j for i ≤ j, in the same order.
        scaling = _scaling(low, span)
        i, j = np.triu_indices(len(scaling))
        straight = scaling[np.ix_(i, i)] * scaling[np.ix_(j, j)]
        crossed = scaling[np.ix_(j, i)] * scaling[np.ix_(i, j)]
        return straight + crossed * (i != j)[:, None]


class Fourier(Basis):
    """Sines and cosines along each input, for periodic outputs."""

    name: ClassVar[str] = "fourier"

    harmonics: int = option(1, "Harmonics", "Frequencies for each input.", ge=1, le=100)
    period: float = option(1.0, "Period", "As a share of each input's range.", gt=0)

    def terms(self, x: Array) -> Array:
        angles = x[:, :, None] * (2 * np.pi / self.period * np.arange(1, self.harmonics + 1))
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(x), -1)

    def names(self, inputs: Sequence[str]) -> list[str]:
        orders = range(1, self.harmonics + 1)
        return [f"{wave}{k}({name})" for name in inputs for k in orders for wave in ("sin", "cos")]


def _scaling(low: Array, span: Array) -> Array:
    """M such that [1, scaled inputs] = [1, inputs] M."""
    matrix = np.diag(np.append(1, 1 / span))
    matrix[0, 1:] = -low / span
    return matrix


@hookimpl
def surrolab_bases() -> list[type[Basis]]:
    return [Constant, Linear, Quadratic, Fourier]
