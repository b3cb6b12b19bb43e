"""A user's own rows, held against a study; and the study that a table suggests."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.inputs import sampling
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.space import Space
from surrolab.core.inputs.study_file import as_space
from surrolab.core.runs import columns
from surrolab.core.runs.reading.cells import with_levels_restored
from surrolab.core.runs.roles import likely_inputs
from surrolab.core.runs.table import Table

_SUM_ROUNDING = 0.0101  # of shares that were written with few digits
_ROUNDING = 1e-5  # of a value, as a share of its size


class Given(NamedTuple):
    x: Array  # the rows that are complete, with the shares of each mixture scaled to sum to 1
    rows: Integers  # where they are in the table
    obeys: Mask
    notices: list[str]


def held_against(space: Space, table: Table, what: str) -> Given:
    """A fixed or derived input needs no column. `what` names the table in messages."""
    x, notices = np.zeros((len(table.frame), len(space.inputs))), list[str]()
    found = columns.pair(list(space.inputs), table.names)
    try:
        for at, ((name, each), column) in enumerate(zip(space.inputs.items(), found, strict=True)):
            if name in space.varied or (column and not each.formula):
                [column] = columns.find([name], table.names)
                x[:, at] = _encoded(table.frame[column].where(table.included), each, notices)
            elif each.is_fixed and not each.levels:
                x[:, at] = each.bounds[0]
    except InputError as error:
        raise InputError(f"In {what}: {error}") from None
    rows = np.flatnonzero(table.included & np.isfinite(x).all(axis=1))
    x = x[rows]
    obeys = _is_inside(space, x)
    for members in map(space.positions, space.mixtures):  # or rounding would pass for a term
        sums = x[:, members].sum(axis=1, keepdims=True)
        x[:, members] /= np.where((sums > 0) & (np.abs(sums - 1) > 1e-12), sums, 1)
    obeys &= sampling.is_feasible(space, x)
    is_whole = np.isfinite(x).all(axis=1)  # with its derived inputs
    if not is_whole.any():
        raise InputError(" ".join([f"No row of {what} has a value for every input.", *notices]))
    if len(gaps := np.setdiff1d(np.flatnonzero(table.included), rows[is_whole])):
        notices.append(f"Left out of {what}, for a missing input: {wording.rows(gaps)}.")
    return Given(x[is_whole], rows[is_whole], obeys[is_whole], notices)


def runs_to_make(space: Space, table: Table) -> pd.DataFrame:
    """Every input of every row, with the numbers as they were written."""
    given = held_against(space.changed(mixtures=(), correlations=()), table, "the design")
    if len(given.rows) < len(table.frame):
        gaps = wording.rows(np.delete(np.arange(len(table.frame)), given.rows))
        raise InputError(" ".join([f"The design lacks an input in {gaps}.", *given.notices[:-1]]))
    return space.table(given.x)


def strays(space: Space, design: Table) -> list[str]:
    """A notice, if some rows of a design lie outside the study."""
    given = held_against(space, design, "the design")
    rows = given.rows[~given.obeys]
    return [f"Outside the study's bounds or rules: {wording.rows(rows)}."] * bool(len(rows))


def _encoded(column: pd.Series, marginal: Marginal, notices: list[str]) -> Array:
    """A level that the study lacks is a gap."""
    known = columns.Input(str(column.name), marginal.labels)
    if known.levels:
        column = with_levels_restored(column, known.levels)
        if strangers := [e for e in column.dropna().unique() if not columns.level_of(e, known)]:
            listed = wording.listing(f"'{columns.label(each)}'" for each in strangers)
            notices.append(f"The study gives {known.name} no level {listed}.")
            column = column.mask(column.isin(strangers))
    return columns.encode(column, known)


def _is_inside(space: Space, x: Array) -> Mask:
    is_inside = np.ones(len(x), dtype=bool)
    for column, each in zip(x.T, space.inputs.values(), strict=True):
        low, high = each.bounds
        is_inside &= np.isclose(column, column.clip(low, high), rtol=_ROUNDING, atol=0)
        is_inside &= each.law != "integer" or column % 1 == 0
    for members in space.mixtures:
        is_inside &= np.abs(x[:, space.positions(members)].sum(axis=1) - 1) <= _SUM_ROUNDING
    return is_inside


def suggested_by(
    table: Table, names: list[str] | None = None, categorical: Collection[str] = ()
) -> tuple[Space, list[str]]:
    """Independent inputs that take the values of the columns, and notices."""
    names, notices = (names, []) if names else likely_inputs(table, ())
    kept = table.kept
    inputs = {name: _like(kept[name], categorical=name in categorical) for name in names}
    return as_space({"inputs": inputs}), notices


def _like(column: pd.Series, *, categorical: bool) -> dict[str, Any]:
    known, values = columns.as_input(column, str(column.name), categorical=categorical)
    if not np.isfinite(values).any():
        raise InputError(f"Column '{column.name}' is empty.")
    unit = {"unit": column.attrs.get("units", {}).get(column.name, "")}
    if known.levels:
        return unit | {"levels": known.levels}
    return unit | {"values": values[np.isfinite(values)].tolist()}
