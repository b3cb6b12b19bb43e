"""What every kind of model provides: a recipe that fits one output, and the predictor it makes."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.options import Choice, option
from surrolab.core.runs.runs import Sample

HOPELESS = 0.7  # a leave-one-out error (1 − Q²)
NO_BETTER = "the model predicts hardly better than the mean."


class Forecast(NamedTuple):
    mean: Array
    sd: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Scale:
    """An output's mean and standard deviation."""

    centre: float
    unit: float

    @classmethod
    def of(cls, y: Array) -> Self:
        centre = float(y.mean())
        peak = np.abs(y - centre).max() or 1.0  # divided out first, lest the squares overflow
        return cls(centre, float(peak * ((y - centre) / peak).std()) or 1.0)

    def forward(self, y: Array) -> Array:
        return (y - self.centre) / self.unit

    def back(self, standard: Array) -> Array:
        return self.centre + self.unit * standard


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
    is_implied: ClassVar[bool] = True
    draws_its_error: ClassVar[bool] = False  # whether its random paths span what it gets wrong
    takes_gaps: ClassVar[bool] = False  # in the inputs of a run

    @classmethod
    def variants(cls) -> Mapping[str, Any]:
        from surrolab.core.model.catalogue import RECIPES  # which import this module

        return {recipe.name: recipe for recipe in RECIPES}

    @property
    def chooses(self) -> bool:
        """Whether it chooses among models by their errors, which its own runs then flatter."""
        return False

    @property
    def remedy(self) -> str:
        """What to try if it validates poorly, where that is not more runs."""
        return ""

    @property
    def down_weights(self) -> bool | None:
        """Whether it does so to suspicious runs; None if it cannot."""
        return getattr(self, "robust", None)

    @abstractmethod
    def fit(self, sample: Sample, handle: Handle) -> Predictor:
        """Fit an output that varies."""


def exact_option() -> Any:
    return option(
        False,
        "Pass through the runs",
        "For a deterministic code: reproduce every run exactly instead of estimating noise.",
    )


def robust_option() -> Any:
    return option(
        False,
        "Down-weight suspicious runs",
        "Give no weight to runs that disagree with all the others. They still count in the scores.",
    )


def refuse_known_noise(recipe: Recipe, sample: Sample) -> None:
    if sample.variances is not None:
        raise InputError(f"The {recipe.name} model takes no known noise variances.")


@dataclass(frozen=True)
class Constant:
    """The model of an output that does not vary."""

    value: float
    runs: int
    kind: Literal["constant"] = "constant"

    description: ClassVar[str] = "A constant."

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
