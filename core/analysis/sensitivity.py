"""Which inputs matter: any index plugin, applied to a surrogate or to a quick function."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis.doubt import Trust
from surrolab.core.analysis.fields import Survey
from surrolab.core.analysis.findings import STANDINGS
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.extension import Index, Subject
from surrolab.core.extension.index import without_bounds
from surrolab.core.extension.plugin import blaming, expect
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Laws
from surrolab.core.inputs.space import Space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation
from surrolab.core.numerics import threads
from surrolab.core.numerics.threads import slices
from surrolab.core.runs import columns
from surrolab.core.runs.given import read_outputs
from surrolab.core.runs.quantities import with_single_ones
from surrolab.core.runs.runs import Runs
from surrolab.core.runs.table import Table

_COLUMNS = ("output", "input", "partner", "verdict", "trusted", "law", "source", "field")
_FOR_VARIANCES = 1024  # cases
_FOR_FIELDS = 4096  # base points at most, as the edges of a plume would always ask for more
_BETWEEN_CHECKS = 30_000_000  # correlations; a tenth of a second or so


class Asked(NamedTuple):
    method: Index
    groups: Sequence[str] = ()
    keep_ties: bool = True
    with_pairs: bool = False


class _Work(NamedTuple):
    careful: Subject  # of the outputs that the survey names so
    outputs: Sequence[str]
    survey: Survey
    rough: Subject | None = None


def of_surrogate(
    surrogate: Surrogate,
    validation: Validation | None,
    space: Space | None,
    asked: Asked,
    handle: Handle,
) -> Table:
    if asked.method.reads_runs and space is None:
        return of_runs(surrogate.runs, asked, handle)
    runs, trust = surrogate.runs, Trust.of(surrogate, validation)
    x = runs.with_inputs(asked.method.name)[0]
    laws = Laws.of_runs(runs.inputs, x, space, keep_ties=asked.keep_ties)

    def subject_of(outputs: Integers, *, with_doubt: bool) -> Subject:
        def evaluate_some(points: Array, some: Integers) -> Array:
            model, y = surrogate.only(outputs[some]), np.empty((len(points), len(some)))
            for rows in slices(len(points), _BETWEEN_CHECKS // model.cost):
                handle.check()
                y[rows] = model.mean(points[rows])
            return y

        doubt = trust.only(outputs).doubt(handle) if with_doubt else None
        evaluate = partial(evaluate_some, some=np.arange(len(outputs)))
        subject = Subject(laws, evaluate, doubt, evaluate_part=evaluate_some, outputs=len(outputs))
        most = _FOR_FIELDS // (1 if len(outputs) < 2000 else 2)
        return replace(subject, most_samples=most) if runs.fields else subject

    variances = np.zeros(len(runs.outputs))
    if runs.fields:
        from scipy.stats import qmc  # slow to import

        points = laws.draw(qmc.Sobol(len(laws.groups), rng=0).random(_FOR_VARIANCES))
        y = subject_of(np.arange(len(variances)), with_doubt=False).evaluate(points)
        variances = (y / (np.nanmax(np.abs(y)) or 1)).var(axis=0)
    survey, rough = Survey(runs.quantities, variances), None
    if len(survey.rough) and not asked.method.reads_runs:
        rough = subject_of(survey.rough, with_doubt=False)
    notices = [*trust.notices("indices"), *_extrapolation(surrogate, laws)]
    notices += [*runs.notices, *_ties(laws), *laws.notices]
    work = _Work(subject_of(survey.careful, with_doubt=True), runs.outputs, survey, rough)
    return _analyse(asked, work, "surrogate", notices, handle, trust.doubted)


def of_runs(runs: Runs, asked: Asked, handle: Handle) -> Table:
    """With no model."""

    def refuse(_: Array) -> Array:
        raise needs_pairs(asked.method)

    x, y = runs.with_inputs(asked.method.name)
    survey = Survey(runs.quantities, runs.variations)
    laws = Laws.of_runs(runs.inputs, x, None, keep_ties=False)
    work = _Work(Subject(laws, refuse, runs=(x, y[:, survey.careful])), runs.outputs, survey)
    return _analyse(asked, work, "runs", list(runs.notices), handle)


def needs_pairs(index: Index) -> InputError:
    return InputError(
        f"The {index.name} method needs runs in pairs that it chooses itself, which an ordinary "
        "table does not have. Fit a model to the table and analyse that, or name the outputs and "
        "choose hsic, src or binned."
    )


def _ties(laws: Laws) -> Iterator[str]:
    if laws.tied_in_runs:
        yield (
            f"Tied together in the runs: {laws.tied_in_runs}. Sobol indices assume independent "
            "inputs, so they take tied ones as one group; Shapley effects share among them."
        )


def _extrapolation(surrogate: Surrogate, laws: Laws) -> Iterator[str]:
    u = np.linspace(0, 1, 200, endpoint=False)[:, None].repeat(len(laws.groups), axis=1)
    if (far := surrogate.far_outside(laws.draw(u)).mean(axis=0) > 0.01).any():
        names = wording.listing(np.compress(far, surrogate.runs.input_names))
        yield f"The model extrapolates: the laws reach beyond the usable runs in {names}."


def of_function(
    function: Callable[[pd.DataFrame], Any], space: Space, asked: Asked, handle: Handle
) -> Table:
    laws, levels = Laws.of_study(space), {name: each.levels for name, each in space.inputs.items()}

    def evaluate(points: Array) -> Array:
        y = read_outputs(function(columns.decode(points, levels)))[1]
        if len(y) != len(points):
            raise InputError(f"The function gave {len(y):,} values for {len(points):,} rows.")
        if failed := np.count_nonzero(~np.isfinite(y).all(axis=1)):
            raise InputError(
                f"{failed:,} of {len(y):,} runs of the function failed, and indices need them all. "
                "Fit a model to the runs that succeed, and analyse that."
            )
        return y

    outputs = read_outputs(function(space.sample(2)))[0]
    survey = Survey(with_single_ones(outputs, ()), np.zeros(len(outputs)))
    work = _Work(Subject(laws, evaluate, outputs=len(outputs)), outputs, survey)
    return _analyse(asked, work, "function", [], handle)


def _analyse(
    asked: Asked,
    work: _Work,
    source: str,
    notices: list[str],
    handle: Handle,
    doubted: Sequence[str] = (),
) -> Table:
    """For each output, a row for each input or group in order of importance, and then the pairs.

    The places of a field come after the outputs, and have its name in the column `field`.
    """
    laws, survey = work.careful.laws.grouped(asked.groups), work.survey
    subject, index = replace(work.careful, laws=laws), asked.method.suited_to(laws)
    if asked.groups and index.by_input:
        raise InputError(f"{index.name} gives each input its own value. For groups, choose sobol.")
    names, described = laws.about(index.rows(laws))
    outputs, fields = survey.names(list(work.outputs))
    with blaming(), threads.blas():
        careful = index.compute(subject, handle)
        _check_shape(index, careful, (len(names), len(survey.careful)))
        pairs = index.of_pairs(subject, careful, handle) if asked.with_pairs else {}
        rough = index.compute(replace(work.rough, laws=laws), handle) if work.rough else None
        indices = survey.gathered(careful, rough, index.signed)
        remarks, standing = list(index.remarks(careful)), index.standing(indices).astype(int)

    standing[:, pd.Index(outputs).isin(doubted)] = 0
    is_flat = np.logical_and.reduce(np.isnan(indices[without_bounds(indices)[-1]]))
    about = {"verdict": np.array(STANDINGS)[standing], "law": np.array(described)[:, None]}
    is_place = np.array(fields) != ""
    about |= {"field": np.array(fields)} if is_place.any() else {}
    table = _ranked({"input": np.array(names)[:, None], **indices}, about, outputs, is_flat)
    if pairs:
        first, second = np.array(names)[np.transpose(list(pairs))][..., None]
        values = {
            name: np.array([e[name] for e in pairs.values()]) for name in next(iter(pairs.values()))
        }
        named = {"input": first, "partner": second, **survey.gathered(values)}
        own = {"field": ""} if is_place.any() else {}
        of_pairs = _ranked(named, own, outputs, is_flat | is_place)
        table = pd.concat([table, of_pairs], ignore_index=True)
    table = table.assign(trusted=~table["output"].isin(doubted), source=source)
    flat = [
        (name, "does not vary, so it has no indices.")
        for name in np.compress(is_flat & ~is_place, outputs)
    ]
    return Table.of(table, [*notices, *wording.by_output(flat), *remarks])


def _ranked(
    indices: Mapping[str, Any], others: Mapping[str, Any], outputs: Sequence[str], is_flat: Mask
) -> pd.DataFrame:
    """From arrays of rows × outputs, or that can be stretched to it."""
    sizes = np.abs(indices[without_bounds(indices)[-1]])
    row = np.argsort(-sizes, axis=0, kind="stable").T[~is_flat].ravel()
    output = np.flatnonzero(~is_flat).repeat(len(sizes))
    columns = {"output": np.array(outputs), **indices, **others}
    return pd.DataFrame(
        {n: np.broadcast_to(e, sizes.shape)[row, output] for n, e in columns.items()}
    )


def _check_shape(index: Index, indices: Any, shape: tuple[int, int]) -> None:
    def is_sound(name: Any, values: Any) -> bool:
        is_array = isinstance(values, np.ndarray) and values.dtype.kind in "iuf"
        is_free = isinstance(name, str) and name not in _COLUMNS
        return is_free and is_array and values.shape == shape

    expect(
        isinstance(indices, Mapping)
        and all(starmap(is_sound, indices.items()))
        and without_bounds(indices),
        f"The index '{index.name}' must give named arrays of groups × outputs, here {shape}.",
    )
