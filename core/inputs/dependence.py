"""How an output depends on each input, judged from the runs alone."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.handle import Handle

_BANDWIDTHS = (1.0, 0.25)  # in standard deviations; the narrow one sees what oscillates


class Hsic(NamedTuple):
    r2: Array
    p_value: Array


def hsic(
    x: Array, categorical: Mask, y: Array, handle: Handle, shuffles: Integers | None = None
) -> Hsic:
    """Gretton's (2008) test of independence for each column of `x`.

    It is by the gamma approximation, or else by some `shuffles` of the runs, one in each line.
    """
    n = len(y)
    of_y, mean_of_y = _centred(_similarity(y, 1.0))
    squares_of_y = of_y * of_y
    shuffled = None if shuffles is None else of_y[shuffles[:, :, None], shuffles[:, None]]
    r2, p_value = np.zeros(x.shape[1]), np.ones(x.shape[1])
    for at, column in enumerate(x.T):
        handle.check()
        bandwidths = (0.0,) if categorical[at] else _BANDWIDTHS
        for bandwidth in bandwidths:
            of_x, mean_of_x = _centred(_similarity(column, bandwidth))
            value = np.vdot(of_x, of_y) / n**2
            if shuffled is not None:
                as_large = np.tensordot(shuffled, of_x) / n**2 >= value * (1 - 1e-9)
                chance = (1 + as_large.sum()) / (1 + len(shuffled))
                p_value[at] = min(p_value[at], len(bandwidths) * chance)
            squares = np.square(of_x, out=of_x)
            if not (own := squares.mean() * squares_of_y.mean()):
                continue
            r2[at] = max(r2[at], value / np.sqrt(own))
            apart = np.vdot(squares, squares_of_y) - squares.diagonal() @ squares_of_y.diagonal()
            if shuffled is None and n > 5 and apart > 0:
                mean = (1 - mean_of_x) * (1 - mean_of_y) / n
                variance = 2 * (n - 4) * (n - 5) * apart / (n**2 * (n - 1) ** 2 * (n - 2) * (n - 3))
                chance = gammaincc(mean**2 / variance, max(value, 0) * mean / variance)
                p_value[at] = min(p_value[at], len(bandwidths) * chance)
    return Hsic(r2, p_value)


def _similarity(values: Array, bandwidth: float) -> Array:
    if not (bandwidth and values.std()):
        return (values[:, None] == values).astype(float)
    scaled = values / (values.std() * bandwidth * np.sqrt(2))
    return np.exp(-np.square(scaled[:, None] - scaled))


def _centred(similarity: Array) -> tuple[Array, float]:
    """Doubly centred, and the mean that it had off its diagonal."""
    n, means = len(similarity), similarity.mean(axis=0)
    similarity -= means
    similarity -= (means - means.mean())[:, None]
    return similarity, (means.sum() - 1) / (n - 1)


def correlation(x: Array, categorical: Mask, y: Array) -> Array:
    """|cor(x, y)| for each column; for a categorical one, the correlation ratio."""
    y, strengths = y - y.mean(), np.zeros(x.shape[1])
    for at, column in enumerate(x.T):
        if categorical[at]:
            level = column.astype(int)
            guess = (np.bincount(level, y) / np.bincount(level).clip(1))[level]
        else:
            guess = column - column.mean()
        if size := np.linalg.norm(guess) * np.linalg.norm(y):
            strengths[at] = abs(guess @ y) / size
    return strengths
