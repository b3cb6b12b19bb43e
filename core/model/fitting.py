"""Fitting one output with any recipe, and many fits side by side."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import blaming
from surrolab.core.handle import Handle
from surrolab.core.model.guarded import Guarded
from surrolab.core.model.kriging.ground import Ground
from surrolab.core.model.large import refine
from surrolab.core.model.predictor import Constant, Recipe
from surrolab.core.model.suspects import find_suspects
from surrolab.core.numerics import threads
from surrolab.core.runs import columns
from surrolab.core.runs.runs import Runs, Sample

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


def fit_output(recipe: Recipe, sample: Sample, handle: Handle) -> Any:
    """A `Predictor`."""
    if len(sample.y) < 3:
        usable = wording.count(len(sample.y), "sample")
        raise InputError(f"Too few runs: '{sample.output}' has {usable}, and a model needs 3.")
    if not columns.varies(sample.y.min(), sample.y.max()):
        return Constant(float(np.median(sample.y)), len(sample.y))
    if not columns.varies(np.fmin.reduce(sample.x), np.fmax.reduce(sample.x)).any():
        raise InputError(f"No input varies over the runs of '{sample.output}'.")
    if not recipe.down_weights:
        return _fit_however_many(recipe, sample, handle)
    suspects = tuple(find_suspects(sample, handle))
    is_trusted = ~np.isin(sample.rows, [each.row for each in suspects])
    plain = fit_output(recipe.model_copy(update={"robust": False}), sample.part(is_trusted), handle)
    doubted = replace(sample.part(~is_trusted), every=None)
    return Guarded(plain, doubted, is_trusted, suspects) if suspects else plain


def _fit_however_many(recipe: Recipe, sample: Sample, handle: Handle) -> Any:
    if len(sample.y) > recipe.most_sites:
        exact = getattr(recipe, "exact", False) or getattr(recipe, "nugget", None) == 0
        if len((ground := Ground.of(sample, exact=exact)).sites) > recipe.most_sites:
            fit, anchors = (
                partial(fit_output, recipe, handle=handle),
                int(recipe.most_sites * 2 / 3),
            )
            return refine(fit, ground, anchors, handle, exact=exact)
    return recipe.fit(sample, handle)
