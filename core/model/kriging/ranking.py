"""The inputs in order of their apparent importance, as their numbers in the domain."""

from typing import Literal

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.handle import Handle
from surrolab.core.inputs import dependence
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.search import Found

Ranking = Literal["hsic", "correlation", "length-scales"]

_ENOUGH = 1000  # sites for the tests, whose cost is their square


def hsic(ground: Ground, seed: int, handle: Handle) -> dependence.Hsic:
    sites = ground.some_sites(_ENOUGH, np.random.default_rng(seed)).sites
    return dependence.hsic(sites.points.matrix, ground.domain.has_levels, sites.y, handle)


def by_hsic(tests: dependence.Hsic) -> Integers:
    return np.lexsort((-tests.r2, tests.p_value))


def by_correlation(ground: Ground) -> Integers:
    sites = ground.sites
    return _falling(dependence.correlation(sites.points.matrix, ground.domain.has_levels, sites.y))


def by_length_scales(ground: Ground, found: Found) -> Integers:
    """Those that the fit reads. A categorical one gets the ρ of a like loss of correlation."""
    layout = found.problem.layout
    correlation = layout.correlation(found.solution.parameters)
    of_levels = [np.sqrt(max(1 - table.correlation.min(), 0)) for table in correlation.tables]
    return ground.domain.numbers(layout.reads)[_falling(np.append(correlation.rho, of_levels))]


def _falling(strengths: Array) -> Integers:
    return np.argsort(-strengths, kind="stable")
