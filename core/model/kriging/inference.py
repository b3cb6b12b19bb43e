"""The parameters of a fitted process in the user's units, with their intervals."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from surrolab.core.arrays import Array, Mask
from surrolab.core.handle import Handle
from surrolab.core.model.kriging.levels import LEVEL_MODELS
from surrolab.core.model.kriging.likelihood import Likelihood
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.predictor import Scale
from surrolab.core.numerics import lapack, threads

Method = Literal["fisher", "laplace"]

_PROBES = 256  # traces are exact up to this many sites, and unbiased estimates beyond
_VAGUE = 2.5  # a standard error, on the search's scale, at which an interval says nothing


class Estimate(NamedTuple):
    kind: str
    name: str
    estimate: float
    low: float
    high: float
    status: str  # "", "fixed" or "not identified"
    range: float = math.nan  # of the input over the runs, to compare its length scale with


def estimates(process: Process, method: Method, level: float, handle: Handle) -> list[Estimate]:
    with threads.blas():
        likelihood = Likelihood(process.problem)
        likelihood.value(process.solution.parameters)
        trend = list(_trend(process, likelihood.factors.triangle, level))
        free = _free(process)
        information = (_fisher if method == "fisher" else _laplace)(likelihood, free, handle)
        return trend + list(_covariance_parameters(process, information, free, level))


def _trend(process: Process, triangle: Array, level: float) -> Iterator[Estimate]:
    """Cov β = σ²G⁻¹, given the other parameters."""
    factor = process.student_factor(level) * math.sqrt(process.solution.variance)
    trend, reach = process.problem.trend, factor * np.linalg.inv(triangle)
    return coefficients(trend, process.domain, process.scale, process.solution.beta, reach)


def coefficients(
    trend: Trend, domain: Domain, scale: Scale, beta: Array, reach: Array
) -> Iterator[Estimate]:
    """`reach` is a root of the covariance of β, times the quantile of the interval."""
    names, conversion = trend.for_users(domain)
    values = scale.unit * conversion @ beta
    values[0] += scale.centre
    halves = scale.unit * np.linalg.norm(conversion @ reach, axis=1)
    for name, value, half in zip(names, values, halves, strict=True):
        yield Estimate("trend", name, value, value - half, value + half, "")


def _free(process: Process) -> Mask:
    layout, parameters = process.problem.layout, process.solution.parameters
    return (parameters > layout.low + 1e-6) & (parameters < layout.high - 1e-6)


def _fisher(likelihood: Likelihood, free: Mask, handle: Handle) -> Array:
    """tr(W dK_j W dK_k)/2 over ln σ² and the search's parameters.

    With W = CC', it is the sum over the columns c of C of (dK_j c)'W(dK_k c)/2.
    """
    problem, factors = likelihood.problem, likelihood.factors
    sites, n = problem.sites, len(problem.sites)
    nugget = math.exp(likelihood.solution.parameters[-1]) * sites.noise
    trend = factors.orthonormal[: 0 if problem.estimation == "ml" else None]
    probes = np.zeros((min(n, _PROBES), n))
    probes[np.arange(n) % _PROBES, np.arange(n)] = np.random.default_rng(0).choice([-1, 1], n)
    probes -= probes @ trend.T @ trend

    information = np.zeros((len(free) + 1, len(free) + 1))
    for some in threads.slices(len(probes), 16):
        handle.check()
        columns = lapack.solve(factors.cholesky, probes[some].copy(), transposed=True)
        products = problem.layout.tie(likelihood.matrix.derivatives(columns)[0])
        products = np.concatenate([products, [nugget * columns]]).reshape(-1, n)
        white = lapack.solve(factors.cholesky, products)
        white = np.vstack([probes[some], white - white @ trend.T @ trend])
        white = white.reshape(len(information), -1)
        information += white @ white.T / 2
    information[np.ix_([0, -1], [0, -1])] += sites.replicates / 2
    if sites.known_noise:  # ln σ² is −ln τ
        information[-1] -= information[0]
        information[:, -1] -= information[:, 0]
    return information


def _laplace(likelihood: Likelihood, free: Mask, handle: Handle) -> Array:
    """Half the Hessian of J, prior included, by differences of its gradient."""
    centre, step = likelihood.solution.parameters, 0.01

    def at(point: Array) -> Array:
        handle.check()
        likelihood.value(point)
        return np.append(math.log(likelihood.solution.variance), likelihood.slopes()[0])

    layout = likelihood.problem.layout
    changes = np.zeros((len(free), len(free) + 1))
    for position in np.flatnonzero(free):
        move = step * (np.arange(len(free)) == position)
        above, below = ((centre + way).clip(layout.low, layout.high) for way in (move, -move))
        changes[position] = (at(above) - at(below)) / (above - below)[position]
    information = np.zeros((len(free) + 1, len(free) + 1))
    information[1:, 1:] = (changes[:, 1:] + changes[:, 1:].T) / 4
    if not layout.known_noise:  # J was minimised over σ²: put that direction back
        away = np.append(1, -changes[:, 0])
        information += likelihood.problem.freedom / 2 * np.outer(away, away)
    return information


def _covariance_parameters(
    process: Process, information: Array, free: Mask, level: float
) -> Iterator[Estimate]:
    layout, solution, domain = process.problem.layout, process.solution, process.domain
    values = np.append(math.log(solution.variance), solution.parameters)
    fixed = np.append(False, layout.low == layout.high)
    varying = np.append(not layout.known_noise, free)
    covariance = np.zeros(information.shape)
    covariance[np.ix_(varying, varying)] = _inverse(information[np.ix_(varying, varying)])
    z = NormalDist().inv_cdf((1 + level) / 2)

    def estimate(kind: str, name: str, at: list[int], show: Callable[[Array], Array]) -> Estimate:
        """`show` takes the sum of the parameters `at` these positions to the user's units."""
        centre = values[at].sum()
        value = float(show(centre))
        error = math.sqrt(max(covariance[np.ix_(at, at)].sum(), 0))
        if fixed[at].all():
            return Estimate(kind, name, value, math.nan, math.nan, "fixed")
        if not (varying | fixed)[at].all() or error > _VAGUE:
            return Estimate(kind, name, value, math.nan, math.nan, "not identified")
        low, high = np.sort(show(centre + z * error * np.array([-1, 1])))
        return Estimate(kind, name, value, low, high, "")

    def deviation(log_variance: Array) -> Array:
        return process.scale.unit * np.exp(log_variance / 2)

    names = domain.names(layout.reads.numeric)
    spans = domain.span[layout.reads.numeric]
    for position, (name, span) in enumerate(zip(names, spans, strict=True)):
        at = [1 + min(position, layout.scales - 1)]
        yield estimate("length scale", name, at, partial(_length, span))._replace(range=span)
    for position, name in enumerate(names * layout.warped, start=1 + layout.warp_slice.start):
        yield estimate("warp", name, [position], np.positive)
    if shape := layout.kernel.shape:
        within = partial(np.clip, min=shape.low, max=shape.high)
        names = names if layout.form == "product" else ["all inputs"]
        for position, name in enumerate(names[: layout.shapes]):
            yield estimate(shape.field, name, [1 + layout.shape_slice.start + position], within)
    model = LEVEL_MODELS[layout.level_model]
    factors = [domain.factors[column] for column in layout.reads.categorical]
    for factor, part in zip(factors, layout.level_slices, strict=True):
        natural = partial(model.natural, len(factor.levels))
        for position, (kind, name) in enumerate(model.names(factor), start=1 + part.start):
            yield estimate(kind, name, [position], natural)
    if layout.known_noise:
        yield estimate("deviation", "process", [-1], lambda log_tau: deviation(-log_tau))
    else:
        yield estimate("deviation", "process", [0], deviation)
        if layout.fixed_tau != 0:
            yield estimate("deviation", "noise", [0, -1], deviation)


def _length(span: float, log_rho: Array) -> Array:
    return span / np.exp(log_rho)


def _inverse(information: Array) -> Array:
    """A direction that holds no information gets a huge variance."""
    size = np.sqrt(information.diagonal().clip(1e-100))
    scales = np.outer(size, size)
    values, vectors = np.linalg.eigh((information / scales).clip(-1, 1))
    return (vectors / values.clip(1e-12)) @ vectors.T / scales
