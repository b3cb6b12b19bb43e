"""Which terms of a PLS model matter, and so which inputs and which pairs of them."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis.term_findings import Level
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension import Decomposition, TermIndex
from surrolab.core.extension.plugin import blaming
from surrolab.core.handle import Handle
from surrolab.core.model import folds
from surrolab.core.model.fitting import for_each
from surrolab.core.model.pls.components import Components
from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.model.pls.selection import extractor
from surrolab.core.model.pls.standard import Standard
from surrolab.core.model.scores import DOUBTFUL, grade
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation, by_folds
from surrolab.core.numerics import threads
from surrolab.core.runs.table import Table

_DECOYS = 30


def of_terms(
    surrogate: Surrogate, validation: Validation | None, index: TermIndex, handle: Handle
) -> Table:
    """For each output, a row for each term, input and pair of inputs: `level` says which."""
    runs = surrogate.runs
    if not isinstance(surrogate.recipe, PLSRecipe):
        raise InputError(
            f"{index.name} is for PLS models, and this one is {surrogate.recipe.name}. Fit the "
            "model pls, or choose another method."
        )
    if validation is None or validation.scheme == "leave-one-out":
        validation = by_folds(surrogate.recipe, runs, folds.FOLDS, index.seed, handle)[0]
    fits = {
        at: each
        for at, each in enumerate(surrogate.predictors)
        if isinstance(each, Latent) and len(each.components)
    }

    def analyse(at: int) -> tuple[pd.DataFrame, float]:
        fit, rng = fits[at], np.random.default_rng(index.seed)
        lines = fit.standardised(runs.sample(at).x)
        table = _table(fit, runs.input_names, index, _resampled(fit, lines, index, rng, handle))
        table.insert(0, "output", runs.outputs[at])
        return table.assign(q2=validation.of(at).q2), _floor(fit, lines, index, rng, handle)

    handle.begin("Resampling the runs", len(fits))
    with threads.blas(), blaming():
        found = for_each(analyse, list(fits), runs, handle)
    said = [
        (name, "does not vary with any term, so it has no indices.")
        for at, name in enumerate(runs.outputs)
        if at not in fits
    ]
    for at, (_, floor) in zip(fits, found, strict=True):
        if grade(validation.of(at).q2) in DOUBTFUL:
            said.append(
                (runs.outputs[at], "the model predicts poorly, so its indices are no finding.")
            )
        if len(fits[at].outputs) > 1:
            said.append((runs.outputs[at], "with shared components, the shares are shared too."))
        if index.floor:
            said.append((runs.outputs[at], f"a random term would get up to {floor:.2g}."))
    frames = [table for table, _ in found] or [pd.DataFrame(columns=["output", "level", "input"])]
    return Table.of(pd.concat(frames, ignore_index=True), [*wording.by_output(said), *runs.notices])


def _indices(index: TermIndex, found: Components, place: int) -> Mapping[str, Array]:
    explained = -np.diff(found.rss) / found.rss[0]
    return index.of_columns(Decomposition(found.weights, explained, found.coefficients[place]))


def _refitted(fit: Latent, lines: Array, outputs: Array, handle: Handle) -> Components:
    handle.check()
    return extractor(lines, outputs, handle).extract(len(fit.components))


def _resampled(
    fit: Latent, lines: Array, index: TermIndex, rng: np.random.Generator, handle: Handle
) -> Iterator[Mapping[str, Array]]:
    """The fit's own indices, and then those of runs drawn from its own, on the same terms."""
    yield _indices(index, fit.components, fit.place)
    weights = np.nanstd(lines, axis=1, ddof=1)
    for _ in range(index.resamples):
        rows = rng.integers(0, lines.shape[1], lines.shape[1])
        some, outputs = lines[:, rows], fit.outputs[:, rows]
        Standard.apply(some, weights)
        if Standard.apply(outputs).factors[fit.place] and len(
            found := _refitted(fit, some, outputs, handle)
        ):
            yield _indices(index, found, fit.place)


def _floor(
    fit: Latent, lines: Array, index: TermIndex, rng: np.random.Generator, handle: Handle
) -> float:
    """The largest share that a column of noise gets, in a few tries."""
    shares = [0.0]
    for _ in range(_DECOYS * index.floor):
        Standard.apply(decoy := rng.standard_normal((1, lines.shape[1])))
        found = _refitted(fit, np.vstack([lines, decoy]), fit.outputs, handle)
        shares.append([*_indices(index, found, fit.place).values()][-1][-1])
    return max(shares)


def _table(
    fit: Latent, inputs: list[str], index: TermIndex, samples: Iterator[Mapping[str, Array]]
) -> pd.DataFrame:
    found = list(samples)
    by_term: dict[str, Array] = {
        name: np.array([np.bincount(fit.term, each[name]) for each in found]) for name in found[0]
    }
    *signed, share = by_term
    for name in signed:  # a block of splines has no one sign
        by_term[name][:, np.bincount(fit.term) > 1] = np.nan
    pairs = sorted(
        {pair for uses in fit.involves for pair in combinations(np.flatnonzero(uses), 2)}
    )
    first, second = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    names, totals = np.array(inputs, dtype=object), by_term[share] @ fit.involves
    joint = by_term[share] @ (fit.involves[:, first] & fit.involves[:, second])
    parts = [
        _rows("term", fit.names, by_term).assign(**index.of_shares(by_term[share][0])),
        _rows("input", names, {share: totals}).assign(normalised=100 * totals[0] / totals[0].sum()),
        _rows("pair", names[first], {share: joint}).assign(partner=names[second]),
    ]
    return pd.concat(each.sort_values(share, ascending=False, kind="stable") for each in parts)


def _rows(level: Level, names: object, indices: Mapping[str, Array]) -> pd.DataFrame:
    table = pd.DataFrame({"level": level, "input": names})
    for name, values in indices.items():
        table[name] = values[0]
        if len(values) > 1:
            table[f"{name}_low"], table[f"{name}_high"] = np.quantile(values[1:], [0.025, 0.975], 0)
    return table
