"""Choosing the terms of a PLS model: backward (PLS-BQ), or forward."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from surrolab.core.arrays import Array, Integers
from surrolab.core.handle import Handle
from surrolab.core.model.pls.components import MOST_COMPONENTS, Components, Extractor, Rule
from surrolab.core.model.pls.krylov import Krylov
from surrolab.core.model.pls.nipals import Cells, Nipals, component

_LEVEL = 0.05


@dataclass(frozen=True)
class Pruning:
    """The record of a selection, while it runs and once it is done."""

    output: str
    criterion: str
    sizes: tuple[int, ...]  # in terms
    values: tuple[float, ...]
    kept: int = 0  # the size that was chosen

    @property
    def is_done(self) -> bool:
        return self.kept > 0

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"terms": self.sizes, self.criterion: self.values})
        return table.assign(kept=table["terms"] == self.kept)


def extractor(lines: Array, outputs: Array, handle: Handle) -> Extractor:
    if len(outputs) == 1 and not np.isnan(lines.sum()):
        return Krylov(lines, outputs)
    return Nipals(lines, outputs, handle)


@dataclass(frozen=True)
class Stage:
    columns: Integers
    size: int  # in terms
    value: float


def backward(
    found: Extractor,
    term: Integers,
    fit: Callable[[Extractor], tuple[Components, float]],
    fewer: Callable[[int], int],
) -> Iterator[Stage]:
    """Gauchi and Chagnon (2001): drop the terms of the smallest coefficients, and fit again.

    `term` is that of each column. `fewer` says how many to drop, of so many.
    """
    widths = np.bincount(term)
    size, are_single = len(np.unique(term[found.terms])), widths.max() == 1
    while True:
        components, value = fit(found)
        yield Stage(found.terms.copy(), size, value)
        if not (count := min(fewer(size), size - 1)):
            return
        strengths = np.square(components.coefficients).sum(axis=0)
        if are_single:
            found.drop(strengths.argmin()[None] if count == 1 else strengths.argsort()[:count])
        else:
            present, at = np.unique(term[found.terms], return_inverse=True)
            means = np.bincount(at, strengths) / widths[present]
            found.drop(np.flatnonzero(np.isin(at, means.argsort()[:count])))
        size -= count


def significant(lines: Array, outputs: Array) -> Iterator[Integers]:
    """Bastien, Esposito Vinzi and Tenenhaus (2005): the columns that make each component.

    They are those that matter in the regression of an output on them and on the earlier ones.
    """
    e, f, runs = Cells(lines), Cells(outputs), lines.shape[1]
    floor = 1e-18 * runs  # a line that the components have used up
    for earlier in range(MOST_COMPONENTS):
        present = np.ones_like(e.values) if e.present is None else e.present
        freedom = present.sum(axis=1) - earlier - 2
        spreads = np.square(e.values).sum(axis=1), np.square(f.values) @ present.T
        shares = np.square(f.values @ e.values.T) / (spreads[0] + floor) / (spreads[1] + floor)
        least = stdtrit(freedom.clip(1), 1 - _LEVEL / 2) ** 2
        passes = (shares * freedom > least * (1 - shares)).any(axis=0) & (freedom > 0)
        if not passes.any():
            return
        yield np.flatnonzero(passes)
        some = Cells(np.where(present[passes] > 0, e.values[passes], np.nan))
        _, t, r = component(some, f, np.ones((1, runs)))
        e.deflate(e.slopes_on(t)[0], t[0])
        f.deflate(r[0], t[0])


def entering(lines: Array, outputs: Array, term: Integers) -> Iterator[Integers]:
    """The columns of all the terms that have been significant, each time there are more."""
    chosen = np.zeros(len(term), dtype=bool)
    for columns in significant(lines, outputs):
        if (new := np.isin(term, term[columns]) & ~chosen).any():
            chosen |= new
            yield np.flatnonzero(chosen)
    if not chosen.any():  # a model needs one term, so it takes the likeliest
        covariances = np.square(np.nan_to_num(outputs) @ np.nan_to_num(lines).T).sum(axis=0)
        yield np.flatnonzero(term == term[covariances.argmax()])


def forward(
    lines: Array, outputs: Array, term: Integers, rule: Rule, handle: Handle
) -> Iterator[Stage]:
    """For as long as the criterion rises."""
    best = -np.inf
    for columns in entering(lines, outputs, term):
        value = rule.settle(extractor(lines[columns], outputs, handle))[1]
        yield Stage(columns, len(np.unique(term[columns])), value)
        if value <= best:
            return
        best = value
