"""A check of the whole contest on folds, where the runs are too few to trust its own scores.

With many inputs and few runs, some model fits any noise, and wins. So the winners are weighed
against two models that were not chosen, on runs that none of them has seen.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.model import folds
from surrolab.core.model.auto import stacking
from surrolab.core.model.auto.candidate import Candidate, team
from surrolab.core.model.auto.contest import Contest
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.search import Search
from surrolab.core.model.scores import q2

_VERY_FEW, _RATHER_FEW = 30, 120  # sites; folds are cheap up to there
_SITES_PER_INPUT = 10
_LARGE_OPTIMISM = 1.2

Weights = Mapping[Candidate, float]


class Audit(NamedTuple):
    shares: Array  # of the `Contest.parties`
    deviations: Array  # the |z| of the held-out runs, under those shares
    q2: float


def is_needed(ground: Ground, optimism: float) -> bool:
    sites = len(ground.sites)
    is_crowded = optimism > _LARGE_OPTIMISM or sites < _SITES_PER_INPUT * len(ground.domain.used)
    return folds.FOLDS <= sites <= (_RATHER_FEW if is_crowded else _VERY_FEW)


def run(ground: Ground, search: Search, handle: Handle) -> Audit | None:
    """None if no fold leaves anything to fit."""
    fold, trials = folds.of_sample(ground.sample, folds.FOLDS, search.seed), []
    for each in np.unique(fold):
        rest, held = ground.sample.part(fold != each), ground.sample.part(fold == each)
        if len(rest.y) > 2 and np.ptp(rest.y):
            contest = Contest(ground.part(fold != each), search, handle)
            if winners := contest.run():
                trials.append((held, contest.parties(winners)))
    if not trials:
        return None
    errors = np.hstack(
        [[held.y - team(each).mean(held.x) for each in parties] for held, parties in trials]
    )
    shares = stacking.shares_for(errors, are_honest=True)
    deviations = [
        team(joined(parties, shares)).at(held.x, held.noise).deviations(held.y)
        for held, parties in trials
    ]
    observed = np.concatenate([held.y for held, _ in trials])
    return Audit(shares, np.concatenate(deviations), q2(observed, observed - shares @ errors))


def joined(parties: Sequence[Weights], shares: Array) -> dict[Candidate, float]:
    """The heaviest first."""
    weights: dict[Candidate, float] = defaultdict(float)
    for party, share in zip(parties, shares.tolist(), strict=True):
        for each in party if share else ():
            weights[each] += share * party[each]
    return dict(sorted(weights.items(), key=lambda pair: -pair[1]))
