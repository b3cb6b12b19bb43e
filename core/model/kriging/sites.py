"""The runs as the likelihood sees them: one standardised value at each distinct point."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.model.kriging.points import Points


@dataclass(frozen=True)
class Sites:
    points: Points
    y: Array  # the mean of the runs at each site
    noise: Array  # that mean's noise variance: in units of σ²τ, or as it is if `known_noise`
    known_noise: bool
    replicates: int = 0  # runs beyond the first at each site, where they tell of the noise
    scatter: float = 0.0  # their sum of squares about the site means
    peers: Array | None = None  # a row like `y` for each output that shares its correlation

    @classmethod
    def gather(cls, points: Points, y: Array, site: Integers, variances: Array | None) -> Self:
        """Merge the runs that share a number in `site`."""
        first = np.empty(site.max() + 1, dtype=np.intp)
        first[site] = np.arange(len(y))
        precision = np.ones(len(y)) if variances is None else 1 / variances.clip(1e-30)
        noise = 1 / np.bincount(site, precision)
        means = noise * np.bincount(site, precision * y)
        if variances is not None:
            return cls(points[first], means, noise, known_noise=True)
        if np.array_equal(y, y[first][site]):  # mere copies say nothing of the noise
            return cls(points[first], y[first], np.ones(len(first)), known_noise=False)
        scatter = float(np.sum((y - means[site]) ** 2))
        return cls(points[first], means, noise, False, len(y) - len(first), scatter)

    def __len__(self) -> int:
        return len(self.y)

    def subset(self, rows: Integers) -> "Sites":
        peers = None if self.peers is None else self.peers[:, rows]
        return Sites(
            self.points[rows], self.y[rows], self.noise[rows], self.known_noise, peers=peers
        )
