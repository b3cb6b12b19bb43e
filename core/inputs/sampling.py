"""Rows that obey a study, as a matrix in which a level is its position."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from surrolab.core import limits, wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.inputs import mixtures, ranks
from surrolab.core.inputs.space import Space

_TRIAL_ROWS = 20_000
_MOST_CELLS = 300_000_000  # that may be drawn, most of them to be rejected
_BATCH_CELLS = 5_000_000
_RAREST = 1 / 300_000  # a share of feasible rows that is taken for none
_ENOUGH_TO_JUDGE = 500  # rows, with which a correlation that is missed cannot be had


# For a number of rows, a line of so many numbers in [0, 1) for each input.
Cube = Callable[[int], Array]


def draw(space: Space, count: int, rng: np.random.Generator, cube: Cube | None = None) -> Array:
    """From Latin hypercubes, unless another `cube` is given."""
    limits.check_table(count, len(space.inputs))
    cube = cube or partial(_latin, space, rng=rng)
    x = _feasible(space, count, rng, cube)
    if space.correlations and count > 2:
        tuner = ranks.Tuner(space, x, lambda: _feasible(space, count, rng, cube), rng)
        x = tuner.tuned(partial(is_feasible, space), is_strict=count >= _ENOUGH_TO_JUDGE)
    return x


def middle(space: Space) -> Array:
    """One row: the median of each law, or a typical row if that breaks a rule."""
    x, varied = draw(space, 200, np.random.default_rng(0)), space.positions(space.varied)
    ranks = x[:, varied].argsort(axis=0).argsort(axis=0) / len(x)
    typical = x[[np.square(ranks - 0.5).sum(axis=1).argmin()]]
    medians = typical.copy()
    for name in set(space.varied).difference(*space.mixtures):
        median = space.inputs[name].quantiles(np.array([0.5]))[0]
        medians[0, space.position[name]] = float(f"{median:.12g}")  # 0.3, not 0.30000000000000004
    return medians if is_feasible(space, medians)[0] else typical


def is_feasible(space: Space, x: Array) -> Mask:
    """Whether each row obeys the constraints. Its derived inputs are filled in."""
    return np.logical_and.reduce(_obeyed(space, x))


def sometimes_undefined(space: Space) -> list[str]:
    """The derived inputs that act as constraints, as sqrt(a − b) does."""
    if not space.derived:
        return []
    rng = np.random.default_rng(0)
    holds = _obeyed(space, _pool(space, _latin(space, _TRIAL_ROWS, rng), rng))
    return [name for name, row in zip(space.derived, holds, strict=False) if not row.all()]


def _latin(space: Space, size: int, rng: np.random.Generator) -> Array:
    strata = rng.permuted(np.tile(np.arange(size), (len(space.inputs), 1)), axis=1)
    has_levels = [[bool(each.levels)] for each in space.inputs.values()]  # these are to be balanced
    return (strata + np.where(has_levels, 0.5, rng.random(strata.shape))) / size


def _obeyed(space: Space, x: Array) -> Mask:
    """Fills in the derived inputs. Gives a row for each of these, and then for each constraint."""
    for name in space.derived:
        x[:, space.position[name]] = space.evaluate(space.inputs[name].formula, x).values
    are_numbers = np.isfinite(x[:, space.positions(space.derived)].T)
    return np.vstack(
        [are_numbers, *(space.evaluate(each, x).values == 1 for each in space.constraints)]
    )


def _feasible(space: Space, count: int, rng: np.random.Generator, cube: Cube) -> Array:
    """By rejection. The inputs that no rule touches keep their lines of the first cube whole."""
    width, found, tried, size = len(space.inputs), [], 0, count
    passes = np.zeros(len(space.derived) + len(space.constraints), dtype=int)
    free = space.positions(space.inputs.keys() - {name for tie in space.ties for name in tie})
    x = first = _pool(space, cube(count), rng)
    while True:
        holds = _obeyed(space, x)
        found.append(x[holds.all(axis=0)])
        passes += holds.sum(axis=1)
        kept, tried = sum(map(len, found)), tried + size
        if kept >= count:
            x = np.vstack(found)[:count]
            x[:, free] = first[:, free]
            return x
        needed = (count - kept) * tried / max(kept, 1)
        is_hopeless = not kept and tried * _RAREST > 1
        if is_hopeless or (tried >= _TRIAL_ROWS and needed * width > _MOST_CELLS):
            raise _too_strict(space, kept, tried, passes.tolist())
        size = math.ceil(min(1.05 * needed + 10, 9 * tried, _BATCH_CELLS / width))
        x = _pool(space, cube(size), rng)


def _pool(space: Space, u: Array, rng: np.random.Generator) -> Array:
    u, size = ranks.reordered(u, space), u.shape[1]
    x = np.zeros((size, len(space.inputs)))
    for at, each in enumerate(space.inputs.values()):
        if not each.formula:
            x[:, at] = each.quantiles(u[at])
    for members in space.mixtures:
        low, high = np.transpose([space.inputs[name].bounds for name in members])
        x[:, space.positions(members)] = mixtures.draw(low, high, size, rng)
    return x


def _too_strict(space: Space, kept: int, tried: int, passes: list[int]) -> InputError:
    rules = [*(space.inputs[name].formula for name in space.derived), *space.constraints]
    rarest = int(np.argmin(passes))
    verb = "gives a number" if rarest < len(space.derived) else "holds"
    if not passes[rarest]:
        cause = f"'{rules[rarest]}' never {verb}"
    elif not kept and passes[rarest] > tried / 100:
        listed = wording.listing(f"'{each}'" for each in rules)
        cause = f"each rule holds alone, but they contradict each other: {listed}"
    else:
        cause = f"the strictest rule, '{rules[rarest]}', {verb} in {passes[rarest]:,}"
    return InputError(
        f"{f'Only {kept:,}' if kept else 'None'} of {tried:,} random rows obey the study: {cause}. "
        "Loosen the constraints, or narrow the bounds to where they hold. An equality needs a "
        "formula or a mixture."
    )
