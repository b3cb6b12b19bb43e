"""Which outputs are fitted together, and the fitting of such a set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.handle import Handle
from surrolab.core.model.catalogue import AnyPredictor
from surrolab.core.model.field.choice import fit_field
from surrolab.core.model.field.model import FieldModel
from surrolab.core.model.fitting import fit_output
from surrolab.core.model.helped.cokriging import CokrigingRecipe
from surrolab.core.model.predictor import Constant, Forecast, Recipe
from surrolab.core.runs.quantities import Quantity
from surrolab.core.runs.runs import Runs


@dataclass(frozen=True)
class Part:
    """The model of one output, or of a field. The last axis of its answers is for its columns."""

    name: str
    columns: Integers
    model: AnyPredictor

    def only(self, outputs: Integers) -> "Part | None":
        """With its columns numbered as they stand among these outputs, if any does."""
        shared, own, theirs = np.intersect1d(self.columns, outputs, return_indices=True)
        model = self.model.only(own) if isinstance(self.model, FieldModel) else self.model
        return Part(self.name, theirs, model) if len(shared) else None

    def _by_column(self, answer: Array | Forecast) -> Array:
        return (
            np.asarray(answer)
            if isinstance(self.model, FieldModel)
            else np.asarray(answer)[..., None]
        )

    def mean(self, x: Array) -> Array:
        return self._by_column(self.model.mean(x))

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Array:
        return self._by_column(self.model.forecast(x, level, noise))

    def left_out(self, level: float) -> Array:
        return self._by_column(self.model.left_out(level))

    def paths(self, *arguments: Any) -> Array:
        return self._by_column(self.model.paths(*arguments))


def jobs_of(recipe: Recipe, runs: Runs) -> list[Quantity]:
    """Each is a field, a single output, or all the related ones."""
    nowhere = np.empty((1, 0))
    if isinstance(recipe, CokrigingRecipe):
        return [Quantity("", np.arange(len(runs.outputs)), nowhere)]
    if recipe.joins_fields and runs.variances is None:
        return runs.quantities
    return [Quantity(name, np.array([at]), nowhere) for at, name in enumerate(runs.outputs)]


def fit_job(recipe: Recipe, runs: Runs, job: Quantity, handle: Handle) -> list[Part]:
    if isinstance(recipe, CokrigingRecipe):
        fitted = zip(runs.outputs, job.columns[:, None], recipe.fit_all(runs, handle), strict=True)
        return [Part(*each) for each in fitted]
    if job.is_field:
        way, seed = getattr(recipe, "way", "auto"), getattr(recipe, "seed", 0)
        return [Part(job.name, job.columns, fit_field(runs, job, way, seed, handle))]
    sample = runs.sample(int(job.columns[0]))
    is_empty_cell = not len(sample.y) and any(sample.place in each.columns for each in runs.fields)
    model = Constant(np.nan, 0) if is_empty_cell else fit_output(recipe, sample, handle)
    return [Part(job.name, job.columns, model)]
