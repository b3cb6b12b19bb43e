"""The Python API for projects and for handing a study over."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.errors import InputError, warn
from surrolab.core.export import files
from surrolab.core.handle import Handle
from surrolab.core.model.estimator import Estimator, as_estimator
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.project import Project
from surrolab.core.report.dossier import Dossier
from surrolab.core.report.sections import write_report
from surrolab.core.runs import columns
from surrolab.core.runs.formula import completed
from surrolab.core.runs.roles import without_unmade
from surrolab.core.runs.table import Table

File = str | os.PathLike[str]


def save_model(model: Estimator, project: File, name: str | None = None) -> None:
    """Add a fitted model and its runs to a project, for the window and the commands to use."""
    surrogate = as_estimator(model).fitted()
    runs = surrogate.runs
    table = columns.decode(runs.x, {each.name: each.levels for each in runs.inputs})
    if clash := set(runs.outputs) & set(table.columns):
        raise InputError(f"'{clash.pop()}' names both an input and an output. Rename one.")
    variances = (
        [] if runs.variances is None else [f"noise variance of {each}" for each in runs.outputs]
    )
    values = runs.values if runs.variances is None else np.hstack([runs.values, runs.variances])
    table = table.join(pd.DataFrame(values, columns=[*runs.outputs, *variances]))
    if fidelity := wording.unused("fidelity", table.columns) * (runs.fidelity is not None):
        table = table.assign(**{fidelity: runs.fidelity})
    step = FitStep(
        fidelity=fidelity,
        outputs=runs.outputs,
        inputs=tuple(runs.input_names),
        categorical=tuple(each.name for each in runs.inputs if each.levels),
        model=surrogate.recipe,
        variances=tuple(variances),
    )
    with Project(project, create=True) as opened, opened.transaction():
        reads = {"table": opened.add_file("Python", Table.of(table))}
        lacking = opened.missing_plugins()
        opened.add(step, reads, surrogate, name)
        if opened.missing_plugins() != lacking:
            raise InputError("A project can only keep a model whose plugins are installed.")


def load_model(project: File, name: str | None = None) -> Estimator:
    """A project's latest model, or the one of that name, ready to predict."""
    with Project(project) as opened:
        warn(opened.missing_plugins())
        model = opened.model(name)
        warn(opened.staleness(model))
        return Estimator.wrapping(opened.result(model.id))


def load_table(project: File, name: str | None = None) -> pd.DataFrame:
    """A project's table with its edits: that of this name, or else that of its latest model."""
    with Project(project) as opened:
        id = opened.table(name).id
        frame = without_unmade(opened.result(id)).kept.copy()
        for step in opened.steps.values():  # new cases get the columns that their model derives
            if step.origin and id in (step.reads.get("test"), step.reads.get("cases")):
                frame = completed(frame, opened.result(step.reads["model"]).runs.formulas)
        return frame


def report(
    project: File, path: File, name: str | None = None, *, handle: Handle | None = None
) -> None:
    """Write one HTML file about a project's latest model, or the one of that name."""
    with Project(project) as opened:
        warn(opened.missing_plugins())
        dossier = Dossier.named(opened, name)
    write_report(dossier, Path(path), handle or Handle())


def export(model: Estimator, path: File) -> None:
    """Write a fitted model as a .py file that needs only numpy, or a .c file for libm alone."""
    files.write_model(as_estimator(model).fitted(), Path(path))


def export_script(project: File, path: File) -> None:
    """Write a Python script that repeats the steps of a project."""
    with Project(project) as opened:
        warn(files.write_script(opened, Path(path)))
