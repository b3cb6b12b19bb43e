"""Which inputs matter."""

import pandas as pd
from PySide6.QtGui import QShowEvent

from surrolab.core.analysis.sensitivity import finding, index_names, overall_finding, readable
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.heat_map import HeatMap
from surrolab.desktop_app.plots.rows import Bars
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.panel import FileField, Panel
from surrolab.desktop_app.widgets.table import TableView


class SensitivityPage(StudyPage):
    stage = "Sensitivity"
    kinds = ("sensitivity",)
    next_step = "predict new cases"

    def __init__(self, study: Study) -> None:
        self.heat_map = HeatMap(
            "", "The stronger the colour, the more an input matters. Click for details."
        )
        self.bars = Bars(
            "Indices, with 95% sampling intervals",
            "First: what an input does alone. Total: with its interactions.",
        )
        self.table = TableView("Indices")
        views = {
            "All outputs": self.heat_map,
            "One output": self.bars,
            "Table and laws": self.table,
        }
        super().__init__(study, Panel("Options", "Analyse"), views)
        self.laws = FileField(
            study,
            "sensitivity",
            "study",
            "As in the runs…",
            "A study file with bounds and levels",
            own="inputs",
        )
        self.panel.add_file("Laws", self.laws)
        self.panel.add_step(study, "sensitivity")
        self.panel.button.clicked.connect(self._analyse)
        self.heat_map.picked.connect(self._show_output)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.complete("sensitivity")
        super().showEvent(event)

    def _analyse(self) -> None:
        if self.panel.commit():
            self.study.update("sensitivity")

    def _show_output(self, cell: int) -> None:
        self.outputs.setCurrentText(self.heat_map.data["output"].iloc[cell])
        self.turn_to(self.bars)

    def refresh(self) -> None:
        study, title = self.study, "Which inputs matter"
        result = study.result("sensitivity")
        has_indices = result is not None and not result.frame.empty
        self.panel.button.setEnabled(bool(study.options("model").outputs))
        self.tabs.setVisible(has_indices)
        self.next_button.setVisible(has_indices)
        if not has_indices:
            self.offer_outputs([])
            waiting = "Working on it." if study.running else "Fit a model first."
            headline = "No output varies." if result else waiting
            if study.result("model") and not (result or study.running):
                headline = "Press Analyse."
            self.tell(title, headline, result.notices if result else (), shows=False)
            return

        frame: pd.DataFrame = result.frame
        outputs, indices = list(frame["output"].unique()), index_names(frame)
        self.offer_views({self.heat_map: len(outputs) > 1, self.bars: True, self.table: True})
        output = self.offer_outputs(outputs, visible=self.view is not self.heat_map)
        rows = frame[frame["output"] == output].drop(columns=["output", "source"])
        if self.view is self.heat_map:
            self.heat_map.title.setText(f"{indices[-1].capitalize()} index of each input")
            self.heat_map.draw(frame, "input", "output", indices[-1])
            headline = overall_finding(frame)
        else:
            title, headline = f"{title} for {output}", finding(rows)
            if self.view is self.bars:
                self.bars.draw(rows, indices, f"share of the variance of {output}")
            else:
                self.table.show_frame(readable(rows))
        source = study.source("sensitivity", "study") or "the runs"
        basis = f"Computed on the model, with the inputs varying as in {source}."
        self.tell(title, f"{headline} {basis * (self.state() == 'fresh')}", result.notices)
