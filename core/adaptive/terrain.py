"""The points that could be run next: they obey the study, and are unlikely to fail."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from surrolab.core.adaptive.belief import Guide, guides_of
from surrolab.core.analysis.failures import failure_model
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs import sampling
from surrolab.core.inputs.space import Space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.runs import columns

_FARTHEST = 1e-4  # the share of a law's unbounded tail that is left alone
_RISKY = 0.15  # a chance of failing, over which a point is only taken for want of others

Rounding = Callable[[Array], Array]  # from rows to those that the simulator would really get


class Terrain:
    """A `row` holds all the inputs of the study, and an `x` those of the model, in its coding."""

    def __init__(
        self,
        surrogate: Surrogate,
        space: Space,
        seed: int,
        handle: Handle,
        rounded: Rounding = np.asarray,
    ) -> None:
        self.surrogate, self.space, self.handle, self.rounded = surrogate, space, handle, rounded
        self.rng = np.random.default_rng([seed, len(surrogate.runs.x)])
        self._guides: dict[int, list[Guide]] = {}
        if not space.varied:
            raise InputError("No input varies, so there is nothing to choose.")

    def guides(self, output: int) -> list[Guide]:
        if output not in self._guides:
            self._guides[output] = guides_of(self.surrogate, output, self.handle)
        return self._guides[output]

    def draw(self, count: int) -> Array:
        """By the laws."""
        return self._with_known_levels(sampling.draw(self.space, count, self.rng))

    def _with_known_levels(self, rows: Array) -> Array:
        """The model can say nothing of a level that no run has."""
        inputs = {columns.key(each.name): each for each in self.surrogate.runs.inputs}
        for name, each in self.space.inputs.items():
            if each.levels and (known := inputs.get(columns.key(name))) and known.levels:
                codes = [at for at, e in enumerate(each.levels) if columns.level_of(e, known)]
                rows = rows[np.isin(rows[:, self.space.position[name]], codes)]
        if not len(rows):
            raise InputError("The model's runs have none of the levels that the study gives.")
        return rows

    def x(self, rows: Array) -> Array:
        try:
            return self.surrogate.encode(self.space.table(rows))
        except InputError as error:
            raise InputError(
                str(error).replace("The table lacks a column", "The study has no input")
            ) from None

    def near(self, rows: Array, steps: Array) -> Array:
        """Each row moved at random by so much of each input's range. Those that obey are kept."""
        space, rng, moved = self.space, self.rng, rows.copy()
        shares = {name for each in space.mixtures for name in each}
        for name in (each for each in space.varied if each not in shares):
            each, at = space.inputs[name], space.position[name]
            is_moved = rng.random(len(rows)) < max(0.3, 2 / len(space.varied))
            if each.choices < np.inf:  # a small step would leave it where it is
                is_moved &= rng.random(len(rows)) < np.sqrt(steps)
                places = each.places(rows[:, at]) + rng.normal(0, steps.clip(1 / each.choices))
                places = rng.random(len(rows)) if each.is_categorical else places
            else:
                places = each.places(rows[:, at]) + rng.normal(0, steps)
            edge = 0 if np.isfinite(each.bounds).all() and each.choices == np.inf else _FARTHEST
            values = each.quantiles(places.clip(edge, 1 - edge)).clip(*each.bounds)
            moved[is_moved, at] = values[is_moved]
        for members in map(space.positions, space.mixtures):  # any blend of two keeps to the bounds
            others = self.sample[rng.integers(len(self.sample), size=len(rows))]
            moved[:, members] += steps.clip(max=1)[:, None] * (others - rows)[:, members]
        return self._with_known_levels(
            np.vstack([rows[:1], moved[sampling.is_feasible(space, moved)]])
        )

    @cached_property
    def sample(self) -> Array:
        return self.draw(1000)

    @cached_property
    def failed(self) -> Array:
        runs = self.surrogate.runs
        return runs.x[np.isfinite(runs.x).all(axis=1) & ~runs.is_known.any(axis=1)]

    @cached_property
    def _failure_model(self) -> Callable[[Array], Array] | None:
        return failure_model(self.surrogate.runs, None, 0)

    def safety(self, x: Array) -> Array:
        """By how much the worth of each point is to be multiplied: next to 0 if it is risky."""
        if not (chances := self._failure_model):
            return np.ones(len(x))
        risks = chances(x)
        return (1 - risks) ** 2 * np.where(risks > _RISKY, 1e-100, 1)

    def is_new(self, x: Array) -> Mask:
        """Neither a run, nor like an earlier one of these points."""
        made = np.nan_to_num(self.surrogate.runs.x, nan=np.inf)
        firsts = columns.first_alike(np.vstack([made, x]))[len(made) :]
        return firsts == np.arange(len(x)) + len(made)
