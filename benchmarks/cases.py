"""Standard test functions on the unit cube, and seeded samples of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

TEST_POINTS = 10_000


def stretch(u, *ranges):
    return [low + (high - low) * u[:, j] for j, (low, high) in enumerate(ranges)]


def borehole(u):
    rw, r, tu, hu, tl, hl, length, kw = stretch(
        u, (0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110),
        (63.1, 116), (700, 820), (1120, 1680), (9855, 12045),
    )  # fmt: skip
    ratio = np.log(r / rw)
    leak = 1 + 2 * length * tu / (ratio * rw**2 * kw) + tu / tl
    return 2 * np.pi * tu * (hu - hl) / (ratio * leak)


def g_function(u):
    a = np.full(u.shape[1], 99.0)
    a[:4] = [0, 1, 4.5, 9]
    return np.prod((np.abs(4 * u - 2) + a) / (1 + a), axis=1)


def robot_arm(u):
    angles = np.cumsum(2 * np.pi * u[:, :4], axis=1)
    return np.abs((u[:, 4:8] * np.exp(1j * angles)).sum(axis=1))


def friedman(u):
    a, b, c, d, e = u[:, :5].T
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def piston(u):
    mass, area, v0, k, p0, ta, t0 = stretch(
        u, (30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000),
        (90000, 110000), (290, 296), (340, 360),
    )  # fmt: skip
    force = p0 * area + 19.62 * mass - k * v0 / area
    gas = p0 * v0 * ta / t0
    volume = area / (2 * k) * (np.sqrt(force**2 + 4 * k * gas) - force)
    return 2 * np.pi * np.sqrt(mass / (k + area**2 * gas / volume**2))


def ishigami(u):
    a, b, c = (np.pi * (2 * u[:, :3] - 1)).T
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


def wing_weight(u):
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = stretch(
        u, (150, 200), (220, 300), (6, 10), (-10, 10), (16, 45),
        (0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08),
    )  # fmt: skip
    cos = np.cos(np.radians(sweep))
    shape = (aspect / cos**2) ** 0.6 * taper**0.04 * (100 * thickness / cos) ** -0.3
    size = area**0.758 * fuel**0.0035 * pressure**0.006 * (load * gross) ** 0.49
    return 0.036 * size * shape + area * paint


def otl_circuit(u):
    rb1, rb2, rf, rc1, rc2, beta = stretch(
        u, (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)
    )
    gain = beta * (rc2 + 9)
    base = 12 * rb2 / (rb1 + rb2)
    return ((base + 0.74) * gain + 11.35 * rf + 0.74 * rf * gain / rc1) / (gain + rf)


def corner_peak(u):
    weights = 1 / np.arange(1, u.shape[1] + 1)
    return (1 + u @ weights / 2) ** -(u.shape[1] + 1)


def ridge(u):
    return np.tanh(8 * (u[:, :3].mean(axis=1) - 0.5)) + 0.3 * np.sin(5 * u[:, 3])


def branin(u):
    a, b = stretch(u, (-5, 10), (0, 15))
    valley = b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10


def hartmann(u):
    widths = [
        [10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14],
    ]  # fmt: skip
    centres = [
        [1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381],
    ]  # fmt: skip
    distances = (np.square(u[:, None] - 1e-4 * np.array(centres)) * widths).sum(axis=2)
    return -np.exp(-distances) @ [1, 1.2, 3, 3.2]


def four_branches(u):
    a, b = stretch(u, (-4, 4), (-4, 4))
    bowl, diagonal = 3 + 0.1 * (a - b) ** 2, (a + b) / np.sqrt(2)
    return -np.minimum(bowl - np.abs(diagonal), 6 / np.sqrt(2) - np.abs(a - b))


class Case(NamedTuple):
    function: Callable
    runs: int
    inputs: int
    noise: float = 0.0  # as a share of the output's standard deviation

    def sample(self, seed):
        """A Latin hypercube of runs, and random test points with their noise-free values."""
        rng = np.random.default_rng(seed)
        x = qmc.LatinHypercube(self.inputs, rng=rng).random(self.runs)
        y = self.function(x)
        y = y + self.noise * y.std() * rng.standard_normal(self.runs)
        x_test = rng.random((TEST_POINTS, self.inputs))
        return x, y, x_test, self.function(x_test)


CASES = {
    "borehole": Case(borehole, 80, 8),
    "g-function": Case(g_function, 250, 20),
    "robot arm": Case(robot_arm, 1000, 8),
    "Friedman": Case(friedman, 500, 50),
    "piston": Case(piston, 2000, 7),
    "Ishigami": Case(ishigami, 120, 3),
    "wing weight": Case(wing_weight, 150, 10),
    "noisy OTL circuit": Case(otl_circuit, 400, 6, noise=0.1),
    "corner peak": Case(corner_peak, 200, 6),
    "ridge": Case(ridge, 700, 12),
}
