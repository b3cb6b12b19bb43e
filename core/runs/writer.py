"""Writes tables as CSV, at full precision."""

import os
import re
from pathlib import Path

import pandas as pd

from surrolab.core.errors import InputError

_FORMULA = re.compile(r"[=@\t\r]|[+-].*[^\w.\s-]")


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(table: pd.DataFrame, separator: str = ",") -> str:
    safe = table.rename(columns=_as_text)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, safe.iloc[:, position].map(_as_text).array)
    return safe.to_csv(index=False, sep=separator, lineterminator="\n")


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    if (suffix := Path(path).suffix.lower()) in (".surrolab", ".toml", ".xlsx", ".xls", ".ods"):
        raise InputError(f"Tables are written as CSV, so the name cannot end in {suffix}.")
    text = to_csv(table)
    # Without the byte-order mark, Excel misreads accents; with it, some scripts misread a name.
    encoding = "utf-8" if text.isascii() else "utf-8-sig"
    try:
        Path(path).write_text(text, encoding=encoding)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
