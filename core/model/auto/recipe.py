"""The options of Auto, and its way from the runs of one output to an ensemble."""

from typing import ClassVar

import numpy as np

from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model.auto import account, audit, stacking
from surrolab.core.model.auto.candidate import team
from surrolab.core.model.auto.contest import Contest
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.search import ROUGHLY, Search
from surrolab.core.model.predictor import (
    HOPELESS,
    NO_BETTER,
    Recipe,
    exact_option,
    robust_option,
    whole_up_to_option,
)
from surrolab.core.model.scores import q2
from surrolab.core.numerics import threads
from surrolab.core.options import seed_option
from surrolab.core.runs.runs import Sample


class AutoRecipe(Recipe):
    """Chooses the inputs, transforms, kernels and trends, and combines the best models."""

    name: ClassVar[str] = "auto"
    draws_its_error: ClassVar[bool] = True

    tries_plugins: ClassVar[bool] = True

    exact: bool = exact_option()
    robust: bool = robust_option()
    whole_up_to: int = whole_up_to_option()
    seed: int = seed_option()

    @property
    def chooses(self) -> bool:
        return True

    @property
    def joins_fields(self) -> bool:
        return not (self.exact or self.robust)

    def fit(self, sample: Sample, handle: Handle) -> Ensemble:
        ground = Ground.of(sample, exact=self.exact, merge_near=not self.exact)
        search = Search(lambda *_: handle.check(), self.seed, exact=self.exact, tolerance=ROUGHLY)
        contest = Contest(ground, search, handle)
        weights = contest.run(lambda tried: handle.publish(lambda: account.record(tried, {})))
        if not weights:
            raise InputError(
                f"No model can pass through every run of '{sample.output}': some are too close "
                "together for their outputs. Let the noise be estimated."
            )
        optimism = sum(share * stacking.optimism(each) for each, share in weights.items())
        with threads.blas():
            checked = (
                audit.run(ground, search, handle) if audit.is_needed(ground, optimism) else None
            )
            if checked:
                weights = audit.joined(contest.parties(weights), checked.shares)
        handle.show(trials := account.record(contest.tried, weights))

        chosen = team(weights)
        left_out = chosen.at_runs()
        # The winners of a contest flatter more than one model does. The cube is by measurement.
        deviations = np.sort(
            checked.deviations if checked else optimism**3 * left_out.deviations(sample.y)
        )
        notices = [*ground.notices(), *contest.notices]
        if (checked.q2 if checked else q2(sample.y, left_out.mean)) < 1 - HOPELESS:
            notices.append(NO_BETTER)
        return Ensemble(chosen.members, chosen.weights, deviations, trials, tuple(notices))
