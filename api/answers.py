"""The Python API for questions to a fitted model: its uncertainty, its curves and its optimum."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from surrolab.core.analysis.exploring import Explorer
from surrolab.core.analysis.optimum import GoalOptions, optimum
from surrolab.core.handle import Handle
from surrolab.core.inputs.study_file import as_space
from surrolab.core.model.estimator import Estimator, as_estimator
from surrolab.core.project.steps import PropagationStep
from surrolab.core.runs import columns
from surrolab.core.runs.table import Table
from surrolab.notices import shown

_OF_A_FIELD = 24  # columns


def propagate(
    model: Estimator, space: Any = None, *, handle: Handle | None = None, **options: Any
) -> pd.DataFrame:
    """The mean, the standard deviation and the `quantiles` of each output, with 95% intervals.

    `limits`, such as "head > 3.5", adds their probabilities. Without `space`, the inputs follow
    the model's runs.
    """
    step, study = PropagationStep.parse(options), None if space is None else as_space(space)
    found = step.run(handle or Handle(), as_estimator(model).fitted(), study)
    return shown(Table.of(found.with_fields, found.notices))


def profile(
    model: Estimator, space: Any = None, at: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Each output as each input moves, within the rules of the study.

    The curves pass through the point `at`, with 95% intervals; an input that it lacks is in the
    middle of its law. Without `at` they are main effects: means over the other inputs, between
    their 10% and 90% quantiles. A long curve or a map is taken at 24 places.
    """
    explorer, tables = _explorer(model, space), []
    runs = explorer.surrogate.runs
    point = None if at is None else explorer.point_at(dict(at))
    for output in runs.telling(_OF_A_FIELD).tolist():
        curves = (
            explorer.main_effects(output, Handle())
            if point is None
            else explorer.curves(point, output)
        )
        for column, (values, mean, low, high) in curves.items():
            known = runs.inputs[column]
            decoded = columns.decode(values[:, None], {"value": known.levels})["value"]
            parts = {"output": runs.outputs[output], "input": known.name, "value": decoded}
            tables.append(pd.DataFrame(parts | {"mean": mean, "low": low, "high": high}))
    notices = [] if point is None else explorer.cautions(point)
    return shown(Table.of(pd.concat(tables, ignore_index=True), notices))


def optimise(
    model: Estimator,
    goal: str,
    space: Any = None,
    *,
    limits: Any = (),
    handle: Handle | None = None,
) -> pd.Series:
    """The inputs that best meet a goal, "min y", "max y" or "y = 3.5", and the outputs there.

    `limits`, such as "flow < 2", are for the predicted outputs to keep to.
    """
    options = GoalOptions.parse({"goal": goal, "limits": limits})
    found = optimum(_explorer(model, space), options, None, handle or Handle())
    return shown(found).iloc[0]


def _explorer(model: Estimator, space: Any) -> Explorer:
    return Explorer(as_estimator(model).fitted(), None if space is None else as_space(space))
