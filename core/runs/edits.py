"""A user's changes to a table. They are kept apart from it, so the original is never lost."""

import re
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from surrolab.core.errors import InputError
from surrolab.core.options import Options, Several, option
from surrolab.core.runs import columns
from surrolab.core.runs.formula import evaluate
from surrolab.core.runs.reading import cells
from surrolab.core.runs.table import Column, Table


class CellEdit(NamedTuple):
    row: int  # from 1
    column: str
    text: str


def _definitions(given: Any) -> Any:
    return [each for each in given.split(";") if each.strip()] if isinstance(given, str) else given


class Edits(Options):
    exclude: Several[Annotated[int, Field(ge=1)]] = option(
        (), "Excluded runs", "Rows to leave out of the fit. Row 1 is the first run."
    )
    derive: Annotated[tuple[str, ...], BeforeValidator(_definitions)] = option(
        (), "Derived columns", "New columns, as in 'ratio = a / b; log_y = log(y)'."
    )
    cells: tuple[CellEdit, ...] = option(
        (), "Edited cells", "Changes made in the window.", hidden=True
    )

    def applied_to(self, table: Table) -> Table:
        if not (self.exclude or self.derive or self.cells):
            return table
        frame = table.frame.copy(deep=False)
        if (last := max(self.exclude, default=0)) > len(frame):
            raise InputError(f"Cannot exclude row {last:,}: there are {len(frame):,}.")
        changed = dict.fromkeys(edit.column for edit in self.cells)
        for name in changed:
            frame[name] = _edited(frame[name], [edit for edit in self.cells if edit.column == name])
        sources: dict[str, tuple[str, ...]] = {}
        formulas: dict[str, str] = {}
        for name, formula in map(split_definition, self.derive):
            if columns.match(name, list(frame.columns)):
                raise InputError(f"There is already a column '{name}'.")
            formulas[name] = formula
            frame[name], used = evaluate(formula, frame)
            sources[name] = (*used, *(deeper for each in used for deeper in sources.get(each, ())))
            sources[name] = tuple(dict.fromkeys(sources[name]))
        kept = {column.name: column for column in table.columns}
        kept |= {name: Column.of(name, frame[name]) for name in (*changed, *sources)}
        excluded = tuple(sorted({row - 1 for row in self.exclude}))
        return Table(tuple(kept.values()), table.units, table.notices, excluded, formulas, sources)


def split_definition(definition: str) -> tuple[str, str]:
    if not (
        found := re.fullmatch(r"\s*`?([^=`]*[^=`\s<>!])`?\s*=(?!=)(.+)", definition, re.DOTALL)
    ):
        raise InputError("Write a new column as its name, =, and a formula: ratio = a / b.")
    return found[1], found[2].strip()


def typed_value(text: str, column: pd.Series) -> float | str:
    """What a user means by typing this in a cell of this column."""
    if columns.is_categorical(column):
        return np.nan if cells.is_no_level(text) else text.strip()
    return _typed(text, f", and the column '{column.name}' holds numbers")


def typed_number(text: str) -> float:
    if not np.isfinite(value := _typed(text, "")):
        raise InputError(f"'{text}' is not a finite number.")
    return value


def _typed(text: str, context: str) -> float:
    if len(cells.marks(text)) == 2 and "," in text:
        raise InputError(
            f"'{text}' may have a decimal comma or a thousands separator: use a point."
        )
    value = cells.value(text, cells.marks(text)[:1] or ".")
    if not isinstance(value, float):
        raise InputError(f"'{text}' is not a number{context}.")
    return value


def _edited(column: pd.Series, edits: list[CellEdit]) -> pd.Series:
    is_text = columns.is_categorical(column)
    values = column.to_numpy(
        dtype=object if is_text or column.dtype.kind == "O" else float, copy=True
    )
    for edit in edits:
        values[edit.row - 1] = typed_value(edit.text, column)
    return pd.Series(values, dtype="str") if is_text else pd.Series(values).infer_objects()
