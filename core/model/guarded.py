"""A model that gives no weight to suspicious runs, and still answers for them."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Discriminator

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.handle import Handle
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.large import Refined
from surrolab.core.model.predictor import Constant, Forecast
from surrolab.core.model.suspects import Suspect
from surrolab.core.runs.runs import Sample


@dataclass(frozen=True)
class Guarded:
    inner: Annotated[
        Ensemble | Process | Refined | Constant, Discriminator("kind")
    ]  # of the trusted runs
    suspects: Sample
    is_trusted: Mask
    evidence: tuple[Suspect, ...]
    kind: Literal["guarded"] = "guarded"

    @property
    def description(self) -> str:
        return self.inner.description

    @property
    def notices(self) -> tuple[str, ...]:
        rows = self.suspects.rows
        own = f"{wording.count(len(rows), 'suspicious run')} down-weighted ({wording.rows(rows)})."
        return (own, *self.inner.notices)

    def mean(self, x: Array) -> Array:
        return self.inner.mean(x)

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        return self.inner.forecast(x, level, noise)

    def left_out(self, level: float) -> Forecast:
        suspects, parts = self.suspects, np.empty((4, len(self.is_trusted)))
        parts[:, self.is_trusted] = self.inner.left_out(level)
        parts[:, ~self.is_trusted] = self.inner.forecast(suspects.x, level, suspects.noise)
        return Forecast(*parts)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        return self.inner.paths(x, count, rng, conditional, handle)
