"""Several fidelities, by recursion (Le Gratiet): each is ρ times the one below, plus a process."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Discriminator

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.handle import Handle
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.fitting import fit_output
from surrolab.core.model.helped.model import Helped, error_of, if_it_helps, unhelped
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.layout import Layout
from surrolab.core.model.kriging.likelihood import Problem
from surrolab.core.model.kriging.process import Normal, Process
from surrolab.core.model.kriging.search import Search
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.large import Refined
from surrolab.core.model.predictor import Constant, Recipe, refuse_known_noise
from surrolab.core.numerics import threads
from surrolab.core.options import seed_option
from surrolab.core.runs.columns import Input, first_near
from surrolab.core.runs.runs import Sample

_MOST_RUNS = 5000  # at a fidelity above the lowest
_RUNS_PER_TERM = 2.5


@dataclass(frozen=True)
class Fused(Helped):
    """The last input of its process is what the fidelity below predicts."""

    below: Annotated["Fused | Ensemble | Refined | Constant", Discriminator("kind")]
    kind: Literal["fused"] = "fused"

    def mean(self, x: Array) -> Array:
        return self.process.mean(np.column_stack([x, self.below.mean(x)]))

    def law(self, x: Array, noise: bool | Array) -> Normal:
        """At one sd to either side of the coarser mean, which gives (ρ² + Var ρ) s² + MSE."""
        mean, sd, *_ = self.below.forecast(x, 0.95, False)
        low, high = (self.process.law(np.column_stack([x, mean + e]), noise) for e in (-sd, sd))
        spread = np.hypot(np.hypot(low.sd, high.sd) / np.sqrt(2), (high.mean - low.mean) / 2)
        return Normal(self.process.mean(np.column_stack([x, mean])), spread)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        centre, step = self.below.mean(x), 1e-3 * self.process.scale.unit
        points, moved = (np.column_stack([x, centre + each]) for each in (0, step))
        mean = self.process.mean(points)[:, None]
        rho = (self.process.mean(moved)[:, None] - mean) / step
        strays = self.process.paths(points, count, rng, conditional, handle) - mean
        strays += rho * (self.below.paths(x, count, rng, conditional, handle) - centre[:, None])
        return mean + strays * (self.inflation if conditional else 1)


class MultiFidelityRecipe(Recipe):
    """Many coarse runs give the shape, and a few fine ones correct it."""

    name: ClassVar[str] = "multi-fidelity"
    draws_its_error: ClassVar[bool] = True
    takes_fidelities: ClassVar[bool] = True
    tries_plugins: ClassVar[bool] = True

    seed: int = seed_option()

    @property
    def chooses(self) -> bool:
        return True

    @property
    def joins_fields(self) -> bool:
        return True

    def fit(self, sample: Sample, handle: Handle) -> Any:
        refuse_known_noise(self, sample)
        if not sample.coarser:
            return fit_output(AutoRecipe(seed=self.seed), sample, handle)
        lower = replace(sample.coarser[-1], coarser=sample.coarser[:-1])
        below, sample = fit_output(self, lower, handle.unwatched()), replace(sample, coarser=())
        model = fuse(below, lower, sample, Search(lambda *_: handle.check(), self.seed))
        helpers = f"the {wording.count(len(lower.y), 'coarser run')}"
        if not _leans_on_the_coarser(model.process):
            return unhelped(sample, helpers, self.seed, handle)
        optimism = model.process.optimism
        return if_it_helps(model, sample, helpers, self.seed, handle, optimism=optimism)


def fuse(below: Any, lower: Sample, sample: Sample, search: Search) -> Fused:
    """`below` is the model of the `lower` runs. A few kinds of correction are tried."""
    if len(sample.y) > _MOST_RUNS:
        raise InputError(
            f"Only the lowest fidelity may have over {_MOST_RUNS:,} runs. With so many fine ones, "
            "fit them alone."
        )
    x = np.column_stack([sample.x, below.mean(sample.x)])
    ground = Ground.of(replace(sample, inputs=(*sample.inputs, Input("coarser")), x=x))
    with threads.blas():
        # The best of several flatters more than one does, so the optimism counts twice.
        found = filter(None, map(search.run, _problems(ground)))
        process = min(
            (Process.of(ground, each) for each in found),
            key=lambda each: error_of(sample.y, each.left_out_law().mean) * each.optimism**4,
        )
    # A new case has no coarse run, so one at the same inputs must be left out too.
    twin = first_near(np.vstack([lower.x, sample.x]))[len(lower.y) :]
    coarse = below.forecast(sample.x, 0.95, False)
    centre, doubt, is_nested = coarse.mean.copy(), coarse.sd.copy(), twin < len(lower.y)
    if is_nested.any():
        unseen = below.left_out(0.95)
        centre[is_nested], doubt[is_nested] = np.array(unseen[:2])[:, twin[is_nested]]
    shifted, raised = (process.mean(np.column_stack([sample.x, centre + e])) for e in (0, doubt))
    mean, sd = process.left_out_law()
    left_out = np.array([mean + shifted - process.mean(x), np.hypot(sd, raised - shifted)])
    return Fused(
        process, left_out, 1, "Kriging of the correction to the coarser fidelity.", (), below
    )


def _leans_on_the_coarser(process: Process) -> bool:
    """Whether ρ is three standard errors from 0. Otherwise any gain may be chance."""
    trend, solution = process.problem.trend, process.solution
    if len(process.domain.inputs) - 1 not in process.domain.numeric:
        return False
    is_rho = trend.kept == len(trend.reads.numeric)
    errors = np.linalg.norm(np.linalg.inv(process.posterior.factors.triangle), axis=1)
    return bool((np.abs(solution.beta) > 3 * errors * np.sqrt(solution.variance))[is_rho].any())


def _problems(ground: Ground) -> list[Problem]:
    """The correction may have a slope in each input, or may itself vary with the coarser value."""
    domain, sites, linear = ground.domain, ground.sites, Basis.choose("linear")
    is_coarser = domain.used == len(domain.inputs) - 1
    own, coarser = (domain.subset(np.flatnonzero(each)) for each in (~is_coarser, is_coarser))
    plain, sloped = (
        Trend.supported_by(sites.points, linear, domain, e) for e in (coarser, domain.whole)
    )
    whole = Layout.usual(domain)
    apart, sober = replace(whole, reads=own), replace(whole, reads=own, form="isotropic")
    kinds = [(plain, sober), (plain, apart), (plain, whole)]
    if len(sites) >= _RUNS_PER_TERM * len(sloped):
        kinds += [(sloped, sober), (sloped, apart)]
    return [Problem(sites, trend, layout, "penalised") for trend, layout in kinds]
