"""The functions of the Python API: thin fronts on the steps that the window and commands run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core.analysis import components as latent
from surrolab.core.analysis.choices import choice_table
from surrolab.core.analysis.findings import chosen_rows
from surrolab.core.analysis.sensitivity import needs_pairs, of_function, of_runs
from surrolab.core.errors import InputError, warn
from surrolab.core.extension import TermIndex
from surrolab.core.handle import Handle
from surrolab.core.inputs.findings import Finding, look_over
from surrolab.core.inputs.study_file import as_space
from surrolab.core.model import validation
from surrolab.core.model.comparison import trial
from surrolab.core.model.estimator import Estimator, OutputShape, as_estimator
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.model.predictor import Recipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.options import whole_number
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.steps import (
    ComparisonStep,
    ParametersStep,
    SensitivityStep,
    SuspectsStep,
)
from surrolab.core.runs.fidelities import at_fidelities
from surrolab.core.runs.given import as_table
from surrolab.core.runs.runs import Runs
from surrolab.core.runs.table import Table
from surrolab.notices import shown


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
    scores: pd.DataFrame = field(repr=False)  # a row for each output, and one for a whole field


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
    level: Any = None,
    coordinates: Any = None,
    seed: int = 0,
    handle: Handle | None = None,
) -> Check:
    """Score a model on runs that it has not seen. The model itself is left as it is.

    `folds` is a count or a label for each row, and everything is refitted without each fold; or
    "loo", for leave-one-out with no refit. With `test=(X, y)`, those runs are predicted instead.
    With a `level` of fidelity for each row, only the finest runs are scored.
    """
    recipe, handle = as_estimator(model).recipe(), handle or Handle()
    runs = recipe.runs_of(X, y, noise_variance, level=level, coordinates=coordinates)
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
    by_output = result.column_scores().set_index("output")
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
    level: Any = None,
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
    with_gaps = all(each.takes_gaps for each in recipes.values())
    as_fields = any(each.sees_fields for each in recipes.values())
    runs = Runs.of(X, y, with_gaps=with_gaps, as_fields=as_fields)
    runs = runs if level is None else at_fidelities(runs, level)
    result = trial.compare(recipes, runs, folds, options, handle or Handle())
    warn([*runs.notices, *result.notices])
    return Compared(result.scores, result.learning, result.verdicts())


def suspects(model: Estimator, *, handle: Handle | None = None) -> pd.DataFrame:
    """The runs that disagree with all the others, with the evidence. Row 1 is the first run."""
    return shown(SuspectsStep().run(handle or Handle(), as_estimator(model).fitted()))


def choices(model: Estimator) -> pd.DataFrame:
    """What Auto tried, with the weights; or the course of a selection of inputs or terms."""
    return choice_table(as_estimator(model).fitted())


def components(model: Estimator) -> Inside:
    """The components of a fitted PLS model, its equation, and each input's curve."""
    surrogate = as_estimator(model).fitted()
    if not isinstance(surrogate.recipe, PLSRecipe):
        raise InputError(f"Only a PLS model has components, and this is {surrogate.recipe.name}.")
    tables = (latent.by_component, latent.scores, latent.loadings, latent.curves)
    return Inside(latent.equations(surrogate), *(latent.of_all(surrogate, e) for e in tables))


def sensitivity(
    model: Any,
    space: Any = None,
    method: Any = "auto",
    *,
    by: str | None = None,
    groups: Any = (),
    outputs: Any = (),
    ties: str = "group",
    handle: Handle | None = None,
    **options: Any,
) -> pd.DataFrame:
    """One row for each output and input, the most important first.

    `model` is a fitted model, a quick function from a DataFrame of inputs to outputs, or a table of
    runs with its `outputs` named. Without `space`, the inputs follow the runs. `options` go to the
    method, such as `samples` and `seed`. `by="pair"` gives interactions. With "si-vip" a row is a
    term of a PLS model, unless it is asked for `by` "input" or "pair".
    """
    chosen = {"name": method, **options} if options else method
    groups = (
        groups
        if isinstance(groups, str)
        else [e if isinstance(e, str) else "+".join(e) for e in groups]
    )
    step = SensitivityStep.parse(
        {"method": chosen, "ties": ties, "groups": groups, "pairs": by == "pair"}
    )
    study, handle = None if space is None else as_space(space), handle or Handle()
    if isinstance(model, pd.DataFrame | np.ndarray):
        if not outputs:
            raise needs_pairs(step.method)
        fit = FitStep.parse({"outputs": outputs})
        found = of_runs(
            fit.runs(Table.of(pd.DataFrame(as_table(model))), study), step.asked, handle
        )
    elif outputs:
        raise InputError("outputs: is for a table. A model or a function has its own.")
    elif not callable(model):
        found = step.run(handle, as_estimator(model).fitted(), study)
        if study and isinstance(step.method, TermIndex):
            warn([f"{step.method.name} describes the model's own runs, so the space is not used."])
    elif study is None:
        raise InputError("A function needs a space, to say which inputs it takes.")
    else:
        found = of_function(model, study, step.asked, handle)
    return chosen_rows(shown(found), by)


def parameters(model: Estimator, information: str = "fisher") -> pd.DataFrame:
    """The coefficients, the length scales and the noise, with 95% intervals where they have any."""
    step = ParametersStep.parse({"information": information})
    return shown(step.run(Handle(), as_estimator(model).fitted()))


def findings(table: pd.DataFrame, outputs: Any = (), inputs: Any = None) -> pd.DataFrame:
    """What is worth knowing about a table of runs: gaps, constants, repeats, ties and skew."""
    runs = Table.of(table)
    roles = FitStep.parse({"outputs": outputs, "inputs": inputs}).roles(runs, None)
    found = look_over(runs, roles.inputs, roles.outputs, roles.categorical, Handle())
    return pd.DataFrame(found, columns=Finding._fields)


def _recipe(model: Any) -> Recipe:
    return Recipe.choose(model) if isinstance(model, str) else as_estimator(model).recipe()
