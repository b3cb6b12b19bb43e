"""Spreadsheets: xlsx, xls and ods."""

import io
import re
import zipfile
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from surrolab.core import limits, wording
from surrolab.core.errors import InputError
from surrolab.core.runs.columns import label, match
from surrolab.core.runs.reading import cells
from surrolab.core.runs.reading.assembly import assemble
from surrolab.core.runs.reading.heading import find_heading
from surrolab.core.runs.reading.options import DECIMALS, Reading, ReadOptions

_SAMPLE_ROWS = 120
Grid = list[list[Any]]


def read_workbook(content: bytes, options: ReadOptions) -> Reading:
    try:
        _check_size(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            sheets = book.sheet_names
            sheet, grid = _choose(book, options.sheet)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"This workbook cannot be read: {error}.") from None

    numbered = islice(enumerate(grid), options.skip, None)
    filled = ((at, row) for at, row in numbered if _is_filled(row))
    sample = dict(islice(filled, _SAMPLE_ROWS))
    if not sample:
        raise InputError(f"The sheet '{sheet}' is empty: it holds no table.")
    heading = find_heading(
        {at: list(map(label, row)) for at, row in sample.items()}, {}, options.header
    )
    runs = (row for at, row in sample.items() if at >= heading.first_run)
    typed = (cell for row in runs for cell in row if isinstance(cell, str))
    decimal = DECIMALS.get(options.decimal) or cells.decimal_mark(typed)

    columns = zip(*filter(_is_filled, grid[heading.first_run :]), strict=True)
    body = pd.DataFrame({at: _column(column) for at, column in enumerate(columns)})
    if body.empty:
        raise InputError("The table has names, but no runs under them.")
    frame, notices = assemble(body, heading, decimal)
    if options.sheet is None and len(sheets) > 1:
        others = wording.listing(f"'{each}'" for each in sheets if each != sheet)
        notices.append(f"The sheet '{sheet}' was read. For {others}, set 'sheet'.")
    return Reading(frame, {"sheet": sheet} | heading.detected(decimal), notices, sheets)


def _is_filled(row: list[Any]) -> bool:
    return any(cell != "" for cell in row)


def _check_size(content: bytes) -> None:
    """Before the library unpacks it, and makes a cell for each place up to the last one used."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.FILE_BYTES:
            raise InputError(f"Unpacked, it passes the limit of {limits.FILE_BYTES >> 30} GiB.")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**at for at, letter in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > limits.SHEET_CELLS:
                    raise InputError(
                        f"A sheet reaches the cell {corner[1].decode()}{int(corner[2])}, and the "
                        f"limit is {limits.SHEET_CELLS:,} cells. Clear stray ones, or use CSV."
                    )


def _choose(book: CalamineWorkbook, wanted: str | None) -> tuple[str, Grid]:
    """The sheet that was asked for, or else the first with more than a few rows of numbers."""
    names = book.sheet_names
    if wanted is not None:
        by_number = dict(zip(map(str, range(1, len(names) + 1)), names, strict=True))
        if not (name := match(wanted, names) or by_number.get(wanted)):
            raise InputError(f"There is no sheet '{wanted}'. {wording.suggestion(wanted, names)}")
        return name, _grid(book, name)
    for name in names:
        grid = _grid(book, name)
        if sum(any(isinstance(cell, float | int) for cell in row) for row in grid[:500]) > 2:
            return name, grid
    return names[0], _grid(book, names[0])


def _grid(book: CalamineWorkbook, name: str) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    limits.check_table(last_row + 1, last_column + 1, limits.SHEET_CELLS)
    return sheet.to_python(skip_empty_area=False)


def _column(column: tuple[Any, ...]) -> pd.Series:
    """Numbers stay as they are; dates and the like become text."""
    kinds = set(map(type, column))
    if kinds <= {float, int} or kinds == {bool}:
        return pd.Series(np.array(column))
    plain = [cell if type(cell) in (float, int) else str(cell).strip() or np.nan for cell in column]
    return pd.Series(plain, dtype=object).infer_objects()
