"""Random paths of the process: through the runs (conditional), or about the trend alone."""

import math

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.model.kriging.correlation import Correlation, Product
from surrolab.core.model.kriging.points import Points
from surrolab.core.model.kriging.posterior import Posterior
from surrolab.core.numerics import lapack, threads

_EXACT_UP_TO = 2000  # points; beyond, random features are used where the kernel has them
MOST_EXACT = 5000
_FEATURES = 2000


def draw(
    posterior: Posterior, points: Points, count: int, rng: np.random.Generator, conditional: bool
) -> Array:
    """A column for each path."""
    kernel = posterior.correlation.kernel
    if len(points) > _EXACT_UP_TO and kernel.frequencies(rng, 1, 1) is not None:
        return _pathwise(posterior, points, count, rng, conditional)
    if len(points) > MOST_EXACT:
        raise InputError(f"Paths of the {kernel.name} kernel take at most {MOST_EXACT:,} points.")
    return _exact(posterior, points, count, rng, conditional)


def _exact(
    posterior: Posterior, points: Points, count: int, rng: np.random.Generator, conditional: bool
) -> Array:
    placed = posterior.correlation.place(points)
    bands = threads.slices(len(points), 32)
    shares = np.vstack([posterior.correlation.between(placed[rows], placed) for rows in bands])
    mean = posterior.trend(points)
    if conditional:
        mean, r, u = posterior.whiten(points, posterior.factors)
        shares += u @ u.T - r @ r.T
    return mean[:, None] + math.sqrt(posterior.solution.variance) * _normal(shares, count, rng)


def _normal(covariance: Array, count: int, rng: np.random.Generator) -> Array:
    """Rounding leaves some eigenvalues below zero, which Cholesky's method would refuse."""
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(0))) @ rng.standard_normal((len(values), count))


def _pathwise(
    posterior: Posterior, points: Points, count: int, rng: np.random.Generator, conditional: bool
) -> Array:
    """A prior path z, less the prediction of z from its own noisy values at the sites."""
    sites, solution = posterior.problem.sites, posterior.solution
    sigma = math.sqrt(solution.variance)
    priors = [_PriorPath(posterior.correlation, rng) for _ in range(count)]
    drawn = sigma * np.column_stack(threads.side_by_side(lambda path: path(points), priors))
    if not conditional:
        return drawn + posterior.trend(points)[:, None]

    factors = posterior.factors
    nugget = math.exp(solution.parameters[-1]) * sites.noise + solution.jitter
    seen = np.array([path(sites.points) for path in priors])
    seen += np.sqrt(nugget) * rng.standard_normal(seen.shape)
    white = lapack.solve(factors.cholesky, sigma * seen)
    for rows in threads.slices(len(points), 512):
        mean, r, u = posterior.whiten(points[rows], factors)
        drawn[rows] += mean[:, None] - (r - u @ factors.orthonormal) @ white.T
    return drawn


class _PriorPath:
    """A sum of cosines whose frequencies follow the kernel's spectrum (Rahimi and Recht 2007)."""

    def __init__(self, correlation: Correlation, rng: np.random.Generator) -> None:
        d = len(correlation.rho)
        # In a product, each input draws alone.
        shape = (_FEATURES * d, 1) if isinstance(correlation, Product) else (_FEATURES, d)
        frequencies = correlation.kernel.frequencies(rng, *shape)
        assert frequencies is not None
        self._frequencies = (frequencies.reshape(_FEATURES, d) * correlation.rho).T
        self._phases = rng.uniform(0, 2 * np.pi, _FEATURES)
        self._weights = math.sqrt(2 / _FEATURES) * rng.standard_normal(_FEATURES)
        self._by_level = [_normal(each.correlation, _FEATURES, rng) for each in correlation.tables]

    def __call__(self, points: Points) -> Array:
        values = np.empty(len(points))
        for rows in threads.slices(len(points), 32):
            waves = np.cos(points.x[rows] @ self._frequencies + self._phases)
            for amplitudes, codes in zip(self._by_level, points.codes[rows].T, strict=True):
                waves *= amplitudes[codes]
            values[rows] = waves @ self._weights
        return values
