"""From the arrays and tables that users give to matrices of numbers, with their names."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.columns import Input
from surrolab.core.runs.quantities import (
    place_of,
    respelt,
    stack_names,
)

MOST_INPUTS = 500


def has_names(data: Any) -> bool:
    return isinstance(data, pd.DataFrame | pd.Series | Mapping)


def as_table(data: Any) -> pd.DataFrame | Array:
    """A matrix of floats if the data are plain numbers, and else a table with text for names."""
    if hasattr(data, "toarray"):
        raise InputError("Convert the sparse matrix with .toarray() first.")
    if isinstance(data, pd.Series):
        data = data.to_frame("x1" if data.name is None else data.name)
    if isinstance(data, Mapping):
        try:
            data = pd.DataFrame([data] if all(map(np.isscalar, data.values())) else data)
        except ValueError as error:
            raise InputError(f"These columns do not make a table: {error}.") from None
    if isinstance(data, pd.DataFrame):
        table = data.set_axis(data.columns.map(str), axis="columns")
        if len(repeated := table.columns[table.columns.duplicated()]):
            raise InputError(f"Two columns are named '{repeated[0]}'. Rename one.")
        return table
    array = _as_array(data)
    if array.ndim != 2:
        raise InputError(
            f"Give a row for each run and a column for each input, not shape {array.shape}. "
            "Reshape your data: x.reshape(-1, 1) for one input, x.reshape(1, -1) for one run."
        )
    if array.dtype.kind in "biuf":
        return array.astype(float)
    cells = np.asarray(data, dtype=object) if array.dtype.kind == "U" else array
    return pd.DataFrame(cells, columns=numbered("x", array.shape[1])).infer_objects()


def _as_array(data: Any) -> np.ndarray:
    try:
        is_masked = isinstance(data, np.ma.MaskedArray)
        array = np.asarray(data.astype(float).filled(np.nan) if is_masked else data)
    except ValueError:
        sizes = [np.size(each) for each in data]
        odd = next((at for at, size in enumerate(sizes) if size != sizes[0]), 0)
        which = f": row {odd + 1} has {sizes[odd]:,} values, and row 1 {sizes[0]:,}" * bool(odd)
        raise InputError(f"The rows do not all have the same length{which}.") from None
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported: give the two parts as two columns.")
    return array


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def learn_inputs(
    table: pd.DataFrame | Array, categorical: Collection[str]
) -> tuple[tuple[Input, ...], Array]:
    count = table.shape[1]
    if not count:
        shape = f"0 feature(s) (shape={table.shape}) while a minimum of 1 is required"
        raise InputError(f"There is no input: {shape}.")  # in scikit-learn's words
    if count > MOST_INPUTS:
        raise InputError(f"There are {count:,} inputs, and a model takes at most {MOST_INPUTS}.")
    if isinstance(table, np.ndarray):
        return tuple(map(Input, numbered("x", count))), table
    learned = [
        columns.as_input(table[name], name, categorical=name in categorical)
        for name in table.columns
    ]
    return tuple(each for each, _ in learned), np.column_stack([values for _, values in learned])


def read_outputs(y: Any) -> tuple[tuple[str, ...], Array]:
    if y is None:
        raise InputError("A model requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series):
        y = y.to_frame("y" if y.name is None else y.name)
    if isinstance(y, pd.DataFrame | Mapping):
        table = as_table(y)
        names = list(map(str, table))
    else:
        array = _as_array(y)
        is_flat = array.ndim not in (1, 3)
        table = as_table(
            array if is_flat else array.reshape(len(array), math.prod(array.shape[1:]))
        )
        names = ["y"] if table.shape[1] == 1 else numbered("y", table.shape[1])
        names = stack_names("y", array.shape[1:]) if array.ndim == 3 else names
    if not names:
        raise InputError("There is no output.")
    if isinstance(table, pd.DataFrame) and set(table.dtypes) == {np.dtype(float)}:
        table = table.to_numpy()
    elif isinstance(table, pd.DataFrame):
        cells = [columns.numbers(table.iloc[:, at], name) for at, name in enumerate(names)]
        table = np.column_stack(cells)
    return tuple(names), table


def outputs_like(y: Any, outputs: Sequence[str], rows: int | None = None) -> Array:
    """A column for each of these outputs: by name if `y` has any of them, else by position."""
    if isinstance(y, pd.DataFrame | Mapping):
        table = pd.DataFrame(as_table(y))
        table = table.set_axis(respelt(list(table.columns), outputs), axis="columns")
        if any(columns.pair(outputs, list(table.columns))):
            y = table[columns.find(outputs, list(table.columns))]
    names, values = read_outputs(y)
    if (
        "@" in names[0]
        and "@" in outputs[0]
        and list(map(place_of, names)) != list(map(place_of, outputs))
    ):
        raise InputError(
            f"Expected {wording.listing(outputs, 4)}, not {wording.listing(names, 4)}."
        )
    if values.shape[1] != len(outputs) or rows not in (None, len(values)):
        raise InputError(
            f"Expected a value of {wording.listing(outputs)} for each run; got {values.shape}."
        )
    return values


def read_variances(given: Any, outputs: Sequence[str], usable: Mask) -> Array:
    given = np.full(usable.shape, given) if np.isscalar(given) else given
    try:
        variances = outputs_like(given, outputs, len(usable))
    except InputError as error:
        raise InputError(f"In the noise variances: {error}") from None
    for row, output in np.argwhere(usable & ~(np.isfinite(variances) & (variances >= 0)))[:1]:
        raise InputError(
            f"The noise variance of '{outputs[output]}' in row {row + 1} is "
            f"{variances[row, output]}. It must be a number, 0 or more."
        )
    return variances
