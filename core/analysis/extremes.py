"""The suspicious runs of a model, with the evidence."""

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.handle import Handle
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.kriging.ground import MOST_SITES
from surrolab.core.model.predictor import Constant, Recipe
from surrolab.core.model.surrogate import Surrogate, for_each
from surrolab.core.model.suspects import Suspect, find_suspects
from surrolab.core.runs.table import Table


def suspect_table(surrogate: Surrogate, handle: Handle) -> Table:
    runs = surrogate.runs

    def of(output: int) -> list[Suspect]:
        predictor = surrogate.predictors[output]
        if isinstance(predictor, Guarded):
            return list(predictor.evidence)
        if isinstance(predictor, Constant) or getattr(surrogate.recipe, "robust", False):
            return []
        return find_suspects(runs.sample(output), handle)

    examined = np.flatnonzero(runs.usable.sum(axis=0) <= MOST_SITES).tolist()
    handle.begin("Looking for suspicious runs", len(examined))
    found = zip(examined, for_each(of, examined, runs, handle), strict=True)
    rows = [(runs.outputs[at], each.row + 1, *each[1:]) for at, some in found for each in some]
    limit = f"Suspicious runs are only looked for among up to {MOST_SITES:,}."
    notices = [limit] * (len(examined) < len(runs.outputs))
    return Table.of(pd.DataFrame(rows, columns=["output", *Suspect._fields]), notices)


def finding(suspects: pd.DataFrame, recipe: Recipe, control: str) -> str:
    """`control` is what the user gives or presses to down-weight them."""
    if suspects.empty:
        return "No run disagrees with the others by more than chance explains."
    rows = np.unique(suspects["row"])
    found = f"{wording.count(len(rows), 'suspicious run')}: the others predict something else."
    match getattr(recipe, "robust", None):
        case True:
            return f"{found} The model gives them no weight, but they count in its scores."
        case False:
            remedy = f"if they are faulty, {control} down-weights them"
        case _:
            remedy = "if they are faulty, exclude them"
    return f"{found} A deterministic code's peaks are usually real, so check them; {remedy}."


def readable(suspects: pd.DataFrame) -> pd.DataFrame:
    """With enough digits to show each run outside its interval."""
    lines = []
    for each in suspects.to_dict("records"):
        gap = abs(each["observed"] - each["expected"])
        digits = 3 + max(int(np.log10(1 + abs(each["expected"]) / gap)), 0)
        observed, expected, low, high = (
            wording.number(each[name], digits) for name in ("observed", "expected", "low", "high")
        )
        far = f"{each['z']:+.1f}" if abs(each["z"]) < 100 else f"{each['z']:+,.0f}"
        lines.append((each["output"], each["row"], observed, expected, f"{low} to {high}", far))
    names = ["output", "row", "observed", "expected", "95% interval", "off by (sd)"]
    return pd.DataFrame(lines, columns=names)
