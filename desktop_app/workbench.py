"""An open study: the list of its stages, beside the page of the current one."""

from typing import Any, TypeVar

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QToolButton, QWidget

from surrolab.core.project.graph import LISTED
from surrolab.desktop_app.pages.comparison import ComparisonPage
from surrolab.desktop_app.pages.model.page import ModelPage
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
from surrolab.desktop_app.widgets.tree import ProjectTree

Page = TypeVar("Page", RunsPage, ModelPage, ComparisonPage, SensitivityPage, PredictionPage)

_PAGES: list[Any] = [RunsPage, ModelPage, ComparisonPage, SensitivityPage, PredictionPage]
_NEXT: dict[type, type] = {  # comparing is a detour
    RunsPage: ModelPage,
    ModelPage: SensitivityPage,
    ComparisonPage: SensitivityPage,
    SensitivityPage: PredictionPage,
}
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
        self.stages, self._stack = named(QListWidget(), "Stages of the study"), QStackedWidget()
        self._built: dict[type, Any] = {}
        self._all_digits = False
        for kind in _PAGES:
            item = QListWidgetItem(kind.stage, self.stages)
            item.setSizeHint(QSize(1, self.fontMetrics().height() + 16))
        self.stages.currentRowChanged.connect(
            lambda at: self._stack.setCurrentWidget(self._page(_PAGES[at]))
        )
        self.runs, self.model = self._page(RunsPage), self._page(ModelPage)
        self.runs.fit_requested.connect(self.fit)
        self.model.fit_requested.connect(self.fit)

        self.tree = ProjectTree(study)
        self.tree.opened.connect(lambda kind: self.stages.setCurrentRow(LISTED.index(kind)))
        more = tool_button("⋯", "Rename, duplicate or delete")
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.addActions(self.tree.actions())
        self.update_all = button("↻  Bring all up to date")
        self.update_all.clicked.connect(study.update_all)
        self.stages.setFixedHeight(len(_PAGES) * (self.fontMetrics().height() + 16) + 4)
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

    def _page(self, kind: type[Page]) -> Page:
        """Built when first needed, so that a project opens sooner."""
        if kind not in self._built:
            page = self._built[kind] = kind(self.study)
            page.show_all_digits(self._all_digits)
            self._stack.addWidget(page)
            if kind in _NEXT:
                at = _PAGES.index(_NEXT[kind])
                page.next_button.clicked.connect(lambda: self.stages.setCurrentRow(at))
        return self._built[kind]

    @property
    def comparison(self) -> ComparisonPage:
        return self._page(ComparisonPage)

    @property
    def sensitivity(self) -> SensitivityPage:
        return self._page(SensitivityPage)

    @property
    def prediction(self) -> PredictionPage:
        return self._page(PredictionPage)

    def fit(self) -> None:
        """The one button: fit, validate, and rank the inputs."""
        finish_typing()
        for kind in (RunsPage, ModelPage, SensitivityPage):
            if kind in self._built and not self._built[kind].panel.commit():
                self.stages.setCurrentRow(_PAGES.index(kind))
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
        self._all_digits = all_digits
        for page in self._built.values():
            page.show_all_digits(all_digits)

    def _show_marks(self) -> None:
        self.update_all.setVisible(
            bool(self.study.project.stale()) and not self.study.worker.is_busy
        )
        for number, page in enumerate(_PAGES):
            mark, meaning = _MARKS[page.state_in(self.study)]
            item = self.stages.item(number)
            item.setText(f"{page.stage}  {mark}")
            item.setToolTip(f"{page.stage}: {meaning}")
