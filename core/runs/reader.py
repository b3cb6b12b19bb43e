"""Reads a text table as its author meant it, or says why that cannot be done."""

import io
import os
import re
from collections import Counter
from pathlib import Path

import pandas as pd

from surrolab.core.errors import InputError
from surrolab.core.runs import cells
from surrolab.core.runs.dialect import COMMENT_MARKS, SPACES, Dialect, detect, is_comment, split
from surrolab.core.runs.text import read_text

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 200_000


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a CSV or other text table. A row of units is kept in `attrs["units"]`."""
    text = read_text(path)
    try:
        return parse_table(text)
    except InputError as error:
        raise InputError(f"{Path(path).name}: {error}") from None


def parse_table(text: str) -> pd.DataFrame:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a").split("\n")
    sample = max(min(_SAMPLE_LINES, _SAMPLE_CHARACTERS * len(lines) // max(len(text), 1)), 20)
    dialect = detect(lines[:sample])
    names = _names(dialect)
    body = _body(
        lines, dialect, len(names), may_have_comments=any(m in text for m in COMMENT_MARKS)
    )
    if not body:
        raise InputError("The table has names, but no runs under them.")
    try:
        table = pd.read_csv(
            io.StringIO("\n".join(body)),
            sep=r"\s+" if dialect.separator == SPACES else dialect.separator,
            decimal=dialect.decimal,
            header=None,
            names=range(len(names)),
            index_col=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=["", "NA", "NaN", "nan"],
            low_memory=False,
        )
    except pd.errors.ParserError:
        raise InputError("A quotation mark is opened and never closed.") from None
    return _finish(table, names, dialect)


def _names(dialect: Dialect) -> list[str]:
    return dialect.names + [""] * (dialect.width - len(dialect.names))


def _body(lines: list[str], dialect: Dialect, width: int, *, may_have_comments: bool) -> list[str]:
    """The lines of runs. One with another number of cells would shift values between columns."""
    separator, body = dialect.separator, []
    for number, line in enumerate(lines[dialect.first_run :], start=dialect.first_run + 1):
        if not line.strip(' \t,;|"') or (may_have_comments and is_comment(line)):
            continue
        is_plain = separator != SPACES and '"' not in line
        count = line.count(separator) + 1 if is_plain else len(split(line, separator))
        if count != dialect.width and count != width:
            trimmed = line.rstrip(separator + " ")
            if count < width or len(split(trimmed, separator)) > width:
                raise InputError(
                    f"Line {number} has {count} cells where the others have {dialect.width}: "
                    f"'{line[:60]}'. Complete or remove it, and quote text that holds a separator."
                )
            line = trimmed
        body.append(line)
    return body


def _finish(table: pd.DataFrame, names: list[str], dialect: Dialect) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    kept = [at for at, name in enumerate(names) if name or table[at].notna().any()]
    named = {at: re.sub(r"\s+", " ", names[at]) or f"x{n}" for n, at in enumerate(kept, start=1)}
    if dialect.names and 0 in named and not names[0]:
        named[0] = "row"
    for name, count in Counter(named.values()).items():
        if count > 1:
            raise InputError(f"{count} columns are named '{name}'. Give each its own name.")
    for at, name in named.items():
        column = table[at].rename(name)
        is_read = column.dtype.kind in "biuf"
        columns[name] = column if is_read else cells.convert(column, dialect.decimal)
    result = pd.DataFrame(columns)
    units = dict(enumerate(dialect.units))
    result.attrs["units"] = {name: units[at] for at, name in named.items() if units.get(at)}
    return result
