"""A fitted model of every output of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import blaming
from surrolab.core.handle import Handle
from surrolab.core.model.catalogue import AnyPredictor
from surrolab.core.model.fitting import for_each
from surrolab.core.model.jobs import Part, fit_job, jobs_of
from surrolab.core.model.predictor import Forecast, Recipe
from surrolab.core.options import Chosen
from surrolab.core.runs import columns
from surrolab.core.runs.formula import completed
from surrolab.core.runs.gaps import gaps
from surrolab.core.runs.given import as_table, has_names
from surrolab.core.runs.quantities import brief
from surrolab.core.runs.reading.cells import with_levels_restored
from surrolab.core.runs.runs import Runs, can_be_used
from surrolab.core.version import VERSION

VERSIONS = f"surrolab {VERSION}, numpy {np.__version__}, scipy {scipy.__version__}"


@dataclass(frozen=True)
class Surrogate:
    """Its methods take the matrix that `encode` makes, and answer with a column for each output."""

    recipe: Chosen[Recipe]
    runs: Runs
    parts: tuple[Part, ...]
    versions: str = VERSIONS  # that fitted it

    @classmethod
    def fit(cls, recipe: Recipe, runs: Runs, handle: Handle) -> Self:
        jobs = jobs_of(recipe, runs)
        handle.begin("Fitting", len(jobs))
        try:
            fitted = for_each(lambda job: fit_job(recipe, runs, job, handle), jobs, runs, handle)
        except InputError as error:  # the runs that were left out may be the cause
            is_for_pls = not recipe.takes_gaps and np.isnan(runs.x).any(axis=1).mean() > 0.5
            hint = ["The model pls can use runs that lack an input."] * bool(is_for_pls)
            raise InputError(" ".join([str(error), *runs.notices[:3], *hint])) from None
        return cls(recipe, runs, tuple(part for parts in fitted for part in parts))

    @cached_property
    def predictors(self) -> list[AnyPredictor]:
        """For each output. All the columns of a field may have the same."""
        found = {at: part.model for part in self.parts for at in part.columns.tolist()}
        return [found[at] for at in range(len(found))]

    @property
    def notices(self) -> list[str]:
        own = ((part.name, notice) for part in self.parts for notice in part.model.notices)
        notices = [*self.runs.notices, *wording.by_output(own)]
        if self.runs.fidelity is not None and not self.recipe.takes_fidelities:
            notices.append(f"Only the finest runs are used, as the model is {self.recipe.name}.")
        return notices

    @property
    def descriptions(self) -> dict[str, str]:
        """What the model of each output or field is made of."""
        return {part.name: part.model.description for part in self.parts}

    def only(self, outputs: Sequence[int] | Integers) -> Self:
        """The model of these alone."""
        wanted = np.asarray(outputs)
        needed = {id(self.predictors[at]) for at in outputs}
        parts = (each.only(wanted) for each in self.parts if id(each.model) in needed)
        return replace(self, runs=self.runs.only(wanted), parts=tuple(filter(None, parts)))

    @property
    def cost(self) -> int:
        """Of a prediction, in correlations or the like."""
        return min(len(self.runs.x), 10_000) * len(self.parts) + len(self.runs.outputs)

    @property
    def runs_used(self) -> int:
        values = self.runs.values if self.recipe.takes_fidelities else self.runs.y
        return int((~np.isnan(values)).any(axis=1).sum())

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
        low, high = self.runs.ranges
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
        return self._on_complete_rows(x, Part.mean)

    def forecast(
        self, x: Array, level: float, *, noise: bool = True, variances: Array | None = None
    ) -> Forecast:
        """`variances`, one for each output, stand for the noise of a new run if given."""
        if not (isinstance(level, Real) and 0 < float(level) < 1):
            raise InputError(f"level: should lie between 0 and 1, such as 0.95, not {level!r}.")

        def answer(part: Part, x: Array) -> Array:
            added = noise if variances is None else variances[part.columns]
            return part.forecast(x, level, added).transpose(1, 0, 2)

        return Forecast(*self._on_complete_rows(x, answer).transpose(1, 0, 2))

    def paths(self, x: Array, count: int, seed: int, handle: Handle, *, conditional: bool) -> Array:
        """Points × paths × outputs."""
        rng = np.random.default_rng(seed)

        def draw(part: Part, x: Array) -> Array:
            nothing = np.empty((0, count, len(part.columns)))
            paths = part.paths(x, count, rng, conditional, handle) if len(x) else nothing
            handle.advance()
            return paths

        handle.begin("Drawing paths", len(self.parts))
        return self._on_complete_rows(x, draw)

    def _on_complete_rows(self, x: Array, answer: Callable[[Part, Array], Array]) -> Array:
        complete = can_be_used(x, with_gaps=self.recipe.takes_gaps)
        if complete.all():
            with blaming():
                found = [answer(part, x) for part in self.parts]
            joined = found[0] if len(found) == 1 else np.concatenate(found, axis=-1)
            order = np.concatenate([part.columns for part in self.parts])
            return joined if (np.diff(order) > 0).all() else joined[..., order.argsort()]
        known = self._on_complete_rows(x[complete], answer)
        answers = np.full((len(x), *known.shape[1:]), np.nan)
        answers[complete] = known
        return answers

    def far_outside(self, x: Array) -> Mask:
        """The same as `outside`, but for the gap that any sample leaves to its bounds."""
        return self.outside(x, max(0.02, 4 / self.runs.is_known.sum(axis=0).min()))

    def outside(self, x: Array, margin: float = 0) -> Mask:
        """Whether each cell lies beyond the runs of some output, by a share of their range."""
        beyond = np.zeros(x.shape, dtype=bool)
        for usable in {rows.tobytes(): rows for rows in self.runs.is_known.T}.values():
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
            inputs = wording.listing(brief([names[position] for position in at]))
            notices.append(
                f"Outside the range of the runs, and so less reliable: {len(rows):,} of "
                f"{wording.count(len(x), 'case')} ({wording.rows(rows)}), in {inputs}."
            )
        return notices


def _range(x: Array) -> tuple[Array, Array]:
    return np.fmin.reduce(x), np.fmax.reduce(x)
