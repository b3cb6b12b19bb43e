"""The correlation matrix of the sites and its derivatives, in two n×n arrays whatever d is."""

from collections.abc import Iterator

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.model.kriging.correlation import Correlation, Radial
from surrolab.core.model.kriging.points import Points
from surrolab.core.numerics import lapack

_BLOCK = 24_000  # numbers in a work array: a few of them stay in a core's own cache
_ABOVE_DIAGONAL = np.triu(np.ones((128, 128)), 1)


class CorrelationMatrix:
    """Work space, filled again at each step of a search. Only upper triangles are touched."""

    def __init__(self, points: Points, *, with_slopes: bool) -> None:
        self._points = points
        self.values = np.zeros((len(points), len(points)))
        self._slope = np.zeros(self.values.shape) if with_slopes else None

    def fill(self, correlation: Correlation, nugget: Array) -> None:
        """Set `values` to R + diag(nugget)."""
        self._correlation = correlation
        self._placed = placed = correlation.place(self._points)
        for rows, columns in self._panels(correlation.layers):
            a, b = placed[rows], placed[columns]
            if self._slope is not None and isinstance(correlation, Radial):
                block = correlation.with_slope(a, b)
                self.values[rows, columns], self._slope[rows, columns] = block
            else:
                self.values[rows, columns] = correlation.between(a, b)
        np.add(nugget, 1, out=lapack.diagonal(self.values))

    def derivatives(self, vectors: Array, weights: Array | None = None) -> tuple[Array, Array]:
        """For each parameter a: (dR/da) v for each row v, and the sum of weights ∘ dR/da.

        The first has the shape parameters × vectors × n. `weights` is symmetric, and can be given
        only once after each `fill`; without it the sums are zero.
        """
        correlation = self._correlation
        if not isinstance(correlation, Radial):
            return self._pair_by_pair(vectors, weights)
        products, sums = self._by_radial_scales(vectors, weights)
        if correlation.tables or correlation.free_shape:
            more_products, more_sums = self._pair_by_pair(vectors, weights)
            return np.concatenate([products, more_products]), np.append(sums, more_sums)
        return products, sums

    def _by_radial_scales(self, vectors: Array, weights: Array | None) -> tuple[Array, Array]:
        """dR/da = A (z_a − z_b)(t_a − t_b), where t = dz/da: z itself for ln ρ, the drift for w.

        Expanding the brackets turns the sums over pairs into products with the one matrix A.
        """
        assert self._slope is not None
        d, n = len(self._correlation.rho), len(self._points)
        t = np.concatenate([self._placed.z[:d], self._placed.drift])
        own = np.arange(len(t)) % max(d, 1)  # the input of each parameter
        z = t[own]
        powers = np.concatenate([np.ones((1, n)), t, z * t])
        both = powers[len(t) + 1 :]
        lapack.diagonal(self._slope)[:] = 0

        features = powers[:, None] * vectors
        moments = lapack.multiply(self._slope, features.reshape(-1, n)).reshape(features.shape)
        of_t = moments[1 : len(t) + 1]
        products = both[:, None] * moments[0] - z[:, None] * of_t - t[:, None] * of_t[own]
        products += moments[len(t) + 1 :]
        if weights is None:
            return products, np.zeros(len(t))

        self._slope *= weights
        moments = lapack.multiply(self._slope, powers[: d + 1])
        return products, 2 * (both @ moments[0] - np.vecdot(t, moments[1:][own]))

    def _pair_by_pair(self, vectors: Array, weights: Array | None) -> tuple[Array, Array]:
        correlation, placed = self._correlation, self._placed
        products = sums = np.empty(0)
        for rows, columns in self._panels(correlation.layers):
            values, slopes = correlation.with_log_slopes(placed[rows], placed[columns])
            if rows.start == 0:
                products, sums = np.zeros((len(slopes), *vectors.shape)), np.zeros(len(slopes))
            height = len(values)
            values[:, :height] *= _ABOVE_DIAGONAL[:height, :height]
            slopes *= values
            products[:, :, rows] += (slopes @ vectors[:, columns].T).mT
            products[:, :, columns] += vectors[:, rows] @ slopes
            if weights is not None:
                sums += slopes.reshape(len(slopes), -1) @ weights[rows, columns].ravel()
        return products, 2 * sums

    def _panels(self, layers: int) -> Iterator[tuple[slice, slice]]:
        """Bands of rows that together cover the upper triangle."""
        n, start = len(self._points), 0
        while start < n:
            height = min(max(_BLOCK // (layers * (n - start)), 4), len(_ABOVE_DIAGONAL))
            yield slice(start, start + height), slice(start, n)
            start += height
