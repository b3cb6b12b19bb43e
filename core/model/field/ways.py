"""Three ways to expand a field: by its components, with shared length scales, or by its columns."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.field.model import Expansion, Scaling
from surrolab.core.model.field.shared import Shared
from surrolab.core.model.fitting import fit_output
from surrolab.core.model.helped.fidelity import MultiFidelityRecipe
from surrolab.core.model.kriging.recipe import KrigingRecipe
from surrolab.core.model.predictor import flattery
from surrolab.core.numerics import threads
from surrolab.core.runs.quantities import probes
from surrolab.core.runs.runs import Runs

_MOST_SHAPES = 80
_MOST_OWN, _OWN_SHARE = 10, 0.999  # of the components, and of the variance
_MOST_BY_AUTO, _WORTH_AUTO = 6, 0.05  # of the coefficients, and each one's share of the error
_PEERS = 12  # columns, that stand for all in finding the shared length scales
_NEGLIGIBLE = 0.01  # of the error


class Ways:
    """`runs` has the columns of one field, without gaps, and only the rows that give them."""

    def __init__(
        self, runs: Runs, sizes: Array, scaling: Scaling, seed: int, handle: Handle
    ) -> None:
        self._runs, self._sizes, self._seed, self._handle = runs, sizes, seed, handle
        self.scaling, self._is_finest = scaling, runs.usable[:, 0]
        self._values = scaling.forward(runs.values)
        self._centre = self._values.mean(axis=0)
        self._values -= self._centre

    @property
    def can_share(self) -> bool:
        return self._runs.fidelity is None and len(self._values) <= KrigingRecipe().most_sites

    @cached_property
    def _components(self) -> tuple[Array, Array]:
        """Scores and shapes, from the smaller of the two matrices of products."""
        weighted = self._values * np.sqrt(self._sizes)
        is_wide = weighted.shape[1] > len(weighted)
        values, vectors = np.linalg.eigh(
            weighted @ weighted.T if is_wide else weighted.T @ weighted
        )
        kept = np.flatnonzero(values > 1e-14 * values[-1])[::-1][:_MOST_SHAPES]
        scores = (
            vectors[:, kept] * np.sqrt(values[kept]) if is_wide else weighted @ vectors[:, kept]
        )
        return scores, scores.T @ self._values / values[kept, None]

    def shared(self) -> Expansion:
        return self._by_components(0)

    def components(self) -> Expansion:
        """The small ones share their length scales."""
        sums = np.square(self._components[0]).sum(axis=0).cumsum()
        return self._by_components(min(np.searchsorted(sums, _OWN_SHARE * sums[-1]) + 1, _MOST_OWN))

    def columns(self) -> Expansion:
        own, count = self._kriged(self._values, self._sizes), self._values.shape[1]
        return Expansion(self._centre, np.eye(count), own, None, np.zeros(count))

    def _by_components(self, count: Any) -> Expansion:
        scores, shapes = self._components
        own, shared, used = self._kriged(scores[:, :count], np.ones(count)), None, count
        if self.can_share and count < len(shapes):
            shared = self._shared(scores[:, count:], shapes[count:])
            error = np.square(shared.left_out()[0] - scores[:, count:]).sum()
            tails = np.square(scores[:, count:]).sum(axis=0)[::-1].cumsum()
            used += max(np.count_nonzero(tails > _NEGLIGIBLE * error), 1)
            shared = shared.first(used - count)
        left = (self._values - scores[:, :used] @ shapes[:used])[self._is_finest]
        return Expansion(self._centre, shapes[:used], own, shared, np.square(left).mean(axis=0))

    def _shared(self, scores: Array, shapes: Array) -> Shared:
        """Plain, on warped inputs, or with a slope: whichever predicts best."""
        spreads = self._sizes * (np.square(scores).sum(axis=0) @ shapes**2)
        y = scores @ shapes[:, np.unique(probes(spreads, _PEERS))]
        sample = self._runs.with_values(self._runs.outputs[:1], y[:, :1]).sample(0)
        sample = replace(sample, peers=y[:, 1:] / y[:, 1:].std(axis=0) if y.shape[1] > 1 else None)
        kinds: list[dict[str, Any]] = [{}, {"warp": True}]
        kinds += [{"trend": "linear"}] * (
            len(y) > 3 * sum(len(e.levels) or 1 for e in sample.inputs) + 3
        )

        def fit(options: dict[str, Any]) -> Shared:
            recipe = KrigingRecipe(seed=self._seed, **options)
            return Shared.of(recipe.fit(sample, self._handle), scores)

        def error(model: Shared) -> float:
            tuned = len(model.process.solution.parameters) / np.sqrt(y.shape[1])
            return np.square(model.left_out()[0] - scores).sum() * flattery(len(y), tuned) ** 2

        return min(threads.fits_side_by_side(fit, kinds, len(y), self._handle), key=error)

    def _kriged(self, values: Array, weights: Array) -> tuple[Any, ...]:
        """By plain kriging, and then by Auto where most of the error lies."""
        runs = self._runs.with_values(self._runs.outputs[:1] * values.shape[1], values)

        def fitted(recipe: Any, columns: Any) -> list[Any]:
            return threads.fits_side_by_side(
                lambda at: fit_output(recipe, runs.sample(at), self._handle),
                list(columns),
                len(values),
                self._handle,
            )

        if runs.fidelity is not None:
            return tuple(fitted(MultiFidelityRecipe(seed=self._seed), range(len(weights))))
        models = fitted(KrigingRecipe(seed=self._seed), range(len(weights)))
        misses = [each.left_out(0.95).mean - y for each, y in zip(models, values.T, strict=True)]
        errors = weights * [np.nansum(each**2) for each in misses]
        worst = np.argsort(-errors)[:_MOST_BY_AUTO]
        worst = worst[errors[worst] > _WORTH_AUTO * errors.sum()]
        for at, model in zip(worst, fitted(AutoRecipe(seed=self._seed), worst), strict=True):
            models[at] = model
        return tuple(models)
