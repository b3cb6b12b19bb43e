"""Fedorov's algebra: what swapping runs for candidates does to a design.

With A = (X'X)⁻¹, d_ab = f_a'A f_b. For a criterion tr(LA), g_ab = f_a'ALA f_b. The rows here are
whitened, so that A starts as the identity. Single precision is most often enough.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemm, sgemm

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.handle import Handle
from surrolab.core.numerics.information import squared_lengths
from surrolab.core.numerics.threads import slices

_COLLAPSE = 0.02  # a swap that leaves less of the determinant is never made
LEAST_MERIT = _COLLAPSE - 1
_BLOCK = 200_000  # swaps that are rated at once
_MOST_RATED = 1000  # runs: those that the others predict best
_PAIRED = 20  # runs, and candidates, among which pairs are tried


class Products(NamedTuple):
    """d or g: of each run, of each candidate, and of the two."""

    runs: Array
    candidates: Array
    crossed: Array


def merits(d: Products, g: Products | None) -> Array:
    """For each run and candidate, the share by which their swap raises |X'X|, or lowers tr(LA)."""
    without, added = (1 - d.runs)[:, None], 1 + d.candidates
    ratio = np.square(d.crossed)
    ratio += without * added
    if g is None:
        ratio -= 1
        return ratio
    fall = without * g.candidates + 2 * d.crossed * g.crossed - added * g.runs[:, None]
    return np.where(ratio > _COLLAPSE, fall / ratio.clip(_COLLAPSE), -np.inf)


