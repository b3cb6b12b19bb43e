"""The choice of rows of a model matrix: what can be chosen, and how to add or drop one."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.design.swaps import Survey
from surrolab.core.errors import InputError
from surrolab.core.extension import Criterion
from surrolab.core.handle import Handle
from surrolab.core.numerics import rank
from surrolab.core.numerics.information import factor, inverse_of_upper, squared_lengths

_SINGLE_UP_TO = 300  # a mean prediction variance at which single precision still ranks the swaps
_NEEDED = 1 - 1e-6  # the variance at a run that the design cannot do without
_RIDGE = 1e-7  # that stands for X'X before it has full rank


@dataclass(frozen=True)
class Problem:
    candidates: Array  # a model matrix of full rank
    white: Array  # with its columns made orthogonal, and of mean square 1
    whiten: Array  # which does that
    held: Array  # rows that are in every design
    free: int  # the first so many candidates can be chosen
    criterion: Criterion
    repeats: bool

    @cached_property
    def _single(self) -> Array:
        return self.white.astype(np.float32)

    @cached_property
    def _white_held(self) -> Array:
        return self.held @ self.whiten

    @cached_property
    def least(self) -> int:
        """The fewest runs that determine every term."""
        return len(self.whiten) - rank.of(self._white_held)

    def check(self, runs: int) -> None:
        if runs > self.free and not (self.repeats and self.free):
            raise InputError(
                f"{wording.count(runs, 'run')} cannot be chosen among "
                f"{wording.count(self.free, 'distinct candidate')}. Ask for fewer runs or more "
                "candidates, or allow repeats if the simulator is noisy."
            )
        if 0 < runs < self.least:
            made = len(self.candidates) - self.free
            more = "more " * bool(made)
            raise InputError(
                f"{wording.count(runs, f'{more}run')} cannot determine {len(self.whiten):,} terms. "
                f"Ask for at least {self.least:,}, or choose fewer terms"
                f"{' or a Bayesian criterion' * (len(self.held) == made)}."
            )

    def notices(self, rows: Integers) -> list[str]:
        repeated = len(rows) - len(np.unique(rows))
        return [
            f"The design has {wording.count(repeated, 'repeat')}, as intended: with a noisy "
            "simulator, the most telling points are worth several runs."
        ] * bool(repeated)

    def design(self, rows: Integers) -> Array:
        return np.vstack([self.held, self.candidates[rows]])

    def _whitener(self, rows: Integers, ridge: float = 0) -> Array:
        """W, such that WW' is the inverse of X'X in the white terms."""
        extra = [np.eye(len(self.whiten)) * math.sqrt(ridge)] * bool(ridge)
        return inverse_of_upper(factor(np.vstack([self._white_held, self.white[rows], *extra])))

    def loss(self, rows: Integers) -> float:
        return self.criterion.loss(self.design(rows), self.candidates)

    def survey(self, rows: Integers, *, guided: bool = True) -> Survey:
        whiten = self._whitener(rows)
        guide = self.criterion.guide(self.design(rows), self.candidates) if guided else None
        white = self._single if np.square(whiten).sum() < _SINGLE_UP_TO else self.white
        if guide is not None:
            guide = guide @ (self.whiten @ whiten)
            guide = (guide.T @ guide / squared_lengths(guide).sum()).astype(white.dtype)
        return Survey(white @ whiten.astype(white.dtype), rows, self._is_open(rows), guide)

    def _is_open(self, rows: Integers) -> Mask:
        is_open = np.arange(len(self.candidates)) < self.free
        is_open[rows] = self.repeats
        return is_open

    def grown(
        self, rows: Integers, size: int, handle: Handle, favour: Array | float = 1.0
    ) -> Integers:
        """With more rows: each time, the one that is predicted worst, times its `favour`."""
        whiten = self._whitener(rows, _RIDGE)
        inverse, variances = whiten @ whiten.T, squared_lengths(self.white @ whiten)
        variances[~self._is_open(rows)] = -np.inf
        grown = list(rows)
        while len(grown) < size:
            handle.check()
            grown.append(best := int((variances * favour).argmax()))
            if not self.repeats:
                variances[best] = -np.inf
            step = inverse @ self.white[best]
            step /= math.sqrt(1 + max(step @ self.white[best], 0))
            variances -= (self.white @ step) ** 2
            inverse -= step[:, None] * step
        return np.array(grown, dtype=np.intp)

    def shrunk(self, rows: Integers, size: int, handle: Handle) -> Integers:
        """With fewer rows: each time, without the one that the others predict best, if any."""
        runs = self.white[rows]
        whiten = self._whitener(rows)
        inverse, variances = whiten @ whiten.T, squared_lengths(runs @ whiten)
        for _ in range(len(rows) - size):
            handle.check()
            if variances[least := int(variances.argmin())] > _NEEDED:
                break
            step = inverse @ runs[least] / math.sqrt(1 - variances[least])
            variances += (runs @ step) ** 2
            variances[least] = np.inf
            inverse += step[:, None] * step
        return rows[np.isfinite(variances)]
