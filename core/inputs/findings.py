"""What is worth knowing about a table before a model is fitted to it."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.handle import Handle
from surrolab.core.inputs.ties import tied_groups
from surrolab.core.runs import columns
from surrolab.core.runs.quantities import fields_among
from surrolab.core.runs.table import Table

_SKEWED = 2.0  # as skewed as an exponential law
_NO_ROWS = np.empty(0, dtype=np.intp)


class Finding(NamedTuple):
    kind: str
    text: str
    columns: tuple[str, ...]
    rows: Integers = _NO_ROWS  # the runs concerned, from 0


def look_over(
    table: Table,
    inputs: Sequence[str],
    outputs: Sequence[str],
    categorical: Collection[str],
    handle: Handle,
) -> list[Finding]:
    """About the runs that are not excluded. A field is only looked at where it has text."""
    placed = {outputs[at] for each in fields_among(outputs) for at in each.columns}
    placed &= set(table.frame.select_dtypes("number"))
    outputs = [name for name in outputs if name not in placed] or outputs[-1:]
    rows, found, values = np.flatnonzero(table.included), list[Finding](), {}
    has_levels = {
        name: name in categorical or columns.is_categorical(table.frame[name]) for name in inputs
    }
    for name in (*inputs, *outputs):
        handle.check()
        column = table.frame[name].iloc[rows]
        values[name] = (
            columns.as_codes(column)[0] if has_levels.get(name) else columns.numbers_or_nan(column)
        )
        found += _about_column(name, column, values[name], rows)
    for name in outputs:
        found += _about_skew(name, values[name], rows)
    if inputs and len(rows):
        x = np.column_stack([values[name] for name in inputs])
        complete = np.isfinite(x).all(axis=1)
        x, rows = x[complete], rows[complete]
        y = np.column_stack([x[:, :0], *(values[name][complete] for name in outputs)])
        found += _about_repeats(x, y, rows)
        handle.check()
        found += _about_ties(inputs, x, np.array(list(has_levels.values())))
    return found


def _about_column(name: str, column: pd.Series, values: Array, rows: Integers) -> Iterator[Finding]:
    is_text = np.isnan(values) & column.notna().to_numpy()
    if len(text := rows[is_text]):
        example = column[is_text].iloc[0]
        yield Finding(
            "text", f"{name} has text such as '{example}' in {wording.rows(text)}.", (name,), text
        )
    if len(gaps := rows[~np.isfinite(values) & ~is_text]):
        yield Finding(
            "missing", f"{name} is missing or infinite in {wording.rows(gaps)}.", (name,), gaps
        )
    known = values[np.isfinite(values)]
    if len(known) and not columns.varies(known.min(), known.max()):
        yield Finding(
            "constant", f"{name} is always {columns.label(column.dropna().iloc[0])}.", (name,)
        )


def _about_skew(name: str, values: Array, rows: Integers) -> Iterator[Finding]:
    known = np.isfinite(values)
    y = values[known]
    if len(y) < 10 or not columns.varies(y.min(), y.max()):
        return
    z = (y - y.mean()) / np.ptp(y)
    z /= z.std()
    if abs(skewness := float(np.mean(z * z * z))) > _SKEWED:
        advice = " Its logarithm may be easier to model." if skewness > 0 and y.min() > 0 else ""
        text = f"{name} is skewed ({skewness:.1f}): a few runs lie far from the rest.{advice}"
        yield Finding("skewed", text, (name,), rows[known][np.abs(z) > 3])


def _about_repeats(x: Array, y: Array, rows: Integers) -> Iterator[Finding]:
    if any(np.diff(np.sort(column)).all() for column in x.T):  # one input tells all runs apart
        return
    same_inputs = pd.DataFrame(x).duplicated().to_numpy()
    same_runs = pd.DataFrame(np.hstack([x, y])).duplicated().to_numpy()
    if len(copies := rows[same_runs]):
        yield Finding(
            "duplicate", f"An earlier run is repeated in {wording.rows(copies)}.", (), copies
        )
    if len(others := rows[same_inputs & ~same_runs]):
        text = f"An earlier run's inputs give other outputs in {wording.rows(others)}: noise?"
        yield Finding("replicate", text, (), others)


def _about_ties(inputs: Sequence[str], x: Array, has_levels: Mask) -> Iterator[Finding]:
    for group in tied_groups(x, has_levels) if len(x) else ():
        if len(group) > 1:
            names, how = tuple(inputs[at] for at in group), ""
            if len(group) == 2 and not has_levels[group].any():
                first, second = map(pd.Series, x[:, group].T)
                how = f" (correlation {first.corr(second):.2f})"
            text = f"{wording.listing(names, 12)} vary together{how}, so they are analysed as one."
            yield Finding("tied", text, names)
