"""Puts the outputs from one file beside the inputs from another."""

import pandas as pd

from surrolab.core.errors import InputError
from surrolab.core.runs.columns import match
from surrolab.core.runs.runs import numbered


def join(inputs: pd.DataFrame, outputs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The whole table, and the names of the columns that `outputs` added.

    Rows are paired in order, or by a column of identifiers that both tables have.
    """
    if list(outputs.columns) == numbered("x", outputs.shape[1]):  # it had no header
        names = ["y"] if outputs.shape[1] == 1 else numbered("y", outputs.shape[1])
        outputs = outputs.set_axis(names, axis="columns")
    twins = {name: match(name, list(inputs.columns)) for name in outputs.columns}
    shared = {name: twin for name, twin in twins.items() if twin}
    for name, twin in shared.items():
        ours, theirs = inputs[twin], outputs[name]
        if ours.is_unique and theirs.is_unique and theirs.isin(ours).all():
            # A run that has no results gets missing ones.
            outputs = outputs.set_index(theirs.to_numpy()).reindex(ours.to_numpy())
            break
    if len(inputs) != len(outputs):
        raise InputError(
            f"The inputs have {len(inputs):,} rows and the outputs {len(outputs):,}, and no column "
            "in both says which belong together."
        )
    units = outputs.attrs.get("units", {}) | inputs.attrs.get("units", {})
    outputs = outputs.reset_index(drop=True)
    for name, twin in shared.items():
        if (differs := (outputs[name] != inputs[twin]) & outputs[name].notna()).any():
            raise InputError(
                f"Both tables have a column '{name}', and they disagree in row "
                f"{differs.argmax() + 1}. Check that they hold the same runs, or rename one."
            )
    added = outputs.drop(columns=list(shared))
    if added.columns.empty:
        raise InputError("The second table has no column that the first lacks.")
    table = pd.concat([inputs, added], axis="columns")
    table.attrs["units"] = units
    return table, list(added.columns)
