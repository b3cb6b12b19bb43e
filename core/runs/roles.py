"""Which columns are inputs when the user does not say."""

import re

import numpy as np
import pandas as pd

from surrolab.core.runs.columns import is_categorical

_COUNTER_NAME = re.compile(
    r"(run|row|case|sample|eval|sim\w*|index|id|no?|#)[ _.#°-]*(id|no|number)?"
)


def labels_the_runs(column: pd.Series) -> bool:
    """Whether a column is a run counter, or text that is different in every row."""
    if len(column) < 3 or not column.is_unique:
        return False
    if is_categorical(column):
        return True
    if column.dtype.kind not in "iuf" or (column % 1 != 0).any():
        return False
    if _COUNTER_NAME.fullmatch(str(column.name).strip().casefold()):
        return True
    return column.iloc[0] in (0, 1) and bool((np.diff(column.to_numpy()) == 1).all())


def likely_inputs(table: pd.DataFrame, rest: list[str]) -> tuple[list[str], list[str]]:
    """The columns `rest`, split into the inputs and those that are empty or label the runs."""
    idle = [name for name in rest if table[name].isna().all() or labels_the_runs(table[name])]
    if len(idle) == len(rest):  # a sweep of one input over 1, 2, 3… is no counter
        return rest, []
    return [name for name in rest if name not in idle], idle
