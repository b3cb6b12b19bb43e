"""An open study: the list of its stages, beside the page of the current one."""

from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QToolButton, QWidget

from surrolab.desktop_app.driver import Driver
from surrolab.desktop_app.pages.comparison import ComparisonPage
from surrolab.desktop_app.pages.design.page import DesignPage
from surrolab.desktop_app.pages.explore import ExplorePage
from surrolab.desktop_app.pages.guide import GuidePage
from surrolab.desktop_app.pages.inputs import InputsPage
from surrolab.desktop_app.pages.model.page import ModelPage
from surrolab.desktop_app.pages.page import DrivenPage, StudyPage
from surrolab.desktop_app.pages.prediction import PredictionPage
from surrolab.desktop_app.pages.report import ReportPage
from surrolab.desktop_app.pages.running import RunningPage
from surrolab.desktop_app.pages.runs import RunsPage
from surrolab.desktop_app.pages.sensitivity.page import SensitivityPage
from surrolab.desktop_app.pages.simulator.page import SimulatorPage
from surrolab.desktop_app.pages.suggestion import SuggestionPage
from surrolab.desktop_app.pages.uncertainty import UncertaintyPage
from surrolab.desktop_app.stages import STAGES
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
from surrolab.desktop_app.worker import Worker

Page = TypeVar("Page", bound=StudyPage)

PAGE_OF: dict[str, Any] = {
    "inputs": InputsPage,
    "simulator": SimulatorPage,
    "design": DesignPage,
    "running": RunningPage,
    "table": RunsPage,
    "model": ModelPage,
    "comparison": ComparisonPage,
    "sensitivity": SensitivityPage,
    "propagation": UncertaintyPage,
    "explore": ExplorePage,
    "suggestion": SuggestionPage,
    "prediction": PredictionPage,
    "report": ReportPage,
    "guide": GuidePage,
}
_KINDS, _PAGES = list(STAGES), [PAGE_OF[kind] for kind in STAGES]
_NEXT: dict[type, type] = {  # comparing is a detour
    InputsPage: DesignPage,
    SimulatorPage: DesignPage,
    RunsPage: ModelPage,
    ModelPage: SensitivityPage,
    ComparisonPage: SensitivityPage,
    SensitivityPage: UncertaintyPage,
    UncertaintyPage: ExplorePage,
    ExplorePage: ReportPage,
}
_MARKS = {  # and what they mean
    "fresh": ("✓", "up to date"),
    "stale": ("↻", "out of date"),
    "running": ("…", "being computed"),
    "empty": ("", "not done yet"),
    "waiting": ("", "needs runs with their results"),
}
_OPEN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class Workbench(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study, self.driver = study, Driver(study, study.runs, self)
        self.driver.simulator_wanted.connect(lambda: self.go_to("simulator"))
        self.stages, self._stack = named(QListWidget(), "Stages of the study"), QStackedWidget()
        self._built: dict[type, Any] = {}
        self._all_digits = False
        for name in STAGES.values():
            item = QListWidgetItem(name, self.stages)
            item.setSizeHint(QSize(1, self.fontMetrics().height() + 10))
        self.stages.currentRowChanged.connect(
            lambda at: self._stack.setCurrentWidget(self._page(_PAGES[at]))
        )

        self.tree = ProjectTree(study)
        self.tree.opened.connect(self.go_to)
        more = tool_button("⋯", "Rename, duplicate or delete")
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.addActions(self.tree.actions())
        self.update_all = button("↻  Bring all up to date")
        self.update_all.clicked.connect(study.update_all)
        self.stages.setFixedHeight(len(_PAGES) * (self.fontMetrics().height() + 10) + 4)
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
        for worker in (study.worker, study.runs):
            worker.busy_changed.connect(self._show_marks)
        self._show_marks()
        kinds = ("model", "table") if study.has_runs else ("design", "inputs")
        self.go_to(kinds[study.status(kinds[0]) == "empty"])

    def go_to(self, kind: str) -> None:
        """The page of a kind of step, if it has anything to show."""
        if self.study.has_runs or not _PAGES[_KINDS.index(kind)].needs_runs:
            self.stages.setCurrentRow(_KINDS.index(kind))

    def _page(self, kind: type[Page]) -> Page:
        """Built when first needed, so that a project opens sooner."""
        if kind not in self._built:
            needs: list[Any] = [self._page(DesignPage)] if kind is GuidePage else []
            needs += [self.driver] * issubclass(kind, GuidePage | DrivenPage)
            page = self._built[kind] = kind(self.study, *needs)
            page.show_all_digits(self._all_digits)
            self._stack.addWidget(page)
            if kind in _NEXT:
                at = _PAGES.index(_NEXT[kind])
                page.next_button.clicked.connect(lambda: self.stages.setCurrentRow(at))
            if isinstance(page, RunningPage | RunsPage | ModelPage | SuggestionPage):
                page.fit_requested.connect(self.fit)
            if isinstance(page, GuidePage):
                page.page_wanted.connect(self.go_to)
            if isinstance(page, DesignPage):
                page.results_added.connect(lambda: self.go_to("table"))
                page.run_requested.connect(self._run)
            if isinstance(page, SuggestionPage):
                page.running_wanted.connect(lambda: self.go_to("running"))
        return self._built[kind]

    @property
    def page(self) -> StudyPage:
        return self._page(_PAGES[self.stages.currentRow()])

    def page_of(self, kind: str) -> Any:
        """The one that shows a kind of step."""
        return self._page(_PAGES[_KINDS.index(kind if kind in _KINDS else "model")])

    def close_pages(self) -> None:
        self.study.runs.close()
        for worker in self.findChildren(Worker):
            worker.close()

    def fit(self) -> None:
        """The one button: fit, validate, and rank the inputs."""
        finish_typing()
        if not self.study.has_runs:
            return
        self._page(ModelPage)  # before the fit, which it is to watch
        for kind in (RunsPage, ModelPage, SensitivityPage):
            if kind in self._built and not self._built[kind].panel.commit():
                self.stages.setCurrentRow(_PAGES.index(kind))
                return
        has_outputs = bool(self.study.options("model").outputs)
        if has_outputs:
            self.study.update(*MAIN_JOB)
        self.go_to("model" if has_outputs else "table")

    def _run(self) -> None:
        if self.driver.is_busy or self.driver.run():
            self.go_to("running")

    def _on_failed(self, kind: str) -> None:
        """With no model to show, the cause is most likely among the runs."""
        if kind == "model" and self.study.result("model") is None:
            self.go_to("table")
        elif kind == "inputs":
            self.go_to("inputs")

    def show_all_digits(self, all_digits: bool) -> None:
        self._all_digits = all_digits
        for page in self._built.values():
            page.show_all_digits(all_digits)

    def _show_marks(self) -> None:
        self.update_all.setVisible(
            bool(self.study.project.stale()) and not self.study.worker.is_busy
        )
        has_runs = self.study.has_runs
        if not has_runs and _PAGES[max(self.stages.currentRow(), 0)].needs_runs:
            self.go_to("design")
        for number, (name, page) in enumerate(zip(STAGES.values(), _PAGES, strict=True)):
            is_open = has_runs or not page.needs_runs
            mark, meaning = _MARKS[page.state_in(self.study) if is_open else "waiting"]
            item = self.stages.item(number)
            item.setFlags(_OPEN if is_open else Qt.ItemFlag.NoItemFlags)
            item.setText(f"{name}  {mark}")
            item.setToolTip(f"{name}: {meaning}")
