"""From the columns of a user's table to numbers, with every fault named by column and row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError

MOST_LEVELS = 100


@dataclass(frozen=True)
class Input:
    """In a matrix of inputs, a categorical one holds the positions of its values in `levels`."""

    name: str
    levels: tuple[str, ...] = ()


def varies(low: Any, high: Any) -> Mask:
    """Whether a range is more than rounding error."""
    return high - low > 1e-15 * np.maximum(np.abs(low), np.abs(high))


def first_alike(x: Array) -> Integers:
    """For each row, the position of the first row that equals it."""
    firsts: dict[bytes, int] = {}
    rows = np.ascontiguousarray(x + 0.0)  # −0.0 + 0.0 is 0.0
    return np.array([firsts.setdefault(row.tobytes(), at) for at, row in enumerate(rows)], np.intp)


def first_near(x: Array) -> Integers:
    """The same, with numbers taken as equal if they agree to five digits or so."""
    classes = np.empty(x.shape)
    for at, column in enumerate(np.nan_to_num(x, posinf=0, neginf=0).T):
        values, positions = np.unique(column, return_inverse=True)
        tolerance = np.minimum(1e-5 * np.abs(values[1:]), 1e-4 * np.ptp(values))
        classes[:, at] = np.append(0, np.cumsum(np.diff(values) > tolerance))[positions]
    return first_alike(classes)


def key(text: str) -> str:
    """Names and levels that differ only in case, in spaces or in Unicode form are the same."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def find(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that the user means."""
    found, exact = [], set(names)
    for name in wanted:
        if (column := name if name in exact else match(name, names)) is None:
            raise InputError(f"There is no column '{name}'. {wording.suggestion(name, names)}")
        found.append(column)
    return list(dict.fromkeys(found))


def find_all(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """The same, where a field's name means all its columns, and a * stands for any text."""
    meant, exact = list[str](), set(names)
    for name in wanted:
        if name in exact or match(name, names):
            meant.append(name)
        else:
            pattern = re.compile(re.escape(key(name)).replace(r"\*", ".*") + "(@.+)?")
            meant += [each for each in names if pattern.fullmatch(key(each))] or [name]
    return find(meant, names)


def pair(wanted: Sequence[str], names: Sequence[str]) -> list[str | None]:
    """A match for each, where 't' cannot stand for 'T' if both are wanted or both are there."""
    rivals, exact = Counter(map(key, wanted)), set(names)
    alike: dict[str, str | None] = {}
    for name in names:
        alike[key(name)] = None if key(name) in alike else name
    return [e if e in exact else alike.get(key(e)) if rivals[key(e)] == 1 else None for e in wanted]


def match(name: str, names: Sequence[str]) -> str | None:
    if name in names:
        return name
    alike = [each for each in names if key(each) == key(name)]
    return alike[0] if len(alike) == 1 else None


def numbers(column: pd.Series, name: str, remedy: str = "") -> Array:
    """A column as floats. Missing cells become NaN; text is refused."""
    if column.dtype.kind in "cmM":
        raise InputError(f"Column '{name}' holds {column.dtype} values. Give real numbers.")
    values = numbers_or_nan(column)
    if len(text := np.flatnonzero(np.isnan(values) & column.notna().to_numpy())):
        others = f", as in {wording.count(len(text) - 1, 'other row')}" if len(text) > 1 else ""
        raise InputError(
            f"Column '{name}', row {text[0] + 1}: '{column.iloc[text[0]]}' is not a number"
            f"{others}. Correct or empty the cell{remedy}."
        )
    return values


def numbers_or_nan(column: pd.Series) -> Array:
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    return np.fromiter(map(_number, column), float, len(column))


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return np.nan


def is_categorical(column: pd.Series) -> bool:
    """Text and categories are. A column that is mostly numbers is numeric, with faulty cells."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b":
        return True
    if column.dtype.kind != "O":
        return False
    cells = column.head(10_000).dropna()
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "boolean":
        return True
    counts = cells.astype(str).value_counts()
    is_number = ~np.isnan(numbers_or_nan(counts.index.to_series()))
    if is_number.all():  # "1", "2", "3" as text are levels; a long series of them is not
        return 0 < len(counts) <= 20 and pd.api.types.infer_dtype(cells) == "string"
    return not are_mostly_numbers(counts[is_number].to_numpy(), counts[~is_number].to_numpy())


def are_mostly_numbers(numbers: np.ndarray, words: np.ndarray) -> bool:
    """By rows or by different values. Each argument counts the rows that hold each value."""
    return bool(numbers.sum() >= words.sum() or len(numbers) >= len(words))


def label(value: object) -> str:
    """A level's name. 2 and 2.0 are one level."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def as_input(column: pd.Series, name: str, *, categorical: bool) -> tuple[Input, Array]:
    """Learn what kind of input a column is, and encode it."""
    if not (categorical or is_categorical(column)):
        return Input(name), numbers(column, name, ", or declare the column categorical")
    codes, levels = as_codes(column)
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"Column '{name}' has {len(levels):,} different values, such as '{levels[0]}', and a "
            f"categorical input can have {MOST_LEVELS}. If it only labels the runs, leave it out."
        )
    return Input(name, levels), codes


def as_codes(column: pd.Series) -> tuple[Array, tuple[str, ...]]:
    """The position of each cell among the sorted levels, and the levels."""
    positions, distinct = pd.factorize(column)
    spellings = [label(each) for each in distinct]
    order = _sort_key(pd.Series(distinct)).argsort().tolist()
    levels: dict[str, str] = {}
    for at in order:
        levels.setdefault(key(spellings[at]), spellings[at])
    code = {each: position for position, each in enumerate(levels)}
    codes = [code[key(each)] for each in spellings]
    return np.array([*codes, np.nan])[positions], tuple(levels.values())


def _sort_key(values: pd.Series) -> pd.Series:
    return values.astype(str).map(key) if pd.api.types.is_string_dtype(values.dtype) else values


def level_of(value: object, known: Input) -> str | None:
    """The level that a cell stands for: the number 1 is also the level '1.0'."""
    alike = (level for level in known.levels if _number(level) == _number(value))
    return match(label(value), known.levels) or next(alike, None)


def encode(column: pd.Series, known: Input) -> Array:
    """A column of a new table, as the input that was learned."""
    if not known.levels:
        return numbers(column, known.name)
    positions, distinct = pd.factorize(column)
    codes = []
    for position, value in enumerate(distinct):
        if (level := level_of(value, known)) is None:
            raise InputError(
                f"Column '{known.name}', row {np.argmax(positions == position) + 1}: the runs have "
                f"no level '{label(value)}', only {wording.listing(known.levels, most=12)}."
            )
        codes.append(known.levels.index(level))
    return np.array([*codes, np.nan])[positions]  # a missing cell has position −1


def decode(x: Array, levels: Mapping[str, Sequence[object]]) -> pd.DataFrame:
    """The table that a matrix of inputs stands for. `levels` has an entry for each input."""
    table = pd.DataFrame(x, columns=list(levels))
    for name, values in levels.items():
        if values:
            table[name] = table[name].map(dict(enumerate(values)))
    return table
