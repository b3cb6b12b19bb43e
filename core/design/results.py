"""Results that were computed elsewhere, put beside the runs of their design."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from surrolab.core.arrays import Mask
from surrolab.core.design.plan import Plan
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.joining import join
from surrolab.core.runs.roles import counts_the_runs
from surrolab.core.runs.table import Table

_ROUNDING = 2e-3  # of the range of an input


def with_results(plan: Plan, results: Table, earlier: Table | None) -> tuple[Table, list[str]]:
    """The `earlier` runs and these, each once, and the names of the outputs."""
    design = plan.runs.frame
    try:
        frame, added = join(design, results.frame)
        if len(results.frame) < len(design):  # the others have not failed: they are yet to come
            frame = frame.dropna(subset=added, how="all")
    except InputError as error:
        if not all(columns.pair(plan.varied, results.names)):
            raise InputError(f"The results do not fit the design. {error}") from None
        # They hold their own inputs, so it does no harm that these are not quite the design's.
        frame = _spelt_as(design, results.frame)
        added = [name for name in frame.columns if name not in design]
    outputs = [
        name
        for name in added
        if not (columns.is_categorical(frame[name]) or counts_the_runs(frame[name]))
    ]
    if not outputs:
        raise InputError("The results have no column of numbers that the design lacks.")
    units = design.attrs["units"] | results.units
    if earlier is not None:
        before = _spelt_as(
            frame, earlier.kept[[n for n in earlier.names if n not in earlier.formulas]]
        )
        frame, units = _merged(plan, before, frame, added), earlier.units | units
    frame = frame.reset_index(drop=True)
    frame.attrs["units"] = units
    return Table.of(frame), outputs


def _merged(plan: Plan, before: pd.DataFrame, new: pd.DataFrame, added: list[str]) -> pd.DataFrame:
    """Results for a run that is there already complete or correct it, unless it is repeated."""
    before, new = before.reset_index(drop=True), new.reset_index(drop=True)
    if pd.concat([plan.made.frame, plan.runs.frame])[list(plan.varied)].duplicated().any():
        return pd.concat([before, new]).drop_duplicates()
    twins = _twins(plan, new, before)
    again = new[twins >= 0].set_axis(twins[twins >= 0])
    both = pd.concat([before, new[twins < 0]], ignore_index=True)
    for name in added:
        latest = again[name].dropna().groupby(level=0).last()
        both[name] = latest.combine_first(both[name]) if len(latest) else both[name]
    return both


class Progress(NamedTuple):
    waiting: Mask  # of the design's runs
    is_continued: bool  # whether the table is one that their results belong in


def progress_in(plan: Plan, table: Table | None) -> Progress:
    frame = _spelt_as(plan.runs.frame, table.frame) if table else pd.DataFrame()
    new, made = (_twins(plan, each.frame, frame) >= 0 for each in (plan.runs, plan.made))
    return Progress(~new, bool(new.any() or (len(made) and made.all())))


def _twins(plan: Plan, some: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """For each of some runs, the position of the same run among others, or −1."""
    from scipy.spatial import KDTree  # slow to import

    if not (len(some) and len(others) and all(name in others for name in plan.varied)):
        return np.full(len(some), -1)
    both, places = pd.concat([some, others], ignore_index=True), []
    planned = pd.concat([plan.made.frame, plan.runs.frame])
    for name in plan.varied:
        if name in plan.categorical:
            places.append(columns.as_codes(both[name].astype(object))[0])
            continue
        values, known = (columns.numbers_or_nan(e[name]) for e in (both, planned))
        if name in plan.logarithmic:
            values, known = np.log(values.clip(1e-300)), np.log(known)
        places.append((values - known.min()) / (np.ptp(known) or abs(known[0]) or 1))
    points = np.nan_to_num(np.column_stack(places), nan=-9, posinf=-9, neginf=-9)
    # Runs of the design may lie closer together than rounding would move them.
    near = min(_ROUNDING, 0.2 / len(planned))
    found = KDTree(points[len(some) :]).query(
        points[: len(some)], p=np.inf, distance_upper_bound=near
    )
    return np.where(np.isfinite(found[0]), found[1], -1)


def _spelt_as(model: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    names = columns.pair(list(table.columns), list(model.columns))
    spellings = {own: name for own, name in zip(table.columns, names, strict=True) if name}
    return table.rename(columns=spellings)
