"""How the outputs vary when the inputs follow their laws, and how sure the model can be of that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field

from surrolab.core import wording
from surrolab.core.analysis.doubt import NO_FINDING, PATHS, Trust
from surrolab.core.analysis.failures import failure_chances
from surrolab.core.analysis.limits import Limit, Limits
from surrolab.core.arrays import Array, Mask
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Laws
from surrolab.core.inputs.space import Space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation
from surrolab.core.numerics import threads
from surrolab.core.options import Options, Several, option, seed_option
from surrolab.core.runs.columns import varies
from surrolab.core.runs.quantities import brief
from surrolab.core.runs.table import Table

_ENDS = (0.025, 0.975)
_CURVE = np.r_[0.001, 0.005, np.arange(1, 100) / 100, 0.995, 0.999]
_PROBES = 512  # cases, at which the noise is measured
_OF_A_FIELD, _FIELD_CASES = 1, 2048  # columns that get intervals, and cases for all the columns
_LEAST_COUNT = 3  # points of the sample, on which a probability may rest
_MISFIT = 0.25  # of its error, by which a model whose paths do not show it may be off as a whole


class PropagationOptions(Options):
    limits: Limits = option(
        (), "Limits", "Find the probability of each, as in head > 3.5, flow < 2."
    )
    quantiles: Several[Annotated[float, Field(gt=0, lt=1)]] = option(
        (0.05, 0.5, 0.95), "Quantiles", "The shares of the cases that lie under them."
    )
    samples: int = option(
        16_384, "Samples", "Cases to draw from the laws.", expert=True, ge=1024, le=2**18
    )
    seed: int = seed_option()


class Answer(NamedTuple):
    statistic: str
    value: float  # NaN for a probability that is too small to tell
    low: float
    high: float
    extrapolated: float  # the share of the cases behind it that lie beyond the runs
    remark: str = ""


@dataclass(frozen=True)
class Propagation:
    answers: Table  # output, and the fields of an `Answer`
    curves: Table  # output, share, value, low, high, trusted: the quantiles of each output
    notices: tuple[str, ...]
    fields: Table | None = None  # output, and each statistic: at every column, without intervals

    @property
    def with_fields(self) -> pd.DataFrame:
        """The answers, followed by the statistics of the other columns of the fields."""
        answers = self.answers.frame
        if self.fields is None:
            return answers
        rest = self.fields.frame[~self.fields.frame["output"].isin(answers["output"])]
        rows = rest.melt("output", var_name="statistic")
        return pd.concat([answers, rows.assign(remark="")], ignore_index=True)

    def finding(self, output: str) -> str:
        rows, curve = (e.frame[e.frame["output"] == output] for e in (self.answers, self.curves))
        if not curve["trusted"].all():
            return NO_FINDING
        low, high = map(wording.number, np.interp([0.05, 0.95], curve["share"], curve["value"]))
        sentences = [f"{output} lies between {low} and {high} in 90% of the cases."]
        chances = rows[rows["statistic"].str.fullmatch(r"P\(.*\)")]
        for each in map(Answer._make, chances[list(Answer._fields)].to_numpy()):
            value, low, high = map(_percent, (each.value, each.low, each.high))
            figures = f" is {value} ({low} to {high})" * (not np.isnan(each.value))
            sentences.append(f"{each.statistic}{figures}{': ' * bool(each.remark)}{each.remark}.")
        return " ".join(sentences)


def _percent(share: float) -> str:
    return f"{wording.number(100 * share, 4 if share > 0.99 else 3 if share > 0.9 else 2)}%"


def propagate(
    surrogate: Surrogate,
    validation: Validation | None,
    space: Space | None,
    options: PropagationOptions,
    handle: Handle,
) -> Propagation:
    runs, rng = surrogate.runs, np.random.default_rng(options.seed)
    limits = [Limit.parse(each, runs.outputs) for each in options.limits]
    trust = Trust.of(surrogate, validation)
    outputs = sorted({*runs.telling(_OF_A_FIELD).tolist(), *(each.output for each in limits)})
    laws = Laws.of_runs(runs.inputs, runs.with_inputs("propagation")[0], space, keep_ties=True)
    strata = rng.permuted(np.tile(np.arange(options.samples), (len(laws.groups), 1)), axis=1)
    x = laws.draw((strata.T + rng.random(strata.T.shape)) / options.samples)
    far_cells = surrogate.far_outside(x)
    is_far = np.logical_or.reduce(far_cells, axis=1)
    streams = dict(zip(outputs, rng.spawn(len(outputs)), strict=True))

    def of_output(at: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        values = _plausible(surrogate.only([at]), x, trust.q2[at], streams[at], handle)
        cases = _Cases(values, is_far)
        found = [*cases.moments(), *map(cases.quantile, options.quantiles)]
        fails = failure_chances(runs, at, x, options.seed)
        failing = None if fails is None else _Failing.of(fails, is_far, len(runs.x))
        for limit in (each for each in limits if each.output == at):
            found += cases.chances(limit, runs.sample(at).y, failing)
        if failing:
            found.append(failing.answer)
        handle.advance()
        name = runs.outputs[at]
        return pd.DataFrame(found).assign(output=name), cases.curve().assign(
            output=name, trusted=name not in trust.doubted
        )

    handle.begin("Propagating", len(outputs))
    with threads.blas():
        tables = threads.side_by_side(of_output, outputs, handle=handle)
    notices = [*trust.notices("figures"), *runs.notices, *laws.notices]
    if (share := is_far.mean()) > 0.01:
        names = wording.listing(
            brief(np.compress(far_cells.any(axis=0), runs.input_names).tolist())
        )
        notices.insert(
            0, f"{share:.0%} of the cases are extrapolation: beyond the runs in {names}."
        )
    answer_table, curve_table = (
        Table.of(pd.concat(each).set_index("output").reset_index())
        for each in zip(*tables, strict=True)
    )
    fields = _of_fields(surrogate, x[:_FIELD_CASES], options.quantiles) if runs.fields else None
    return Propagation(answer_table, curve_table, tuple(notices), fields)


def _of_fields(surrogate: Surrogate, x: Array, shares: tuple[float, ...]) -> Table:
    """By the model's predictions alone."""
    columns = np.concatenate([each.columns for each in surrogate.runs.fields])
    y = surrogate.only(columns).mean(x)
    quantiles = np.quantile(y, shares, axis=0)
    found = {"mean": y.mean(axis=0), "sd": y.std(axis=0)}
    found |= {f"quantile {e:g}": values for e, values in zip(shares, quantiles, strict=True)}
    return Table.of(pd.DataFrame({"output": np.array(surrogate.runs.outputs)[columns]} | found))


