"""Runs as a table. A run that has failed in any way has no value at all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.runs import formula
from surrolab.core.runs.roles import FAILURES, STATUS
from surrolab.core.runs.table import Units
from surrolab.core.simulator.description import Output, Simulator
from surrolab.core.simulator.reading import Reader, key_of
from surrolab.core.simulator.records import Run
from surrolab.core.simulator.rules import AllReturned, FileRule, Formula

_MOST_CAUSES = 5


@dataclass(frozen=True)
class Results:
    inputs: pd.DataFrame
    outputs: pd.DataFrame
    status: np.ndarray  # ok, failed, timeout, running, stopped or not run
    reasons: np.ndarray
    runs: Sequence[Run | None]
    remarks: tuple[str, ...] = ()
    seconds_left: float | None = None

    @cached_property
    def frame(self) -> pd.DataFrame:
        status = pd.Series(self.status, name=STATUS, dtype="str")
        frame = pd.concat([self.inputs, self.outputs, status], axis=1)
        frame.attrs["units"] = Units(
            self.inputs.attrs.get("units", {}) | self.outputs.attrs["units"]
        )
        return frame

    @property
    def detailed(self) -> pd.DataFrame:
        details: dict[str, Any] = {
            "reason": self.reasons,
            "seconds": [run.seconds if run else np.nan for run in self.runs],
            "folder": [run.folder if run else "" for run in self.runs],
        }
        taken = list(self.frame.columns)
        return self.frame.assign(**{wording.unused(n, taken): e for n, e in details.items()})

    @property
    def is_ok(self) -> Mask:
        return self.status == "ok"

    @property
    def has_failed(self) -> Mask:
        return np.isin(self.status, FAILURES)

    @property
    def is_made(self) -> Mask:
        return self.is_ok | self.has_failed

    @property
    def finding(self) -> str:
        made, failed = int(self.is_made.sum()), int(self.has_failed.sum())
        if made < len(self.status):
            sentence = f"{made:,} of {wording.count(len(self.status), 'run')} made"
        else:
            sentence = f"{wording.count(made, 'run')} made"
        sentence += f", of which {failed:,} failed" * bool(failed)
        if self.seconds_left is not None:
            sentence += f"; about {wording.duration(self.seconds_left)} left"
        return f"{sentence}."

    @property
    def notices(self) -> list[str]:
        """Failures with a like cause are told together, by the first of them."""
        alike: dict[str, list[int]] = {}
        for row in np.flatnonzero(self.has_failed).tolist():
            alike.setdefault(re.sub(r"-?\d[\d.e+-]*", "", self.reasons[row]), []).append(row)
        told = [self._about(rows) for rows in list(alike.values())[:_MOST_CAUSES]]
        if rest := [row for rows in list(alike.values())[_MOST_CAUSES:] for row in rows]:
            told.append(f"{wording.count(len(rest), 'more run')} failed for other reasons.")
        return [*told, *self.remarks]

    def _about(self, rows: list[int]) -> str:
        first, *others = rows
        run = self.runs[first]
        where = f" ({Path(*Path(run.folder).parts[-2:])})" if run and run.folder else ""
        likewise = f" Likewise {wording.rows(others).replace('row', 'run')}." * bool(others)
        return f"Run {first + 1}{where} failed: {self.reasons[first]}.{likewise}"


def tabulate(
    simulator: Simulator, inputs: pd.DataFrame, runs: Sequence[Run | None], unmade: Sequence[str]
) -> Results:
    """`unmade`: the status of each row if it has no run."""
    reader = Reader(simulator)
    reasons = np.array([_fault(run, reader.keys) if run else "" for run in runs], dtype=object)
    is_made = np.array([run is not None for run in runs], dtype=bool)
    outputs, remarks = _read(AllReturned(), "", runs), list[str]()
    is_sound = is_made & (reasons == "")
    if len(lacking := np.flatnonzero(is_sound & outputs.isna().any(axis=1))):
        names = wording.listing(outputs.columns[outputs[is_sound].isna().any()])
        remarks.append(f"The function did not always return {names} ({wording.rows(lacking)}).")
    if key := reader.verdict_key:
        is_unread = np.array([run and key not in run.readings for run in runs], dtype=bool)
        if len(unread := np.flatnonzero(is_sound & is_unread)):
            remarks.append(
                _about_lost_folders("fail_if and fail_unless cannot be checked in", unread)
            )
    for each in simulator.outputs:
        is_sound = is_made & (reasons == "")
        if isinstance(each.rule, FileRule):
            own = _read(each.rule, each.name, runs)
            remarks += _about_gaps(each.name, own, is_sound)
        elif isinstance(each.rule, Formula):
            own = _computed(each, pd.concat([inputs, outputs], axis=1), is_sound, reasons)
        else:
            own = outputs[_columns_of(each.name, outputs)]
            if own.empty:
                reasons[is_sound] = f"it returned no {each.name}"
        _check_range(each, own, is_sound, reasons)
        outputs = pd.concat([outputs.drop(columns=own.columns, errors="ignore"), own], axis=1)

    status = np.where(is_made, np.where(reasons == "", "ok", "failed"), unmade).astype(object)
    status[[bool(run and run.is_timed_out) for run in runs]] = "timeout"
    outputs = outputs.mask(np.broadcast_to((status != "ok")[:, None], outputs.shape))
    outputs.attrs["units"] = Units(
        (name, each.unit)
        for each in simulator.outputs
        if each.unit
        for name in _columns_of(each.name, outputs)
    )
    return Results(inputs, outputs, status, reasons, runs, tuple(remarks))


def first_value(output: Output, results: Results) -> str:
    """What its rule found in the first run, even if that failed for another cause."""
    run = results.runs[0]
    found = run.readings.get(key_of(output.rule)) if run else None
    if isinstance(found, str):
        return found
    shown = results.outputs[_columns_of(output.name, results.outputs)].iloc[0].dropna()
    values = list(found.values()) if found else shown.to_list()
    return (
        wording.count(len(values), "value") if values[1:] else "".join(f"{e:.6g}" for e in values)
    )


def _fault(run: Run, keys: list[str]) -> str:
    faults = (each for key in keys if isinstance(each := run.readings.get(key), str))
    return run.fault or next(faults, "")


def _columns_of(name: str, table: pd.DataFrame) -> list[str]:
    return [each for each in table.columns if each.partition("@")[0] == name]


def _read(rule: FileRule, name: str, runs: Sequence[Run | None]) -> pd.DataFrame:
    key = key_of(rule)
    found = (run.readings.get(key) if run else None for run in runs)
    table = pd.DataFrame([e if isinstance(e, dict) else {} for e in found], dtype=float)
    return (
        table.reindex(columns=[""]).add_prefix(name)
        if name and table.empty
        else table.add_prefix(name)
    )


def _about_lost_folders(what: str, rows: Integers) -> str:
    return (
        f"{what} {wording.count(len(rows), 'run')} whose folders have gone "
        f"({wording.rows(rows)}). Retry makes them again."
    )


def _about_gaps(name: str, values: pd.DataFrame, is_sound: Mask) -> Iterator[str]:
    gaps = values.isna().to_numpy()
    if len(unread := np.flatnonzero(is_sound & gaps.all(axis=1))):
        yield _about_lost_folders(f"{name} cannot be read from", unread)
    if (is_sound & gaps.any(axis=1) & ~gaps.all(axis=1)).any():
        yield f"{name} has other rows in some runs than in others. Give its rule along and at."


def _computed(
    output: Output, known: pd.DataFrame, is_sound: Mask, reasons: np.ndarray
) -> pd.DataFrame:
    assert isinstance(output.rule, Formula)
    if not is_sound.any():  # then the outputs that it uses may be lacking too
        return pd.DataFrame({output.name: np.full(len(known), np.nan)})
    try:
        values, sources = formula.evaluate(output.rule.formula, known)
    except InputError as error:
        raise InputError(f"In the formula of {output.name}: {error}") from None
    is_defined = known[list(sources)].notna().all(axis=1).to_numpy()
    reasons[is_sound & is_defined & ~np.isfinite(values)] = f"{output.name} is not a finite number"
    return pd.DataFrame({output.name: values})


def _check_range(output: Output, table: pd.DataFrame, is_sound: Mask, reasons: np.ndarray) -> None:
    values = table.to_numpy(float)
    for bound, is_beyond, side in (
        (output.low, np.less, "under"),
        (output.high, np.greater, "over"),
    ):
        if bound is not None:
            for row, at in np.argwhere(is_sound[:, None] & is_beyond(values, bound))[::-1]:
                reasons[row] = f"{table.columns[at]} is {values[row, at]:.6g}, {side} {bound:g}"
