"""How crowded the runs are. Each measure sums, over pairs of runs, a product over the inputs.

A run is here a point of the unit cube: each input is placed by its own law.
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.inputs.space import Space

_BETWEEN_LEVELS = 0.5  # the gap between two levels of a categorical input


class Cube:
    """The inputs that a design sets, as the axes of the unit cube."""

    def __init__(self, space: Space) -> None:
        self.columns = space.positions(space.varied)
        self.inputs = [space.inputs[name] for name in space.varied]

    def places(self, x: Array, axes: list[int] | None = None) -> Array:
        """A line for each axis."""
        every = range(len(self.columns)) if axes is None else axes
        return np.array([self.inputs[at].places(x[:, self.columns[at]]) for at in every])

    def gaps(self, axis: int, some: Array, others: Array) -> Array:
        if self.inputs[axis].is_categorical:
            return _BETWEEN_LEVELS * (some[:, None] != others)
        return np.abs(some[:, None] - others)

    def squared_distances(self, some: Array, others: Array) -> Array:
        total = np.zeros((some.shape[1], others.shape[1]))
        for axis, lines in enumerate(zip(some, others, strict=True)):
            total += self.gaps(axis, *lines) ** 2
        return total


class Crowding(ABC):
    moves_mixtures = True  # whether their shares may leave their law, for a better spread

    def __init__(self, cube: Cube) -> None:
        self._cube = cube

    @abstractmethod
    def log_factors(self, axis: int, some: Array, others: Array) -> Array:
        """What one input brings to the product of each pair."""

    def own_factors(self, axis: int, places: Array) -> Array:
        """The same for products that a run has by itself, with a column for each."""
        return np.empty((len(places), 0))

    def own_weights(self, runs: int) -> Array:
        return np.empty(0)

    def adapt(self, places: Array, progress: float) -> None:  # noqa: B027
        """Called before each pass over the runs. `progress` goes from 0 to 1."""


class Discrepancy(Crowding):
    """Hickernell's centred L2 discrepancy, squared, times n²/2, less a constant."""

    moves_mixtures = False

    def _offsets(self, axis: int, places: Array) -> Array:
        if self._cube.inputs[axis].is_categorical:
            return np.full(len(places), 0.5)
        return np.abs(places - 0.5)

    def log_factors(self, axis: int, some: Array, others: Array) -> Array:
        both = (1 + self._offsets(axis, some) / 2)[:, None] + self._offsets(axis, others) / 2
        return np.log(both - self._cube.gaps(axis, some, others) / 2)

    def own_factors(self, axis: int, places: Array) -> Array:
        z = self._offsets(axis, places)
        return np.column_stack([1 + z, 1 + z * (1 - z) / 2])

    def own_weights(self, runs: int) -> Array:
        return np.array([0.5, -runs])


class Closeness(Crowding):
    """exp(−βd²), ever sharper, so that in the end only the closest pairs count."""

    _rate = 1.0

    def log_factors(self, axis: int, some: Array, others: Array) -> Array:
        return -self._rate * self._cube.gaps(axis, some, others) ** 2

    def adapt(self, places: Array, progress: float) -> None:
        squares = self._cube.squared_distances(places[:, -200:], places)
        nearest = np.where(squares > 0, squares, np.inf).min(axis=1)
        self._rate = 4 * 12**progress / min(float(np.median(nearest)), len(places))


class Shadowing(Crowding):
    """MaxPro (Joseph, Gul and Ba): 1/Π h², so that no two runs are close in any few inputs."""

    def log_factors(self, axis: int, some: Array, others: Array) -> Array:
        least = max(1 / self._cube.inputs[axis].choices, 1e-6)
        # Less their mean, 3, so that a product over many inputs does not overflow.
        return -2 * np.log(self._cube.gaps(axis, some, others) + least) - 3


def smallest_distance(cube: Cube, places: Array) -> float:
    squares = cube.squared_distances(places, places)
    np.fill_diagonal(squares, np.inf)
    return math.sqrt(squares.min())


def discrepancy(cube: Cube, places: Array) -> float:
    """Centred, L2, squared."""
    measure, lines = Discrepancy(cube), list(enumerate(places))
    pairs = np.exp(sum(measure.log_factors(axis, line, line) for axis, line in lines))
    alone, whole = np.ones(places.shape[1]), 1.0
    for (axis, line), each in zip(lines, cube.inputs, strict=True):
        # A categorical input has the same mean factor at every level.
        mean = 1.25 + 0.25 / each.choices if each.is_categorical else None
        alone *= mean or measure.own_factors(axis, line)[:, 1]
        whole *= mean or 13 / 12
    return float(whole - 2 * alone.mean() + np.mean(pairs))
