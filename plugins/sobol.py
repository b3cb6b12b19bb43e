"""Sobol indices by pick and freeze: Saltelli's (2010) first order, and Jansen's total."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Index, Subject, hookimpl
from surrolab.core.handle import Handle
from surrolab.core.options import option, seed_option
from surrolab.core.runs.columns import varies

_SCRAMBLINGS = 8  # independent quasi-random samples, whose spread gives the intervals
_STUDENT = 2.365  # the 97.5% quantile, with one degree of freedom less


class Sobol(Index):
    """The share of the variance due to each input: alone (first), and with interactions (total)."""

    name: ClassVar[str] = "sobol"

    samples: int = option(
        8192,
        "Samples",
        "Base points, rounded up to a power of two. More give narrower intervals.",
        ge=16,
        le=2**20,
    )
    seed: int = seed_option()

    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        groups = subject.laws.groups
        handle.begin("Sampling", len(groups) + 1)
        a, b = (subject.laws.draw(half) for half in np.hsplit(self._uniform(2 * len(groups)), 2))
        raw_a, raw_b = subject.evaluate(a), subject.evaluate(b)
        handle.advance()

        both = np.vstack([raw_a, raw_b])
        low, high = both.min(axis=0), both.max(axis=0)
        centre, scale = both.mean(axis=0), np.where(varies(low, high), high - low, np.nan)

        def by_scrambling(y: Array) -> Array:
            return ((y - centre) / scale).reshape(_SCRAMBLINGS, -1, y.shape[1])

        y_a, y_b = by_scrambling(raw_a), by_scrambling(raw_b)
        variance = (y_a**2 + y_b**2).mean(axis=1) / 2
        first, total = np.zeros((2, len(groups), *variance.shape))
        for position, group in enumerate(groups):
            if not group.is_fixed:
                mixed = a.copy()
                mixed[:, group.columns] = b[:, group.columns]
                change = by_scrambling(subject.evaluate(mixed)) - y_a
                first[position] = (y_b * change).mean(axis=1)
                total[position] = (change**2).mean(axis=1) / 2
            handle.advance()
        return _share("first", first, variance) | _share("total", total, variance)

    def _uniform(self, columns: int) -> Array:
        from scipy.stats import qmc  # slow to import

        power = (-(-self.samples // _SCRAMBLINGS) - 1).bit_length()
        streams = np.random.default_rng(self.seed).spawn(_SCRAMBLINGS)
        return np.vstack([qmc.Sobol(columns, rng=rng).random_base2(power) for rng in streams])

    def remarks(self, indices: Mapping[str, Array]) -> Iterator[str]:
        if (indices["first"] < 0).any() or (indices["first"] > indices["total"]).any():
            yield (
                "A first-order index below 0, or above its total, is sampling error: see its "
                "interval. A larger sample makes it smaller."
            )


def _share(name: str, parts: Array, variance: Array) -> dict[str, Array]:
    """A ratio of means over the scramblings, with its interval by the delta method."""
    whole = variance.mean(axis=0)
    share = parts.mean(axis=1) / whole
    spread = (parts - share[:, None] * variance).std(axis=1, ddof=1) / whole
    half = _STUDENT * spread / np.sqrt(_SCRAMBLINGS)
    return {name: share, f"{name}_low": share - half, f"{name}_high": share + half}


@hookimpl
def surrolab_indices() -> list[type[Index]]:
    return [Sobol]
