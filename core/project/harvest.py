"""From a simulator's runs to the project's table of them, with a model that is ready to fit."""

from collections import Counter
from collections.abc import Sequence
from numbers import Real

import pandas as pd

from surrolab.core.inputs.space import Space
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.project import Project
from surrolab.core.project.steps import SensitivityStep, TableStep, ValidationStep
from surrolab.core.runs import columns
from surrolab.core.runs.fidelities import names_fidelities
from surrolab.core.runs.table import Table, Units
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.results import Results


def own_table(project: Project, version: str) -> int | None:
    """The newest that holds runs of this version of the simulator."""
    tables = (id for id, step in project.steps.items() if step.kind == "table")
    return max((id for id in tables if project.options(id).version == version), default=None)


def merged(earlier: Table | None, new: Table, space: Space, *, replaces: bool = True) -> Table:
    """Rows keep their places, as edits go by those. A run that is there already is not added."""
    if earlier is None:
        return new
    before, after = earlier.frame, new.frame
    names = columns.pair(list(before.columns), list(after.columns))
    after = after.rename(
        columns={e: own for own, e in zip(before.columns, names, strict=True) if e}
    )
    places = {point: row for row, point in enumerate(_points(before, space))}
    rows = [places.setdefault(point, len(places)) for point in _points(after, space)]
    both = pd.concat([before, after.set_axis(rows)])
    both = both[~both.index.duplicated(keep="last" if replaces else "first")].sort_index()
    gone = [name for name in before.columns if name not in after and both[name].isna().all()]
    both = both.drop(columns=gone).infer_objects()
    both.attrs["units"] = Units(e for e in (earlier.units | new.units).items() if e[0] in both)
    return Table.of(both)


def _points(table: pd.DataFrame, space: Space) -> list[tuple[object, ...]]:
    """What tells each run from the others: its inputs, and which replicate it is."""
    seen, points = Counter[tuple[object, ...]](), []
    for row in table[columns.find(space.varied, list(table.columns))].itertuples(index=False):
        point = tuple(repr(float(e)) if isinstance(e, Real) else columns.key(str(e)) for e in row)
        seen[point] += 1
        points.append((*point, seen[point]))
    return points


def made_runs(results: Results) -> Table:
    frame = results.frame[results.is_made].reset_index(drop=True)
    return Table.of(frame)


def usual_fit(results: Results, space: Space, earlier: FitStep, known: Sequence[str]) -> FitStep:
    """The `earlier` choices stand. Outputs that are not among the `known` columns join them."""
    found = list(results.outputs.columns)
    taken = set(known) if earlier.outputs else set()
    outputs = (*earlier.outputs, *(name for name in found if name not in taken))
    levels = [name for name in space.varied if space.inputs[name].is_categorical]
    roles: dict[str, object] = {}
    if not earlier.inputs:
        grids = (name for name in levels if names_fidelities(name, space.inputs[name].labels))
        roles = {"inputs": tuple(space.varied), "categorical": tuple(levels)}
        roles["fidelity"] = earlier.fidelity or next(grids, "")
    return earlier.model_copy(update={"outputs": tuple(dict.fromkeys(outputs)), **roles})


def keep_results(
    project: Project, kit: Kit, results: Results, inputs: int, base: int | None = None
) -> int | None:
    """Gives the table. `base` is one of other runs that these continue.

    A table that a design has been fitted around is left as it is, and gets a successor.
    """
    own = own_table(project, kit.version)
    if not (results.is_ok.any() or (own and results.is_made.any())):
        return own
    base = base if base and not project.options(base).version else None  # or it is another's
    earlier = project.stored(own) if own else None
    if base:
        brought = project.result(base)
        rows = brought.kept.drop(columns=list(brought.formulas)).reset_index(drop=True)
        earlier = merged(earlier, Table.of(rows), kit.space, replaces=False)
    table = merged(earlier, made_runs(results), kit.space)
    if (
        own
        and (stored := project.stored(own)).frame.equals(table.frame)
        and stored.units == table.units
    ):
        return own

    known = project.stored(own or base).names if own or base else []  # type: ignore[arg-type]
    is_read = any(step.reads.get("existing") == own for step in project.steps.values())
    with project.transaction():
        if own and not is_read:
            project.refill(own, table)
            for step in list(project.steps.values()):
                if step.reads.get("table") == own:
                    fit = usual_fit(results, kit.space, project.options(step.id), known)
                    project.edit(step.id, _within(fit, project.result(own)), step.reads)
            return own
        former = project.latest("model", table=own or base or 0)
        fit = usual_fit(
            results, kit.space, project.options(former.id) if former else FitStep(), known
        )
        edits = project.options(own) if own else TableStep(source="runs", version=kit.version)
        if base and not own:
            edits = edits.model_copy(update={"derive": project.options(base).derive})
        new = project.add(edits, result=table, name="runs")
        add_model(
            project, new, _within(fit, project.result(new)), inputs, former.id if former else None
        )
        return new


def _within(fit: FitStep, table: Table) -> FitStep:
    wanted = [*fit.outputs, *(fit.inputs or ())]
    for name, column in zip(wanted, columns.pair(wanted, table.names), strict=True):
        fit = fit if column else fit.without(name)
    return fit


def add_model(project: Project, table: int, fit: FitStep, inputs: int, former: int | None) -> int:
    """With an analysis under the laws of the `inputs`, of the kind that the `former` model had."""
    before = project.latest("sensitivity", model=former or 0)
    model = project.add(fit, {"table": table})
    validation = project.add(ValidationStep(), {"model": model})
    analysis = project.options(before.id) if before else SensitivityStep()
    project.add(analysis, {"model": model, "study": inputs, "validation": validation})
    return model
