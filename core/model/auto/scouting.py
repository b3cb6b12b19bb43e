"""From plain kriging to one good model: warped inputs, a transformed output, and fewer inputs."""

import math
from collections.abc import Iterator

import numpy as np

from surrolab.core.handle import Handle
from surrolab.core.inputs import dependence
from surrolab.core.model.auto.candidate import Candidate, Workshop, best
from surrolab.core.model.kriging import ranking

_MAY_HAVE_MISSED = 0.15  # a leave-one-out error at which many inputs may be hiding the signal
_ROUNDS = 4
_BENDS = (1.0, 2.0, 3.0, 4.5)
_WORTH = 3.0  # what a parameter must gain in −2 ln L for its input to stay


def first_and_last(shop: Workshop, handle: Handle) -> tuple[Candidate, Candidate]:
    """Plain kriging, and what the stages make of it."""
    plain = shop.plain()
    assert plain, "a free nugget makes R positive definite"
    return plain, [*stages(shop, plain, handle)][-1]


def stages(shop: Workshop, plain: Candidate, handle: Handle) -> Iterator[Candidate]:
    """The best model so far, after each of the three."""
    yield (warped := _with_warps(shop, plain, handle))
    yield (transformed := _with_transform(shop, warped))
    yield _pruned(shop, transformed)


def _with_warps(shop: Workshop, plain: Candidate, handle: Handle) -> Candidate:
    afresh = shop.vary(plain, warped=True, form="radial", steps=None)
    warped = best(afresh or plain, shop.vary(plain, warped=True))
    domain = shop.ground.domain
    if warped.found.error > _MAY_HAVE_MISSED and len(domain.used) > 3:
        return best(warped, shop.vary(_grown(shop, plain, handle), reads=domain.whole, warped=True))
    return warped


def _grown(shop: Workshop, plain: Candidate, handle: Handle) -> Candidate:
    """On the inputs that show in the output, and then in what those leave unexplained."""
    domain, sites = shop.ground.domain, shop.ground.sites
    inputs, chosen = len(domain.used), np.arange(0)
    grown, unexplained = None, sites.y
    for _ in range(min(_ROUNDS, inputs)):
        tests = dependence.hsic(sites.points.matrix, domain.has_levels, unexplained, handle)
        order = ranking.by_hsic(tests)
        order = order[~np.isin(order, chosen)]
        clear = np.count_nonzero(tests.p_value[order] < 0.05 / inputs)
        chosen = np.append(chosen, order[: max(clear, 1)])
        more = shop.vary(plain, reads=domain.subset(chosen), form="radial", steps=None)
        # The best of many idle inputs gains about 2 ln(their number) by chance.
        if not more or (grown and more.aic > grown.aic - 2 * math.log(inputs)):
            break
        grown, unexplained = more, more.found.residuals
    return grown or plain


def _with_transform(shop: Workshop, straight: Candidate) -> Candidate:
    """At the likeliest bend: it is bracketed, and then refined by parabolas."""
    tried = {0.0: straight}

    def deviance(bend: float) -> float:
        if bend not in tried:
            nearest = tried[min(tried, key=lambda each: abs(each - bend))]
            tried[bend] = shop.vary(nearest, bend=bend) or nearest
        return tried[bend].deviance

    way = math.copysign(1, np.mean(straight.ground.sites.y**3))
    if deviance(way) > deviance(0):
        way = -way
    for before, size in zip((0, *_BENDS), _BENDS, strict=False):
        if deviance(way * size) >= deviance(way * before):
            break
    for _ in range(2):
        bends = sorted(tried)
        at = bends.index(min(bends, key=deviance))
        if len(around := bends[max(at - 1, 0) : at + 2]) < 3:
            break
        curvature, slope, _ = np.polyfit(around, list(map(deviance, around)), 2)
        if curvature > 0 and curvature * ((vertex := -slope / 2 / curvature) - bends[at]) ** 2 > 1:
            deviance(float(vertex))
    return tried[min(tried, key=deviance)]


def _pruned(shop: Workshop, whole: Candidate) -> Candidate:
    """Without the weakest inputs, which are dropped by halves for as long as little is lost."""
    kept, count = whole, len(whole.layout.reads) // 2
    while count:
        order = ranking.by_length_scales(kept.ground, kept.found)
        fewer = shop.vary(kept, reads=shop.ground.domain.subset(order[:-count]))
        saved = min(count, 1 + kept.tuned - fewer.tuned) if fewer else 0
        if fewer and fewer.deviance < kept.deviance + _WORTH * saved:
            kept, count = fewer, min(count, len(fewer.layout.reads) // 2)
        else:
            count //= 2
    return kept
