"""The Python API for designs."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core.arrays import Array, Integers
from surrolab.core.design import bound
from surrolab.core.design.exchange import Search
from surrolab.core.design.optimal import Optimal
from surrolab.core.design.plan import SHARES, Plan
from surrolab.core.design.planning import DesignOptions, make_plan
from surrolab.core.design.regression import Regression
from surrolab.core.errors import InputError, warn
from surrolab.core.extension.plugin import blaming
from surrolab.core.handle import Handle
from surrolab.core.inputs.study_file import as_space
from surrolab.core.numerics.threads import blas
from surrolab.core.options import OptionError, whole_number
from surrolab.core.runs.reading import read_table
from surrolab.core.runs.table import Table


@dataclass(frozen=True)
class Design:
    """What is None belongs to optimal designs alone."""

    finding: str
    efficiency: float | None  # D, of the new and the existing runs together
    measures: dict[str, float]
    table: pd.DataFrame = field(repr=False)  # the new runs
    candidates: pd.DataFrame = field(repr=False)
    correlations: pd.DataFrame = field(repr=False)  # the targets, beside those achieved
    terms: pd.DataFrame | None = field(repr=False)  # with the reason for each that was dropped
    sizes: pd.DataFrame | None = field(repr=False)  # the efficiency of fewer and of more runs
    variances: pd.Series | None = field(repr=False)  # of predictions, by share of the candidates


def design(
    space: Any,
    runs: int | None = None,
    method: Any = None,
    *,
    candidates: Any = None,
    existing: Any = None,
    effort: float = 1,
    seed: int = 0,
    handle: Handle | None = None,
    **options: Any,
) -> Design:
    """Choose the runs to make: by default a MaxPro design, or with its options an optimal one.

    `candidates` is a count, or a table to choose from; such a table may also stand for the `space`.
    The new runs complement the `existing` ones. `options` go to the method, as do `terms`,
    `degree`, `criterion`, `without`, `grid` and `repeats` to "optimal".
    """
    return _shown(_plan(space, runs, method, candidates, existing, effort, seed, handle, options))


def evaluate_design(
    space: Any,
    table: Any,
    *,
    candidates: Any = None,
    seed: int = 0,
    handle: Handle | None = None,
    **options: Any,
) -> Design:
    """How well any runs are spread, and how well they determine the terms of `options`."""
    return _shown(_plan(space, 0, "optimal", candidates, table, 1, seed, handle, options))


def optimal_weights(F: Any, efficiency: float = 0.999, *, handle: Handle | None = None) -> Array:
    """The continuous D-optimal design: a weight for each row of a model matrix. They sum to 1."""
    if not (isinstance(efficiency, float) and 0 < efficiency < 1):
        raise InputError(f"efficiency: should lie between 0 and 1, not at {efficiency!r}.")
    with blas():
        regression = Regression.of_any(F)
        warn(regression.notices)
        return bound.optimal_weights(regression.white, efficiency, handle or Handle())


def optimal_rows(
    F: Any,
    runs: int,
    criterion: Any = "D",
    seed: int = 0,
    *,
    repeats: bool = False,
    existing: Any = None,
    effort: float = 1,
    handle: Handle | None = None,
) -> Integers:
    """The numbers of the best rows of a model matrix, from 0, in order.

    `existing` is the model matrix of runs that have been made, which the new ones complement.
    """
    whole_number("runs", runs, 1)
    method = {"name": "optimal", "criterion": criterion, "repeats": repeats}
    options = DesignOptions.parse({"method": method, "effort": effort, "seed": seed})
    optimal = options.method
    assert isinstance(optimal, Optimal)
    with blas(), blaming():
        regression = Regression.of_any(F, existing)
        if len(regression.dropped) and regression.is_saturated:
            lost = [regression.names[at] for at in regression.dropped]
            raise regression.unsupported(
                lost, len(regression.names), "Leave that out of the model."
            )
        made = 0 if existing is None else len(existing)
        problem = regression.problem(optimal.criterion, made, 1, repeats=optimal.repeats)
        problem.check(runs)
        search = Search(problem, np.random.default_rng(options.seed), handle or Handle())
        rows = search.run(runs, options.effort)
    warn([*regression.notices, *problem.notices(rows)])
    return rows


def _plan(
    space: Any,
    runs: Any,
    method: Any,
    candidates: Any,
    existing: Any,
    effort: Any,
    seed: Any,
    handle: Handle | None,
    options: dict[str, Any],
) -> Plan:
    if isinstance(space, pd.DataFrame):
        if candidates is not None:
            raise InputError("The table stands for the candidates, so give no others.")
        space, candidates = None, space
    is_count = candidates is None or isinstance(candidates, int | float | np.number)
    study = None if space is None and not is_count else as_space(space)
    given = {"runs": runs, "effort": effort, "seed": seed, "method": _method(method, options)}
    parsed = DesignOptions.parse(given | {"candidates": candidates if is_count else None})
    own = None if is_count else given_table("candidates", candidates)
    made = None if existing is None else given_table("existing", existing)
    return make_plan(parsed, study, made, own, handle or Handle())


def _method(method: Any, options: dict[str, Any]) -> Any:
    """An option of the terms or of the criterion, such as `degree`, may be given by itself."""
    method = method or ("optimal" if options else "maxpro")
    if not options:
        return method
    if method != "optimal":
        if stray := options.keys() & {"degree", *Optimal.model_fields} - {"grid"}:
            raise OptionError("only applies with method='optimal'.", (min(stray),))
        return {"name": method, **options}
    options = dict(options)
    for declared in Optimal.declared():
        name = options.get(declared.name, declared.default)
        if variant := declared.variants.get(name) if isinstance(name, str) else None:
            own = {each: options.pop(each) for each in variant.model_fields if each in options}
            options[declared.name] = {"name": name, **own}
    return {"name": method, **options}


def given_table(name: str, given: Any) -> Table:
    if isinstance(given, Design):
        given = given.table
    elif isinstance(given, str | os.PathLike):
        given = read_table(given)
    if not isinstance(given, pd.DataFrame):
        raise InputError(f"{name}: give a DataFrame or a file, not {type(given).__name__}.")
    return Table.of(given.reset_index(drop=True))


def _shown(plan: Plan) -> Design:
    warn(plan.notices, depth=2)
    each = plan.appraisal
    return Design(
        f"{plan.heading}. {plan.finding}",
        each.efficiency if each else None,
        plan.measures,
        plan.runs.frame.copy(),
        plan.candidates.frame,
        plan.correlations.frame,
        each.terms.frame if each else None,
        each.sizes.frame if each else None,
        pd.Series(each.variances, SHARES) if each and len(each.variances) else None,
    )
