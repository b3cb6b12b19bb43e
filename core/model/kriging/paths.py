"""Random paths of the process: through the runs (conditional), or about the trend alone."""

import math

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.model.kriging.points import Points
from surrolab.core.model.kriging.posterior import Posterior, Whitened
from surrolab.core.numerics import lapack, threads

ANCHORS = 2000
_FOR_STATISTICS = 10_000  # points; more are not looked at one by one, so fewer anchors will do


def draw(
    posterior: Posterior,
    points: Points,
    count: int,
    rng: np.random.Generator,
    conditional: bool,
    handle: Handle,
) -> Array:
    """A column for each path.

    The paths are exact at up to `ANCHORS` of the points. Any other point takes what the anchors
    say of it, and the rest of its variance independently. Random Fourier features would be
    cheaper, but they miss the fine detail that is all the variance left between close runs.
    """
    correlation = posterior.correlation

    def whitened(some: Points) -> Whitened:
        if conditional:
            return posterior.whiten(some, posterior.factors)
        nothing = np.empty((len(some), 0))
        return Whitened(posterior.trend(some), nothing, nothing)

    most = ANCHORS if len(points) <= _FOR_STATISTICS else ANCHORS // 4
    anchors = points[np.sort(rng.permutation(len(points))[:most])]
    placed, known = correlation.place(anchors), whitened(anchors)

    def with_anchors(some: Points, own: Whitened) -> Array:
        """Covariances, in units of σ²."""
        these, bands = correlation.place(some), threads.slices(len(some), 32)
        prior = np.vstack([correlation.between(these[rows], placed) for rows in bands])
        return prior - own.r @ known.r.T + own.u @ known.u.T

    covariances, deviation = with_anchors(anchors, known), math.sqrt(posterior.solution.variance)
    if len(anchors) == len(points) and (root := _root(covariances)) is not None:
        return known.mean[:, None] + deviation * (root @ rng.standard_normal((len(root), count)))
    values, vectors = np.linalg.eigh(covariances)
    is_real = values > 1e-13 * (10 + values[-1])  # the others are rounding error
    inverse_root = vectors[:, is_real] / np.sqrt(values[is_real])
    shared = rng.standard_normal((inverse_root.shape[1], count))

    paths = np.empty((len(points), count))
    for rows in threads.slices(len(points), 512):
        handle.check()
        own = whitened(points[rows])
        loadings = with_anchors(points[rows], own) @ inverse_root
        rest = 1 - np.vecdot(own.r, own.r) + np.vecdot(own.u, own.u) - np.vecdot(loadings, loadings)
        alone = np.sqrt(rest.clip(0))[:, None] * rng.standard_normal((len(rest), count))
        paths[rows] = own.mean[:, None] + deviation * (loadings @ shared + alone)
    return paths


def _root(covariances: Array) -> Array | None:
    """By Cholesky, with a jitter of the size of their rounding errors, if that is enough."""
    for jitter in (1e-14, 1e-12):
        factor = covariances.copy()
        lapack.diagonal(factor)[:] += jitter * (1 + covariances.diagonal().max())
        if lapack.factorise(factor):
            return np.triu(factor).T
    return None
