"""Related outputs, with gaps: Cov(Y_a(x), Y_b(x̃)) = B_ab R(x − x̃).

The known cells are stacked, and which output a cell is of becomes one more categorical input. So
the engine finds R and the correlations in B. The sizes in B, and each output's noise, are found in
turn with those.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.handle import Handle
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.fitting import fit_output
from surrolab.core.model.helped.model import Helped, if_it_helps
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.layout import Layout
from surrolab.core.model.kriging.likelihood import Likelihood, Problem
from surrolab.core.model.kriging.process import Normal, Process
from surrolab.core.model.kriging.recipe import KrigingRecipe
from surrolab.core.model.kriging.search import Found, Search
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.predictor import Recipe, Scale, flattery, refuse_known_noise
from surrolab.core.numerics import threads
from surrolab.core.options import seed_option
from surrolab.core.runs.columns import Input, first_alike, varies
from surrolab.core.runs.runs import Runs, Sample

MOST_OUTPUTS, MOST_CELLS = 10, 5000
_ROUNDS = 12
_SETTLED = 0.5  # a gain in −2 ln L


@dataclass(frozen=True)
class Cokriged(Helped):
    """The last input of its process says which output is meant."""

    code: int
    scale: Scale
    noise: float  # its share of the process's
    kind: Literal["cokriged"] = "cokriged"

    def _stacked(self, x: Array) -> Array:
        return np.column_stack([x, np.full(len(x), self.code)])

    def mean(self, x: Array) -> Array:
        return self.scale.back(self.process.mean(self._stacked(x)))

    def law(self, x: Array, noise: bool | Array) -> Normal:
        own = self.noise * self.process.noise_variance * bool(noise)
        mean, sd = self.process.law(self._stacked(x), np.full(len(x), own))
        return Normal(self.scale.back(mean), abs(self.scale.unit) * sd)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        drawn = self.scale.back(
            self.process.paths(self._stacked(x), count, rng, conditional, handle)
        )
        mean = self.mean(x)[:, None]
        return mean + (drawn - mean) * (self.inflation if conditional else 1)


class CokrigingRecipe(Recipe):
    """Related outputs in one model, so that one that few runs give learns from the others."""

    name: ClassVar[str] = "cokriging"
    draws_its_error: ClassVar[bool] = True
    tries_plugins: ClassVar[bool] = True

    seed: int = seed_option()

    @property
    def chooses(self) -> bool:
        return True

    def runs_of(self, x: Any, y: Any, *more: Any, **options: Any) -> Runs:
        runs = super().runs_of(x, y, *more, **options)
        lost = np.flatnonzero(~runs.is_known.any(axis=1))
        notices = [each for each in runs.notices if "runs left out" not in each]
        notices += [f"Not used, as they give no output: {wording.rows(lost)}."] * bool(len(lost))
        return replace(runs, notices=tuple(notices), is_sparse=True)

    def fit(self, sample: Sample, handle: Handle) -> Any:
        return fit_output(AutoRecipe(seed=self.seed), sample, handle)

    def fit_all(self, runs: Runs, handle: Handle) -> list[Any]:
        """A predictor for each output."""
        samples = [runs.sample(at) for at in range(len(runs.outputs))]
        refuse_known_noise(self, samples[0])
        related = [e for e in samples if len(e.y) > 3 and varies(e.y.min(), e.y.max())]
        related.sort(key=lambda each: -len(each.y))
        models: dict[int, Any] = {}
        for sample, model in zip(related, cokrige(related, self.seed, handle), strict=False):
            others = wording.listing((e.output for e in related if e is not sample), 3)
            # The parameters are shared, so an output bears only its part of their tuning.
            tuned = len(model.process.solution.parameters) * len(sample.y) / len(model.process.y)
            optimism = flattery(len(sample.y), tuned + 3)
            models[sample.place] = if_it_helps(
                model, sample, f"the runs of {others}", self.seed, handle, optimism=optimism
            )
        return [models.get(e.place) or fit_output(self, e, handle) for e in samples]


def cokrige(samples: list[Sample], seed: int, handle: Handle) -> list[Cokriged]:
    """The first is to be the best known. One alone gets no model."""
    if len(samples) < 2:
        return []
    ground, scales = _stacked(samples, seed, handle)
    code, search = ground.sites.points.codes[:, -1], Search(lambda *_: handle.check(), seed)
    domain, sizes, noises = ground.domain, np.ones(len(samples)), np.ones(len(samples))
    which = domain.subset(np.array([len(domain.used) - 1]))
    trend = Trend.supported_by(ground.sites.points, Basis.choose("linear"), domain, which)
    layout = replace(Layout.usual(domain), is_stacked=True)
    found, best, freedoms = None, np.inf, np.bincount(code) - 1
    with threads.blas():
        for round_ in range(_ROUNDS, 0, -1):
            y, noise = ground.sites.y * sizes[code], ground.sites.noise * noises[code]
            sites = replace(ground.sites, y=y, noise=noise, replicates=0, scatter=0.0)
            problem = Problem(sites, trend, layout, "penalised")
            found = search.resume(problem, found) if found else search.run(problem)
            assert found, "a free nugget makes R positive definite"
            q = _precision(found)
            criterion = found.solution.criterion - 2 * float(freedoms @ np.log(sizes))
            if criterion > best - _SETTLED or round_ == 1:
                break
            best, sizes = criterion, sizes * _likeliest_sizes(found, q, code, freedoms)
            noises *= _likelier_noises(found, q, code)
            noises /= noises.max()
    assert found
    process = replace(Process.of(ground, found), scale=Scale(0, 1))
    unseen, models = _left_out(found, q, ground), []
    for at, scale in enumerate(scales):
        own = ground.sample.x[:, -1] == at
        unit = scale.unit * ground.scale.unit / sizes[at]
        scale = Scale(scale.centre + scale.unit * ground.scale.centre, unit)
        left_out = np.array([scale.back(unseen[0, own]), abs(unit) * unseen[1, own]])
        told = f"Cokriging of {len(samples)} outputs."
        models.append(Cokriged(process, left_out, 1, told, (), at, scale, float(noises[at])))
    return models


def _stacked(samples: list[Sample], seed: int, handle: Handle) -> tuple[Ground, list[Scale]]:
    """Each output is scaled to move with the first, and as far."""
    cells = sum(len(each.y) for each in samples)
    if len(samples) > MOST_OUTPUTS or cells > MOST_CELLS:
        raise InputError(
            f"Cokriging takes {MOST_OUTPUTS} outputs with {MOST_CELLS:,} values in all, and these "
            f"are {len(samples):,} with {cells:,}. Keep those that are related, or use auto."
        )
    lead, scales = fit_output(KrigingRecipe(seed=seed), samples[0], handle.unwatched()), []
    for each in samples:
        own, guess = Scale.of(each.y), Scale.of(samples[0].y).forward(lead.mean(each.x))
        way = np.copysign(max(guess.std(), 0.5), guess @ own.forward(each.y))
        scales.append(Scale(own.centre, own.unit / float(way)))
    x = np.vstack([np.insert(e.x, e.x.shape[1], at, axis=1) for at, e in enumerate(samples)])
    y = np.concatenate([scale.forward(e.y) for scale, e in zip(scales, samples, strict=True)])
    inputs = (*samples[0].inputs, Input("output", tuple(each.output for each in samples)))
    rows = np.concatenate([each.rows for each in samples])
    return Ground.of(Sample(samples[0].output, inputs, rows, x, y, None)), scales


def _precision(found: Found) -> Array:
    """Q / σ², whole."""
    likelihood = Likelihood(found.problem, with_slopes=False)
    likelihood.value(found.solution.parameters)
    q = np.triu(likelihood.invert())
    return (q + np.triu(q, 1).T) / found.solution.variance


def _likeliest_sizes(found: Found, q: Array, code: Integers, freedoms: Integers) -> Array:
    """The factors c on the outputs that minimise c'Ac − 2 Σ f ln c, by damped Newton steps."""
    apart = found.problem.sites.y * (code == np.arange(len(freedoms))[:, None])
    a, c = apart @ q @ apart.T, np.ones(len(freedoms))
    for _ in range(20):
        step = np.linalg.solve(a + np.diag(freedoms / c**2), freedoms / c - a @ c)
        c += step / max(1, 2 * np.abs(step / c).max())
    return c / c[0]


def _likelier_noises(found: Found, q: Array, code: Integers) -> Array:
    """Factors from MacKay's fixed point, at which the slope of the likelihood vanishes."""
    gamma = found.solution.gamma / found.solution.variance
    ratios = np.bincount(code, gamma**2) / np.bincount(code, q.diagonal())
    return ratios.clip(0.03, 30) ** 2


def _left_out(found: Found, q: Array, ground: Ground) -> Array:
    """The mean and the sd of each cell, with no output known at its inputs, as in a new case."""
    sites, gamma = found.problem.sites, found.solution.gamma / found.solution.variance
    run, unseen = first_alike(sites.points.matrix[:, :-1]), np.empty((2, len(sites)))
    for cells in (np.flatnonzero(run == each) for each in np.unique(run)):
        covariance = np.linalg.pinv(q[np.ix_(cells, cells)], rtol=1e-15, hermitian=True)
        unseen[0, cells] = sites.y[cells] - covariance @ gamma[cells]
        unseen[1, cells] = np.sqrt(covariance.diagonal().clip(0))
    return unseen[:, ground.site]
