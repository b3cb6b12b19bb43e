"""The options of a PLS model, and its fit."""

import hashlib
import threading
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.design.terms import MOST_CELLS, only_option, terms_option, without_option
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.handle import Handle
from surrolab.core.model import folds
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.pls.components import Rule, RuleName
from surrolab.core.model.pls.expansion import Columns, Products
from surrolab.core.model.pls.fitting import Fit, Fitter, Select, least_squares_error
from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.pls.splines import MOST_KNOTS, Splines
from surrolab.core.model.pls.standard import Standard
from surrolab.core.model.predictor import Recipe, Scale, refuse_known_noise
from surrolab.core.numerics import threads
from surrolab.core.options import Chosen, Several, option, seed_option
from surrolab.core.runs.columns import varies
from surrolab.core.runs.runs import Sample

_EXACT = 1e-20  # an error that is only rounding
_Trial = tuple[Products | Splines, Columns, Fit]


class PLSRecipe(Recipe):
    """A polynomial fitted by PLS, for inputs that are tied or categorical, and for SI-VIP."""

    name: ClassVar[str] = "pls"
    takes_gaps: ClassVar[bool] = True

    terms: Chosen[Basis] = terms_option()
    select: Select | None = option(
        "bq",
        "Select terms",
        "bq drops the weakest term again and again; forward takes those that are significant.",
    )
    splines: bool = option(
        False,
        "Splines (nonlinear PLS)",
        "Let each input act through a free curve, and each pair through a free surface.",
    )
    components: int | None = option(
        None, "Components", "If not given, the rule chooses.", ge=1, le=1000
    )
    rule: Literal["auto", RuleName] = option(
        "auto",
        "Rule",
        "For the components and the selection: Wold's Q²cum, Q2G, or Lazraq's test with Q2G. auto "
        "is Q²cum, unless Q2G predicts far better.",
        expert=True,
    )
    joint: bool = option(
        False, "Shared components", "Fit all outputs on the same components (PLS2).", expert=True
    )
    only: Several[str] = only_option()
    without: Several[str] = without_option()
    tolerance: float = option(
        0.005,
        "Tolerance",
        "bq keeps the fewest terms that come this close to the best criterion.",
        expert=True,
        ge=0,
        lt=1,
    )
    quick: bool = option(
        False, "Quick selection", "Drop a tenth of the terms at once, down to 100.", expert=True
    )
    knots: int | None = option(
        None, "Knots", "Of each spline. If not given, folds choose.", expert=True, ge=0, le=20
    )
    centre: bool = option(
        True,
        "Centre before multiplying",
        "Off, as in older programs, products take a share of their factors' indices.",
        expert=True,
    )
    seed: int = seed_option()

    @property
    def chooses(self) -> bool:
        return True

    @property
    def remedy(self) -> str:
        if self.splines:
            return "The model auto may follow this output better."
        return "Add runs; or if no polynomial can follow this output, try splines, or auto."

    def fit(self, sample: Sample, handle: Handle) -> Latent:
        refuse_known_noise(self, sample)
        if self.splines and (self.only or self.without):
            raise InputError("Splines take no choice of terms, but for degree 1: no pairs.")
        if self.knots is not None and not self.splines:
            raise InputError("knots: only splines have any.")
        outputs, place, scale = self._outputs(sample)
        domain = Domain.covering(sample.inputs, sample.x)
        if len(outputs) == 1:
            expansion, columns, fit = self._best(domain, sample, outputs, handle)
        else:  # each output asks for the same fit
            numbers = hashlib.sha256(sample.x.tobytes() + outputs.tobytes()).digest()
            lock, shared = _shared((self, sample.inputs, numbers))
            with lock:
                shared[:] = shared or [self._best(domain, sample, outputs, handle)]
            expansion, columns, fit = shared[0]
        terms, term = np.unique(columns.term[fit.kept], return_inverse=True)
        return Latent(
            expansion=expansion,
            which=columns.which[fit.kept],
            term=term,
            names=tuple(columns.names[at] for at in terms),
            involves=columns.involves[terms],
            offered=len(columns.names),
            standard=fit.standard,
            components=fit.components,
            outputs=outputs,
            place=place,
            scale=scale,
            errors=fit.errors[place],
            pruning=fit.pruning and replace(fit.pruning, output=sample.output),
            notices=tuple(_notices(domain, sample, self.components, fit)),
        )

    def _best(self, domain: Domain, sample: Sample, outputs: Array, handle: Handle) -> _Trial:
        """Of the expansions, by their errors on the inner folds."""
        fitter = Fitter(
            rule=Rule("q2cum" if self.rule == "auto" else self.rule, self.components),
            select=self.select,
            tolerance=self.tolerance,
            is_quick=self.quick,
            name=sample.output,
            outputs=outputs,
            fold=folds.of_sample(sample, folds.FOLDS, self.seed),
            handle=handle,
        )
        trials, errors = list[_Trial](), list[float]()
        with threads.blas():
            for expansion, columns in self._expansions(domain, sample.x):
                fit = fitter.fit(expansion.lines(sample.x, columns.which), columns)
                if self.rule == "auto" and not (self.components or self.splines):
                    fit = _rescued(fitter, expansion.lines(sample.x, columns.which), columns, fit)
                trials.append((expansion, columns, fit))
                errors.append(fit.error)
                if min(errors[-2:]) > min(errors):  # two more knots have not helped
                    break
        return trials[errors.index(min(errors))]

    def _outputs(self, sample: Sample) -> tuple[Array, int, Scale]:
        """F, the place of the sample's own output in it, and its scale."""
        lines, place = sample.y[None], 0
        if self.joint and sample.every is not None:
            lines, place = sample.every[sample.rows].T, sample.place
            is_varying = varies(np.fmin.reduce(lines, axis=1), np.fmax.reduce(lines, axis=1))
            lines, place = lines[is_varying], int(is_varying[:place].sum())
        scales = []
        for line in lines:
            scale = Scale.of(known := line[~np.isnan(line)])
            scales.append(replace(scale, unit=scale.unit * (1 - 1 / len(known)) ** -0.5))
        return np.array(list(map(Scale.forward, scales, lines))), place, scales[place]

    def _expansions(self, domain: Domain, x: Array) -> Iterator[tuple[Products | Splines, Columns]]:
        if not self.splines:
            products = Products.over(domain, x, self.terms, centred=self.centre)
            yield products, products.columns(x, self.only, self.without)
            return
        counts = range(MOST_KNOTS + 1) if self.knots is None else [self.knots]
        for count in counts if len(domain.numeric) else [0]:
            splines = Splines.over(domain, x, count, with_pairs=self.terms.per_level() is not None)
            if (width := splines.widths.sum()) * len(x) <= MOST_CELLS:
                yield splines, splines.columns()
            elif count == counts[0]:
                raise InputError(
                    f"The splines would take too much memory: {len(x):,} runs by {width:,} "
                    f"columns, and the limit is {MOST_CELLS:,} cells. Take degree 1."
                )


