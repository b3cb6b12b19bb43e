"""The criterion J = −2 ln L (less a constant) that the fit minimises, with its derivatives."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg.lapack import dtrtrs

from surrolab.core.arrays import Array
from surrolab.core.model.kriging.layout import Layout
from surrolab.core.model.kriging.matrix import CorrelationMatrix
from surrolab.core.model.kriging.prior import penalty
from surrolab.core.model.kriging.sites import Sites
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.numerics import lapack

Estimation = Literal["penalised", "jointly-robust", "reml", "ml"]

JITTERS = tuple(10.0**power for power in range(-10, -3))
_ROUNDING = 1e-20  # added to each squared residual, as a trend may explain the runs exactly


@dataclass(frozen=True)
class Problem:
    sites: Sites
    trend: Trend
    layout: Layout
    estimation: Estimation

    @property
    def freedom(self) -> int:
        """What S is divided by to estimate σ²."""
        runs = len(self.sites) + self.sites.replicates
        return runs if self.estimation == "ml" else runs - len(self.trend)


@dataclass(frozen=True)
class Solution:
    """The model at given parameters."""

    parameters: Array
    criterion: float
    variance: float  # σ²
    jitter: float
    beta: Array
    gamma: Array  # R⁻¹(y − Fβ)


@dataclass(frozen=True)
class Factors:
    """R = LL', and the QR factors of the whitened trend: L⁻¹F = orthonormal' · triangle."""

    cholesky: Array
    orthonormal: Array
    triangle: Array

    def solved(self, outputs: Array) -> tuple[Array, Array, Array]:
        """β, γ and the REML σ², for each row of other values at the sites."""
        white = lapack.solve(self.cholesky, outputs.copy())
        explained = white @ self.orthonormal.T
        white -= explained @ self.orthonormal
        variances = np.vecdot(white, white) / (white.shape[1] - len(self.triangle)) + _ROUNDING
        gammas = lapack.solve(self.cholesky, white, transposed=True)
        return dtrtrs(self.triangle, explained.T)[0].T, gammas, variances


class Likelihood:
    """Evaluates J in one work space: the methods after `value` speak of its latest call."""

    solution: Solution
    factors: Factors
    precision: Array  # the diagonal of Q, after `slopes`; NaN where a site alone decides a term

    def __init__(self, problem: Problem, *, with_slopes: bool = True) -> None:
        self.problem = problem
        self.matrix = CorrelationMatrix(problem.sites.points, with_slopes=with_slopes)
        self._trend_and_y = np.vstack([problem.trend.terms(problem.sites.points), problem.sites.y])

    def value(self, parameters: Array) -> float:
        """J, with β and σ² at their best. Infinite if R cannot be factorised."""
        problem, sites = self.problem, self.problem.sites
        tau = math.exp(parameters[-1])
        correlation = problem.layout.correlation(parameters)
        for jitter in JITTERS:
            self.matrix.fill(correlation, tau * sites.noise + jitter)
            if lapack.factorise(self.matrix.values):
                break
        else:
            return math.inf
        cholesky = self.matrix.values

        white = lapack.solve(cholesky, self._trend_and_y.copy())
        orthonormal, triangle = _qr(white[:-1])
        explained = orthonormal @ white[-1]
        residual = white[-1] - explained @ orthonormal
        self._squares = residual @ residual + sites.scatter / tau + len(sites) * _ROUNDING
        variance = 1 / tau if sites.known_noise else self._squares / problem.freedom

        criterion = problem.freedom * math.log(variance) + self._squares / variance
        criterion += 2 * np.log(cholesky.diagonal()).sum() + sites.replicates * parameters[-1]
        if problem.estimation != "ml":
            criterion += 2 * np.log(np.abs(triangle.diagonal())).sum()
        self._penalty = penalty(problem.estimation, problem.layout, parameters, len(sites))
        criterion += self._penalty.value
        self.factors = Factors(cholesky, orthonormal, triangle)

        # Q = R⁻¹ − H'H
        solved = lapack.solve(
            cholesky, np.concatenate([orthonormal, residual[None]]), transposed=True
        )
        self._h, gamma = solved[:-1], solved[-1]
        beta = dtrtrs(triangle, explained)[0]
        self._gammas = gamma[None] / math.sqrt(variance)
        if sites.peers is not None:  # J is the mean over the outputs, each with its own σ²
            _, gammas, variances = self.factors.solved(sites.peers)
            self._gammas = np.vstack([self._gammas, gammas / np.sqrt(variances)[:, None]])
            self._gammas /= math.sqrt(len(self._gammas))
            criterion += problem.freedom * np.log(variances / variance).sum() / len(self._gammas)
        self.solution = Solution(parameters, float(criterion), variance, jitter, beta, gamma)
        return float(criterion) if math.isfinite(criterion) else math.inf

    def slopes(self) -> tuple[Array, Array]:
        """The gradient of J, and its curvature by average information. Spends `factors`.

        The average information (Gilmour, Thompson and Cullis 1995) stands for the Hessian, and
        needs only the vectors (dR/da)γ, so it comes almost free with the gradient.
        """
        problem, sites, solution = self.problem, self.problem.sites, self.solution
        gammas, variance = self._gammas, solution.variance
        tau = math.exp(solution.parameters[-1])
        weights = self.invert()

        products, traces = self.matrix.derivatives(gammas, weights)
        nugget = tau * sites.noise
        products = np.concatenate([problem.layout.tie(products), (nugget * gammas)[None]])
        traces = np.concatenate([problem.layout.tie(traces), nugget[None] @ weights.diagonal()])
        fits, flat = np.vecdot(products, gammas), products.reshape(len(products), -1)
        weighted = lapack.multiply(weights, products.reshape(-1, len(sites)))
        curvature = flat @ weighted.reshape(flat.shape).T

        scatter = sites.scatter / tau / variance
        traces[-1] += sites.replicates
        fits[-1] += scatter
        curvature[-1, -1] += scatter
        gradient = traces - (fit := np.add.reduce(fits, axis=1))

        squares = self._squares / variance
        if sites.known_noise:  # σ² = 1/τ moves with the last parameter
            gradient[-1] += squares - problem.freedom
            curvature[-1] -= fit
            curvature[:, -1] -= fit
            curvature[-1, -1] += squares
        else:  # σ² follows its optimum
            curvature -= fits @ (fits.T * (len(gammas) / squares))
        lapack.diagonal(curvature)[:] += self._penalty.curvature
        return gradient + self._penalty.gradient, curvature

    def invert(self) -> Array:
        """Turn the work space into the W of dJ/da = Σ W ∘ dR/da − …: Q, or R⁻¹ under ML."""
        weights = self.matrix.values
        lapack.invert(weights)
        precision = weights.diagonal() - np.einsum("ij,ij->j", self._h, self._h)
        self.precision = np.where(precision > 1e-9 * weights.diagonal(), precision, np.nan)
        if self.problem.estimation != "ml":
            lapack.subtract_outer(weights, self._h)
        return weights


def _qr(rows: Array) -> tuple[Array, Array]:
    if len(rows) == 1:  # the usual constant trend, at a tenth of the overhead
        norm = np.sqrt(rows @ rows.T)
        return rows / norm, norm
    columns, triangle = np.linalg.qr(rows.T)
    return columns.T, triangle
