"""Linear regression: the simplest model, for the others to be compared with."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.special import stdtrit

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.handle import Handle
from surrolab.core.model.kriging.inference import Estimate, coefficients
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.kriging.trend import Trend
from surrolab.core.model.predictor import Forecast, Recipe, Scale, refuse_known_noise
from surrolab.core.runs.runs import Sample


@dataclass(frozen=True)
class Regression:
    domain: Domain
    scale: Scale
    trend: Trend
    beta: Array
    root: Array  # of (F'F)⁻¹
    sd: float  # of the residuals
    fitted: Array
    residuals: Array
    leverages: Array
    notices: tuple[str, ...]
    kind: Literal["linear"] = "linear"

    @property
    def description(self) -> str:
        return f"Least squares on {wording.count(len(self.trend), 'term')}."

    def mean(self, x: Array) -> Array:
        return self.scale.back(self.beta @ self._terms(x))

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        terms = self._terms(x)
        shares = np.square(self.root.T @ terms).sum(axis=0) + bool(noise)
        return self._forecast(self.beta @ terms, shares, level)

    def left_out(self, level: float) -> Forecast:
        free = np.where(self.leverages < 1 - 1e-9, 1 - self.leverages, np.nan)
        return self._forecast(self.fitted + self.residuals * (1 - 1 / free), 1 / free, level)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        """With no texture to draw, they differ only in their coefficients."""
        errors = self.sd * self.root @ rng.standard_normal((len(self.beta), count))
        return self.scale.back(self._terms(x).T @ (self.beta[:, None] + errors))

    def estimates(self, level: float) -> Iterator[Estimate]:
        reach = self._student(level) * self.sd * self.root
        return coefficients(self.trend, self.domain, self.scale, self.beta, reach)

    def _student(self, level: float) -> float:
        return float(stdtrit(len(self.residuals) - len(self.trend), (1 + level) / 2))

    def _terms(self, x: Array) -> Array:
        return self.trend.terms(self.domain.points(x))

    def _forecast(self, mean: Array, shares: Array, level: float) -> Forecast:
        mean, sd = self.scale.back(mean), self.scale.unit * self.sd * np.sqrt(shares)
        half = self._student(level) * sd
        return Forecast(mean, sd, mean - half, mean + half)


class LinearRecipe(Recipe):
    """Linear regression: a slope for each input, and a term for each level."""

    name: ClassVar[str] = "linear"

    def fit(self, sample: Sample, handle: Handle) -> Regression:
        refuse_known_noise(self, sample)
        domain, scale = Domain.covering(sample.inputs, sample.x), Scale.of(sample.y)
        points, y = domain.points(sample.x), scale.forward(sample.y)
        trend = Trend.supported_by(points, Basis.choose("linear"), domain, domain.whole)
        if len(y) <= len(trend):
            raise InputError(
                f"Too few runs: '{sample.output}' has {len(y)}, and linear regression needs at "
                f"least {len(trend.all_names(domain)) + 1}."
            )
        orthonormal, triangle = np.linalg.qr(trend.terms(points).T)
        root, explained = np.linalg.inv(triangle), y @ orthonormal
        fitted = orthonormal @ explained
        return Regression(
            domain=domain,
            scale=scale,
            trend=trend,
            beta=root @ explained,
            root=root,
            sd=float(np.linalg.norm(y - fitted) / np.sqrt(len(y) - len(trend))),
            fitted=fitted,
            residuals=y - fitted,
            leverages=np.square(orthonormal).sum(axis=1),
            notices=tuple(trend.notices(domain)),
        )
