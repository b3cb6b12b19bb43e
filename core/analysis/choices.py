"""What a model chose for itself: Auto's trials, or a selection's inputs or terms."""

import pandas as pd

from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.auto.trials import Trials
from surrolab.core.model.field.model import FieldModel
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.selection import Selection
from surrolab.core.model.large import Refined
from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.pls.selection import Pruning
from surrolab.core.model.scores import q2_text
from surrolab.core.model.surrogate import Surrogate

Record = Trials | Selection | Pruning

_HEADINGS = {"q2": "Q²", "latent_levels": "latent levels"}


def choice(predictor: object) -> Record | None:
    match predictor:
        case Guarded() | Refined():
            return choice(predictor.inner)
        case Ensemble():
            return predictor.trials
        case Process():
            return predictor.selection
        case Latent():
            return predictor.pruning
    return None


def choice_table(surrogate: Surrogate) -> pd.DataFrame:
    tables = {}
    for part in surrogate.parts:
        if isinstance(part.model, FieldModel) and part.model.tried:
            tables[part.name] = pd.DataFrame(list(part.model.tried)).rename(columns={"name": "way"})
        elif record := choice(part.model):
            tables[part.name] = record.table()
    if tables:
        return pd.concat(tables, names=["output"]).reset_index("output").reset_index(drop=True)
    return pd.DataFrame(columns=["output"])


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """With yes for true, and without the columns that are false throughout."""
    shown = table.copy()
    for name, column in table.items():
        if name == "q2":
            shown[name] = column.map(q2_text, na_action="ignore").fillna("")
        elif name == "weight":
            shown[name] = column.map(lambda share: f"{share:.0%}" if share else "")
        elif name == "latent_levels" and not column.any():
            del shown[name]
        elif column.dtype.kind == "b":
            shown[name] = column.map({True: "yes", False: ""})
    return shown.rename(columns=_HEADINGS)
