"""Every kind of model, and of what their fits make."""

from typing import Annotated

from pydantic import Discriminator

from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.boosting import Boosted, BoostingRecipe
from surrolab.core.model.field.model import FieldModel
from surrolab.core.model.field.recipe import FieldRecipe
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.helped.cokriging import Cokriged, CokrigingRecipe
from surrolab.core.model.helped.fidelity import Fused, MultiFidelityRecipe
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.recipe import KrigingRecipe, Marrel2005Recipe
from surrolab.core.model.large import Refined
from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.model.predictor import Constant
from surrolab.core.model.regression import LinearRecipe, Regression

RECIPES = (
    AutoRecipe,
    KrigingRecipe,
    Marrel2005Recipe,
    PLSRecipe,
    FieldRecipe,
    CokrigingRecipe,
    MultiFidelityRecipe,
    LinearRecipe,
    BoostingRecipe,
)

AnyPredictor = Annotated[
    Ensemble
    | Process
    | Refined
    | FieldModel
    | Cokriged
    | Fused
    | Latent
    | Regression
    | Boosted
    | Guarded
    | Constant,
    Discriminator("kind"),
]
