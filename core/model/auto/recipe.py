"""The options of Auto, and its way from the runs of one output to an ensemble."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model.auto import account, stacking
from surrolab.core.model.auto.candidate import Candidate
from surrolab.core.model.auto.contest import Contest
from surrolab.core.model.auto.ensemble import Ensemble, Team
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.search import ROUGHLY, Search
from surrolab.core.model.predictor import HOPELESS, NO_BETTER, Recipe, exact_option, robust_option
from surrolab.core.model.scores import q2
from surrolab.core.options import seed_option
from surrolab.core.runs.runs import Sample

# Leave-one-out errors flatter too much to calibrate on with very few sites, or with rather few and
# a large optimism. Folds are cheap there.
_VERY_FEW, _RATHER_FEW, _LARGE_OPTIMISM = 30, 100, 1.2
_FOLDS = 6


class AutoRecipe(Recipe):
    """Chooses the inputs, transforms, kernels and trends, and combines the best models."""

    name: ClassVar[str] = "auto"

    exact: bool = exact_option()
    robust: bool = robust_option()
    seed: int = seed_option()

    def fit(self, sample: Sample, handle: Handle) -> Ensemble:
        ground = Ground.of(sample, exact=self.exact)
        search = Search(lambda *_: handle.check(), self.seed, exact=self.exact, tolerance=ROUGHLY)
        contest = Contest(ground, search, handle)
        weights = contest.run(lambda tried: handle.publish(lambda: account.record(tried, {})))
        if not weights:
            raise InputError(
                f"No model can pass through every run of '{sample.output}': some are too close "
                "together for their outputs. Let the noise be estimated."
            )
        team, trials = _team(weights), account.record(contest.tried, weights)
        handle.publish(lambda: trials)

        left_out = team.at_runs()
        # The errors of the winners of a contest flatter more than those of one model.
        optimism = team.weights @ [stacking.optimism(each) for each in weights]
        deviations = np.sort(optimism**3 * left_out.deviations(sample.y))
        few = _RATHER_FEW if optimism > _LARGE_OPTIMISM else _VERY_FEW
        if _FOLDS <= len(ground.sites) <= few and len(
            held_out := self._held_out(ground, search, handle)
        ):
            deviations = deviations.clip(np.quantile(held_out, np.linspace(0, 1, len(deviations))))
        notices = [*ground.notices(), *contest.notices]
        if q2(sample.y, left_out.mean) < 1 - HOPELESS:
            notices.append(NO_BETTER)
        return Ensemble(team.members, team.weights, deviations, trials, tuple(notices))

    def _held_out(self, ground: Ground, search: Search, handle: Handle) -> Array:
        """The deviations on folds that repeat the whole contest."""
        fold, found = ground.folds(_FOLDS, self.seed), [np.empty(0)]
        for each in range(_FOLDS):
            rest, held = ground.part(fold != each), ground.sample.part(fold == each)
            if np.ptp(rest.sample.y) and (weights := Contest(rest, search, handle).run()):
                noise = True if held.variances is None else held.variances
                found.append(_team(weights).at(held.x, noise).deviations(held.y))
        return np.concatenate(found)


def _team(weights: Mapping[Candidate, float]) -> Team:
    return Team(tuple(each.member for each in weights), np.array(list(weights.values())))
