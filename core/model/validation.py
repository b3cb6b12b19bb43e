"""Predictions of runs that the model has not seen, by three schemes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model import folds
from surrolab.core.model.field.scores import HeldField
from surrolab.core.model.fitting import for_each
from surrolab.core.model.jobs import Part, fit_job, jobs_of
from surrolab.core.model.predictor import Forecast, Recipe
from surrolab.core.model.scores import LEVEL, Grade, HeldOut, advice, grade
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.runs.columns import first_near
from surrolab.core.runs.fidelities import at_the_finest
from surrolab.core.runs.given import outputs_like
from surrolab.core.runs.quantities import Quantity
from surrolab.core.runs.runs import Runs

_TEST = "test table"


@dataclass(frozen=True)
class Validation:
    scheme: str
    runs: Runs  # those that were predicted
    forecasts: Array  # the four parts of a `Forecast` × rows × outputs
    notices: tuple[str, ...] = ()
    fold: Integers | None = None  # of each row, if the scheme has folds
    remedy: str = ""  # of the recipe

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.runs.outputs

    @property
    def is_on_test_runs(self) -> bool:
        return self.scheme == _TEST

    def of(self, output: int) -> HeldOut:
        observed, forecasts = self.runs.y[:, output], self.forecasts[:, :, output]
        rows = np.flatnonzero(~np.isnan(observed + forecasts[0]))
        return HeldOut(rows, observed[rows], Forecast(*forecasts[:, rows]), self.remedy)

    def held(self, quantity: Quantity) -> HeldOut | HeldField:
        if not quantity.is_field:
            return self.of(quantity.columns[0])
        observed, mean = (e[:, quantity.columns] for e in (self.runs.y, self.forecasts[0]))
        rows = np.flatnonzero(~np.isnan(observed + mean).all(axis=1))
        forecast = Forecast(*self.forecasts[:, rows[:, None], quantity.columns])
        return HeldField(quantity, rows, observed[rows], forecast, self.remedy)

    @cached_property
    def by_name(self) -> dict[str, HeldOut | HeldField]:
        """Each single output and each field."""
        return {each.name: self.held(each) for each in self.runs.quantities}

    def scores(self) -> pd.DataFrame:
        return pd.DataFrame([{"output": name, **e.scores()} for name, e in self.by_name.items()])

    def column_scores(self) -> pd.DataFrame:
        """A row for each output. Those of a field have its name, its Q² and its verdict too."""
        tables = [
            held.column_scores() if isinstance(held, HeldField) else pd.DataFrame([held.scores()])
            for held in self.by_name.values()
        ]
        order = np.concatenate([each.columns for each in self.runs.quantities]).argsort()
        table = pd.concat(tables).iloc[order].reset_index(drop=True)
        table.insert(0, "output", list(self.outputs))
        return table

    def summary(self) -> list[str]:
        """The verdict on a single output; for several, what they share, in a few sentences."""
        if len(held := self.by_name) == 1:
            return [each.verdict for each in held.values()]
        grades = {name: grade(each.q2) for name, each in held.items()}
        sentences = []
        for word in get_args(Grade):
            if names := [name for name in held if grades[name] == word]:
                sentences.append(
                    f"{word}: {wording.listing(names)}. {advice(word, self.remedy)}".strip()
                )
        if narrow := [name for name, each in held.items() if each.is_overconfident]:
            sentences.append(f"The intervals are too narrow for {wording.listing(narrow)}.")
        if few := [name for name, each in held.items() if each.deciding_runs()]:
            sentences.append(f"A few runs decide Q² for {wording.listing(few)}.")
        return sentences


def by_folds(
    recipe: Recipe, runs: Runs, parts: Any, seed: int, handle: Handle
) -> tuple[Validation, list[str]]:
    """Refit everything without each fold. `parts` is a count, or a label for each row.

    Publishes the validation so far after each fit. Also gives the notices on which all agreed.
    """
    fold = folds.of_runs(runs, parts, seed)
    scheme = folds.scheme(runs, fold)
    forecasts, quiet = np.full((4, *runs.y.shape), np.nan), handle.unwatched()
    jobs = jobs_of(recipe, runs)
    tasks = [(job, each) for job in jobs for each in folds.of_outputs(runs, fold, job.columns)]

    def predict(task: tuple[Quantity, int]) -> list[tuple[str, tuple[str, ...]]]:
        job, held = task[0], fold == task[1]
        try:
            parts = fit_job(recipe, runs.without(held), job, quiet)
        except InputError as error:
            raise InputError(f"Cannot validate, as one fold must be held out. {error}") from None
        predict_held_out(parts, runs, held, forecasts)
        handle.publish(lambda: Validation(scheme, runs, forecasts.copy()))
        return [(part.name, part.model.notices) for part in parts]

    handle.begin("Validating", len(tasks))
    said = [each for some in for_each(predict, tasks, runs, handle) for each in some]
    fits = Counter(name for name, _ in said)
    times = Counter((name, each) for name, notices in said for each in notices)
    always = (pair for pair, count in times.items() if count == fits[pair[0]])
    return Validation(scheme, runs, forecasts, (), fold, recipe.remedy), wording.by_output(always)


def predict_held_out(parts: list[Part], runs: Runs, held: Mask, forecasts: Array) -> None:
    for part in parts:
        if len(rows := np.flatnonzero(held & _has_run(runs, part))):
            noise = True if runs.variances is None else runs.variances[rows, part.columns[0]]
            forecasts[:, rows[:, None], part.columns] = part.forecast(runs.x[rows], LEVEL, noise)


def _has_run(runs: Runs, part: Part) -> Mask:
    return np.isfinite(runs.y[:, part.columns]).max(axis=1)


def quickly(surrogate: Surrogate, seed: int, handle: Handle) -> Validation:
    """By leave-one-out, unless that would score a choice on the errors that made it."""
    has_no_fold_to_spare = surrogate.runs.counts.min() < 4  # and nothing was chosen
    if has_no_fold_to_spare or not surrogate.recipe.chooses:
        return by_leaving_one_out(surrogate)
    validation = by_folds(surrogate.recipe, surrogate.runs, folds.FOLDS, seed, handle)[0]
    why = "Leave-one-out would flatter a model that chooses among others, so folds were used."
    return replace(validation, notices=(why,))


def by_leaving_one_out(surrogate: Surrogate, outputs: Sequence[int] = ()) -> Validation:
    """In closed form, with no new fit: for these outputs, or else for all."""
    runs = surrogate.runs
    forecasts = np.full((4, *runs.y.shape), np.nan)
    done = list(outputs or range(len(runs.outputs)))
    for part in (e for e in surrogate.parts if not outputs or np.isin(e.columns, done).any()):
        rows = np.flatnonzero(_has_run(runs, part))
        forecasts[:, rows[:, None], part.columns] = part.left_out(LEVEL)
    notices = [
        "Leave-one-out is a little optimistic, since every run helped choose the parameters."
    ]
    if len(lost := np.flatnonzero((runs.usable & np.isnan(forecasts[0]))[:, done].any(axis=1))):
        notices.append(f"Not scored, as a term of the trend rests on it: {wording.rows(lost)}.")
    return Validation("leave-one-out", runs, forecasts, tuple(notices))


def on_test_runs(surrogate: Surrogate, x: Any, y: Any, included: Mask | None = None) -> Validation:
    known = surrogate.runs
    y = outputs_like(y, known.outputs)
    if (is_finest := at_the_finest(known, x)) is not None:
        included = is_finest if included is None else included & is_finest
        y = np.where(is_finest[:, None], y, np.nan)
    test = Runs.assemble(
        known.inputs,
        surrogate.encode(x),
        known.outputs,
        y,
        included=included,
        fields=known.fields,
        with_gaps=surrogate.recipe.takes_gaps,
    )
    notices = [f"In the test table, {notice}" for notice in test.notices]
    first = first_near(np.vstack([known.x, test.x]))[len(known.x) :]
    if len(seen := np.flatnonzero(first < len(known.x))):
        notices.append(
            f"The model was fitted on {wording.count(len(seen), 'test run')} too "
            f"({wording.rows(seen)}), which flatters the scores."
        )
    noise = None
    if known.variances is not None:
        noise = np.mean(known.variances, axis=0, where=known.usable)
        notices.append(
            "The test runs are taken to have the mean noise variance of the fitted ones."
        )
    forecasts = np.array(surrogate.forecast(test.x, LEVEL, variances=noise))
    return Validation(_TEST, test, forecasts, tuple(notices), remedy=surrogate.recipe.remedy)
