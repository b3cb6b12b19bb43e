"""Runs as numbers: a matrix of inputs and a matrix of outputs, in the user's units."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.columns import Input

MOST_INPUTS = 500


@dataclass(frozen=True)
class Sample:
    """The runs that one output can use."""

    output: str
    inputs: tuple[Input, ...]
    rows: Integers  # their positions in the table
    x: Array
    y: Array
    variances: Array | None
    every: Array | None = None  # all the outputs, at all the rows of the table
    place: int = 0  # of this one among them

    @property
    def noise(self) -> bool | Array:
        """What a forecast of these runs adds: their variances if known, or else the model's."""
        return True if self.variances is None else self.variances

    def part(self, runs: Integers | Mask) -> Self:
        variances = None if self.variances is None else self.variances[runs]
        return replace(
            self, rows=self.rows[runs], x=self.x[runs], y=self.y[runs], variances=variances
        )


@dataclass(frozen=True)
class Runs:
    """Every row of the table keeps its place. `y` is NaN where a run is left out."""

    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    x: Array
    y: Array
    variances: Array | None = None  # of the noise in `y`, where the user knows them
    notices: tuple[str, ...] = ()
    is_named: bool = True  # false if the inputs came as an array, and were numbered here
    formulas: dict[str, str] = field(default_factory=dict)  # to derive columns of new tables alike

    @classmethod
    def of(
        cls,
        x: Any,
        y: Any,
        variances: Any = None,
        categorical: Collection[str] = (),
        included: Mask | None = None,
        *,
        with_gaps: bool = False,
    ) -> Self:
        """Check and encode tables or arrays. Rows that are not `included` must be blank.

        A run that lacks some of its inputs is left out, unless they are to be kept `with_gaps`.
        """
        inputs, matrix = _learn_inputs(as_table(x), categorical)
        runs = cls.assemble(
            inputs, matrix, *read_outputs(y), variances, included, with_gaps=with_gaps
        )
        return runs if has_names(x) else replace(runs, is_named=False)

    @classmethod
    def assemble(
        cls,
        inputs: tuple[Input, ...],
        x: Array,
        outputs: tuple[str, ...],
        y: Array,
        variances: Any = None,
        included: Mask | None = None,
        *,
        with_gaps: bool = False,
    ) -> Self:
        if len(x) != len(y):
            raise InputError(f"The inputs have {len(x):,} rows, and the outputs {len(y):,}.")
        if not len(x):
            raise InputError("The table has no runs.")
        is_known, told = can_be_used(x, with_gaps=with_gaps), (x, y)
        usable = np.isfinite(y) & is_known[:, None]
        if with_gaps:
            told = np.where(is_known[:, None], 0, x), y
            if is_known.any() and (is_empty := np.isnan(x[is_known]).all(axis=0)).any():
                raise InputError(
                    f"Column '{inputs[is_empty.argmax()].name}' is empty. Leave it out."
                )
        if variances is not None:
            variances = _read_variances(variances, outputs, usable)
        notices = []
        if included is not None and len(excluded := np.flatnonzero(~included)):
            notices = [f"{wording.count(len(excluded), 'run')} excluded: {wording.rows(excluded)}."]
            told = np.where(included[:, None], told[0], 0), np.where(included[:, None], y, 0)
        notices += wording.by_output(_left_out(inputs, outputs, *told))
        return cls(inputs, outputs, x, np.where(usable, y, np.nan), variances, tuple(notices))

    @property
    def input_names(self) -> list[str]:
        return [each.name for each in self.inputs]

    @property
    def usable(self) -> Mask:
        return ~np.isnan(self.y)

    def sample(self, output: int) -> Sample:
        rows = np.flatnonzero(~np.isnan(self.y[:, output]))
        variances = None if self.variances is None else self.variances[rows, output]
        name, y = self.outputs[output], self.y[rows, output]
        return Sample(name, self.inputs, rows, self.x[rows], y, variances, self.y, output)

    def with_inputs(self, purpose: str) -> tuple[Array, Array]:
        """Those that have all their inputs. Failed ones count: they too follow the user's laws."""
        is_complete = can_be_used(self.x, with_gaps=False)
        if is_complete.sum() < 3:
            raise InputError(f"Too few runs have all their inputs for {purpose}. Choose si-vip.")
        return self.x[is_complete], self.y[is_complete]

    def without(self, rows: Mask) -> Self:
        return replace(self, y=np.where(rows[:, None], np.nan, self.y))

    @property
    def complete(self) -> Self:
        """Without the runs that lack an input."""
        return self.without(~can_be_used(self.x, with_gaps=False))


def can_be_used(x: Array, *, with_gaps: bool) -> Mask:
    """For each row. With gaps it needs only some input, and none that is infinite."""
    if with_gaps:
        return np.logical_or.reduce(np.isfinite(x), axis=1) & ~np.isinf(x).any(axis=1)
    return np.logical_and.reduce(np.isfinite(x), axis=1)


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
        raise InputError("The rows do not all have the same length.") from None
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported: give the two parts as two columns.")
    return array


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def _learn_inputs(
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
        table = as_table(array[:, None] if array.ndim == 1 else array)
        names = ["y"] if table.shape[1] == 1 else numbered("y", table.shape[1])
    if not names:
        raise InputError("There is no output.")
    if isinstance(table, pd.DataFrame):
        cells = [columns.numbers(table.iloc[:, at], name) for at, name in enumerate(names)]
        table = np.column_stack(cells)
    return tuple(names), table


def outputs_like(y: Any, outputs: Sequence[str], rows: int | None = None) -> Array:
    """A column for each of these outputs: by name if `y` has any of them, else by position."""
    if isinstance(y, pd.DataFrame | Mapping):
        table = pd.DataFrame(as_table(y))
        if any(columns.pair(outputs, list(table.columns))):
            y = table[columns.find(outputs, list(table.columns))]
    values = read_outputs(y)[1]
    if values.shape[1] != len(outputs) or rows not in (None, len(values)):
        raise InputError(
            f"Expected a value of {wording.listing(outputs)} for each run; got {values.shape}."
        )
    return values


def _read_variances(given: Any, outputs: Sequence[str], usable: Mask) -> Array:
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


def gaps(names: Sequence[str], values: Array) -> list[str]:
    """Where cells are missing or infinite, column by column."""
    faulty = ~np.isfinite(values)
    if not faulty.any():
        return []
    return [
        f"'{names[column]}' in {wording.rows(np.flatnonzero(faulty[:, column]))}"
        for column in np.flatnonzero(faulty.any(axis=0)).tolist()
    ]


def _left_out(
    inputs: Sequence[Input], outputs: Sequence[str], x: Array, y: Array
) -> Iterator[tuple[str, str]]:
    input_gaps = gaps([each.name for each in inputs], x)
    complete = np.isfinite(x).all(axis=1)
    for at, name in enumerate(outputs):
        if count := np.count_nonzero(~(complete & np.isfinite(y[:, at]))):
            where = wording.listing(input_gaps + gaps([name], y[:, [at]]))
            yield name, f"{count:,} of {len(y):,} runs left out. Missing or infinite: {where}."
