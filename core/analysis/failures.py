"""Where the simulator fails, judged from the runs that did."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.runs import columns
from surrolab.core.runs.runs import Runs

_TREES = 100


def failure_model(runs: Runs, output: int | None, seed: int) -> Callable[[Array], Array] | None:
    """Gives the chance of failing at each row of a matrix; None if no run failed.

    One has that has its inputs but lacks the `output`, or if that is None, lacks them all.
    """
    is_made = np.isfinite(runs.x).all(axis=1)
    lacks = np.isnan(runs.values[is_made])
    if not (
        has_failed := lacks.all(axis=1) if output is None or runs.is_sparse else lacks[:, output]
    ).any():
        return None
    from sklearn.ensemble import ExtraTreesClassifier  # slow to import

    low, span = runs.x[is_made].min(axis=0), np.ptp(runs.x[is_made], axis=0)
    span[span == 0] = 1
    forest = ExtraTreesClassifier(_TREES, max_features=None, random_state=seed % 2**32)
    forest.fit((runs.x[is_made] - low) / span, has_failed)
    return lambda x: forest.predict_proba((x - low) / span)[:, 1]


def failure_chances(runs: Runs, output: int, x: Array, seed: int) -> Array | None:
    model = failure_model(runs, output, seed)
    return model(x) if model else None


def where_they_lie(inputs: pd.DataFrame, has_failed: Mask) -> tuple[list[str], str]:
    """The inputs, by how well one cut in each parts the failures from the rest; and a sentence."""
    cuts = {
        str(name): _best_cut(column, has_failed)
        for name, column in inputs.items()
        if column.nunique() > 1
    }
    names = sorted(cuts, key=lambda name: -cuts[name][0])
    # Chance alone gives a score of about 10 to the best of many cuts.
    if not names or cuts[names[0]][0] < min(12, 0.9 * len(inputs)):
        return names, "No single input tells the runs that fail from the others."
    _, side, text = cuts[names[0]]
    inside, outside = (f"{has_failed[e].sum():,} of {e.sum():,}" for e in (side, ~side))
    return names, f"Where {names[0]} {text}, {inside} runs failed; elsewhere {outside}."


def _best_cut(column: pd.Series, has_failed: Mask) -> tuple[float, Mask, str]:
    """Its χ², the runs on the side that fails more, and that side in words."""
    if columns.is_categorical(column):
        sides = {f"is {level}": (column == level).to_numpy() for level in column.unique()}
    else:
        values = column.to_numpy(float)
        places = np.unique(np.quantile(values[has_failed], np.linspace(0, 1, 41), method="nearest"))
        sides = {f"≥ {wording.number(each)}": values >= each for each in places}
        sides |= {f"≤ {wording.number(each)}": values <= each for each in places}

    def score(side: Mask) -> float:
        spread = side.var() * has_failed.var()
        excess = max((side & has_failed).mean() - side.mean() * has_failed.mean(), 0)
        return float(len(side) * excess**2 / spread) if spread else 0.0

    text = max(sides, key=lambda each: score(sides[each]))
    return score(sides[text]), sides[text], text
