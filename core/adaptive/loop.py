"""Run, fit again and repeat, until the budget is spent or the aim is reached."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from surrolab.core import wording
from surrolab.core.adaptive.aims import Standing
from surrolab.core.adaptive.suggestion import SuggestionOptions, next_rows
from surrolab.core.adaptive.terrain import Rounding, Terrain
from surrolab.core.design.planning import DesignOptions, make_plan
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.options import option
from surrolab.core.runs.table import Table


class LoopOptions(SuggestionOptions):
    budget: int | None = option(
        None,
        "Budget",
        "A loop stops at so many runs in all, with those that exist and those that fail.",
        unset="none yet",
        ge=3,
        le=10_000,
    )


class Round(NamedTuple):
    runs: int
    standing: Standing
    model: Surrogate
    ending: str  # why it is the last one


def first_runs(space: Space, budget: int) -> int:
    """Enough for a model that can guide, and no more than half the budget."""
    levels = [len(space.inputs[name].levels) for name in space.varied]
    wanted = max(3 * len(levels) + 4, 2 * max(levels, default=0))
    return max(min(wanted, budget // 2), 3)


def rounds(
    options: LoopOptions,
    space: Space,
    table: Table | None,
    extend: Callable[[pd.DataFrame], Table],
    fit: Callable[[Table], Surrogate],
    rounded: Rounding,
    handle: Handle,
) -> Iterator[Round]:
    """`extend` makes some runs, and gives the table with all that there are now."""
    if (budget := options.budget) is None:
        raise InputError("Give a budget: the number of runs, in all, at which the loop stops.")
    if table is None or len(table.frame) < first_runs(space, budget):
        wanted = first_runs(space, budget) - (len(table.frame) if table else 0)
        design = DesignOptions(runs=wanted, seed=options.seed)
        table = extend(make_plan(design, space, table, None, handle).runs.frame)
    before = -1
    while True:
        model, made = fit(table), len(table.frame)
        terrain = Terrain(model, space, options.seed, handle, rounded)
        handle.begin("Choosing the next runs", 0)
        standing, ending = options.aim.standing(terrain), ""
        if standing.is_reached:
            ending = f"The aim is reached with {wording.count(made, 'run')}."
        elif made >= budget:
            ending = f"The budget of {budget:,} runs is spent."
        elif made == before or not len(
            rows := next_rows(options.aim, terrain, min(options.runs, budget - made))
        ):
            ending = "No new point is left to run."
        yield Round(made, standing, model, ending)
        if ending:
            return
        before, table = made, extend(space.table(rows))


def history(done: list[Round]) -> pd.DataFrame:
    """A row for each round."""
    name = done[0].standing.measure
    rows = [(each.runs, each.standing.value, *each.standing[-2:]) for each in done]
    table = pd.DataFrame(rows, columns=["runs", name, f"{name}_low", f"{name}_high"])
    return table.drop(columns=[each for each in table.columns[2:] if table[each].isna().all()])
