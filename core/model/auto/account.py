"""What Auto chose, in the user's words."""

from collections.abc import Mapping, Sequence

import numpy as np

from surrolab.core import wording
from surrolab.core.model.auto.candidate import Candidate
from surrolab.core.model.auto.trials import Trial, Trials
from surrolab.core.model.kriging import ranking
from surrolab.core.model.scores import q2

_NOTABLE_WARP = 1.5


def record(tried: Sequence[Candidate], weights: Mapping[Candidate, float]) -> Trials:
    trials = tuple(_trial(each, weights.get(each, 0.0)) for each in tried)
    return Trials(
        tried[0].ground.sample.output, trials, _finding(tried, weights) if weights else ""
    )


def _trial(candidate: Candidate, weight: float) -> Trial:
    layout, sample, transform = candidate.layout, candidate.ground.sample, candidate.transform
    observed = (transform.back(sample.y) - transform.low) / transform.span
    return Trial(
        kernel=layout.kernel.name,
        form=layout.form,
        trend=candidate.found.problem.trend.basis.name,
        inputs=len(layout.reads),
        warped=layout.warped,
        latent_levels=layout.level_model == "latent",
        transform=transform.formula(sample.output),
        q2=q2(observed, observed - candidate.errors),
        weight=weight,
    )


def _finding(tried: Sequence[Candidate], weights: Mapping[Candidate, float]) -> str:
    if len(tried) == 1:
        return "Auto kept to plain kriging, as the runs are too few to choose by."
    kernels = list(dict.fromkeys(each.layout.kernel.name for each in weights))
    chosen = (
        f"Auto {'combines' if len(weights) > 1 else 'keeps'} {len(weights)} of {len(tried)} kriging "
        f"models, with the {wording.listing(kernels)} kernel{'s' * (len(kernels) > 1)}."
    )
    traits = []
    for trait in (_inputs, _warps, _transform, _trend, _levels):
        if having := {each: told for each in weights if (told := trait(each))}:
            share, told = sum(weights[each] for each in having), next(iter(having.values()))
            traits.append(f"{share:.0%} {told}{' or the like' * (len({*having.values()}) > 1)}")
    return f"{chosen} By weight, {'; '.join(traits)}." if traits else chosen


def _inputs(candidate: Candidate) -> str:
    domain = candidate.ground.domain
    kept = domain.names(ranking.by_length_scales(candidate.ground, candidate.found))
    told = f"use only {len(kept)} of the {len(domain.used)} inputs ({wording.listing(kept, 4)})"
    return told if len(kept) < len(domain.used) else ""


def _warps(candidate: Candidate) -> str:
    layout = candidate.layout
    warps = np.abs(candidate.found.solution.parameters[layout.warp_slice])
    bent = layout.reads.numeric[np.argsort(-warps)[: np.count_nonzero(warps > _NOTABLE_WARP)]]
    return f"warp {wording.listing(candidate.ground.domain.names(bent), 3)}" if len(bent) else ""


def _transform(candidate: Candidate) -> str:
    transform = candidate.transform
    return f"fit {transform.formula(candidate.ground.sample.output)}" if transform.bend else ""


def _trend(candidate: Candidate) -> str:
    trend = candidate.found.problem.trend
    return f"have a {trend.basis.name} trend" if len(trend) > 1 else ""


def _levels(candidate: Candidate) -> str:
    return "learn which levels are alike" if candidate.layout.level_model == "latent" else ""
