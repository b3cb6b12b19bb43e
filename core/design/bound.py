"""The continuous D-optimal design: weights on the candidates, whose determinant no design beats.

Torsney's (1988) step multiplies each weight by d/P, where d is the candidate's prediction variance.
Here it is taken on the logarithms with Nesterov's momentum, and candidates of no weight are set
aside. The stop is always tested on all of them: the efficiency is at least P / max d.
"""

import math
from itertools import count

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.numerics.information import squared_lengths, whitener

_STEP = 1.25  # with momentum, steps over 4/3 can diverge
_NEGLIGIBLE = 0.01  # of an equal share
_BETWEEN_CHECKS = 25
_SINGLE_UP_TO = 0.9995  # an efficiency that single precision can be trusted to reach
_MOST_STEPS = 200_000


def optimal_weights(rows: Array, efficiency: float, handle: Handle) -> Array:
    """`rows` is a model matrix with orthogonal columns of equal length."""
    handle.begin("Finding the bound", 0)
    weights = np.full(len(rows), 1 / len(rows))
    if efficiency <= _SINGLE_UP_TO:
        weights = _climb(rows.astype(np.float32), weights, efficiency, handle)
    return _climb(rows, weights, efficiency, handle)


def _climb(rows: Array, weights: Array, efficiency: float, handle: Handle) -> Array:
    total, terms = rows.shape
    least = _NEGLIGIBLE / total
    active = np.flatnonzero(weights)
    logs, momentum, streak = np.log(weights[active]), np.zeros(len(active)), 0
    for step in count():
        handle.check()
        shares = np.exp(logs)
        shares /= shares.sum()
        logs, support = np.log(shares.clip(1e-100)), rows[active]
        whiten = whitener(support * np.sqrt(shares.clip(1e-24), dtype=rows.dtype)[:, None])
        ratios = squared_lengths(support @ whiten) / terms
        slope = np.log(ratios.clip(1e-30), dtype=float)

        missed = active[:0]
        if ratios.max() * efficiency <= 1 or step % _BETWEEN_CHECKS == _BETWEEN_CHECKS - 1:
            if len(active) < total:
                ratios = squared_lengths(rows @ whiten) / terms
            if ratios.max() * efficiency <= 1:
                weights = np.zeros(total)
                weights[active] = shares
                return weights
            missed = np.setdiff1d(np.flatnonzero(ratios * efficiency > 1), active)
        if step > _MOST_STEPS:
            break

        streak = streak + 1 if shares * slope @ momentum > 0 else 0  # a restart, once it overshoots
        inertia = streak / (streak + 3)
        momentum = inertia * momentum + _STEP * slope
        logs += _STEP * slope + inertia * momentum
        stays = (logs > math.log(least)) | (slope > -1e-3)
        active = np.append(active[stays], missed)
        logs = np.append(logs[stays], np.full(len(missed), math.log(least)))
        momentum = np.append(momentum[stays], np.zeros(len(missed)))
    raise InputError(f"An efficiency of {efficiency!r} is out of reach here. Ask for less.")
