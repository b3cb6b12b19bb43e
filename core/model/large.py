"""A model of a large table: kriging of some runs, corrected from the nearest of all.

The nearest runs alone lose what a smooth response shows from afar, and a part of the runs loses
the detail. So the neighbours krige the errors of the model of that part.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Discriminator

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.extension import Kernel
from surrolab.core.handle import Handle
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.neighbours import FOR_PREDICTING, Neighbours
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.predictor import HOPELESS, NO_BETTER, Constant, Forecast
from surrolab.core.numerics import threads
from surrolab.core.numerics.bend import bend
from surrolab.core.runs.runs import Sample

_CHECKED = 1500  # runs, on which the intervals are calibrated
_BATCH = 8192  # points between two looks for a stop
_NOISY = 0.7  # the share of the errors that is noise, from which averaging pays

Base = Annotated[Ensemble | Process | Constant, Discriminator("kind")]


@dataclass(frozen=True)
class Chart:
    """Where points lie, for finding their neighbours: each level has an axis of its own."""

    domain: Domain
    warps: Array

    @property
    def owner(self) -> Integers:
        widths = [*[1] * len(self.domain.numeric), *self.domain.level_counts]
        return np.arange(len(widths)).repeat(widths)

    def of(self, x: Array) -> Array:
        points, counts = self.domain.points(x), self.domain.level_counts
        levels = (points.codes[:, [at]] == np.arange(count) for at, count in enumerate(counts))
        return np.hstack([bend(points.x, self.warps)[0], *levels])


@dataclass(frozen=True)
class Refined:
    inner: Base
    chart: Chart
    local: Neighbours  # of the errors of `inner`
    unit: float  # of these
    site: Integers  # of each run
    fitted: Array  # what `inner` says of each
    variances: Array | None
    deviations: Array  # the |z| of some runs, each predicted from the others, in increasing order
    description: str
    notices: tuple[str, ...]
    kind: Literal["refined"] = "refined"

    def mean(self, x: Array) -> Array:
        return self.inner.mean(x) + self.unit * self.local.predict(self.chart.of(x))[0]

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        return self._forecast(
            self.inner.mean(x), self.local.predict(self.chart.of(x)), level, noise
        )

    def left_out(self, level: float, runs: Integers | slice = slice(None)) -> Forecast:
        own, noise = self.site[runs], True if self.variances is None else self.variances[runs]
        found = self.local.predict(self.local.u[own], own)
        return self._forecast(self.fitted[runs], found, level, noise)

    def _forecast(
        self, base: Array, found: tuple[Array, Array, Array], level: float, noise: bool | Array
    ) -> Forecast:
        mean, mse, variance = found
        if isinstance(noise, np.ndarray):
            mse = mse + noise / self.unit / self.unit
        elif noise and self.variances is None:
            mse = mse + variance * self.local.tau
        inflation = float(np.sqrt(np.mean(self.deviations**2))) or 1.0
        factor = float(np.quantile(self.deviations, level)) / inflation
        return Forecast.around(
            base + self.unit * mean, self.unit * inflation * np.sqrt(mse), factor
        )

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        """They have the shapes of the inner model's, and the size of this one's errors."""
        drawn = self.inner.paths(x, count, rng, conditional, handle)
        if not conditional:
            return drawn
        inner, own = (each.forecast(x, 0.95, False) for each in (self.inner, self))
        shapes = (drawn - inner.mean[:, None]) / np.fmax(inner.sd, own.sd).clip(1e-300)[:, None]
        return own.mean[:, None] + own.sd[:, None] * shapes


def refine(
    fit: Callable[[Sample], Any], ground: Ground, anchors: int, handle: Handle, *, exact: bool
) -> Refined:
    """`fit` makes the inner model, from the runs at so many `anchors`."""
    sample, rng = ground.sample, np.random.default_rng(0)
    turn = rng.permutation(len(ground.sites))[ground.site]
    is_anchor, others = turn < anchors, np.argsort(turn)[np.count_nonzero(turn < anchors) :]
    model = _corrected(fit(sample.part(is_anchor)), ground, others, handle, exact=exact)
    checked = others[:_CHECKED]
    found = model.left_out(0.95, checked)
    smooth = model.forecast(sample.x[checked], 0.95, False).sd
    if not exact and np.mean(smooth**2) < (1 - _NOISY) * np.mean(found.sd**2):
        model = _corrected(fit(_averaged(model, sample, is_anchor)), ground, others, handle)
        found = model.left_out(0.95, checked)
    errors = np.abs(sample.y[checked] - found.mean)
    is_poor = np.mean((errors / ground.scale.unit) ** 2) > HOPELESS
    return replace(
        model,
        deviations=np.sort(errors / found.sd.clip(1e-12 * model.unit)),
        description=(
            f"{model.inner.description} That is a model of {anchors:,} runs, and each prediction "
            f"is corrected from the {FOR_PREDICTING} nearest of all {len(sample.y):,}."
        ),
        notices=(*ground.notices(), *[NO_BETTER] * bool(is_poor)),
    )


def _corrected(
    inner: Base, ground: Ground, others: Integers, handle: Handle, *, exact: bool = False
) -> Refined:
    sample, fitted = ground.sample, np.empty(len(ground.site))
    for rows in threads.slices(len(fitted), _BATCH):
        handle.check()
        fitted[rows] = inner.mean(sample.x[rows])
    errors = ground.with_output(sample.y - fitted, None)
    unit, sites = errors.scale.unit, errors.sites
    noise = sites.noise if sample.variances is None else ground.sites.noise
    kernel, chart, parameters = _geometry(inner, ground.domain)
    u = np.empty((len(sites), len(chart.owner)))
    u[ground.site] = chart.of(sample.x)
    y = errors.scale.back(sites.y) / unit
    local = Neighbours(kernel, u, chart.owner, y, noise / (noise.mean() or 1), parameters)
    with threads.blas():
        local = local.fitted(ground.site[others], handle, exact=exact)
    return Refined(
        inner, chart, local, unit, ground.site, fitted, sample.variances, np.ones(1), "", ()
    )


def _geometry(inner: Base, domain: Domain) -> tuple[Kernel, Chart, Array]:
    """The inner model's, as a start. An input that it ignores may yet show in the detail."""
    kernel, warps = Kernel.choose("matern52"), np.zeros(len(domain.numeric))
    parameters = np.zeros(len(domain.used) + 1)
    if not isinstance(inner, Constant):
        lead = inner.members[0].process if isinstance(inner, Ensemble) else inner
        own = lead.posterior.correlation
        read = np.isin(domain.numeric, lead.domain.numeric[own.reads.numeric])
        log_rho = parameters[: len(read)]
        log_rho[:], log_rho[read] = -np.inf, np.log(own.rho)
        log_rho.clip(log_rho.max(initial=-3) - 5, out=log_rho)
        warps[read] = own.warps if len(own.warps) else 0
        parameters[-1] = np.clip(lead.solution.parameters[-1], -16, 0)
        if own.kernel.default_form == "radial" and own.kernel.radial_up_to == np.inf:
            kernel = own.kernel
    return kernel, Chart(domain, warps), parameters


def _averaged(model: Refined, sample: Sample, is_anchor: Mask) -> Sample:
    """The anchors, each with the mean error of the runs that are nearest to it for its own."""
    local, anchors = model.local, np.flatnonzero(is_anchor)
    among = replace(local, u=local.u[model.site[anchors]], y=local.y[model.site[anchors]])
    nearest = among.nearest(local.u[model.site], 1)[:, 0]
    weights = (
        np.ones(len(nearest)) if sample.variances is None else 1 / sample.variances.clip(1e-30)
    )
    sums = np.bincount(nearest, weights, len(anchors))
    errors = np.bincount(nearest, weights * (sample.y - model.fitted), len(anchors))
    noise = np.mean(weights * (sample.y - model.fitted) ** 2)
    has_some = sums > 0
    kept, sums = anchors[has_some], sums[has_some]
    y = model.fitted[kept] + errors[has_some] / sums
    return replace(sample.part(kept), y=y, variances=noise / sums)
