"""The result of a comparison: in figures, and in plain words."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.model.comparison import bootstrap
from surrolab.core.model.scores import CHECK_THEM, DOUBTFUL, HeldOut, grade, q2_text

_MARKS = {"best": " *", "as good": " ="}
_SCORES = ["output", "model", "q2", "q2_low", "q2_high", "rmse", "coverage", "standing"]
_LEARNING = ["output", "model", "runs", "q2", "q2_low", "q2_high"]


@dataclass(frozen=True)
class Lesson:
    """The best model of an output, fitted to a part of each fold's runs."""

    runs: int
    predictions: Array


@dataclass(frozen=True)
class Race:
    """The models that could be fitted to one output."""

    output: str
    held_out: dict[str, HeldOut]
    runs: int  # that each fold was fitted to, on average
    lessons: tuple[Lesson, ...] = ()  # the smallest first

    @property
    def observed(self) -> Array:
        return next(iter(self.held_out.values())).observed

    @property
    def best(self) -> str | None:
        scored = [label for label, each in self.held_out.items() if each.is_scored]
        return max(scored, key=lambda label: self.held_out[label].q2, default=None)

    @cached_property
    def _errors(self) -> dict[str | int, Array]:
        """By the label of each model, and by the number of runs of each lesson."""
        predictions: dict[str | int, Array] = {
            **{label: each.forecast.mean for label, each in self.held_out.items()},
            **{each.runs: each.predictions for each in self.lessons},
        }
        errors = bootstrap.resampled_errors(self.observed, np.array([*predictions.values()]))
        return dict(zip(predictions, errors, strict=True))

    def standing(self, label: str) -> str:
        if self.best in (label, None):
            return "best" if self.best else "undefined"
        is_worse = bootstrap.is_surely_larger(self._errors[label], self._errors[self.best or ""])
        return "worse" if is_worse else "as good"

    def scores(self) -> list[tuple[Any, ...]]:
        return [
            (self.output, label, *self._q2(label), held.rmse, held.coverage, self.standing(label))
            for label, held in self.held_out.items()
        ]

    def learning(self) -> list[tuple[Any, ...]]:
        if not (self.best and self.lessons):
            return []
        curve = [(each.runs, *self._q2(each.runs)) for each in self.lessons]
        return [
            (self.output, self.best, *row) for row in [*curve, (self.runs, *self._q2(self.best))]
        ]

    def _q2(self, key: str | int) -> tuple[float, float, float]:
        return bootstrap.q2_with_interval(self._errors[key]) if self.best else (math.nan,) * 3

    @property
    def is_predicted(self) -> bool:
        return not self.best or grade(self.held_out[self.best].q2) not in DOUBTFUL

    def verdict(self) -> str:
        if not (best := self.best):
            return "It does not vary." if self.held_out else "No model could be fitted."
        score = f"Q² {_with_interval(*self._q2(best))}"
        level = [label for label in self.held_out if self.standing(label) == "as good"]
        if not self.is_predicted:
            how = "" if grade(self.held_out[best].q2) == "Unusable" else " well"
            found = f"No model predicts it{how}: the best, {best}, has {score}."
        elif level:
            rivals = wording.listing(level)
            found = f"{best} leads with {score}, but these runs cannot tell it from {rivals}."
        elif len(self.held_out) > 1:
            found = f"{best} is clearly the best, with {score}."
        else:
            found = f"{best} has {score}."
        return f"{found} {self._advice(best)}".strip()

    def _advice(self, best: str) -> str:
        if not self.lessons or grade(self.held_out[best].q2) == "Excellent":
            return ""
        if self.held_out[best].is_spoilt_by_few:
            return f"{self.held_out[best].about_deciding_runs()} {CHECK_THEM}"
        half, errors = self.lessons[-1], self._errors[best]
        growth = f"from {half.runs:,} runs to {self.runs:,}"
        # A model of noise also gains from more runs, as it comes to predict the mean.
        before = self._errors[half.runs]
        if bootstrap.is_surely_larger(before, errors) and errors[0] < 0.9 * min(before[0], 1):
            rise = f"from {q2_text(1 - before[0])} to {q2_text(1 - errors[0])}"
            return f"More runs should help: {growth}, its Q² rose {rise}."
        if self.is_predicted:
            return f"It gained nothing certain {growth}."
        if self.held_out[best].deciding_runs():
            return f"{self.held_out[best].about_deciding_runs()} {CHECK_THEM}"
        return (
            f"It gained nothing certain {growth}, so a few more would not help. Look for a missing "
            "input or for noise in the code, or narrow the ranges of the inputs."
        )


@dataclass(frozen=True)
class Comparison:
    scheme: str
    labels: tuple[str, ...]
    races: tuple[Race, ...]
    notices: tuple[str, ...] = ()

    KEY: ClassVar[str] = "* is the best, and = is as good as far as these runs can tell."

    @property
    def outputs(self) -> list[str]:
        return [race.output for race in self.races]

    @cached_property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame([row for race in self.races for row in race.scores()], columns=_SCORES)

    @cached_property
    def learning(self) -> pd.DataFrame:
        rows = [row for race in self.races for row in race.learning()]
        return pd.DataFrame(rows, columns=_LEARNING)

    def verdicts(self) -> dict[str, str]:
        return {race.output: race.verdict() for race in self.races}

    def summary(self) -> str:
        scored = [race for race in self.races if race.best]
        if len(self.races) == 1 or not scored:
            return f"{self.races[0].output}: {self.races[0].verdict()}"
        standings = self.scores[self.scores["standing"].isin(_MARKS)]
        counts = standings["model"].value_counts().reindex(self.labels, fill_value=0)
        shares = (
            f"{label} on {count}"
            for label, count in counts.sort_values(ascending=False).items()
            if count
        )
        found = (
            f"Best, or as good as the best, of {len(scored)} outputs: {wording.listing(shares)}."
        )
        if poor := [race.output for race in scored if not race.is_predicted]:
            found += f" Not well predicted by any: {wording.listing(poor)}."
        return found

    def by_output(self) -> pd.DataFrame:
        """A row for each output, with MODEL, MODEL_low and MODEL_high for each model."""
        wide = self.scores.set_index(["output", "model"])[["q2", "q2_low", "q2_high"]].unstack()
        columns = {
            f"{label}{end}": wide.get((f"q2{end}", label))
            for label in self.labels
            for end in ("", "_low", "_high")
        }
        return pd.DataFrame(
            columns, pd.Index(self.outputs, name="output"), dtype=float
        ).reset_index()

    def readable(self) -> pd.DataFrame:
        """A row for each output, and a column for each model."""
        cells = {
            (each["output"], each["model"]): _with_interval(
                each["q2"], each["q2_low"], each["q2_high"]
            )
            + _MARKS.get(each["standing"], "  ")
            for each in self.scores.to_dict("records")
        }
        rows = [
            [name, *(cells.get((name, m), "not fitted") for m in self.labels)]
            for name in self.outputs
        ]
        return pd.DataFrame(rows, columns=["output", *self.labels])


def _with_interval(value: float, low: float, high: float) -> str:
    if math.isnan(value):
        return "undefined"
    is_sharp = q2_text(low) == q2_text(high)
    return q2_text(value) if is_sharp else f"{q2_text(value)} ({q2_text(low)} to {q2_text(high)})"
