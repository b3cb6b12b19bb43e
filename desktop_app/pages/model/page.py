"""The model: its fit as it happens, how well it predicts, and what it has learned."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from surrolab.core import wording
from surrolab.core.analysis import extremes
from surrolab.core.analysis.choices import Record, choice
from surrolab.core.model.boosting import BoostingRecipe
from surrolab.core.model.field.scores import HeldField
from surrolab.core.model.helped.cokriging import CokrigingRecipe
from surrolab.core.model.helped.fidelity import MultiFidelityRecipe
from surrolab.core.model.kriging.recipe import KrigingRecipe, Snapshot
from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation, by_leaving_one_out
from surrolab.core.project.fit_step import FitStep
from surrolab.core.runs.quantities import brief
from surrolab.desktop_app.pages.model.choices import Choices
from surrolab.desktop_app.pages.model.extremes import Extremes
from surrolab.desktop_app.pages.model.field import FieldChecks
from surrolab.desktop_app.pages.model.kernel import KernelView
from surrolab.desktop_app.pages.model.latent import (
    CoefficientsView,
    ComponentsView,
    CurvesView,
    LatentView,
)
from surrolab.desktop_app.pages.model.views import Checks, Overview, Parameters, Search
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.late import Late
from surrolab.desktop_app.widgets.panel import FileField, Panel

_FRAME = 120  # milliseconds
_HELPED = (CokrigingRecipe, MultiFidelityRecipe)
_WITHOUT_PARAMETERS = (BoostingRecipe, PLSRecipe, *_HELPED)


class ModelPage(StudyPage):
    kinds = ("model", "validation")
    next_step = "see which inputs matter"

    fit_requested = Signal()

    def __init__(self, study: Study) -> None:
        self.overview, self.checks, self.extremes = Overview(), Checks(study), Extremes(study)
        self.choices, self.parameters = Choices(), Parameters()
        self.kernel, self.search = Late(KernelView), Search()
        self.components, self.curves = (
            Late[LatentView](partial(each, study)) for each in (ComponentsView, CurvesView)
        )
        self.coefficients = CoefficientsView()
        self.field = Late(lambda: FieldChecks(self.schedule))
        self._searched = study.id("model")
        self._choosing: dict[str, Record] = {}  # in the fit that is under way
        self._validated: Validation | None = None  # so far, by the folds that are under way
        self._follows = False  # whether the page turns by itself, as the work goes on
        self._computed_later: dict[QWidget, str] = {
            self.parameters: "parameters",
            self.extremes: "suspects",
        }
        views = {
            "All outputs": self.overview,
            "Validation": self.checks,
            "Validation by place": self.field,
            "Extremes": self.extremes,
            "Choices": self.choices,
            "Components": self.components,
            "Coefficients": self.coefficients,
            "Curves": self.curves,
            "Parameters": self.parameters,
            "Kernel": self.kernel,
            "The fit, live": self.search,
        }
        super().__init__(study, Panel("Options", "Fit"), views)
        form = self.panel.add_step(study, "model", skip=("outputs", "inputs", "categorical"))
        self.panel.add_step(study, "validation")
        self.test = FileField(
            study, "validation", "test", "None…", "Runs kept apart, to validate on instead of folds"
        )
        self.panel.add_file("Test table", self.test)
        self.panel.add_step(study, "parameters")

        # Drawing holds the GIL, which the fits need too.
        self._next_frame = QTimer(self, singleShot=True, interval=_FRAME)
        self._next_frame.timeout.connect(self.schedule)
        form.edited.connect(self._on_edited)
        self.panel.button.clicked.connect(self.fit_requested)
        self.overview.chosen.connect(self._show_output)
        self.checks.against.currentIndexChanged.connect(self.schedule)
        self.tabs.tabBarClicked.connect(lambda: setattr(self, "_follows", False))
        self.tabs.currentChanged.connect(self._on_turned)
        study.started.connect(self._on_started)
        study.finished.connect(self._on_finished)
        study.worker.published.connect(self._on_snapshots)

    def _show_output(self, name: str) -> None:
        self._follows = False
        self.outputs.setCurrentText(name)
        self.turn_to(self.checks)

    def _on_edited(self, _: FitStep, option: str) -> None:
        if option == "Kernel":
            self.turn_to(self.kernel)

    def _on_turned(self) -> None:
        if kind := self._computed_later.get(self.view):
            self.complete(kind)

    def _on_started(self, kind: str) -> None:
        self._validated = None
        if kind == "model":
            self.search.history.clear()
            self._choosing.clear()
            self._searched, self._follows = self.study.id("model"), True

    def _on_snapshots(self, snapshots: list[Snapshot | Record | Validation]) -> None:
        if self.study.running == "validation" and isinstance(snapshots[-1], Validation):
            self._validated = snapshots[-1]
            self._turn_to_scores()
        elif self.study.running == "model":
            fits = [each for each in snapshots if not isinstance(each, Validation)]
            for each in fits:
                if isinstance(each, Snapshot):
                    self.search.history[each.output].append(each)
                else:
                    self._choosing[each.output] = each
            if self._follows:
                self.turn_to(self.choices if self._choosing else self.search)
                if self._is_settled(self.outputs.currentText(), fits):
                    self.outputs.setCurrentText(fits[-1].output)
        else:
            return
        if not self._next_frame.isActive():
            self._next_frame.start()

    def _is_settled(self, output: str, news: Sequence[Snapshot | Record]) -> bool:
        if record := self._choosing.get(output):
            return record.is_done
        return output not in {each.output for each in news}

    def _on_finished(self, kind: str) -> None:
        if kind == "validation":
            self._turn_to_scores()

    def _turn_to_scores(self) -> None:
        if self._follows:
            self._follows = False
            self.outputs.setCurrentIndex(0)
            self.turn_to(self.overview if self.outputs.count() > 1 else self.checks)

    def refresh(self) -> None:
        study = self.study
        is_fitting = study.running == "model"
        model: Surrogate | None = study.result("model")
        validation = (
            self._validated if study.running == "validation" else study.result("validation")
        )
        if self._searched != study.id("model"):
            self.search.history.clear()
        outputs = [each.name for each in model.runs.quantities] if model else []
        if validation and list(validation.by_name) != outputs:  # it is that of an earlier fit
            validation = None
        if is_fitting or not model:
            outputs = brief(study.options("model").outputs)
        is_field = self.offer_outputs(outputs) in [
            e.name for e in (model.runs.fields if model else ())
        ]
        checks, other = (self.field, self.checks) if is_field else (self.checks, self.field)
        if self.view is other or (is_field and self.view in self._computed_later):
            self.turn_to(checks)
        records = self._choosing
        if not is_fitting:
            records = {
                r.output: r for r in (choice(e.model) for e in (model.parts if model else ())) if r
            }

        recipe: Any = model and model.recipe
        is_pls = isinstance(recipe, PLSRecipe)
        self.offer_views(
            {
                self.overview: bool(model) and len(outputs) > 1,
                checks: True,
                other: False,
                self.extremes: bool(model) and not is_field,
                self.choices: bool(records),
                self.components: is_pls,
                self.coefficients: is_pls and not recipe.splines,
                self.curves: is_pls,
                self.parameters: bool(recipe)
                and not (is_field or isinstance(recipe, _WITHOUT_PARAMETERS)),
                self.kernel: isinstance(study.options("model").model, KrigingRecipe),
                self.search: bool(self.search.history),
            }
        )
        is_of_one = self.view not in (self.overview, self.kernel)
        output = self.offer_outputs(outputs, visible=is_of_one)
        self.panel.button.setEnabled(bool(study.options("model").outputs))
        self.next_button.setVisible(model is not None)

        title = f"Model of {output}"
        if not (is_of_one and output):
            title = f"Models of {wording.count(len(outputs), 'output')}" if outputs else "Model"
        if self.view is self.kernel:
            self._show_kernel(study.options("model").model)
            return
        notices = [*model.notices, *(validation.notices if validation else ())] if model else []
        shows = self._draw(output, validation, records.get(output))
        self.tell(
            title, self._headline(output, validation), [*self._warnings(), *notices], shows=shows
        )

    def _show_kernel(self, recipe: KrigingRecipe) -> None:
        kernel = recipe.kernel
        is_installed = type(kernel) in kernel.variants().values()
        if is_installed:
            self.kernel.built.draw(kernel, recipe.form)
        headline = (
            f"{kernel.summary()} The sliders only change the pictures: the fit finds its own."
        )
        self.tell(f"The {kernel.name} kernel", headline * is_installed, shows=is_installed)

    def _draw(self, output: str, validation: Validation | None, record: Record | None) -> bool:
        """Whether the current view has anything to show."""
        study, view = self.study, self.view
        inside = view.built if isinstance(view, Late) else view
        model, parameters, suspects = map(study.result, ("model", "parameters", "suspects"))
        if view is self.search and self.search.history.get(output):
            self.search.draw(output)
        elif view is self.choices and record:
            self.choices.draw(record)
        elif isinstance(inside, LatentView) and output in model.runs.outputs:
            fit = model.predictors[at := model.runs.outputs.index(output)]
            if not (isinstance(fit, Latent) and len(fit.components)):
                return False
            inside.draw(fit, model.runs.sample(at))
        elif view is self.parameters and parameters:
            rows = parameters.frame[parameters.frame["output"] == output]
            self.parameters.draw(rows)
            return not rows.empty
        elif (
            view is self.extremes and study.is_current("suspects") and output in model.runs.outputs
        ):
            at = model.runs.outputs.index(output)
            rows = suspects.frame[suspects.frame["output"] == output]
            self.extremes.draw(by_leaving_one_out(model, [at]).of(at), rows, output)
        elif view is self.overview and validation:
            self.overview.draw(validation)
        elif view is self.checks and validation and output in validation.outputs:
            return self.checks.draw(validation, output)
        elif view is self.field and validation and output in validation.by_name:
            held = validation.by_name[output]
            return isinstance(held, HeldField) and self.field.built.draw(
                held, study.labelled(output)
            )
        else:
            return False
        return True

    def _warnings(self) -> list[str]:
        """Suspicious runs that have their full weight."""
        study = self.study
        if study.running == "model" or not study.is_current("suspects"):
            return []
        suspects, is_robust = (
            study.result("suspects"),
            study.result("model").recipe.down_weights,
        )
        if suspects.frame.empty or is_robust or self.view is self.extremes:
            return list(suspects.notices)
        outputs = wording.listing(suspects.frame["output"].unique())
        return [f"Some runs of {outputs} disagree with all the others: see Extremes."]

    def _headline(self, output: str, validation: Validation | None) -> str:
        study, view = self.study, self.view
        model: Surrogate | None = study.result("model")
        if study.running == "model":
            return "Fitting: searching for the model that explains the runs best."
        if not study.options("model").outputs:
            return "Tick the outputs on the Runs page first."
        latent = (self.components, self.coefficients, self.curves)
        if model and view in (self.choices, self.parameters, self.search, *latent):
            return model.descriptions.get(output, "")
        if model and view is self.extremes:
            if not study.is_current("suspects"):
                return "Looking for suspicious runs." if study.worker.is_busy else "Press Fit."
            suspects = study.result("suspects").frame
            rows = suspects[suspects["output"] == output]
            return extremes.finding(rows, model.recipe, "the button")
        if study.running == "validation":
            return "Fitted, and ready to use. Its scores on unseen runs fill in as each fold ends."
        if validation is None or output not in validation.by_name:
            return "Not validated yet: press Fit." if model else "Press Fit."
        if view is self.overview:
            return "\n".join(validation.summary())
        is_told_elsewhere = view is self.checks and not isinstance(model and model.recipe, _HELPED)
        how = model.descriptions.get(output, "") if model and not is_told_elsewhere else ""
        return f"{validation.by_name[output].verdict} {how}".strip()
