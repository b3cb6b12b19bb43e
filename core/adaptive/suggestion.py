"""The next runs, chosen one after another as if each had been made."""

from dataclasses import dataclass

import numpy as np

from surrolab.core import wording
from surrolab.core.adaptive.aims import Aim
from surrolab.core.adaptive.terrain import Terrain
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import blaming
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.numerics.threads import blas
from surrolab.core.options import Chosen, Options, option, seed_option
from surrolab.core.runs.table import Table

_CANDIDATES = 2000
_APART = 0.2  # of each input's range, shared among the runs of a batch


class SuggestionOptions(Options):
    aim: Chosen[Aim] = option("everywhere", "Aim", "What the next runs are for.")
    runs: int = option(
        4, "Runs at a time", "Fewer learn more from each other; more can run at once.", ge=1, le=500
    )
    seed: int = seed_option()


@dataclass(frozen=True)
class Suggestion:
    runs: Table
    finding: str


def suggest(
    options: SuggestionOptions, model: Surrogate, space: Space, handle: Handle
) -> Suggestion:
    terrain = Terrain(model, space, options.seed, handle)
    handle.begin("Choosing the next runs", 0)
    rows = next_rows(options.aim, terrain, options.runs)
    if not len(rows):
        raise InputError("Every point that the study allows has been run.")
    notices = [f"Only {len(rows):,} points are left to run."] * (len(rows) < options.runs)
    if failed := len(terrain.failed):
        notices.append(f"They keep away from the {wording.count(failed, 'run')} that failed.")
    return Suggestion(Table.of(space.table(rows), notices), options.aim.purpose(terrain))


def next_rows(aim: Aim, terrain: Terrain, count: int) -> Array:
    """Fewer, if the study allows no more."""
    with blas(), blaming():
        rows = terrain.rounded(aim.candidates(terrain, max(_CANDIDATES, 10 * count)))
        x = np.vstack([terrain.x(rows), terrain.failed])
        safety, is_open = terrain.safety(x), terrain.is_new(x)
        is_safe = safety > 0.5
        gain, chosen = aim.gain(terrain, x, safety), list[int]()
        is_apart, reach = is_open.copy(), np.ptp(terrain.x(terrain.sample), axis=0) * _APART / count
        for row in range(len(rows), len(x)):  # nothing more can be learnt where a run has failed
            gain.take(row)
        while len(chosen) < count and is_open.any():
            terrain.handle.check()
            choices = (is_open & is_safe & is_apart, is_open & is_safe, is_open)
            offered = next(each for each in choices if each.any())
            chosen.append(best := int(np.where(offered, gain.values() * safety, -1).argmax()))
            gain.take(best)
            is_open[best] = False
            # Runs that are made together should not all stand or fall with one guess.
            is_apart &= (np.abs(x - x[best]) > reach).any(axis=1)
    return rows[chosen]
