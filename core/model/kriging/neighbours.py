"""Kriging from the nearest runs alone (after Vecchia 1988), in memory proportional to the runs.

The inputs are scaled by their inverse length scales ρ, so that the nearest runs are the most
correlated ones (Katzfuss, Guinness and Lawrence 2022). The process has a mean of zero.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.extension import Kernel
from surrolab.core.handle import Handle
from surrolab.core.numerics import minimise, threads
from surrolab.core.options import Chosen

FOR_FITTING, FOR_PREDICTING = 30, 100  # neighbours
_SCORED = 3000  # runs, whose conditional densities stand for those of all
_JITTER = 1e-10
_SLACK = 0.5  # a neighbour may be this much farther than the true one, which is much quicker
_PRIOR_RUNS = 10  # the weight of the overall variance beside that of the neighbours
_BLOCK = 160_000  # numbers in a work array
_RHO, _TAU = (1e-3, 1e3), (1e-10, 1e3)


@dataclass(frozen=True)
class Neighbours:
    kernel: Chosen[Kernel]
    u: Array  # a row for each site, and a column for each numeric input and for each level
    owner: Integers  # the ρ that scales each column
    y: Array
    noise: Array  # of each site, in units of σ²τ
    parameters: Array  # each ln ρ, and ln τ
    variance: float = 1.0  # σ²

    @property
    def tau(self) -> float:
        return math.exp(self.parameters[-1])

    @cached_property
    def _rho(self) -> Array:
        return np.exp(self.parameters[self.owner])

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree  # slow to import

        return KDTree(self.u * self._rho, leafsize=32, balanced_tree=False, compact_nodes=False)

    def nearest(self, u: Array, count: int, own: Integers | None = None) -> Integers:
        """Sites for each point. If the points are themselves sites, `own` says which."""
        count = min(count + (own is not None), len(self.y))
        found = self._tree.query(u * self._rho, count, eps=_SLACK)[1].reshape(len(u), count)
        if own is None:
            return found
        order = np.argsort(found == own[:, None], axis=1, kind="stable")
        return np.take_along_axis(found, order[:, :-1], axis=1)

    def gaps(self, u: Array, near: Integers) -> tuple[Array, Array]:
        """From each point to its neighbours and then to itself; and the distances among them."""
        z = np.zeros((len(u), near.shape[1] + 1, u.shape[1] + 2))
        z[:, :-1, :-2] = (self.u[near] - u[:, None]) * self._rho
        z[..., -2], z[..., -1] = np.vecdot(z, z), 1
        other = np.concatenate([-2 * z[..., :-2], z[..., :-3:-1]], axis=-1)
        squares = z @ other.mT  # [z, |z|², 1] · [−2z, 1, |z|²]
        np.einsum("bii->bi", squares)[:] = 0
        return z[..., :-2], np.sqrt(squares.clip(0, np.inf, out=squares), out=squares)

    def predict(self, u: Array, own: Integers | None = None) -> tuple[Array, Array, Array]:
        """The mean, its squared error, and σ² as the neighbours have it."""
        found = np.empty((3, len(u)))
        self._tree  # noqa: B018  (made once, before the threads start)

        def fill(rows: slice) -> None:
            near = self.nearest(u[rows], FOR_PREDICTING, None if own is None else own[rows])
            for part in threads.slices(len(near), _BLOCK // near.shape[1] ** 2):
                found[:, rows][:, part] = self._from(u[rows][part], near[part])

        with threads.blas():
            threads.side_by_side(fill, threads.slices(len(u), 256))
        return found[0], found[1], found[2]

    def _from(self, u: Array, near: Integers) -> Array:
        """Bordered by r and y, the matrix has L⁻¹r and L⁻¹y as the last rows of its factor."""
        count = near.shape[1]
        bordered = np.zeros((len(u), count + 2, count + 2))
        bordered[:, :-1, :-1] = self.kernel.correlation(self.gaps(u, near)[1])
        bordered[:, -1, :count] = self.y[near]
        diagonal = np.einsum("bii->bi", bordered)
        diagonal[:, :count] += self.tau * self.noise[near] + _JITTER
        diagonal[:, count:] = 2, 1e100
        r, y = np.linalg.cholesky(bordered)[:, count:, :count].transpose(1, 0, 2)
        variance = (np.vecdot(y, y) + _PRIOR_RUNS * self.variance) / (count + _PRIOR_RUNS)
        return np.array([np.vecdot(r, y), variance * (1 - np.vecdot(r, r)).clip(0), variance])

    def fitted(self, scored: Integers, handle: Handle, *, exact: bool = False) -> Self:
        """From its own parameters. The neighbours are found again once the scales have moved."""
        ends = np.log([*[_RHO] * (len(self.parameters) - 1), (_TAU[0],) * 2 if exact else _TAU]).T
        model = replace(self, parameters=self.parameters.clip(*ends))
        for steps in (3, 6):
            criterion = Conditionals(model, scored[:_SCORED], handle)
            reach = np.append(np.ones(len(self.parameters) - 1), 4)
            minimise.newton(criterion, model.parameters, minimise.Box(*ends), reach, 3, steps)
            model = replace(model, parameters=criterion.best[1], variance=criterion.best[2])
        return model


class Conditionals:
    """−2 Σ ln p(y_i | its neighbours) over some sites, less a constant, with σ² at its best."""

    def __init__(
        self, model: Neighbours, scored: Integers, handle: Handle, count: int = FOR_FITTING
    ) -> None:
        self._model, self._scored, self._handle = model, scored, handle
        self._near = model.nearest(model.u[scored], count, scored)
        self.best = math.inf, model.parameters, model.variance

    def value(self, parameters: Array) -> float:
        model = replace(self._model, parameters=parameters)
        blocks = threads.slices(len(self._near), _BLOCK // self._near.shape[1] ** 2)
        parts = threads.side_by_side(lambda rows: self._terms(model, rows), blocks)
        d, e, by_d, by_e = map(np.concatenate, zip(*parts, strict=True))
        variance = float(np.mean(e**2 / d)) + 1e-30
        self._terms_now = by_d / d[:, None], by_e / np.sqrt(variance * d)[:, None]
        self._z = e / np.sqrt(variance * d)
        value = float(np.log(variance * d).sum())
        if value < self.best[0]:
            self.best = value, parameters, variance
        return value

    def slopes(self) -> tuple[Array, Array]:
        """The curvature is Gauss and Newton's."""
        by_log_d, by_z = self._terms_now
        centred = by_log_d - by_log_d.mean(axis=0)
        gradient = (1 - self._z**2) @ by_log_d + 2 * self._z @ by_z
        return gradient, centred.T @ centred + 2 * by_z.T @ by_z

    def _terms(self, model: Neighbours, rows: slice) -> tuple[Array, Array, Array, Array]:
        """Each site's conditional variance d and error e, with their derivatives.

        With w = (−K⁻¹k, 1), d = w'Kw and e = w'y, so both need only (dK/da) w.
        """
        self._handle.check()
        own, near = self._scored[rows], self._near[rows]
        every = np.column_stack([near, own])
        z, distances = model.gaps(model.u[own], near)
        k, slope = model.kernel.with_slope(distances)
        nugget, y = model.tau * model.noise[every], model.y[every]
        np.einsum("bii->bi", k)[:] += nugget + _JITTER
        np.einsum("bii->bi", slope)[:] = 0
        solved = np.linalg.solve(k[:, :-1, :-1], np.stack([k[:, :-1, -1], y[:, :-1]], axis=-1))
        w = np.column_stack([-solved[..., 0], np.ones(len(own))])[..., None]
        moved = z**2 * (slope @ w) - 2 * z * (slope @ (z * w)) + slope @ (z**2 * w)
        tied = moved @ (model.owner[:, None] == np.arange(len(model.parameters)))
        tied[..., -1] = nugget * w[..., 0]
        by_d, by_e = (w.mT @ tied)[:, 0], -(solved[..., 1:].mT @ tied[:, :-1])[:, 0]
        return np.vecdot(k[:, -1], w[..., 0]).clip(_JITTER), np.vecdot(y, w[..., 0]), by_d, by_e
