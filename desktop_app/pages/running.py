"""The runs as they are made."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QTableView, QWidget

from surrolab.core import wording
from surrolab.core.analysis.failures import where_they_lie
from surrolab.core.runs.quantities import place_of
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.folders import Folder
from surrolab.core.simulator.results import Results
from surrolab.desktop_app import theme
from surrolab.desktop_app.driver import Driver
from surrolab.desktop_app.pages.page import DrivenPage
from surrolab.desktop_app.plots.linked import Axis
from surrolab.desktop_app.plots.points import Scatter
from surrolab.desktop_app.plots.scatter_matrix import ScatterMatrix
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, column, combo, holding, label, refill, row
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.table import TableView
from surrolab.desktop_app.widgets.text import TextView

_MOST_OUTPUTS = 30  # that are shown
_INKS = {"failed": theme.RED, "timeout": theme.RED, "running": theme.BLUE}


class RunningPage(DrivenPage):
    kinds = ()
    next_step = "fit a model to these runs"

    fit_requested = Signal()

    def __init__(self, study: Study, driver: Driver) -> None:
        self.table = TableView("Runs", numbered=True, digits=5)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.log, self.about = TextView("Its log", has_numbers=False), label(wrap=True)
        self.open = button("Open the folder")
        top = row(self.about, self.open)
        top.setStretch(0, 1)
        self._details = holding(column(top, self.log))
        self._sheet = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        for each in (self.table, self._details):
            self._sheet.addWidget(each)
        self._sheet.setSizes([3000, 2000])
        self.plot = Scatter("Outputs as they come", "Click a run to see its log.")
        self.against = combo("Input shown", 14)
        for each in (self.against, label("against", "quiet")):
            self.plot.header.insertWidget(2, each)
        self.failures = ScatterMatrix()
        self.failures.sizes = 4, 7
        self.failures.name_the_lit("failed", "Where runs fail")
        views: dict[str, QWidget] = {
            "Runs": self._sheet,
            "Outputs": self.plot,
            "Failures": self.failures,
        }
        super().__init__(study, driver, Panel("Options", "Run"), views)
        self.panel.add_step(study, "simulator", skip=Simulator.model_fields)
        self.retry, self.elsewhere = button("Retry the failed"), button("Elsewhere")
        self.menu = QMenu(self)
        self.menu.addAction("Write the run folders…", self._write)
        self.menu.addAction("Collect their results…", self._collect)
        self.menu.addAction(
            "Collect runs that ended without the script…", lambda: self._collect(are_over=True)
        )
        self.elsewhere.setMenu(self.menu)
        self.elsewhere.setToolTip("For a machine that cannot be reached from this one")
        for action in (self.retry, self.elsewhere):
            self.toolbar.addWidget(action)
        self._shown: Results | None = None
        self._folder: Folder | None = None

        self.panel.button.clicked.connect(self._act)
        self.retry.clicked.connect(lambda: self.panel.commit() and driver.run(retry=True))
        self.next_button.clicked.connect(self.fit_requested)
        self.against.currentIndexChanged.connect(self.schedule)
        self.table.selectionModel().selectionChanged.connect(self.schedule)
        self.table.doubleClicked.connect(self._reveal)
        self.open.clicked.connect(self._reveal)
        self.plot.picked.connect(lambda run: self._choose([run]))
        self.failures.selected.connect(self._choose)

    @classmethod
    def state_in(cls, study: Study) -> str:
        return (
            "running"
            if study.runs.is_busy
            else "fresh"
            if study.options("table").version
            else "empty"
        )

    def _act(self) -> None:
        if self.driver.is_busy:
            self.driver.worker.stop()
        elif self.panel.commit():
            self.driver.run()

    def _write(self) -> None:
        if folder := files.ask_for_a_folder(self, "Where to write the run folders"):
            self.driver.write(folder)

    def _collect(self, *, are_over: bool = False) -> None:
        if folder := files.ask_for_a_folder(self, "The folder with the run folders"):
            self.driver.collect(folder, are_over=are_over)

    def _choose(self, runs: Sequence[int]) -> None:
        if len(runs):
            self.turn_to(self._sheet)
            self.table.selectRow(int(runs[0]))

    def _reveal(self) -> None:
        if self._folder:
            files.reveal(self._folder.path)

    def refresh(self) -> None:
        driver, study = self.driver, self.study
        driver.look()
        results = driver.results if driver.results and len(driver.results.runs) else None
        has_failures = bool(results and results.has_failed.any())
        names = list(results.outputs.columns[:_MOST_OUTPUTS]) if results else []
        self.offer_views({self._sheet: True, self.plot: bool(names), self.failures: has_failures})
        output = self.offer_outputs(names, visible=self.view is self.plot)
        is_own = (
            study.has_runs
            and driver.survey
            and study.options("table").version == driver.survey.kit.version
        )
        is_left = bool(
            results and not (results.is_made.all() and (is_own or not results.is_ok.any()))
        )
        self.panel.button.setText("Stop" if driver.is_busy else "Run")
        self.panel.button.setEnabled(driver.is_busy or is_left or not driver.survey)
        self.retry.setVisible(
            bool(has_failures or (results and results.remarks)) and not driver.is_busy
        )
        self.elsewhere.setVisible(
            bool(results and study.options("simulator").command) and not driver.is_busy
        )
        self.next_button.setVisible(bool(is_own and names) and not driver.is_busy)
        if results is None:
            wanted = (
                "Describe the simulator first."
                if not study.options("simulator").is_described
                else driver.problem
            )
            self.tell(
                "Make the runs", wanted or "Choose the runs on the Design page first.", shows=False
            )
            return

        self._list(results)
        headline = self._headline(results)
        if self.view is self.plot:
            self._draw_output(results, output)
        elif self.view is self.failures:
            headline = self._draw_failures(results)
        notices = [
            *(driver.survey.notices if driver.survey and not driver.is_busy else []),
            *results.notices,
        ]
        if study.status("design") == "stale":
            notices.append("The design is out of date: the inputs have changed since it was made.")
        self.tell(results.finding.removesuffix("."), headline, notices)

    def _headline(self, results: Results) -> str:
        if self.driver.is_busy:
            return "Each result is saved as it arrives. You can go on working meanwhile."
        if left := int((~results.is_made).sum()):
            trial = self.driver.survey.trial.runs[0] if self.driver.survey else None
            seconds = [run.seconds for run in (*results.runs, trial) if run and run.folder]
            each = (
                f" One takes about {wording.duration(float(np.mean(seconds)))}." if seconds else ""
            )
            return f"Press Run to make the {wording.count(left, 'run')} left.{each}"
        if results.outputs.empty and results.is_ok.any():
            return (
                "There is no output yet. Add one on the Simulator page, and no run is made again."
            )
        return "Click a run to see its log and its folder."

    def _list(self, results: Results) -> None:
        if results is not self._shown:
            self._shown = results
            frame, outputs = results.detailed, results.outputs.columns[:_MOST_OUTPUTS]
            cells = list(filter(place_of, outputs))  # too many to stand before the inputs
            numbers = outputs.drop(cells)
            names = ["status", *numbers, *results.inputs.columns, "seconds", *cells]
            units = results.frame.attrs["units"].items()
            self.table.show_frame(frame[names], {name: f"{name} ({unit})" for name, unit in units})
            self.table.tint_rows([_INKS.get(each) for each in results.status])
        rows = self.table.selected_cells()[0]
        self._details.setVisible(len(rows) > 0)
        if len(rows):
            run, status, reason = (
                e[rows[0]] for e in (results.runs, results.status, results.reasons)
            )
            self._folder = Folder.of(run, self.study.project.ledger.run_folders) if run else None
            self.about.setText(f"Run {rows[0] + 1}: {reason or status}.")
            self.open.setVisible(self._folder is not None)
            self.log.setPlaceholderText("It has no log.")
            log = self._folder.end_of_log() if self._folder else ""
            self.log.show_text(log, str(rows[0]), at_the_end=True)

    def _draw_output(self, results: Results, output: str) -> None:
        inputs, units = results.inputs, results.frame.attrs["units"]
        names = ["run", *(name for name in inputs.columns if inputs[name].nunique() > 1)]
        if names != [self.against.itemText(at) for at in range(self.against.count())]:
            refill(self.against, names)
        name, numbers = self.against.currentText(), np.arange(len(inputs)) + 1
        axis = Axis.of(name, inputs[name] if self.against.currentIndex() else pd.Series(numbers))
        x, y = (f"{each} ({units[each]})" if each in units else each for each in (name, output))
        values = axis.low + axis.places() * (axis.high - axis.low)
        data = pd.DataFrame({"row": numbers, x: values, y: results.outputs[output]})
        self.plot.draw(data, x, y, np.zeros(len(data), dtype=bool))
        self.plot.name_levels(axis.levels)

    def _draw_failures(self, results: Results) -> str:
        made = results.is_made
        names, sentence = where_they_lie(results.inputs[made], results.has_failed[made])
        axes = [Axis.of(name, results.inputs[name]) for name in names[:4]]
        if len(axes) < 2:
            axes.insert(0, Axis.of("run", pd.Series(np.arange(len(made)) + 1)))
        self.failures.draw(axes, made, np.flatnonzero(results.has_failed))
        return sentence
