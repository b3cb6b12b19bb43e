"""The inputs at which a model best meets a goal, within limits."""

from functools import partial

import numpy as np

from surrolab.core.analysis.doubt import Trust
from surrolab.core.analysis.exploring import Explorer, pairs_of
from surrolab.core.analysis.failures import failure_chances
from surrolab.core.analysis.limits import Goal, Limit, Limits
from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.model.fitting import for_each
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation
from surrolab.core.options import Options, option
from surrolab.core.runs.table import Table

_STARTS, _ROUNDS, _TRIED = 4, 60, 9


class GoalOptions(Options):
    goal: str = option(
        "", "Goal", "As in min head, max flow, or head = 3.5.", unset="min, max or = of an output"
    )
    limits: Limits = option(
        (), "Limits", "That the outputs must keep to, as in flow < 2, head > 0.", unset="none"
    )


def optimum(
    explorer: Explorer, options: GoalOptions, validation: Validation | None, handle: Handle
) -> Table:
    point, notices = best(explorer, options, handle)
    doubts = Trust.of(explorer.surrogate, validation).notices("figures")
    return Table.of(explorer.described(point), [*doubts, *notices])


def best(explorer: Explorer, options: GoalOptions, handle: Handle) -> tuple[Array, list[str]]:
    """From the best of a sample, moving one or two inputs at a time, ever less far."""
    aim, region = _Aim(explorer.surrogate, options), explorer.region
    handle.begin("Searching", _STARTS)
    starts = region.sample[np.lexsort(aim.losses(region.sample)[::-1])[:_STARTS]]
    descend = partial(_descend, explorer, aim=aim, handle=handle)
    found = for_each(descend, list(starts), explorer.surrogate.runs, handle)
    losses = aim.losses(points := np.array(found))
    first = np.lexsort(losses[::-1])[0]
    return points[first], [
        *aim.shortfalls(points[first]),
        *explorer.cautions(points[first]),
        *_near_failures(explorer, points[first]),
    ]


def _near_failures(explorer: Explorer, point: Array) -> list[str]:
    runs = explorer.surrogate.runs
    chances = (failure_chances(runs, at, point[None], 0) for at in runs.telling(1))
    is_near = any(each is not None and each[0] > 0.5 for each in chances)
    return ["Runs have failed around this point, so it may fail too."] * is_near


def _descend(explorer: Explorer, point: Array, aim: "_Aim", handle: Handle) -> Array:
    """A broken limit only costs, ever more, so that the search can slide along it."""
    region, rng = explorer.region, np.random.default_rng(0)
    reach, cost, kept = 1.0, np.inf, point  # the best so far that keeps to the limits

    def steps(at: int) -> Array:
        half = reach * (region.high[at] - region.low[at]) * rng.uniform(0.5, 1.5)
        return region.steps(at, _TRIED, (point[at] - half, point[at] + half))

    for _ in range(_ROUNDS):
        before = cost
        for at in region.free:
            handle.check()
            x, is_allowed = region.moved(point[None], at, steps(at))
            if (other := rng.choice(region.free)) != at:  # together, they can follow a limit
                both = region.moved_both(point, (at, other), pairs_of(steps(at), steps(other)))
                x, is_allowed = np.vstack([x, both[0]]), np.append(is_allowed, both[1])
            x = np.vstack([kept, point, x[is_allowed]])
            broken, missed = aim.losses(x)
            costs = missed + broken**2 / reach
            kept, point, cost = (
                x[np.lexsort([missed, broken])[0]],
                x[costs.argmin()],
                costs.min(),
            )
        reach *= 0.4 if before - cost < 1e-3 * reach else 0.8
        if reach < 1e-5:
            break
    return kept


class _Aim:
    def __init__(self, surrogate: Surrogate, options: GoalOptions) -> None:
        outputs = surrogate.runs.outputs
        self._limits = [Limit.parse(each, outputs) for each in options.limits]
        self._output, self._sign, self._target = Goal.parse(options.goal, outputs)
        needed = {self._output, *(each.output for each in self._limits)}
        self._models = {at: surrogate.only([at]) for at in needed}
        self._units = {at: float(surrogate.runs.sample(at).y.std()) or 1.0 for at in needed}

    def losses(self, x: Array) -> Array:
        """Two lines: by how much the limits are broken, and then how far the goal is missed."""
        y = {at: model.mean(x)[:, 0] for at, model in self._models.items()}
        broken, own = np.zeros(len(x)), y[self._output]
        for limit in self._limits:
            beyond = (y[limit.output] - limit.value) * (-1 if limit.is_upper else 1)
            broken += beyond.clip(0) / self._units[limit.output]
        missed = self._sign * own if self._target is None else np.abs(own - self._target)
        return np.array([broken, missed / self._units[self._output]])

    def shortfalls(self, point: Array) -> list[str]:
        broken, missed = self.losses(point[None])[:, 0]
        notices = ["No inputs were found that keep to all the limits."] * bool(broken > 1e-6)
        if self._target is not None and missed > 1e-3:
            notices.append(
                f"The model does not reach {self._target:g}; this is as near as it gets."
            )
        model = self._models[self._output]
        seen, found = model.runs.sample(0).y, model.mean(point[None])[0, 0]
        if not seen.min() <= found <= seen.max():
            notices.append(f"No run has had such a {model.runs.outputs[0]}: confirm it with one.")
        return notices
