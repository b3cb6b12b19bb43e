"""Results that were computed elsewhere, put beside the runs of their design."""

from collections import defaultdict, deque
from typing import NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Mask
from surrolab.core.design.plan import Plan
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.joining import join
from surrolab.core.runs.roles import FAILURES, STATUS, counts_the_runs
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
    units, notices = design.attrs["units"] | results.units, list[str]()
    if strangers := int((_twins(plan, frame, design) < 0).sum()):
        notices.append(f"Added, but no runs of the design: {wording.count(strangers, 'row')}.")
    if earlier is not None:
        before = earlier.kept[[name for name in earlier.names if name not in earlier.formulas]]
        frame, replaced = _merged(plan, _spelt_as(frame, before), frame, added)
        units = earlier.units | units
        if count := int(replaced[outputs].any(axis=1).sum()):
            notices.append(f"These results replace earlier ones for {wording.count(count, 'run')}.")
    frame = frame.reset_index(drop=True)
    frame.attrs["units"] = units
    return Table.of(frame, [*results.notices, *notices]), outputs


def _merged(
    plan: Plan, before: pd.DataFrame, new: pd.DataFrame, added: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Results for a run that is there already complete or correct it. Also gives which they did."""
    before, new = before.reset_index(drop=True), new.reset_index(drop=True)
    twins, planned = _twins(plan, new, before), pd.concat([plan.made.frame, plan.runs.frame])
    is_repeated = planned[list(plan.varied)].duplicated().any()
    if is_repeated and (len(new) < len(plan.runs.frame) or len(plan.made.frame)):
        twins[:] = -1  # they may be further replicates
    both = pd.concat([before, new[twins < 0]], ignore_index=True)
    both = both.reindex(columns=[*dict.fromkeys([*both.columns, *added])])
    old, latest = (
        both[added],
        new[twins >= 0].set_axis(twins[twins >= 0])[added].reindex(both.index),
    )
    both[added] = latest.combine_first(old)[added]
    return both, old.notna() & latest.notna() & (old != latest)


class Progress(NamedTuple):
    waiting: Mask  # of the design's runs
    failed: Mask
    is_continued: bool  # whether the table is one that their results belong in


def progress_in(plan: Plan, table: Table | None) -> Progress:
    frame = _spelt_as(plan.runs.frame, table.frame) if table else pd.DataFrame()
    twins = _twins(plan, pd.concat([plan.made.frame, plan.runs.frame]), frame)
    made, new = np.split(twins, [len(plan.made.frame)])
    failures = np.flatnonzero(frame[STATUS].isin(FAILURES) if STATUS in frame else False)
    is_continued = (new >= 0).any() or (len(made) and (made >= 0).all())
    return Progress(new < 0, np.isin(new, failures), bool(is_continued))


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
    # Replicates are paired one to one.
    unpaired: dict[int, deque[int]] = defaultdict(deque)
    firsts = columns.first_alike(points[len(some) :])
    for at, first in enumerate(firsts.tolist()):
        unpaired[first].append(at)
    queues = (unpaired[firsts[at] if at < len(others) else -1] for at in np.ravel(found[1]))
    return np.array([each.popleft() if each else -1 for each in queues])


def _spelt_as(model: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    names = columns.pair(list(table.columns), list(model.columns))
    spellings = {own: name for own, name in zip(table.columns, names, strict=True) if name}
    return table.rename(columns=spellings)
