"""Where the simulator fails, judged from the runs that did."""

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.runs.runs import Runs

_TREES = 100


def failure_chances(runs: Runs, output: int, x: Array, seed: int) -> Array | None:
    """At each row of `x`; None if no run failed. One that has its inputs but no output has."""
    is_made = np.isfinite(runs.x).all(axis=1)
    if not (has_failed := np.isnan(runs.y[is_made, output])).any():
        return None
    from sklearn.ensemble import ExtraTreesClassifier  # slow to import

    low, span = runs.x[is_made].min(axis=0), np.ptp(runs.x[is_made], axis=0)
    made, asked = ((each - low) / np.where(span > 0, span, 1) for each in (runs.x[is_made], x))
    forest = ExtraTreesClassifier(_TREES, max_features=None, random_state=seed % 2**32)
    return forest.fit(made, has_failed).predict_proba(asked)[:, 1]
