"""One input of a study: its law, its levels, its fixed value or its formula."""

import inspect
import math
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, StrictBool, StrictFloat, StrictInt, field_validator, model_validator

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.inputs.distributions import LAWS
from surrolab.core.options import OptionError, Options
from surrolab.core.runs.columns import MOST_LEVELS, key, label

Kind = Literal["levels", "values", "value", "formula", "law"]
Positive = Annotated[float, Field(gt=0)]

_NAMES = ("uniform", "integer", *LAWS)
_LEAST_MASS = 1e-9  # that bounds must leave of a law


class Marginal(Options):
    law: str = "uniform"
    low: float | None = None  # the bounds truncate a law that does not need them
    high: float | None = None
    mean: float | None = None
    sd: Positive | None = None
    median: float | None = None
    factor: Annotated[float, Field(gt=1)] | None = None  # the geometric standard deviation
    mode: float | None = None
    shape: Positive | None = None
    scale: Positive | None = None
    alpha: Positive | None = None
    beta: Positive | None = None
    levels: tuple[StrictBool | StrictInt | StrictFloat | str, ...] = ()
    probabilities: tuple[Positive, ...] = ()
    values: tuple[float, ...] = ()  # equally likely
    value: float | None = None
    formula: str = ""
    unit: str = ""

    @field_validator("law")
    @classmethod
    def _known(cls, given: str) -> str:
        letters = "".join(filter(str.isalpha, given.lower()))
        for name in _NAMES:
            if letters == name.replace("-", ""):
                return name
        raise ValueError(f"there is no law '{given}'. {wording.suggestion(given.lower(), _NAMES)}")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.kind == "law":
            self._check_law()
        elif extra := self._given - {self.kind, "probabilities" * (self.kind == "levels")}:
            other = "bounds" if extra & {"low", "high"} else min(extra)
            raise OptionError(f"give {self.kind} or {other}, not both.")
        if len(set(map(key, self.labels))) < len(self.levels):
            raise OptionError("a level is listed twice.")
        if len(self.levels) > MOST_LEVELS:
            raise OptionError(f"there can be {MOST_LEVELS}, not {len(self.levels):,}.", ("levels",))
        if self.probabilities and len(self.probabilities) != len(self.levels):
            raise OptionError(
                f"give one for each of the {len(self.levels)} levels.", ("probabilities",)
            )
        if self.probabilities and abs((total := sum(self.probabilities)) - 1) > 0.011:
            raise OptionError(f"they sum to {total:g}, and should sum to 1.", ("probabilities",))
        return self

    def _check_law(self) -> None:
        low, high = self.bounds
        if low > high:
            raise OptionError(f"low ({low:g}) is above high ({high:g}).")
        if self.law in LAWS:
            if low == high:
                raise OptionError(f"low equals high. To fix the input, give value = {low:g} alone.")
            if abs(np.subtract(*self._tails)) < _LEAST_MASS:
                raise OptionError(f"this {self.law} law has next to no values within its bounds.")
        elif extra := self._given - {"law", "low", "high"}:
            hint = " Name its law." * ("law" not in self._given)
            raise OptionError(
                f"a {self.law} input takes no {wording.listing(sorted(extra))}.{hint}"
            )
        elif not math.isfinite(high - low):
            raise OptionError("give both low and high, or levels.")
        elif self.law == "integer" and (low % 1 or high % 1):
            raise OptionError("the bounds of an integer should be whole numbers.")

    @property
    def _given(self) -> set[str]:
        defaults = type(self).model_fields
        return {name for name, each in defaults.items() if getattr(self, name) != each.default} - {
            "unit"
        }

    @property
    def kind(self) -> Kind:
        kinds: tuple[Kind, ...] = ("levels", "values", "value", "formula")
        return next((each for each in kinds if each in self._given), "law")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(label, self.levels))

    @property
    def are_levels_numbers(self) -> bool:
        return bool(self.levels) and not any(isinstance(each, str) for each in self.levels)

    @cached_property
    def is_categorical(self) -> bool:
        """Levels that are numbers are a quantity, unless they count up as codes do: 1, 2, 3."""
        if not self.are_levels_numbers:
            return bool(self.levels)
        numbers = np.sort(np.array(self.levels, float))
        return bool(numbers[0] >= 0 and numbers[0] % 1 == 0 and (np.diff(numbers) == 1).all())

    @cached_property
    def choices(self) -> float:
        """How many values it can take."""
        if self.law == "integer" or self.is_fixed:
            return 1 if self.is_fixed else self.bounds[1] - self.bounds[0] + 1
        return len(self.levels or {*self.values}) or math.inf

    @property
    def bounds(self) -> tuple[float, float]:
        """Infinite where there is none."""
        if numbers := self.values if self.value is None else (self.value,):
            return min(numbers), max(numbers)
        low, high = self.low, self.high
        return -math.inf if low is None else low, math.inf if high is None else high

    @property
    def is_fixed(self) -> bool:
        return len(self.levels) == 1 or self.bounds[0] == self.bounds[1]

    def quantiles(self, u: Array) -> Array:
        """The value that each number in [0, 1) stands for; for a level, its position."""
        low, high = self.bounds
        if self.levels:
            chances = np.cumsum(self.probabilities or np.ones(len(self.levels)))
            return np.searchsorted(chances, u * chances[-1], side="right").astype(float)
        if self.values:
            return np.sort(self.values)[(u * len(self.values)).astype(int)]
        if self.law == "integer":
            return low + np.floor(u * (high - low + 1))
        if self.law == "uniform":
            return low + u * (high - low)
        first, last = self._tails
        invert = self._distribution.isf if first > last else self._distribution.ppf
        return invert(first + u.clip(1e-12, 1 - 1e-12) * (last - first)).clip(low, high)

    def places(self, x: Array) -> Array:
        """The share of the law that lies under each value, with half of that which lies at it."""
        low, high = self.bounds
        if self.levels:
            chances = np.array(self.probabilities or np.ones(len(self.levels)))
            order = np.arange(len(chances)) if self.is_categorical else np.argsort(self.levels)
            middles = (chances[order].cumsum() - chances[order] / 2) / chances.sum()
            return middles[order.argsort()][x.astype(int)]
        if self.values:
            values = np.sort(self.values)
            return (values.searchsorted(x) + values.searchsorted(x, "right")) / (2 * len(values))
        if self.law in LAWS:
            first, last = self._tails
            tail = self._distribution.sf if first > last else self._distribution.cdf
            return ((tail(x) - first) / (last - first)).clip(0, 1)
        margin = 0.5 * (self.law == "integer")
        return np.interp(x, (low - margin, high + margin), (0, 1))

    @cached_property
    def _tails(self) -> tuple[float, float]:
        """The chances beyond the bounds, on the side where they keep their digits."""
        law = self._distribution
        tail = law.sf if self.bounds[0] > law.median() else law.cdf
        first, last = tail(self.bounds)
        return first, last

    @cached_property
    def _distribution(self) -> Any:
        ways = {make: list(inspect.signature(make).parameters) for make in LAWS[self.law]}
        for make, names in ways.items():
            if {*names} <= self._given <= {*names, "law", "low", "high"}:
                return make(*(getattr(self, name) for name in names))
        raise OptionError(
            f"a {self.law} law takes {'; or '.join(map(wording.listing, ways.values()))}."
        )

    @property
    def parameters(self) -> dict[str, float]:
        """Of its law, apart from the bounds."""
        names = self._given - {"law", "low", "high"}
        return {name: getattr(self, name) for name in type(self).model_fields if name in names}

    @property
    def description(self) -> str:
        low, high = self.bounds
        if self.is_fixed:
            return f"fixed at {self.levels[0] if self.levels else f'{low:g}'}"
        match self.kind:
            case "levels" if self.probabilities:
                chances = zip(self.levels, self.probabilities, strict=True)
                return wording.listing(f"{level} {chance:.0%}" for level, chance in chances)
            case "levels":
                return f"uniform over {wording.listing(self.levels)}"
            case "values":
                return f"one of {len(self.values):,} values, from {low:g} to {high:g}"
            case "formula":
                return f"= {self.formula}"
        named = (f"{name} {value:g}" for name, value in self.parameters.items())
        inside = f" ({parameters})" if (parameters := ", ".join(named)) else ""
        ends = (
            f" {word} {end:g}" for word, end in (("from", low), ("to", high)) if math.isfinite(end)
        )
        return f"{self.law}{inside}{''.join(ends)}"
