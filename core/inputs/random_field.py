"""An input that varies at random over a grid, as a few standard normal terms (Karhunen-Loève).

Its correlation is a product of one kernel along each axis. So its modes are products of those of
the axes, which are quick to find for any grid and are the same on every machine.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.inputs.marginal import Marginal, Positive
from surrolab.core.options import OptionError, Options, Several

MOST_TERMS, MOST_CELLS = 200, 2000  # the cells along one axis
TERM = {"law": "normal", "mean": 0, "sd": 1}


class RandomField(Options):
    law: Marginal  # at any one place
    cells: Several[Annotated[int, Field(ge=1, le=MOST_CELLS)]]  # along x, and maybe along y
    length: Several[Positive]  # of the correlation, along each axis or along both
    size: Several[Positive] = ()  # of the grid; by default a cell has a size of 1
    kernel: str | dict[str, Any] = "matern52"
    share: Annotated[float, Field(gt=0, le=1)] = 0.95  # of the variance, that the terms keep

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.cells) not in (1, 2):
            raise OptionError("give one count for a line, or two for a map.", ("cells",))
        for name, sizes in (("size", (0, len(self.cells))), ("length", (1, len(self.cells)))):
            if len(getattr(self, name)) not in sizes:
                raise OptionError(f"give one for each of the {len(self.cells)} axes.", (name,))
        if self.law.formula or self.law.is_fixed or self.law.is_categorical:
            raise OptionError(f"its input needs a law of numbers, and is {self.law.description}.")
        return self

    @property
    def centres(self) -> list[Array]:
        """Of the cells, along each axis."""
        axes = zip(self.cells, self.size or self.cells, strict=True)
        return [(np.arange(count) + 0.5) * size / count for count, size in axes]

    @cached_property
    def _axes(self) -> list[tuple[Array, Array]]:
        """For x and y: each mode's share of the variance, and the modes times their sizes."""
        from surrolab.core.extension.kernel import Kernel  # whose package imports this module

        kernel, found = Kernel.choose(self.kernel), []
        if kernel.shape and not len(kernel.shape_values()):
            raise OptionError(f"give its {kernel.shape.field} too.", ("kernel",))
        for x, length in zip([*self.centres, np.zeros(1)], self.length * 2, strict=False):
            values, vectors = np.linalg.eigh(kernel.correlation(np.abs(x[:, None] - x) / length))
            values, vectors = values[::-1][:MOST_TERMS].clip(0), vectors[:, ::-1][:, :MOST_TERMS]
            found.append((values / len(x), vectors * np.copysign(np.sqrt(values), vectors[0])))
        return found[:2]

    @cached_property
    def _kept(self) -> tuple[Integers, Integers]:
        """The mode of x and of y in each term, the largest first."""
        shares = np.outer(self._axes[0][0], self._axes[1][0])
        order = np.argsort(-shares.round(10), axis=None, kind="stable")[:MOST_TERMS]
        sums = shares.flat[order].cumsum()
        if sums[-1] < self.share - 1e-9:
            raise OptionError(
                f"{MOST_TERMS} terms keep only {sums[-1]:.0%} of its variance. Lower its share, or "
                "take a longer length or a smoother kernel."
            )
        return np.divmod(order[: sums.searchsorted(self.share - 1e-9) + 1], shares.shape[1])

    def terms(self, name: str) -> list[str]:
        """The names of the inputs that stand for it."""
        return [f"{name}@{number + 1}" for number in range(len(self._kept[0]))]

    def values(self, terms: Sequence[float] | Array, cells: Sequence[int] = ()) -> Array:
        """A row for each y. On fewer `cells`, each has the mean of the normal field over it."""
        from scipy.special import ndtr  # slow to import

        x, y = (axis[1][:, kept] for axis, kept in zip(self._axes, self._kept, strict=True))
        normal = (y * terms) @ x.T
        if cells:
            self.check_cells(cells)
            across, down = (*cells, 1)[:2]
            normal = normal.reshape(down, len(y) // down, across, -1).mean(axis=(1, 3))
        values = self.law.quantiles(ndtr(normal).clip(0, 1 - 1e-12))
        values = np.array(self.law.levels, float)[values.astype(int)] if self.law.levels else values
        return values if len(self.cells) == 2 else values[0]

    def check_cells(self, cells: Sequence[int]) -> None:
        fits = len(cells) == len(self.cells) and 0 not in cells
        if not fits or np.mod(self.cells, cells).any():
            own, asked = ("x".join(map(str, each)) for each in (self.cells, cells))
            raise InputError(f"a grid of {asked} does not divide the field's {own} cells.")
