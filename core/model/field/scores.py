"""How well a field was predicted on unseen runs: as a whole, column by column, and run by run."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core.arrays import Array, Integers
from surrolab.core.model import scores
from surrolab.core.model.predictor import Forecast
from surrolab.core.runs.columns import varies
from surrolab.core.runs.quantities import Quantity


@dataclass(frozen=True)
class HeldField:
    """Its arrays are runs × columns. A column counts by its step or its area."""

    field: Quantity
    rows: Integers
    observed: Array
    forecast: Forecast
    remedy: str = ""

    @cached_property
    def _unit(self) -> float:
        """Divided out, lest the squares overflow."""
        return float(np.fmax.reduce(np.abs(self.observed), axis=None, initial=0)) or 1.0

    @cached_property
    def _squares(self) -> Array:
        return np.square(((self.observed - self.forecast.mean) / self._unit).clip(-1e6, 1e6))

    @cached_property
    def _columns(self) -> pd.DataFrame:
        """NaN for those that do not vary."""
        y, (_, _, low, high) = self.observed, self.forecast
        if not len(y):
            return pd.DataFrame(np.nan, range(y.shape[1]), ["error", "variance", "coverage"])
        moves = np.where(varies(y.min(axis=0), y.max(axis=0)), 1, np.nan)
        found = {
            "error": self._squares.mean(axis=0),
            "variance": moves * (y / self._unit).var(axis=0),
            "coverage": moves * ((low <= y) & (y <= high)).mean(axis=0),
        }
        return pd.DataFrame(found)

    def _mean(self, name: str) -> float:
        values = self._columns[name].to_numpy()
        sizes = self.field.sizes[np.isfinite(values)]
        return float(values[np.isfinite(values)] @ sizes / sizes.sum()) if len(sizes) else math.nan

    @cached_property
    def q2(self) -> float:
        error, variance = self._columns[["error", "variance"]].mul(self.field.sizes, axis=0).sum()
        return 1 - error / variance if variance else math.nan

    @property
    def coverage(self) -> float:
        return self._mean("coverage")

    @property
    def is_overconfident(self) -> bool:
        return scores.is_too_low(self.coverage, len(self.rows))

    @property
    def run_errors(self) -> Array:
        """The root mean square over the field, for each run."""
        return self._unit * np.sqrt(np.nanmean(self._squares * self.field.sizes, axis=1))

    def deciding_runs(self) -> None:
        """None are looked for."""

    @property
    def verdict(self) -> str:
        if math.isnan(self.q2):
            return "Q² is undefined: this field does not vary over the runs that were checked."
        bands = scores.about_intervals(self.coverage, len(self.rows), "bands")
        advice = scores.advice(scores.grade(self.q2), self.remedy)
        return f"{scores.about_q2(self.q2)} {bands} {advice}".strip()

    def scores(self) -> dict[str, Any]:
        return {
            "q2": self.q2,
            "rmse": self._unit * math.sqrt(self._columns["error"].mean()),
            "coverage": self.coverage,
            "runs": len(self.rows),
            "grade": scores.grade(self.q2),
            "verdict": self.verdict,
        }

    def column_scores(self) -> pd.DataFrame:
        error, variance, coverage = (column for _, column in self._columns.items())
        q2 = 1 - error / variance
        own = {"q2": q2, "rmse": self._unit * error**0.5, "coverage": coverage}
        whole = {"verdict": self.verdict, "field": self.field.name, "field_q2": self.q2}
        return pd.DataFrame(own | {"runs": len(self.rows), "grade": q2.map(scores.grade)} | whole)
