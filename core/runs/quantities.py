"""What the outputs stand for: single numbers, or fields, which are curves or maps of many columns.

A column of a field is named by its place, as in head@30 or plume@150:45.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PLACED = re.compile(rf"(.+)@({_NUMBER}(?::{_NUMBER})*)")
_IN_A_NAME = re.compile(r"(-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Quantity:
    name: str
    columns: Integers  # among the outputs
    places: Array  # a row for each column: no coordinate, one for a curve, or two for a map

    @property
    def is_field(self) -> bool:
        return bool(self.places.shape[1])

    @property
    def is_map(self) -> bool:
        return self.places.shape[1] == 2

    @property
    def sizes(self) -> Array:
        """The step or the area that each column stands for, with a mean of 1."""
        sizes = np.ones(len(self.columns))
        axes = [np.unique(each, return_inverse=True) for each in self.places.T]
        is_scattered = np.prod([len(values) for values, _ in axes]) > 4 * len(sizes)
        for values, positions in () if is_scattered else axes:
            sizes *= np.gradient(values)[positions] if len(values) > 1 else 1
        return sizes / sizes.mean()

    @property
    def title(self) -> str:
        if self.is_map:
            return f"a map of {len(self.columns):,} cells"
        ends = (f"{each:g}" for each in (self.places.min(), self.places.max()))
        return f"a curve of {len(self.columns):,} points, from {' to '.join(ends)}"

    def at(self, coordinates: Any) -> Self:
        """With a number or a pair for each column, or else the x and the y of a grid."""
        count, axes = len(self.columns), None
        try:
            if isinstance(coordinates, tuple | list) and len(coordinates) == 2 < count:
                axes = [np.asarray(each, float).ravel() for each in coordinates]
                is_grid = len(axes[0]) * len(axes[1]) == count
                coordinates = grid(*axes) if is_grid else np.column_stack(axes)
            places = np.asarray(coordinates, float)
        except (TypeError, ValueError):
            places = np.empty(0)
        own = [len(np.unique(each)) for each in self.places.T]
        if axes and self.is_map and len(axes[0]) not in (own[0], count):
            raise InputError(
                f"coordinates: give (x, y), with {own[0]:,} values for the columns of a map and "
                f"{own[1]:,} for its rows, not {len(axes[0]):,} and {len(axes[1]):,}."
            )
        if places.shape not in ((count,), (count, 1), (count, 2)):
            given = " × ".join(str(len(each)) for each in axes or [places.ravel()])
            raise InputError(f"coordinates: {self.name} has {count:,} columns, not {given}.")
        places = places.reshape(count, -1)
        if not np.isfinite(places).all() or len(np.unique(places, axis=0)) < count:
            raise InputError("coordinates: each column needs a finite place of its own.")
        return replace(self, places=places)


def grid(x: Array, y: Array) -> Array:
    """The places of its cells, row by row."""
    return np.column_stack([each.ravel() for each in np.meshgrid(x, y)])


def endings(places: Array) -> list[str]:
    """Of the names of the columns at these places."""
    return ["@" + ":".join(f"{e:.10g}" for e in each) for each in places.tolist()]


def stack_names(name: str, shape: Sequence[int]) -> list[str]:
    """For the cells of a 2-D array: its column and then its row, which count from 1."""
    return [name + each for each in endings(grid(*(np.arange(1.0, e + 1) for e in shape[::-1])))]


def place_of(name: str) -> tuple[float, ...]:
    return tuple(map(float, found[2].split(":"))) if (found := _PLACED.fullmatch(name)) else ()


def respelt(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """With c@1.0 as c@1, if that is how it is known."""
    own = {(name.rpartition("@")[0], place_of(name)): name for name in known if place_of(name)}
    exact = set(known)
    return [e if e in exact else own.get((e.rpartition("@")[0], place_of(e)), e) for e in names]


def fields_among(names: Sequence[str], *, by_any_number: bool = False) -> tuple[Quantity, ...]:
    """`by_any_number`: day2 and h_13150 have places too, and if none has, all are one curve."""
    alike: dict[tuple[object, ...], list[int]] = {}
    for at, name in enumerate(names):
        if place := place_of(name):
            alike.setdefault((name.rpartition("@")[0], len(place)), []).append(at)
        elif by_any_number:
            alike.setdefault(tuple(_IN_A_NAME.split(name)[::2]), []).append(at)
    fields, taken = [], set(names)
    for (stem, *_), own in (each for each in alike.items() if len(each[1]) > 1):
        taken.add(name := wording.unused(str(stem).strip(" _.=:([") or "y", taken))
        fields.append(Quantity(name, np.array(own), _places([names[at] for at in own])))
    if by_any_number and not fields and len(names) > 1:
        return (Quantity(wording.unused("y", taken), np.arange(len(names)), _counted(len(names))),)
    return tuple(fields)


def _places(names: list[str]) -> Array:
    """As they are stated, or the one number that differs, or else their order, as for dates."""
    places, most = np.array(list(map(place_of, names))), 2
    if not places.size:
        found = np.array(
            [[float(e.replace(",", ".")) for e in _IN_A_NAME.findall(n)] for n in names]
        )
        places, most = found[:, np.ptp(found, axis=0) > 0], 1
        places = -places if (places < 0).all() and re.search(r"[^\W_]-\d", names[0]) else places
    is_sound = 0 < places.shape[1] <= most and len(np.unique(places, axis=0)) == len(names)
    return places if is_sound else _counted(len(names))


def _counted(count: int) -> Array:
    return np.arange(1.0, count + 1)[:, None]


def with_single_ones(names: Sequence[str], fields: Sequence[Quantity]) -> list[Quantity]:
    """All the quantities, in the order of their first columns."""
    placed = {at for each in fields for at in each.columns.tolist()}
    single = (
        Quantity(name, np.array([at]), np.empty((1, 0)))
        for at, name in enumerate(names)
        if at not in placed
    )
    return sorted([*fields, *single], key=lambda each: each.columns[0])


def quantities_of(names: Sequence[str]) -> list[Quantity]:
    return _quantities_of(tuple(names))


@lru_cache(maxsize=16)
def _quantities_of(names: tuple[str, ...]) -> list[Quantity]:
    return with_single_ones(names, fields_among(names))


def brief(names: Sequence[str]) -> list[str]:
    """With one name for all the columns of a field."""
    return [each.name for each in quantities_of(names)]


def probes(weights: Array, count: int) -> Integers:
    """Positions, evenly spread in proportion to the weights. A heavy one may come again."""
    sums = np.cumsum(np.nan_to_num(weights))
    return sums.searchsorted((np.arange(count) + 0.5) / count * sums[-1])
