"""The options of kriging, and the way from the runs of one output to a fitted process."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis, Kernel
from surrolab.core.handle import Handle
from surrolab.core.model.kriging.layout import Form, Layout
from surrolab.core.model.kriging.likelihood import JITTERS, Estimation, Problem, Solution
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.process import Process, fingerprint
from surrolab.core.model.kriging.search import Found, Optimiser, Search
from surrolab.core.model.kriging.sites import Sites
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.predictor import Recipe
from surrolab.core.numerics import threads
from surrolab.core.options import Chosen, OptionError, Several, option, seed_option
from surrolab.core.runs.columns import first_alike
from surrolab.core.runs.runs import Sample

MOST_SITES = 10_000
_SPREAD_FROM = 700  # sites; below this, a second BLAS thread costs more than it gives


class Snapshot(NamedTuple):
    """The best parameters so far of a search that is under way."""

    output: str
    criterion: float  # for each run, so that searches on part of the runs compare
    length_scales: dict[str, float]  # in ranges of the input


class KrigingRecipe(Recipe):
    """A Gaussian process: a smooth surface through the runs, with its own error bars."""

    name: ClassVar[str] = "kriging"

    kernel: Chosen[Kernel] = option("matern52", "Kernel", "How smooth the output is taken to be.")
    trend: Chosen[Basis] = option("constant", "Trend", "The overall shape under the details.")
    select: None = option(None, "Selection", "None keeps every input.", hidden=True)
    exact: bool = option(
        False, "Pass through the runs", "Reproduce every run exactly instead of estimating noise."
    )
    form: Literal["auto", "radial", "product", "isotropic"] = option(
        "auto",
        "Form",
        "How the inputs combine in the kernel. Auto starts from the kernel's usual form, and "
        "changes from radial to product when the runs clearly prefer it.",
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
    seed: int = seed_option()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.exact and self.nugget:
            raise OptionError("an exact model has no nugget.", ("nugget",))
        if self.length_scales and self.form == "isotropic":
            raise OptionError("use the radial form to fix them.", ("length_scales",))
        return self

    def fit(self, sample: Sample, handle: Handle) -> Process:
        exact = self.exact or self.nugget == 0
        domain = Domain.covering(sample.inputs, sample.x)
        first = first_alike(sample.x[:, np.append(domain.numeric, domain.categorical)])
        _check_runs(sample, first, exact=exact)
        site = (np.cumsum(first == np.arange(len(first))) - 1)[first]

        centre = float(sample.y.mean())
        peak = np.abs(sample.y - centre).max()  # divided out first, lest the squares overflow
        scale = float(peak * ((sample.y - centre) / peak).std())
        with np.errstate(over="ignore"):
            variances = None if sample.variances is None else sample.variances / scale / scale
        if variances is not None and variances.max() > 1e12:
            raise InputError(
                f"The noise variances of '{sample.output}' dwarf it: check their units."
            )
        sites = Sites.gather(domain.points(sample.x), (sample.y - centre) / scale, site, variances)
        trend = Trend.supported_by(sites.points, self.trend, domain)
        if len(sites) + min(sites.replicates, 1) < len(trend) + 2:
            raise InputError(
                f"Too few runs: '{sample.output}' has {wording.count(len(sites), 'distinct run')}, "
                f"and kriging with a {self.trend.name} trend needs at least "
                f"{len(trend.all_names(domain)) + 2}."
            )

        def watch(problem: Problem, best: Solution | None) -> None:
            handle.check()
            if best:
                handle.publish(lambda: _snapshot(sample.output, domain, problem, best))

        layout = self._layout(domain, sites, exact=exact)
        radial_by_default = self.form == "auto" and layout.form == "radial"
        may_change = radial_by_default and layout.inputs > 1 and not layout.shapes
        search = Search(self.optimiser, exact, may_change, self.seed, watch)
        with threads.blas(spread=len(sites) >= _SPREAD_FROM):
            found = search.run(Problem(sites, trend, layout, self.estimation))
        if found is None:
            raise InputError(
                f"'{sample.output}' cannot be fitted with these options: some runs are too close "
                "together for their outputs. Let the noise and the length scales be estimated, or "
                "choose a rougher kernel."
            )
        watch(found.problem, found.solution)  # the last search need not have been the best
        return Process(
            domain=domain,
            centre=centre,
            scale=scale,
            problem=found.problem,
            solution=found.solution,
            precision=found.precision,
            site=site,
            y=sample.y,
            variances=sample.variances,
            fingerprint=fingerprint(found.problem, found.solution),
            calibrated=self.intervals == "calibrated",
            notices=tuple(_notices(self, sample, first, domain, found)),
        )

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
        if sites.known_noise and (exact or self.nugget):
            raise InputError("Known noise variances leave no place for 'exact' or a nugget.")
        rho = None
        if self.length_scales:
            rho = tuple(domain.span / _per_input("length_scales", self.length_scales, domain))
        return Layout(
            kernel=kernel,
            form=form if inputs else "radial",
            inputs=inputs,
            level_counts=tuple(len(factor.levels) for factor in domain.factors),
            level_model=self.levels,
            known_noise=sites.known_noise,
            fixed_rho=rho,
            fixed_tau=0.0 if exact else self.nugget,
        )


def _per_input(name: str, values: Sequence[float], domain: Domain) -> Array:
    """From one value, or one for each numeric input, to one for each of those that vary."""
    numeric = [at for at, each in enumerate(domain.inputs) if not each.levels]
    if len(values) not in (1, len(numeric)):
        raise InputError(f"{name}: give 1 value or {len(numeric)}, not {len(values)}.")
    return np.broadcast_to(values, len(numeric))[np.isin(numeric, domain.numeric)]


def _check_runs(sample: Sample, first: Integers, *, exact: bool) -> None:
    distinct = np.count_nonzero(first == np.arange(len(first)))
    if distinct > MOST_SITES:
        raise InputError(
            f"'{sample.output}' has {distinct:,} distinct runs, and kriging takes at most "
            f"{MOST_SITES:,}. Fit a part of them, and keep the rest as a test table."
        )
    if distinct == 1:
        raise InputError(f"No input varies over the runs of '{sample.output}'.")
    if exact and len(conflicts := np.flatnonzero(sample.y != sample.y[first])):
        groups = (sample.rows[first == each] for each in np.unique(first[conflicts])[:5])
        raise InputError(
            f"No model can pass through every run of '{sample.output}': the same inputs give "
            f"different values in {'; '.join(map(wording.rows, groups))}. Let the noise be "
            "estimated, or remove these runs."
        )


def _snapshot(output: str, domain: Domain, problem: Problem, best: Solution) -> Snapshot:
    lengths = (1 / problem.layout.rho(best.parameters)).tolist()
    named = dict(zip(domain.numeric_names, lengths, strict=True))
    return Snapshot(output, best.criterion / problem.freedom, named)


def _notices(
    recipe: KrigingRecipe, sample: Sample, first: Integers, domain: Domain, found: Found
) -> Iterator[str]:
    sites, trend = found.problem.sites, found.problem.trend
    used = {*domain.numeric.tolist(), *domain.categorical.tolist()}
    if idle := [each.name for at, each in enumerate(sample.inputs) if at not in used]:
        yield f"constant over the runs, and so not used: {wording.listing(idle)}."
    for position, factor in zip(domain.categorical, domain.factors, strict=True):
        runs = np.bincount(sample.x[:, position].astype(int), minlength=len(factor.levels))
        if absent := [level for level, n in zip(factor.levels, runs, strict=True) if not n]:
            yield f"no usable run has {factor.name} = {wording.listing(absent)}."
    if len(repeats := sample.rows[first != np.arange(len(first))]):
        fate = "which measure the noise" if sites.replicates else "merged with their twins"
        yield f"{wording.count(len(repeats), 'repeated run')} ({wording.rows(repeats)}), {fate}."
    if len(names := trend.all_names(domain)) > len(trend):
        dropped = wording.listing(name for at, name in enumerate(names) if at not in trend.kept)
        yield f"trend terms that follow from the others were dropped: {dropped}."
    if recipe.intervals == "calibrated" and len(first) < 19:
        yield "calibrated 95% intervals need 19 runs, and with fewer are infinite."
    if len(first) <= len(used) + 1:
        yield f"{len(first)} runs are too few to tell {len(used)} inputs apart."
    if found.solution.jitter > JITTERS[0]:
        yield f"a jitter of {found.solution.jitter:.0e} was needed to factorise the correlations."
    # With levels alone, new cases are replicates, and only the scatter is left unexplained.
    is_by_levels = sites.replicates and not len(domain.numeric)
    if (sites.scatter / sites.replicates if is_by_levels else found.error) > 0.7:
        yield "the model predicts hardly better than the mean."
