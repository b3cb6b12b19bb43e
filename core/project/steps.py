"""The kinds of step. A step is its options, the steps that it reads, and its result.

`run` receives the results of the steps that it reads, each under the name of its role.
"""

import os
from collections.abc import Mapping
from types import NoneType
from typing import Any, ClassVar, Literal, Self

from surrolab.core.adaptive.loop import LoopOptions
from surrolab.core.adaptive.suggestion import Suggestion, suggest
from surrolab.core.analysis.extremes import suspect_table
from surrolab.core.analysis.parameters import ParameterOptions, parameter_table
from surrolab.core.analysis.prediction import PredictionOptions, predict_table
from surrolab.core.analysis.propagation import Propagation, PropagationOptions, propagate
from surrolab.core.analysis.sensitivity import Asked, of_surrogate
from surrolab.core.analysis.term_indices import of_terms
from surrolab.core.design.plan import Plan
from surrolab.core.design.planning import DesignOptions, make_plan
from surrolab.core.errors import InputError
from surrolab.core.extension import Index, TermIndex
from surrolab.core.handle import Handle
from surrolab.core.inputs.draft import Draft
from surrolab.core.inputs.space import Space
from surrolab.core.model.comparison.scores import Comparison
from surrolab.core.model.comparison.trial import ComparisonOptions, compare, labelled
from surrolab.core.model.folds import folds_option
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import (
    Validation,
    by_folds,
    on_test_runs,
    quickly,
)
from surrolab.core.options import Chosen, Several, option, seed_option
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.step_options import Imported, StepOptions
from surrolab.core.runs import columns
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.formula import completed
from surrolab.core.runs.quantities import respelt
from surrolab.core.runs.table import Table
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.study_file import read_simulator
from surrolab.core.simulator.venues import RunOptions


class TableStep(Imported, Edits):
    kind: ClassVar[str] = "table"
    result_type: ClassVar[type] = Table

    version: str = option("", "Version", "Of the simulator that made its runs.", hidden=True)

    def view(self, stored: Table) -> Table:
        return self.applied_to(stored)


class StudyStep(Imported):
    kind: ClassVar[str] = "study"
    result_type: ClassVar[type] = Space


class InputsStep(StepOptions, Draft):
    kind: ClassVar[str] = "inputs"
    result_type: ClassVar[type] = Space

    def run(self, handle: Handle) -> Space:
        return self.space()


class SimulatorStep(StepOptions, Simulator, RunOptions):
    """It has no result. Its runs are in the project's ledger, which no edit touches."""

    kind: ClassVar[str] = "simulator"
    result_type: ClassVar[type] = NoneType

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        return cls(**dict(read_simulator(path)))


class DesignStep(StepOptions, DesignOptions):
    kind: ClassVar[str] = "design"
    result_type: ClassVar[type] = Plan

    def run(
        self,
        handle: Handle,
        inputs: Space,
        existing: Table | None = None,
        candidates: Table | None = None,
    ) -> Plan:
        return make_plan(self, inputs, existing, candidates, handle)


class ValidationStep(StepOptions):
    kind: ClassVar[str] = "validation"
    result_type: ClassVar[type] = Validation

    folds: int = folds_option()
    leave_one_out: bool = option(
        False,
        "Quick leave-one-out",
        "Instead of folds, predict each run from the others with no new fit. A little optimistic, "
        "and not for Auto or a selection.",
        expert=True,
    )
    seed: int = seed_option("Seed of the folds")

    def run(self, handle: Handle, model: Surrogate, test: Table | None = None) -> Validation:
        if test is not None:
            try:
                frame = completed(test.active, model.runs.formulas)
                frame = frame.set_axis(respelt(list(frame.columns), model.runs.outputs), axis=1)
                outputs = columns.find(model.runs.outputs, list(frame.columns))
                return on_test_runs(model, frame, frame[outputs], test.included)
            except InputError as error:
                raise InputError(f"In the test table: {error}") from None
        if self.leave_one_out:
            return quickly(model, self.seed, handle)
        return by_folds(model.recipe, model.runs, self.folds, self.seed, handle)[0]


