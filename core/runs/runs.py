"""Runs as numbers: a matrix of inputs and a matrix of outputs, in the user's units."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.columns import Input
from surrolab.core.runs.quantities import (
    Quantity,
    fields_among,
    place_of,
    probes,
    respelt,
    stack_names,
    with_single_ones,
)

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
    peers: Array | None = None  # a column for each output that is to share its length scales
    coarser: tuple["Sample", ...] = ()  # its runs at each lower fidelity, from the lowest

    @property
    def noise(self) -> bool | Array:
        """What a forecast of these runs adds: their variances if known, or else the model's."""
        return True if self.variances is None else self.variances

    def part(self, runs: Integers | Mask) -> Self:
        variances = None if self.variances is None else self.variances[runs]
        own: dict[str, Any] = {"rows": self.rows[runs], "x": self.x[runs], "y": self.y[runs]}
        peers = None if self.peers is None else self.peers[runs]
        return replace(self, variances=variances, peers=peers, **own)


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
    fields: tuple[Quantity, ...] = ()
    fidelity: Integers | None = None  # of each row, from 0. `y` holds only the finest runs,
    coarse: Array | None = None  # and this the others
    finest: tuple[str, str] | None = None  # the column of the fidelities, and its highest value
    is_sparse: bool = False  # whether an output is meant to lack some runs, which have not failed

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
        as_fields: bool = False,
        coordinates: Any = None,
    ) -> Self:
        """Check and encode tables or arrays. Rows that are not `included` must be blank.

        A run that lacks some of its inputs is left out, unless they are to be kept `with_gaps`.
        `as_fields`: whether outputs make up curves even if their names have no @.
        """
        inputs, matrix = _learn_inputs(as_table(x), categorical)
        outputs, values = read_outputs(y)
        fields = fields_among(outputs, by_any_number=as_fields)
        if coordinates is not None:
            if len(fields) != 1:
                raise InputError(f"coordinates: are for one curve or map, not for {len(fields)}.")
            fields = (fields[0].at(coordinates),)
        runs = cls.assemble(
            inputs, matrix, outputs, values, variances, included, fields, with_gaps=with_gaps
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
        fields: tuple[Quantity, ...] = (),
        *,
        with_gaps: bool = False,
    ) -> Self:
        if len(x) != len(y):
            raise InputError(f"The inputs have {len(x):,} rows, and the outputs {len(y):,}.")
        if not len(x):
            raise InputError("The table has no runs.")
        is_known, told = can_be_used(x, with_gaps=with_gaps), (x, y)
        usable = np.isfinite(y) & is_known[:, None]
        for each in fields:
            usable[:, each.columns] &= _whole_curves(each, outputs, usable)[:, None]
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
        notices += wording.by_output(
            _left_out(inputs, outputs, fields, *told, np.logical_or.reduce(usable))
        )
        y = np.where(usable, y, np.nan)
        return cls(inputs, outputs, x, y, variances, tuple(notices), fields=fields)

    @property
    def input_names(self) -> list[str]:
        return [each.name for each in self.inputs]

    @property
    def usable(self) -> Mask:
        return ~np.isnan(self.y)

    @cached_property
    def values(self) -> Array:
        """At every fidelity."""
        return self.y if self.coarse is None else np.fmax(self.y, self.coarse)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return with_single_ones(self.outputs, self.fields)

    @cached_property
    def is_known(self) -> Mask:
        """Rows × quantities: whether a run gave it, at any fidelity."""
        is_missing = np.isnan(self.values)
        return np.column_stack([~is_missing[:, e.columns].all(axis=1) for e in self.quantities])

    @cached_property
    def ranges(self) -> Array:
        """The least and the greatest of each input, over the runs that gave something."""
        x = self.x[self.is_known.any(axis=1)]
        return np.array([np.fmin.reduce(x), np.fmax.reduce(x)])

    @cached_property
    def counts(self) -> Integers:
        """The usable runs of each quantity."""
        counts = self.usable.sum(axis=0)
        return np.array([counts[each.columns].max() for each in self.quantities])

    @cached_property
    def variations(self) -> Array:
        """The variance of each output, in a unit that all share."""
        unit = np.fmax.reduce(np.abs(self.values), axis=None, initial=0) or 1
        return np.ma.masked_invalid(self.values / unit).var(axis=0).filled(0)

    def telling(self, most: int) -> Integers:
        """The outputs, with no more than so many columns of each field: where it varies most."""
        parts = [
            e.columns[probes(e.sizes * self.variations[e.columns], most)]
            if len(e.columns) > most
            else e.columns
            for e in self.quantities
        ]
        return np.unique(np.concatenate(parts))

    def sample(self, output: int) -> Sample:
        def at(rows: Integers) -> Sample:
            variances = None if self.variances is None else self.variances[rows, output]
            name, y = self.outputs[output], self.values[rows, output]
            return Sample(name, self.inputs, rows, self.x[rows], y, variances, self.y, output)

        finest = at(np.flatnonzero(~np.isnan(self.y[:, output])))
        if self.fidelity is None or self.coarse is None:
            return finest
        is_made, levels = ~np.isnan(self.coarse[:, output]), range(self.fidelity.max())
        lower = (at(np.flatnonzero(is_made & (self.fidelity == each))) for each in levels)
        return replace(finest, coarser=tuple(lower))

    def only(self, outputs: Sequence[int] | Integers) -> Self:
        """With these outputs alone, each taken as a single number."""
        own: dict[str, Any] = {
            name: values[:, outputs]
            for name in ("y", "variances", "coarse")
            if (values := getattr(self, name)) is not None
        }
        return replace(self, outputs=tuple(self.outputs[at] for at in outputs), fields=(), **own)

    def with_values(self, outputs: Sequence[str], values: Array) -> Self:
        """Other outputs of the same runs."""
        runs = replace(
            self, outputs=tuple(outputs), y=values, coarse=None, variances=None, fields=()
        )
        return runs if self.fidelity is None else runs.at_fidelities(self.fidelity)

    def at_fidelities(self, fidelity: Integers) -> Self:
        is_finest = (fidelity == fidelity.max())[:, None]
        y, coarse = np.where(is_finest, self.y, np.nan), np.where(is_finest, np.nan, self.y)
        return replace(self, y=y, coarse=coarse, fidelity=fidelity)

    def with_inputs(self, purpose: str) -> tuple[Array, Array]:
        """Those that have all their inputs. Failed ones count: they too follow the user's laws."""
        is_complete = can_be_used(self.x, with_gaps=False)
        if is_complete.sum() < 3:
            raise InputError(f"Too few runs have all their inputs for {purpose}. Choose si-vip.")
        return self.x[is_complete], self.y[is_complete]

    def without(self, rows: Mask) -> Self:
        coarse = None if self.coarse is None else np.where(rows[:, None], np.nan, self.coarse)
        return replace(self, y=np.where(rows[:, None], np.nan, self.y), coarse=coarse)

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
        sizes = [np.size(each) for each in data]
        odd = next((at for at, size in enumerate(sizes) if size != sizes[0]), 0)
        which = f": row {odd + 1} has {sizes[odd]:,} values, and row 1 {sizes[0]:,}" * bool(odd)
        raise InputError(f"The rows do not all have the same length{which}.") from None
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


