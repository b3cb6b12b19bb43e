"""Many outputs with one correlation (Gu and Berger 2016): each costs only its own β, γ and σ²."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.model.kriging.ground import site_means
from surrolab.core.model.kriging.posterior import Posterior
from surrolab.core.model.kriging.process import Process


@dataclass(frozen=True)
class Shared:
    """It answers with a column for each output."""

    process: Process  # of some output, on whose scale it only finds the errors
    beta: Array
    gamma: Array
    variances: Array  # each σ², over that of the process
    unseen: Array  # the mean at each site, from the others

    @classmethod
    def of(cls, process: Process, y: Array) -> Self:
        means = site_means(y, process.site)
        beta, gamma, variances = process.posterior.factors.solved(means)
        unseen = means - np.nan_to_num(gamma / process.precision)
        return cls(process, beta.T, gamma.T, variances / process.solution.variance, unseen.T)

    @cached_property
    def _posterior(self) -> Posterior:
        own = self.process.posterior
        return Posterior(own.problem, replace(own.solution, beta=self.beta, gamma=self.gamma))

    def first(self, count: int) -> Self:
        parts = (self.beta, self.gamma, self.variances, self.unseen)
        return type(self)(self.process, *(each[..., :count] for each in parts))

    def mean(self, x: Array) -> Array:
        return self._posterior.mean(self.process.domain.points(x))

    def law(self, x: Array, noise: bool) -> tuple[Array, Array]:
        """Means and variances."""
        means, mse = self._posterior.mean_and_mse(self.process.domain.points(x))
        return means, np.outer(mse + noise * self.process.noise_variance, self.variances)

    def left_out(self) -> tuple[Array, Array]:
        sd = np.nan_to_num(self.process.left_out_law().sd) / self.process.scale.unit
        return self.unseen[self.process.site], np.outer(sd**2, self.variances)