class Survey:
    """Every swap of a design at once."""

    def __init__(
        self, candidates: Array, rows: Integers, is_open: Mask, guide: Array | None
    ) -> None:
        """`is_open` marks the candidates that may enter. `guide` is L, of trace 1."""
        self.candidates, self.rows, self._is_open = candidates, rows, is_open
        self.guided = None if guide is None else candidates @ guide
        self.variances = squared_lengths(candidates)

    def merits(self, part: slice | Integers, places: slice | Integers = slice(None)) -> Array:
        """Of swapping each of some runs for each of some candidates."""
        rows = self.rows[places]
        runs, others = self.candidates[rows], self.candidates[part]
        d = Products(self.variances[rows], self.variances[part], runs @ others.T)
        if self.guided is None:
            return merits(d, None)
        guided = self.guided[rows]
        own = np.einsum("ij,ij->i", self.guided[part], others)
        return merits(d, Products(np.einsum("ij,ij->i", guided, runs), own, guided @ others.T))

    def promising(self, runs: int, candidates: int, handle: Handle) -> tuple[Integers, Integers]:
        """So many places in the design, and so many candidates: those with the best swaps."""
        places = np.argsort(self.variances[self.rows])[:_MOST_RATED]
        of_runs, of_candidates = np.full(len(places), -np.inf), np.empty(len(self.candidates))
        for part in slices(len(self.candidates), max(_BLOCK // len(places), 1000)):
            handle.check()
            found = self.merits(part, places)
            found[:, ~self._is_open[part]] = -np.inf
            of_runs, of_candidates[part] = np.maximum(of_runs, found.max(axis=1)), found.max(axis=0)
        return places[np.argsort(-of_runs)[:runs]], self._best_open(of_candidates, candidates)

    def _best_open(self, scores: Array, count: int) -> Integers:
        order = np.argsort(-scores)
        return order[self._is_open[order]][:count]

    def best_pair(self) -> tuple[Integers, Integers, float]:
        """The double exchange: two places in the design, two candidates, and the merit for D."""
        free = self._best_open(self.variances, _PAIRED)
        places = np.argsort(self.variances[self.rows])[:_PAIRED]
        if min(len(free), len(places)) < 2:
            return places[:0], free[:0], 0
        runs, others = self.candidates[self.rows[places]], self.candidates[free]
        crossed, among = others @ runs.T, others @ others.T + np.eye(len(free), dtype=np.float32)
        # The 4×4 determinant is that of adding two, times that of removing two afterwards.
        a, b = np.triu_indices(len(free), 1)
        rest = among[b, b] - among[a, b] ** 2 / among[a, a]
        u = crossed[a] / np.sqrt(among[a, a])[:, None]
        v = (crossed[b] - crossed[a] * (among[a, b] / among[a, a])[:, None]) / np.sqrt(rest)[
            :, None
        ]
        i, j = np.triu_indices(len(places), 1)
        d = runs @ runs.T
        left = 1 - d.diagonal() + u * u + v * v
        shared = d[i, j] - u[:, i] * u[:, j] - v[:, i] * v[:, j]
        ratios = (among[a, a] * rest)[:, None] * (left[:, i] * left[:, j] - shared**2)
        added, removed = np.unravel_index(ratios.argmax(), ratios.shape)
        return places[[i[removed], j[removed]]], free[[a[added], b[added]]], ratios.max() - 1


class Walk:
    """A tabu search among a few runs and candidates, on their products alone.

    Each step makes the best swap, even for the worse, but for those that undo a recent one.
    """

    def __init__(self, survey: Survey, places: Integers, entrants: Integers) -> None:
        self._runs, self._members = len(places), np.append(survey.rows[places], entrants)
        rows = survey.candidates[self._members]
        self._d = rows @ rows.T
        self._g = None if survey.guided is None else survey.guided[self._members] @ rows.T

    def take(self, steps: int, rng: np.random.Generator) -> tuple[Integers, Integers]:
        """The candidates in the places at the best step, and at the last."""
        runs, members = self._runs, self._members
        waiting = len(members) - runs
        d, g = self._products(self._d), None if self._g is None else self._products(self._g)
        stays = rng.integers(0, min(runs // 2, 3) + 1, steps) + 1
        absences = rng.integers(min(waiting // 4, 6), min(waiting // 2, 12) + 1, steps) + 1
        held, barred = np.zeros(runs, int), np.zeros(waiting, int)
        best, level, highest = members[:runs].copy(), 1.0, 1.0
        for step in range(steps):
            found = merits(d, g)
            found[held > step] = found[:, barred > step] = -1
            i, j = divmod(int(found.argmax()), waiting)
            if not ((merit := float(found[i, j])) > LEAST_MERIT and self._swap(i, runs + j)):
                break
            held[i], barred[j] = step + stays[step], step + absences[step]
            level = level * (1 + merit) if g is None else level + merit
            if level > highest * (1 + 1e-5):
                best, highest = members[:runs].copy(), level
        return best, members[:runs]

    def _products(self, matrix: Array) -> Products:
        runs, diagonal = self._runs, matrix.diagonal()
        return Products(diagonal[:runs], diagonal[runs:], matrix[:runs, runs:])

    def _swap(self, out: int, into: int) -> bool:
        """Two rank-one updates of A. Adding comes first, so that X never loses rank."""
        d, g = self._d, self._g
        if d[into, into] < 0:  # rounding errors have taken over
            return False
        added = (1 + d[into, into]) ** -0.5
        u = d[into] * added
        v = d[out] - u * u[out]
        if v[out] >= 1:
            return False
        removed = (1 - v[out]) ** -0.5
        v *= removed
        _add_products(d, [u, v], [-u, v])
        if g is not None:
            h = g[into] * added - u * (g[into, into] * added**2 / 2)
            row = g[out] - u * h[out] - h * u[out]
            k = row * removed + v * (row[out] * removed**2 / 2)
            _add_products(g, [u, h, v, k], [-h, -u, k, v])
        for each in (self._members, d, d.T, *(() if g is None else (g, g.T))):
            each[out], each[into] = each[into].copy(), each[out].copy()
        return True


def _add_products(matrix: Array, left: list[Array], right: list[Array]) -> None:
    """In place, to a symmetric matrix."""
    gemm = sgemm if matrix.dtype == np.float32 else dgemm
    gemm(1, np.array(left).T, np.array(right).T, 1, matrix.T, trans_b=True, overwrite_c=True)
