"""How well one output was predicted on unseen runs: in figures, and in plain words."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.model.predictor import Forecast
from surrolab.core.runs.columns import varies

LEVEL = 0.95
_FEW = 3

Grade = Literal["Excellent", "Good", "Fair", "Poor", "Unusable", "Undefined"]

_LEAST_Q2: dict[Grade, float] = {"Excellent": 0.99, "Good": 0.9, "Fair": 0.7, "Poor": 0.3}
_ADVICE: dict[Grade, str] = {
    "Fair": "Enough to rank the inputs; more runs would sharpen its predictions.",
    "Poor": "Read it as a rough guide. Compare models to see whether another one, or more "
    "runs, would help.",
    "Unusable": "Hardly better than the mean: check that no input is missing, and add runs.",
    "Undefined": "An output that does not vary has no Q².",
}
CHECK_THEM = "Check these runs: exclude any that is faulty, and add runs near any that is real."
DOUBTFUL: tuple[Grade, ...] = ("Poor", "Unusable")


def q2(observed: Array, predicted: Array) -> float:
    """Over the runs that have both. NaN if they do not vary."""
    known = np.isfinite(observed + predicted)
    observed, predicted = observed[known], predicted[known]
    if not (len(observed) and varies(observed.min(), observed.max())):
        return math.nan
    spread = _root_mean_square(observed - observed.mean())
    return 1 - min(_root_mean_square(observed - predicted) / spread, 1e6) ** 2  # lest it overflow


def grade(q2: float) -> Grade:
    if math.isnan(q2):
        return "Undefined"
    return next((name for name, least in _LEAST_Q2.items() if q2 >= least), "Unusable")


def advice(grade: Grade, remedy: str) -> str:
    """A model's own `remedy` comes before the usual ones."""
    return remedy if remedy and grade in ("Fair", *DOUBTFUL) else _ADVICE.get(grade, "")


def percent(share: float) -> str:
    return f"{Decimal(q2_text(share)):%}"


def q2_text(q2: float) -> str:
    """Rounded down, with the decimals needed to tell a good score from a perfect one."""
    decimals = 2 if q2 < 0.9 else 3 if q2 < 0.999 else 5
    return f"{math.floor(q2 * 10**decimals + 1e-9) / 10**decimals:.{decimals}f}"


