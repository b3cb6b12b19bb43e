"""PLS of one output with no gaps, on cross-products that are downdated as terms are dropped.

The components are Dayal and MacGregor's (1997). With K = E'E, over the runs, the scores are the
Lanczos vectors of K, so the diagonals of the deflated K and K² follow from neighbouring scores.
These give every leave-one-out prediction of PRESS in closed form.
"""

from functools import cache
from typing import Any

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.model.pls.components import Components
from surrolab.core.numerics.information import squared_lengths

_VANISHED = 1e-22  # of the squared length of E f
_NULL = 1e-13  # a score's sum of squares, for each run


class Krylov:
    def __init__(self, lines: Array, outputs: Array) -> None:
        self.terms, self.outputs = np.arange(len(lines)), outputs
        self._lines = self._scored = lines.copy()
        self._covariances = self._lines @ outputs[0]
        self._gram: Array | None = None  # E E', once it pays
        self._diagonals: Array | None = None  # of K and of K², once PRESS is wanted

    def prepare(self) -> None:
        """For many fits. Their scores only serve a criterion, so single precision will do."""
        self._scored, self.outputs = self._lines.astype(np.float32), self.outputs.astype(np.float32)
        self._make_gram()

    def _make_gram(self) -> None:
        if self._gram is None and len(self._lines) <= 2 * self._lines.shape[1]:
            self._gram = self._lines @ self._lines.T

    def _find_diagonals(self) -> Array:
        lines = self._scored
        self._make_gram()
        if self._gram is None:
            squares = squared_lengths(lines.T @ lines)
        else:
            squares = np.einsum("ij,ij->j", self._gram.astype(lines.dtype) @ lines, lines)
        return np.array([squared_lengths(lines.T), squares], dtype=float)

    def drop(self, positions: Integers) -> None:
        lines, gram = self._scored, self._gram
        if len(positions) > lines.shape[1] // 4:
            self._diagonals = None  # it is quicker to find them again
        if self._diagonals is not None:
            gone = lines[positions]
            crossed = gone @ lines.T if gram is None else gram[positions].astype(lines.dtype)
            crossed[:, positions] /= 2
            self._diagonals[0] -= np.einsum("ij,ij->j", gone, gone)
            self._diagonals[1] -= 2 * np.einsum("ij,ij->j", gone, crossed @ lines)
        # The last terms take the places of those that go, so that nothing else is copied.
        by_term: tuple[Any, ...] = self.terms, self._lines, self._scored, self._covariances
        size = len(lines)
        for position in sorted(positions.tolist(), reverse=True):
            size -= 1
            for each in by_term if gram is None else (*by_term, gram, gram.T):
                each[position] = each[size]
        self.terms, self._lines, self._scored, self._covariances = (each[:size] for each in by_term)
        if gram is not None:
            self._gram = gram[:size, :size]
        elif self._scored.dtype == np.float32:
            self._make_gram()

    def extract(self, count: int, *, with_press: bool = False) -> Components:
        if with_press and self._diagonals is None:
            self._diagonals = self._find_diagonals()
        weights, rotations, loadings, slopes, sizes = self._directions(count + with_press)
        count, kind, y = (
            min(int(np.count_nonzero(slopes)), count),
            self._scored.dtype,
            self.outputs[0],
        )
        scores = rotations.astype(kind, copy=False) @ self._scored
        steps = _earlier(count) * slopes[:count]
        residuals = y - steps.astype(kind, copy=False) @ scores[:count]
        press = np.empty(0)
        if with_press and count:
            lengths = np.sqrt(sizes[: count + 1, None])
            t, p = scores[: count + 1] / lengths, loadings[: count + 1] * lengths
            along = slopes[:count] * lengths[:-1, 0]
            press = _press(t, p, along * sizes[:count], along, residuals[:-1], self._diagonals)
        return Components(
            weights[:count],
            rotations[:count],
            loadings[:count],
            slopes[:count, None],
            scores[:count],
            squared_lengths(residuals),
            press,
        )

    def _directions(self, count: int) -> tuple[Array, Array, Array, Array, Array]:
        """w, w*, p, r and t't. Once nothing is left to explain, they are 0, and t't is 1."""
        lines, gram, runs = self._lines, self._gram, self._lines.shape[1]
        # Scaled as they come: what is left of E f, then that for the terms themselves, times E E'.
        left, turned, products = np.zeros((3, count + 1, len(lines)))
        squares, sizes = np.zeros(count), np.ones(count)
        w = left[0] = self._covariances
        least = _VANISHED * max(w.dot(w), runs**2)
        for at in range(count):
            if (square := w.dot(w)) <= least:
                break
            r = np.subtract(w, (products[:at].dot(w) / sizes[:at]).dot(turned[:at]), turned[at])
            product = np.matmul(*((lines, r @ lines) if gram is None else (gram, r)), products[at])
            if (size := r.dot(product)) <= _NULL * runs * square:
                break
            squares[at], sizes[at] = square, size
            w = np.subtract(w, square / size * product, left[at + 1])
        is_found = squares > 0
        lengths = np.sqrt(squares + ~is_found)
        scale, slopes = (is_found / lengths)[:, None], squares * lengths / sizes
        loadings = products[:-1] * slopes[:, None] * scale**2
        return left[:-1] * scale, turned[:-1] * scale, loadings, slopes, sizes / lengths**2


@cache
def _earlier(count: int) -> Array:
    return np.tri(count + 1, count, -1)


def _press(t: Array, p: Array, pulls: Array, slopes: Array, f: Array, diagonals: Any) -> Array:
    """`t` are scores of length 1, with one to spare, and `p` their loadings.

    `f` are the residuals before each. The deflated K gives K f = pull × t, and t'f is the slope.
    """
    bands = p @ p.T  # K among the scores, which is tridiagonal
    alpha, beta = bands.diagonal()[:-1, None], bands.diagonal(1)[:, None]
    onward = beta * t[1:]
    b = alpha * t[:-1] + onward  # K t, as K is just before t is taken from it
    k, kk = np.empty((2, *f.shape))
    k[0], kk[0] = diagonals
    if len(f) > 1:
        g = alpha[:-1] * b[:-1] + beta[:-1] * (bands[1:-1] @ t)  # K b
        from_k = t[:-2] * (b[:-1] + onward[:-1])
        from_kk = t[:-2] * (2 * g - (alpha**2 + beta**2)[:-1] * t[:-2]) + np.square(onward[:-1])
        for at in range(1, len(f)):
            np.subtract(k[at - 1], from_k[at - 1], out=k[at])
            np.subtract(kk[at - 1], from_kk[at - 1], out=kk[at])

    # Without run i, the weights are w = E f − f_i e_i.
    pulls = pulls[:, None]
    pulled = pulls * t[:-1]
    own = pulled - f * k  # the score of run i
    covariance = pulls * slopes[:, None] - f * (pulled + own)  # w'w
    others = pulls**2 + f * (f * kk - 2 * pulls * b) - own * own  # the other scores' squares
    others[others <= _NULL * pulls**2] = np.inf
    return squared_lengths(f - covariance * own / others)
