"""The runs that the model asks for, and the loop that makes them."""

import numpy as np
import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from surrolab.core import wording
from surrolab.core.adaptive.loop import history
from surrolab.core.adaptive.suggestion import Suggestion
from surrolab.core.runs import columns
from surrolab.core.runs.writer import write_table
from surrolab.desktop_app.driver import Driver
from surrolab.desktop_app.pages.page import DrivenPage, Page
from surrolab.desktop_app.plots.linked import Axis
from surrolab.desktop_app.plots.points import Trail
from surrolab.desktop_app.plots.scatter_matrix import ScatterMatrix
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, tip
from surrolab.desktop_app.widgets.panel import FileField, Panel
from surrolab.desktop_app.widgets.table import TableView

_INVITATION = (
    "Choose an aim, and press Suggest. With a simulator and a budget, Loop runs what is suggested, "
    "fits again and repeats."
)


class SuggestionPage(DrivenPage):
    kinds = ("suggestion",)
    needs_runs = True
    next_step = "fit the model again"

    fit_requested = Signal()
    running_wanted = Signal()

    def __init__(self, study: Study, driver: Driver) -> None:
        self.table, self.pairs = (
            TableView("Suggested runs", numbered=True, digits=6),
            ScatterMatrix(),
        )
        self.pairs.name_the_lit("suggested", "Among the runs")
        self.pairs.sizes = 3.5, 7
        self.progress = Trail("The loop, round by round", "Each point follows a new fit.")
        views: dict[str, QWidget] = {
            "Table": self.table,
            "Pairs": self.pairs,
            "Loop": self.progress,
        }
        super().__init__(study, driver, Panel("Options", "Suggest"), views)
        self.panel.add_step(study, "suggestion")
        help = "A study file that says where runs may be made"
        self.study_field = FileField(study, "suggestion", "study", "Choose…", help, own="inputs")
        self.panel.add_file("Inputs", self.study_field)
        self.run, self.export, self.loop = button("Run these"), button("Export…"), button("Loop")
        self.loop.setToolTip(tip("Suggest, run and fit again, up to the budget"))
        for each in (self.run, self.export):
            self.toolbar.addWidget(each)
        self.panel.footer.addWidget(self.loop)
        self._is_looping = False

        self.panel.button.clicked.connect(self._suggest)
        self.run.clicked.connect(self._run)
        self.export.clicked.connect(self._export)
        self.loop.clicked.connect(self._loop)
        self.next_button.clicked.connect(self.fit_requested)

    def _suggest(self) -> None:
        if self.panel.commit():
            self.driver.rounds = []
            if not self.study.source("suggestion", "study") and self.study.id("inputs"):
                self.study_field.use_own()
            self.study.update("suggestion")

    def _run(self) -> None:
        if self.driver.run_suggested(self.study.result("suggestion").runs):
            self.running_wanted.emit()

    def _loop(self) -> None:
        if self.driver.is_busy:
            self.driver.worker.stop()
        elif self.panel.commit():
            self._is_looping = self.driver.loop()

    def _export(self) -> None:
        if path := files.ask_to_save(self, "Export the runs", "next.csv", files.WRITTEN):
            frame = self.study.result("suggestion").runs.frame
            self.study.errands.start("Writing", lambda _: write_table(frame, path))

    def refresh(self) -> None:
        study, driver = self.study, self.driver
        self._is_looping &= driver.is_busy
        shows_loop = bool(driver.rounds) or self._is_looping
        found: Suggestion | None = None if shows_loop else study.result("suggestion")
        self.offer_views(
            {self.table: not shows_loop, self.pairs: bool(found), self.progress: shows_loop}
        )
        has_outputs = bool(study.options("model").outputs)
        self.panel.button.setEnabled(has_outputs and not self._is_looping)
        self.loop.setText("Stop" if self._is_looping else "Loop")
        self.loop.setEnabled(has_outputs and (self._is_looping or not driver.is_busy))
        self.run.setVisible(bool(found) and study.options("simulator").is_described)
        self.run.setEnabled(not driver.is_busy)
        self.export.setVisible(bool(found))
        self.next_button.setVisible(study.status("model") == "stale" and not driver.is_busy)
        if shows_loop:
            self._show_loop()
        elif found and not study.is_waiting("suggestion"):
            self._show(found)
        else:
            headline = "Working on it." if study.is_waiting("suggestion") else _INVITATION
            self.tell("Let the model choose the next runs", headline, shows=False)

    def _show(self, found: Suggestion) -> None:
        new, made = found.runs.frame, self.study.result("table").kept
        self.table.show_frame(new, {name: f"{name} ({u})" for name, u in found.runs.units.items()})
        if self.view is self.pairs:
            pairs = zip(
                new.columns, columns.pair(list(new.columns), list(made.columns)), strict=True
            )
            both = ((name, pd.concat([made[own], new[name]])) for name, own in pairs if own)
            axes = [Axis.of(name, cells) for name, cells in both if cells.nunique() > 1]
            is_included = np.ones(len(made) + len(new), dtype=bool)
            self.pairs.draw(axes[:6], is_included, np.arange(len(new)) + len(made))
        title = f"{wording.count(len(new), 'run')} to make next"
        self.tell(title, found.finding, found.runs.notices)

    def _show_loop(self) -> None:
        if not (rounds := self.driver.rounds):
            self.tell("The loop is running", "Fitting the first model.", shows=False)
            return
        last, table = rounds[-1], history(rounds)
        self.progress.draw(table, *table.columns[:2], from_zero=False)
        state = "The loop is running" if self._is_looping else last.ending or "The loop was stopped"
        headline = f"With {last.runs:,} runs: {last.standing.sentence}"
        Page.tell(self, state.removesuffix("."), headline)  # which is never out of date
