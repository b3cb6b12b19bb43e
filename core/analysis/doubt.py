"""How far a fitted model can be trusted, in the forms that analyses use."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.extension import Doubt
from surrolab.core.handle import Handle
from surrolab.core.model.field.scores import HeldField
from surrolab.core.model.scores import DOUBTFUL, grade
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation, by_leaving_one_out

NO_FINDING = "No finding: the model predicts this output poorly. Add runs, or compare models."
PATHS = 200
_LEEWAY = 2  # standard errors


@dataclass(frozen=True)
class Trust:
    surrogate: Surrogate
    q2: Array  # of each output
    poor: list[str]  # the single outputs and the whole fields that it predicts poorly

    @classmethod
    def of(cls, surrogate: Surrogate, validation: Validation | None) -> Self:
        check, q2 = (
            validation or by_leaving_one_out(surrogate),
            np.empty(len(surrogate.runs.outputs)),
        )
        for quantity, held in zip(check.runs.quantities, check.by_name.values(), strict=True):
            q2[quantity.columns] = (
                held.column_scores()["q2"] if isinstance(held, HeldField) else held.q2
            )
        return cls(surrogate, q2, [n for n, e in check.by_name.items() if grade(e.q2) in DOUBTFUL])

    @property
    def doubted(self) -> list[str]:
        """The same, and the columns of fields too."""
        named = zip(self.surrogate.runs.outputs, self.q2, strict=True)
        return [*self.poor, *(name for name, q2 in named if grade(q2) in DOUBTFUL)]

    def only(self, outputs: Integers) -> Self:
        return replace(self, surrogate=self.surrogate.only(outputs), q2=self.q2[outputs])

    def notices(self, what: str) -> list[str]:
        names = wording.listing(self.poor, 12)
        return [f"{names}: the model predicts poorly, so its {what} are no finding."] * bool(names)

    def doubt(self, handle: Handle) -> Doubt:
        surrogate, quiet = self.surrogate, handle.unwatched()
        has_paths = surrogate.recipe.draws_its_error

        def plausible(x: Array, seed: int) -> Array:
            mean = surrogate.mean(x)[:, None]
            if not has_paths:
                return mean.repeat(2, axis=1)
            paths = surrogate.paths(x, PATHS, seed, quiet, conditional=True)
            return np.concatenate([mean, paths], axis=1)

        errors = np.nan_to_num(1 - self.q2).clip(0, 1)
        # Paths take the kernel as known, though few runs and a poor fit leave it in doubt.
        leeway = _LEEWAY * np.sqrt(errors / surrogate.runs.usable.sum(axis=0).clip(1))
        return Doubt(plausible, leeway, errors * (not has_paths), errors * has_paths)
