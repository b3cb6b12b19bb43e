"""From a study, and maybe runs that exist, to a plan."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.design import crowding, filling
from surrolab.core.design.method import Brief, Method, Picks
from surrolab.core.design.optimal import Optimal
from surrolab.core.design.plan import SHARES, Plan
from surrolab.core.design.trajectories import MorrisDesign
from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import blaming
from surrolab.core.handle import Handle
from surrolab.core.inputs.given import Given, held_against, suggested_by
from surrolab.core.inputs.space import Space
from surrolab.core.numerics.threads import blas
from surrolab.core.options import Chosen, Options, option, seed_option
from surrolab.core.runs.columns import first_alike, key, match
from surrolab.core.runs.table import Table

METHODS: Mapping[str, Any] = {
    each.name: each
    for each in (
        filling.MaxPro,
        filling.Maximin,
        filling.Latin,
        Optimal,
        filling.Sobol,
        filling.Random,
        filling.Factorial,
        MorrisDesign,
    )
}
_MOST_MEASURED = 2000  # runs, whose pairs are all looked at
_PROBES = 200  # candidates, whose nearest run is looked for


class DesignOptions(Options):
    runs: int | None = option(
        None,
        "Runs",
        "How many new ones. If not given, a number is suggested. With 0, the existing runs are "
        "only evaluated.",
        ge=0,
        le=1_000_000,
    )
    method: Chosen[Method] = option("maxpro", "Kind", "The kind of design.")
    candidates: int | None = option(
        None, "Candidates", "Points to draw from the study, to choose among.", ge=1, le=1_000_000
    )
    effort: float = option(
        1.0, "Effort", "Search so many times as long.", expert=True, ge=0.1, le=1000
    )
    seed: int = seed_option()


def make_plan(
    options: DesignOptions,
    space: Space | None,
    existing: Table | None,
    candidates: Table | None,
    handle: Handle,
) -> Plan:
    """Without a `space`, the columns of the `candidates` are the inputs."""
    notices: list[str] = []
    if space is None:
        assert candidates is not None
        space, notices = suggested_by(candidates)
    if not space.varied:
        raise InputError("No input varies, so there is nothing to design.")
    if options.runs == 0 and existing is None:
        raise InputError("With 0 runs, give the existing ones to evaluate.")
    made = np.empty((0, len(space.inputs))) if existing is None else _made(space, existing, notices)
    own = None if candidates is None else _own(space, candidates, notices)

    brief = Brief(
        space=space,
        runs=options.runs,
        made=made,
        own=None if own is None else own.x,
        candidates=options.candidates,
        effort=options.effort,
        seed=options.seed,
        rng=np.random.default_rng(options.seed),
        notices=notices,
    )
    handle.begin("Drawing the candidates", 0)
    with blas(), blaming():
        picks = options.method.pick(brief, handle)
    runs, pool = space.table(picks.runs), space.table(picks.candidates)
    if options.runs is None:
        notices.append(f"No number of runs was given, and {len(runs):,} are suggested.")
    notices += _absent_levels(space, np.vstack([made, picks.runs]))
    correlations = space.achieved(pool).rename(columns={"achieved": "candidates"})
    correlations["design"] = space.achieved(space.table(np.vstack([made, picks.runs])))["achieved"]
    if own and candidates:
        runs = _as_given(space, runs, picks.runs, own, candidates)
    return Plan(
        options.method.title,
        Table.of(runs),
        Table.of(space.table(made)),
        Table.of(pool),
        tuple(space.varied),
        tuple(name for name in space.varied if space.inputs[name].is_categorical),
        tuple(space.logarithmic),
        Table.of(correlations),
        *_spread(space, made, picks),
        picks.appraisal,
        tuple(notices),
    )


def _made(space: Space, existing: Table, notices: list[str]) -> Array:
    given = held_against(space, existing, "the existing runs")
    notices += given.notices
    if len(outside := given.rows[~given.obeys]):
        notices.append(f"Existing runs that break the study, but count: {wording.rows(outside)}.")
    return given.x


def _own(space: Space, candidates: Table, notices: list[str]) -> Given:
    x, rows, obeys, gaps = held_against(space, candidates, "the candidates")
    if not obeys.any():
        raise InputError("None of the candidates lies within the study's bounds and rules.")
    notices += gaps
    if not obeys.all():
        notices.append(
            f"Left out, as they break the study: candidate {wording.rows(rows[~obeys])}."
        )
    return Given(x[obeys], rows[obeys], obeys[obeys], gaps)


def _as_given(space: Space, runs: pd.DataFrame, x: Array, own: Given, table: Table) -> pd.DataFrame:
    """A candidate that is chosen keeps its shares as written, its label, and whatever else."""
    rows = own.rows[first_alike(np.vstack([own.x, x]))[len(own.x) :]]
    given = table.frame.iloc[rows].reset_index(drop=True)
    for name in (name for mixture in space.mixtures for name in mixture):
        if column := match(name, table.names):
            runs[name] = given[column]
    inputs = set(map(key, runs.columns))
    both = given[[name for name in table.names if key(name) not in inputs]].join(runs)
    both.attrs["units"] = table.units | runs.attrs["units"]
    return both


def _absent_levels(space: Space, x: Array) -> list[str]:
    absent = [
        f"{name}={level}"
        for name, each in space.inputs.items()
        if each.is_categorical
        for level in np.delete(each.labels, x[:, space.position[name]].astype(int))
    ]
    return [f"No run has {wording.listing(absent)}, so no model can predict it."] * bool(absent)


def _spread(space: Space, made: Array, picks: Picks) -> tuple[dict[str, float], Array]:
    if not 1 < len(made) + len(picks.runs) <= _MOST_MEASURED:
        return {}, np.empty(0)
    cube = crowding.Cube(space)
    places = cube.places(np.vstack([made, picks.runs]))
    measures = {
        "smallest_distance": crowding.smallest_distance(cube, places),
        "discrepancy": crowding.discrepancy(cube, places),
    }
    probes = picks.candidates[:: len(picks.candidates) // _PROBES + 1]
    nearest = np.sqrt(cube.squared_distances(cube.places(probes), places).min(axis=1))
    nearest = nearest[nearest > 0]  # the others are runs
    return measures, np.quantile(nearest, SHARES) if len(nearest) else nearest
