"""Boosted regression trees (Friedman 2002), grown by scikit-learn and kept as plain arrays."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model import folds
from surrolab.core.model.kriging.points import Domain
from surrolab.core.model.predictor import Forecast, Recipe, Scale, refuse_known_noise
from surrolab.core.numerics import threads
from surrolab.core.options import option, seed_option
from surrolab.core.runs.runs import Sample

_FOLDS = 3  # whose errors choose the number of trees, and give the intervals
_RUNS_PER_TREE = 2000
_BLOCK = 200_000  # pairs of a case and a tree


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees. A leaf leads to itself."""

    roots: Integers
    feature: Integers
    threshold: Array
    children: Integers  # the left one of node i at 2i, the right one at 2i + 1
    value: Array
    depth: int

    @classmethod
    def of(cls, trees: list[Any], rate: float) -> Self:
        sizes = np.array([tree.node_count for tree in trees])
        roots = sizes.cumsum() - sizes

        def joined(name: str) -> Any:
            return np.concatenate([getattr(tree, name).ravel() for tree in trees])

        children = np.column_stack([joined("children_left"), joined("children_right")])
        own = np.arange(len(children))[:, None]
        children = np.where(children < 0, own, children + roots.repeat(sizes)[:, None]).ravel()
        depth = max(int(tree.max_depth) for tree in trees)
        feature, value = joined("feature").clip(0), rate * joined("value")
        return cls(roots, feature, joined("threshold"), children, value, depth)

    def sum(self, features: Array) -> Array:
        sums = np.empty(len(features))
        for rows in threads.slices(len(features), _BLOCK // len(self.roots)):
            some = features[rows]
            starts = np.arange(len(some))[:, None] * some.shape[1]
            nodes = np.broadcast_to(self.roots, (len(some), len(self.roots)))
            for _ in range(self.depth):
                is_right = some.take(starts + self.feature[nodes]) > self.threshold[nodes]
                nodes = self.children[2 * nodes + is_right]
            sums[rows] = self.value[nodes].sum(axis=1)
        return sums


@dataclass(frozen=True)
class Boosted:
    domain: Domain
    scale: Scale
    forest: Forest
    held_out: Array  # each run, predicted by trees that were grown without its fold
    errors: Array  # of those predictions, on the scale of the trees
    kind: Literal["boosting"] = "boosting"

    notices: ClassVar[tuple[str, ...]] = ()

    @property
    def description(self) -> str:
        return f"{len(self.forest.roots):,} boosted trees of depth {self.forest.depth}."

    def mean(self, x: Array) -> Array:
        return self.scale.back(self.forest.sum(_features(self.domain, x)))

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        return self._around(self.mean(x), level)

    def left_out(self, level: float) -> Forecast:
        return self._around(self.held_out, level)

    def paths(
        self, x: Array, count: int, rng: np.random.Generator, conditional: bool, handle: Handle
    ) -> Array:
        raise InputError("Boosted trees have no random paths. Fit Auto or kriging for those.")

    def _around(self, mean: Array, level: float) -> Forecast:
        sd = self.scale.unit * np.sqrt(np.mean(self.errors**2))
        half = self.scale.unit * np.quantile(np.abs(self.errors), level, method="higher")
        return Forecast(mean, np.full(len(mean), sd), mean - half, mean + half)


def _features(domain: Domain, x: Array) -> Array:
    points = domain.points(x)
    levels = (points.codes[:, [at]] == np.arange(n) for at, n in enumerate(domain.level_counts))
    # scikit-learn chooses its thresholds between single-precision values.
    return np.hstack([points.x.clip(-1, 2), *levels]).astype(np.float32).astype(float)


class BoostingRecipe(Recipe):
    """Boosted trees: a sum of small steps. Copes with jumps and many runs, but is never smooth."""

    name: ClassVar[str] = "boosting"

    trees: int = option(
        500, "Most trees", "Fewer are kept if they predict better.", expert=True, ge=1, le=20_000
    )
    depth: int = option(4, "Depth", "How many inputs may act together.", expert=True, ge=1, le=12)
    rate: float = option(0.06, "Learning rate", "The weight of a tree.", expert=True, gt=0, le=1)
    seed: int = seed_option()

    def fit(self, sample: Sample, handle: Handle) -> Boosted:
        refuse_known_noise(self, sample)
        domain, scale = Domain.covering(sample.inputs, sample.x), Scale.of(sample.y)
        features, y = _features(domain, sample.x), scale.forward(sample.y)
        fold = folds.of_sample(sample, _FOLDS, self.seed)
        if not fold.any():
            raise InputError(f"The runs of '{sample.output}' all have much the same inputs.")
        parts = [fold == each for each in np.unique(fold)]
        models = [self._grown(features[~held], y[~held], self.trees, handle) for held in parts]

        staged = (m.staged_predict(features[held]) for m, held in zip(models, parts, strict=True))
        order = np.argsort(fold, kind="stable")
        count, least, predicted = 0, np.inf, np.empty(len(y))
        for trees, stage in enumerate(map(np.concatenate, zip(*staged, strict=True)), start=1):
            if (error := np.square(stage - y[order]).sum()) < least:
                count, least, predicted[order] = trees, error, stage
        whole = self._grown(features, y, count, handle)
        forest = Forest.of([each.tree_ for each in whole.estimators_[:, 0]], self.rate)
        return Boosted(domain, scale, forest, scale.back(predicted), y - predicted)

    def _grown(self, features: Array, y: Array, trees: int, handle: Handle) -> Any:
        from sklearn.ensemble import GradientBoostingRegressor  # slow to import

        model = GradientBoostingRegressor(
            init="zero",
            n_estimators=trees,
            learning_rate=self.rate,
            max_depth=self.depth,
            subsample=min(0.7, _RUNS_PER_TREE / len(y)) if len(y) > 10 else 1,
            min_samples_leaf=2 if len(y) > 20 else 1,
            random_state=self.seed % 2**32,
        )
        return model.fit(features, y, monitor=lambda *_: handle.check())
