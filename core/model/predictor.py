"""What every kind of model provides: a recipe that fits one output, and the predictor it makes."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.options import Choice, option
from surrolab.core.runs.fidelities import at_fidelities
from surrolab.core.runs.runs import Runs, Sample

HOPELESS = 0.7  # a leave-one-out error (1 − Q²)
NO_BETTER = "the model predicts hardly better than the mean."


class Forecast(NamedTuple):
    mean: Array
    sd: Array
    low: Array
    high: Array

    @classmethod
    def around(cls, mean: Array, sd: Array, factor: float) -> Self:
        return cls(mean, sd, mean - factor * sd, mean + factor * sd)


def flattery(runs: int, tuned: float) -> float:
    """How much larger errors are on new runs than by leave-one-out, whose runs tuned the model."""
    return float(np.sqrt((runs + tuned) / max(runs - tuned, runs / 4)))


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
    takes_fidelities: ClassVar[bool] = False
    sees_fields: ClassVar[bool] = False  # even among outputs whose names have no @

    @classmethod
    def variants(cls) -> Mapping[str, Any]:
        from surrolab.core.model.catalogue import RECIPES  # which import this module

        return {recipe.name: recipe for recipe in RECIPES}

    @property
    def chooses(self) -> bool:
        """Whether it chooses among models by their errors, which its own runs then flatter."""
        return False

    @property
    def joins_fields(self) -> bool:
        """Whether it fits all the columns of a field at once."""
        return False

    @property
    def most_sites(self) -> float:
        """Of more, it is fitted to a part, and corrected from the nearest runs."""
        return getattr(self, "whole_up_to", math.inf)

    def runs_of(self, x: Any, y: Any, *more: Any, level: Any = None, **options: Any) -> Runs:
        """As this kind of model takes them. The other arguments are those of `Runs.of`."""
        runs = Runs.of(
            x, y, *more, with_gaps=self.takes_gaps, as_fields=self.sees_fields, **options
        )
        if level is None and self.takes_fidelities:
            raise InputError(
                "Say which fidelity each run has: a column of numbers, highest finest."
            )
        return runs if level is None else at_fidelities(runs, level)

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


def whole_up_to_option() -> Any:
    return option(
        3000,
        "Whole up to",
        "With more runs than this, two thirds of this many carry the model, and each prediction is "
        "corrected from the nearest of all.",
        expert=True,
        ge=60,
        le=10_000,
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
        return (f"does not vary: it is always {self.value:.6g}.",) * bool(self.runs)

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