@dataclass(frozen=True)
class HeldOut:
    """The residuals of all folds, pooled."""

    rows: Integers
    observed: Array
    forecast: Forecast
    remedy: str = ""

    @property
    def residuals(self) -> Array:
        return self.observed - self.forecast.mean

    @property
    def standardised(self) -> Array:
        """The residuals in standard deviations, infinite where a certain prediction missed."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.residuals == 0, 0, self.residuals / self.forecast.sd)

    @property
    def is_scored(self) -> bool:
        return not math.isnan(self.q2)

    @property
    def rmse(self) -> float:
        return _root_mean_square(self.residuals)

    @cached_property
    def q2(self) -> float:
        return q2(self.observed, self.forecast.mean)

    @property
    def inside(self) -> np.ndarray:
        return (self.forecast.low <= self.observed) & (self.observed <= self.forecast.high)

    @property
    def coverage(self) -> float:
        return float(self.inside.mean()) if self.is_scored else math.nan

    def coverage_curve(self) -> tuple[Array, Array]:
        """Nominal levels, and the share of runs that normal intervals of each level hold."""
        levels = np.arange(0.0025, 1, 0.005)
        widths = [NormalDist().inv_cdf((1 + level) / 2) for level in levels]
        held = np.searchsorted(np.sort(np.abs(self.standardised)), widths, side="right")
        return levels, held / len(self.rows)

    def normal_quantiles(self) -> Array:
        """For each run, where its standardised residual would lie if they were normal."""
        ranks = self.standardised.argsort().argsort()
        return np.array([NormalDist().inv_cdf(share) for share in (ranks + 0.5) / len(ranks)])

    def scores(self) -> dict[str, Any]:
        pva = iae = math.nan
        if self.is_scored:
            with np.errstate(divide="ignore"):
                pva = abs(float(np.log(np.mean(self.standardised**2))))
            iae = float(np.abs(np.subtract(*self.coverage_curve())).mean())
        return {
            "q2": self.q2,
            "rmse": self.rmse,
            "coverage": self.coverage,
            "pva": pva,
            "iae": iae,
            "runs": len(self.rows),
            "grade": grade(self.q2),
            "verdict": self.verdict,
        }

    @property
    def verdict(self) -> str:
        name = grade(self.q2)
        if name == "Undefined":
            return "Q² is undefined: this output does not vary over the runs that were checked."
        sentences = [about_q2(self.q2), about_intervals(self.coverage, len(self.rows))]
        if len(self.rows) < 20:
            sentences.append(f"With only {len(self.rows)} runs, these scores are uncertain.")
        last = CHECK_THEM if self.is_spoilt_by_few else advice(name, self.remedy)
        return " ".join(filter(None, [*sentences, self.about_deciding_runs(), last]))

    def deciding_runs(self) -> tuple[Integers, float, str] | None:
        """The few that carry much of the variance, or else of an error that costs a grade."""
        n = len(self.rows)
        if n < 20 or not self.is_scored:
            return None
        # Half as much again as three runs of a normal sample carry, and never under 40%.
        notable = min(max(9 * math.log(n) / n, 0.4), 0.9)
        for deviations, whole in (
            (self.observed - self.observed.mean(), "variance"),
            (self.residuals, "error"),
        ):
            few = np.sort(np.argsort(-np.abs(deviations))[:_FEW])
            if size := math.hypot(*deviations.tolist()):
                shares = np.square(deviations[few] / size)
                few, share = few[shares > 0.05], float(shares[shares > 0.05].sum())
                matters = whole == "variance" or grade(self._q2_without(few)) != grade(self.q2)
                if share > notable and matters:
                    return few, share, whole
        return None

    @property
    def is_spoilt_by_few(self) -> bool:
        found = self.deciding_runs()
        return found is not None and self.q2 < _LEAST_Q2["Good"] <= self._q2_without(found[0])

    def about_deciding_runs(self) -> str:
        if not (found := self.deciding_runs()):
            return ""
        few, share, whole = found
        rest, verb = self._q2_without(few), "carry" if len(few) > 1 else "carries"
        score = "undefined" if math.isnan(rest) else q2_text(rest)
        return (
            f"A few runs decide Q²: {wording.rows(self.rows[few])} {verb} {share:.0%} of the "
            f"{whole}, and on the others it is {score}."
        )

    def _q2_without(self, runs: Integers) -> float:
        return q2(np.delete(self.observed, runs), np.delete(self.forecast.mean, runs))

    @property
    def is_overconfident(self) -> bool:
        return is_too_low(self.coverage, len(self.rows))


def about_q2(q2: float) -> str:
    found = percent(q2) if q2 > 0 else "none"
    return f"{grade(q2)}: predicts {found} of the variation on runs that it has not seen."


def is_too_low(coverage: float, runs: int) -> bool:
    """Whether the intervals miss more runs than chance explains, and enough to matter."""
    return coverage < LEVEL - max(2 * math.sqrt(LEVEL * (1 - LEVEL) / max(runs, 1)), 0.05)


def about_intervals(coverage: float, runs: int, what: str = "intervals") -> str:
    remark = ", so they are too narrow" * is_too_low(coverage, runs)
    return f"Its {LEVEL:.0%} {what} hold {coverage:.0%} of them{remark}."


def score_table(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of each output as people read them."""

    def shown(name: str, text: Callable[[float], str]) -> pd.Series:
        return scores[name].map(lambda value: "undefined" if math.isnan(value) else text(value))

    return pd.DataFrame(
        {
            "output": scores["output"],
            "Q²": shown("q2", q2_text),
            "RMSE": shown("rmse", wording.number),
            "coverage": shown("coverage", "{:.0%}".format),
            "runs": scores["runs"],
            "verdict": scores["grade"],
        }
    )


def _root_mean_square(values: Array) -> float:
    return math.hypot(*values.tolist()) / math.sqrt(len(values)) if len(values) else math.nan
