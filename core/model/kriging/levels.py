"""Correlations between the levels of a categorical input."""

from typing import NamedTuple, Protocol

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.runs.columns import Input


class LevelTable(NamedTuple):
    correlation: Array  # T[a, b]
    log_slopes: Array  # d ln T[a, b] by each parameter


class Parametrised(Protocol):
    def ranges(self, levels: int) -> list[tuple[float, float, float]]:
        """The lower bound, start and upper bound of each parameter."""

    def table(self, levels: int, parameters: Array) -> LevelTable: ...


class LevelModel(Parametrised, Protocol):
    def names(self, factor: Input) -> list[tuple[str, str]]:
        """The kind and the name of each parameter, for users."""

    def natural(self, levels: int, parameter: Array) -> Array:
        """A parameter as users read it; increasing."""


class Exchangeable:
    """One correlation c between any two levels. The parameter is the logit of c in its range."""

    def ranges(self, levels: int) -> list[tuple[float, float, float]]:
        return [(-8.0, 2.0, 23.0)]

    def table(self, levels: int, parameters: Array) -> LevelTable:
        c = self.natural(levels, parameters)[0] or 1e-100  # the logarithm needs c ≠ 0
        log_slope = (1 - c) / (1 + np.exp(-parameters[0])) / c
        differ = 1 - np.eye(levels)
        return LevelTable(np.where(differ, c, 1.0), log_slope * differ[None])

    def names(self, factor: Input) -> list[tuple[str, str]]:
        return [("correlation", factor.name)]

    def natural(self, levels: int, parameter: Array) -> Array:
        return 1 - levels / (levels - 1) / (1 + np.exp(parameter))


class Latent:
    """exp(−‖z_a − z_b‖²) for levels at points z of a plane, with z_1 = 0 and z_2 on the axis."""

    def ranges(self, levels: int) -> list[tuple[float, float, float]]:
        # On a circle, no two levels start at the same point, where their slopes would vanish.
        circle = 0.25 * (np.exp(2j * np.pi * np.arange(levels) / levels) - 1)
        circle *= abs(circle[1]) / circle[1]
        starts = circle.view(float)[self._free(levels)]
        return [(-3.0, start, 3.0) for start in starts]

    def table(self, levels: int, parameters: Array) -> LevelTable:
        free = self._free(levels)
        z = np.zeros((levels, 2))
        z.flat[free] = parameters
        gaps = z[:, None] - z
        slopes = np.zeros((len(free), levels, levels))
        for slope, position in zip(slopes, free, strict=True):
            level, axis = divmod(position, 2)
            slope[level] = slope[:, level] = -2 * gaps[level, :, axis]
        return LevelTable(np.exp(-(gaps**2).sum(axis=-1)), slopes)

    def names(self, factor: Input) -> list[tuple[str, str]]:
        places = (divmod(position, 2) for position in self._free(len(factor.levels)))
        return [
            (f"latent {'uv'[axis]}", f"{factor.name}={factor.levels[at]}") for at, axis in places
        ]

    def natural(self, levels: int, parameter: Array) -> Array:
        return parameter

    @staticmethod
    def _free(levels: int) -> list[int]:
        return [2, *range(4, 2 * levels)]


class Free:
    """Any correlations: LL' scaled to a unit diagonal, with sinh of a parameter under that of L."""

    def ranges(self, levels: int) -> list[tuple[float, float, float]]:
        columns = np.tril_indices(levels, -1)[1]
        return [(-9.0, 0.1 if column else 1.5, 9.0) for column in columns]

    def table(self, levels: int, parameters: Array) -> LevelTable:
        # A tiny imaginary step in each parameter gives the derivatives, with no rounding error.
        roots = np.tile(np.eye(levels, dtype=complex), (len(parameters), 1, 1))
        roots[:, *np.tril_indices(levels, -1)] = np.sinh(parameters + 1e-30j * np.eye(len(roots)))
        roots /= np.sqrt((roots**2).sum(axis=2, keepdims=True))
        tables = roots @ roots.mT
        return LevelTable(tables[0].real, tables.imag * 1e30 / (tables.real + 1e-100))


LEVEL_MODELS: dict[str, LevelModel] = {"exchangeable": Exchangeable(), "latent": Latent()}
