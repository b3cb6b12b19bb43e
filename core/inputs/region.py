"""Where the inputs of a model may be set: within bounds, mixtures and the study's rules."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.inputs import sampling
from surrolab.core.inputs.laws import Laws, allowed_values, stated_inputs
from surrolab.core.inputs.space import Space
from surrolab.core.runs.columns import Input

_SAMPLE = 2048
_FEW = 12  # whole numbers, that an input is taken to be confined to
_ROUNDED_SUM = 0.02  # of itself, by which the sum of a table's mixture may vary


class Region:
    def __init__(self, inputs: Sequence[Input], runs: Array, space: Space | None) -> None:
        from scipy.stats import qmc  # slow to import

        self.inputs, self._space = tuple(inputs), space
        laws = Laws.of_runs(self.inputs, runs, space, keep_ties=True)
        self._names = stated_inputs(space, [each.name for each in inputs]) if space else {}
        x = laws.draw(qmc.Sobol(len(laws.groups), rng=0).random(_SAMPLE))
        self.low, self.high = np.fmin.reduce(runs), np.fmax.reduce(runs)
        self.choices = {at: np.unique(x[:, at]) for at, each in enumerate(inputs) if each.levels}
        self._whole = np.zeros(len(inputs), dtype=bool)
        self._derived: list[int] = []
        self._mixtures = [
            g.columns for g in laws.groups if g.is_tie and _is_mixture(x[:, g.columns])
        ]
        if space:
            self._follow(space, x)
        is_allowed = self._completed(x)
        self.sample = x[is_allowed] if is_allowed.any() else x  # drawn from the laws
        self.free = [
            at
            for at in range(len(inputs))
            if self.low[at] < self.high[at] and at not in self._derived
        ]

    def _follow(self, space: Space, x: Array) -> None:
        column = {name: at for at, name in self._names.items()}
        self._row = sampling.draw(space, 1, np.random.default_rng(0))  # for those the model lacks
        for at, name in self._names.items():
            each = space.inputs[name]
            ends = np.where(np.isfinite(each.bounds), each.bounds, (x[:, at].min(), x[:, at].max()))
            self.low[at], self.high[at] = ends
            self._whole[at] = each.law == "integer"
            if each.levels or each.choices <= _FEW:
                self.choices[at] = np.unique(x[:, at])
            if each.formula:
                self._derived.append(at)
        stated = [
            sorted(column[name] for name in each if name in column) for each in space.mixtures
        ]
        whole = [e for e, names in zip(stated, space.mixtures, strict=True) if len(e) == len(names)]
        self._mixtures = whole + [
            e for e in self._mixtures if not {*e} & {at for m in whole for at in m}
        ]

    def _completed(self, x: Array) -> Mask:
        """Fills in the derived inputs, and says which rows obey the constraints."""
        space = self._space
        if not (space and (space.constraints or space.derived)):
            return np.ones(len(x), dtype=bool)
        rows = np.tile(self._row, (len(x), 1))
        for at, name in self._names.items():
            values = x[:, at]
            if space.inputs[name].levels:
                codes = allowed_values(self.inputs[at], space.inputs[name])
                values = np.abs(values[:, None] - codes).argmin(axis=1)
            rows[:, space.position[name]] = values
        is_allowed = sampling.is_feasible(space, rows)
        x[:, self._derived] = rows[:, space.positions(self._names[at] for at in self._derived)]
        return is_allowed

    @cached_property
    def centre(self) -> Array:
        """An allowed point: in the middle of the laws, as far as the rules let it be."""
        middle, span = np.median(self.sample, axis=0), np.ptp(self.sample, axis=0).clip(1e-300)
        is_centred = (np.abs(middle) < 1e-3 * span) & (self.sample.min(axis=0) < -0.1 * span)
        middle[is_centred] = 0  # and not 0.000277
        point = self.sample[np.square((self.sample - middle) / span).sum(axis=1).argmin()]
        for at in (each for each in self.free if each not in self.choices):
            moved, is_allowed = self.moved(point[None], at, middle[[at]])
            point = moved[0] if is_allowed[0] else point
        return point

    def placed(self, x: Array, given: Mask) -> Array:
        """The centre, with the inputs that are given as in `x`. It must obey the rules."""
        point = (centre := self.centre)[None]
        for at in np.flatnonzero(given).tolist():
            point = self._set(point, at, x[[at]], None)[0]
        point = np.where(given, x, point)
        if not (np.isfinite(point).all() and self._completed(point)[0]):
            raise InputError("This point lacks a value, or breaks a constraint of the study.")
        if any(abs(point[0, e].sum() / centre[e].sum() - 1) > _ROUNDED_SUM for e in self._mixtures):
            raise InputError("At this point a mixture does not have its sum. Give all its shares.")
        return point[0]

    def steps(self, at: int, count: int, within: tuple[float, float] | None = None) -> Array:
        """Values of one input, from end to end."""
        if at in self.choices:
            return self.choices[at]
        low, high = np.clip(within or (-np.inf, np.inf), self.low[at], self.high[at])
        values = np.linspace(low, high, count)
        return np.unique(values.round()) if self._whole[at] else values

    def nearest(self, at: int, value: float) -> float:
        """That the input can take."""
        values = self.steps(at, 1, (value, value))
        return float(values[np.abs(values - value).argmin()])

    def moved(
        self, x: Array, at: int, values: Array, held: int | None = None
    ) -> tuple[Array, Mask]:
        """Rows with one input set, and which of them are allowed."""
        x, is_allowed = self._set(x, at, values, held)
        return x, is_allowed & self._completed(x)

    def moved_both(self, point: Array, inputs: Sequence[int], values: Array) -> tuple[Array, Mask]:
        """The same for two inputs of one point, with a line of `values` for each."""
        x = self._set(point[None], inputs[0], values[0], None)[0]
        x, is_allowed = self.moved(x, inputs[1], values[1], held=inputs[0])
        gaps = [np.abs(x[:, each].sum(axis=1) - point[each].sum()) for each in self._mixtures]
        return x, is_allowed & (np.max([np.zeros(len(x)), *gaps], axis=0) < 1e-9)

    def towards(self, point: Array, at: int, value: float) -> Array:
        """The point with one input as near to a value as the rules allow."""
        value = self.nearest(at, value)
        values = np.array([self.nearest(at, each) for each in np.linspace(value, point[at], 33)])
        x, is_allowed = self.moved(point[None], at, values)
        return x[is_allowed.argmax()] if is_allowed.any() else point

    def swept(self, point: Array, steps: dict[int, Array]) -> tuple[Array, Mask]:
        """The same from one point, for each of several inputs in turn."""
        parts = [self._set(point[None], at, values, None) for at, values in steps.items()]
        x, is_allowed = map(np.concatenate, zip(*parts, strict=True))
        return x, is_allowed & self._completed(x)

    def _set(self, x: Array, at: int, values: Array, held: int | None) -> tuple[Array, Mask]:
        """The other shares of a mixture, but for one that is `held`, make up for it.

        Each does so in proportion to the room that it has.
        """
        x = np.broadcast_to(x, (len(values), x.shape[1])).copy()
        rise, x[:, at] = values - x[:, at], values
        if not (members := next((each for each in self._mixtures if at in each), None)):
            return x, np.ones(len(x), dtype=bool)
        others = [each for each in members if each not in (at, held)]
        room = np.where(rise[:, None] > 0, self.low[others], self.high[others]) - x[:, others]
        total = np.abs(room.sum(axis=1))
        x[:, others] += room * (np.abs(rise) / total.clip(1e-300)).clip(max=1)[:, None]
        return x, np.abs(rise) <= total + 1e-12


def _is_mixture(x: Array) -> bool:
    sums = x.sum(axis=1)
    return bool(np.ptp(sums) < _ROUNDED_SUM * min(abs(sums.mean()), 5 * np.ptp(x, axis=0).max()))
