"""Runs as numbers: a matrix of inputs and a matrix of outputs, in the user's units."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.runs.columns import Input
from surrolab.core.runs.gaps import left_out, whole_curves
from surrolab.core.runs.given import as_table, has_names, learn_inputs, read_outputs, read_variances
from surrolab.core.runs.quantities import (
    Quantity,
    fields_among,
    probes,
    with_single_ones,
)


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
        inputs, matrix = learn_inputs(as_table(x), categorical)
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
            usable[:, each.columns] &= whole_curves(each, outputs, usable)[:, None]
        if with_gaps:
            told = np.where(is_known[:, None], 0, x), y
            if is_known.any() and (is_empty := np.isnan(x[is_known]).all(axis=0)).any():
                raise InputError(
                    f"Column '{inputs[is_empty.argmax()].name}' is empty. Leave it out."
                )
        if variances is not None:
            variances = read_variances(variances, outputs, usable)
        notices = []
        if included is not None and len(excluded := np.flatnonzero(~included)):
            notices = [f"{wording.count(len(excluded), 'run')} excluded: {wording.rows(excluded)}."]
            told = np.where(included[:, None], told[0], 0), np.where(included[:, None], y, 0)
        notices += wording.by_output(
            left_out(inputs, outputs, fields, *told, np.logical_or.reduce(usable))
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
