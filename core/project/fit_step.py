"""The step that fits a model, and the roles that it gives to the columns of a table."""

from dataclasses import replace
from typing import ClassVar, NamedTuple, Self

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.helped.fidelity import MultiFidelityRecipe
from surrolab.core.model.predictor import Recipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.options import Chosen, Several, option
from surrolab.core.project.step_options import StepOptions
from surrolab.core.runs import columns
from surrolab.core.runs.fidelities import names_fidelities
from surrolab.core.runs.reading.cells import with_levels_restored
from surrolab.core.runs.roles import likely_inputs, misplaced, without_unmade
from surrolab.core.runs.runs import Runs
from surrolab.core.runs.table import Table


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
        unset="all runs alike",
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
