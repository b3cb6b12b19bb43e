"""From a heading and the raw columns under it to the table that the user meant."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Mask
from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells
from surrolab.core.runs.reading.heading import Heading
from surrolab.core.runs.table import framed

_TOTAL = re.compile(r"(grand )?totals?|sum|mean|average|avg|st(d|\.? ?dev|d\.? ?dev\w*)\.?")
_WITH_TOTALS = re.compile(
    r"min(imum)?|max(imum)?|median|count|var(iance)?|(25|50|75)%"
)  # or else levels


def assemble(body: pd.DataFrame, heading: Heading, decimal: str) -> tuple[pd.DataFrame, list[str]]:
    """`body` has columns 0, 1, 2… Returns the table and the notices about it."""
    names, notices = dict(enumerate(heading.names)), list(heading.notices)
    if (again := _headings_again(body, heading)).any():
        body = body[~again].reset_index(drop=True)
    if footer := _footer(body):
        body = body[: -len(footer)]
        notices.append(f"Not taken as runs: the last rows, {wording.listing(map(repr, footer))}.")
    if body.empty:
        raise InputError("The table has names, but no runs under them.")

    kept = [at for at in range(body.shape[1]) if names.get(at) or body[at].notna().any()]
    named = {at: " ".join(names.get(at, "").split()) or f"x{n}" for n, at in enumerate(kept, 1)}
    if names and kept and not names.get(kept[0]):
        named[kept[0]] = "row"
    for name, count in Counter(named.values()).items():
        if count > 1:
            raise InputError(f"{count} columns are named '{name}'. Give each its own name.")

    columns, units, stated = {}, {}, dict(enumerate(heading.units))
    for at, name in named.items():
        name = cells.unescaped(name)
        columns[name], unit = cells.convert(body[at].rename(name), decimal, notices)
        if unit := unit or stated.get(at, ""):
            units[name] = unit
    return framed(columns, units), notices


def _headings_again(body: pd.DataFrame, heading: Heading) -> Mask:
    """As in files that were put end to end."""
    named = [(at, name) for at, name in enumerate(heading.names) if name]
    again = np.full(len(body), bool(named) and all(body[at].dtype.kind == "O" for at, _ in named))
    for at, name in named:
        if again.any():
            again[again] = [str(cell).strip(" \ufeff") == name for cell in body[at][again]]
    if heading.units:
        again[1:] |= again[:-1].copy()
    return again


def _footer(body: pd.DataFrame) -> list[str]:
    """The first words of the rows of totals, and of the remarks, that end the table."""
    labels: list[str] = []
    certain = 0
    for row in list(body.tail(12).itertuples(index=False))[::-1]:
        texts = [str(cell).strip() for cell in row if not pd.isna(cell)]
        label = texts[0] if texts else ""
        word = label.strip(" :").lower()
        is_prose = body.shape[1] > 1 and " " in " ".join(texts) and all(map(cells.is_word, texts))
        is_remark = is_prose and not any(map(cells.is_failure, texts)) and not _is_text_only(body)
        is_once = (_TOTAL.fullmatch(word) or _WITH_TOTALS.fullmatch(word)) and (
            body[0] == row[0]
        ).sum() == 1
        if not (is_remark or is_once):
            break
        labels.append(label)
        if is_remark or _TOTAL.fullmatch(word):
            certain = len(labels)
    return labels[::-1] if certain else []


def _is_text_only(body: pd.DataFrame) -> bool:
    return not any(cells.is_number(str(cell)) for cell in body.head(5).to_numpy().flat)
