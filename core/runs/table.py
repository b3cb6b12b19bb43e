"""A table with its notices, in the form in which a project keeps it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from surrolab.core.arrays import Array, Mask

_WIDE = 200  # columns, from which pandas is slow unless they are in one block


class Units(dict[str, str]):
    """pandas deep-copies a table's attrs at every step, which a wide table cannot afford."""

    def __deepcopy__(self, _memo: object) -> Self:
        return type(self)(self) if len(self) < _WIDE else self


def framed(columns: Mapping[str, Any], units: Mapping[str, str]) -> pd.DataFrame:
    frame = pd.DataFrame(columns, copy=len(columns) >= _WIDE)
    frame.attrs["units"] = Units(units)
    return frame


@dataclass(frozen=True)
class Column:
    name: str
    values: Array  # numbers or booleans; for text, positions in `words`, with −1 for missing
    words: tuple[str | float, ...] | None = None

    @classmethod
    def of(cls, name: str, column: pd.Series) -> Self:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            return cls(name, column.to_numpy())
        positions, distinct = pd.factorize(column)
        words = tuple(word if isinstance(word, float) else str(word) for word in distinct)
        return cls(name, positions.astype(np.int32), words)

    @cached_property
    def series(self) -> pd.Series:
        if self.words is None:
            return pd.Series(self.values, copy=False)
        cells = np.array([*self.words, np.nan], dtype=object)[self.values.astype(int)]
        is_text = all(isinstance(word, str) for word in self.words)
        return pd.Series(cells, dtype="str" if is_text else object)


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    units: dict[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    excluded: tuple[int, ...] = ()  # the runs that the user has set aside, from 0
    formulas: dict[str, str] = field(default_factory=dict)  # of the derived columns
    sources: dict[str, tuple[str, ...]] = field(default_factory=dict)  # that each of them rests on

    @classmethod
    def of(cls, frame: pd.DataFrame, notices: Iterable[str] = ()) -> Self:
        columns = tuple(Column.of(str(name), column) for name, column in frame.items())
        return cls(columns, dict(frame.attrs.get("units", {})), tuple(notices))

    @cached_property
    def frame(self) -> pd.DataFrame:
        cells = {e.name: e.values if e.words is None else e.series for e in self.columns}
        return framed(cells, self.units)

    @property
    def kept(self) -> pd.DataFrame:
        """The table without its excluded rows."""
        return self.frame[self.included]

    @property
    def active(self) -> pd.DataFrame:
        """The table with its excluded rows blank, so that the others keep their numbers."""
        if not self.excluded:
            return self.frame
        kept = self.kept
        has_truths = kept.select_dtypes(bool).columns
        return kept.astype(dict.fromkeys(has_truths, object)).reindex(self.frame.index)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def included(self) -> Mask:
        included = np.ones(len(self.frame), dtype=bool)
        included[list(self.excluded)] = False
        return included
