"""Shares that sum to 1, drawn uniformly within their bounds."""

import numpy as np

from surrolab.core.arrays import Array

_LEAST_ACCEPTANCE = 0.05  # under it, a chain is quicker than rejection
_SWEEPS = 40


def draw(low: Array, high: Array, count: int, rng: np.random.Generator) -> Array:
    shares, is_free = np.tile(low, (count, 1)), high > low
    if is_free.any():
        widths = (high - low)[is_free]
        shares[:, is_free] += _parts(widths, np.clip(1 - low.sum(), 0, widths.sum()), count, rng)
    return shares.clip(low, high)


def _parts(widths: Array, total: float, count: int, rng: np.random.Generator) -> Array:
    """Each from 0 to its width, with this total."""
    if total > widths.sum() / 2:  # what they lack of their widths is a smaller simplex
        return widths - _parts(widths, widths.sum() - total, count, rng)
    found, tried = np.empty((0, len(widths))), 0
    while len(found) < count:
        parts = total * rng.dirichlet(np.ones(len(widths)), max(count, 1000))
        found, tried = np.vstack([found, parts[(parts <= widths).all(axis=1)]]), tried + len(parts)
        if len(found) < _LEAST_ACCEPTANCE * tried:
            return _by_chains(widths, total, count, rng)
    return found[:count]


def _by_chains(widths: Array, total: float, count: int, rng: np.random.Generator) -> Array:
    """A chain for each row: two parts at a time share their sum anew."""
    parts = np.tile(widths[:, None] * total / widths.sum(), count)
    for _ in range(_SWEEPS):
        # Every other partner is the widest, or narrow parts would hold each other still.
        for partners in (rng.permutation(len(widths)), np.full(len(widths), widths.argmax())):
            for i, j in enumerate(partners):
                if i != j:
                    both = parts[i] + parts[j]
                    least, most = (both - widths[j]).clip(0), both.clip(max=widths[i])
                    parts[i] = least + (most - least) * rng.random(count)
                    parts[j] = both - parts[i]
    return parts.T
