"""Three ways to minimise a function in a box. Each leaves it to the function to keep its best."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg.lapack import dgesv

from surrolab.core.arrays import Array

Function = Callable[[Array], float]


class Smooth(Protocol):
    def value(self, point: Array) -> float:
        """May be infinite."""

    def slopes(self) -> tuple[Array, Array]:
        """The gradient, and a positive semi-definite curvature, at the latest point."""


class Box(NamedTuple):
    low: Array
    high: Array


def newton(
    function: Smooth, start: Array, box: Box, reach: Array, tolerance: float, steps: int
) -> None:
    """Damped Newton steps of at most `reach`, until one promises less than `tolerance`."""
    point, value = start, function.value(start)
    if value == np.inf:
        return
    gradient, curvature = function.slopes()
    trust = 1.0
    for _ in range(steps):
        held = np.where(gradient > 0, point <= box.low, point >= box.high)
        step = _damped_step(gradient, curvature, trust * reach, ~held)
        promise = -(gradient + 0.5 * curvature @ step) @ step
        if not promise > tolerance * trust or trust < 1e-3:
            return
        trial = (point + step).clip(box.low, box.high)
        gain = value - function.value(trial)
        if not gain > 0:
            trust /= 4
            continue
        if gain > promise / 2:
            trust = min(2 * trust, 1)
        step, before = trial - point, gradient
        gradient, curvature = function.slopes()
        # The curvature is only a model: rescale it to the bend just seen (Oren and Luenberger).
        if (expected := step @ curvature @ step) > 0:
            curvature *= min(max(step @ (gradient - before) / expected, 0.3), 3)
        point, value = trial, value - gain


def _damped_step(gradient: Array, curvature: Array, reach: Array, free: np.ndarray) -> Array:
    """Where the curvature vanishes, this damping gives each coordinate a step of its reach."""
    system = curvature * (free & free[:, None])
    system.flat[:: len(free) + 1] += np.abs(gradient) / reach + 1e-12
    # LAPACK's own solver has a quarter of numpy's overhead, which small fits feel.
    step = dgesv(system, -gradient * free)[2]
    return step / max(1, np.abs(step / reach).max())


def l_bfgs_b(function: Smooth, start: Array, box: Box) -> None:
    from scipy.optimize import Bounds, minimize  # slow to import

    def value_and_gradient(point: Array) -> tuple[float, Array]:
        value = function.value(point.copy())
        return (value, function.slopes()[0]) if value < np.inf else (1e10, np.zeros(len(point)))

    bounds = Bounds(box.low, box.high)
    minimize(value_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-8)


def hooke_jeeves(function: Function, start: Array, box: Box, size: float, budget: int) -> None:
    """Pattern search from steps of `size`, for about `budget` evaluations at most."""
    spent = 0

    def evaluate(point: Array) -> float:
        nonlocal spent
        spent += 1
        return function(point)

    def explore(point: Array, value: float, size: float) -> tuple[Array, float]:
        for axis in range(len(point)):
            for move in (size, -size):
                trial = point.copy()
                trial[axis] = np.clip(point[axis] + move, box.low[axis], box.high[axis])
                if trial[axis] != point[axis] and (trial_value := evaluate(trial)) < value:
                    point, value = trial, trial_value
                    break
        return point, value

    base, base_value = start, evaluate(start)
    while size >= 1e-3 and spent < budget:
        point, value = explore(base, base_value, size)
        if not value < base_value:
            size /= 2
        while value < base_value and spent < budget:
            leap = (2 * point - base).clip(box.low, box.high)
            base, base_value = point, value
            point, value = explore(leap, evaluate(leap), size)
