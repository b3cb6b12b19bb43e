"""Steps 1 to 4 of Gauchi, Lehuta and Mahévas (2010): candidates, model, bound and exact design."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.design.coding import Coding
from surrolab.core.design.exchange import Search
from surrolab.core.design.grid import Grid
from surrolab.core.design.method import Brief, Method, Picks, grid_option
from surrolab.core.design.plan import SHARES, Appraisal
from surrolab.core.design.problem import Problem
from surrolab.core.design.regression import Regression, Yardstick
from surrolab.core.design.terms import (
    MOST_CELLS,
    check_size,
    only_option,
    terms_option,
    without_option,
)
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis, Criterion
from surrolab.core.handle import Handle
from surrolab.core.inputs import sampling
from surrolab.core.options import Chosen, Several, option
from surrolab.core.runs.table import Table

_LEAST_CANDIDATES = 4000
_CANDIDATES_A_RUN = 8
_SHARE_OF_A_LEVEL = 0.02  # at least, however rare it is
_SIZES = 10  # at which the efficiency is given


class Optimal(Method):
    """For a polynomial or PLS: the runs that determine its terms best. They crowd the bounds."""

    name: ClassVar[str] = "optimal"
    title: ClassVar[str] = "An optimal design"

    terms: Chosen[Basis] = terms_option()
    criterion: Chosen[Criterion] = option("D", "Criterion", "What makes a design the best.")
    grid: int | None = grid_option("none")
    repeats: bool = option(
        False, "Allow repeats", "Let a run be made more than once, if the simulator is noisy."
    )
    only: Several[str] = only_option()
    without: Several[str] = without_option()
    precision: float = option(
        0.999,
        "Precision",
        "The efficiency to which the bound is found.",
        expert=True,
        ge=0.99,
        lt=1,
    )

    def pick(self, brief: Brief, handle: Handle) -> Picks:
        terms = Coding(brief.space, self.terms, self.only, self.without)
        candidates = self._candidates(brief, terms)
        handle.begin("Building the model", 0)
        points, made = np.vstack([candidates, brief.made]), len(brief.made)
        regression = Regression(terms.matrix(points, rounded=brief.own is not None), terms.names)
        _check_support(regression, terms, brief)
        brief.notices.extend([*terms.notices, *regression.notices])

        main = sum(each.is_main for each in terms.chosen)
        problem = regression.problem(self.criterion, made, main, repeats=self.repeats)
        runs = _suggested(problem) if brief.runs is None else brief.runs
        problem.check(runs)
        yardstick, climb = Yardstick(regression, made, self.precision, handle), list[float]()

        def watch(rows: Integers) -> None:
            climb.append(yardstick.efficiency(rows))
            handle.publish(lambda: np.array(climb))

        rows = Search(problem, brief.rng, handle, watch).run(runs, brief.effort)
        brief.notices.extend(problem.notices(rows))
        determined = yardstick.determines(rows)
        variances = yardstick.variances(rows) if determined == len(regression) else np.empty(0)
        appraisal = Appraisal(
            terms=_listed(terms, regression),
            rank=len(regression),
            determined=determined,
            bound=yardstick.bound,
            weights=np.sort(yardstick.weights[yardstick.weights > 0])[::-1],
            efficiency=yardstick.efficiency(rows),
            g_efficiency=len(variances) and len(regression) / (runs + made) / variances.max(),
            variances=np.quantile(variances, SHARES) if len(variances) else variances,
            climb=np.array(climb),
            sizes=_by_size(problem, yardstick, rows, handle),
        )
        # In a random order, so that a drifting or interrupted batch favours no part of the study.
        return Picks(candidates[brief.rng.permutation(rows)], candidates, appraisal)

    def _candidates(self, brief: Brief, terms: Coding) -> Array:
        if brief.own is not None:
            if self.grid:
                raise InputError("Give a grid or a table of candidates, not both.")
            return brief.fresh(brief.own, repeats=self.repeats)
        usual = max(_LEAST_CANDIDATES, _CANDIDATES_A_RUN * max(brief.runs or 0, len(terms.chosen)))
        count = brief.candidates or min(usual, MOST_CELLS // len(terms.chosen) - len(brief.made))
        check_size(count + len(brief.made), len(terms.chosen))
        if self.grid:
            x = Grid(brief.space, self.grid).some(count, brief.rng)
            x = brief.fresh(x, repeats=self.repeats)[:count]
        else:
            space = brief.space.with_every_level(_SHARE_OF_A_LEVEL)
            x = brief.topped_up(sampling.draw(space, count, brief.rng), repeats=self.repeats)
        if not len(x) + len(brief.made):
            raise InputError("No point of the grid obeys the constraints. Take a finer one.")
        if len(x) < (brief.candidates or 0):
            brief.notices.append(f"Only {wording.count(len(x), 'distinct candidate')} were found.")
        return x


def _check_support(regression: Regression, terms: Coding, brief: Brief) -> None:
    """An effect may follow from the others by its nature, but not for want of candidates."""

    def effects(found: Regression) -> dict[str, None]:
        return dict.fromkeys(terms.chosen[at].effect for at in found.kept)

    kept = effects(regression)
    if all(each.effect in kept for each in terms.chosen):
        return
    if brief.own is not None and not regression.is_saturated:  # a table has ties of its own
        return
    free = brief.space.changed(constraints=(), correlations=()).with_every_level(1)
    x = sampling.draw(free, 2 * len(terms.chosen) + 200, np.random.default_rng(0))
    ideal = Regression(terms.matrix(x), regression.names)
    if len(ideal) > len(regression) and (lost := [e for e in effects(ideal) if e not in kept]):
        remedy = "Leave that out of the model, or allow more points."
        if brief.candidates == len(regression):
            remedy = f"{brief.candidates:,} candidates are too few: ask for several times as many."
        raise regression.unsupported(lost, len(ideal), remedy)


def _suggested(problem: Problem) -> int:
    """Half as many again as are needed leaves enough to judge the fit by."""
    wanted = problem.least + max(((problem.least or len(problem.whiten)) + 1) // 2, 4)
    return wanted if problem.repeats else max(min(wanted, problem.free), 1)


def _listed(terms: Coding, regression: Regression) -> Table:
    frame = pd.DataFrame({"term": terms.names, "effect": [e.effect for e in terms.chosen]})
    return Table.of(frame.assign(dropped=[regression.reasons.get(at, "") for at in frame.index]))


def _by_size(problem: Problem, yardstick: Yardstick, rows: Integers, handle: Handle) -> Table:
    """From the design, by taking runs away or adding them, one at a time."""
    problem = replace(problem, held=problem.candidates[problem.free :])  # with no prior
    made, terms = problem.held.shape
    most = max(3 * terms - made, (3 * len(rows) + made) // 2, problem.least + 4)
    most = most if problem.repeats and problem.free else min(most, problem.free)
    sizes = np.linspace(problem.least, most, _SIZES).round().astype(int)
    # One that is next to the design's own would only crowd the plot.
    sizes = np.unique(sizes[np.abs(sizes - len(rows)) > (most - problem.least) / _SIZES / 2])
    handle.begin("Trying other sizes", len(sizes))
    designs, fewer, more = {len(rows): rows}, rows, rows
    for size in sizes[sizes < len(rows)][::-1] if yardstick.efficiency(rows) else ():
        fewer = problem.shrunk(fewer, size, handle)
        designs[len(fewer)] = fewer
        handle.advance()
    for size in sizes[sizes > len(rows)]:
        more = designs[size] = problem.grown(more, size, handle)
        handle.advance()
    found = [(made + size, yardstick.efficiency(designs[size])) for size in sorted(designs)]
    return Table.of(pd.DataFrame(found, columns=["runs", "efficiency"]))