class ParametersStep(StepOptions, ParameterOptions):
    kind: ClassVar[str] = "parameters"
    result_type: ClassVar[type] = Table

    def run(self, handle: Handle, model: Surrogate) -> Table:
        return parameter_table(model, self, handle)


class SuspectsStep(StepOptions):
    kind: ClassVar[str] = "suspects"
    result_type: ClassVar[type] = Table

    def run(self, handle: Handle, model: Surrogate) -> Table:
        return suspect_table(model, handle)


class ComparisonStep(StepOptions, ComparisonOptions):
    kind: ClassVar[str] = "comparison"
    result_type: ClassVar[type] = Comparison

    def run(
        self, handle: Handle, model: Surrogate, validation: Validation | None = None
    ) -> Comparison:
        """The model that was fitted joins the others, with its validation if the folds agree."""
        recipes = labelled([*self.recipes(), model.recipe])
        own = next(label for label, recipe in recipes.items() if recipe == model.recipe)
        known = {own: validation} if validation else {}
        return compare(recipes, model.runs, self.folds, self, handle, known)


class SensitivityStep(StepOptions):
    kind: ClassVar[str] = "sensitivity"
    result_type: ClassVar[type] = Table

    method: Chosen[Index] = option("auto", "Method", "The kind of index.")
    pairs: bool = option(False, "Pairs", "Also find the second-order Sobol indices.")
    groups: Several[str] = option(
        (), "Groups", "Inputs that are to count as one, as in a+b, c+d+e.", expert=True
    )
    ties: Literal["group", "ignore"] = option(
        "group",
        "Tied inputs",
        "Move inputs that are tied in the runs as one group, or sample them apart, which asks the "
        "model about combinations that were never run.",
        expert=True,
    )

    @classmethod
    def usual(cls, model: Surrogate) -> Self:
        has_gaps = model.recipe.takes_gaps and not model.runs.complete.usable.any()
        return cls.parse({"method": "si-vip"} if has_gaps else {})

    def run(
        self,
        handle: Handle,
        model: Surrogate,
        study: Space | None = None,
        validation: Validation | None = None,
    ) -> Table:
        if isinstance(self.method, TermIndex):
            return of_terms(model, validation, self.method, handle)
        return of_surrogate(model, validation, study, self.asked, handle)

    @property
    def asked(self) -> Asked:
        return Asked(self.method, self.groups, self.ties == "group", self.pairs)


class PropagationStep(StepOptions, PropagationOptions):
    kind: ClassVar[str] = "propagation"
    result_type: ClassVar[type] = Propagation

    def run(
        self,
        handle: Handle,
        model: Surrogate,
        study: Space | None = None,
        validation: Validation | None = None,
    ) -> Propagation:
        return propagate(model, validation, study, self, handle)


class SuggestionStep(StepOptions, LoopOptions):
    kind: ClassVar[str] = "suggestion"
    result_type: ClassVar[type] = Suggestion

    def run(self, handle: Handle, model: Surrogate, study: Space | None = None) -> Suggestion:
        if study is None:
            raise InputError("Describe the inputs first, to say where runs may be made.")
        return suggest(self, model, study, handle)


class PredictionStep(StepOptions, PredictionOptions):
    kind: ClassVar[str] = "prediction"
    result_type: ClassVar[type] = Table

    def run(self, handle: Handle, model: Surrogate, cases: Table | None = None) -> Table:
        if cases is None:
            raise InputError("Choose the cases to predict.")
        return predict_table(model, cases.kept.reset_index(drop=True), self, handle)


KINDS: Mapping[str, Any] = {
    step.kind: step
    for step in (
        TableStep,
        StudyStep,
        InputsStep,
        SimulatorStep,
        DesignStep,
        FitStep,
        ValidationStep,
        ParametersStep,
        SuspectsStep,
        ComparisonStep,
        SensitivityStep,
        PropagationStep,
        SuggestionStep,
        PredictionStep,
    )
}
