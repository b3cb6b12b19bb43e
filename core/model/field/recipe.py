"""The options of a model of curves and maps."""

from typing import Any, ClassVar, Literal

from surrolab.core.handle import Handle
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.fitting import fit_output
from surrolab.core.model.predictor import Recipe
from surrolab.core.options import option, seed_option
from surrolab.core.runs.runs import Sample


class FieldRecipe(Recipe):
    """The outputs are the points of a curve or the cells of a map, and get one model."""

    name: ClassVar[str] = "field"
    draws_its_error: ClassVar[bool] = True
    sees_fields: ClassVar[bool] = True
    tries_plugins: ClassVar[bool] = True

    way: Literal["auto", "components", "shared", "columns"] = option(
        "auto",
        "Way",
        "Krige the principal components, all columns with shared length scales, or each column "
        "alone. Auto weighs them by their leave-one-out errors.",
        expert=True,
    )
    seed: int = seed_option()

    @property
    def chooses(self) -> bool:
        return True

    @property
    def joins_fields(self) -> bool:
        return True

    def fit(self, sample: Sample, handle: Handle) -> Any:
        """An output that is no part of a field."""
        return fit_output(AutoRecipe(seed=self.seed), sample, handle)
