"""What a kernel looks like: its curve, and random functions of one and two inputs."""

from typing import NamedTuple

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Kernel
from surrolab.core.extension.plugin import blaming

_PERIOD = 4  # in ranges of the input, so that the ends of the part shown do not feel each other
_ALONG, _ACROSS, _PATHS = 400, 80, 3


class Texture(NamedTuple):
    x: Array  # from 0 to 1
    correlation: Array  # at each of those distances
    paths: Array  # a row for each
    surface: Array  # over the unit square


def texture(kernel: Kernel, length: float, *, product: bool, seed: int) -> Texture:
    """The same seed filters the same noise, so the pictures change smoothly with the kernel."""
    rng = np.random.default_rng(seed)
    along, across = (_lags(count) / length for count in (_ALONG, _ACROSS))
    with blaming():
        curve = kernel.correlation(along[None])[0]
        if product:
            side = kernel.correlation(across[None])
            sheet = side.T * side
        else:
            sheet = kernel.correlation(np.hypot(across[:, None], across))
    paths = np.array([_filtered(curve, rng)[:_ALONG] for _ in range(_PATHS)])
    surface = _filtered(sheet, rng)[:_ACROSS, :_ACROSS]
    return Texture(np.arange(_ALONG) / _ALONG, curve[:_ALONG], paths, surface)


def _lags(count: int) -> Array:
    """Distances from the first point of a ring."""
    steps = np.arange(_PERIOD * count)
    return np.minimum(steps, len(steps) - steps) / count


def _filtered(correlations: Array, rng: np.random.Generator) -> Array:
    """White noise given these correlations, by circulant embedding (Wood and Chan 1994)."""
    gains = np.sqrt(np.fft.rfftn(correlations).real.clip(0))
    noise = np.fft.rfftn(rng.standard_normal(correlations.shape))
    return np.fft.irfftn(gains * noise)
