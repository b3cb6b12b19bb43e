"""What a kriging model says of some points, and would say once a few of them had been run."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.handle import Handle
from surrolab.core.model.auto.ensemble import Ensemble
from surrolab.core.model.auto.transform import Transform
from surrolab.core.model.fitting import fit_output
from surrolab.core.model.kriging.process import Process
from surrolab.core.model.kriging.recipe import KrigingRecipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.numerics import threads

_MOST_GUIDES = 3
_NEIGHBOURS, _LEAST_ROUGHNESS = 3, 0.2
_LEAST_VARIANCE = 1e-14  # of the process's own; less is rounding error


class Guide(NamedTuple):
    """One kriging model of an output, on its own scale."""

    weight: float
    transform: Transform
    process: Process
    inflation: float  # of its standard deviations

    def scaled(self, y: float) -> float:
        """Infinite where the transform does not reach."""
        with np.errstate(all="ignore"):
            found = float(self.transform.forward(np.array(y)))
        return found if np.isfinite(found) else np.copysign(np.inf, y - self.transform.low)


def guides_of(surrogate: Surrogate, output: int, handle: Handle) -> list[Guide]:
    """The heaviest first; none if the output is constant. Other models leave it to kriging."""
    model: object = surrogate.predictors[output]
    while hasattr(model, "inner"):  # without the runs that it doubts, or that only correct it
        model = model.inner
    if not isinstance(model, Ensemble | Process):
        sample = surrogate.runs.sample(output)
        complete = sample.part(np.flatnonzero(~np.isnan(sample.x.sum(axis=1))))
        model = fit_output(KrigingRecipe(), complete, handle.unwatched())
        model = getattr(model, "inner", model)
    if isinstance(model, Process):
        return [Guide(1, Transform(0, 0, 1), model, 1)]
    if not isinstance(model, Ensemble):
        return []
    best = np.argsort(-model.weights)[:_MOST_GUIDES]
    shares = model.weights[best] / model.weights[best].sum()
    members = (model.members[at] for at in best)
    return [
        Guide(share, each.transform, each.process, max(model.inflation, 1))
        for share, each in zip(shares, members, strict=True)
    ]


class Belief:
    """A run is taken to give what is predicted for it, so only the covariances change."""

    def __init__(self, guide: Guide, x: Array) -> None:
        process, posterior = guide.process, guide.process.posterior
        points, self.guide = process.domain.points(x), guide
        self._correlation, self._placed = posterior.correlation, posterior.correlation.place(points)
        mean, self._r, self._u = posterior.whiten(points, posterior.factors)
        self.mean = process.scale.back(mean)
        self.unit = guide.inflation * process.scale.unit * np.sqrt(process.solution.variance)
        self.shares = 1 - np.vecdot(self._r, self._r) + np.vecdot(self._u, self._u)
        self.shares = self.shares.clip(_LEAST_VARIANCE)
        self.noise = process.noise_variance / process.solution.variance + 100 * _LEAST_VARIANCE
        self._learnt = np.empty((0, len(x)))

    @property
    def sd(self) -> Array:
        return self.unit * np.sqrt(self.shares)

    @cached_property
    def roughness(self) -> Array:
        """By how much the variances should be larger or smaller, judged by the runs nearby."""
        process = self.guide.process
        mean, sd = process.left_out_law()
        squares = np.square((process.y - mean) / sd.clip(1e-7 * self.unit)) + 1e-30
        runs = self._correlation.place(process.problem.sites.points)[process.site]
        bands = threads.slices(len(self.mean), 32)
        near = [
            np.argsort(-self._correlation.between(self._placed[e], runs))[:, :_NEIGHBOURS]
            for e in bands
        ]
        return _LEAST_ROUGHNESS + (squares / squares.mean())[np.vstack(near)].mean(axis=1)

    def covariances(self, rows: Integers) -> Array:
        """Of these points with all, in units of `unit`²."""
        bands = threads.slices(len(rows), 32)
        prior = [self._correlation.between(self._placed[rows[e]], self._placed) for e in bands]
        known = self._r[rows] @ self._r.T - self._u[rows] @ self._u.T
        return np.vstack(prior) - known - self._learnt[:, rows].T @ self._learnt

    def learn(self, row: int) -> Array:
        """Gives v, where the covariances fall by v v'."""
        fall = self.covariances(np.array([row]))[0] / np.sqrt(self.shares[row] + self.noise)
        self._learnt = np.vstack([self._learnt, fall])
        self.shares = (self.shares - fall**2).clip(_LEAST_VARIANCE)
        return fall
