"""Auto's model of one output: a weighted sum of kriging models, with calibrated intervals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.model.auto.transform import Transform
from surrolab.core.model.auto.trials import Trials
from surrolab.core.model.kriging.process import Normal, Process
from surrolab.core.model.predictor import Forecast

_TAIL = 4  # degrees of freedom of the Student law that extends the deviations beyond the largest
_FARTHEST = 1000.0  # standard deviations


@dataclass(frozen=True)
class Member:
    transform: Transform
    process: Process  # of the transformed output

    def centre(self, mean: Array) -> Array:
        """The expected output, where the transformed one has this mean and the usual noise."""
        noise = self.process.noise_variance * self.process.scale.unit**2
        return self.transform.back(mean + self.transform.bend * noise / 2)

    def law(self, x: Array, noise: bool | Array) -> Normal:
        if isinstance(noise, np.ndarray):
            noise = self.transform.variances(self.process.mean(x), noise)
        return self._wary(self.process.law(x, noise))

    def left_out_law(self) -> Normal:
        return self._wary(self.process.left_out_law())

    def _wary(self, law: Normal) -> Normal:
        """Farther from the runs than they lie from one another, kriging is too sure of itself."""
        return Normal(law.mean, law.sd * np.sqrt(law.sd / self._usual_sd).clip(1, 2))

    @cached_property
    def _usual_sd(self) -> float:
        return float(np.quantile(np.nan_to_num(self.process.left_out_law().sd), 0.9)) or 1.0


class Blend:
    """What the members together say of some points. Squares are taken in ranges of the output."""

    def __init__(self, members: Sequence[Member], weights: Array, laws: Iterable[Normal]) -> None:
        self._said = list(zip(members, laws, strict=True))
        self._weights, self._span = weights, members[0].transform.span
        centres = np.array([member.centre(law.mean) for member, law in self._said])
        self.mean = weights @ centres
        self._dissent = np.sqrt(weights @ np.square((centres - self.mean) / self._span))

    @property
    def sd(self) -> Array:
        own = [member.transform.stretch(law.mean) * law.sd for member, law in self._said]
        return self._span * np.sqrt(self._weights @ np.square(own) + self._dissent**2)

    def reach(self, z: Array | float) -> Array:
        """How far the bound lies that is z standard deviations off on each member's own scale."""
        moves = [
            member.transform.back(law.mean + z * law.sd) - member.transform.back(law.mean)
            for member, law in self._said
        ]
        return np.hypot(self._weights @ moves, self._span * z * self._dissent)

    def deviations(self, y: Array) -> Array:
        """The |z| whose bounds pass through `y`, by bisection."""
        errors = y - self.mean
        low, high = np.full(len(y), 1 / _FARTHEST), np.full(len(y), _FARTHEST)
        for _ in range(16):
            middle = np.sqrt(low * high)
            is_short = self.reach(np.copysign(middle, errors)) < np.abs(errors)
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        return high[~np.isnan(errors)]


@dataclass(frozen=True)
class Team:
    members: tuple[Member, ...]
    weights: Array

    def mean(self, x: Array) -> Array:
        return self.weights @ [each.centre(each.process.mean(x)) for each in self.members]

    def at(self, x: Array, noise: bool | Array) -> Blend:
        return Blend(self.members, self.weights, (each.law(x, noise) for each in self.members))

    def at_runs(self) -> Blend:
        """By leave-one-out."""
        laws = (each.left_out_law() for each in self.members)
        return Blend(self.members, self.weights, laws)


@dataclass(frozen=True)
class Ensemble(Team):
    deviations: Array  # the |z| that new runs are expected to have, in increasing order
    trials: Trials
    notices: tuple[str, ...]
    kind: Literal["auto"] = "auto"

    @property
    def description(self) -> str:
        return self.trials.finding

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        return self._forecast(self.at(x, noise), level)

    def left_out(self, level: float) -> Forecast:
        return self._forecast(self.at_runs(), level)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        """Each is that of one member, drawn by weight."""
        drawn, paths = (
            rng.choice(len(self.members), count, p=self.weights),
            np.empty((len(x), count)),
        )
        for at in np.unique(drawn):
            member, its = self.members[at], drawn == at
            own = member.process.paths(x, np.count_nonzero(its), rng, conditional, handle)
            if conditional:
                mean = member.process.mean(x)[:, None]
                own = mean + self.inflation * (own - mean)
            paths[:, its] = member.centre(own)
        return paths

    def _forecast(self, blend: Blend, level: float) -> Forecast:
        mean, z = blend.mean, self._z(level)
        return Forecast(
            mean, self.inflation * blend.sd, mean - blend.reach(-z), mean + blend.reach(z)
        )

    @property
    def inflation(self) -> float:
        """The root mean square of z, but for its wildest hundredth."""
        return float(np.sqrt(np.mean(self.deviations.clip(max=self._z(0.99)) ** 2)))

    def _z(self, level: float) -> float:
        levels = np.arange(len(self.deviations) + 1) / (len(self.deviations) + 1)
        wanted, last = stdtrit(_TAIL, (1 + np.array([level, levels[-1]])) / 2)
        return float(
            np.interp(level, levels, np.append(0, self.deviations)) * max(wanted / last, 1)
        )
