"""What a model says as its inputs move: through a point, on average, over a plane, and at best."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis.doubt import Trust
from surrolab.core.analysis.failures import failure_chances
from surrolab.core.analysis.limits import Goal, Limit, Limits
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.region import Region
from surrolab.core.inputs.space import Space
from surrolab.core.model.predictor import Forecast
from surrolab.core.model.scores import LEVEL
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation
from surrolab.core.options import Options, option
from surrolab.core.runs import columns
from surrolab.core.runs.table import Table

_POINTS = 320  # of all the curves through a point
_AVERAGED = 128  # cases
_SIDE = 41
_STARTS, _ROUNDS, _TRIED = 4, 60, 9


class Curve(NamedTuple):
    """Along one input. It is NaN where the rules forbid the move."""

    values: Array
    mean: Array
    low: Array
    high: Array


class GoalOptions(Options):
    goal: str = option("", "Goal", "As in min head, max flow, or head = 3.5.")
    limits: Limits = option(
        (), "Limits", "That the outputs must keep to, as in flow < 2, head > 0."
    )


class Explorer:
    def __init__(self, surrogate: Surrogate, space: Space | None) -> None:
        self.surrogate, runs = surrogate, surrogate.runs
        self.region = Region(runs.inputs, runs.with_inputs("exploring")[0], space)
        if not self.region.free:
            raise InputError("No input can move.")
        count = int(np.clip(_POINTS / len(self.region.free), 9, 41))
        self._steps = {at: self.region.steps(at, count) for at in self.region.free}
        self._model_of = cache(lambda output: surrogate.only([output]))

    def at(self, point: Array) -> Forecast:
        """Of every output."""
        return Forecast(*(each[0] for each in self.surrogate.forecast(point[None], LEVEL)))

    def _forecast(self, x: Array, is_allowed: Mask, output: int) -> Array:
        """A line for each field of a forecast, with NaN at the rows that are not allowed."""
        found = np.full((4, len(x)), np.nan)
        found[:, is_allowed] = np.array(self._model_of(output).forecast(x[is_allowed], LEVEL))[
            ..., 0
        ]
        return found

    def curves(self, point: Array, output: int) -> dict[int, Curve]:
        """Through a point, for each input that can move."""
        x, is_allowed = self.region.swept(point, self._steps)
        found = self._forecast(x, is_allowed, output)
        parts = np.split(
            found[[0, 2, 3]], np.cumsum([*map(len, self._steps.values())])[:-1], axis=1
        )
        return {
            at: Curve(e, *part) for (at, e), part in zip(self._steps.items(), parts, strict=True)
        }

    def main_effects(self, output: int, handle: Handle) -> dict[int, Curve]:
        """The mean over the other inputs, between the 10% and the 90% quantile over them."""
        cases, curves = self.region.sample[:_AVERAGED], {}
        for at, values in self._steps.items():
            handle.check()
            x, is_allowed = self.region.moved(
                np.tile(cases, (len(values), 1)), at, values.repeat(len(cases))
            )
            y = np.full(len(x), np.nan)
            y[is_allowed] = self._model_of(output).mean(x[is_allowed])[:, 0]
            table = pd.DataFrame(y.reshape(len(values), -1).T)
            curves[at] = Curve(
                values, table.mean().to_numpy(), *table.quantile([0.1, 0.9]).to_numpy()
            )
        return curves

    def plane(
        self, point: Array, across: int, up: int, output: int
    ) -> tuple[Array, Array, Forecast]:
        """The values of two inputs, and a forecast of the first × the second."""
        xs, ys = (self.region.steps(at, _SIDE) for at in (across, up))
        x, is_allowed = self.region.moved_both(point, (across, up), _grid(xs, ys))
        found = self._forecast(x, is_allowed, output)
        return xs, ys, Forecast(*found.reshape(4, len(xs), len(ys)))

    def best(self, options: GoalOptions, handle: Handle) -> tuple[Array, list[str]]:
        """From the best of a sample, moving one or two inputs at a time, ever less far."""
        aim, region = _Aim(self.surrogate, options), self.region
        handle.begin("Searching", _STARTS)
        found = []
        for start in region.sample[np.lexsort(aim.losses(region.sample)[::-1])[:_STARTS]]:
            found.append(self._descend(start, aim, handle))
            handle.advance()
        losses = aim.losses(points := np.array(found))
        best = np.lexsort(losses[::-1])[0]
        return points[best], [
            *aim.shortfalls(points[best]),
            *self.cautions(points[best]),
            *self._near_failures(points[best]),
        ]

    def cautions(self, point: Array) -> list[str]:
        runs = self.surrogate.runs
        names = np.compress(self.surrogate.far_outside(point[None])[0], runs.input_names)
        return [f"This point lies beyond the runs in {wording.listing(names)}."] * bool(len(names))

    def _near_failures(self, point: Array) -> list[str]:
        runs = self.surrogate.runs
        chances = (failure_chances(runs, at, point[None], 0) for at in runs.telling(1))
        is_near = any(each is not None and each[0] > 0.5 for each in chances)
        return ["Runs have failed around this point, so it may fail too."] * is_near

    def _descend(self, point: Array, aim: "_Aim", handle: Handle) -> Array:
        """A broken limit only costs, ever more, so that the search can slide along it."""
        region, rng = self.region, np.random.default_rng(0)
        reach, cost, kept = 1.0, np.inf, point  # the best so far that keeps to the limits

        def steps(at: int) -> Array:
            half = reach * (region.high[at] - region.low[at]) * rng.uniform(0.5, 1.5)
            return region.steps(at, _TRIED, (point[at] - half, point[at] + half))

        for _ in range(_ROUNDS):
            before = cost
            for at in region.free:
                handle.check()
                x, is_allowed = region.moved(point[None], at, steps(at))
                if (other := rng.choice(region.free)) != at:  # together, they can follow a limit
                    both = region.moved_both(point, (at, other), _grid(steps(at), steps(other)))
                    x, is_allowed = np.vstack([x, both[0]]), np.append(is_allowed, both[1])
                x = np.vstack([kept, point, x[is_allowed]])
                broken, missed = aim.losses(x)
                costs = missed + broken**2 / reach
                kept, point, cost = (
                    x[np.lexsort([missed, broken])[0]],
                    x[costs.argmin()],
                    costs.min(),
                )
            reach *= 0.4 if before - cost < 1e-3 * reach else 0.8
            if reach < 1e-5:
                break
        return kept

    def described(self, point: Array) -> pd.DataFrame:
        """One row: the inputs, and each output with its interval."""
        runs, forecast = self.surrogate.runs, self.at(point)
        table = columns.decode(point[None], {each.name: each.levels for each in runs.inputs})
        ends = {"": forecast.mean, "_low": forecast.low, "_high": forecast.high}
        added = {name + end: ends[end][at] for at, name in enumerate(runs.outputs) for end in ends}
        return pd.concat([table, pd.DataFrame([added])], axis=1)

    def optimum(self, options: GoalOptions, validation: Validation | None, handle: Handle) -> Table:
        point, notices = self.best(options, handle)
        doubts = Trust.of(self.surrogate, validation).notices("figures")
        return Table.of(self.described(point), [*doubts, *notices])

    def point_at(self, given: Mapping[str, Any]) -> Array:
        """The inputs that are not given stay at the centre."""
        names = self.surrogate.runs.input_names
        centre = self.described(self.region.centre)
        values = dict(zip(columns.find(given, list(centre.columns)), given.values(), strict=True))
        x = self.surrogate.encode(centre.assign(**values))[0]
        return self.region.placed(x, np.isin(names, list(values)))


def _grid(first: Array, second: Array) -> Array:
    return np.array([first.repeat(len(second)), np.tile(second, len(first))])


class _Aim:
    def __init__(self, surrogate: Surrogate, options: GoalOptions) -> None:
        outputs = surrogate.runs.outputs
        self._limits = [Limit.parse(each, outputs) for each in options.limits]
        self._output, self._sign, self._target = Goal.parse(options.goal, outputs)
        needed = {self._output, *(each.output for each in self._limits)}
        self._models = {at: surrogate.only([at]) for at in needed}
        self._units = {at: float(surrogate.runs.sample(at).y.std()) or 1.0 for at in needed}

    def losses(self, x: Array) -> Array:
        """Two lines: by how much the limits are broken, and then how far the goal is missed."""
        y = {at: model.mean(x)[:, 0] for at, model in self._models.items()}
        broken, own = np.zeros(len(x)), y[self._output]
        for limit in self._limits:
            beyond = (y[limit.output] - limit.value) * (-1 if limit.is_upper else 1)
            broken += beyond.clip(0) / self._units[limit.output]
        missed = self._sign * own if self._target is None else np.abs(own - self._target)
        return np.array([broken, missed / self._units[self._output]])

    def shortfalls(self, point: Array) -> list[str]:
        broken, missed = self.losses(point[None])[:, 0]
        notices = ["No inputs were found that keep to all the limits."] * bool(broken > 1e-6)
        if self._target is not None and missed > 1e-3:
            notices.append(
                f"The model does not reach {self._target:g}; this is as near as it gets."
            )
        model = self._models[self._output]
        seen, found = model.runs.sample(0).y, model.mean(point[None])[0, 0]
        if not seen.min() <= found <= seen.max():
            notices.append(f"No run has had such a {model.runs.outputs[0]}: confirm it with one.")
        return notices
