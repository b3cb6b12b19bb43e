"""The options of kriging, and the way from the runs of one output to a fitted process."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis, Kernel
from surrolab.core.handle import Handle
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.layout import Form, Layout
from surrolab.core.model.kriging.likelihood import JITTERS, Estimation, Problem, Solution
from surrolab.core.model.kriging.nested import Nested
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.ranking import Ranking
from surrolab.core.model.kriging.search import SPREAD_FROM, Found, Optimiser, Search
from surrolab.core.model.kriging.sites import Sites
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.predictor import (
    HOPELESS,
    NO_BETTER,
    Recipe,
    exact_option,
    robust_option,
    whole_up_to_option,
)
from surrolab.core.numerics import threads
from surrolab.core.options import Chosen, OptionError, Several, option, seed_option
from surrolab.core.runs.runs import Sample

MARREL_2005 = {
    "kernel": "power-exponential",
    "trend": "linear",
    "select": "marrel",
    "estimation": "ml",
    "optimiser": "hooke-jeeves",
    "ranking": "correlation",
    "aicc": "marrel",
}


class Snapshot(NamedTuple):
    """The best parameters so far of a search that is under way."""

    output: str
    criterion: float  # for each run, so that searches on part of the runs compare
    length_scales: dict[str, float]  # in ranges of the input


class KrigingRecipe(Recipe):
    """A Gaussian process: a smooth surface through the runs, with its own error bars."""

    name: ClassVar[str] = "kriging"
    draws_its_error: ClassVar[bool] = True

    kernel: Chosen[Kernel] = option("matern52", "Kernel", "How smooth the output is taken to be.")
    trend: Chosen[Basis] = option("constant", "Trend", "The overall shape under the details.")
    select: Literal["marrel"] | None = option(
        None,
        "Selection",
        "Marrel's nested selection of the inputs of the trend (by AICC) and of the covariance (by "
        "Q²). Under it, a constant trend may grow into a linear one. None keeps every input.",
    )
    exact: bool = exact_option()
    robust: bool = robust_option()
    form: Literal["auto", "radial", "product", "isotropic"] = option(
        "auto",
        "Form",
        "How the inputs combine in the kernel. Auto starts from the kernel's usual form, and "
        "changes from radial to product when the runs clearly prefer it.",
        expert=True,
    )
    warp: bool = option(
        False,
        "Warp the inputs",
        "Learn to stretch the end of each input's range where the output changes fastest.",
        expert=True,
    )
    levels: Literal["exchangeable", "latent"] = option(
        "exchangeable",
        "Levels",
        "Take the levels of a categorical input as equally alike, or learn which are closer.",
        expert=True,
    )
    estimation: Estimation = option(
        "penalised",
        "Estimation",
        "Restricted likelihood with a weak prior (penalised), with Gu's prior, or with none; or "
        "plain maximum likelihood.",
        expert=True,
    )
    optimiser: Optimiser = option(
        "newton", "Optimiser", "How the parameters are searched. Newton is fastest.", expert=True
    )
    intervals: Literal["model", "calibrated"] = option(
        "model",
        "Intervals",
        "Take their width from the model, or calibrate it on the leave-one-out errors.",
        expert=True,
    )
    nugget: float | None = option(
        None,
        "Nugget",
        "The noise variance as a share of the process variance. Estimated if not given.",
        expert=True,
        ge=0,
        le=1e6,
    )
    length_scales: Several[Annotated[float, Field(gt=0)]] | None = option(
        None,
        "Length scales",
        "In the inputs' units: one value, or one for each numeric input. Estimated if not given.",
        expert=True,
    )
    ranking: Ranking = option(
        "hsic",
        "Ranking",
        "How the selection orders the inputs: by a test of any dependence (hsic), by correlation, "
        "or by the length scales of a fit on all.",
        expert=True,
    )
    aicc: Literal["full", "marrel"] = option(
        "full",
        "AICC",
        "Whether the selection counts every parameter, or one for each input, as Marrel does.",
        expert=True,
    )
    inner: Literal["folds", "leave-one-out"] = option(
        "folds",
        "Inner Q²",
        "Whether the selection refits on six folds, or uses the quicker leave-one-out.",
        expert=True,
    )
    whole_up_to: int = whole_up_to_option()
    seed: int = seed_option()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.exact and self.nugget:
            raise OptionError("an exact model has no nugget.", ("nugget",))
        if self.length_scales and self.form == "isotropic":
            raise OptionError("use the radial form to fix them.", ("length_scales",))
        if self.select and (self.length_scales or len(self.kernel.shape_values()) > 1):
            raise OptionError("values fixed for each input leave nothing to select.", ("select",))
        if self.select and (self.exact or self.nugget is not None):
            raise OptionError("inputs left out act as noise, which must be free.", ("select",))
        return self

    @property
    def chooses(self) -> bool:
        return bool(self.select)

    def fit(self, sample: Sample, handle: Handle) -> Process:
        exact = self.exact or self.nugget == 0
        ground = Ground.of(sample, exact=exact)
        domain, sites = ground.domain, ground.sites

        def watch(problem: Problem, best: Solution | None) -> None:
            handle.check()
            if best and not self.select:
                handle.publish(lambda: _snapshot(sample.output, domain, problem, best))

        search = Search(watch, self.seed, self.optimiser, exact)
        layout, selection = self._layout(domain, sites, exact=exact), None
        with threads.blas(spread=len(sites) >= SPREAD_FROM):
            if self.select:
                nested = Nested(ground, self, layout, search, handle)
                found, selection = nested.run(may_change_form=self.form == "auto")
            else:
                problem = Problem(sites, self._trend(ground), layout, self.estimation)
                found = search.run(problem, may_change_form=self.form == "auto")
        if found is None:
            raise InputError(
                f"'{sample.output}' cannot be fitted with these options: some runs are too close "
                "together for their outputs. Let the noise and the length scales be estimated, or "
                "choose a rougher kernel."
            )
        watch(found.problem, found.solution)  # the last search need not have been the best
        notices = [*ground.notices(), *self._notices(ground, found)]
        process = Process.of(ground, found, notices, calibrated=self.intervals == "calibrated")
        return replace(process, selection=selection) if selection else process

    def _trend(self, ground: Ground) -> Trend:
        domain, sites = ground.domain, ground.sites
        trend = Trend.supported_by(sites.points, self.trend, domain, domain.whole)
        if len(sites) + min(sites.replicates, 1) < len(trend) + 2:
            raise InputError(
                f"Too few runs: '{ground.sample.output}' has "
                f"{wording.count(len(sites), 'distinct run')}, and kriging with a "
                f"{self.trend.name} trend needs at least {len(trend.all_names(domain)) + 2}."
            )
        return trend

    def _notices(self, ground: Ground, found: Found) -> Iterator[str]:
        sites = found.problem.sites
        yield from found.problem.trend.notices(ground.domain)
        if self.intervals == "calibrated" and len(ground.site) < 19:
            yield "calibrated 95% intervals need 19 runs, and with fewer are infinite."
        if found.solution.jitter > JITTERS[0]:
            jitter = found.solution.jitter
            yield f"a jitter of {jitter:.0e} was needed to factorise the correlations."
        # With levels alone, new cases are replicates, and only the scatter is left unexplained.
        is_by_levels = sites.replicates and not len(ground.domain.numeric)
        if (sites.scatter / sites.replicates if is_by_levels else found.error) > HOPELESS:
            yield NO_BETTER

    def _layout(self, domain: Domain, sites: Sites, *, exact: bool) -> Layout:
        kernel, inputs = self.kernel, len(domain.numeric)
        form: Form = kernel.default_form if self.form == "auto" else self.form
        if form != "product" and inputs > kernel.radial_up_to:
            raise InputError(
                f"The {form} form of the {kernel.name} kernel is valid for at most "
                f"{wording.count(int(kernel.radial_up_to), 'input')}. Use the product form."
            )
        if kernel.shape and len(shape := kernel.shape_values()) > 1:
            if form != "product":
                raise InputError(f"The {form} form takes one {kernel.shape.field} for all inputs.")
            kernel = kernel.with_shape(_per_input(kernel.shape.field, shape.tolist(), domain))
        if sites.known_noise and self.nugget:
            raise InputError("Known noise variances leave no place for 'exact' or a nugget.")
        rho = None
        if self.length_scales:
            rho = tuple(domain.span / _per_input("length_scales", self.length_scales, domain))
        return Layout(
            kernel=kernel,
            form=form if inputs else "radial",
            reads=domain.whole,
            level_counts=domain.level_counts,
            level_model=self.levels,
            known_noise=sites.known_noise,
            fixed_rho=rho,
            fixed_tau=0.0 if exact else self.nugget,
            warped=self.warp,
        )


class Marrel2005Recipe(Recipe):
    """Kriging as Marrel (2005) did it, with her nested selection of inputs."""

    name: ClassVar[str] = "marrel-2005"
    draws_its_error: ClassVar[bool] = True

    seed: int = seed_option()

    @property
    def chooses(self) -> bool:
        return True

    @property
    def most_sites(self) -> float:
        return KrigingRecipe().most_sites

    def fit(self, sample: Sample, handle: Handle) -> Process:
        return KrigingRecipe.parse({**MARREL_2005, "seed": self.seed}).fit(sample, handle)


def _per_input(name: str, values: Sequence[float], domain: Domain) -> Array:
    """From one value, or one for each numeric input, to one for each of those that vary."""
    numeric = [at for at, each in enumerate(domain.inputs) if not each.levels]
    if len(values) not in (1, len(numeric)):
        raise InputError(f"{name}: give 1 value or {len(numeric)}, not {len(values)}.")
    return np.broadcast_to(values, len(numeric))[np.isin(numeric, domain.numeric)]


def _snapshot(output: str, domain: Domain, problem: Problem, best: Solution) -> Snapshot:
    lengths = (1 / problem.layout.rho(best.parameters)).tolist()
    named = dict(zip(domain.names(problem.layout.reads.numeric), lengths, strict=True))
    return Snapshot(output, best.criterion / problem.freedom, named)
