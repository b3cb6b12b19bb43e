"""The functions of the Python API: thin fronts on the steps that the window and commands run."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core.analysis import components as latent
from surrolab.core.analysis import term_findings
from surrolab.core.analysis.choices import choice_table
from surrolab.core.analysis.sensitivity import of_function
from surrolab.core.errors import InputError, warn
from surrolab.core.extension import TermIndex
from surrolab.core.handle import Handle
from surrolab.core.inputs.findings import Finding, look_over
from surrolab.core.inputs.study_file import as_space
from surrolab.core.model import validation
from surrolab.core.model.comparison import trial
from surrolab.core.model.estimator import Estimator, OutputShape
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.model.predictor import Recipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.options import whole_number
from surrolab.core.project.project import Project
from surrolab.core.project.steps import (
    ComparisonStep,
    FitStep,
    ParametersStep,
    SensitivityStep,
    SuspectsStep,
)
from surrolab.core.runs import columns
from surrolab.core.runs.runs import Runs
from surrolab.core.runs.table import Table


@dataclass(frozen=True)
class Check:
    """Scores on unseen runs. With a table of outputs, each score is a Series by output."""

    q2: Any
    rmse: Any
    coverage: Any  # of the 95% intervals
    verdict: Any
    predictions: Any = field(repr=False)  # shaped like y, and NaN where a run was left out
    low: Any = field(repr=False)
    high: Any = field(repr=False)
    scores: pd.DataFrame = field(repr=False)


@dataclass(frozen=True)
class Compared:
    scores: pd.DataFrame  # a row for each output and model
    learning: pd.DataFrame  # of each output's best model, against the number of runs
    verdicts: dict[str, str]  # by output


@dataclass(frozen=True)
class Inside:
    """Of a PLS model. Each table has a column `output`."""

    equations: dict[str, str]  # in the user's units; splines have none
    table: pd.DataFrame  # R² and the criteria, by component
    scores: pd.DataFrame = field(repr=False)
    loadings: pd.DataFrame = field(repr=False)  # with the weights and standardised coefficients
    curves: pd.DataFrame = field(repr=False)  # what each input does by itself


def validate(
    model: Estimator,
    X: Any,
    y: Any,
    folds: Any = 6,
    *,
    test: tuple[Any, Any] | None = None,
    noise_variance: Any = None,
    seed: int = 0,
    handle: Handle | None = None,
) -> Check:
    """Score a model on runs that it has not seen. The model itself is left as it is.

    `folds` is a count or a label for each row, and everything is refitted without each fold; or
    "loo", for leave-one-out with no refit. With `test=(X, y)`, those runs are predicted instead.
    """
    recipe, handle = _estimator(model).recipe(), handle or Handle()
    runs = Runs.of(X, y, noise_variance, with_gaps=recipe.takes_gaps)
    whole_number("seed", seed, 0)
    if test is not None:
        if not (isinstance(test, tuple | list) and len(test) == 2):
            raise InputError("test: give the inputs and the outputs, as (X_test, y_test).")
        surrogate, X = Surrogate.fit(recipe, runs, handle), test[0]
        result, notices = validation.on_test_runs(surrogate, *test), surrogate.notices
    elif isinstance(folds, str) and folds == "loo":
        surrogate = Surrogate.fit(recipe, runs, handle)
        result, notices = validation.quickly(surrogate, seed, handle), surrogate.notices
    else:
        result, notices = validation.by_folds(recipe, runs, folds, seed, handle)
        notices = [*runs.notices, *notices]
    warn([*notices, *result.notices])

    shape, scores = OutputShape(y), result.scores()
    by_output = scores.set_index("output")
    q2, rmse, coverage, verdict = (
        by_output[name].item() if shape.is_vector else by_output[name]
        for name in ("q2", "rmse", "coverage", "verdict")
    )
    mean, _, low, high = (shape.give(part, runs.outputs, X) for part in result.forecasts)
    return Check(q2, rmse, coverage, verdict, mean, low, high, scores)


def compare(
    X: Any,
    y: Any,
    models: Any = None,
    folds: Any = 6,
    *,
    learning_curve: bool = True,
    seed: int = 0,
    handle: Handle | None = None,
) -> Compared:
    """Score models on the same folds: by default linear, pls, boosting, kriging and auto.

    `models` is a list of names or of models, or a dict that gives each a label of your own.
    """
    options = ComparisonStep.parse({"learning_curve": learning_curve, "seed": seed})
    if isinstance(models, Mapping):
        recipes = {str(label): _recipe(each) for label, each in models.items()}
    else:
        given = models if isinstance(models, list | tuple | None) else [models]
        recipes = trial.labelled(options.recipes() if given is None else list(map(_recipe, given)))
    runs = Runs.of(X, y, with_gaps=all(each.takes_gaps for each in recipes.values()))
    result = trial.compare(recipes, runs, folds, options, handle or Handle())
    warn([*runs.notices, *result.notices])
    return Compared(result.scores, result.learning, result.verdicts())


def suspects(model: Estimator, *, handle: Handle | None = None) -> pd.DataFrame:
    """The runs that disagree with all the others, with the evidence. Row 1 is the first run."""
    return _shown(SuspectsStep().run(handle or Handle(), _estimator(model).fitted()))


def choices(model: Estimator) -> pd.DataFrame:
    """What Auto tried, with the weights; or the course of a selection of inputs or terms."""
    return choice_table(_estimator(model).fitted())


def components(model: Estimator) -> Inside:
    """The components of a fitted PLS model, its equation, and each input's curve."""
    surrogate = _estimator(model).fitted()
    if not isinstance(surrogate.recipe, PLSRecipe):
        raise InputError(f"Only a PLS model has components, and this is {surrogate.recipe.name}.")
    tables = (latent.by_component, latent.scores, latent.loadings, latent.curves)
    return Inside(latent.equations(surrogate), *(latent.of_all(surrogate, e) for e in tables))


