"""What a model says as its inputs move: through a point, on average, and over a plane."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.region import Region
from surrolab.core.inputs.space import Space
from surrolab.core.model.predictor import Forecast
from surrolab.core.model.scores import LEVEL
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.runs import columns

_POINTS = 320  # of all the curves through a point
_AVERAGED = 128  # cases
_SIDE = 41


class Curve(NamedTuple):
    """Along one input. It is NaN where the rules forbid the move."""

    values: Array
    mean: Array
    low: Array
    high: Array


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
        x, is_allowed = self.region.moved_both(point, (across, up), pairs_of(xs, ys))
        found = self._forecast(x, is_allowed, output)
        return xs, ys, Forecast(*found.reshape(4, len(xs), len(ys)))

    def cautions(self, point: Array) -> list[str]:
        runs = self.surrogate.runs
        names = np.compress(self.surrogate.far_outside(point[None])[0], runs.input_names)
        return [f"This point lies beyond the runs in {wording.listing(names)}."] * bool(len(names))

    def described(self, point: Array) -> pd.DataFrame:
        """One row: the inputs, and each output with its interval."""
        runs, forecast = self.surrogate.runs, self.at(point)
        table = columns.decode(point[None], {each.name: each.levels for each in runs.inputs})
        ends = {"": forecast.mean, "_low": forecast.low, "_high": forecast.high}
        added = {name + end: ends[end][at] for at, name in enumerate(runs.outputs) for end in ends}
        return pd.concat([table, pd.DataFrame([added])], axis=1)

    def point_at(self, given: Mapping[str, Any]) -> Array:
        """The inputs that are not given stay at the centre."""
        names = self.surrogate.runs.input_names
        centre = self.described(self.region.centre)
        values = dict(zip(columns.find(given, list(centre.columns)), given.values(), strict=True))
        x = self.surrogate.encode(centre.assign(**values))[0]
        return self.region.placed(x, np.isin(names, list(values)))


def pairs_of(first: Array, second: Array) -> Array:
    return np.array([first.repeat(len(second)), np.tile(second, len(first))])
