"""How large an input may be. docs/tables.md lists these for users."""

from surrolab.core.errors import InputError

FILE_BYTES = 2**30
ROWS = 10_000_000
COLUMNS = 20_000
CELLS = 100_000_000
SHEET_CELLS = 20_000_000  # each costs a Python object on its way in
FORMULA_LENGTH = 2000
FORMULA_DEPTH = 100


def check_table(rows: int, columns: int, cells: int = CELLS) -> None:
    for found, most, noun in (
        (columns, COLUMNS, "columns"),
        (rows, ROWS, "rows"),
        (rows * columns, cells, "cells"),
    ):
        if found > most:
            raise InputError(f"The table has {found:,} {noun}, and the limit is {most:,}.")
