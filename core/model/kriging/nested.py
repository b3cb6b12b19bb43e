"""Marrel's (2005) nested selection: the inputs of the covariance by Q², of the trend by AICC.

Written plainly, it is (d + 7) cold fits for each of d sizes of the covariance. Here every fit
resumes from the one of the size before, and one factorisation gives the AICC of all the trends.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, Protocol

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.handle import Handle
from surrolab.core.model import folds
from surrolab.core.model.folds import FOLDS
from surrolab.core.model.kriging import ranking
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.layout import Layout
from surrolab.core.model.kriging.likelihood import Estimation, Likelihood, Problem
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.search import ROUGHLY, Found, Search, better
from surrolab.core.model.kriging.selection import Selection
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.scores import q2
from surrolab.core.numerics import lapack, threads

_LEAST_SITES = 8
_GOOD = 0.1  # a leave-one-out error
_MOST_FITS = 3  # of one trend, so that the alternation ends


class Settings(Protocol):
    @property
    def trend(self) -> Basis: ...
    @property
    def estimation(self) -> Estimation: ...
    @property
    def ranking(self) -> ranking.Ranking: ...
    @property
    def aicc(self) -> Literal["full", "marrel"]: ...
    @property
    def inner(self) -> Literal["folds", "leave-one-out"]: ...


class _Step(NamedTuple):
    found: Found
    trend_size: int


class Nested:
    def __init__(
        self, ground: Ground, settings: Settings, layout: Layout, search: Search, handle: Handle
    ) -> None:
        sample = ground.sample
        if (
            distinct := len(np.unique(folds.twins(sample.inputs, sample.x, sample.y)))
        ) < _LEAST_SITES:
            raise InputError(
                f"Too few runs: '{sample.output}' has {distinct} distinct ones, "
                f"and a selection needs {_LEAST_SITES}."
            )
        self._ground, self._settings, self._layout = ground, settings, layout
        self._final, self._handle = search, handle
        self._search = replace(search, optimiser="newton", tolerance=ROUGHLY)
        self._basis = settings.trend
        if self._basis.name == "constant":
            self._basis = Basis.choose("linear")
        self._order = self._ranked()

        self._fold = folds.of_sample(ground.sample, FOLDS, search.seed)
        self._parts = [ground.part(self._fold != each) for each in range(FOLDS)]
        self._trends = list(self._affordable_trends())

    def run(self, *, may_change_form: bool) -> tuple[Found | None, Selection]:
        ground, steps = self._ground, list[_Step]()
        selection = Selection(ground.sample.output, tuple(ground.domain.names(self._order)), (), ())
        of_trends: dict[int, Found] = {}
        of_folds: list[Found | None] = [None] * FOLDS
        for size in range(1, len(self._order) + 1):
            layout = replace(self._layout, reads=ground.domain.subset(self._order[:size]))
            latest = steps[-1].trend_size if steps else 0
            steps.append(step := self._with_best_trend(layout, latest, of_trends))
            score = 1 - step.found.error
            if self._settings.inner == "folds":
                score = self._cross_validated(step, of_folds)
            selection = replace(
                selection,
                q2=(*selection.q2, score),
                trend_sizes=(*selection.trend_sizes, step.trend_size),
            )
            self._handle.show(selection)
        best = steps[selection.best].found
        problem = replace(best.problem, estimation=self._settings.estimation)
        found = better(
            self._fit(problem, best), self._search.run(problem, may_change_form=may_change_form)
        )
        return found and self._final.resume(found.problem, found), selection

    def _ranked(self) -> Integers:
        ground = self._ground
        if self._settings.ranking == "hsic":
            return ranking.by_hsic(ranking.hsic(ground, self._search.seed, self._handle))
        if self._settings.ranking == "correlation":
            return ranking.by_correlation(ground)
        flat = self._trend(ground, np.arange(0))
        form = "radial" if self._layout.form == "isotropic" else self._layout.form
        problem = Problem(
            ground.sites, flat, replace(self._layout, form=form), self._settings.estimation
        )
        return ranking.by_length_scales(ground, self._fit(problem, None))

    def _trend(self, ground: Ground, inputs: Integers) -> Trend:
        reads = ground.domain.subset(inputs)
        return Trend.supported_by(ground.sites.points, self._basis, ground.domain, reads)

    def _affordable_trends(self) -> Iterator[Trend]:
        """With 0, 1, 2… inputs, for as long as every fold has runs to spare."""
        runs = min(len(part.sites) + part.sites.replicates for part in self._parts)
        for size in range(len(self._order) + 1):
            trend = self._trend(self._ground, self._order[:size])
            if size and len(trend) > runs - 3:
                return
            yield trend

    def _fit(self, problem: Problem, earlier: Found | None, enough: float = math.inf) -> Found:
        """From `earlier`, and from cold starts too unless its error is small `enough`.

        A fit that explained little is a poor guide to the scale of a new input.
        """
        found = self._search.resume(problem, earlier) if earlier else None
        if not found or found.error > enough:
            found = better(found, self._search.run(problem))
        elif found.is_all_noise:
            found = better(found, self._search.start_afresh(problem))
        assert found, "a free nugget makes R positive definite"
        return self._search.with_overlooked_inputs(found) if found.is_poor else found

    def _with_best_trend(self, layout: Layout, latest: int, earlier: dict[int, Found]) -> _Step:
        """Alternates between the trend that suits some θ best, and the θ that suits this trend.

        θ adapts to its trend, and so favours it: the two extreme trends are always fitted too,
        and so are the neighbours of the best. `earlier` holds the last fit of each trend, and is
        kept up to date; `latest` is the size that was best with an input less.
        """
        sizes = range(len(self._trends))
        scores, fitted = np.full(len(sizes), np.inf), Counter[int]()
        sources: list[Found | None] = [None] * len(sizes)  # whose θ gave each score

        def fit(size: int, start: Found | None) -> None:
            problem = Problem(self._ground.sites, self._trends[size], layout, "ml")
            found = self._fit(problem, start, math.inf if fitted else _GOOD)
            fitted[size] += 1
            for each, score in enumerate(self._aicc_of_each_trend(found, size)):
                is_own = each == size and (score < scores[size] or start is sources[size])
                is_a_lead = score < scores[each] - ROUGHLY and fitted[each] < _MOST_FITS
                if is_own or is_a_lead or not sources[each]:
                    scores[each], sources[each] = score, found
            earlier[size] = found

        for size in dict.fromkeys([latest, 0, sizes[-1]]):
            fit(size, earlier.get(size, sources[size]))
        while True:
            source = sources[best := int(scores.argmin())]
            assert source
            if source.problem.trend is not self._trends[best]:
                fit(best, source)
            elif near := {best - 1, best + 1}.intersection(sizes) - fitted.keys():
                fit(min(near), source)
            else:
                earlier[best] = source
                return _Step(source, best)

    def _aicc_of_each_trend(self, found: Found, fitted: int) -> Array:
        """At a fixed θ, ln|R| is shared, and a trend's S is a least squares on whitened runs."""
        problem, parameters = found.problem, found.solution.parameters
        sites, layout = problem.sites, problem.layout
        likelihood = Likelihood(problem, with_slopes=False)
        likelihood.value(parameters)
        cholesky = likelihood.factors.cholesky
        y = lapack.solve(cholesky, sites.y[None].copy())[0]
        squares = np.empty(len(self._trends))
        for size, trend in enumerate(self._trends):
            terms = np.linalg.qr(lapack.solve(cholesky, trend.terms(sites.points)).T)[0]
            squares[size] = np.square(y - terms @ (y @ terms)).sum()
        squares += sites.scatter / math.exp(parameters[-1]) + 1e-20 * len(sites)

        n, variance = problem.freedom, found.solution.variance
        own = squares[fitted]
        worse = (squares - own) / variance if sites.known_noise else n * np.log(squares / own)
        if self._settings.aicc == "marrel":
            k = np.arange(len(squares)) + len(layout.reads) + 1
        else:
            free = np.count_nonzero(layout.low < layout.high) + (not sites.known_noise)
            k = np.array([len(trend) for trend in self._trends]) + free
        with np.errstate(divide="ignore"):
            return found.solution.criterion + worse + 2 * n * k / (n - k - 1).clip(0)

    def _cross_validated(self, step: _Step, fits: list[Found | None]) -> float:
        """Each fold resumes from its own earlier fit, so the held-out runs never touch its θ."""
        sample, predictions = self._ground.sample, np.empty(len(self._fold))

        def predict(fold: int) -> None:
            part, held = self._parts[fold], self._fold == fold
            trend = self._trend(part, self._order[: step.trend_size])
            problem = Problem(
                part.sites, trend, step.found.problem.layout, self._settings.estimation
            )
            found = fits[fold] = self._fit(problem, fits[fold], max(2 * step.found.error, _GOOD))
            predictions[held] = Process.of(part, found).mean(sample.x[held])

        threads.fits_side_by_side(predict, range(FOLDS), len(self._ground.sites), self._handle)
        return q2(sample.y, predictions)
