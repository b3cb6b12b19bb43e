"""What Auto chose, in the user's words."""

from collections.abc import Mapping, Sequence

import numpy as np

from surrolab.core import wording
from surrolab.core.model.auto.candidate import Candidate
from surrolab.core.model.auto.trials import Trial, Trials
from surrolab.core.model.kriging import ranking

_NOTABLE_WARP = 1.5
_NOTABLE_SHARE = 0.3
_LISTED = 4


def record(tried: Sequence[Candidate], weights: Mapping[Candidate, float]) -> Trials:
    trials = tuple(_trial(each, weights.get(each, 0.0)) for each in tried)
    return Trials(
        tried[0].ground.sample.output, trials, _finding(tried, weights) if weights else ""
    )


def _trial(candidate: Candidate, weight: float) -> Trial:
    layout, sample, transform = candidate.layout, candidate.ground.sample, candidate.transform
    return Trial(
        kernel=layout.kernel.name,
        form=layout.form,
        trend=candidate.found.problem.trend.basis.name,
        inputs=len(layout.reads),
        warped=layout.warped,
        latent_levels=layout.level_model == "latent",
        transform=transform.formula(sample.output),
        q2=candidate.q2,
        weight=weight,
    )


def _finding(tried: Sequence[Candidate], weights: Mapping[Candidate, float]) -> str:
    if len(tried) == 1:
        return "Auto kept to plain kriging, as the runs give no ground for anything else."
    kernels = list(dict.fromkeys(each.layout.kernel.name for each in weights))
    verb = "combines" if len(weights) > 1 else "keeps"
    chosen = (
        f"Auto {verb} {len(weights)} of {len(tried)} kriging models, "
        f"with the {wording.listing(kernels)} kernel{'s' * (len(kernels) > 1)}."
    )
    traits = []
    for trait in (_inputs, _warps, _transform, _trend, _levels):
        having = {each: told for each in weights if (told := trait(each))}
        if (share := sum(weights[each] for each in having)) >= _NOTABLE_SHARE:
            who = "all" if len(having) == len(weights) else "most" if share > 0.5 else "some"
            told = next(iter(having.values()))  # the heaviest speaks for them
            traits.append(
                f"{who} {told}" if len(weights) > 1 else f"it {told.replace(' ', 's ', 1)}"
            )
    told = "; ".join(traits)
    return f"{chosen} {told[0].upper()}{told[1:]}." if traits else chosen


def _inputs(candidate: Candidate) -> str:
    domain = candidate.ground.domain
    kept = domain.numbers(candidate.layout.reads)
    dropped = np.setdiff1d(np.arange(len(domain.used)), kept)
    if len(dropped) <= min(len(kept), _LISTED):
        return f"leave out {wording.listing(domain.names(dropped))}" if len(dropped) else ""
    ranked = domain.names(ranking.by_length_scales(candidate.ground, candidate.found))
    return f"use only {wording.listing(ranked, _LISTED)}"


def _warps(candidate: Candidate) -> str:
    layout = candidate.layout
    warps = np.abs(candidate.found.solution.parameters[layout.warp_slice])
    bent = layout.reads.numeric[np.argsort(-warps)[: np.count_nonzero(warps > _NOTABLE_WARP)]]
    return (
        f"warp {wording.listing(candidate.ground.domain.names(bent), _LISTED)}" if len(bent) else ""
    )


def _transform(candidate: Candidate) -> str:
    transform = candidate.transform
    return f"fit {transform.formula(candidate.ground.sample.output)}" if transform.bend else ""


def _trend(candidate: Candidate) -> str:
    trend = candidate.found.problem.trend
    return f"add a {trend.basis.name} trend" if len(trend) > 1 else ""


def _levels(candidate: Candidate) -> str:
    return "learn which levels are alike" if candidate.layout.level_model == "latent" else ""
