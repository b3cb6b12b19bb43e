"""From the text of a column's cells to numbers, as people and programs write them."""

import re

import numpy as np
import pandas as pd

from surrolab.core.errors import InputError

MISSING = ("", "na", "n/a", "nan", "-nan", "null", "#n/a", "#na")
# These mean "no value" among numbers, while among words they may be levels ("none").
_NO_NUMBER = re.compile(
    r"none|missing|nd|n\.[ad]\.|[-–—?.]|-{2,}|\*+|#+|#[a-z/0]+[!?]|-?nan\(\w*\)|-?1\.#(?:ind|qnan)0*"
)
_PLAIN = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)"
_FORTRAN = re.compile(rf"^({_PLAIN})d([+-]?\d+)$|^([+-]?\d*\.\d+)([+-]\d{{3}})$")
_SPACED = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}(?!\d))")
_NUMBER = re.compile(
    rf"{_PLAIN}(?:e[+-]?\d+)?|[+-]?inf(?:inity)?|[+-]?\d{{1,3}}(?:[.,]\d{{3}})+[.,]?\d*"
)
_DECIMAL = {
    ".": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?(?:e[+-]?\d+)?|[+-]?inf.*"),
    ",": re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:e[+-]?\d+)?|[+-]?inf.*"),
}


def _tidy(cell: str) -> str:
    """One spelling for a number, in lower case; other text only loses its case."""
    text = _SPACED.sub("", cell.strip().lower().replace("−", "-"))
    return _FORTRAN.sub(lambda found: "e".join(filter(None, found.groups())), text)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_tidy(cell)))


def is_missing(cell: str) -> bool:
    return _tidy(cell) in MISSING or bool(_NO_NUMBER.fullmatch(_tidy(cell)))


def marks(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number."""
    text = _tidy(cell)
    if not _NUMBER.fullmatch(text):
        return set()
    return {mark for mark, pattern in _DECIMAL.items() if pattern.fullmatch(text)}


def convert(column: pd.Series, decimal: str) -> pd.Series:
    """A column of text as numbers, as words, or as both where it is mostly numbers."""
    positions, distinct = pd.factorize(column)
    cells = [str(cell).strip() for cell in distinct]
    numeric = sum(map(is_number, cells))
    words = sum(not (is_number(cell) or is_missing(cell)) for cell in cells)
    if words > numeric:
        levels = [None if cell.lower() in MISSING else cell for cell in cells]
        return pd.Series(np.array([*levels, None], dtype=object)[positions], dtype="str")
    for at, cell in enumerate(cells):
        if is_number(cell) and decimal not in marks(cell):
            raise InputError(
                f"Column '{column.name}', row {np.argmax(positions == at) + 1}: '{cell}' does not "
                f"fit the decimal mark '{decimal}' of the other numbers. Use one mark throughout."
            )
    values = [_value(cell, decimal) for cell in cells]
    return pd.Series(np.array([*values, np.nan], dtype=object if words else float)[positions])


def _value(cell: str, decimal: str) -> float | str:
    if not is_number(cell):
        return np.nan if is_missing(cell) else cell
    grouping = "," if decimal == "." else "."
    return float(_tidy(cell).replace(grouping, "").replace(decimal, "."))
