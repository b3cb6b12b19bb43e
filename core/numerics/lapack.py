"""In-place BLAS and LAPACK calls that release the GIL.

`scipy.linalg` holds the GIL during a call, which freezes the window and gains nothing from
threads, so the same routines are called here through the pointers that scipy exports to Cython.

Arrays are C-ordered doubles. A symmetric matrix A lives in its upper triangle, which Fortran sees
as the lower one; its factor L (A = LL') replaces it there. Vectors are the rows of a 2-D array.
"""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_char_p, c_double, c_int, c_void_p, py_object
from typing import Any

import numpy as np
from scipy.linalg import cython_blas, cython_lapack

from surrolab.core.arrays import Array

_capsule_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _routine(module: Any, name: str, arguments: int) -> Callable[..., None]:
    capsule = module.__pyx_capi__[name]
    signature = ctypes.CFUNCTYPE(None, *[c_void_p] * arguments)
    return signature(_capsule_pointer(capsule, _capsule_name(capsule)))


_potrf = _routine(cython_lapack, "dpotrf", 5)
_potri = _routine(cython_lapack, "dpotri", 5)
_trsm = _routine(cython_blas, "dtrsm", 11)
_symm = _routine(cython_blas, "dsymm", 12)
_syrk = _routine(cython_blas, "dsyrk", 10)
_ZERO, _ONE, _MINUS_ONE = (byref(c_double(value)) for value in (0, 1, -1))


def _data(array: Array, width: int) -> Any:
    """The address of an array, once it is sure that Fortran will stay inside it."""
    if array.dtype != np.float64 or array.shape[-1] != width:
        raise TypeError(f"Expected rows of {width} doubles, not {array.dtype} {array.shape}.")
    return byref(c_double.from_buffer(array.data))  # refuses strided and read-only arrays


def factorise(matrix: Array) -> bool:
    """Replace A by L. False if A is not positive definite."""
    n, info = len(matrix), c_int()
    size = byref(c_int(n))
    _potrf(b"L", size, _data(matrix, n), size, byref(info))
    return info.value == 0


def invert(factor: Array) -> None:
    """Replace L by the inverse of A."""
    n = len(factor)
    size = byref(c_int(n))
    _potri(b"L", size, _data(factor, n), size, byref(c_int()))


def solve(factor: Array, rows: Array, *, transposed: bool = False) -> Array:
    """L⁻¹v, or L'⁻¹v, for each row v. The rows may be overwritten."""
    n, rows = len(factor), np.ascontiguousarray(rows)
    size, count = byref(c_int(n)), byref(c_int(len(rows)))
    how = b"T" if transposed else b"N"
    _trsm(b"L", b"L", how, b"N", size, count, _ONE, _data(factor, n), size, _data(rows, n), size)
    return rows


def multiply(matrix: Array, rows: Array) -> Array:
    """Av for each row v."""
    n, rows, products = len(matrix), np.ascontiguousarray(rows), np.empty(rows.shape)
    size, count = byref(c_int(n)), byref(c_int(len(rows)))
    a, b, c = _data(matrix, n), _data(rows, n), _data(products, n)
    _symm(b"L", b"L", size, count, _ONE, a, size, b, size, _ZERO, c, size)
    return products


def subtract_outer(matrix: Array, rows: Array) -> None:
    """Subtract vv' from A, for each row v."""
    n = len(matrix)
    size, count = byref(c_int(n)), byref(c_int(len(rows)))
    _syrk(b"L", b"N", size, count, _MINUS_ONE, _data(rows, n), size, _ONE, _data(matrix, n), size)


def diagonal(matrix: Array) -> Array:
    """A writable view of the diagonal."""
    return matrix.reshape(-1)[:: len(matrix) + 1]