def _whole_curves(field: Quantity, outputs: Sequence[str], usable: Mask) -> Mask:
    """For each run. A column that is empty in all of them is no gap."""
    cells = usable[:, field.columns]
    is_whole, is_made = (cells == cells.any(axis=0)).all(axis=1), cells.any(axis=1)
    if 2 * is_whole.sum() < is_made.sum():
        row = int(np.argmax(is_made & ~is_whole))
        lacking = field.columns[cells.any(axis=0) & ~cells[row]]
        raise InputError(
            f"The runs do not give {field.name} at the same places: row {row + 1} lacks "
            f"{wording.listing((outputs[at] for at in lacking), 3)}, and only {is_whole.sum():,} "
            f"of {is_made.sum():,} runs lack none. Interpolate them onto common places, or leave "
            "out the columns with gaps."
        )
    return is_whole


def _left_out(
    inputs: Sequence[Input],
    outputs: Sequence[str],
    fields: Sequence[Quantity],
    x: Array,
    y: Array,
    is_filled: Mask,
) -> Iterator[tuple[str, str]]:
    input_gaps = gaps([each.name for each in inputs], x)
    complete = np.isfinite(x).all(axis=1)
    for each in with_single_ones(outputs, fields):
        own = each.columns[is_filled[each.columns] | ~is_filled[each.columns].any()]
        if empty := [outputs[at] for at in np.setdiff1d(each.columns, own)]:
            yield each.name, f"empty in every run, and not predicted: {wording.listing(empty, 3)}."
        is_sound = np.isfinite(y[:, own])
        if count := np.count_nonzero(~(complete & is_sound.all(axis=1))):
            is_lost = ~is_sound.any(axis=1, keepdims=True)
            where = input_gaps + gaps([each.name], np.where(is_lost, np.nan, 0))
            where += gaps([outputs[at] for at in own], np.where(is_lost, 0, y[:, own]))
            told = f"Missing or infinite: {wording.listing(where)}."
            yield each.name, f"{count:,} of {len(y):,} runs left out. {told}"
