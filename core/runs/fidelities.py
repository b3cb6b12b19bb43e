"""The fidelity of each run, as users give it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Mask
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.runs import Runs

LEAST_RUNS = 5
_MOST_LEVELS = 6
_NAMES = ("fidelity", "grid", "mesh", "resolution")
_WORDS = ("coarse", "low", "medium", "fine", "high")


def names_fidelities(name: str, levels: Iterable[object]) -> bool:
    """Whether an input surely does. A soil may be coarse or fine too."""
    words = {columns.key(str(each)) for each in levels} if columns.key(name) in _NAMES else set()
    return {"coarse", "fine"} <= words <= set(_WORDS)


def at_fidelities(runs: Runs, given: Any) -> Runs:
    """`given` has a number for each row, the highest for the finest; or words, as in `_WORDS`."""
    if np.shape(given) != (len(runs.x),):
        raise InputError(f"level: give one fidelity for each of the {len(runs.x):,} rows.")
    column, is_made = pd.Series(np.asarray(given)), runs.usable.any(axis=1)
    words = column.astype(str).map(columns.key).map({e: at for at, e in enumerate(_WORDS)})
    ranks = words.to_numpy(float) if words.notna().any() else columns.numbers_or_nan(column)
    if len(unknown := np.flatnonzero(is_made & ~np.isfinite(ranks))):
        raise InputError(
            f"The fidelity of {wording.rows(unknown)} is '{column[unknown[0]]}'. Give numbers, the "
            f"highest for the finest, or the words {wording.listing(_WORDS)}."
        )
    levels = np.unique(ranks[np.isfinite(ranks)])
    if not 2 <= len(levels) <= _MOST_LEVELS:
        raise InputError(f"There should be 2 to {_MOST_LEVELS} fidelities, not {len(levels):,}.")
    fidelity = np.where(np.isfinite(ranks), levels.searchsorted(ranks), 0)
    for at, level in enumerate(levels):
        counts = runs.is_known[fidelity == at].sum(axis=0)
        if counts.min() < LEAST_RUNS:
            raise InputError(
                f"Too few runs: {runs.quantities[counts.argmin()].name} has {counts.min()} at the "
                f"fidelity {columns.label(column[np.argmax(ranks == level)])}, and each fidelity "
                f"needs {LEAST_RUNS}. Add runs, or exclude that fidelity."
            )
    finest = str(getattr(given, "name", "")), columns.label(column[fidelity.argmax()])
    return replace(runs.at_fidelities(fidelity), finest=finest)


def at_the_finest(runs: Runs, table: Any) -> Mask | None:
    """For each row of another table, if it has the runs' column of fidelities."""
    if not (runs.finest and isinstance(table, pd.DataFrame) and runs.finest[0] in table):
        return None
    labels = table[runs.finest[0]].map(columns.label).map(columns.key)
    return (labels == columns.key(runs.finest[1])).to_numpy()