def sensitivity(
    model: Any,
    space: Any = None,
    method: Any = "sobol",
    *,
    ties: str = "group",
    by: str = "term",
    handle: Handle | None = None,
    **options: Any,
) -> pd.DataFrame:
    """One row for each output and input, or group of tied inputs, the most important first.

    `model` is a fitted model, or a quick function from a DataFrame of inputs to outputs. Without
    `space`, the inputs follow the model's runs. `options` go to the method: `samples`, `seed`.
    With "si-vip" a row is a term of a PLS model, unless it is asked for `by` "input" or "pair".
    """
    chosen = {"name": method, **options} if options else method
    step = SensitivityStep.parse({"method": chosen, "ties": ties})
    study, handle = None if space is None else as_space(space), handle or Handle()
    if isinstance(model, pd.DataFrame | np.ndarray):
        raise InputError(
            f"The {step.method.name} method needs runs in pairs that it chooses itself, which an "
            "ordinary table does not have. Fit a model to the table, and analyse the model."
        )
    if not callable(model):
        found = _shown(step.run(handle, _estimator(model).fitted(), study))
        if study and isinstance(step.method, TermIndex):
            warn([f"{step.method.name} describes the model's own runs, so the space is not used."])
        return term_findings.at_level(found, by) if term_findings.is_of_terms(found) else found
    if study is None:
        raise InputError("A function needs a space, to say which inputs it takes.")
    return _shown(of_function(model, study, step.method, handle))


def parameters(model: Estimator, information: str = "fisher") -> pd.DataFrame:
    """The coefficients, the length scales and the noise, with 95% intervals where they have any."""
    step = ParametersStep.parse({"information": information})
    return _shown(step.run(Handle(), _estimator(model).fitted()))


def findings(table: pd.DataFrame, outputs: Any = (), inputs: Any = None) -> pd.DataFrame:
    """What is worth knowing about a table of runs: gaps, constants, repeats, ties and skew."""
    runs = Table.of(table)
    roles = FitStep.parse({"outputs": outputs, "inputs": inputs}).roles(runs, None)
    found = look_over(runs, roles.inputs, roles.outputs, roles.categorical, Handle())
    return pd.DataFrame(found, columns=Finding._fields)


def save_model(model: Estimator, project: str | os.PathLike[str], name: str | None = None) -> None:
    """Add a fitted model and its runs to a project, for the window and the commands to use."""
    surrogate = _estimator(model).fitted()
    runs = surrogate.runs
    table = columns.decode(runs.x, {each.name: each.levels for each in runs.inputs})
    if clash := set(runs.outputs) & set(table.columns):
        raise InputError(f"'{clash.pop()}' names both an input and an output. Rename one.")
    variances = (
        [] if runs.variances is None else [f"noise variance of {each}" for each in runs.outputs]
    )
    values = runs.y if runs.variances is None else np.hstack([runs.y, runs.variances])
    table = table.join(pd.DataFrame(values, columns=[*runs.outputs, *variances]))
    step = FitStep(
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


def load_model(project: str | os.PathLike[str], name: str | None = None) -> Estimator:
    """A project's latest model, or the one of that name, ready to predict."""
    with Project(project) as opened:
        warn(opened.missing_plugins())
        return Estimator.wrapping(opened.result(opened.model(name).id))


def _recipe(model: Any) -> Recipe:
    return Recipe.choose(model) if isinstance(model, str) else _estimator(model).recipe()


def _estimator(model: Any) -> Estimator:
    if not isinstance(model, Estimator):
        raise InputError(f"Expected a surrolab model such as Auto(), not {type(model).__name__}.")
    return model


def _shown(table: Table) -> pd.DataFrame:
    warn(table.notices, depth=2)
    table.frame.attrs["notices"] = list(table.notices)
    return table.frame
