"""The suspicious runs of a model, with the evidence."""

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.handle import Handle
from surrolab.core.model.fitting import for_each
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.predictor import Constant, Recipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.suspects import LEAST_RUNS, Suspect, find_suspects
from surrolab.core.runs.table import Table

MOST_RUNS = 10_000
_LIMITS = (
    f"Suspicious runs are only looked for among {LEAST_RUNS} to {MOST_RUNS:,} runs, and not in "
    "curves or maps."
)


def suspect_table(surrogate: Surrogate, handle: Handle) -> Table:
    runs = surrogate.runs.complete

    def of(output: int) -> list[Suspect]:
        predictor = surrogate.predictors[output]
        if isinstance(predictor, Guarded):
            return list(predictor.evidence)
        if isinstance(predictor, Constant) or surrogate.recipe.down_weights:
            return []
        return find_suspects(runs.sample(output), handle)

    counts = runs.usable.sum(axis=0)
    single = (int(each.columns[0]) for each in runs.quantities if not each.is_field)
    examined = [at for at in single if LEAST_RUNS <= counts[at] <= MOST_RUNS]
    handle.begin("Looking for suspicious runs", len(examined))
    found = zip(examined, for_each(of, examined, runs, handle), strict=True)
    rows = [(runs.outputs[at], each.row + 1, *each[1:]) for at, some in found for each in some]
    is_wanted = surrogate.recipe.down_weights or counts.max() > MOST_RUNS
    notices = [_LIMITS] if is_wanted and len(examined) < len(runs.outputs) else []
    return Table.of(pd.DataFrame(rows, columns=["output", *Suspect._fields]), notices)


def finding(suspects: pd.DataFrame, recipe: Recipe, control: str) -> str:
    """`control` is what the user gives or presses to down-weight them."""
    if suspects.empty:
        return f"No run was found to disagree with the others. {_LIMITS}"
    rows = np.unique(suspects["row"])
    found = f"{wording.count(len(rows), 'suspicious run')}: the others predict something else."
    match recipe.down_weights:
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
