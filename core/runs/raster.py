"""The cells of a map as an image."""

from typing import NamedTuple, Self

import numpy as np

from surrolab.core.arrays import Array, Integers

_PIXELS = 200  # along each side, unless the cells are pixels themselves


class Raster(NamedTuple):
    cells: Integers  # x × y: the one that each pixel shows, or −1
    low: Array  # the corners
    high: Array

    @classmethod
    def of(cls, places: Array) -> Self:
        axes = [np.unique(each, return_inverse=True) for each in places.T]
        steps = [np.gradient(values) if len(values) > 1 else np.ones(1) for values, _ in axes]
        low = places.min(axis=0) - [each[0] / 2 for each in steps]
        high = places.max(axis=0) + [each[-1] / 2 for each in steps]
        pixels = np.linspace(low, high, 2 * _PIXELS + 1)[1::2].T
        if len(steps[0]) * len(steps[1]) > 4 * len(places):  # scattered points
            from scipy.spatial import KDTree  # slow to import

            nearest = KDTree(places).query(np.stack(np.meshgrid(*pixels, indexing="ij"), -1))[1]
            return cls(np.asarray(nearest), low, high)
        cells = np.full(list(map(len, steps)), -1)
        cells[axes[0][1], axes[1][1]] = np.arange(len(places))
        for at, (values, _) in enumerate(axes):
            if not np.allclose(steps[at], steps[at][0], rtol=0.01):
                cells = cells.take(((values[1:] + values[:-1]) / 2).searchsorted(pixels[at]), at)
        return cls(cells, low, high)

    def image(self, values: Array) -> Array:
        return np.append(values, np.nan)[self.cells]

    def cell_at(self, x: float, y: float) -> int | None:
        shares = (np.array([x, y]) - self.low) / (self.high - self.low)
        if not ((shares >= 0) & (shares < 1)).all():
            return None
        cell = int(self.cells[*(shares * self.cells.shape).astype(int)])
        return cell if cell >= 0 else None


def span_of(*values: Array) -> tuple[float, float]:
    """From the least to the greatest, and never empty."""
    every = np.concatenate(values, axis=None)
    known = every[np.isfinite(every)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
    return low, high + (low == high)
