"""Which columns are inputs when the user does not say."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.runs.columns import is_categorical
from surrolab.core.runs.quantities import brief
from surrolab.core.runs.table import Table

STATUS = "status"  # of a run, as surrolab writes it
FAILURES, UNMADE = ("failed", "timeout"), ("stopped", "not run")
_COUNTER_NAME = re.compile(
    r"(run|row|case|sample|eval|sim|simulation|trial|exp|experiment|design|index|id|no|nr|n°|#)"
    r"[ _.#-]*(id|no|nr|n°|number)?\.?"
)


def counts_the_runs(column: pd.Series) -> bool:
    """Whether a column holds a different whole number in each row, and is named as a counter."""
    is_named = _COUNTER_NAME.fullmatch(str(column.name).strip().casefold())
    return bool(
        is_named and column.dtype.kind in "iuf" and column.is_unique and (column % 1 == 0).all()
    )


def labels_the_runs(column: pd.Series) -> bool:
    """Whether a column is a run counter, or text that is different in every row."""
    column = column.head(10_000)
    if len(column) < 3 or not column.is_unique:
        return False
    if is_categorical(column):
        return True
    if column.dtype.kind not in "iuf" or (column % 1 != 0).any():
        return False
    if counts_the_runs(column):
        return True
    return column.iloc[0] in (0, 1) and bool((np.diff(column.to_numpy()) == 1).all())


def _is_status(column: pd.Series) -> bool:
    return column.name == STATUS and column.isin(["ok", *FAILURES, *UNMADE]).all().item()


def without_unmade(table: Table) -> Table:
    """A run that was never made has not failed, and says nothing about its inputs."""
    if STATUS not in table.names or not (is_unmade := table.frame[STATUS].isin(UNMADE)).any():
        return table
    return replace(table, excluded=tuple(np.flatnonzero(is_unmade | ~table.included).tolist()))


def likely_inputs(table: Table, outputs: Collection[str]) -> tuple[list[str], list[str]]:
    """The inputs, and notices about the other columns that are not outputs."""
    # A derived output would be read off its sources, and a derived input may rest on an output.
    behind = {source for name in outputs for source in table.sources.get(name, ())}
    taken = {*outputs, *behind, *table.formulas}
    stems = {name.rpartition("@")[0] for name in outputs} - {""}  # the rest of a field is no input
    rest = [e for e in table.names if e not in taken and e.rpartition("@")[0] not in stems]
    frame = table.frame
    idle = {
        name
        for name in set(rest) & set(brief(rest))  # no column of a field labels the runs
        if frame[name].first_valid_index() is None
        or labels_the_runs(frame[name])
        or _is_status(frame[name])
    }
    if len(idle) == len(rest):  # a sweep of one input over 1, 2, 3… is no counter
        idle = set()
    reasons = {
        "they are empty or label the runs": idle,
        "an output is derived from them": behind - {*outputs},
        "they are derived": table.formulas.keys() - {*outputs, *behind},
    }
    notices = [
        f"Not inputs, as {why}: {wording.listing(sorted(names, key=table.names.index))}."
        for why, names in reasons.items()
        if names
    ]
    return [name for name in rest if name not in idle], notices


def misplaced(table: Table, inputs: Collection[str], outputs: Collection[str]) -> list[str]:
    """Inputs usually come first, so those that follow an output may be outputs that were missed."""
    chosen, predicted = set(inputs) - table.formulas.keys(), set(outputs)
    first = next((at for at, name in enumerate(table.names) if name in predicted), 0)
    late = [name for name in table.names[first:] if name in chosen]
    if not 0 < len(late) < len(chosen):
        return []
    return [
        f"Taken as inputs, though they follow an output: {wording.listing(late)}. A result of the "
        "simulator among the inputs makes a model useless for new cases."
    ]
