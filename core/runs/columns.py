"""From the columns of a user's table to numbers, with every fault named by column and row."""

from collections.abc import Iterable, Sequence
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


def find(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that the user means, whatever the case and the outer spaces."""
    found = []
    for name in wanted:
        if (column := match(name, names)) is None:
            raise InputError(f"There is no column '{name}'. {wording.suggestion(name, names)}")
        found.append(column)
    return list(dict.fromkeys(found))


def match(name: str, names: Sequence[str]) -> str | None:
    if name in names:
        return name
    alike = [each for each in names if each.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def numbers(column: pd.Series, name: str, remedy: str = "") -> Array:
    """A column as floats. Missing cells become NaN; text is refused."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    if column.dtype.kind in "cmM":
        raise InputError(f"Column '{name}' holds {column.dtype} values. Give real numbers.")
    values = _parsed(column)
    if len(text := np.flatnonzero(np.isnan(values) & column.notna().to_numpy())):
        others = f", as in {wording.count(len(text) - 1, 'other row')}" if len(text) > 1 else ""
        raise InputError(
            f"Column '{name}', row {text[0] + 1}: '{column.iloc[text[0]]}' is not a number"
            f"{others}. Correct or empty the cell{remedy}."
        )
    return values


def _parsed(column: pd.Series) -> Array:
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
    cells = column.dropna()
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "boolean":
        return True
    distinct = pd.Series(cells.head(10_000).astype(str).unique())
    numeric = int(np.count_nonzero(~np.isnan(_parsed(distinct))))
    if numeric == len(distinct):  # "1", "2", "3" as text are levels; a long series of them is not
        return 0 < numeric <= 20 and pd.api.types.infer_dtype(cells) == "string"
    return numeric < len(distinct) / 2


def label(value: object) -> str:
    """A level's name. 2 and 2.0 are one level."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def as_input(column: pd.Series, name: str, *, categorical: bool) -> tuple[Input, Array]:
    """Learn what kind of input a column is, and encode it."""
    if not (categorical or is_categorical(column)):
        return Input(name), numbers(column, name, ", or declare the column categorical")
    distinct = column.dropna().drop_duplicates().sort_values(key=_sort_key)
    levels = tuple(dict.fromkeys(map(label, distinct)))
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"Column '{name}' has {len(levels):,} different values, such as '{levels[0]}', and a "
            f"categorical input can have {MOST_LEVELS}. If it only labels the runs, leave it out."
        )
    return Input(name, levels), encode(column, Input(name, levels))


def _sort_key(values: pd.Series) -> pd.Series:
    return values.astype(str) if values.dtype == object else values


def encode(column: pd.Series, known: Input) -> Array:
    """A column of a new table, as the input that was learned."""
    if not known.levels:
        return numbers(column, known.name)
    positions, distinct = pd.factorize(column)
    codes = []
    for position, value in enumerate(distinct):
        if (level := match(label(value), known.levels)) is None:
            raise InputError(
                f"Column '{known.name}', row {np.argmax(positions == position) + 1}: the runs have "
                f"no level '{label(value)}', only {wording.listing(known.levels, most=12)}."
            )
        codes.append(known.levels.index(level))
    return np.array([*codes, np.nan])[positions]  # a missing cell has position −1


def decode(x: Array, inputs: Sequence[Input]) -> pd.DataFrame:
    """The table that a matrix of inputs stands for."""
    table = pd.DataFrame(x, columns=[each.name for each in inputs])
    for each in inputs:
        if each.levels:
            table[each.name] = table[each.name].map(dict(enumerate(each.levels)))
    return table
