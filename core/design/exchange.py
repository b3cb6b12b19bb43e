"""The search for the best rows of a model matrix: Fedorov's exchange, in rounds.

A round rates every swap, and then walks among the most promising runs and candidates alone, which
costs a small part of it. The best design of all rounds is polished until no swap improves it.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from surrolab.core.arrays import Integers
from surrolab.core.design.problem import Problem
from surrolab.core.design.swaps import LEAST_MERIT, Survey, Walk
from surrolab.core.handle import Handle

_PLACES, _ENTRANTS = 150, 240  # the runs and the candidates in a walk, at most
_STEPS = 50  # of a walk, at least
_PATIENCE = 2  # rounds with no gain, before another start
_GAIN = 1e-5  # a merit under it may be rounding error
_ROUND_WORK = 2e10  # multiplications to spend on rounds
_TRIAL_WORK = 2e10  # and on a criterion that must be tried swap by swap


class Search:
    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        handle: Handle,
        watch: Callable[[Integers], None] = lambda _: None,
    ) -> None:
        """`watch` is shown the best rows so far, after each round."""
        self._problem, self._rng, self._handle, self._watch = problem, rng, handle, watch
        self._best, self._least = np.empty(0, dtype=np.intp), math.inf

    def run(self, runs: int, effort: float) -> Integers:
        problem = self._problem
        if not runs or (runs == problem.free and not problem.repeats):
            return np.arange(runs)
        total, terms = problem.candidates.shape
        affordable = max(_ROUND_WORK / (total * (terms + 100) * (terms + runs)), 4)
        wanted = np.clip(runs * total / 14_000, 8, 16)
        if problem.criterion.guide(np.eye(terms), problem.candidates) is not None:
            wanted *= 5  # a trace has many more local optima than the determinant
        rounds = math.ceil(effort * min(wanted, affordable))
        self._handle.begin("Exchanging runs", rounds + 1)
        for _, rows in zip(range(rounds), self._rounds(runs), strict=False):
            self._offer(rows)
            self._handle.advance()
        if problem.criterion.follows_guide:
            self._polish(max(3 * rounds, 10))
        else:
            self._follow_guide(2 * rounds)
            self._try_swaps(effort)
        self._handle.advance()
        return np.sort(self._best)

    def _offer(self, rows: Integers) -> bool:
        self._handle.check()
        loss = self._problem.loss(rows)
        if is_better := loss < self._least or not len(self._best):
            self._best, self._least = rows, loss
        self._watch(self._best)
        return is_better

    def _rounds(self, runs: int) -> Iterator[Integers]:
        problem = self._problem
        while True:
            favour = self._rng.uniform(0.7, 1, len(problem.candidates))
            rows, idle = problem.grown(self._best[:0], runs, self._handle, favour), 0
            self._offer(rows)
            while idle < _PATIENCE:
                least = self._least
                survey = problem.survey(rows, guided=problem.criterion.follows_guide)
                best, rows = self._walk(survey, max(_STEPS, min(runs, _PLACES)))
                yield best
                idle = 0 if self._least < least else idle + 1

    def _walk(self, survey: Survey, steps: int) -> tuple[Integers, Integers]:
        """The best design on the way, and the last."""
        places, entrants = survey.promising(_PLACES, _ENTRANTS, self._handle)
        best, last = survey.rows.copy(), survey.rows.copy()
        if len(entrants):
            best[places], last[places] = Walk(survey, places, entrants).take(steps, self._rng)
        return best, last

    def _polish(self, most: int) -> None:
        """Single exchanges until they stall, then a double one, and so on."""
        for _ in range(most):
            survey = self._problem.survey(self._best)
            if not self._offer(
                self._walk(survey, max(_STEPS, min(len(self._best), _PLACES)) // 2)[0]
            ):
                places, entrants, merit = survey.best_pair()
                if not (merit > _GAIN and self._offer(self._with(places, entrants))):
                    return

    def _follow_guide(self, walks: int) -> None:
        """In short walks, since the guide only holds nearby."""
        rows = self._best
        for _ in range(walks):
            rows = self._walk(self._problem.survey(rows), 1 + len(rows) // 100)[1]
            self._offer(rows)

    def _try_swaps(self, effort: float) -> None:
        problem = self._problem
        cost = problem.candidates.size * problem.candidates.shape[1]
        trials = math.ceil(effort * min(_TRIAL_WORK / cost, 3000))
        start = self._best
        while trials > 0:
            rows, loss, is_moving = start, problem.loss(start), True
            while is_moving and trials > 0:
                is_moving = False
                for tried in self._promising(rows, trials):
                    self._handle.check()
                    trials -= 1
                    if is_moving := (found := problem.loss(tried)) < loss - 1e-12 * abs(loss):
                        rows, loss = tried, found
                        self._offer(rows)
                        break
            favour = self._rng.random(len(problem.candidates)) ** 2 + 0.01
            start, trials = problem.grown(rows[:0], len(rows), self._handle, favour), trials - 20

    def _promising(self, rows: Integers, most: int) -> Iterator[Integers]:
        """Designs that are one swap away, the most favoured first."""
        survey = self._problem.survey(rows)
        entrants = survey.promising(0, _ENTRANTS, self._handle)[1]
        merits = survey.merits(entrants)
        for at in np.argsort(-merits, axis=None)[:most]:
            place, entrant = divmod(at, len(entrants))
            if merits[place, entrant] > LEAST_MERIT:
                yield self._with(place, entrants[entrant], rows)

    def _with(self, places: Integers, entrants: Integers, rows: Integers | None = None) -> Integers:
        rows = (self._best if rows is None else rows).copy()
        rows[places] = entrants
        return rows
