"""Predictions for a table of new cases."""

from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.handle import Handle
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.numerics.threads import slices
from surrolab.core.options import Options, option, seed_option
from surrolab.core.runs.table import Table

OUTSIDE = "outside"
_BETWEEN_CHECKS = 10_000_000  # correlations; a tenth of a second or so


class PredictionOptions(Options):
    level: float = option(
        0.95, "Level", "The probability that an interval holds a new run.", gt=0, lt=1
    )
    paths: int = option(
        0,
        "Random paths",
        "Also add this many functions that the model finds plausible.",
        expert=True,
        ge=0,
        le=1000,
    )
    unconditional: bool = option(
        False,
        "Unconditional paths",
        "Let the paths ignore the runs, and share only their trend and texture.",
        expert=True,
    )
    seed: int = seed_option()


def predict_table(
    surrogate: Surrogate, cases: pd.DataFrame, options: PredictionOptions, handle: Handle
) -> Table:
    """The cases, with A, A_low and A_high for each output A, and the inputs that lie outside."""
    runs, x = surrogate.runs, surrogate.encode(cases)
    batches = slices(len(x), _BETWEEN_CHECKS // surrogate.cost)
    forecasts = np.empty((4, len(x), len(runs.outputs)))
    handle.begin("Predicting", len(batches))
    for rows in batches:
        forecasts[:, rows] = surrogate.forecast(x[rows], options.level)
        handle.advance()
    mean, _, low, high = forecasts
    paths = np.empty((len(x), 0, len(runs.outputs)))
    if options.paths:
        conditional = not options.unconditional
        paths = surrogate.paths(x, options.paths, options.seed, handle, conditional=conditional)

    added: dict[str, Any] = {}
    for at, name in enumerate(runs.outputs):
        added |= {name: mean[:, at], f"{name}_low": low[:, at], f"{name}_high": high[:, at]}
        added |= {f"{name}_path{n}": path for n, path in enumerate(paths[:, :, at].T, start=1)}
    outside, flags = surrogate.outside(x), np.full(len(x), "", dtype=object)
    for row in np.flatnonzero(outside.any(axis=1)):
        flags[row] = ", ".join(runs.inputs[at].name for at in np.flatnonzero(outside[row]))
    added[OUTSIDE] = flags

    notices = surrogate.cautions(x)
    if renamed := _make_room(list(cases.columns), list(added)):
        kept = wording.listing(renamed.values(), most=3)
        notices.append(f"Columns of the table that would be overwritten are kept as {kept}.")
    table = pd.concat([cases.rename(columns=renamed), pd.DataFrame(added, cases.index)], axis=1)
    return Table.of(table, notices)


def predicted_outputs(table: pd.DataFrame) -> list[str]:
    """The outputs in a table that `predict_table` made."""
    names = list(table.columns)
    triples = zip(names, names[1:], names[2:], strict=False)
    return [name for name, *bounds in triples if bounds == [f"{name}_low", f"{name}_high"]]


def _make_room(present: list[str], added: list[str]) -> dict[str, str]:
    renamed: dict[str, str] = {}
    taken = {*present, *added}
    for name in filter(set(added).__contains__, present):
        free = name
        while free in taken:
            free += "_given"
        renamed[name] = free
        taken.add(free)
    return renamed
