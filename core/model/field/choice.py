"""Fitting a field: its ways are weighed, and its bands calibrated, by leave-one-out."""

from dataclasses import replace
from typing import Any

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model.auto.stacking import shares_for
from surrolab.core.model.field.model import Expansion, FieldModel, Method, Scaling, blended
from surrolab.core.model.field.ways import Ways
from surrolab.core.model.helped.fidelity import Fused
from surrolab.core.model.predictor import HOPELESS, NO_BETTER, flattery
from surrolab.core.numerics import threads
from surrolab.core.runs.columns import varies
from surrolab.core.runs.quantities import Quantity, probes
from surrolab.core.runs.runs import Runs

LEAST_RUNS = 4
_FEW_COLUMNS, _MOST_COLUMNS = 24, 500  # that are kriged alone: unasked, and at all
_JUDGED = 400  # columns, on which the ways are weighed
_EDGES = 1.1  # new cases reach the edges of the domain, where the errors are larger
_NAMES = {
    "components": "principal components",
    "shared": "shared length scales",
    "columns": "single columns",
}


def fit_field(runs: Runs, field: Quantity, way: str, seed: int, handle: Handle) -> FieldModel:
    values = runs.values[:, field.columns]
    is_made = ~np.isnan(values).all(axis=1)
    fidelity = None if runs.fidelity is None else runs.fidelity[is_made]
    values, runs = values[is_made], replace(runs, x=runs.x[is_made], fidelity=fidelity)
    low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    moving = np.flatnonzero(varies(low, high))
    if len(values) < LEAST_RUNS:
        made = wording.count(len(values), "run")
        raise InputError(
            f"Too few runs: '{field.name}' has {made}, and a field needs {LEAST_RUNS}."
        )
    if len(moving):
        runs = runs.with_values([field.name] * len(moving), values[:, moving])
        if not varies(runs.x.min(axis=0), runs.x.max(axis=0)).any():
            raise InputError(f"No input varies over the runs of '{field.name}'.")
        with threads.blas():
            model = _weighed(runs, field.sizes[moving], way, seed, handle.unwatched())
    else:
        nothing = Expansion(low[:0], np.empty((0, 0)), (), None, low[:0])
        model = FieldModel(
            (nothing,),
            np.ones(1),
            Scaling(1, False),
            low[:0],
            len(values),
            (),
            "A constant.",
            ("does not vary.",),
        )

    def placed(own: Array, others: Any = 0) -> Array:
        whole = np.zeros((*own.shape[:-1], len(low))) + others
        whole[..., moving] = own
        return whole

    still = model.scaling.forward(low)  # NaN where a column is empty
    expansions = tuple(
        replace(e, centre=placed(e.centre, still), shapes=placed(e.shapes), rest=placed(e.rest))
        for e in model.expansions
    )
    told = f"{field.title.capitalize()}. {model.description}"
    return replace(
        model, expansions=expansions, inflation=placed(model.inflation), description=told
    )


def _weighed(runs: Runs, sizes: Array, way: str, seed: int, handle: Handle) -> FieldModel:
    y = runs.y[runs.usable[:, 0]]
    unit = float(np.abs(runs.values).max())
    spreads = sizes * (y / unit).var(axis=0)
    judged = (
        probes(sizes * np.sqrt(spreads / sizes), _JUDGED)
        if len(sizes) > _JUDGED
        else np.arange(len(sizes))
    )
    # Sampled columns are weighted back, so that their errors stand for those of all.
    weights = np.sqrt(sizes) if len(sizes) <= _JUDGED else (sizes[judged] / spreads[judged]) ** 0.25
    whole = np.square((y[:, judged] - y[:, judged].mean(axis=0)) / unit * weights).sum() or 1.0

    def misses(ways: Ways, expansion: Expansion) -> Array:
        mean = ways.scaling.back(expansion.only(judged).left_out(len(y))[0])
        return ((mean - y[:, judged]) / unit * weights).ravel()

    # Concentrations and the like: never under 0, and often near it.
    is_positive = runs.values.min() >= -1e-6 * unit and np.mean(y < 0.01 * y.max()) > 0.05
    scalings = [Scaling(unit, bool(is_positive)), *[Scaling(unit, True, True)] * bool(is_positive)]
    rivals = [Ways(runs, sizes, each, seed, handle) for each in scalings]
    ways, tried = rivals[-1], {}
    names = _ways_to_try(way, ways, len(sizes))
    if ways.can_share:
        shared = {each: each.shared() for each in rivals}
        ways = min(rivals, key=lambda each: np.square(misses(each, shared[each])).sum())
        tried["shared"] = shared[ways]
    tried = {name: tried.get(name) or getattr(ways, name)() for name in names}
    errors = np.array([misses(ways, each) for each in tried.values()])
    # Auto's choices flatter a coefficient more than shared length scales flatter many.
    optimism = flattery(len(runs.x), len(runs.inputs) + 1)
    handicaps = np.array([1 if name == "shared" else optimism for name in tried])
    shares = shares_for(errors * handicaps[:, None], are_honest=False)
    methods = tuple(
        Method(_NAMES[name], 1 - float(each @ each / whole), float(share))
        for name, each, share in zip(tried, errors, shares, strict=True)
    )
    kept = tuple(each for each, share in zip(tried.values(), shares, strict=True) if share)
    mean, variance = blended(shares[shares > 0], [each.left_out(len(y)) for each in kept])
    squares = np.square(ways.scaling.forward(y) - mean) / variance.clip(1e-30)
    inflation = np.sqrt(squares.mean(axis=0)) * float(shares @ handicaps) * optimism * _EDGES
    if runs.fidelity is not None:  # the few fine runs tuned the corrections too
        inflation *= flattery(len(y), len(runs.inputs) + 1)
    notices = (NO_BETTER,) * bool(np.square(shares @ errors).sum() / whole > HOPELESS)
    told = _description(methods, ways.scaling) + _about_coarse_runs(runs, kept[0])
    return FieldModel(
        kept, shares[shares > 0], ways.scaling, inflation, len(y), methods, told, notices
    )


def _ways_to_try(way: str, ways: Ways, columns: int) -> list[str]:
    if way == "columns" and columns > _MOST_COLUMNS:
        raise InputError(f"way: at most {_MOST_COLUMNS} columns are kriged alone, not {columns:,}.")
    if way == "shared" and not ways.can_share:
        raise InputError("way: length scales are not shared among fidelities, or in large tables.")
    is_quick = columns <= _FEW_COLUMNS and ways.can_share
    every = ["components", *["shared"] * ways.can_share, *["columns"] * is_quick]
    return every if way == "auto" else [way]


def _description(methods: tuple[Method, ...], scaling: Scaling) -> str:
    kept = sorted((each for each in methods if each.weight), key=lambda each: -each.weight)
    named = (each.name + f" ({each.weight:.0%})" * (len(kept) > 1) for each in kept)
    subject = "Its square root" if scaling.is_rooted else "It"
    return f"{subject} is kriged by {wording.listing(named)}."


def _about_coarse_runs(runs: Runs, expansion: Expansion) -> str:
    if runs.fidelity is None:
        return ""
    helped = sum(isinstance(each, Fused) for each in expansion.own)
    return f" The coarser runs helped {helped} of its {len(expansion.own)} components."
