"""From the text of cells to numbers, as people and programs write them."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core.errors import InputError
from surrolab.core.runs.columns import key

MISSING = ("", "na", "n/a", "nan", "-nan", "null", "#n/a", "#na", "<na>")
# These mean "no value" or "overflow" among numbers, while among words they may be levels.
_NO_NUMBER = re.compile(
    r"none|nil|missing|undefined|indeterminate|nd|n\.[ad]\.?|[-–—?.]|-{2,}|\*+|#+|#[a-z/0]+[!?]"
    r"|[+-]?[qs]?nan[qs]?(\(\w*\))?|-?1\.#(ind|qnan|snan)0*|overflow|ovf|err:\d+"
)
_PLAIN = r"(?:\d+[.,]?\d*|[.,]\d+)"
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"(?<=\d)[ \u00a0\u2009\u202f'’](?=\d{3}(?!\d))", ""),
        (rf"^([+-]?{_PLAIN})[dq]([+-]?\d+)$", r"\1e\2"),  # Fortran
        (r"^([+-]?\d*\.\d+)([+-]\d{3})$", r"\1e\2"),  # Fortran, with no room for the letter
        (r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2"),  # accountants
        (r"^([+-]?)(?:1\.#inf0*|∞|infinity)$", r"\1inf"),
    ]
]
_SIGNS = str.maketrans("−．，＋－", "-.,+-")  # noqa: RUF001
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:inf|(?=\{mark}?\d)(?:\d*|[1-9]\d{{0,2}}(?:\{other}\d{{3}})+)"
        rf"(?:\{mark}\d*)?(?:e[+-]?\d+)?)"
    )
    for mark, other in (".,", ",.")
}
_WITH_UNIT = re.compile(r"(.*\d)\s*(%|[^\W\d_]\S*|°\S*)")
_LEAST_WITH_UNIT = 6  # different values; fewer may be levels, such as 2D and 3D


def _tidy(cell: str) -> str:
    """One spelling for a number, in lower case."""
    text = cell.strip().lower()
    if not _NUMBER["."].fullmatch(text):
        text = text.translate(_SIGNS)
        for pattern, plain in _SPELLINGS:
            text = pattern.sub(plain, text)
    return text


def marks(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    text = _tidy(cell)
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text))


def is_number(cell: str) -> bool:
    return bool(marks(cell))


def is_missing(cell: str) -> bool:
    text = cell.strip().lower()
    return text in MISSING or bool(_NO_NUMBER.fullmatch(text))


def is_word(cell: str) -> bool:
    return not (is_missing(cell) or is_number(cell))


def value(cell: str, decimal: str) -> float | str | None:
    """A number, NaN if the cell is missing, its text, or None if it has the other decimal mark."""
    text = _tidy(cell)
    if _NUMBER[decimal].fullmatch(text):
        return float(text.replace("," if decimal == "." else ".", "").replace(decimal, "."))
    if is_missing(cell):
        return np.nan
    return None if is_number(cell) else cell.strip()


def decimal_mark(cells: Iterable[str], *, separator: str = "") -> str:
    """The mark that most numbers allow. Where only '1,250' and its like speak, it is refused."""
    numbers = {cell: allowed for cell in cells if (allowed := marks(cell))}
    if votes := Counter(allowed for allowed in numbers.values() if len(allowed) == 1):
        return votes.most_common(1)[0][0]
    # Semicolons go with decimal commas. There, 1.250 among 750 and 900 may well be 1250.
    has_hundreds = any(re.fullmatch(r"[+-]?\d{3}", cell) for cell in numbers)
    likely, doubtful = (",", "." * has_hundreds) if separator == ";" else (".", ",")
    for cell in numbers:
        if doubtful and doubtful in cell:
            raise InputError(
                f"In '{cell}', the '{doubtful}' may be a decimal mark or separate thousands, and "
                "no other number settles it. Set 'decimal' to point or comma."
            )
    return likely if any(likely in cell for cell in numbers) else "."


def convert(column: pd.Series, decimal: str) -> tuple[pd.Series, str]:
    """A column as numbers, as words, or as both if it is mostly numbers; and its cells' unit."""
    if column.dtype.kind in "biuf":
        return column, ""
    if (plain := _mostly_plain(column, decimal)) is not None:
        return plain, ""
    positions, distinct = pd.factorize(column)
    cells, unit = _without_unit(distinct.tolist())
    values = [value(cell, decimal) if isinstance(cell, str) else cell for cell in cells]
    words = sum(isinstance(each, str) for each in values)
    if words > sum(each is None or (not isinstance(each, str) and each == each) for each in values):
        levels = _levels(cells, np.bincount(positions + 1, minlength=len(cells) + 1)[1:])
        return pd.Series(np.array([*levels, None], dtype=object)[positions], dtype="str"), ""
    if None in values:
        at = values.index(None)
        raise InputError(
            f"Column '{column.name}', row {np.argmax(positions == at) + 1}: '{cells[at]}' does not "
            f"fit the decimal mark '{decimal}'. Use one mark throughout, or set 'decimal'."
        )
    return pd.Series(np.array([*values, np.nan], object if words else float)[positions]), unit


def _mostly_plain(column: pd.Series, decimal: str) -> pd.Series | None:
    """The quick way through a long column of numbers that has a few gaps or Fortran exponents."""
    if len(column) < 1000 or column.dtype != "str":
        return None
    numbers = []
    for cell in column.to_numpy(dtype=object, na_value="").tolist():
        try:
            if (decimal == "," and "." in cell) or "_" in cell:
                raise ValueError
            numbers.append(
                float((cell.replace(",", ".") if decimal == "," else cell).replace("D", "e"))
            )
        except ValueError:
            if not isinstance(number := value(cell, decimal), float):
                return None
            numbers.append(number)
    return pd.Series(numbers)


def _without_unit(cells: list[Any]) -> tuple[list[Any], str]:
    """'12 m' and '15 m' are numbers."""
    numbers, units = {}, set()
    for cell in cells:
        if isinstance(cell, str) and is_missing(cell):
            continue
        found = isinstance(cell, str) and not is_number(cell) and _WITH_UNIT.fullmatch(cell.strip())
        if not (found and is_number(found[1])):
            return cells, ""
        numbers[cell] = found[1]
        units.add(found[2])
    if len(units) != 1 or (len(numbers) < _LEAST_WITH_UNIT and units != {"%"}):
        return cells, ""
    return [numbers.get(cell, cell) for cell in cells], units.pop()


def _levels(cells: list[Any], counts: np.ndarray) -> list[str | None]:
    """Levels that differ only in case or spaces take their most frequent spelling."""
    texts = [cell.strip() if isinstance(cell, str) else f"{cell:.15g}" for cell in cells]
    texts = [re.sub(r"^'(?=[=+@-])", "", text) for text in texts]  # as we write it for spreadsheets
    keys = [key(text) for text in texts]
    usual = {keys[at]: texts[at] for at in np.argsort(-counts, kind="stable")[::-1].tolist()}
    return [None if each in MISSING else usual[each] for each in keys]
