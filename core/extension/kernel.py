"""What a kernel plugin is."""

import math
from abc import abstractmethod
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension.plugin import Plugin, expect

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

    def shape_values(self) -> Array:
        """The values of the shape parameter; none if there is none, or if it is to be estimated."""
        return np.array((self.shape and getattr(self, self.shape.field)) or (), dtype=float)

    def with_shape(self, values: Array) -> Self:
        if self.shape is None:
            return self
        return self.model_copy(update={self.shape.field: tuple(values.tolist())})

    def check(self) -> None:
        kernel, rng = self, np.random.default_rng(0)
        if self.shape and not len(self.shape_values()):
            kernel = self.with_shape(np.array([self.shape.start]))
        s = rng.uniform(0.02, 3, (2, 5, 7))
        given = s.copy()
        k = kernel.correlation(given)
        expect(np.shape(k) == s.shape, "correlation(s) must have the shape of s.")
        expect(np.array_equal(given, s), "correlation(s) must leave s as it is.")
        wide = kernel.correlation(np.array([[0, 1e-9, 0.5, 1, 50, 5000]]))
        expect(np.all(np.abs(wide) <= 1 + 1e-9), "correlation(s) must lie between −1 and 1.")
        expect(abs(wide[0, 0] - 1) < 1e-9, "correlation(0) must be 1.")

        # The plain methods of this class are the reference for any that were overridden.
        for method in (Kernel.with_slope, Kernel.product, Kernel.product_with_slopes):
            theirs, plain = getattr(kernel, method.__name__)(s.copy()), method(kernel, s.copy())
            pairs = zip(theirs, plain, strict=True)
            is_close = all(
                np.shape(a) == b.shape and np.allclose(a, b, 1e-4, 1e-6) for a, b in pairs
            )
            expect(is_close, f"{method.__name__}(s) disagrees with correlation(s).")
        if kernel.shape:
            is_close = np.allclose(kernel.shape_slope(s), Kernel.shape_slope(kernel, s), 1e-4, 1e-6)
            expect(is_close, "shape_slope(s) disagrees with correlation(s).")

        for inputs in (each for each in (1, 2, 4, 10) if each <= kernel.radial_up_to):
            x = rng.random((100, inputs))
            distances = np.linalg.norm(x[:, None] - x, axis=-1)
            least = min(
                np.linalg.eigvalsh(kernel.correlation(rho * distances))[0] for rho in (0.3, 1.5, 6)
            )
            remedy = " Set radial_up_to, and default_form = 'product'." if inputs > 1 else ""
            expect(least > -1e-8, f"it is not positive definite in {inputs} dimension(s).{remedy}")


def quotient(top: Array, bottom: Array) -> Array:
    """top / bottom, and 0 where `bottom` is 0."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)
