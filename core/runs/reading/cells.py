"""From the text of cells to numbers, as people and programs write them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core.errors import InputError
from surrolab.core.runs.columns import are_mostly_numbers, key

_MISSING = ("", "n/a", "nan", "-nan", "null", "#n/a", "#na", "<na>")
ERROR_VALUE = r"#[¡¿]?[^\W\d][\w/]*[!?]|#n/?[avd]"  # of spreadsheets, in their languages
# These mean "no value" or "overflow" among numbers, while among words they may be levels.
_NO_NUMBER = re.compile(
    rf"{ERROR_VALUE}|na|none|nil|missing|undefined|indeterminate|nd|n\.[ad]\.?|[-–—?.]|--+|\*+|#+"
    r"|[+-]?[qs]?nan[qs]?(\(\w*\))?|-?1\.#(ind|qnan|snan)0*|overflow|ovf|err:\d+"
)
_FAILURE = re.compile(r"fail(ed|ure)?|err(or)?|crash(ed)?|diverged|aborted|time(d )?out")
_PLAIN = r"(?:\d+[.,]?\d*|[.,]\d+)"
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\s?[$€£¥]\s?", ""),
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
_HAS_A_PLAIN_POINT = re.compile(r"-?\d+\.(?!\d{3}(?!\d))\d+(?:[eE][+-]?\d+)?")
_WITH_UNIT = re.compile(r"(.*\d)\s*(%|[^\W\d_]\S*|°\S*)")
_LEAST_WITH_UNIT = 6  # values with no space before it; fewer may be levels, as in 2D and 3D


def _tidy(cell: str) -> str:
    """One spelling for a number, in lower case."""
    text = cell.strip().lower()
    if not _NUMBER["."].fullmatch(text):
        text = text.translate(_SIGNS)
        for pattern, plain in _SPELLINGS:
            text = pattern.sub(plain, text)
    return text


@lru_cache(maxsize=4096)  # a file's first cells are asked about many times over
def marks(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    if _HAS_A_PLAIN_POINT.fullmatch(cell):
        return "."
    text = _tidy(cell)
    return "".join(mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text))


def is_number(cell: str) -> bool:
    return bool(marks(cell))


def is_no_level(cell: str) -> bool:
    """Missing among words, where 'none' is a level and 'Na' is sodium."""
    return cell.strip() == "NA" or cell.strip().lower() in _MISSING


def is_missing(cell: str) -> bool:
    text = cell.strip()
    is_element = text in ("Na", "Nd")
    return is_no_level(text) or (bool(_NO_NUMBER.fullmatch(text.lower())) and not is_element)


def is_failure(cell: str) -> bool:
    return bool(_FAILURE.fullmatch(cell.strip().lower()))


def unescaped(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?=[=+@-])", "", text)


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
    """The mark that most numbers allow. Where only '1,250' and its like speak, it is refused.

    Empty if no number has a mark.
    """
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
    return next((mark for mark in likely + "." if any(mark in cell for cell in numbers)), "")


def convert(column: pd.Series, decimal: str, notices: list[str]) -> tuple[pd.Series, str]:
    """A column as numbers, as words, or as both if it is mostly numbers; and its cells' unit."""
    if column.dtype.kind in "biuf":
        return column, ""
    if (plain := _mostly_plain(column, decimal)) is not None:
        return plain, ""
    positions, distinct = pd.factorize(column)
    counts = np.bincount(positions + 1, minlength=len(distinct) + 1)[1:]
    cells, unit = _without_unit(distinct.tolist())
    texts = [cell for cell in cells if isinstance(cell, str)]
    words = np.array([isinstance(cell, str) and is_word(cell) for cell in cells], dtype=bool)
    numbers = np.array([not isinstance(cell, str) or is_number(cell) for cell in cells], dtype=bool)
    if not are_mostly_numbers(counts[numbers], counts[words]):
        if (levels := _levels(cells, counts)) == cells and column.dtype == "str":
            return column, ""
        return pd.Series(np.array([*levels, None], dtype=object)[positions], dtype="str"), ""

    decimal = decimal or decimal_mark(texts) or "."
    values = [value(cell, decimal) if isinstance(cell, str) else cell for cell in cells]
    if None in values:
        at = values.index(None)
        raise InputError(
            f"Column '{column.name}', row {np.argmax(positions == at) + 1}: '{cells[at]}' does not "
            f"fit the decimal mark '{decimal}'. Use one mark throughout, or set 'decimal'."
        )
    other = "," if decimal == "." else "."
    if not any(decimal in text for text in texts):  # nothing in this column bears the mark out
        for text in [text for text in texts if other in text and is_number(text)][:1]:
            notices.append(
                f"In column '{column.name}', '{text}' was read as {value(text, decimal):.15g}."
            )
    return pd.Series(np.array([*values, np.nan], object if words.any() else float)[positions]), unit


def _mostly_plain(column: pd.Series, decimal: str) -> pd.Series | None:
    """The quick way through a long column of numbers that has a few gaps or Fortran exponents."""
    if len(column) < 1000 or is_word(str(column.iloc[0])):
        return None
    numbers = []
    for cell in np.asarray(column).tolist():
        if not isinstance(cell, str):  # pandas reads a long file in parts, and some were plain
            numbers.append(cell)
            continue
        if ("." if decimal == "," else ",") in cell or "_" in cell:
            return None
        try:
            numbers.append(
                float((cell.replace(",", ".") if decimal == "," else cell).replace("D", "e"))
            )
        except ValueError:
            if not isinstance(number := value(cell, decimal or "."), float):
                return None
            numbers.append(number)
    return pd.Series(numbers, dtype=float)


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
    is_plain = units == {"%"} or all(" " in cell.strip() for cell in numbers)
    if len(units) != 1 or not (is_plain or len(numbers) >= _LEAST_WITH_UNIT):
        return cells, ""
    return [numbers.get(cell, cell) for cell in cells], units.pop()


def _levels(cells: list[Any], counts: np.ndarray) -> list[str | None]:
    """Levels that differ only in case or spaces take their most frequent spelling."""
    texts = [cell.strip() if isinstance(cell, str) else f"{cell:.15g}" for cell in cells]
    keys = [key(text).removesuffix(".") for text in texts]
    given = [at for at in np.argsort(-counts, kind="stable").tolist() if not is_no_level(texts[at])]
    usual = {keys[at]: unescaped(texts[at]) for at in reversed(given)}
    return [
        None if is_no_level(text) else usual[each] for text, each in zip(texts, keys, strict=True)
    ]


def with_levels_restored(column: pd.Series, levels: Iterable[str]) -> pd.Series:
    """A level such as 'NA', or 'none' among numbers, is read as a gap unless it is known."""
    is_text = column.dtype.kind != "f" and column.notna().any()
    lost = list(filter(is_no_level if is_text else is_missing, levels))
    if len(lost) != 1 or (column == lost[0]).any():
        return column
    return column.astype(object).fillna(lost[0])
