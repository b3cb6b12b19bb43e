"""Shares of the variance, estimated on a sample that grows until its own error no longer matters.

A share is the mean of some function of the outputs at a few related points, over the variance.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.extension import Index, Subject
from surrolab.core.handle import Handle
from surrolab.core.numerics import threads
from surrolab.core.options import option, seed_option
from surrolab.core.runs.columns import varies

_SCRAMBLINGS = 8  # independent quasi-random samples, whose spread gives the sampling error
_STUDENT = 2.365  # the 97.5% quantile, with one degree of freedom less
_FIRST = 1024  # base points
_MOST_CELLS = 20_000_000  # of the points that are held at once
_DOUBTED = 128  # base points, at which the model's error is drawn
_SMALL_BESIDE = 1 / 2  # the model's error: such a sampling error widens an interval by 12%
_SLIGHT = 0.01  # a sampling error that would not change how a model's share is read


class Picked(NamedTuple):
    """For each base point, its row from one of several sets."""

    sets: Sequence[Array]
    which: Integers


class Share(NamedTuple):
    """Each of its `points` has a row for each base point. The first two are independent draws."""

    key: tuple[object, ...]
    points: tuple[Array | Picked, ...]


Parts = Callable[..., Mapping[str, Array]]  # from the outputs at the points, the terms to average
Scheme = Callable[[Array], Iterator[Share]]  # from uniform numbers


class ByShares(Index):
    precision: ClassVar[float]  # the half-width of a sampling error that is small enough
    # Then the variance is taken as the sum of the terms, which cancels much of their own error.
    sums_to_one: ClassVar[bool] = False

    samples: int | None = option(
        None,
        "Samples",
        "Base points, rounded up to a power of two. If not given, as many as matter.",
        expert=True,
        ge=16,
        le=2**20,
    )
    model_error: bool = option(
        True, "Include the model's error", "In the intervals. It is most often their larger part."
    )
    seed: int = seed_option()

    def estimate(
        self, subject: Subject, width: int, scheme: Scheme, parts: Parts, handle: Handle
    ) -> dict[tuple[object, ...], dict[str, Array]]:
        """For each key, its shares with their bounds. A base point takes `width` numbers."""
        from scipy.stats import qmc  # slow to import

        streams = np.random.default_rng(self.seed).spawn(_SCRAMBLINGS + 1)
        *sequences, apart = (qmc.Sobol(width, rng=each) for each in streams)
        tally = _Tally(subject, parts, self.sums_to_one)
        wanted = 2 ** ((self.samples or _FIRST) - 1).bit_length()
        inputs, sets = len(subject.laws.inputs), len(subject.laws.groups) + 2
        cells = max(inputs**2, sets * subject.outputs)
        at_once = 2 ** max((_MOST_CELLS // cells).bit_length() - 1, 7)
        strays: dict[tuple[object, ...], Array] | None = None
        precision = _SLIGHT if subject.doubt else self.precision
        while True:
            handle.begin(f"Sampling {wanted:,} points", 0)
            while size := min(wanted - tally.count, at_once):
                u = np.vstack([each.random(size // _SCRAMBLINGS) for each in sequences])
                tally.add(list(scheme(u)), size)
                handle.check()
            if strays is None:
                strays = self._strays(subject, tally, list(scheme(apart.random(_DOUBTED))), handle)
            shares, halves = tally.shares()
            allowed = np.fmax([_SMALL_BESIDE * strays[e].mean(axis=0) for e in halves], precision)
            is_rough = np.greater(list(halves.values()), allowed)
            tally.pending = np.flatnonzero(is_rough.any(axis=0))
            if self.samples or not len(tally.pending) or wanted >= subject.most_samples:
                break
            wanted *= 2

        found: dict[tuple[object, ...], dict[str, Array]] = {}
        for (*key, name), share in shares.items():
            down, up = np.hypot(strays[*key, name], halves[*key, name])
            bounds = {f"{name}_low": share - down, f"{name}_high": share + up}
            found.setdefault(tuple(key), {}).update({str(name): share} | bounds)
        return found

    def _strays(
        self, subject: Subject, tally: "_Tally", shares: Sequence[Share], handle: Handle
    ) -> dict[tuple[object, ...], Array]:
        """How far down and up each share may lie, by the functions that the model allows."""
        strays = {key: np.zeros((2, *each.shape[1:])) for key, each in tally.sums.items()}
        if not ((doubt := subject.doubt) and self.model_error):
            return strays

        def weigh(at: int) -> None:
            key, points = shares[at]
            x = np.vstack([_through(each, lambda x: x) for each in points])
            y = tally.scaled(doubt.plausible(x, self.seed * len(shares) + at))
            y = (y - y.mean(axis=0)).reshape(len(points), _DOUBTED, *y.shape[1:])
            squares = (y[0] - y[1]) ** 2 / 2 if self.sums_to_one else np.square(y).mean(axis=0)
            # Each function's variance is the model's from the large sample, plus what it adds here.
            added = squares.mean(axis=0) - squares[:, 0].mean(axis=0)
            variances = (tally.variance.mean(axis=0) + added).clip(1e-12)
            for name, terms in tally.parts(*y).items():
                own, means = tally.sums[*key, name].mean(axis=0) / tally.each, terms.mean(axis=0)
                values = (own + means - means[0]) / variances
                down, up = np.quantile(values[1:] - values[0], [0.025, 0.975], axis=0)
                leeway = doubt.leeway * np.sqrt(values[0].clip(0.01, 1))
                unseen = doubt.unseen * np.array([values[0], 1 - values[0]]).clip(0)
                unseen[1] += doubt.hidden * (1 - values[0]).clip(0) / len(subject.laws.varying)
                strays[*key, name] = np.array([-down, up]).clip(0) + leeway + unseen
            handle.advance()

        handle.begin("Weighing the model's error", len(shares))
        threads.side_by_side(weigh, range(len(shares)), handle=handle)
        return strays


class _Tally:
    """Sums over the base points so far, with a line for each scrambling."""

    def __init__(self, subject: Subject, parts: Parts, sums_to_one: bool) -> None:
        self._sums_to_one = sums_to_one
        self._subject, self.parts, self.count = subject, parts, 0
        self.pending: Integers | None = None  # the outputs that need more points, if not all
        self.each: Array | int = 0  # the points of each output, in one scrambling
        self.sums: dict[tuple[object, ...], Array] = {}
        self._moments: Array | float = 0.0
        self._scale: tuple[Array, Array] | None = None

    @property
    def variance(self) -> Array:
        if self._sums_to_one:
            return np.sum(list(self.sums.values()), axis=0) / self.each
        mean, square = np.divide(self._moments, self.each)
        return square - 2 * mean * mean.mean(axis=0) + mean.mean(axis=0) ** 2

    def scaled(self, y: Array) -> Array:
        """By the first outputs that it sees. Those that do not vary become NaN."""
        if self._scale is None:
            low, high = y.min(axis=0), y.max(axis=0)
            self._scale = y.mean(axis=0), np.where(varies(low, high), high - low, np.nan)
        return (y - self._scale[0]) / self._scale[1]

    def add(self, shares: Sequence[Share], size: int) -> None:
        # The shares have most of their points in common.
        sets = {
            id(x): x
            for share in shares
            for each in share.points
            for x in (each.sets if isinstance(each, Picked) else [each])
        }
        y, is_counted = self._outputs(np.vstack(list(sets.values())))
        known = dict(zip(sets, np.split(y, len(sets)), strict=True))
        for at, (key, points) in enumerate(shares):
            outputs = [
                _through(e, lambda x: known[id(x)]).reshape(_SCRAMBLINGS, size // _SCRAMBLINGS, -1)
                for e in points
            ]
            if not at:
                both = np.array(outputs[:2])
                self._moments += np.array([both, both**2]).mean(axis=1).sum(axis=2)
            for name, terms in self.parts(*outputs).items():
                self.sums[*key, name] = self.sums.get((*key, name), 0) + terms.sum(axis=1)
        self.count += size
        self.each = self.each + is_counted * size / _SCRAMBLINGS

    def _outputs(self, x: Array) -> tuple[Array, Mask]:
        """Scaled; and which are counted. The others are 0, and so add to no sum."""
        if self.pending is None:
            y = self.scaled(self._subject.evaluate(x))
            return y, np.ones(y.shape[1], dtype=bool)
        y = np.zeros((len(x), np.size(self.each)))
        y[:, self.pending] = self._subject.evaluate_some(x, self.pending)
        is_counted = np.isin(np.arange(y.shape[1]), self.pending)
        return np.where(is_counted, self.scaled(y), 0), is_counted

    def shares(self) -> tuple[dict[tuple[object, ...], Array], dict[tuple[object, ...], Array]]:
        """Ratios of means over the scramblings, and half their intervals by the delta method."""
        variance = self.variance
        whole, shares, halves = variance.mean(axis=0), {}, {}
        for key, sums in self.sums.items():
            shares[key] = share = sums.mean(axis=0) / self.each / whole
            spread = (sums / self.each - share * variance).std(axis=0, ddof=1) / whole
            halves[key] = _STUDENT * spread / np.sqrt(_SCRAMBLINGS)
        return shares, halves


def _through(points: Array | Picked, function: Callable[[Array], Array]) -> Array:
    if not isinstance(points, Picked):
        return function(points)
    found = np.empty_like(function(points.sets[0]))
    for at in np.unique(points.which):
        rows = points.which == at
        found[rows] = function(points.sets[at])[rows]
    return found


def by_row(found: Mapping[tuple[object, ...], Mapping[str, Array]], rows: int) -> dict[str, Array]:
    """Those that have no key, being fixed, get exactly 0."""
    first = next(iter(found.values()))
    return {
        name: np.array([found.get((at,), {}).get(name, 0 * values) for at in range(rows)]) + 0.0
        for name, values in first.items()
    }
