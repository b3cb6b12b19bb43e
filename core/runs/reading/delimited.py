"""The runs of a text table. A line with another number of cells would shift its values.

pandas reads at full speed, and each line is looked at only where the result is not plainly regular.
"""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from surrolab.core import limits, wording
from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells
from surrolab.core.runs.reading.assembly import assemble
from surrolab.core.runs.reading.dialect import SPACES, Dialect, detect, records, split
from surrolab.core.runs.reading.options import SEPARATORS, Reading, ReadOptions


def read_text(text: str, options: ReadOptions) -> Reading:
    dialect = detect(text, options)
    content, notices = text[dialect.start :].encode(), list[str]()
    breaks, separators = _count(io.BytesIO(content), dialect)
    limits.check_table(breaks or content.count(b"\r"), dialect.columns)
    body = _with_pandas(io.BytesIO(content), dialect)
    if body is None or not _is_regular(body, text, separators, dialect):
        lines = "\n".join(_checked_lines(text, dialect, notices))
        body = _with_pandas(io.BytesIO(lines.encode()), dialect)
    if body is None:
        raise InputError("A quotation mark is opened and never closed.")
    return _reading(body, dialect, notices)


def read_long_file(path: Path, head: str, options: ReadOptions) -> Reading | None:
    """Straight from a UTF-8 file, which pandas reads in threads; None unless a line is a run."""
    dialect = detect(head, options)
    above = head[: dialect.start]
    with path.open("rb") as file:
        breaks, separators = _count(file, dialect)
        file.seek(-64, io.SEEK_END)
        tail = file.read()
    lines = breaks + 1 - tail[len(tail.rstrip()) :].count(b"\n") - above.count("\n")
    limits.check_table(lines, dialect.columns)
    body = _with_pandas(path, dialect, skip=above.count("\n"))
    separators -= above.count(dialect.separator)
    if body is None or len(body) != lines or not _is_regular(body, head, separators, dialect):
        return None
    return _reading(body, dialect, [])


def _reading(body: pd.DataFrame, dialect: Dialect, notices: list[str]) -> Reading:
    frame, more = assemble(body, dialect.heading, dialect.decimal)
    names = {mark: name for name, mark in SEPARATORS.items()}
    separator = {"separator": names.get(dialect.separator, dialect.separator)}
    return Reading(frame, separator | dialect.heading.detected(dialect.decimal), notices + more)


def _with_pandas(source: BinaryIO | Path, dialect: Dialect, skip: int = 0) -> pd.DataFrame | None:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                source,
                sep=r"\s+" if dialect.separator == SPACES else dialect.separator,
                decimal=dialect.decimal or ".",
                header=None,
                names=range(dialect.columns),
                skiprows=skip,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=["", "NA", "NaN", "nan"],
                compression=None,
            )
    except (pd.errors.ParserError, UnicodeDecodeError):
        return None


def _count(file: BinaryIO, dialect: Dialect) -> tuple[int, int]:
    """The line breaks and the separators."""
    breaks = separators = 0
    while len(block := np.frombuffer(file.read(2**18), np.uint8)):
        breaks += int(np.count_nonzero(block == ord("\n")))
        separators += int(np.count_nonzero(block == ord(dialect.separator)))
    return breaks, separators


def _is_regular(body: pd.DataFrame, text: str, separators: int, dialect: Dialect) -> bool:
    """`separators` counts those among the runs."""
    # Given too long a first line, pandas makes an index of its first cells.
    if len(split(next(records(text, dialect.start))[1], dialect.separator)) > dialect.columns:
        return False
    if body[0].dtype.kind == "O":
        starts = {cell[:8] for cell in pd.unique(np.asarray(body[0])) if isinstance(cell, str)}
        if any(map(dialect.is_filler, starts)):
            return False
    gaps = body[dialect.width - 1].isna()  # a short line would leave this cell empty
    if not gaps.any():
        return True
    if body[gaps].isna().all(axis=1).any():  # a blank row, or else a run with no values
        return False
    return dialect.separator != SPACES and separators == len(body) * (dialect.width - 1)


def _checked_lines(text: str, dialect: Dialect, notices: list[str]) -> Iterator[str]:
    separator, footer, silenced = dialect.separator, list[tuple[int, str]](), 0
    least = min(dialect.width, len(dialect.heading.names) or dialect.width)

    def ragged(offset: int, line: str) -> InputError:
        number = len(re.findall(r"\r\n?|\n", text[:offset])) + 1
        return InputError(
            f"Line {number} has {wording.count(len(split(line, separator)), 'cell')} where the "
            f"others have {dialect.width}: '{line[:60]}'. Complete or remove it, and quote text "
            "that holds a separator."
        )

    for offset, line in records(text, dialect.start):
        if dialect.is_filler(line):
            silenced += dialect.looks_like_a_run(line)
            continue
        row = split(line, separator)
        if len(row) < least and not any(map(cells.is_number, row)):
            footer.append((offset, line))
        elif footer:
            raise ragged(*footer[0])
        elif len(row) < least or any(row[dialect.columns :]):
            raise ragged(offset, line)
        else:
            yield line.rstrip(separator + " ") if len(row) > dialect.columns else line
    if silenced:
        notices.append(f"Left out, as marked as comments: {wording.count(silenced, 'run')}.")
    if footer:
        notices.append(f"Not taken as runs: the last lines, from '{footer[0][1][:40]}'.")
