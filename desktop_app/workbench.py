"""An open study: the list of its stages, beside the page of the current one."""

from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from surrolab.desktop_app.pages.model import ModelPage
from surrolab.desktop_app.pages.page import Page
from surrolab.desktop_app.pages.prediction import PredictionPage
from surrolab.desktop_app.pages.runs import RunsPage
from surrolab.desktop_app.pages.sensitivity import SensitivityPage
from surrolab.desktop_app.study import MAIN_JOB, Study
from surrolab.desktop_app.widgets.basics import (
    column,
    combo,
    label,
    named,
    row,
)
from surrolab.desktop_app.widgets.table import TableView

_MARKS = {  # and what they mean
    "fresh": ("✓", "up to date"),
    "stale": ("↻", "out of date"),
    "running": ("…", "being computed"),
    "empty": ("", "not done yet"),
}


class Workbench(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        study.setParent(self)
        self.runs, self.model = RunsPage(study), ModelPage(study)
        self.sensitivity, self.prediction = SensitivityPage(study), PredictionPage(study)
        self._pages: list[Page] = [self.runs, self.model, self.sensitivity, self.prediction]

        self.stages = named(QListWidget(), "Stages of the study")
        self._stack = QStackedWidget()
        for page in self._pages:
            self.stages.addItem(page.stage)
            self._stack.addWidget(page)
        for number, page in enumerate(self._pages[:-1], start=1):
            page.next_button.clicked.connect(lambda *_, at=number: self.stages.setCurrentRow(at))
        self.stages.currentRowChanged.connect(self._stack.setCurrentIndex)
        self.runs.fit_requested.connect(self.fit)
        self.model.fit_requested.connect(self.fit)

        self.models = combo("Model shown")
        for step in study.project.steps.values():
            if step.kind == "model":
                self.models.addItem(step.name, step.id)
        self.models.setCurrentIndex(self.models.findData(study.model))
        self.models.currentIndexChanged.connect(lambda: study.show_model(self.models.currentData()))

        side = QWidget()
        side.setFixedWidth(160)
        side.setLayout(column(label("STUDY", "section"), self.models, self.stages, margin=10))
        self.models.setVisible(self.models.count() > 1)
        self.setLayout(row(side, self._stack, spacing=0))

        study.changed.connect(self._show_marks)
        self._show_marks()
        self.stages.setCurrentRow(0 if study.status("model") == "empty" else 1)

    @property
    def wants_cases(self) -> bool:
        return self._stack.currentWidget() is self.prediction

    def fit(self) -> None:
        """The one button: fit, validate, and rank the inputs."""
        for page in self._pages[:3]:
            if not page.panel.commit():
                self.stages.setCurrentRow(self._pages.index(page))
                return
        has_outputs = bool(self.study.options("model").outputs)
        if has_outputs:
            self.study.update(*MAIN_JOB)
        self.stages.setCurrentRow(1 if has_outputs else 0)

    def show_all_digits(self, all_digits: bool) -> None:
        for table in self.findChildren(TableView):
            table.show_all_digits(all_digits)

    def _show_marks(self) -> None:
        for number, page in enumerate(self._pages):
            mark, meaning = _MARKS[page.state()]
            item = self.stages.item(number)
            item.setText(f"{page.stage}  {mark}")
            item.setToolTip(f"{page.stage}: {meaning}")
