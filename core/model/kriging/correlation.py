"""The correlation between two sets of points, for given parameters, in its two forms."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.extension import Kernel
from surrolab.core.model.kriging.levels import LevelTable
from surrolab.core.model.kriging.points import Points, Subset
from surrolab.core.numerics.bend import bend

# Once glibc has freed an array this large, it keeps smaller ones for reuse (see M_MMAP_THRESHOLD
# in mallopt(3)). Otherwise each block's temporaries come as fresh pages, at twice the cost.
np.empty(3_000_000)


@dataclass(frozen=True, slots=True)
class Placed:
    """Points made ready for one correlation, with a column for each point."""

    z: Array
    codes: Integers
    drift: Array  # d(ρu)/dw for each warped input

    def __getitem__(self, points: slice | Integers) -> "Placed":
        return Placed(self.z[..., points], self.codes[:, points], self.drift[:, points])


@dataclass(frozen=True)
class Correlation(ABC):
    kernel: Kernel
    reads: Subset
    rho: Array  # the inverse length scale of each numeric input
    warps: Array  # the w of each, or nothing if they are not warped
    tables: tuple[LevelTable, ...]
    free_shape: bool

    def place(self, points: Points) -> Placed:
        u, drift = points.x.take(self.reads.numeric, axis=1), points.x.T[:0]
        if len(self.warps):
            u, slope = bend(u, self.warps)
            drift = (slope * self.rho).T
        return Placed(self._arranged(u.T), points.codes.T[self.reads.categorical], drift)

    @abstractmethod
    def _arranged(self, u: Array) -> Array:
        """The scaled inputs, laid out so that a matrix product gives their distances."""

    @abstractmethod
    def _numeric(self, a: Placed, b: Placed) -> Array: ...

    @abstractmethod
    def _numeric_with_log_slopes(self, a: Placed, b: Placed) -> tuple[Array, list[Array]]: ...

    @property
    def layers(self) -> int:
        """How many numbers stand for one pair of points in the work arrays."""
        return 1

    def between(self, a: Placed, b: Placed) -> Array:
        return self._with_levels(self._numeric(a, b), a, b)

    def with_log_slopes(self, a: Placed, b: Placed) -> tuple[Array, Array]:
        """R, and d ln R by each parameter, but for the ρ and w of the radial form."""
        values, slopes = self._numeric_with_log_slopes(a, b)
        for table, rows, columns in zip(self.tables, a.codes, b.codes, strict=True):
            slopes.append(table.log_slopes[:, rows].take(columns, axis=2))
        stacked = slopes[0] if len(slopes) == 1 else np.concatenate(slopes)
        return self._with_levels(values, a, b), stacked

    def _with_levels(self, values: Array, a: Placed, b: Placed) -> Array:
        for position, table in enumerate(self.tables):
            values *= table.correlation[a.codes[position]].take(b.codes[position], axis=1)
        return values


class Radial(Correlation):
    """R = k(s), with s² = Σ (ρ_i h_i)². One matrix product gives all the distances."""

    def _arranged(self, u: Array) -> Array:
        d, count = u.shape
        z = np.ones((2 * d + 4, count))  # [z, |z|², 1] · [−2z, 1, |z|²] = s²
        np.multiply(u - 0.5, self.rho[:, None], out=z[:d])
        np.multiply(z[:d], -2, out=z[d + 2 : -2])
        # Shrunk by their rounding error, so that a point is at distance 0 from itself.
        z[d] = z[-1] = np.einsum("ij,ij->j", z[:d], z[:d]) * (1 - 1e-15)
        return z

    def distances(self, a: Placed, b: Placed) -> Array:
        half = len(self.rho) + 2
        squares = a.z[:half].T @ b.z[half:]
        return np.sqrt(squares.clip(0, np.inf, out=squares), out=squares)

    def with_slope(self, a: Placed, b: Placed) -> tuple[Array, Array]:
        """R, and A such that dR / d ln ρ_i = A (ρ_i h_i)²."""
        values, slope = self.kernel.with_slope(self.distances(a, b))
        return self._with_levels(values, a, b), self._with_levels(slope, a, b)

    def _numeric(self, a: Placed, b: Placed) -> Array:
        return self.kernel.correlation(self.distances(a, b))

    def _numeric_with_log_slopes(self, a: Placed, b: Placed) -> tuple[Array, list[Array]]:
        s = self.distances(a, b)
        slopes = [self.kernel.shape_slope(s)[None]] if self.free_shape else []
        return self.kernel.correlation(s), slopes


class Product(Correlation):
    """R = Π k(ρ_i |h_i|)."""

    @property
    def layers(self) -> int:
        return len(self.rho)

    def _arranged(self, u: Array) -> Array:
        z = np.ones((len(u), 4, u.shape[1]))  # [z, 1] · [1, −z] = ρh
        np.multiply(u, self.rho[:, None], out=z[:, 0])
        np.negative(z[:, 0], out=z[:, 3])
        return z

    def _signed_gaps(self, a: Placed, b: Placed) -> Array:
        return a.z[:, :2].mT @ b.z[:, 2:]  # exact, and faster than a broadcast subtraction

    def _gaps(self, a: Placed, b: Placed) -> Array:
        gaps = self._signed_gaps(a, b)
        return np.abs(gaps, out=gaps)

    def _numeric(self, a: Placed, b: Placed) -> Array:
        return self.kernel.product(self._gaps(a, b))

    def _numeric_with_log_slopes(self, a: Placed, b: Placed) -> tuple[Array, list[Array]]:
        s = self._gaps(a, b)
        values, by_rho = self.kernel.product_with_slopes(s)
        slopes = [by_rho]
        if len(self.warps):  # d ln s / dw is the gap in drift over the gap in ρu
            by_warp = a.drift[:, :, None] - b.drift[:, None]
            by_warp *= by_rho
            by_warp /= self._signed_gaps(a, b) + 1e-100
            slopes.append(by_warp)
        if self.free_shape:
            slopes.append(self.kernel.shape_slope(s))
        return values, slopes
