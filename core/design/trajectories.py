"""Morris's trajectories, for his screening on a model or on the simulator itself."""

from typing import Any, ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.design.method import Brief, Method, Picks
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs import sampling
from surrolab.core.options import option

OUTER = 0.025  # the share of a law that lies beyond the outer steps, where it has no bound
_USUAL = 20
_TRIES = 200  # for each trajectory that is wanted


def steps_option() -> Any:
    return option(
        4,
        "Steps",
        "The values of each input in a trajectory.",
        expert=True,
        ge=2,
        le=100,
        multiple_of=2,
    )


def trajectories(count: int, inputs: int, steps: int, rng: np.random.Generator) -> Array:
    """Trajectories × points × inputs, from 0 to 1. Each input moves once, by half of the steps."""
    start = rng.integers(steps, size=(count, 1, inputs))
    turns = rng.permuted(np.tile(np.arange(inputs), (count, 1, 1)), axis=2)
    has_moved = np.arange(inputs + 1)[:, None] > turns
    return (start + has_moved * (steps // 2)) % steps / (steps - 1)


class MorrisDesign(Method):
    """For screening many inputs with few runs and no model: one input moves at a time."""

    name: ClassVar[str] = "morris"
    title: ClassVar[str] = "A Morris design"

    steps: int = steps_option()

    def pick(self, brief: Brief, handle: Handle) -> Picks:
        space, length = brief.space, len(brief.space.varied) + 1
        if space.mixtures or space.correlations or brief.own is not None:
            raise InputError(
                "One input cannot move alone in a mixture, a correlation or a table of candidates. "
                "Choose another design, and screen a model of its runs."
            )
        if not (count := _USUAL if brief.runs is None else brief.runs // length) >= 2:
            raise InputError(f"A Morris design of these inputs takes at least {2 * length} runs.")
        rng, found = np.random.default_rng([brief.seed, len(brief.made)]), list[Array]()
        for _ in range(_TRIES):
            handle.check()
            x = self._walked(brief, count, rng)
            found += list(
                x[
                    sampling.is_feasible(space, x.reshape(-1, x.shape[2]))
                    .reshape(count, -1)
                    .all(axis=1)
                ]
            )
            if len(found) >= count:
                runs = np.vstack(found[:count])
                brief.notices.append(
                    f"These are {count} trajectories of {length} runs. Keep their order."
                )
                return Picks(runs, runs[:0])
        raise InputError("Too few trajectories obey the constraints. Choose another design.")

    def _walked(self, brief: Brief, count: int, rng: np.random.Generator) -> Array:
        space = brief.space
        u = trajectories(count, len(space.varied), self.steps, rng)
        x = np.tile(sampling.draw(space.changed(constraints=()), 1, rng), (*u.shape[:2], 1))
        for name, places in zip(space.varied, np.moveaxis(u, 2, 0), strict=True):
            each = space.inputs[name]
            if each.levels:  # any two levels, and not only those that lie half of them apart
                start = rng.integers(len(each.levels), size=(count, 1))
                jump = rng.integers(1, len(each.levels), size=(count, 1))
                values = (start + jump * (places != places[:, :1])) % len(each.levels)
            elif np.isfinite(each.bounds).all():
                values = np.where(
                    places == 1, each.bounds[1], each.quantiles(places.clip(max=1 - 1e-12))
                )
            else:
                values = each.quantiles(OUTER + places * (1 - 2 * OUTER))
            x[..., space.position[name]] = values
        return x
