"""A fitted kriging model of one output, and its predictions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model.kriging import paths
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.likelihood import Problem, Solution
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.posterior import Posterior
from surrolab.core.model.kriging.search import Found
from surrolab.core.model.kriging.selection import Selection
from surrolab.core.model.predictor import Forecast, Scale, flattery
from surrolab.core.numerics import threads


def fingerprint(problem: Problem, solution: Solution) -> Array:
    """A few values of the kernel and the trend. With other ones, γ would give wild predictions."""
    correlation = problem.layout.correlation(solution.parameters)
    distances = np.array([[0.03, 0.4, 1.7]] * max(correlation.layers, 1))
    terms = problem.trend.terms(problem.sites.points[:2])
    return np.append(correlation.kernel.correlation(distances), terms)


class Normal(NamedTuple):
    mean: Array
    sd: Array


@dataclass(frozen=True)
class Process:
    """Holds no n×n array until an error bar is asked for."""

    domain: Domain
    scale: Scale
    problem: Problem
    solution: Solution
    precision: Array  # the diagonal of Q
    site: Integers  # of each run
    y: Array
    variances: Array | None
    calibrated: bool
    fingerprint: Array
    notices: tuple[str, ...]
    selection: Selection | None = None
    kind: Literal["kriging"] = "kriging"

    @classmethod
    def of(
        cls, ground: Ground, found: Found, notices: Iterable[str] = (), *, calibrated: bool = False
    ) -> Self:
        return cls(
            domain=ground.domain,
            scale=ground.scale,
            problem=found.problem,
            solution=found.solution,
            precision=found.precision,
            site=ground.site,
            y=ground.sample.y,
            variances=ground.sample.variances,
            calibrated=calibrated,
            fingerprint=fingerprint(found.problem, found.solution),
            notices=tuple(notices),
        )

    @property
    def description(self) -> str:
        layout, trend = self.problem.layout, self.problem.trend
        shape = trend.basis.name if len(trend) > 1 else "constant"
        warped = " on warped inputs" * layout.warped
        made = f"{layout.form.capitalize()} {layout.kernel.name} kernel{warped}, {shape} trend."
        return f"{made} {self.selection.finding}" if self.selection else made

    @cached_property
    def posterior(self) -> Posterior:
        now, layout = fingerprint(self.problem, self.solution), self.problem.layout
        if now.shape != self.fingerprint.shape or not np.allclose(
            now, self.fingerprint, 1e-9, 1e-12
        ):
            raise InputError(
                f"The kernel '{layout.kernel.name}' or the trend '{self.problem.trend.basis.name}' "
                "has changed since this model was fitted. Fit it again."
            )
        return Posterior(self.problem, self.solution)

    @property
    def noise_variance(self) -> float:
        """σ²τ, on the engine's scale. Nothing is known of a new run's if the user gave them."""
        layout = self.problem.layout
        if layout.known_noise or layout.fixed_tau == 0:
            return 0.0
        return self.solution.variance * math.exp(self.solution.parameters[-1])

    @property
    def optimism(self) -> float:
        sites = self.problem.sites
        return flattery(len(sites) + sites.replicates, len(self.solution.parameters))

    def mean(self, x: Array) -> Array:
        return self.scale.back(self.posterior.mean(self.domain.points(x)))

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        return self._with_interval(*self.law(x, noise), level)

    def law(self, x: Array, noise: bool | Array) -> Normal:
        return self._in_user_units(*self.posterior.mean_and_mse(self.domain.points(x)), noise)

    def left_out(self, level: float) -> Forecast:
        return self._with_interval(*self.left_out_law(), level)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        with threads.blas():
            drawn = paths.draw(
                self.posterior, self.domain.points(x), count, rng, conditional, handle
            )
        return self.scale.back(drawn)

    def left_out_law(self) -> Normal:
        """e = γ/Q_ii with variance σ²/Q_ii (Dubrule 1983). Replicates leave together."""
        sites, solution = self.problem.sites, self.solution
        mean = sites.y - solution.gamma / self.precision
        nugget = math.exp(solution.parameters[-1]) * sites.noise + solution.jitter
        mse = solution.variance * (1 / self.precision - nugget).clip(0)
        noise = True if self.variances is None else self.variances
        mean, mse = mean[self.site], mse[self.site]
        if sites.replicates and not len(self.domain.numeric):
            # With levels alone, a new case is one more replicate, so its twins may speak.
            twins = 1 / sites.noise[self.site] - 1
            their_sum = (twins + 1) * sites.y[self.site] - self.scale.forward(self.y)
            gain = mse / (twins * mse + self.noise_variance)
            mean, mse = mean + gain * (their_sum - twins * mean), gain * self.noise_variance
        return self._in_user_units(mean, mse, noise)

    def _in_user_units(self, mean: Array, mse: Array, noise: bool | Array) -> Normal:
        if isinstance(noise, np.ndarray):
            mse = mse + noise / self.scale.unit / self.scale.unit
        elif noise:
            mse = mse + self.noise_variance
        return Normal(self.scale.back(mean), self.scale.unit * np.sqrt(mse))

    def _with_interval(self, mean: Array, sd: Array, level: float) -> Forecast:
        factor = self._calibrated_factor(level) if self.calibrated else self.student_factor(level)
        half = factor * sd if factor < math.inf else np.full(len(sd), math.inf)
        return Forecast(mean, sd, mean - half, mean + half)

    def student_factor(self, level: float) -> float:
        """Standard errors to half an interval: t(n − q), with σ² rescaled to its REML value."""
        from scipy.special import stdtrit  # slow to import

        sites = self.problem.sites
        freedom = len(sites) + sites.replicates - len(self.problem.trend)
        return float(stdtrit(freedom, (1 + level) / 2)) * math.sqrt(self.problem.freedom / freedom)

    def _calibrated_factor(self, level: float) -> float:
        mean, sd = self.left_out_law()
        errors = np.sort(np.abs(self.y - mean)[sd > 0] / sd[sd > 0])
        rank = math.ceil(level * (len(errors) + 1))
        return float(errors[rank - 1]) if rank <= len(errors) else math.inf
