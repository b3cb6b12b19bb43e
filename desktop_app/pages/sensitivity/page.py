"""Which inputs matter."""

import pandas as pd
from PySide6.QtGui import QShowEvent

from surrolab.core.analysis import term_findings
from surrolab.core.analysis.sensitivity import finding, index_names, overall_finding, readable
from surrolab.core.analysis.term_findings import is_of_terms
from surrolab.core.extension import TermIndex
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.pages.sensitivity.terms import InputBars, PairMap, SignedBars, TermBars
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
        self.terms, self.totals = TermBars(), InputBars()
        self.signs, self.pairs = SignedBars(), PairMap()
        views = {
            "All outputs": self.heat_map,
            "One output": self.bars,
            "Terms": self.terms,
            "Inputs": self.totals,
            "Signs": self.signs,
            "Interactions": self.pairs,
            "Table": self.table,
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
        self.turn_to(
            self.terms if is_of_terms(self.study.result("sensitivity").frame) else self.bars
        )

    def refresh(self) -> None:
        study, title = self.study, "Which inputs matter"
        result = study.result("sensitivity")
        has_indices = result is not None and not result.frame.empty
        self.panel.button.setEnabled(bool(study.options("model").outputs))
        self.laws.setEnabled(not isinstance(study.options("sensitivity").method, TermIndex))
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
        outputs, by_terms = list(frame["output"].unique()), is_of_terms(frame)
        output = self.offer_outputs(outputs)
        rows = frame[frame["output"] == output]
        self.offer_views(
            {
                self.heat_map: len(outputs) > 1,
                self.bars: not by_terms,
                self.terms: by_terms,
                self.totals: by_terms,
                self.signs: by_terms and bool(self.signs.index_in(rows)),
                self.pairs: by_terms and bool((rows["level"] == "pair").any()),
                self.table: True,
            }
        )
        self.offer_outputs(outputs, visible=self.view is not self.heat_map)
        if self.view is not self.heat_map:
            title += f" for {output}"
        headline = self._draw_terms(frame, rows) if by_terms else self._draw(frame, rows, output)
        self.tell(title, headline, result.notices)

    def _draw(self, frame: pd.DataFrame, rows: pd.DataFrame, output: str) -> str:
        """Gives the headline."""
        indices, rows = index_names(frame), rows.drop(columns=["output", "source"])
        if self.view is self.heat_map:
            self.heat_map.title.setText(f"{indices[-1].capitalize()} index of each input")
            self.heat_map.draw(frame, "input", "output", indices[-1])
        elif self.view is self.bars:
            self.bars.draw(rows, indices, f"share of the variance of {output}")
        else:
            self.table.show_frame(readable(rows))
        headline = overall_finding(frame) if self.view is self.heat_map else finding(rows)
        source = self.study.source("sensitivity", "study") or "the runs"
        basis = f"Computed on the model, with the inputs varying as in {source}."
        return f"{headline} {basis * (self.state() == 'fresh')}"

    def _draw_terms(self, frame: pd.DataFrame, rows: pd.DataFrame) -> str:
        view, headline = self.view, term_findings.finding(rows)
        if view is self.heat_map:
            self.heat_map.title.setText("Each input's total, in per cent")
            totals, share = term_findings.at_level(frame, "input"), term_findings.share_in(frame)
            self.heat_map.draw(totals, "input", "output", share, whole=100)
            headline = term_findings.overall_finding(frame)
        elif isinstance(view, TermBars | InputBars | SignedBars | PairMap):
            view.draw_rows(rows)
        else:
            self.table.show_frame(term_findings.readable(rows, "term", 32))
        return f"{headline} {term_findings.CAVEAT}"