def _plausible(
    model: Surrogate, x: Array, q2: float, rng: np.random.Generator, handle: Handle
) -> Array:
    """Of its one output: a line for each function that it allows, with the noise of new runs."""
    y, quiet = model.runs.sample(0).y, handle.unwatched()
    error = np.sqrt(np.nan_to_num(1 - q2).clip(0)) * y.std()
    z = rng.standard_normal(len(x))
    if model.recipe.draws_its_error:
        paths = model.paths(x, PATHS, int(rng.integers(2**31)), quiet, conditional=True)[..., 0].T
        noise, growth = _noise(model, x[:_PROBES], paths)
        doubts = np.hypot(paths.std(axis=0), noise.mean(axis=0))
        sizes = doubts / (np.sqrt(np.mean(doubts**2) * len(y)) or 1)
        scatter = noise * (np.expm1(growth * z - growth**2 / 2) / growth if growth else z)
    else:
        paths, sizes, scatter = model.mean(x).T, np.full(len(x), _MISFIT), error * z
    # Kernels that are not quite right also move the whole, and stretch it.
    offsets, stretches = error * rng.standard_normal((2, PATHS, 1))
    spread = (paths - paths.mean()) / (y.std() or 1)
    return paths + sizes * (offsets + stretches * spread) + scatter


def _noise(model: Surrogate, probes: Array, y: Array) -> tuple[Array, float]:
    """Its deviation at these outputs, and the slope of that: under a logarithm it is a line."""
    noisy, smooth = (model.forecast(probes, 0.95, noise=each) for each in (True, False))
    means, sds = smooth.mean[:, 0], np.sqrt((noisy.sd**2 - smooth.sd**2).clip(0))[:, 0]
    if not varies(means.min(), means.max()):
        return np.full(y.shape, sds.mean()), 0
    slope = float(np.polyfit(means - means.mean(), sds, 1)[0])
    return (sds.mean() + slope * (y - means.mean())).clip(0), slope


class _Cases:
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

    def chances(
        self, limit: Limit, observed: Array, failing: "_Failing | None"
    ) -> Iterator[Answer]:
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
        span = f"{_percent(np.nan_to_num(none.low))} to {_percent(np.fmin(every.high, 1))}"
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


class _Failing(NamedTuple):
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
