"""The search for the parameters: where it starts, when it starts again, and which form it keeps."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.model.kriging.likelihood import Likelihood, Problem, Solution
from surrolab.core.numerics import minimise

Optimiser = Literal["newton", "l-bfgs-b", "hooke-jeeves"]

SPREAD_FROM = 700  # sites; below this, a second BLAS thread costs more than it gives
_TOLERANCE = 0.1  # in −2 ln L; a test at the 5% level needs 3.84
ROUGHLY = 0.3  # the same, for fits that only steer a choice, or are combined with others
SHORT, _LONG = 20, 80  # Newton steps, from a near start and from a cold one
_DECISIVE = 10.0  # a gain in −2 ln L that is worth a second search
_WARM_FROM = 400  # sites; above this, a fit on half of them is a start worth its cost
_POOR = 0.25  # a leave-one-out error (1 − Q²) that calls for more starts
_NEAR_EXACT = 2e-4  # and one that leaves the product form nothing to win
_PATTERN = 3.5  # in residuals along an input, in standard deviations: one chance in 4,000
_FAST = 3.0  # the ρ from which such an input is tried again
_MISS = 1e-4  # how far from a run an exact model may pass, in standard deviations of the output


@dataclass(frozen=True)
class Found:
    problem: Problem
    solution: Solution
    precision: Array  # the diagonal of Q

    @cached_property
    def residuals(self) -> Array:
        return np.nan_to_num(self.solution.gamma / self.precision)

    @cached_property
    def error(self) -> float:
        """1 − Q² by leave-one-out."""
        sites, squares = self.problem.sites, self.residuals**2
        if not sites.replicates:
            return float(squares.mean())
        return float(squares @ (1 / sites.noise) + sites.scatter) / (len(sites) + sites.replicates)

    @property
    def is_poor(self) -> bool:
        return self.error > _POOR or self.is_all_noise

    @property
    def is_all_noise(self) -> bool:
        return bool(not self.problem.sites.known_noise and self.solution.parameters[-1] > 0)

    def overlooked_input(self) -> int | None:
        """One along which neighbouring residuals agree too well to be noise (von Neumann 1941)."""
        x, n = (
            self.problem.sites.points.x[:, self.problem.layout.reads.numeric],
            len(self.residuals),
        )
        signs = np.sign(self.residuals)[x.argsort(axis=0)]  # signs, as a few runs may be far off
        scores = (signs[1:] * signs[:-1]).sum(axis=0) / math.sqrt(n)
        return int(scores.argmax()) if scores.max(initial=0) > _PATTERN else None


@dataclass
class Search:
    watch: Callable[[Problem, Solution | None], None]  # called at every evaluation
    seed: int
    optimiser: Optimiser = "newton"
    exact: bool = False
    tolerance: float = _TOLERANCE

    def run(self, problem: Problem, *, may_change_form: bool = False) -> Found | None:
        """The best parameters, or None if R was singular wherever the search went."""
        found, layout = self._in_one_form(problem), problem.layout
        has_twin = layout.form == "radial" and layout.inputs > 1 and not layout.shapes
        if found and may_change_form and has_twin and found.error > _NEAR_EXACT:
            # Functions made of one-input factors suit the product form. It costs d times as
            # much, so it is pursued only if it already wins at the radial form's optimum.
            product = replace(problem, layout=replace(layout, form="product"))
            start = found.solution.parameters
            gain = found.solution.criterion - Likelihood(product, with_slopes=False).value(start)
            if gain > _DECISIVE:
                return better(found, self._in_one_form(product))
        return found

    def start_afresh(self, problem: Problem) -> Found | None:
        return self._descend(problem, self._first_start(problem))

    def resume(self, problem: Problem, earlier: Found, steps: int = SHORT) -> Found | None:
        """A short descent, from the optimum of a like problem on the same domain."""
        start = problem.layout.resume(earlier.problem.layout, earlier.solution.parameters)
        return self._descend(problem, start, steps)

    def _in_one_form(self, problem: Problem) -> Found | None:
        layout = problem.layout
        found = self.start_afresh(problem)
        if layout.fixed_rho is not None and found:
            return found
        # A poor fit may have taken noise for signal, or else a fast variation for noise.
        spacing = len(problem.sites) ** (-1 / max(layout.inputs, 1))
        for rho, tau in ((0.7, 1e-1), (2 / spacing, 1e-4)):
            if not found or found.error > _POOR:
                found = better(found, self._descend(problem, layout.guess(rho, tau)))
        return self.with_overlooked_inputs(found) if found else None

    def with_overlooked_inputs(self, found: Found) -> Found:
        """Beside a strong input, a weaker one that varies fast is easily taken for noise."""
        if found.problem.layout.scales < 2:
            return found
        tried: set[int | None] = set()
        while found.error > _NEAR_EXACT and (at := found.overlooked_input()) not in {None, *tried}:
            tried.add(at)
            layout, start = found.problem.layout, found.solution.parameters.copy()
            if start[at] < math.log(_FAST):
                fresh = layout.guess(1, 1e-4)
                start[at], start[-1] = math.log(_FAST), fresh[-1]
                found = better(found, self._descend(found.problem, start)) or found
        return found

    def _first_start(self, problem: Problem) -> Array:
        layout, n = problem.layout, len(problem.sites)
        rng = np.random.default_rng(self.seed)
        start = layout.guess(1, 1e-4)
        if self.optimiser == "hooke-jeeves":
            start[: layout.scales] += rng.uniform(-1, 1, layout.scales)
        elif n >= _WARM_FROM:
            half = problem.sites.subset(np.sort(rng.permutation(n)[: n // 2]))
            supported = problem.trend.fits(half.points)
            if supported and (found := self._in_one_form(replace(problem, sites=half))):
                start = found.solution.parameters.copy()
                # An input that seemed idle may hide in what half of the runs left unexplained.
                log_rho = start[: layout.scales]
                hidden = 0.5 * math.log(np.clip(found.error, 1e-12, 1e-2))
                log_rho.clip(log_rho.max(initial=-np.inf) + hidden, out=log_rho)
        return start.clip(layout.low, layout.high)

    def _descend(self, problem: Problem, start: Array, steps: int | None = None) -> Found | None:
        """`steps` are given for a near start."""
        descent = _Descent(self, problem)
        box = minimise.Box(problem.layout.low, problem.layout.high)
        match self.optimiser:
            case "newton":
                minimise.newton(
                    descent, start, box, problem.layout.reach, self.tolerance, steps or _LONG
                )
            case "l-bfgs-b":
                minimise.l_bfgs_b(descent, start, box)
            case "hooke-jeeves":
                size, sweeps = (1 / 8, 10) if steps else (1, 200)
                minimise.hooke_jeeves(descent.value, start, box, size, sweeps * len(start))
        return descent.finish()


def better(first: Found | None, second: Found | None) -> Found | None:
    candidates = [found for found in (first, second) if found]
    return min(candidates, key=lambda found: found.solution.criterion, default=None)


class _Descent:
    """The likelihood as an optimiser sees it. It remembers the best point."""

    def __init__(self, search: Search, problem: Problem) -> None:
        self._search, self._problem = search, problem
        self._likelihood = Likelihood(problem, with_slopes=search.optimiser != "hooke-jeeves")
        self._best: Solution | None = None
        self._precision: Array | None = None

    def value(self, parameters: Array) -> float:
        value = self._likelihood.value(parameters)
        if value < math.inf:
            solution = self._likelihood.solution
            # With a huge σ², the jitter would act as noise, and the model would miss its runs.
            if self._search.exact and solution.jitter * np.abs(solution.gamma).max() > _MISS:
                value = math.inf
            elif self._best is None or value < self._best.criterion:
                self._best, self._precision = solution, None
        self._search.watch(self._problem, self._best)
        return value

    def slopes(self) -> tuple[Array, Array]:
        slopes = self._likelihood.slopes()
        if self._likelihood.solution is self._best:
            self._precision = self._likelihood.precision
        return slopes

    def finish(self) -> Found | None:
        if self._best is None:
            return None
        if self._precision is None:
            self._likelihood.value(self._best.parameters)
            self._likelihood.invert()
            self._precision = self._likelihood.precision
        return Found(self._problem, self._best, self._precision)
