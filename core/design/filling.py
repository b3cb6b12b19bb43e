"""Designs that fill the space of the inputs, and assume no model."""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.design import crowding, spreading
from surrolab.core.design.grid import A_PART, Grid
from surrolab.core.design.method import Brief, Method, Picks, grid_option
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs import sampling
from surrolab.core.inputs.space import Space

_CANDIDATES = 2000
_RUNS_AN_INPUT = 10


class Filling(Method):
    takes_candidates: ClassVar[bool] = True  # a table of the user's own
    is_sample: ClassVar[bool] = True  # of the study's laws, with as many runs as are asked for

    def pick(self, brief: Brief, handle: Handle) -> Picks:
        if brief.own is not None and not self.takes_candidates:
            raise InputError(f"A {self.name} design sets its own points, and takes no candidates.")
        if len(brief.made):  # an extension must not draw again what the first design drew
            brief = replace(brief, rng=np.random.default_rng([brief.seed, len(brief.made)]))
        pool = brief.own
        if pool is None:
            pool = sampling.draw(brief.space, brief.candidates or _CANDIDATES, brief.rng)
        runs = self._suggested(brief) if brief.runs is None else brief.runs
        if not runs:
            return Picks(pool[:0], pool)
        x = self._runs(brief, runs, brief.fresh(pool), handle)
        if self.is_sample:
            if len(x := brief.topped_up(x)) < (brief.runs or 1):
                found = wording.count(len(x), "distinct point")
                raise InputError(
                    f"Only {found} were found for {runs:,} runs. Ask for fewer: a "
                    "deterministic code gains nothing from a repeat."
                )
            brief.notices.extend(brief.space.missed(brief.space.table(x)))
        return Picks(x, pool)

    def _suggested(self, brief: Brief) -> int:
        """Ten for each input (Loeppky, Sacks and Welch), or three a level if that is more."""
        inputs = [brief.space.inputs[name] for name in brief.space.varied]
        usual = sum(max(_RUNS_AN_INPUT, 3 * len(e.levels) * e.is_categorical) for e in inputs)
        return max(max(usual, 20) - len(brief.made), usual // 2)

    @abstractmethod
    def _runs(self, brief: Brief, runs: int, pool: Array, handle: Handle) -> Array: ...


class _Hypercube(Filling):
    measure: ClassVar[type[crowding.Crowding]]

    def _runs(self, brief: Brief, runs: int, pool: Array, handle: Handle) -> Array:
        space, rng, is_own = brief.space, brief.rng, brief.own is not None
        if is_own:
            x = rng.permutation(pool)[:runs]
        else:
            space = space.with_every_level(1 / (runs + len(brief.made)))
            x = sampling.draw(space, runs, rng, lambda size: _gaps(space, brief.made, size, rng))
        if runs + len(brief.made) > spreading.MOST_RUNS:
            brief.notices.append(f"With over {spreading.MOST_RUNS:,} runs, they are not optimised.")
            return x
        if not (len(x) and len(pool)):
            return x
        spreader = spreading.Spreader(space, self.measure, x, brief.made, rng)
        return spreader.spread(pool, brief.effort, handle, whole=is_own)


def _gaps(space: Space, made: Array, size: int, rng: np.random.Generator) -> Array:
    """A Latin hypercube, on the strata that are left once each existing run has taken one."""
    total, order = len(made) + size, np.arange(len(made))
    lines = np.empty((len(space.inputs), size))
    for line, each, column in zip(lines, space.inputs.values(), made.T, strict=True):
        places = each.places(column) if not (each.is_fixed or each.formula) else np.zeros(len(made))
        places = np.sort(places)
        # Runs that share a value take the strata on both sides of it.
        middles = (places.searchsorted(places) + places.searchsorted(places, "right") - 1) / 2
        wanted = np.floor(places * total + order - middles).astype(int)
        taken = np.maximum.accumulate(wanted - order).clip(0, size) + order
        line[:] = rng.permutation(np.delete(np.arange(total), taken) + 0.5) / total
    return lines


class MaxPro(_Hypercube):
    """For kriging and Auto: a Latin hypercube that stays well spread if few inputs matter."""

    name: ClassVar[str] = "maxpro"
    title: ClassVar[str] = "A MaxPro design"
    measure: ClassVar[type[crowding.Crowding]] = crowding.Shadowing


class Maximin(_Hypercube):
    """For kriging, if all inputs matter: a Latin hypercube whose runs lie far apart."""

    name: ClassVar[str] = "maximin"
    title: ClassVar[str] = "A maximin design"
    measure: ClassVar[type[crowding.Crowding]] = crowding.Closeness


class Latin(_Hypercube):
    """For kriging, and for averages: a Latin hypercube that follows the laws closely."""

    name: ClassVar[str] = "lhs"
    title: ClassVar[str] = "A Latin hypercube"
    measure: ClassVar[type[crowding.Crowding]] = crowding.Discrepancy


class Sobol(Filling):
    """For any model, with thousands of runs, or if you may stop early: any start is even."""

    name: ClassVar[str] = "sobol"
    title: ClassVar[str] = "A Sobol sequence"
    takes_candidates: ClassVar[bool] = False

    def _suggested(self, brief: Brief) -> int:
        total = len(brief.made) + super()._suggested(brief)
        return 2 ** (total - 1).bit_length() - len(brief.made)

    def _runs(self, brief: Brief, runs: int, pool: Array, handle: Handle) -> Array:
        from scipy.stats import qmc  # slow to import

        space = brief.space
        # With rules, there is no telling how far the sequence went, so another one is begun.
        seed, skipped = (brief.rng, 0) if space.ties else (brief.seed, len(brief.made))
        sequence = qmc.Sobol(len(space.inputs), rng=seed)
        if skipped:
            sequence.fast_forward(skipped)

        def cube(size: int) -> Array:  # scipy warns if a first draw is no power of two
            return np.vstack([sequence.random(1), sequence.random(size - 1)]).T

        return sampling.draw(space, runs, brief.rng, cube)


class Random(Filling):
    """For testing a model, or for statistics that assume independent runs."""

    name: ClassVar[str] = "random"
    title: ClassVar[str] = "A random sample"

    def _runs(self, brief: Brief, runs: int, pool: Array, handle: Handle) -> Array:
        space, rng = brief.space, brief.rng
        if brief.own is not None:
            return rng.permutation(pool)[:runs]
        return sampling.draw(space, runs, rng, lambda size: rng.random((len(space.inputs), size)))


class Factorial(Filling):
    """For tables and plots of very few inputs: every combination, on the finest grid that fits."""

    name: ClassVar[str] = "factorial"
    title: ClassVar[str] = "A factorial design"
    takes_candidates: ClassVar[bool] = False
    is_sample: ClassVar[bool] = False

    grid: int | None = grid_option("automatic")

    def _runs(self, brief: Brief, runs: int, pool: Array, handle: Handle) -> Array:
        def points(steps: int) -> Array:
            handle.check()
            return brief.fresh(Grid(brief.space, steps).whole())

        def too_many(steps: int, x: Array) -> InputError:
            return InputError(
                f"A grid of {steps} steps takes {len(x):,} runs, not {runs:,}. {A_PART}"
            )

        steps = self.grid or (2 if brief.runs else 3)
        if len(x := points(steps)) > (brief.runs or len(x)):
            raise too_many(steps, x)
        too_fine = 1001 if brief.runs and not self.grid else 0
        while too_fine - steps > 1:  # by doubling, and then by halves
            tried, finer = min(2 * steps, (steps + too_fine) // 2), None
            with suppress(InputError):  # it is too large to be listed
                finer = points(tried)
            if finer is None or len(finer) > runs:
                too_fine = tried
            else:
                steps, x = tried, finer
        if not len(x) and brief.runs and len(following := points(steps + 1)) > runs:
            raise too_many(steps + 1, following)
        if not len(x):
            raise InputError("The grid has no new point that obeys the study. Take a finer one.")
        if len(x) < (brief.runs or 0):
            brief.notices.append(f"The grid has {wording.count(len(x), 'run')}, not {runs:,}.")
        return x
