"""Writes tables as CSV or xlsx, at full precision, with text that stays text."""

import io
import math
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from surrolab.core.errors import InputError

_FORMULA = re.compile(r"[=+@\t\r-].", re.DOTALL)
_SHEET = (1_048_576, 16_384)


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def to_csv(table: pd.DataFrame, separator: str = ",") -> str:
    safe = table.rename(columns=_as_text)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, safe.iloc[:, position].map(_as_text).array)
    missing = "NaN" if safe.isna().all(axis=1).any() else ""  # a blank line would be skipped
    return safe.to_csv(index=False, sep=separator, na_rep=missing, lineterminator="\n")


class _AllDigits(float):
    """XlsxWriter formats 16 digits, and a double needs up to 17."""

    def __format__(self, _spec: str) -> str:
        return float.__repr__(self)


def _to_xlsx(table: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook  # slow to import

    if len(table) >= _SHEET[0] or table.shape[1] > _SHEET[1]:
        raise InputError("The table is too large for a sheet. Write it as CSV.")
    buffer = io.BytesIO()
    with Workbook(buffer, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)

        def write(row: int, column: int, cell: Any) -> None:
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, int | float) and math.isfinite(cell):
                sheet.write_number(row, column, _AllDigits(cell))
            elif not pd.isna(cell):
                sheet.write_string(row, column, str(cell))

        for column, name in enumerate(table.columns):
            write(0, column, str(name))
        for row, values in enumerate(table.itertuples(index=False, name=None), start=1):
            for column, cell in enumerate(values):
                write(row, column, cell)
    return buffer.getvalue()


def check_table_target(path: str | os.PathLike[str], sources: Iterable[str] = ()) -> None:
    """Refuse, before any long work, a name that cannot be written or is that of a source."""
    file = Path(path).resolve()
    if (suffix := file.suffix.lower()) in (".surrolab", ".toml", ".xls", ".ods", ".npy"):
        raise InputError(f"Tables are written as CSV or xlsx: the name cannot end in {suffix}.")
    if not file.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    if any(file == Path(each).resolve() for each in sources):
        raise InputError(f"Writing {path} would replace a file that is read. Choose another name.")


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table as xlsx if the name ends so, and else as CSV."""
    check_table_target(path)
    if (suffix := Path(path).suffix.lower()) == ".xlsx":
        write_whole(path, _to_xlsx(table))
        return
    text = to_csv(table, "\t" if suffix == ".tsv" else ",")
    # Without the byte-order mark Excel misreads accents; with it, scripts misread a name.
    write_whole(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """A file is replaced in one move, so that a full disk leaves the old one whole."""
    file = Path(path).resolve()
    partial = file.with_name(f".{uuid4().hex}.partial") if file.is_file() else file
    try:
        partial.write_bytes(content)
        if partial != file:
            partial.replace(file)
    except OSError as error:
        if partial.is_file():
            partial.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
