"""Missing cells: which runs they cost, in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.runs.columns import Input
from surrolab.core.runs.quantities import (
    Quantity,
    with_single_ones,
)


def gaps(names: Sequence[str], values: Array) -> list[str]:
    """Where cells are missing or infinite, column by column."""
    faulty = ~np.isfinite(values)
    if not faulty.any():
        return []
    return [
        f"'{names[column]}' in {wording.rows(np.flatnonzero(faulty[:, column]))}"
        for column in np.flatnonzero(faulty.any(axis=0)).tolist()
    ]


def whole_curves(field: Quantity, outputs: Sequence[str], usable: Mask) -> Mask:
    """For each run. A column that is empty in all of them is no gap."""
    cells = usable[:, field.columns]
    is_whole, is_made = (cells == cells.any(axis=0)).all(axis=1), cells.any(axis=1)
    if 2 * is_whole.sum() < is_made.sum():
        row = int(np.argmax(is_made & ~is_whole))
        lacking = field.columns[cells.any(axis=0) & ~cells[row]]
        raise InputError(
            f"The runs do not give {field.name} at the same places: row {row + 1} lacks "
            f"{wording.listing((outputs[at] for at in lacking), 3)}, and only {is_whole.sum():,} "
            f"of {is_made.sum():,} runs lack none. Interpolate them onto common places, or leave "
            "out the columns with gaps."
        )
    return is_whole


def left_out(
    inputs: Sequence[Input],
    outputs: Sequence[str],
    fields: Sequence[Quantity],
    x: Array,
    y: Array,
    is_filled: Mask,
) -> Iterator[tuple[str, str]]:
    input_gaps = gaps([each.name for each in inputs], x)
    complete = np.isfinite(x).all(axis=1)
    for each in with_single_ones(outputs, fields):
        own = each.columns[is_filled[each.columns] | ~is_filled[each.columns].any()]
        if empty := [outputs[at] for at in np.setdiff1d(each.columns, own)]:
            yield each.name, f"empty in every run, and not predicted: {wording.listing(empty, 3)}."
        is_sound = np.isfinite(y[:, own])
        if count := np.count_nonzero(~(complete & is_sound.all(axis=1))):
            is_lost = ~is_sound.any(axis=1, keepdims=True)
            where = input_gaps + gaps([each.name], np.where(is_lost, np.nan, 0))
            where += gaps([outputs[at] for at in own], np.where(is_lost, 0, y[:, own]))
            told = f"Missing or infinite: {wording.listing(where)}."
            yield each.name, f"{count:,} of {len(y):,} runs left out. {told}"
