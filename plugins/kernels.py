"""The built-in kernels. Each docstring gives k(s); the code is the hot loop, so works in place."""

import math
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from surrolab.core.arrays import Array
from surrolab.core.extension import Kernel, Shape, hookimpl
from surrolab.core.extension.kernel import quotient
from surrolab.core.options import Several, option

_TINY = 1e-300  # keeps the logarithm of a zero distance finite


def _damped_product(polynomial: Array, exponent: Array) -> Array:
    """A product of Matérn factors over the inputs, with a single exponential."""
    with np.errstate(over="ignore"):  # it overflows only where the exponential is 0
        growth = polynomial.prod(axis=0).clip(0, 1e300)
    growth *= np.exp(exponent)
    return growth


class Matern52(Kernel):
    """Smooth, yet able to bend sharply. Suits most codes.

    (1 + a + a²/3) exp(−a), with a = √5 s.
    """

    name: ClassVar[str] = "matern52"

    def correlation(self, s: Array) -> Array:
        k = s * (5 / 3)
        k += math.sqrt(5)
        k *= s
        k += 1
        decay = s * -math.sqrt(5)
        k *= np.exp(decay, out=decay)
        return k

    def with_slope(self, s: Array) -> tuple[Array, Array]:
        minus_a = s * -math.sqrt(5)
        decay = np.exp(minus_a)
        slope = np.subtract(1, minus_a, out=minus_a)
        slope *= decay
        k = s * (5 / 3)
        k *= s
        k *= decay
        k += slope
        slope *= -5 / 3
        return k, slope

    def product(self, s: Array) -> Array:
        exponent = len(s) * math.log(5 / 3) - math.sqrt(5) * s.sum(axis=0)
        s += 0.3 * math.sqrt(5)  # the polynomial is 5/3 ((s + 0.3 √5)² + 0.15)
        np.square(s, out=s)
        s += 0.15
        return _damped_product(s, exponent)

    def product_with_slopes(self, s: Array) -> tuple[Array, Array]:
        straight = s * math.sqrt(5)
        straight += 1
        slopes = s * s
        slopes *= -5 / 3
        polynomial = straight - slopes
        slopes *= straight
        slopes /= polynomial
        return _damped_product(polynomial, -math.sqrt(5) * s.sum(axis=0)), slopes


class Matern32(Kernel):
    """Less smooth. Suits outputs with kinks.

    (1 + a) exp(−a), with a = √3 s.
    """

    name: ClassVar[str] = "matern32"

    def correlation(self, s: Array) -> Array:
        return self.with_slope(s)[0]

    def with_slope(self, s: Array) -> tuple[Array, Array]:
        minus_a = s * -math.sqrt(3)
        decay = np.exp(minus_a)
        k = np.subtract(1, minus_a, out=minus_a)
        k *= decay
        decay *= -3
        return k, decay

    def product(self, s: Array) -> Array:
        return _damped_product(1 + math.sqrt(3) * s, -math.sqrt(3) * s.sum(axis=0))

    def product_with_slopes(self, s: Array) -> tuple[Array, Array]:
        polynomial = 1 + math.sqrt(3) * s
        product = _damped_product(polynomial, -math.sqrt(3) * s.sum(axis=0))
        return product, -3 * s * s / polynomial


class _ExponentialFamily(Kernel):
    """exp(−sᵖ). A product of these needs a single exponential."""

    def exponent(self, s: Array) -> Array | float:
        raise NotImplementedError

    def correlation(self, s: Array) -> Array:
        a = s ** self.exponent(s)
        return np.exp(np.negative(a, out=a), out=a)

    def with_slope(self, s: Array) -> tuple[Array, Array]:
        p = self.exponent(s)
        a = s**p
        k = np.exp(-a)
        return k, quotient(-p * a * k, s * s)

    def product(self, s: Array) -> Array:
        return np.exp(-(s ** self.exponent(s)).sum(axis=0))

    def product_with_slopes(self, s: Array) -> tuple[Array, Array]:
        p = self.exponent(s)
        a = s**p
        product = np.exp(-a.sum(axis=0))
        a *= -p
        return product, a


class Gaussian(_ExponentialFamily):
    """Perfectly smooth. The most accurate when the output is so too.

    exp(−s²).
    """

    name: ClassVar[str] = "gaussian"

    def exponent(self, s: Array) -> float:
        return 2

    def with_slope(self, s: Array) -> tuple[Array, Array]:
        k = self.correlation(s)
        return k, -2 * k


class Exponential(_ExponentialFamily):
    """Continuous but rough everywhere.

    exp(−s).
    """

    name: ClassVar[str] = "exponential"

    def exponent(self, s: Array) -> float:
        return 1


class PowerExponential(_ExponentialFamily):
    """Learns how smooth the output is along each input (the generalised exponential).

    exp(−sᵖ), with 0 < p ≤ 2.
    """

    name: ClassVar[str] = "power-exponential"
    default_form: ClassVar[Literal["radial", "product"]] = "product"
    shape: ClassVar[Shape] = Shape("power", low=0.2, high=2.0, start=1.9)

    power: Several[Annotated[float, Field(gt=0, le=2)]] | None = option(
        None,
        "Power",
        "Up to 2, the smoothest: one value, or one for each numeric input. Estimated if not given.",
        expert=True,
    )

    def exponent(self, s: Array) -> Array:
        return np.reshape(self.power or self.shape.start, (-1,) + (1,) * (s.ndim - 1))

    def shape_slope(self, s: Array) -> Array:
        log_s = np.log(s + _TINY)
        slope = s ** self.exponent(s)
        slope *= log_s
        return np.negative(slope, out=slope)


class Linear(Kernel):
    """Straight lines between runs, and no correlation beyond one length scale.

    max(0, 1 − s).
    """

    name: ClassVar[str] = "linear"
    default_form: ClassVar[Literal["radial", "product"]] = "product"
    radial_up_to: ClassVar[float] = 1

    def correlation(self, s: Array) -> Array:
        return 1 - s.clip(0, 1)

    def with_slope(self, s: Array) -> tuple[Array, Array]:
        return self.correlation(s), quotient(np.where(s < 1, -1.0, 0.0), s)


class Spherical(Kernel):
    """The geostatistician's classic: rough, with no correlation beyond one length scale.

    1 − 1.5 s + 0.5 s³ for s < 1.
    """

    name: ClassVar[str] = "spherical"
    default_form: ClassVar[Literal["radial", "product"]] = "product"
    radial_up_to: ClassVar[float] = 3

    def correlation(self, s: Array) -> Array:
        near = s.clip(0, 1)
        return (1 - near) ** 2 * (1 + 0.5 * near)  # factored, to stay accurate as it nears 0

    def with_slope(self, s: Array) -> tuple[Array, Array]:
        return self.correlation(s), quotient(1.5 * (s.clip(0, 1) ** 2 - 1), s)


@hookimpl
def surrolab_kernels() -> list[type[Kernel]]:
    return [Matern52, Matern32, Gaussian, Exponential, PowerExponential, Linear, Spherical]
