"""What every kind of model provides: a recipe that fits one output, and the predictor it makes."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.options import Choice
from surrolab.core.runs.runs import Sample


class Forecast(NamedTuple):
    mean: Array
    sd: Array
    low: Array
    high: Array


class Predictor(Protocol):
    """An immutable model of one output. It takes and gives the user's units."""

    @property
    def description(self) -> str: ...

    @property
    def notices(self) -> tuple[str, ...]: ...

    def mean(self, x: Array) -> Array: ...

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        """`noise`: whether to add the estimated noise of a new run, or else known variances."""

    def left_out(self, level: float) -> Forecast:
        """Each of its own runs, predicted from the others without a new fit."""

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        """Functions that the model finds plausible, one in each column."""


class Recipe(Choice):
    """The options of a kind of model."""

    kind: ClassVar[str] = "model"

    @classmethod
    def variants(cls) -> Mapping[str, Any]:
        from surrolab.core.model.kriging.recipe import KrigingRecipe  # it imports this module

        return {recipe.name: recipe for recipe in (KrigingRecipe,)}

    @abstractmethod
    def fit(self, sample: Sample, handle: Handle) -> Predictor:
        """Fit an output that varies."""


@dataclass(frozen=True)
class Constant:
    """The model of an output that does not vary."""

    value: float
    runs: int
    kind: Literal["constant"] = "constant"

    description: ClassVar[str] = "constant"

    @property
    def notices(self) -> tuple[str, ...]:
        return (f"does not vary: it is always {self.value:.6g}.",)

    def mean(self, x: Array) -> Array:
        return np.full(len(x), self.value)

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        return Forecast(self.mean(x), np.zeros(len(x)), self.mean(x), self.mean(x))

    def left_out(self, level: float) -> Forecast:
        return self.forecast(np.empty(self.runs), level, noise=True)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        return np.full((len(x), count), self.value)
