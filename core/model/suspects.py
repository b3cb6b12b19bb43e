"""Runs that disagree with all the others, by relevance pursuit (after Ament et al. 2024).

A run with the standardised leave-one-out error z gains (z² − 1 − ln z²)/2 in ln L from a noise of
its own. The best run is set aside for as long as that exceeds ln n, and the model is fitted again.
It has warped inputs and a transformed output, so that a peak which these explain is no suspect.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surrolab.core.arrays import Array, Mask
from surrolab.core.handle import Handle
from surrolab.core.model.auto import scouting
from surrolab.core.model.auto.candidate import Candidate, Workshop
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.kriging.likelihood import Likelihood
from surrolab.core.model.kriging.search import ROUGHLY, Search
from surrolab.core.model.kriging.sites import Sites
from surrolab.core.numerics import threads
from surrolab.core.runs.columns import first_near, varies
from surrolab.core.runs.runs import Sample

LEAST_RUNS = 20
_BLOCK = 400  # runs
_MOST_SHARE = 0.1
_ROUNDS = 5
_HUNCHES = 2  # runs; clearing so few does not call for another fit
_NEGLIGIBLE = 1e-3  # an error, in standard deviations of the output


class Suspect(NamedTuple):
    row: int  # its position in the table
    observed: float
    expected: float  # from the runs that are not suspects, with the 95% interval
    low: float
    high: float
    z: float


def _is_surprising(z: Array, runs: int) -> Mask:
    squares = np.square(z.clip(-1e6, 1e6)).clip(1)
    return squares - 1 - np.log(squares) > 2 * math.log(runs)


def find_suspects(sample: Sample, handle: Handle) -> list[Suspect]:
    """The most surprising first. Many runs are examined in random blocks."""
    first = first_near(np.column_stack([sample.x, sample.y]))  # a copy is no second witness
    distinct = np.random.default_rng(0).permutation(np.unique(first))
    if len(distinct) < LEAST_RUNS:
        return []
    blocks = list(map(np.sort, np.array_split(distinct, math.ceil(len(distinct) / _BLOCK))))
    with threads.blas():
        by_block = threads.side_by_side(lambda runs: _pursue(sample.part(runs), handle), blocks)
    found = [
        suspect._replace(row=row)
        for runs, suspects in zip(blocks, by_block, strict=True)
        for at, suspect in suspects.items()
        for row in sample.rows[first == runs[at]].tolist()
    ]
    return sorted(found, key=lambda each: -abs(each.z))


def _pursue(sample: Sample, handle: Handle) -> dict[int, Suspect]:
    search, n = Search(lambda *_: handle.check(), seed=0, tolerance=ROUGHLY), len(sample.y)
    is_aside, suspects = np.zeros(n, dtype=bool), dict[int, Suspect]()
    for round_ in range(_ROUNDS, 0, -1):
        rest = sample.part(~is_aside)
        if not (varies(rest.y.min(), rest.y.max()) and np.ptp(rest.x, axis=0).any()):
            return {}  # the runs that stand out are all that there is to model
        plain, model = scouting.first_and_last(
            Workshop(Ground.of(rest, merge_near=True), search), handle
        )
        suspects = _confirmed(model, sample, is_aside)
        room = int(_MOST_SHARE * n) - len(suspects)
        ranked, surprising = _standing_out(model, room, n)
        more = ranked[:surprising]
        # A faulty run can hide in a model that it has roughened, or in a warp that was bent to it.
        # So the first of plain kriging is tried too, and where there are faults, the first anyhow.
        first, is_surprising = _standing_out(plain, min(room, 1), n)
        cleared = is_aside.sum() - len(suspects)
        if suspects and not cleared:
            more += first + ranked[:1]
        elif round_ == _ROUNDS and is_surprising:
            more += first
        if round_ == 1 or (not more and cleared <= _HUNCHES):
            break
        is_aside = np.isin(np.arange(n), [*suspects, *np.flatnonzero(~is_aside)[more]])
    return suspects


def _standing_out(model: Candidate, most: int, runs: int) -> tuple[list[int], int]:
    """The runs in the order in which they would be set aside, and how many of them should be.

    At fixed parameters, setting one aside is a rank-one change of Q and γ. Faulty runs hide each
    other, so all up to the last surprising one count (Rosner 1983).
    """
    ground, problem = model.ground, model.found.problem
    sample, sites = ground.sample, ground.sites
    variances = None if sample.variances is None else sample.variances / ground.scale.unit**2
    noise = np.ones(len(sample.y)) if variances is None else variances
    each_alone = Sites(
        sites.points[ground.site], ground.scale.forward(sample.y), noise, sites.known_noise
    )
    likelihood = Likelihood(replace(problem, sites=each_alone), with_slopes=False)
    if likelihood.value(model.found.solution.parameters) == math.inf:
        return [], 0
    gamma, variance = likelihood.solution.gamma.copy(), likelihood.solution.variance
    q = np.triu(likelihood.invert())
    q += np.triu(q, 1).T
    freedom = likelihood.problem.freedom

    aside, count = list[int](), 0
    while len(aside) < most:
        precision = q.diagonal().copy()
        precision[aside] = np.inf
        errors, gains = gamma / precision, gamma**2 / precision
        worst = int(np.argmax(gains))
        freedom -= 1
        if not sites.known_noise:
            variance = max(variance + (variance - gains[worst]) / freedom, 1e-30)
        aside.append(worst)
        if _is_surprising(np.sqrt(gains[worst] / variance), runs):
            count = len(aside)
        column = q[worst].copy()
        gamma -= column * errors[worst]
        q -= np.outer(column, column / precision[worst])
    return aside, count


def _confirmed(model: Candidate, sample: Sample, is_aside: Mask) -> dict[int, Suspect]:
    """Those set aside that surprise a model which never saw them, by enough to matter."""
    aside, member, transform = sample.part(is_aside), model.member, model.transform
    if not len(aside.y):
        return {}
    mean, sd = member.law(aside.x, aside.noise)
    expected, low, high = (transform.back(mean + z * sd) for z in (0, -1.96, 1.96))
    # On the side of the run, since the interval is not symmetric.
    reach = np.where(aside.y > expected, high - expected, expected - low) / 1.96
    errors = (aside.y - expected) / transform.span
    z = errors / (reach / transform.span).clip(1e-12)
    spread, n = np.std(sample.y[~is_aside] / transform.span), len(sample.y)
    usual = max(np.sqrt(np.nanmean(model.errors**2)), _NEGLIGIBLE * spread)
    # Sound runs in the corners of a domain often miss by several z, but seldom by much.
    doubt = 1 / (np.abs(errors) / (2 * spread)).clip(0.2, 1)
    holds = _is_surprising(z / doubt, n) & _is_surprising(errors / usual, n)
    evidence = np.column_stack([aside.y, expected, low, high, z]).tolist()
    pairs = zip(np.flatnonzero(is_aside).tolist(), evidence, holds, strict=True)
    return {at: Suspect(int(sample.rows[at]), *each) for at, each, is_held in pairs if is_held}
