"""The best linear unbiased predictor and its error, on the engine's scale."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.model.kriging.likelihood import Factors, Likelihood, Problem, Solution
from surrolab.core.model.kriging.points import Points
from surrolab.core.numerics import lapack, threads

_BLOCK = 220_000  # numbers in a work array; with fewer, threads mostly wait for the GIL
_LEAST_BATCH = 256  # points in a task, for BLAS to reach its full speed


class Whitened(NamedTuple):
    """With these, c(x, x̃) = σ² [R(x − x̃) − r·r̃ + u·ũ]. Each has a row for each point."""

    mean: Array
    r: Array  # L⁻¹r(x)
    u: Array  # F'R⁻¹r(x) − f(x), whitened by G


class Posterior:
    """Of several outputs at once, if β and γ have a column for each."""

    def __init__(self, problem: Problem, solution: Solution) -> None:
        self.problem, self.solution = problem, solution
        self.correlation = problem.layout.correlation(solution.parameters)
        self._sites = self.correlation.place(problem.sites.points)
        self._factors: Factors | None = None

    @property
    def factors(self) -> Factors:
        if self._factors is None:
            likelihood = Likelihood(self.problem, with_slopes=False)
            with threads.blas(spread=len(self.problem.sites) > 1000):
                likelihood.value(self.solution.parameters)
            self._factors = likelihood.factors
        return self._factors

    def trend(self, points: Points) -> Array:
        return self.problem.trend.terms(points).T @ self.solution.beta

    def mean(self, points: Points) -> Array:
        """m(x) = f(x)'β + r(x)'γ"""
        means = np.empty((len(points), *self.solution.gamma.shape[1:]))

        def fill(rows: slice) -> None:
            means[rows] = self._mean(points[rows])

        self._in_batches(fill, len(points))
        return means

    def mean_and_mse(self, points: Points) -> tuple[Array, Array]:
        means, shares = (
            np.empty((len(points), *self.solution.gamma.shape[1:])),
            np.empty(len(points)),
        )
        factors = self.factors  # made once, before the threads start

        def fill(rows: slice) -> None:
            means[rows], r, u = self.whiten(points[rows], factors)
            shares[rows] = 1 - np.vecdot(r, r) + np.vecdot(u, u)

        self._in_batches(fill, len(points))
        return means, self.solution.variance * shares.clip(0)

    def whiten(self, points: Points, factors: Factors) -> Whitened:
        r = np.empty((len(points), len(self.problem.sites)))
        mean = self._mean(points, keep=r)
        r = lapack.solve(factors.cholesky, r)
        f = np.linalg.solve(factors.triangle.T, self.problem.trend.terms(points))
        return Whitened(mean, r, r @ factors.orthonormal.T - f.T)

    def _mean(self, points: Points, keep: Array | None = None) -> Array:
        mean, placed = self.trend(points), self.correlation.place(points)
        height = _BLOCK // (len(self.problem.sites) * self.correlation.layers)
        for rows in threads.slices(len(points), height):
            r = self.correlation.between(placed[rows], self._sites)
            mean[rows] += r @ self.solution.gamma
            if keep is not None:
                keep[rows] = r
        return mean

    def _in_batches(self, work: Callable[[slice], None], points: int) -> None:
        size = max(_BLOCK // len(self.problem.sites), _LEAST_BATCH)
        if points > size:  # even shares, so that no core waits for another at the end
            size = math.ceil(points / (threads.CORES * math.ceil(points / size / threads.CORES)))
        with threads.blas():
            threads.side_by_side(work, threads.slices(points, size))
