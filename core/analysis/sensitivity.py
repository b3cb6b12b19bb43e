"""Which inputs matter: any index plugin, applied to a surrogate or to a quick function."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis.doubt import Trust
from surrolab.core.analysis.findings import STANDINGS
from surrolab.core.arrays import Array, Mask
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
from surrolab.core.runs.runs import Runs, read_outputs
from surrolab.core.runs.table import Table

_COLUMNS = ("output", "input", "partner", "verdict", "trusted", "law", "source")
_BETWEEN_CHECKS = 30_000_000  # correlations; a tenth of a second or so


class Asked(NamedTuple):
    method: Index
    groups: Sequence[str] = ()
    keep_ties: bool = True
    with_pairs: bool = False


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

    def evaluate_one(points: Array, output: int) -> Array:
        model, parts = surrogate.of_output(output), []
        for rows in slices(len(points), _BETWEEN_CHECKS // len(runs.y)):
            handle.check()
            parts.append(model.mean(points[rows])[:, 0])
        return np.concatenate(parts)

    def evaluate(points: Array) -> Array:
        return np.column_stack([evaluate_one(points, at) for at in range(len(runs.outputs))])

    notices = [*trust.notices("indices"), *_extrapolation(surrogate, laws)]
    notices += [*runs.notices, *_ties(laws), *laws.notices]
    subject = Subject(laws, evaluate, trust.doubt(handle), evaluate_one=evaluate_one)
    return _analyse(asked, subject, runs.outputs, "surrogate", notices, handle, trust.poor)


def of_runs(runs: Runs, asked: Asked, handle: Handle) -> Table:
    """With no model."""

    def refuse(_: Array) -> Array:
        raise needs_pairs(asked.method)

    x, y = runs.with_inputs(asked.method.name)
    subject = Subject(Laws.of_runs(runs.inputs, x, None, keep_ties=False), refuse, runs=(x, y))
    return _analyse(asked, subject, runs.outputs, "runs", list(runs.notices), handle)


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
    return _analyse(asked, Subject(laws, evaluate), outputs, "function", [], handle)


def _analyse(
    asked: Asked,
    subject: Subject,
    outputs: Sequence[str],
    source: str,
    notices: list[str],
    handle: Handle,
    doubted: Sequence[str] = (),
) -> Table:
    """For each output, a row for each input or group in order of importance, and then the pairs."""
    laws = subject.laws.grouped(asked.groups)
    subject, index = replace(subject, laws=laws), asked.method.suited_to(laws)
    if asked.groups and index.by_input:
        raise InputError(f"{index.name} gives each input its own value. For groups, choose sobol.")
    names, described = [e.name for e in laws.groups], [e.law for e in laws.groups]
    if index.by_input:
        law = {column: each.law for each in laws.groups for column in each.columns}
        names, described = [e.name for e in laws.inputs], [law[at] for at in sorted(law)]
    with blaming(), threads.blas():
        indices = index.compute(subject, handle)
        _check_shape(index, indices, (len(names), len(outputs)))
        pairs = index.of_pairs(subject, indices, handle) if asked.with_pairs else {}
        remarks, standing = list(index.remarks(indices)), index.standing(indices).astype(int)

    standing[:, np.isin(outputs, doubted)] = 0
    is_flat = np.logical_and.reduce(np.isnan(indices[without_bounds(indices)[-1]]))
    about = {"verdict": np.array(STANDINGS)[standing], "law": np.array(described)[:, None]}
    table = _ranked({"input": np.array(names)[:, None], **indices}, about, outputs, is_flat)
    if pairs:
        first, second = np.array(names)[np.transpose(list(pairs))][..., None]
        values = {
            name: np.array([e[name] for e in pairs.values()]) for name in next(iter(pairs.values()))
        }
        of_pairs = _ranked({"input": first, "partner": second, **values}, {}, outputs, is_flat)
        table = pd.concat([table, of_pairs], ignore_index=True)
    table = table.assign(trusted=~table["output"].isin(doubted), source=source)
    flat = [
        (name, "does not vary, so it has no indices.") for name in np.compress(is_flat, outputs)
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
