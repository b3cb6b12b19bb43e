"""The kinds of step. A step is its options, the steps that it reads, and its result.

`run` receives the results of the steps that it reads, each under the name of its role.
"""

import os
from collections.abc import Mapping
from dataclasses import replace
from types import NoneType
from typing import Any, ClassVar, Literal, NamedTuple, Self

from surrolab.core import wording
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
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.comparison.scores import Comparison
from surrolab.core.model.comparison.trial import ComparisonOptions, compare, labelled
from surrolab.core.model.folds import folds_option
from surrolab.core.model.helped.fidelity import MultiFidelityRecipe
from surrolab.core.model.predictor import Recipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import (
    Validation,
    by_folds,
    on_test_runs,
    quickly,
)
from surrolab.core.options import Chosen, Options, Several, option, seed_option
from surrolab.core.runs import columns
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.fidelities import names_fidelities
from surrolab.core.runs.formula import completed
from surrolab.core.runs.quantities import respelt
from surrolab.core.runs.reading.cells import with_levels_restored
from surrolab.core.runs.roles import likely_inputs, misplaced, without_unmade
from surrolab.core.runs.runs import Runs
from surrolab.core.runs.table import Table
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.study_file import read_simulator
from surrolab.core.simulator.venues import RunOptions


class StepOptions(Options):
    kind: ClassVar[str]
    result_type: ClassVar[type]

    def view(self, stored: Any) -> Any:
        """The result that readers get, from the one that is stored."""
        return stored


class Imported(StepOptions):
    """A step whose result came from outside, and is never computed again."""

    source: str = option("", "Source", "The name of the file that it came from.")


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


class Roles(NamedTuple):
    """The columns of a table as a fit will use them."""

    outputs: list[str]
    inputs: list[str]
    categorical: list[str]
    notices: list[str]


def _wanted_by(study: Space, names: list[str]) -> list[str]:
    """A derived input tells a model nothing new, and a fixed one needs no column."""
    own = {name: each for name, each in study.inputs.items() if not each.formula}
    return [name for name, each in own.items() if not each.is_fixed or columns.match(name, names)]


class FitStep(StepOptions):
    kind: ClassVar[str] = "model"
    result_type: ClassVar[type] = Surrogate

    outputs: Several[str] = option(
        (), "Outputs", "The columns to predict. A * stands for any text."
    )
    inputs: Several[str] | None = option(
        None,
        "Inputs",
        "The columns to predict from. If not given: the study's inputs that are not derived, or "
        "else all other columns but for run counters and labels.",
    )
    categorical: Several[str] = option(
        (), "Categorical", "Inputs whose numbers are codes for levels. Text always is."
    )
    model: Chosen[Recipe] = option("auto", "Model", "The kind of model.")
    fidelity: str = option(
        "",
        "Fidelity",
        "If some runs are coarser than others: the column that says so, highest for the finest. "
        "Auto then uses all of them, and predicts the finest.",
    )
    variances: Several[str] = option(
        (),
        "Noise variances",
        "If each run's noise variance is known: its column, for each output in turn.",
        expert=True,
    )

    def run(self, handle: Handle, table: Table, study: Space | None = None) -> Surrogate:
        recipe = self.model
        if self.fidelity and isinstance(recipe, AutoRecipe):
            recipe = MultiFidelityRecipe(seed=recipe.seed)
        return Surrogate.fit(recipe, self.runs(table, study), handle)

    def runs(self, table: Table, study: Space | None = None) -> Runs:
        table = without_unmade(table)
        frame = table.active
        outputs, inputs, categorical, notices = self.roles(table, study)
        if not outputs:
            names = wording.listing(frame.columns, most=40)
            raise InputError(f"Name the outputs, among the columns {names}.")
        if both := sorted({*inputs} & {*outputs}):
            raise InputError(f"'{both[0]}' cannot be both an input and an output.")
        if self.inputs is None and not study:
            notices += misplaced(table, inputs, outputs)
        for name, each in study.inputs.items() if study else ():
            if each.is_categorical and (column := columns.match(name, inputs)):
                frame = frame.assign(**{column: with_levels_restored(frame[column], each.labels)})
        variances = columns.find(self.variances, list(frame.columns))
        known = frame[variances] if variances else None
        level = frame[columns.find([self.fidelity], table.names)[0]] if self.fidelity else None
        runs = self.model.runs_of(
            frame[inputs], frame[outputs], known, categorical, table.included, level=level
        )
        return replace(runs, notices=(*notices, *runs.notices), formulas=table.formulas)

    def with_results(self, table: Table, results: list[str], *, has_study: bool = False) -> Self:
        """Columns from a file of results are the outputs by default, and never inputs."""
        outputs, inputs = columns.find_all(self.outputs or results, table.names), self.inputs
        if inputs is None and not has_study:
            inputs = tuple(likely_inputs(table, [*results, *outputs])[0])
        return self.model_copy(update={"outputs": tuple(outputs), "inputs": inputs})

    def roles(self, table: Table, study: Space | None) -> Roles:
        names, notices = table.names, list[str]()
        outputs, categorical = (
            columns.find_all(each, names) for each in (self.outputs, self.categorical)
        )
        if self.inputs is not None:
            inputs = columns.find_all(self.inputs, names)
        elif study:
            inputs = columns.find(_wanted_by(study, names), names)
        else:
            inputs, notices = likely_inputs(table, outputs)
        if study:
            with_levels = (name for name, each in study.inputs.items() if each.is_categorical)
            categorical += filter(None, (columns.match(name, names) for name in with_levels))
        for name, sources in table.sources.items():
            if name in inputs and (leaked := [each for each in sources if each in outputs]):
                notices.append(
                    f"The input {name} is derived from the output {leaked[0]}, and gives it away."
                )
        notices += [
            f"If {name} says how fine each run is, name it as the fidelity."
            for name in inputs
            if not self.fidelity
            and "@" not in name
            and names_fidelities(name, table.frame[name][:1000])
        ]
        apart = {columns.match(name, names) for name in (*self.variances, self.fidelity) if name}
        return Roles(outputs, [name for name in inputs if name not in apart], categorical, notices)

    def without(self, column: str) -> Self:
        lists = {
            name: getattr(self, name) for name in ("outputs", "inputs", "categorical", "variances")
        }
        kept = {
            name: tuple(each for each in lists[name] if columns.key(each) != columns.key(column))
            for name in lists
            if lists[name]
        }
        is_kept = columns.key(self.fidelity) != columns.key(column)
        return self.model_copy(update=kept | {"fidelity": self.fidelity * is_kept})

    def with_roles(self, roles: Roles) -> Self:
        names = ("outputs", "inputs", "categorical")
        return self.model_copy(update={name: tuple(getattr(roles, name)) for name in names})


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
