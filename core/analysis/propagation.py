"""How the outputs vary when the inputs follow their laws, and how sure the model can be of that."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from surrolab.core import wording
from surrolab.core.analysis.doubt import NO_FINDING, PATHS, Trust
from surrolab.core.analysis.failures import failure_chances
from surrolab.core.analysis.limits import Limit, Limits
from surrolab.core.analysis.statistics import Answer, Cases, Failing, percent
from surrolab.core.arrays import Array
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

_PROBES = 512  # cases, at which the noise is measured
_OF_A_FIELD, _FIELD_CASES = 1, 2048  # columns that get intervals, and cases for all the columns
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
            value, low, high = map(percent, (each.value, each.low, each.high))
            figures = f" is {value} ({low} to {high})" * (not np.isnan(each.value))
            sentences.append(f"{each.statistic}{figures}{': ' * bool(each.remark)}{each.remark}.")
        return " ".join(sentences)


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
        cases = Cases(values, is_far)
        found = [*cases.moments(), *map(cases.quantile, options.quantiles)]
        fails = failure_chances(runs, at, x, options.seed)
        failing = None if fails is None else Failing.of(fails, is_far, len(runs.x))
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
