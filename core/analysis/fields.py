"""Indices of curves and maps: at each place, and for the whole.

The index of a whole field is the mean of those of its columns, weighted by their variances. For
Sobol indices that is the share of the field's whole variance (Lamboni, Monod and Makowski 2011).
"""

from collections.abc import Mapping

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.extension.index import without_bounds
from surrolab.core.runs.quantities import Quantity, probes

_SHORT, _PROBES = 24, 12  # columns. A longer field gets intervals only at a few, and as a whole

Indices = Mapping[str, Array]  # each has a column for each output


class Survey:
    """Which outputs get a careful analysis, and how the others' indices follow."""

    def __init__(self, quantities: list[Quantity], variances: Array) -> None:
        self._quantities, self._variances = quantities, np.nan_to_num(variances)
        self._fields = [each for each in quantities if each.is_field]
        self._probes = {each.name: self._probed(each) for each in self._fields}
        single = (each.columns for each in quantities if not each.is_field)
        self.careful = np.unique(np.concatenate([*single, *self._probes.values()]))
        long = [each.columns for each in self._fields if len(each.columns) > _SHORT]
        self.rough = np.concatenate([np.arange(0), *long])

    def _weights(self, field: Quantity) -> Array:
        return field.sizes * self._variances[field.columns]

    def _probed(self, field: Quantity) -> Integers:
        is_short = len(field.columns) <= _SHORT
        return field.columns if is_short else field.columns[probes(self._weights(field), _PROBES)]

    def names(self, outputs: list[str]) -> tuple[list[str], list[str]]:
        """Of the columns that `gathered` gives, and of the field that each is a place of."""
        places = [(outputs[at], each.name) for each in self._fields for at in each.columns]
        names, fields = zip(*((e.name, "") for e in self._quantities), *places, strict=True)
        return list(names), list(fields)

    def gathered(
        self, careful: Indices, rough: Indices | None = None, signed: tuple[str, ...] = ()
    ) -> dict[str, Array]:
        """With a column for each quantity, and then for each place of each field."""
        rows = len(next(iter(careful.values())))
        every = {name: np.full((rows, len(self._variances)), np.nan) for name in careful}
        for name, values in every.items():
            values[:, self.careful] = careful[name]
        wholes = {each.name: self._whole(each, _unsigned(every, signed)) for each in self._fields}
        for name, values in every.items() if rough else ():
            values[:, self.rough] = (
                rough[name] if rough and name in without_bounds(every) else np.nan
            )
        for field in (each for each in self._fields if rough and len(each.columns) > _SHORT):
            whole = wholes[field.name]
            for name in without_bounds(every):  # the interval keeps its width
                shift = (
                    _mean(_unsigned(every, signed)[name][:, field.columns], self._weights(field))
                    - whole[name]
                )
                whole |= {
                    e: whole[e] + shift
                    for e in whole.keys() & {name, f"{name}_low", f"{name}_high"}
                }
        places = np.concatenate([np.arange(0), *(each.columns for each in self._fields)])
        return {
            name: np.column_stack(
                [
                    *(
                        wholes[e.name][name] if e.is_field else values[:, e.columns]
                        for e in self._quantities
                    ),
                    values[:, places],
                ]
            )
            for name, values in every.items()
        }

    def _whole(self, field: Quantity, every: Indices) -> dict[str, Array]:
        """Its bounds are those that it would have if all its places erred together."""
        own = self._probes[field.name]
        weights = self._weights(field) if len(field.columns) <= _SHORT else np.ones(len(own))
        return {name: _mean(values[:, own], weights) for name, values in every.items()}


def _unsigned(indices: Indices, signed: tuple[str, ...]) -> Indices:
    """Or the ups and downs of a wave would cancel."""
    found = dict(indices)
    for name in (each for each in signed if each in indices):
        is_down, ends = indices[name] < 0, [f"{name}_low", f"{name}_high"]
        found[name] = np.abs(indices[name])
        for end, other in zip(ends, ends[::-1], strict=True) if ends[0] in indices else ():
            found[end] = np.where(is_down, -indices[other], indices[end])
    return found


def _mean(values: Array, weights: Array) -> Array:
    sums = np.isfinite(values) @ weights
    return np.nan_to_num(values) @ weights / np.where(sums > 0, sums, np.nan)
