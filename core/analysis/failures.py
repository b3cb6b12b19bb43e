"""Where the simulator fails, judged from the runs that did."""

from collections.abc import Callable

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.runs.runs import Runs

_TREES = 100


def failure_model(runs: Runs, output: int | None, seed: int) -> Callable[[Array], Array] | None:
    """Gives the chance of failing at each row of a matrix; None if no run failed.

    One has that has its inputs but lacks the `output`, or if that is None, lacks them all.
    """
    is_made = np.isfinite(runs.x).all(axis=1)
    lacks = np.isnan(runs.y[is_made])
    if not (has_failed := lacks.all(axis=1) if output is None else lacks[:, output]).any():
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
