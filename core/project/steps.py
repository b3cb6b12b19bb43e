"""The kinds of step. A step is its options, the steps that it reads, and its result.

`run` receives the results of the steps that it reads, each under the name of its role.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal, NamedTuple

import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis.parameters import ParameterOptions, parameter_table
from surrolab.core.analysis.prediction import PredictionOptions, predict_table
from surrolab.core.analysis.sensitivity import of_surrogate
from surrolab.core.errors import InputError
from surrolab.core.extension import Index
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.model.predictor import Recipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation, by_folds, by_leaving_one_out, on_test_runs
from surrolab.core.options import Chosen, Options, Several, option
from surrolab.core.runs import columns
from surrolab.core.runs.roles import likely_inputs
from surrolab.core.runs.runs import Runs, read_outputs
from surrolab.core.runs.table import Table


class StepOptions(Options):
    kind: ClassVar[str]
    result_type: ClassVar[type]


class Imported(StepOptions):
    """A step whose result came from outside, and is never computed again."""

    source: str = option("", "Source", "The name of the file that it came from.")


class TableStep(Imported):
    kind: ClassVar[str] = "table"
    result_type: ClassVar[type] = Table


class StudyStep(Imported):
    kind: ClassVar[str] = "study"
    result_type: ClassVar[type] = Space


class Roles(NamedTuple):
    """The columns of a table as a fit will use them."""

    outputs: list[str]
    inputs: list[str]
    categorical: list[str]
    notices: list[str]


class FitStep(StepOptions):
    kind: ClassVar[str] = "model"
    result_type: ClassVar[type] = Surrogate

    outputs: Several[str] = option((), "Outputs", "The columns to predict.")
    inputs: Several[str] | None = option(
        None,
        "Inputs",
        "The columns to predict from. If not given: the study's inputs, or else all other columns "
        "but for run counters and labels.",
    )
    categorical: Several[str] = option(
        (), "Categorical", "Inputs whose numbers are codes for levels. Text always is."
    )
    model: Chosen[Recipe] = option("kriging", "Model", "The kind of model.")
    variances: Several[str] = option(
        (),
        "Noise variances",
        "If each run's noise variance is known: its column, for each output in turn.",
        expert=True,
    )

    def run(self, handle: Handle, table: Table, study: Space | None = None) -> Surrogate:
        frame = table.frame
        outputs, inputs, categorical, notices = self.roles(frame, study)
        if not outputs:
            names = wording.listing(frame.columns, most=40)
            raise InputError(f"Name the outputs, among the columns {names}.")
        if both := [name for name in inputs if name in outputs]:
            raise InputError(f"'{both[0]}' cannot be both an input and an output.")
        variances = columns.find(self.variances, list(frame.columns))
        runs = Runs.of(
            frame[inputs], frame[outputs], frame[variances] if variances else None, categorical
        )
        return Surrogate.fit(self.model, replace(runs, notices=(*notices, *runs.notices)), handle)

    def roles(self, table: pd.DataFrame, study: Space | None) -> Roles:
        names = list(table.columns)
        outputs, categorical = (
            columns.find(each, names) for each in (self.outputs, self.categorical)
        )
        variances = {columns.match(name, names) for name in self.variances}
        skipped: list[str] = []
        if self.inputs is not None:
            inputs = columns.find(self.inputs, names)
        elif study:
            inputs = columns.find(study.inputs, names)
        else:
            inputs, skipped = likely_inputs(table, [name for name in names if name not in outputs])
        if study:
            with_levels = (name for name, each in study.inputs.items() if each.levels)
            categorical += filter(None, (columns.match(name, names) for name in with_levels))
        notice = f"Not inputs, as they are empty or label the runs: {wording.listing(skipped)}."
        inputs = [name for name in inputs if name not in variances]
        return Roles(outputs, inputs, categorical, [notice] if skipped else [])


class ValidationStep(StepOptions):
    kind: ClassVar[str] = "validation"
    result_type: ClassVar[type] = Validation

    folds: int = option(
        6, "Folds", "Hold out this many parts of the runs in turn, and refit without each.", ge=2
    )
    leave_one_out: bool = option(
        False,
        "Quick leave-one-out",
        "Instead of folds, predict each run from the others with no new fit. A little optimistic.",
        expert=True,
    )
    seed: int = option(0, "Seed of the folds", "Of the random choices.", expert=True, ge=0)

    def run(self, handle: Handle, model: Surrogate, test: Table | None = None) -> Validation:
        if test is not None:
            try:
                outputs = columns.find(model.runs.outputs, list(test.frame.columns))
                return on_test_runs(model, test.frame, read_outputs(test.frame[outputs])[1])
            except InputError as error:
                raise InputError(f"In the test table: {error}") from None
        if self.leave_one_out:
            return by_leaving_one_out(model)
        return by_folds(model.recipe, model.runs, self.folds, self.seed, handle)


class ParametersStep(StepOptions, ParameterOptions):
    kind: ClassVar[str] = "parameters"
    result_type: ClassVar[type] = Table

    def run(self, handle: Handle, model: Surrogate) -> Table:
        return parameter_table(model, self, handle)


class SensitivityStep(StepOptions):
    kind: ClassVar[str] = "sensitivity"
    result_type: ClassVar[type] = Table

    method: Chosen[Index] = option("sobol", "Method", "The kind of index.")
    ties: Literal["group", "ignore"] = option(
        "group",
        "Tied inputs",
        "Move inputs that are tied in the runs as one group, or sample them apart, which asks the "
        "model about combinations that were never run.",
        expert=True,
    )

    def run(
        self,
        handle: Handle,
        model: Surrogate,
        study: Space | None = None,
        validation: Validation | None = None,
    ) -> Table:
        keep_ties = self.ties == "group"
        return of_surrogate(model, validation, study, self.method, handle, keep_ties=keep_ties)


class PredictionStep(StepOptions, PredictionOptions):
    kind: ClassVar[str] = "prediction"
    result_type: ClassVar[type] = Table

    def run(self, handle: Handle, model: Surrogate, cases: Table) -> Table:
        return predict_table(model, cases.frame, self, handle)


KINDS: Mapping[str, Any] = {
    step.kind: step
    for step in (
        TableStep,
        StudyStep,
        FitStep,
        ValidationStep,
        ParametersStep,
        SensitivityStep,
        PredictionStep,
    )
}
