"""The model: its fit as it happens, how well it predicts, and what it has learned."""

from PySide6.QtCore import Signal

from surrolab.core import wording
from surrolab.core.model.kriging.recipe import Snapshot
from surrolab.core.model.validation import Validation
from surrolab.desktop_app.pages.model_views import Checks, Overview, Parameters, Search
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.panel import FileField, Panel


class ModelPage(StudyPage):
    stage = "Model"
    kinds = ("model", "validation")
    next_step = "see which inputs matter"

    fit_requested = Signal()

    def __init__(self, study: Study) -> None:
        self.overview, self.checks = Overview(), Checks(study)
        self.parameters, self.search = Parameters(), Search()
        self._searched = study.id("model")
        views = {
            "All outputs": self.overview,
            "Validation": self.checks,
            "Parameters": self.parameters,
            "The fit, live": self.search,
        }
        super().__init__(study, Panel("Options", "Fit"), views)
        self.panel.add_step(study, "model", skip=("outputs", "inputs", "categorical"))
        self.panel.add_step(study, "validation")
        self.test = FileField(
            study, "validation", "test", "None…", "Runs kept apart, to validate on instead of folds"
        )
        self.panel.add_file("Test table", self.test)
        self.panel.add_step(study, "parameters")

        self.panel.button.clicked.connect(self.fit_requested)
        self.overview.chosen.connect(self._show_output)
        self.checks.against.currentIndexChanged.connect(self.schedule)
        self.tabs.currentChanged.connect(self._on_turned)
        study.started.connect(self._on_started)
        study.finished.connect(self._on_finished)
        study.worker.published.connect(self._on_snapshots)

    def _show_output(self, name: str) -> None:
        self.outputs.setCurrentText(name)
        self.turn_to(self.checks)

    def _on_turned(self) -> None:
        if self.view is self.parameters:
            self.complete("parameters")

    def _on_started(self, kind: str) -> None:
        if kind == "model":
            self.search.history.clear()
            self._searched = self.study.id("model")
            self.turn_to(self.search)

    def _on_snapshots(self, snapshots: list[Snapshot]) -> None:
        if self.study.running != "model":  # the folds' fits are of no interest
            return
        for snapshot in snapshots:
            self.search.history[snapshot.output].append(snapshot)
        if self.view is self.search:
            if self.outputs.currentText() not in {each.output for each in snapshots}:
                self.outputs.setCurrentText(snapshots[-1].output)
            self.schedule()

    def _on_finished(self, kind: str) -> None:
        if kind == "validation" and self.view is self.search:
            self.outputs.setCurrentIndex(0)
            self.turn_to(self.overview if self.outputs.count() > 1 else self.checks)

    def refresh(self) -> None:
        study = self.study
        model, validation = study.result("model"), study.result("validation")
        if self._searched != study.id("model"):
            self.search.history.clear()
        outputs = model.runs.outputs if model else ()
        if validation and validation.outputs != outputs:  # it is that of an earlier fit
            validation = None
        if study.running == "model" or not model:
            outputs = study.options("model").outputs
        if len(outputs) < 2 and self.view is self.overview:
            self.turn_to(self.checks)
        self.tabs.setTabVisible(0, len(outputs) > 1)
        self.tabs.setTabVisible(3, bool(self.search.history) or study.running == "model")
        self.tabs.setVisible(bool(model) or self.view is self.search)
        output = self.offer_outputs(outputs, visible=self.view is not self.overview)
        self.panel.button.setEnabled(bool(study.options("model").outputs))
        self.next_button.setVisible(model is not None)

        notices = [*model.notices, *(validation.notices if validation else ())] if model else []
        shows = self._draw(output, validation)
        title = f"Model of {output}"
        if self.view is self.overview or not output:
            title = f"Models of {wording.count(len(outputs), 'output')}" if outputs else "Model"
        self.tell(title, self._headline(output, validation), notices, shows=shows)

    def _draw(self, output: str, validation: Validation | None) -> bool:
        """Whether the current view has anything to show."""
        parameters = self.study.result("parameters")
        if self.view is self.search and self.search.history.get(output):
            self.search.draw(output)
        elif self.view is self.parameters and parameters:
            rows = parameters.frame[parameters.frame["output"] == output]
            self.parameters.draw(rows)
            return not rows.empty
        elif self.view is self.overview and validation:
            self.overview.draw(validation)
        elif self.view is self.checks and validation and output in validation.outputs:
            self.checks.draw(validation, output)
        else:
            return False
        return True

    def _headline(self, output: str, validation: Validation | None) -> str:
        study = self.study
        if study.running == "model":
            return "Fitting: searching for the length scales that explain the runs best."
        if study.running == "validation":
            return "Fitted. Now checking it on runs that it has not seen."
        if not study.options("model").outputs:
            return "Tick the outputs on the Runs page first."
        if validation is None or output not in validation.outputs:
            return "Not validated yet: press Fit." if study.result("model") else "Press Fit."
        if self.view is self.overview:
            return "\n".join(validation.summary())
        if self.view is self.parameters and study.status("validation") == "fresh":
            model = study.result("model")
            description = model.predictors[model.runs.outputs.index(output)].description
            hint = " A short length scale marks an input that matters." * (
                description != "constant"
            )
            return f"{description.capitalize()}.{hint}"
        return validation.of(validation.outputs.index(output)).verdict
