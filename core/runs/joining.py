"""Puts the outputs from one file beside the inputs from another."""

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.runs.columns import key, label, match
from surrolab.core.runs.given import numbered
from surrolab.core.runs.roles import counts_the_runs, labels_the_runs
from surrolab.core.runs.table import Units


def join(inputs: pd.DataFrame, outputs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The whole table, and the names of the columns that `outputs` added.

    Rows are paired by a column of identifiers that both tables have, or else in order.
    """
    units = outputs.attrs.get("units", {}) | inputs.attrs.get("units", {})
    if list(outputs.columns) == numbered("x", outputs.shape[1]):  # it had no header
        names = ["y"] if outputs.shape[1] == 1 else numbered("y", outputs.shape[1])
        outputs = outputs.set_axis(names, axis="columns")
    outputs = _in_the_order_of(inputs, outputs)
    repeated = []
    for name in outputs.columns:
        if (twin := match(name, list(inputs.columns))) is None:
            continue
        differs = _differences(inputs[twin], outputs[name])
        if not differs.any() or name == "row":  # each file numbers its own rows
            repeated.append(name)
        elif twin == name:
            raise InputError(
                f"Both tables have a column '{name}', and they disagree in row "
                f"{differs.argmax() + 1}. Check that they hold the same runs, or rename one."
            )
    added = outputs.drop(columns=repeated)
    if added.columns.empty:
        raise InputError("The second table has no column that the first lacks.")
    table = pd.concat([inputs, added], axis="columns")
    table.attrs["units"] = Units(units)
    return table, list(added.columns)


def _identifiers(column: pd.Series) -> pd.Index:
    return pd.Index([key(label(cell)) for cell in column.tolist()])


def _in_the_order_of(inputs: pd.DataFrame, outputs: pd.DataFrame) -> pd.DataFrame:
    """A run that has no results gets missing ones."""
    ours, theirs = (
        [name for name in each.columns if labels_the_runs(each[name])] for each in (inputs, outputs)
    )
    shared = [
        (twin, name) for name in outputs.columns if (twin := match(name, list(inputs.columns)))
    ]
    # Columns of one name are tried first, and the row numbers that pandas and R write last.
    pairs = [*shared, *((twin, name) for twin in ours for name in theirs)]
    for twin, name in sorted(pairs, key=lambda pair: "row" in pair):
        wanted, given = _identifiers(inputs[twin]), _identifiers(outputs[name])
        if not (wanted.is_unique and given.is_unique):
            continue
        strangers = given.difference(wanted)
        if strangers.empty:
            rest = outputs if (twin, name) in shared else outputs.drop(columns=name)
            return rest.set_axis(given).reindex(wanted).reset_index(drop=True)
        if (twin, name) in shared and twin in ours:
            raise InputError(
                f"The inputs have no {twin} {wording.listing(strangers)}, as the outputs do."
            )
    if counter := next((name for name in outputs.columns if counts_the_runs(outputs[name])), None):
        return _by_number(outputs, counter, inputs, shared)
    return _in_turn(inputs, outputs)


def _by_number(
    outputs: pd.DataFrame, counter: str, inputs: pd.DataFrame, shared: list[tuple[str, str]]
) -> pd.DataFrame:
    """The inputs have no run numbers, so they are counted: from 1, or from 0."""
    numbers, rest = outputs[counter].astype(int), outputs.drop(columns=counter)
    if counter == "row" and len(numbers) != len(inputs):  # each batch would count its own rows
        return _in_turn(inputs, rest)
    firsts = [e for e in (1, 0) if e <= numbers.min() and numbers.max() < e + len(inputs)]
    placed = [rest.set_axis(numbers - e).reindex(range(len(inputs))) for e in firsts]
    agreeing = [
        each
        for each in placed
        if not any(_differences(inputs[a], each[b]).any() for a, b in shared if b != counter)
    ]
    if len(placed) == 1 or (placed and len(agreeing) < 2):  # a disagreement is reported later
        return (agreeing or placed)[0]
    if firsts:
        raise InputError(
            f"It is not clear whether '{counter}' counts from 0 or from 1. Include the first or "
            "the last run, with its results left empty if need be."
        )
    if len(numbers) == len(inputs) == numbers.max() - numbers.min() + 1:
        return rest.iloc[numbers.argsort()].reset_index(drop=True)
    return _in_turn(inputs, rest)


def _in_turn(inputs: pd.DataFrame, outputs: pd.DataFrame) -> pd.DataFrame:
    if len(inputs) != len(outputs):
        raise InputError(
            f"The inputs have {len(inputs):,} rows and the outputs {len(outputs):,}, and no column "
            "in both says which belong together."
        )
    return outputs


def _differences(ours: pd.Series, theirs: pd.Series) -> np.ndarray:
    """A solver that repeats its inputs may round them."""
    if {ours.dtype.kind, theirs.dtype.kind} <= {*"iuf"}:
        differs = ~np.isclose(ours, theirs, rtol=1e-3, atol=1e-4 * (ours.max() - ours.min()))
    else:
        differs = _identifiers(ours) != _identifiers(theirs)
    return differs & theirs.notna().to_numpy()
