"""Indices that need only a table of runs. Of a function, or under other laws, one is drawn."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.extension import Index, Subject
from surrolab.core.extension.index import NEGLIGIBLE
from surrolab.core.handle import Handle
from surrolab.core.inputs.dependence import hsic
from surrolab.core.options import option, seed_option
from surrolab.core.runs.columns import varies

_LEAST_RUNS = 8
_MOST_FOR_HSIC = 2000  # runs, since the work grows with their square
_SHUFFLED_UNDER, _SHUFFLES = 100, 999


class FromRuns(Index):
    by_input: ClassVar[bool] = True
    reads_runs: ClassVar[bool] = True
    names: ClassVar[tuple[str, ...]]

    draws: int = option(
        2000, "Draws", "From a function, or under a study's laws.", expert=True, ge=16, le=2**20
    )
    seed: int = seed_option()

    @abstractmethod
    def of_output(self, x: Array, has_levels: Mask, y: Array, handle: Handle) -> list[Array]:
        """In the order of `names`. The inputs and the output all vary."""

    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        x, outputs = subject.sample(self.draws, self.seed)
        has_levels = np.array([bool(each.levels) for each in subject.laws.inputs])
        found = np.full((len(self.names), x.shape[1], outputs.shape[1]), np.nan)
        handle.begin("Measuring", outputs.shape[1])
        for at, y in enumerate(outputs.T):
            own, y = x[~np.isnan(y)], y[~np.isnan(y)]
            if len(y) < _LEAST_RUNS:
                raise InputError(
                    f"{self.name} needs {_LEAST_RUNS} runs, and an output has {len(y)}."
                )
            if (
                varies(y.min(), y.max())
                and (moves := varies(own.min(axis=0), own.max(axis=0))).any()
            ):
                found[..., at] = np.array([name == "p_value" for name in self.names])[:, None]
                own, y = own[:, moves], (y - y.min()) / np.ptp(y)
                own = np.where(
                    has_levels[moves], own, (own - own.min(axis=0)) / np.ptp(own, axis=0)
                )
                found[:, moves, at] = self.of_output(own, has_levels[moves], y, handle)
            handle.advance()
        return dict(zip(self.names, found, strict=True))

    def standing(self, indices: Mapping[str, Array]) -> Array:
        """An input that shows nothing here may still act through interactions."""
        return super().standing(indices).clip(0)


class Hsic(FromRuns):
    """Dependence of any shape between each input and the output, with the p-value of a test."""

    name: ClassVar[str] = "hsic"
    names: ClassVar[tuple[str, ...]] = ("p_value", "hsic")

    def of_output(self, x: Array, has_levels: Mask, y: Array, handle: Handle) -> list[Array]:
        rng = np.random.default_rng(self.seed)
        rows, shuffles = rng.permutation(len(y))[:_MOST_FOR_HSIC], None
        if len(y) < _SHUFFLED_UNDER:
            shuffles = rng.permuted(np.tile(np.arange(len(y)), (_SHUFFLES, 1)), axis=1)
        found = hsic(x[rows], has_levels, y[rows], handle, shuffles)
        return [found.p_value, found.r2]

    def standing(self, indices: Mapping[str, Array]) -> Array:
        is_sure = indices["p_value"] < 0.05 / len(indices["p_value"])
        return (is_sure & (indices["hsic"] > NEGLIGIBLE)).astype(float)


class Regression(FromRuns):
    """Standardised slopes (src), and partial rank correlations (prcc), for monotone outputs."""

    name: ClassVar[str] = "src"
    signed: ClassVar[tuple[str, ...]] = ("src", "prcc")
    names: ClassVar[tuple[str, ...]] = (
        "r2",
        *(name + end for name in ("prcc", "src") for end in ("", "_low", "_high")),
    )

    def of_output(self, x: Array, has_levels: Mask, y: Array, handle: Handle) -> list[Array]:
        levels = [each[:, None] == np.unique(each)[1:] for each in x[:, has_levels].T]
        numbers = np.column_stack([x[:, ~has_levels], y])
        slopes, errors, freedom, r2 = _slopes(numbers, levels)
        by_ranks, their_errors, *_ = _slopes(pd.DataFrame(numbers).rank().to_numpy(), levels)
        if np.isnan(slopes).all():
            raise InputError(
                "No input has a slope of its own: each is categorical, or follows from the others. "
                "Choose hsic, or Shapley effects."
            )
        # A partial correlation follows from the slope's t, and its interval from Fisher's z.
        z = np.arcsinh(by_ranks / their_errors.clip(1e-12) / np.sqrt(freedom))
        wide, half = 1.96 / np.sqrt(max(freedom - 1, 1)), stdtrit(freedom, 0.975) * errors
        found = np.full((6, x.shape[1]), np.nan)
        found[:, ~has_levels] = (
            *np.tanh([z, z - wide, z + wide]),
            slopes,
            slopes - half,
            slopes + half,
        )
        return [np.full(x.shape[1], r2), *found]

    def standing(self, indices: Mapping[str, Array]) -> Array:
        """The square of a slope is a share of the variance."""
        return 1.0 * (np.fmax(indices["src_low"], -indices["src_high"]) > np.sqrt(NEGLIGIBLE))

    def remarks(self, indices: Mapping[str, Array]) -> Iterator[str]:
        slopes = indices["src"][:, ~np.isnan(indices["src"]).all(axis=0)]
        if np.isnan(slopes).any():
            yield "An input that is categorical, or follows from the others, has no slope."
        if (np.fmax.reduce(indices["r2"]) < 0.7).any():
            yield "The slopes explain under 70% of the variance, so they may mislead. Try hsic."


def _slopes(numbers: Array, levels: list[Mask]) -> tuple[Array, Array, int, float]:
    """Standardised, of the last column on the others; their errors; the freedom left; and R²."""
    count = numbers.shape[1] - 1
    table = np.hstack([numbers[:, :-1], *levels, numbers[:, -1:]])
    x, y = np.hsplit((table - table.mean(axis=0)) / table.std(axis=0), [-1])
    left, values, right = np.linalg.svd(x, full_matrices=False)
    is_real = values > 1e-6 * values[0]
    if (freedom := len(x) - int(is_real.sum()) - 1) < 2:
        raise InputError(f"Slopes need more runs than inputs and levels, and there are {len(x)}.")
    root = right[is_real].T / values[is_real]
    slopes = root @ (left[:, is_real].T @ y[:, 0])
    deviation = np.linalg.norm(y[:, 0] - x @ slopes) / np.sqrt(freedom)
    r2 = float(1 - deviation**2 * freedom / len(x))
    slopes[np.square(right[is_real]).sum(axis=0) < 1 - 1e-6] = np.nan
    return slopes[:count], deviation * np.linalg.norm(root, axis=1)[:count], freedom, r2


class Binned(FromRuns):
    """First-order indices straight from the runs, by cutting each input into bins."""

    name: ClassVar[str] = "binned"
    names: ClassVar[tuple[str, ...]] = ("first", "first_low", "first_high")

    def of_output(self, x: Array, has_levels: Mask, y: Array, handle: Handle) -> list[Array]:
        runs, found = len(y), []
        for column, is_level in zip(x.T, has_levels, strict=True):
            handle.check()
            edges = np.quantile(column, np.linspace(0, 1, round(runs**0.5) + 1)[1:-1])
            _, bins = np.unique(
                column if is_level else edges.searchsorted(column), return_inverse=True
            )
            counts = np.bincount(bins)
            within = (
                (y - (np.bincount(bins, y) / counts)[bins]) ** 2 * runs / max(runs - len(counts), 1)
            )
            whole = (y - y.mean()) ** 2 * runs / (runs - 1)
            left = within.mean() / whole.mean()
            # By the delta method, with the chance that the bins' own means bring.
            error = np.std(within - left * whole) / whole.mean() / np.sqrt(runs)
            half = 1.96 * np.hypot(error, left * np.sqrt(len(counts)) / runs)
            found.append((1 - left, 1 - left - half, 1 - left + half))
        return list(np.transpose(found))
