"""Running a comparison: every model on every fold, and then the best one on fewer runs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model import folds
from surrolab.core.model.comparison.scores import Comparison, Lesson, Race
from surrolab.core.model.fitting import for_each
from surrolab.core.model.folds import folds_option
from surrolab.core.model.jobs import fit_job, jobs_of
from surrolab.core.model.predictor import Recipe
from surrolab.core.model.validation import Validation, predict_held_out
from surrolab.core.options import Choice, OptionError, Options, Several, option, seed_option
from surrolab.core.runs.runs import Runs

_OF_A_FIELD = 3  # columns
_SHARES = (0.25, 0.5)  # of the runs, in the learning curve


class ComparisonOptions(Options):
    models: Several[str] = option(
        ("linear", "pls", "boosting", "kriging", "auto"),
        "Models",
        "The kinds to compare, with their default options: auto, kriging, marrel-2005, pls, "
        "linear, boosting.",
    )
    folds: int = folds_option()
    learning_curve: bool = option(
        True,
        "Learning curve",
        "Refit the best model on fewer runs, to see whether more would help.",
    )
    seed: int = seed_option("Seed of the folds")

    @model_validator(mode="after")
    def _known(self) -> Self:
        try:
            self.recipes()
        except OptionError as error:
            raise OptionError(error.reason, ("models",)) from None
        return self

    def recipes(self) -> list[Recipe]:
        return [Recipe.choose(name) for name in self.models]


def labelled(recipes: Iterable[Recipe]) -> dict[str, Recipe]:
    """Each different one under its name, with the options that it changes."""
    return {_label(recipe): recipe for recipe in recipes}


def _label(choice: Choice) -> str:
    usual = type(choice)()
    changes = [
        name if value is True else f"{name} {_shown(value)}"
        for name, value in choice
        if value != getattr(usual, name)
    ]
    return f"{choice.name} ({', '.join(changes)})" if changes else choice.name


def _shown(value: object) -> str:
    if isinstance(value, Choice):
        return _label(value)
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def compare(
    recipes: Mapping[str, Recipe],
    runs: Runs,
    parts: Any,
    options: ComparisonOptions,
    handle: Handle,
    known: Mapping[str, Validation] | None = None,
) -> Comparison:
    """Publishes the comparison so far after each output. `known` validations are reused."""
    if not recipes:
        raise InputError("Name at least one model to compare.")
    notices, lost = [], int((runs.usable & ~runs.complete.usable).any(axis=1).sum())
    if lost and not all(each.takes_gaps for each in recipes.values()):  # all meet the same runs
        runs, known = runs.complete, None
        if not runs.usable.any():
            raise InputError("Every run lacks an input, and only the model pls takes such runs.")
        notices = [
            f"Left out of the comparison, for a missing input: {wording.count(lost, 'run')}."
        ]
    fold = folds.of_runs(runs, parts, options.seed)
    done = {
        label: each.forecasts
        for label, each in (known or {}).items()
        if each.fold is not None and np.array_equal(each.fold, fold)
    }
    course, outputs = _Course(runs, fold, options.seed, handle), runs.telling(_OF_A_FIELD).tolist()
    if len(outputs) < len(runs.outputs):
        notices.append("A curve or a map is compared at a few places, where it varies much.")
    fits = len(recipes) - len(done) + len(_SHARES) * options.learning_curve
    handle.begin("Comparing", sum(course.skipped(each, fits) for each in outputs))
    comparison = Comparison(folds.scheme(runs, fold), tuple(recipes), ())
    failures: list[tuple[str, str]] = []
    for output in outputs:
        name, held_out = runs.outputs[output], {}
        for label, recipe in recipes.items():
            try:
                forecasts = done[label] if label in done else course.forecasts(recipe, output)
                held_out[label] = Validation("", runs, forecasts).of(output)
            except InputError as error:
                failures.append((name, f"{label} is left out. {error}"))
        race = Race(name, held_out, course.runs_fitted(output, 1))
        if options.learning_curve and race.best:
            race = replace(race, lessons=course.lessons(recipes[race.best], output))
        handle.advance(course.skipped(output, fits))
        told = (*notices, *wording.by_output(failures))
        comparison = replace(comparison, races=(*comparison.races, race), notices=told)
        handle.show(comparison)
    if not any(race.held_out for race in comparison.races):
        raise InputError(
            f"No model could be fitted. {' '.join(comparison.notices[: 1 + len(notices)])}"
        )
    return comparison


class _Course:
    def __init__(self, runs: Runs, fold: Integers, seed: int, handle: Handle) -> None:
        self._runs, self._fold, self._handle = runs, fold, handle
        self._fits: list[int] = []  # the output of each that was made
        self._joint: dict[tuple[str, str, float], Array] = {}  # forecasts of whole fields
        # Smaller shares are parts of larger ones, and replicates come and go together.
        self._turn = np.random.default_rng(seed + 1).permutation(len(fold))[
            folds.twins(runs.inputs, runs.x, runs.y)
        ]

    def forecasts(self, recipe: Recipe, output: int, share: float = 1) -> Array:
        runs, quiet = self._runs, self._handle.unwatched()
        job = next(each for each in jobs_of(recipe, runs) if output in each.columns)
        forecasts = np.full((4, *runs.y.shape), np.nan)

        def predict(each: int) -> None:
            is_left_out = self._fold == each
            is_left_out[runs.usable[:, output]] = ~self._fitted(output, each, share)
            parts = fit_job(recipe, runs.without(is_left_out), job, quiet)
            predict_held_out(parts, runs, self._fold == each, forecasts)
            self._fits.append(output)

        if (key := (repr(recipe), job.name, share)) in self._joint:
            return self._joint[key]
        for_each(predict, self._folds(output), runs, self._handle)
        if job.is_field:
            self._joint[key] = forecasts
        return forecasts

    def lessons(self, recipe: Recipe, output: int) -> tuple[Lesson, ...]:
        lessons = {}
        for share in _SHARES:
            try:
                means = self.forecasts(recipe, output, share)[
                    0, self._runs.usable[:, output], output
                ]
            except InputError:  # too few runs for this model
                continue
            lessons[self.runs_fitted(output, share)] = means
        return tuple(Lesson(runs, means) for runs, means in lessons.items())

    def skipped(self, output: int, per_fold: int) -> int:
        return per_fold * len(self._folds(output)) - self._fits.count(output)

    def runs_fitted(self, output: int, share: float) -> int:
        counts = [self._fitted(output, each, share).sum() for each in self._folds(output)]
        return round(np.mean(counts)) if counts else 0

    def _folds(self, output: int) -> list[int]:
        return folds.of_outputs(self._runs, self._fold, np.array([output]))

    def _fitted(self, output: int, held: int, share: float) -> Mask:
        """Among the usable runs of the output."""
        usable = self._runs.usable[:, output]
        is_free, turn = self._fold[usable] != held, self._turn[usable]
        return is_free & (turn <= np.quantile(turn[is_free], share)) if is_free.any() else is_free
