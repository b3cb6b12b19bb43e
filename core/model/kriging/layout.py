"""The vector that the search moves: [ln ρ | warps | kernel shape | level parameters | ln τ]."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Kernel
from surrolab.core.model.kriging.correlation import Correlation, Product, Radial
from surrolab.core.model.kriging.levels import LEVEL_MODELS, Free, Parametrised
from surrolab.core.model.kriging.points import Domain, Subset
from surrolab.core.options import Chosen

Form = Literal["radial", "product", "isotropic"]

# Lower bound, usual value, upper bound
_RHO = (1e-4, 1.0, 1e2)
_WARP = (-16.0, 0.0, 16.0)
_TAU = (1e-12, 1e-2, 1e2)
_INVERSE_VARIANCE = (1e-10, 1.0, 1e6)  # what τ stands for when the noise is known
_LIFT = 6.0


@dataclass(frozen=True)
class Layout:
    """A parameter that the user has fixed keeps its place, with equal bounds."""

    kernel: Chosen[Kernel]
    form: Form
    reads: Subset
    level_counts: tuple[int, ...]  # of all the categorical inputs of the domain
    level_model: str
    known_noise: bool
    fixed_rho: tuple[float, ...] | None = None
    fixed_tau: float | None = None
    warped: bool = False
    is_stacked: bool = False  # whether the last categorical input tells which output a site is of

    @classmethod
    def usual(cls, domain: Domain, *, known_noise: bool = False) -> Self:
        """That of plain kriging."""
        kernel = Kernel.choose("matern52")
        return cls(kernel, "radial", domain.whole, domain.level_counts, "exchangeable", known_noise)

    @cached_property
    def inputs(self) -> int:
        """The numeric ones."""
        return len(self.reads.numeric)

    @cached_property
    def _counts(self) -> list[int]:
        return [self.level_counts[column] for column in self.reads.categorical]

    @cached_property
    def _factors(self) -> list[tuple[Parametrised, int]]:
        """The model of each categorical input, and its number of levels."""
        models: list[Parametrised] = [LEVEL_MODELS[self.level_model]] * len(self._counts)
        if self.is_stacked:
            models[-1] = Free()
        return list(zip(models, self._counts, strict=True))

    @property
    def scales(self) -> int:
        return min(self.inputs, 1) if self.form == "isotropic" else self.inputs

    @cached_property
    def warp_slice(self) -> slice:
        return slice(self.scales, self.scales + self.inputs * self.warped)

    @cached_property
    def shape_slice(self) -> slice:
        return slice(self.warp_slice.stop, self.warp_slice.stop + self.shapes)

    @cached_property
    def shapes(self) -> int:
        if self.kernel.shape is None or len(self.kernel.shape_values()):
            return 0
        return self.inputs if self.form == "product" else min(self.inputs, 1)

    @cached_property
    def level_slices(self) -> list[slice]:
        sizes = [len(model.ranges(count)) for model, count in self._factors]
        ends = self.shape_slice.stop + np.cumsum(sizes, dtype=int)
        return [slice(end - size, end) for end, size in zip(ends, sizes, strict=True)]

    @cached_property
    def _ranges(self) -> Array:
        if self.fixed_rho is None:
            rho = [_RHO] * self.scales
        else:
            rho = [(value, value, value) for value in self.fixed_rho[: self.scales]]
        tau = _INVERSE_VARIANCE if self.known_noise else _TAU
        if self.fixed_tau is not None:
            tau = (max(self.fixed_tau, 1e-100),) * 3
        shape = self.kernel.shape
        shapes = [(shape.low, shape.start, shape.high)] * self.shapes if shape else []
        levels = [each for model, count in self._factors for each in model.ranges(count)]
        warps = [_WARP] * (self.inputs * self.warped)
        ranges = np.array([*rho, *warps, *shapes, *levels, tau])
        logarithmic = [*range(self.scales), -1]
        ranges[logarithmic] = np.log(ranges[logarithmic])
        return ranges.T

    @property
    def low(self) -> Array:
        return self._ranges[0]

    @property
    def high(self) -> Array:
        return self._ranges[2]

    @property
    def reach(self) -> Array:
        """The longest step over which J is still close to quadratic."""
        reach = np.minimum((self.high - self.low) / 6, 2).clip(0.1)
        reach[-1] = 4
        return reach

    def guess(self, scales_across: float, tau: float) -> Array:
        """A start at which so many length scales span the diagonal of the domain."""
        guess = self._ranges[1].copy()
        guess[: self.scales] = math.log(scales_across / math.sqrt(max(self.inputs, 1)))
        if not self.known_noise:
            guess[-1] = math.log(tau)
        return guess.clip(self.low, self.high)

    @cached_property
    def _labels(self) -> list[tuple[object, ...]]:
        """What each parameter stands for, in any layout of the same domain."""
        numeric, is_shared = self.reads.numeric.tolist(), self.form != "product"
        levels = zip(self.reads.categorical.tolist(), self.level_slices, strict=True)
        return [
            *(("rho", column) for column in numeric[: self.scales]),
            *(("warp", column) for column in numeric if self.warped),
            *(
                (self.kernel.name, None if is_shared else column)
                for column in numeric[: self.shapes]
            ),
            *(
                (self.level_model, column, at)
                for column, part in levels
                for at in range(part.stop - part.start)
            ),
            ("tau",),
        ]

    def resume(self, other: "Layout", parameters: Array) -> Array:
        """A start from the parameters of another layout.

        The criterion is flat near a ρ or a τ of 0, so those that were driven there are lifted.
        """
        known = dict(zip(other._labels, parameters, strict=True))
        usual = self.guess(0.5, 1e-4)
        start = np.array([known.get(*pair) for pair in zip(self._labels, usual, strict=True)])
        log_rho = start[: self.scales]
        log_rho.clip(log_rho.max(initial=-np.inf) - _LIFT, out=log_rho)
        if not self.known_noise:
            start[-1] = max(start[-1], math.log(1e-7))
        return start.clip(self.low, self.high)

    def rho(self, parameters: Array) -> Array:
        rho = np.exp(parameters[: self.scales])
        return rho.repeat(self.inputs) if self.form == "isotropic" else rho

    def correlation(self, parameters: Array) -> Correlation:
        kernel = self.kernel
        if self.shapes:
            kernel = kernel.with_shape(parameters[self.shape_slice])
        tables = tuple(
            model.table(count, parameters[part])
            for (model, count), part in zip(self._factors, self.level_slices, strict=True)
        )
        form = Product if self.form == "product" and self.inputs else Radial
        warps = parameters[self.warp_slice]
        return form(kernel, self.reads, self.rho(parameters), warps, tables, bool(self.shapes))

    def tie(self, derivatives: Array) -> Array:
        """From a derivative for each input's ρ to one for each parameter."""
        if self.scales == self.inputs:
            return derivatives
        shared = derivatives[: self.inputs].sum(axis=0, keepdims=True)
        return np.concatenate([shared, derivatives[self.inputs :]])
