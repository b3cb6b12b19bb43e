"""From a heading and the raw columns under it to the table that the user meant."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells
from surrolab.core.runs.reading.heading import Heading

_SUMMARY = re.compile(
    r"(grand )?totals?|sum|mean|average|avg|st(d|dev|d\.? ?dev)\.?", re.IGNORECASE
)


def assemble(body: pd.DataFrame, heading: Heading, decimal: str) -> tuple[pd.DataFrame, list[str]]:
    """`body` has columns 0, 1, 2… Returns the table and the notices about it."""
    names = [*heading.names, *[""] * (body.shape[1] - len(heading.names))]
    body, notices = _without_other_rows(body, names)
    if body.empty:
        raise InputError("The table has names, but no runs under them.")

    kept = [at for at in body.columns if names[int(at)] or body[at].notna().any()]
    named = {int(at): " ".join(names[int(at)].split()) or f"x{n}" for n, at in enumerate(kept, 1)}
    if heading.names and not names[first := next(iter(named))]:
        named[first] = "row"
    for name, count in Counter(named.values()).items():
        if count > 1:
            raise InputError(f"{count} columns are named '{name}'. Give each its own name.")

    columns, units, stated = {}, {}, dict(enumerate(heading.units))
    for at, name in named.items():
        name = re.sub(r"^'(?=[=+@-])", "", name)
        columns[name], unit = cells.convert(body[at].rename(name), decimal)
        if unit := unit or stated.get(at, ""):
            units[name] = unit
    table = pd.DataFrame(columns, copy=False)
    table.attrs["units"] = units
    return table, notices


def _without_other_rows(body: pd.DataFrame, names: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """Empty rows, the header again (as in files put end to end), and totals at the bottom."""
    drop = body.iloc[:, -1].isna().to_numpy(copy=True)
    drop[drop] = body[drop].isna().all(axis=1).to_numpy()
    if all(dtype.kind == "O" for name, dtype in zip(names, body.dtypes, strict=True) if name):
        again = np.full(len(body), any(names))
        for at, name in enumerate(names):
            if name and again.any():
                again[again] = [str(cell).strip() == name for cell in body[at][again]]
        drop |= again

    notices, labels = [], body.iloc[:, 0]
    totals = []
    for row in np.flatnonzero(~drop)[::-1][:5]:
        label = labels.iloc[row]
        if not (isinstance(label, str) and _SUMMARY.fullmatch(label.strip(" :"))):
            break
        if (labels == label).sum() == 1:  # else it is a level
            drop[row] = True
            totals.append(f"'{label}'")
    if totals:
        notices.append(f"Not taken as runs: the last rows, {wording.listing(totals[::-1])}.")
    return (body[~drop].reset_index(drop=True) if drop.any() else body), notices
