"""The statistics of one output over many cases, each with its interval."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis.limits import Limit
from surrolab.core.arrays import Array, Mask

_ENDS = (0.025, 0.975)
_CURVE = np.r_[0.001, 0.005, np.arange(1, 100) / 100, 0.995, 0.999]
_LEAST_COUNT = 3  # points of the sample, on which a probability may rest


class Answer(NamedTuple):
    statistic: str
    value: float  # NaN for a probability that is too small to tell
    low: float
    high: float
    extrapolated: float  # the share of the cases behind it that lie beyond the runs
    remark: str = ""


def percent(share: float) -> str:
    return f"{wording.number(100 * share, 4 if share > 0.99 else 3 if share > 0.9 else 2)}%"


class Cases:
    def __init__(self, values: Array, is_far: Mask) -> None:
        """`values` has a line for each plausible function, and a column for each case."""
        self._values, self._is_far = values, is_far
        self._sorted = np.sort(values, axis=1)
        self._typical = values.mean(axis=0)

    def _answer(self, name: str, each: Array, error: float, behind: Array | Mask) -> Answer:
        """From its value for each function, and the standard error of the sample."""
        value = float(each.mean() if name.startswith("P(") else np.median(each))
        down, up = np.hypot(((np.quantile(each, _ENDS) - value) * [-1, 1]).clip(0), 1.96 * error)
        far = behind @ self._is_far.astype(float) / behind.sum() if behind.any() else np.nan
        return Answer(name, value, value - down, value + up, float(far))

    def moments(self) -> Iterator[Answer]:
        every, count = np.ones(len(self._typical)), len(self._typical)
        sd, squares = self._typical.std(), (self._typical - self._typical.mean()) ** 2
        yield self._answer("mean", self._values.mean(axis=1), sd / np.sqrt(count), every)
        error = (squares / sd).std() / 2 / np.sqrt(count) if sd else 0
        yield self._answer("sd", self._values.std(axis=1), error, every)

    def _quantiles(self, shares: Array) -> Array:
        count = self._sorted.shape[1]
        return self._sorted[:, (shares * count).astype(int).clip(0, count - 1)]

    def quantile(self, share: float) -> Answer:
        step = np.sqrt(share * (1 - share) / len(self._typical))
        below, each, above = self._quantiles(share + np.array([-step, 0, step])).T
        middle = np.median(each)
        tail = self._typical >= middle if share >= 0.5 else self._typical <= middle
        answer = self._answer(f"quantile {share:g}", each, (above - below).mean() / 2, tail)
        is_thin = min(share, 1 - share) * len(self._typical) < _LEAST_COUNT
        return answer._replace(remark="too far out for this many samples" * is_thin)

    def curve(self) -> pd.DataFrame:
        low, value, high = np.quantile(self._quantiles(_CURVE), [_ENDS[0], 0.5, _ENDS[1]], axis=0)
        return pd.DataFrame({"share": _CURVE, "value": value, "low": low, "high": high})

    def chances(self, limit: Limit, observed: Array, failing: "Failing | None") -> Iterator[Answer]:
        """Where runs fail, the model has nothing to go on, so that region is counted both ways."""
        holds, name = limit.holds(self._values), f"P({limit.text})"
        plain = self._chance(name, holds, limit, observed)
        if failing is None:
            yield plain
            return
        (fails, region), share = failing, holds.mean()
        less, more = region.value - region.low, region.high - region.value
        none = self._chance(f"{name} if no failure passes", holds * (1 - fails), limit, observed)
        every = self._chance(
            f"{name} if every failure does", holds + ~holds * fails, limit, observed
        )
        none = _widened(none, share * more, share * less)
        every = _widened(every, (1 - share) * less, (1 - share) * more)
        span = f"{percent(np.nan_to_num(none.low))} to {percent(np.fmin(every.high, 1))}"
        remarks = filter(None, [plain.remark, f"with failures counted both ways, {span}"])
        yield from (plain._replace(remark="; ".join(remarks)), none, every)

    def _chance(self, name: str, holds: Array | Mask, limit: Limit, observed: Array) -> Answer:
        count, chance = holds.shape[1], float(holds.mean())
        error = np.sqrt(chance * (1 - chance) / count)
        answer = self._answer(name, holds.mean(axis=1), error, holds.mean(axis=0))
        answer = answer._replace(low=max(answer.low, 0), high=min(answer.high, 1))
        seen = limit.holds(observed)
        is_one_sided = seen.all() or not seen.any()
        if min(chance, 1 - chance) * count >= _LEAST_COUNT:
            remark = "no run lies across this limit, so it rests on the model alone"
            return answer._replace(remark=remark * bool(is_one_sided))
        if is_one_sided:
            remark = "this limit is beyond what the runs can support; add runs towards it"
            room = min(3 / len(observed), 1)
        else:
            remark = "too near to 0 or 1 for this many samples"
            room = max(answer.high - answer.low, 2 * _LEAST_COUNT / count)
        low, high = (np.nan, room) if chance < 0.5 else (1 - room, np.nan)
        return Answer(name, np.nan, low, high, np.nan, remark)


def _widened(chance: Answer, down: float, up: float) -> Answer:
    if np.isnan(value := chance.value):
        return chance
    down, up = np.hypot([value - chance.low, chance.high - value], [down, up])
    return chance._replace(low=max(value - down, 0), high=min(value + up, 1))


class Failing(NamedTuple):
    chances: Array  # of each case
    answer: Answer

    @classmethod
    def of(cls, chances: Array, is_far: Mask, runs: int) -> Self:
        """With Wilson's interval, as the runs are all that is known of the region."""
        chance, z = float(chances.mean()), 1.96**2 / runs
        middle = (chance + z / 2) / (1 + z)
        half = np.sqrt(z * chance * (1 - chance) + z * z / 4) / (1 + z)
        far = float(chances @ is_far / chances.sum()) if chance else np.nan
        ends = max(middle - half, 0), middle + half
        return cls(chances, Answer("P(the run fails)", chance, *ends, far))


def readable(answers: pd.DataFrame) -> pd.DataFrame:
    """With enough digits to tell each value from the ends of its interval."""
    lines = []
    for each in answers.to_dict("records"):
        value, low, high = each["value"], each["low"], each["high"]
        digits = (
            int(np.clip(np.log10(abs(value) / (high - low)) + 2, 3, 9))
            if high > low and value
            else 3
        )
        text = [wording.number(number, digits) for number in (value, low, high)]
        interval = f"{text[1]} to {text[2]}" if text[1] else f"under {text[2]}"
        interval = interval if text[2] else f"over {wording.number(low, 4)}"
        far = "" if np.isnan(each["extrapolated"]) else f"{each['extrapolated']:.0%}"
        lines.append((each["statistic"], text[0], interval, far, each["remark"]))
    return pd.DataFrame(
        lines, columns=["statistic", "value", "95% interval", "extrapolated", "remark"]
    )