def _rescued(fitter: Fitter, lines: Array, columns: Columns, fit: Fit) -> Fit:
    """Wold's rule may stop far too soon. Least squares tells whether Q2G is worth a try."""
    Standard.apply(standardised := lines.copy())
    plain = least_squares_error(standardised, fitter.outputs)
    if not plain < fit.error / 2 > _EXACT:
        return fit
    by_q2g = replace(fitter, rule=Rule("q2g", None), handle=fitter.handle.unwatched())
    other = by_q2g.fit(lines, columns)
    # Folds of a few runs cannot determine what all of them do, but leave-one-out can.
    return other if other.error < fit.error / 2 or plain < fit.error / 10 else fit


@lru_cache(maxsize=2 * folds.FOLDS)
def _shared(_job: Hashable) -> tuple[threading.Lock, list[_Trial]]:
    """A place for the result of a job, since models are fitted and validated output by output."""
    return threading.Lock(), []


def _notices(domain: Domain, sample: Sample, asked: int | None, fit: Fit) -> Iterator[str]:
    if (found := len(fit.components)) < (asked or 0):
        yield f"the terms that were kept support at most {wording.count(found, 'component')}."
    if idle := [each.name for at, each in enumerate(domain.inputs) if at not in domain.used]:
        yield f"constant, and so with a coefficient of 0: {wording.listing(idle)}."
    if gaps := int(np.isnan(sample.x).sum()):
        yield f"{wording.count(gaps, 'cell')} of the inputs missing; PLS uses those that are there."
