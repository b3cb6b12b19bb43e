"""One kriging model of a transformed output, and the making of others like it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Basis
from surrolab.core.model.auto.ensemble import Member, Team
from surrolab.core.model.auto.transform import Transform
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.layout import Layout
from surrolab.core.model.kriging.likelihood import Problem
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.search import SHORT, Found, Search
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.scores import q2

_IGNORED = 0.01  # an input's ρ, as a share of the largest


@dataclass(frozen=True, eq=False)
class Candidate:
    transform: Transform
    ground: Ground  # of the transformed output
    found: Found

    @property
    def layout(self) -> Layout:
        return self.found.problem.layout

    @cached_property
    def member(self) -> Member:
        return Member(self.transform, Process.of(self.ground, self.found))

    @cached_property
    def deviance(self) -> float:
        """−2 ln L of the output itself, so that transforms compare."""
        slopes = self.ground.scale.unit * self.transform.stretch(self.ground.sample.y)
        jacobian = 2 * self.found.problem.freedom * float(np.log(slopes).mean())
        return self.found.solution.criterion + jacobian

    @cached_property
    def tuned(self) -> float:
        """How many parameters were tuned to the runs. Those of an ignored input were not."""
        layout, parameters = self.layout, self.found.solution.parameters
        rho, numeric = layout.rho(parameters), layout.shape_slice.stop
        heeded = float(np.mean(rho > _IGNORED * rho.max())) if len(rho) else 0
        return heeded * numeric + len(parameters) - numeric

    @property
    def spent(self) -> float:
        """Degrees of freedom."""
        return self.tuned + len(self.found.problem.trend)

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.tuned

    @cached_property
    def errors(self) -> Array:
        """By leave-one-out, in ranges of the output; NaN where a run alone decides a term."""
        observed = self.transform.back(self.ground.sample.y)
        predicted = self.member.centre(self.member.process.left_out_law().mean)
        return (observed - predicted) / self.transform.span

    @cached_property
    def q2(self) -> float:
        observed = self.transform.back(self.ground.sample.y)
        return q2(observed, observed - self.errors * self.transform.span)


def best(first: Candidate, *others: Candidate | None) -> Candidate:
    return min(filter(None, (first, *others)), key=lambda each: each.aic)


def team(weights: Mapping[Candidate, float]) -> Team:
    return Team(tuple(each.member for each in weights), np.array(list(weights.values())))


@dataclass(frozen=True)
class Workshop:
    """Fits candidates to one set of runs. It answers None where R was singular throughout."""

    ground: Ground
    search: Search
    _transformed: dict[float, tuple[Transform, Ground]] = field(default_factory=dict)

    def plain(self) -> Candidate | None:
        """The model that kriging makes by default."""
        layout = Layout.usual(self.ground.domain, known_noise=self.ground.sites.known_noise)
        transform, ground = self._bent(0)
        problem = self._problem(ground, self.trend(Basis.choose("constant"), layout), layout)
        found = self.search.run(problem, may_change_form=True)
        return Candidate(transform, ground, found) if found else None

    def vary(
        self,
        like: Candidate,
        *,
        bend: float | None = None,
        trend: Trend | None = None,
        steps: int | None = SHORT,
        **layout: Any,
    ) -> Candidate | None:
        """With these changes. It resumes for so many `steps`, or with None searches afresh."""
        transform, ground = self._bent(like.transform.bend if bend is None else bend)
        trend = trend or like.found.problem.trend
        problem = self._problem(ground, trend, replace(like.layout, **layout))
        found = (
            self.search.resume(problem, like.found, steps) if steps else self.search.run(problem)
        )
        return Candidate(transform, ground, found) if found else None

    def trend(self, basis: Basis, layout: Layout) -> Trend:
        return Trend.supported_by(self.ground.sites.points, basis, self.ground.domain, layout.reads)

    def _problem(self, ground: Ground, trend: Trend, layout: Layout) -> Problem:
        layout = replace(layout, fixed_tau=0.0 if self.search.exact else None)
        return Problem(ground.sites, trend, layout, "penalised")

    def _bent(self, bend: float) -> tuple[Transform, Ground]:
        if bend not in self._transformed:
            sample = self.ground.sample
            transform, variances = Transform.over(sample.y, bend), sample.variances
            g = transform.forward(sample.y)
            if variances is not None:
                variances = transform.variances(g, variances)
            self._transformed[bend] = transform, self.ground.with_output(g, variances)
        return self._transformed[bend]
