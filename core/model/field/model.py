"""A field as its mean plus a few shapes, each times a coefficient that is kriged."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Discriminator
from scipy.special import stdtrit

from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.field.shared import Shared
from surrolab.core.model.helped.fidelity import Fused
from surrolab.core.model.helped.model import Helped
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.large import Refined
from surrolab.core.model.predictor import Constant, Forecast

_TAIL = 12  # degrees of freedom of the law of its errors

Coefficient = Annotated[Ensemble | Process | Refined | Fused | Constant, Discriminator("kind")]
Law = tuple[Array, Array]  # means and variances: points × columns


@dataclass(frozen=True)
class Expansion:
    centre: Array
    shapes: Array  # a row for each coefficient: those of `own`, and then those of `shared`
    own: tuple[Coefficient, ...]
    shared: Shared | None
    rest: Array  # the variance that the shapes leave out

    def only(self, columns: Integers) -> Self:
        shapes, count = self.shapes[:, columns], len(self.own)
        is_needed = shapes.any(axis=1) | (np.arange(len(shapes)) >= count)
        own = tuple(each for each, needed in zip(self.own, is_needed, strict=False) if needed)
        parts = {"centre": self.centre[columns], "rest": self.rest[columns]}
        return replace(self, shapes=shapes[is_needed], own=own, **parts)  # type: ignore[arg-type]

    def coefficients(self, x: Array) -> Array:
        shared = self.shared.mean(x) if self.shared else np.empty((len(x), 0))
        return np.column_stack([*(each.mean(x) for each in self.own), shared])

    def law(self, x: Array, noise: bool) -> Law:
        return self._spread(*self._coefficients_law(x, noise))

    def _coefficients_law(self, x: Array, noise: bool) -> Law:
        own = [each.forecast(x, 0.95, noise) for each in self.own]
        return _side_by_side(len(x), own, self.shared.law(x, noise) if self.shared else None)

    def left_out(self, runs: int) -> Law:
        own = [each.left_out(0.95) for each in self.own]
        return self._spread(
            *_side_by_side(runs, own, self.shared.left_out() if self.shared else None)
        )

    def _spread(self, means: Array, variances: Array) -> Law:
        return self.centre + means @ self.shapes, variances @ self.shapes**2 + self.rest

    def strays(self, x: Array, count: int, rng: np.random.Generator, handle: Handle) -> Array:
        """Paths less the mean: points × paths × columns.

        Only the least sure coefficient draws paths. Each other one takes another of these, with
        its own standard deviations.
        """
        strays = np.tile(
            rng.standard_normal((count, len(self.rest))) * np.sqrt(self.rest), (len(x), 1, 1)
        )
        if not len(self.shapes):
            return strays
        sds = np.sqrt(self._coefficients_law(x, noise=False)[1])
        stakes = np.square(sds).sum(axis=0) * np.square(self.shapes).sum(axis=1)
        lead = [*self.own, *([self.shared.process] * len(stakes) if self.shared else [])][
            stakes.argmax()
        ]
        mean, sd, *_ = lead.forecast(x, 0.95, False)
        drawn = lead.paths(x, max(count, len(stakes)), rng, True, handle) - mean[:, None]
        drawn /= sd.clip(1e-300)[:, None]
        for at in np.flatnonzero(stakes > 1e-3 * stakes.max()):
            own = np.roll(drawn, at, axis=1)[:, :count].clip(-6, 6) * sds[:, [at]]
            strays += own[..., None] * self.shapes[at]
        return strays


def _side_by_side(points: int, own: list[Forecast], shared: Law | None) -> Law:
    shared = shared or (np.empty((points, 0)), np.empty((points, 0)))
    means = np.column_stack([*(each.mean for each in own), shared[0]])
    variances = np.column_stack([*(each.sd**2 for each in own), shared[1]])
    return np.nan_to_num(means), np.nan_to_num(variances)


@dataclass(frozen=True)
class Scaling:
    """From the user's units to those of the expansions."""

    unit: float
    is_positive: bool  # then nothing is predicted under 0
    is_rooted: bool = False

    def forward(self, y: Array) -> Array:
        return np.sqrt(y.clip(0) / self.unit) if self.is_rooted else y / self.unit

    def back(self, values: Array) -> Array:
        """In place."""
        if self.is_positive:
            np.maximum(values, 0, out=values)
        if self.is_rooted:
            np.square(values, out=values)
        values *= self.unit
        return values


@dataclass(frozen=True)
class Method:
    name: str
    q2: float  # by leave-one-out
    weight: float


@dataclass(frozen=True)
class FieldModel:
    """Like a `Predictor`, with one more axis in its answers: the columns."""

    expansions: tuple[Expansion, ...]
    weights: Array
    scaling: Scaling
    inflation: Array  # of each column's standard deviations
    runs: int
    tried: tuple[Method, ...]
    description: str
    notices: tuple[str, ...] = ()
    kind: Literal["field"] = "field"

    def only(self, columns: Integers) -> Self:
        expansions = tuple(each.only(columns) for each in self.expansions)
        return replace(self, expansions=expansions, inflation=self.inflation[columns])

    def _mean(self, x: Array) -> Array:
        """By one matrix product, as a map may have many cells."""
        pairs = list(zip(self.weights, self.expansions, strict=True))
        coefficients = np.hstack([np.ones((len(x), 1)), *(w * e.coefficients(x) for w, e in pairs)])
        centre = np.sum([w * each.centre for w, each in pairs], axis=0)
        return coefficients @ np.vstack([centre, *(each.shapes for each in self.expansions)])

    def mean(self, x: Array) -> Array:
        return self.scaling.back(self._mean(x))

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        return self._forecast([each.law(x, bool(noise)) for each in self.expansions], level)

    def left_out(self, level: float) -> Forecast:
        return self._forecast([each.left_out(self.runs) for each in self.expansions], level)

    def _forecast(self, laws: list[Law], level: float) -> Forecast:
        mean, variance = blended(self.weights, laws)
        sd, back = self.inflation * np.sqrt(variance), self.scaling.back
        half = sd * float(stdtrit(_TAIL, (1 + level) / 2)) * np.sqrt(1 - 2 / _TAIL)
        if self.scaling.is_rooted:  # that of a normal number's square
            sd = sd * np.sqrt(4 * mean.clip(0) ** 2 + 2 * sd**2)
        low, high = back(mean - half), back(mean + half)
        return Forecast(back(mean), self.scaling.unit * sd, low, high)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        """They stray as those of the heaviest expansion do."""
        if not conditional:
            raise InputError("A curve or a map has only paths that agree with the runs.")
        strays = self.expansions[self.weights.argmax()].strays(x, count, rng, handle)
        return self.scaling.back(self._mean(x)[:, None] + strays * self.inflation)


def blended(weights: Array, laws: list[Law]) -> Law:
    means, variances = (
        sum(w * each[at] for w, each in zip(weights, laws, strict=True)) for at in (0, 1)
    )
    return np.asarray(means), np.asarray(variances)


def was_helped(model: object) -> bool:
    """By other outputs or by coarser runs. A field is judged by its first component."""
    if isinstance(model, FieldModel):
        return any(map(was_helped, model.expansions[0].own[:1]))
    return isinstance(model, Helped)
