"""An open study: the list of its stages, beside the page of the current one."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QToolButton, QWidget

from surrolab.core.project.graph import LISTED
from surrolab.desktop_app.pages.comparison import ComparisonPage
from surrolab.desktop_app.pages.model.page import ModelPage
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.pages.prediction import PredictionPage
from surrolab.desktop_app.pages.runs import RunsPage
from surrolab.desktop_app.pages.sensitivity import SensitivityPage
from surrolab.desktop_app.study import MAIN_JOB, Study
from surrolab.desktop_app.widgets.basics import (
    button,
    column,
    finish_typing,
    holding,
    label,
    named,
    row,
    tool_button,
)
from surrolab.desktop_app.widgets.table import TableView
from surrolab.desktop_app.widgets.tree import ProjectTree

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
        self.runs, self.model = RunsPage(study), ModelPage(study)
        self.sensitivity, self.prediction = SensitivityPage(study), PredictionPage(study)
        self.comparison = ComparisonPage(study)
        self._pages: list[StudyPage] = [
            self.runs,
            self.model,
            self.comparison,
            self.sensitivity,
            self.prediction,
        ]

        self.stages = named(QListWidget(), "Stages of the study")
        self._stack = QStackedWidget()
        for page in self._pages:
            item = QListWidgetItem(page.stage, self.stages)
            item.setSizeHint(QSize(1, self.fontMetrics().height() + 16))
            self._stack.addWidget(page)
        # Comparing is a detour.
        following = (self.model, self.sensitivity, self.sensitivity, self.prediction)
        for page, at in zip(self._pages, map(self._pages.index, following), strict=False):
            page.next_button.clicked.connect(lambda *_, at=at: self.stages.setCurrentRow(at))
        self.stages.currentRowChanged.connect(self._stack.setCurrentIndex)
        self.runs.fit_requested.connect(self.fit)
        self.model.fit_requested.connect(self.fit)

        self.tree = ProjectTree(study)
        self.tree.opened.connect(lambda kind: self.stages.setCurrentRow(LISTED.index(kind)))
        more = tool_button("⋯", "Rename, duplicate or delete")
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.addActions(self.tree.actions())
        self.update_all = button("↻  Bring all up to date")
        self.update_all.clicked.connect(study.update_all)
        self.stages.setFixedHeight(len(self._pages) * (self.fontMetrics().height() + 16) + 4)
        heading = row(label("PROJECT", "section"), None, more)
        side = holding(
            column(
                label("STUDY", "section"),
                self.stages,
                heading,
                self.tree,
                self.update_all,
                margin=10,
            )
        )
        side.setFixedWidth(196)
        self.setLayout(row(side, self._stack, spacing=0))

        study.failed.connect(self._on_failed)
        study.changed.connect(self._show_marks)
        study.worker.busy_changed.connect(self._show_marks)
        self._show_marks()
        self.stages.setCurrentRow(0 if study.status("model") == "empty" else 1)

    def fit(self) -> None:
        """The one button: fit, validate, and rank the inputs."""
        finish_typing()
        for page in (self.runs, self.model, self.sensitivity):
            if not page.panel.commit():
                self.stages.setCurrentRow(self._pages.index(page))
                return
        has_outputs = bool(self.study.options("model").outputs)
        if has_outputs:
            self.study.update(*MAIN_JOB)
        self.stages.setCurrentRow(1 if has_outputs else 0)

    def _on_failed(self, kind: str) -> None:
        """With no model to show, the cause is most likely among the runs."""
        if kind == "model" and self.study.result("model") is None:
            self.stages.setCurrentRow(0)

    def show_all_digits(self, all_digits: bool) -> None:
        for table in self.findChildren(TableView):
            table.show_all_digits(all_digits)

    def _show_marks(self) -> None:
        self.update_all.setVisible(
            bool(self.study.project.stale()) and not self.study.worker.is_busy
        )
        for number, page in enumerate(self._pages):
            mark, meaning = _MARKS[page.state()]
            item = self.stages.item(number)
            item.setText(f"{page.stage}  {mark}")
            item.setToolTip(f"{page.stage}: {meaning}")
