"""Which columns of a matrix follow from those before them."""

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.numerics.information import factor

_DEPENDENT = 1e-7  # a column this close to the span of the others adds only rounding error


def triangle(matrix: Array) -> Array:
    """R, whose columns have the angles of the matrix's, and their root mean squares as lengths."""
    return factor(matrix) / np.sqrt(len(matrix))


def independent(triangle: Array) -> Integers:
    """The columns that add to those before them. Their entries should be of the order of 1."""
    height, width = triangle.shape
    if height == width and (np.abs(triangle.diagonal()) > _DEPENDENT).all():
        return np.arange(width)
    axes, kept = np.empty((height, height)), list[int]()
    for at, column in enumerate(triangle.T):
        found = axes[: len(kept)]
        for _ in range(2):  # Gram-Schmidt needs a second pass to be accurate
            column = column - found @ column @ found
        if (length := np.linalg.norm(column)) > _DEPENDENT:
            axes[len(kept)] = column / length
            kept.append(at)
    return np.array(kept, dtype=np.intp)


def of(matrix: Array) -> int:
    return len(independent(triangle(matrix))) if len(matrix) else 0
