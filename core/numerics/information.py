"""What the runs of a model matrix X tell about a regression: functions of X'X."""

from typing import Any, cast

import numpy as np
from scipy.linalg import get_lapack_funcs

from surrolab.core.arrays import Array


def factor(design: Array) -> Array:
    """The upper triangle R with R'R = X'X."""
    return cast(Array, np.linalg.qr(design, "r"))


def inverse_of_upper(triangle: Any) -> Array:
    invert: Any = get_lapack_funcs("trtri", (triangle,))
    return invert(triangle)[0]


def whitener(design: Array) -> Array:
    """W with WW' = (X'X)⁻¹, by way of X'X: quick, for terms that are near to orthogonal."""
    return inverse_of_upper(np.linalg.cholesky(design.T @ design).T)


def squared_lengths(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)


def log_determinant(design: Array) -> float:
    return 2 * float(np.log(np.abs(factor(design).diagonal())).sum())


def variances(design: Array, rows: Array) -> Array:
    """f'(X'X)⁻¹f for each row f."""
    return squared_lengths(rows @ inverse_of_upper(factor(design)))
