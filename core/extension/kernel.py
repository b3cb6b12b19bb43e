"""What a kernel plugin is."""

import math
from abc import abstractmethod
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension.registry import Plugin

_STEP = 1e-5  # of central differences


class Shape(NamedTuple):
    """A parameter of a kernel besides its length scales.

    `field` names an option of type `Several[float] | None`. Left at None, it is estimated: one
    value in the radial form, one for each input in the product form.
    """

    field: str
    low: float
    high: float
    start: float


class Kernel(Plugin):
    """A correlation k(s), where s ≥ 0 is a distance in length scales and k(0) = 1.

    Only `correlation` is required; the other methods exist to be overridden for speed.
    In the product form, `s` has one layer for each input along its first axis.
    """

    kind: ClassVar[str] = "kernel"
    hook: ClassVar[str] = "surrolab_kernels"

    default_form: ClassVar[Literal["radial", "product"]] = "radial"
    radial_up_to: ClassVar[float] = math.inf  # the most inputs for which the radial form is valid
    shape: ClassVar[Shape | None] = None

    @abstractmethod
    def correlation(self, s: Array) -> Array:
        """k(s), as a new array."""

    def with_slope(self, s: Array) -> tuple[Array, Array]:
        """k(s) and k'(s)/s. Where s = 0, any finite slope will do."""
        rise = self.correlation(s * (1 + _STEP)) - self.correlation(s * (1 - _STEP))
        return self.correlation(s), quotient(rise, 2 * _STEP * s * s)

    def shape_slope(self, s: Array) -> Array:
        """The derivative of ln k(s) by the shape parameter."""
        values = self.shape_values()
        above, below = (self.with_shape(values + step).correlation(s) for step in (_STEP, -_STEP))
        return quotient(above - below, 2 * _STEP * self.correlation(s))

    def product(self, s: Array) -> Array:
        """The product of k(s) over the inputs. It may overwrite `s`."""
        return self.correlation(s).prod(axis=0)

    def product_with_slopes(self, s: Array) -> tuple[Array, Array]:
        """The product, and d ln k / d ln s for each input (0 where k is 0)."""
        k, slope = self.with_slope(s)
        slope *= s
        slope *= s
        return k.prod(axis=0), quotient(slope, k)

    def frequencies(self, rng: np.random.Generator, count: int, inputs: int) -> Array | None:
        """Draws from the spectral law of the radial form in `inputs` dimensions, if it is known.

        With them, paths cost time in proportion to the number of points instead of its cube.
        """
        return None

    def shape_values(self) -> Array:
        """The values of the shape parameter; none if there is none, or if it is to be estimated."""
        return np.array((self.shape and getattr(self, self.shape.field)) or (), dtype=float)

    def with_shape(self, values: Array) -> Self:
        if self.shape is None:
            return self
        return self.model_copy(update={self.shape.field: tuple(values.tolist())})


def quotient(top: Array, bottom: Array) -> Array:
    """top / bottom, and 0 where `bottom` is 0."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)
