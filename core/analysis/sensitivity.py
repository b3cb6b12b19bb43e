"""Which inputs matter: any index plugin, applied to a surrogate or to a quick function."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension import Index, Subject
from surrolab.core.extension.plugin import blaming, expect
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Laws
from surrolab.core.inputs.space import Space
from surrolab.core.model.scores import DOUBTFUL, grade
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation, by_leaving_one_out
from surrolab.core.numerics.threads import slices
from surrolab.core.runs import columns
from surrolab.core.runs.runs import read_outputs
from surrolab.core.runs.table import Table

_BETWEEN_CHECKS = 30_000_000  # correlations; a tenth of a second or so


def of_surrogate(
    surrogate: Surrogate,
    validation: Validation | None,
    space: Space | None,
    index: Index,
    handle: Handle,
    *,
    keep_ties: bool,
) -> Table:
    runs = surrogate.runs
    # Failed runs count too: their inputs belong to the law that the user sampled.
    x = runs.x[np.isfinite(runs.x).all(axis=1)]
    if len(x) < 3:
        raise InputError(f"Too few runs have all their inputs for {index.name}. Choose si-vip.")
    laws = Laws.of_runs(runs.inputs, x, space, keep_ties=keep_ties)

    def evaluate(points: Array) -> Array:
        parts = []
        for rows in slices(len(points), _BETWEEN_CHECKS // runs.y.size):
            handle.check()
            parts.append(surrogate.mean(points[rows]))
        return np.vstack(parts)

    doubts = _doubts(surrogate, validation or by_leaving_one_out(surrogate), laws)
    notices = [*doubts, *runs.notices, *laws.notices]
    return _analyse(index, Subject(laws, evaluate), runs.outputs, "surrogate", notices, handle)


def _doubts(surrogate: Surrogate, check: Validation, laws: Laws) -> Iterator[str]:
    outputs = enumerate(surrogate.runs.outputs)
    if poor := [name for at, name in outputs if grade(check.of(at).q2) in DOUBTFUL]:
        yield f"{wording.listing(poor, 12)}: the model predicts poorly, so its indices may mislead."
    # Bounds always lie a little beyond the runs: only a real share of the law is worth a word.
    u = np.linspace(0, 1, 200, endpoint=False)[:, None].repeat(len(laws.groups), axis=1)
    shares = surrogate.outside(laws.draw(u)).mean(axis=0)
    if (far := shares > max(0.05, 5 / len(surrogate.runs.x))).any():
        names = wording.listing(np.compress(far, surrogate.runs.input_names))
        yield f"The model extrapolates: the laws reach beyond the usable runs in {names}."


def of_function(
    function: Callable[[pd.DataFrame], Any], space: Space, index: Index, handle: Handle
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
    return _analyse(index, Subject(laws, evaluate), outputs, "function", [], handle)


def _analyse(
    index: Index,
    subject: Subject,
    outputs: Sequence[str],
    source: str,
    notices: list[str],
    handle: Handle,
) -> Table:
    """One row for each output and group, the groups in order of importance."""
    with blaming():
        indices, groups = index.compute(subject, handle), subject.laws.groups
        _check_shape(index, indices, (len(groups), len(outputs)))
        remarks = list(index.remarks(indices))
    ranking = indices[_without_bounds(indices)[-1]]
    flat, order = np.isnan(ranking).all(axis=0), np.argsort(-ranking, axis=0, kind="stable")
    group, output = order.T[~flat].ravel(), np.flatnonzero(~flat).repeat(len(groups))
    table = pd.DataFrame(
        {
            "output": np.array(outputs)[output],
            "input": np.array([each.name for each in groups])[group],
            **{name: values[group, output] for name, values in indices.items()},
            "law": np.array([each.law for each in groups])[group],
            "source": source,
        }
    )
    constant = [
        (name, "does not vary, so it has no indices.") for name in np.compress(flat, outputs)
    ]
    return Table.of(table, [*notices, *wording.by_output(constant), *remarks])


def _check_shape(index: Index, indices: Any, shape: tuple[int, int]) -> None:
    def is_sound(name: Any, values: Any) -> bool:
        is_array = isinstance(values, np.ndarray) and values.dtype.kind in "iuf"
        is_free = isinstance(name, str) and name not in ("output", "input", "law", "source")
        return is_free and is_array and values.shape == shape

    expect(
        isinstance(indices, Mapping)
        and all(starmap(is_sound, indices.items()))
        and _without_bounds(indices),
        f"The index '{index.name}' must give named arrays of groups × outputs, here {shape}.",
    )


def index_names(rows: pd.DataFrame) -> list[str]:
    """The indices in a result, without their bounds. The last one orders the rows."""
    return _without_bounds(rows.select_dtypes("number").columns)


def _without_bounds(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.endswith(("_low", "_high"))]


def readable(rows: pd.DataFrame) -> pd.DataFrame:
    """One output's indices as text, each with the half-width of its interval."""
    shown = {"input": rows["input"]}
    for name in index_names(rows):
        shown[name] = rows[name].map("{:z.3f}".format)
        if f"{name}_low" in rows:
            half = (rows[f"{name}_high"] - rows[f"{name}_low"]) / 2
            shown[name] += half.map(" ± {:.3f}".format)
    return pd.DataFrame({**shown, "law": rows["law"]})


def finding(rows: pd.DataFrame) -> str:
    """One output's indices, in a sentence or two."""
    ranked_by = index_names(rows)[-1]
    names, shares = rows["input"].to_list(), rows[ranked_by].to_numpy()
    sentence = f"{names[0]} matters most ({ranked_by} index {shares[0]:.2f})"
    if also := np.compress(shares[1:] >= 0.05, names[1:]).tolist():
        sentence += f", then {wording.listing(also, most=5)}"
    idle = np.count_nonzero(shares < 0.01)
    return f"{sentence}." + (f" {idle} of {len(names)} hardly matter (under 0.01)." * bool(idle))


def overall_finding(table: pd.DataFrame) -> str:
    """The indices of all outputs, in a sentence or two."""
    leaders = table.groupby("output", sort=False)["input"].first().value_counts()
    leads = [f"{name} leads {wording.count(times, 'output')}" for name, times in leaders.items()]
    sentence = f"{wording.listing(leads[:3])}."
    largest = table.groupby("input", sort=False)[index_names(table)[-1]].max()
    if len(idle := largest.index[largest < 0.01]):
        sentence += f" Of no weight for any (under 0.01): {wording.listing(idle, most=4)}."
    return sentence
