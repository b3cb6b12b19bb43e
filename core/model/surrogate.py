"""A fitted model of every output of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import blaming
from surrolab.core.handle import Handle
from surrolab.core.model.catalogue import AnyPredictor
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.predictor import Constant, Forecast, Predictor, Recipe
from surrolab.core.model.suspects import find_suspects
from surrolab.core.numerics import threads
from surrolab.core.options import Chosen
from surrolab.core.runs import columns
from surrolab.core.runs.formula import completed
from surrolab.core.runs.reading.cells import with_levels_restored
from surrolab.core.runs.runs import Runs, Sample, as_table, can_be_used, gaps, has_names

Item = TypeVar("Item")
Result = TypeVar("Result")


def for_each(
    work: Callable[[Item], Result], items: Sequence[Item], runs: Runs, handle: Handle
) -> list[Result]:
    """Do work whose cost is that of a fit to these runs, and count it on the handle."""

    def counted(item: Item) -> Result:
        with blaming():
            result = work(item)
        handle.advance()
        return result

    return threads.fits_side_by_side(counted, items, len(runs.x), handle)


def fit_output(recipe: Recipe, sample: Sample, handle: Handle) -> Predictor:
    if len(sample.y) < 3:
        usable = wording.count(len(sample.y), "sample")
        raise InputError(f"Too few runs: '{sample.output}' has {usable}, and a model needs 3.")
    if not columns.varies(sample.y.min(), sample.y.max()):
        return Constant(float(np.median(sample.y)), len(sample.y))
    if not columns.varies(*_range(sample.x)).any():
        raise InputError(f"No input varies over the runs of '{sample.output}'.")
    if not recipe.down_weights:
        return recipe.fit(sample, handle)
    suspects = tuple(find_suspects(sample, handle))
    is_trusted = ~np.isin(sample.rows, [each.row for each in suspects])
    plain: Any = fit_output(
        recipe.model_copy(update={"robust": False}), sample.part(is_trusted), handle
    )
    doubted = replace(sample.part(~is_trusted), every=None)
    return Guarded(plain, doubted, is_trusted, suspects) if suspects else plain


@dataclass(frozen=True)
class Surrogate:
    """Its methods take the matrix that `encode` makes, and answer with a column for each output."""

    recipe: Chosen[Recipe]
    runs: Runs
    predictors: tuple[AnyPredictor, ...]

    @classmethod
    def fit(cls, recipe: Recipe, runs: Runs, handle: Handle) -> Self:
        def fit_one(output: int) -> Any:
            return fit_output(recipe, runs.sample(output), handle)

        handle.begin("Fitting", len(runs.outputs))
        try:
            predictors = for_each(fit_one, range(len(runs.outputs)), runs, handle)
        except InputError as error:  # the runs that were left out may be the cause
            is_for_pls = not recipe.takes_gaps and np.isnan(runs.x).any(axis=1).mean() > 0.5
            hint = ["The model pls can use runs that lack an input."] * bool(is_for_pls)
            raise InputError(" ".join([str(error), *runs.notices[:3], *hint])) from None
        return cls(recipe, runs, tuple(predictors))

    @property
    def notices(self) -> list[str]:
        named = zip(self.runs.outputs, self.predictors, strict=True)
        own = ((output, notice) for output, predictor in named for notice in predictor.notices)
        return [*self.runs.notices, *wording.by_output(own)]

    @property
    def descriptions(self) -> dict[str, str]:
        """What each output's model is made of."""
        named = zip(self.runs.outputs, self.predictors, strict=True)
        return {output: predictor.description for output, predictor in named}

    def of_output(self, at: int) -> Self:
        """The model of that one alone."""
        runs = self.runs
        variances = None if runs.variances is None else runs.variances[:, [at]]
        own = replace(runs, outputs=(runs.outputs[at],), y=runs.y[:, [at]], variances=variances)
        return replace(self, runs=own, predictors=(self.predictors[at],))

    def encode(self, data: Any) -> Array:
        """New cases as a matrix of inputs: by name from a table, by position from an array."""
        table, inputs = as_table(data), self.runs.inputs
        if isinstance(table, pd.DataFrame):
            table = completed(table, self.runs.formulas)
            found = columns.pair(self.runs.input_names, list(table.columns))
            if has_names(data) and (self.runs.is_named or any(found)):
                return self._encode_by_name(table, found)
        if table.shape[1] != len(inputs):
            raise InputError(
                f"X has {table.shape[1]} features, but {self.recipe.name.capitalize()} is "
                f"expecting {len(inputs)} features as input: "
                f"{wording.listing(self.runs.input_names)}."
            )
        if isinstance(table, np.ndarray) and not any(each.levels for each in inputs):
            return table
        table = pd.DataFrame(table)
        return self._encode_by_name(table, list(table.columns))

    def _encode_by_name(self, table: pd.DataFrame, found: Sequence[str | None]) -> Array:
        """An input that was constant over the runs may be absent."""
        low, high = _range(self.runs.x[self.runs.usable.any(axis=1)])
        needed = zip(self.runs.input_names, found, low != high, strict=True)
        if missing := [f"'{name}'" for name, column, varies in needed if varies and column is None]:
            raise InputError(f"The table lacks a column for {wording.listing(missing)}.")
        encoded = [
            np.full(len(table), constant)
            if name is None
            else columns.encode(with_levels_restored(table[name], known.levels), known)
            for known, name, constant in zip(self.runs.inputs, found, low, strict=True)
        ]
        return np.column_stack(encoded)

    def mean(self, x: Array) -> Array:
        return self._on_complete_rows(x, lambda output, x: self.predictors[output].mean(x))

    def forecast(
        self, x: Array, level: float, *, noise: bool = True, variances: Array | None = None
    ) -> Forecast:
        """`variances`, one for each output, stand for the noise of a new run if given."""
        if not (isinstance(level, Real) and 0 < float(level) < 1):
            raise InputError(f"level: should lie between 0 and 1, such as 0.95, not {level!r}.")

        def answer(output: int, x: Array) -> Array:
            added = noise if variances is None else variances[[output]]
            return np.array(self.predictors[output].forecast(x, level, added)).T

        parts = self._on_complete_rows(x, answer)
        return Forecast(*parts.transpose(1, 0, 2))

    def paths(self, x: Array, count: int, seed: int, handle: Handle, *, conditional: bool) -> Array:
        """Points × paths × outputs."""
        rng = np.random.default_rng(seed)

        def draw(output: int, x: Array) -> Array:
            predictor = self.predictors[output]
            paths = (
                predictor.paths(x, count, rng, conditional, handle)
                if len(x)
                else np.empty((0, count))
            )
            handle.advance()
            return paths

        handle.begin("Drawing paths", len(self.predictors))
        return self._on_complete_rows(x, draw)

    def _on_complete_rows(self, x: Array, answer: Callable[[int, Array], Array]) -> Array:
        complete = can_be_used(x, with_gaps=self.recipe.takes_gaps)
        if complete.all():
            with blaming():
                return np.stack([answer(at, x) for at in range(len(self.predictors))], axis=-1)
        known = self._on_complete_rows(x[complete], answer)
        answers = np.full((len(x), *known.shape[1:]), np.nan)
        answers[complete] = known
        return answers

    def far_outside(self, x: Array) -> Mask:
        """The same as `outside`, but for the gap that any sample leaves to its bounds."""
        return self.outside(x, max(0.02, 4 / self.runs.usable.sum(axis=0).min()))

    def outside(self, x: Array, margin: float = 0) -> Mask:
        """Whether each cell lies beyond the runs of some output, by a share of their range."""
        beyond = np.zeros(x.shape, dtype=bool)
        for usable in {rows.tobytes(): rows for rows in self.runs.usable.T}.values():
            seen = self.runs.x[usable]
            low, high = _range(seen)
            beyond |= (x < low - margin * (high - low)) | (x > high + margin * (high - low))
            for at, each in enumerate(self.runs.inputs):
                if each.levels:
                    beyond[:, at] |= ~np.isin(x[:, at], seen[:, at]) & ~np.isnan(x[:, at])
        return beyond

    def cautions(self, x: Array) -> list[str]:
        """What the user must know about predictions for these cases."""
        names, notices = self.runs.input_names, []
        if missing := gaps(names, x):
            fate = "Less sure" if self.recipe.takes_gaps else "No prediction"
            notices.append(f"{fate} where a cell is missing: {wording.listing(missing)}.")
        if len(cells := np.flatnonzero(self.outside(x))):
            rows, at = (np.flatnonzero(np.bincount(each)) for each in np.divmod(cells, len(names)))
            inputs = wording.listing(names[position] for position in at)
            notices.append(
                f"Outside the range of the runs, and so less reliable: {len(rows):,} of "
                f"{wording.count(len(x), 'case')} ({wording.rows(rows)}), in {inputs}."
            )
        return notices


def _range(x: Array) -> tuple[Array, Array]:
    return np.fmin.reduce(x), np.fmax.reduce(x)
