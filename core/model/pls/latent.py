"""A fitted PLS model of one output."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Discriminator
from scipy.special import stdtrit

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.design.terms import CONSTANT
from surrolab.core.handle import Handle
from surrolab.core.model.kriging.inference import Estimate
from surrolab.core.model.pls.components import Components
from surrolab.core.model.pls.expansion import Products
from surrolab.core.model.pls.nipals import scores_of
from surrolab.core.model.pls.selection import Pruning
from surrolab.core.model.pls.splines import Splines
from surrolab.core.model.pls.standard import Standard
from surrolab.core.model.predictor import Forecast, Scale
from surrolab.core.numerics.information import squared_lengths
from surrolab.core.numerics.threads import slices

Expansion = Annotated[Products | Splines, Discriminator("kind")]


@dataclass(frozen=True)
class Latent:
    expansion: Expansion
    which: Integers  # its columns that were kept
    term: Integers  # of each
    names: tuple[str, ...]  # of the terms
    involves: Mask  # terms × inputs
    offered: int  # terms, before the selection
    standard: Standard
    components: Components
    outputs: Array  # F: the one output, or all that were fitted together
    place: int  # of this one among them
    scale: Scale
    errors: Array  # of each run, when its fold was held out of the selection and the fit
    pruning: Pruning | None
    notices: tuple[str, ...]
    kind: Literal["pls"] = "pls"

    @property
    def description(self) -> str:
        terms = wording.count(self.offered, "term")
        if isinstance(self.expansion, Splines):
            terms += f" of splines with {wording.count(self.expansion.knots, 'knot')}"
        kept = f"{len(self.names):,} of " if self.pruning else ""
        shared = f", shared by {len(self.outputs)} outputs" * (len(self.outputs) > 1)
        components = wording.count(len(self.components), "component")
        return f"PLS with {components}{shared}, on {kept}{terms}."

    @property
    def y(self) -> Array:
        return self.outputs[self.place]

    @property
    def slopes(self) -> Array:
        return self.components.slopes[:, self.place]

    @cached_property
    def coefficients(self) -> Array:
        """Of the standardised columns."""
        return self.components.coefficients[self.place]

    def standardised(self, x: Array) -> Array:
        return self.standard.of(self.expansion.lines(x, self.which))

    def _scores(self, x: Array) -> tuple[Array, Array]:
        """And for each run, the variance that its missing columns would have carried.

        A quarter is added, as the other columns are stretched to stand for them.
        """
        scores, unknown = np.empty((len(self.components), len(x))), np.zeros(len(x))
        for rows in slices(len(x), 4_000_000 // len(self.which)):
            lines = self.standardised(x[rows])
            scores[:, rows] = scores_of(lines, self.components)
            if np.isnan(x[rows]).any():
                unknown[rows] = 1.25 * self.coefficients**2 @ np.isnan(lines)
        return scores, unknown

    def mean(self, x: Array) -> Array:
        return self.scale.back(self.slopes @ self._scores(x)[0])

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        scores, unknown = self._scores(x)
        variances = self._variance * (self._leverages(scores) + bool(noise)) + unknown
        return self._forecast(self.slopes @ scores, variances, level)

    def left_out(self, level: float) -> Forecast:
        variances = self._variance * (1 + self._leverages(self.components.scores))
        return self._forecast(self.y - self.errors, variances, level)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        """They differ only in their constants and in their slopes on the scores."""
        sizes = np.append(len(self.y), squared_lengths(self.components.scores))
        errors = np.sqrt(self._variance / sizes)[:, None] * rng.standard_normal((len(sizes), count))
        return self.scale.back(
            errors[0] + self._scores(x)[0].T @ (self.slopes[:, None] + errors[1:])
        )

    def _leverages(self, scores: Array) -> Array:
        return 1 / len(self.y) + 1 / squared_lengths(self.components.scores) @ np.square(scores)

    @cached_property
    def _variance(self) -> float:
        """The residuals would flatter it, as the runs chose the terms and the weights."""
        return float(np.mean(self.errors**2) / (1 + (1 + len(self.components)) / len(self.y)))

    def _forecast(self, mean: Array, variances: Array, level: float) -> Forecast:
        mean, sd = self.scale.back(mean), self.scale.unit * np.sqrt(variances)
        half = stdtrit(max(len(self.y) - len(self.components) - 1, 1), (1 + level) / 2) * sd
        return Forecast(mean, sd, mean - half, mean + half)

    @cached_property
    def equation(self) -> dict[str, float]:
        """The coefficients in the user's units, by term. Splines have none worth reading."""
        if isinstance(self.expansion, Splines):
            return {}
        slopes = self.scale.unit * self.coefficients * self.standard.factors
        found = self.expansion.equation(
            self.which, float(self.scale.centre - slopes @ self.standard.means), slopes
        )
        domain = self.expansion.domain
        idle = (each.name for at, each in enumerate(domain.inputs) if at not in domain.used)
        return {CONSTANT: 0.0} | found | dict.fromkeys(idle, 0.0)

    def estimates(self) -> Iterator[Estimate]:
        for name, value in self.equation.items():
            yield Estimate("coefficient", name, value, np.nan, np.nan, "")
