"""A one-parameter family of increasing maps of [0, 1] onto itself.

u = ln(1 + (eʷ − 1) x) / w is e^w times as steep at 0 as at 1: a logarithm for large w, straight
at w = 0, and its own mirror image for −w. Beyond its steep end it continues by point symmetry.
"""

import numpy as np

from surrolab.core.arrays import Array

_STRAIGHT = 1e-6  # stands for w = 0, where the formula is 0/0


def bend(x: Array, w: Array) -> tuple[Array, Array]:
    """u, and its derivative by w. The last axis of `x` has an entry for each w."""
    size, is_mirrored = np.abs(w).clip(_STRAIGHT), w < 0
    from_steep_end = np.where(is_mirrored, 1 - x, x)
    reach = np.abs(from_steep_end)
    stretched = np.expm1(size) * reach
    u = np.log1p(stretched) / size
    slope = ((stretched + reach) / (1 + stretched) - u) / size
    side = np.sign(from_steep_end)
    u *= side
    return np.where(is_mirrored, 1 - u, u), slope * side
