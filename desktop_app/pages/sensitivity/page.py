"""Which inputs matter."""

from typing import Any

import numpy as np
import pandas as pd

from surrolab.core.analysis import term_findings
from surrolab.core.analysis.findings import (
    finding,
    index_names,
    of_quantities,
    overall_finding,
    pair_finding,
    readable,
    rows_of,
)
from surrolab.core.analysis.term_findings import is_of_terms
from surrolab.core.extension import Index, TermIndex
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.pages.sensitivity.places import Places
from surrolab.desktop_app.pages.sensitivity.terms import InputBars, PairMap, SignedBars, TermBars
from surrolab.desktop_app.plots.heat_map import HeatMap
from surrolab.desktop_app.plots.rows import Bars
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import button
from surrolab.desktop_app.widgets.late import Late
from surrolab.desktop_app.widgets.panel import Panel, laws_field
from surrolab.desktop_app.widgets.table import TableView


class SensitivityPage(StudyPage):
    kinds = ("sensitivity",)
    computes_on_sight = True
    next_step = "see how the outputs vary"

    def __init__(self, study: Study) -> None:
        self.heat_map = HeatMap(
            "", "The stronger the colour, the more an input matters. Click for details."
        )
        self.bars = Bars(
            "Indices, with 95% intervals",
            "First: an input alone. Total: with its interactions. Shapley: its fair share.",
        )
        self.table = TableView("Indices")
        self.terms, self.totals = TermBars(), InputBars()
        self.signs, self.pairs = SignedBars(), PairMap()
        self.places = Late(lambda: Places(self.schedule))
        views = {
            "All outputs": self.heat_map,
            "One output": self.bars,
            "By place": self.places,
            "Terms": self.terms,
            "Inputs": self.totals,
            "Signs": self.signs,
            "Interactions": self.pairs,
            "Table": self.table,
        }
        super().__init__(study, Panel("Options", "Analyse"), views)
        self.laws = laws_field(study, "sensitivity")
        self.panel.add_file("Laws", self.laws)
        self.panel.add_step(study, "sensitivity")
        self.panel.button.clicked.connect(lambda: self.compute("sensitivity"))
        self.as_groups = button("Sobol indices of the tied groups", "link")
        self.toolbar.insertWidget(2, self.as_groups)
        self.as_groups.clicked.connect(lambda: self._ask_for(method=Index.choose("sobol")))
        self.tabs.tabBarClicked.connect(self._on_tab_clicked)
        self.heat_map.picked.connect(self._show_output)

    def _ask_for(self, **options: Any) -> None:
        step = self.study.options("sensitivity").model_copy(update=options)
        self.study.edit("sensitivity", step, "change the analysis")
        self.study.update("sensitivity")

    def _on_tab_clicked(self, at: int) -> None:
        """Second-order indices are found when they are first looked at."""
        frame, step = self.study.result("sensitivity").frame, self.study.options("sensitivity")
        if self.tabs.tabText(at) == "Interactions" and "total" in frame and not step.pairs:
            self._ask_for(pairs=True)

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
        self.as_groups.setVisible(has_indices and "shapley" in result.frame)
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

        frame = of_quantities(result.frame)
        outputs, by_terms = list(frame["output"].unique()), is_of_terms(frame)
        output = self.offer_outputs(outputs)
        rows, field = frame[frame["output"] == output], study.field(output)
        field = field if study.is_current("sensitivity") else None
        if self.view is self.places and not field:
            self.turn_to(self.bars)
        self.offer_views(
            {
                self.heat_map: len(outputs) > 1,
                self.bars: not by_terms,
                self.places: bool(field),
                self.terms: by_terms,
                self.totals: by_terms,
                self.signs: by_terms and bool(self.signs.index_in(rows)),
                self.pairs: bool((rows["level"] == "pair").any()) if by_terms else "total" in frame,
                self.table: True,
            }
        )
        self.offer_outputs(outputs, visible=self.view is not self.heat_map)
        if self.view is not self.heat_map:
            title += f" for {output}"
        headline = self._draw_terms(frame, rows) if by_terms else self._draw(frame, rows, output)
        if field and self.view is self.places:
            self.places.built.draw(result.frame, field, study.result("model").runs.outputs)
        is_empty = self.view is self.pairs and not (by_terms or len(rows_of(rows, pairs=True)))
        self.tell(title, headline, result.notices, shows=not is_empty)

    def _draw(self, frame: pd.DataFrame, rows: pd.DataFrame, output: str) -> str:
        """Gives the headline."""
        frame, pairs = rows_of(frame), rows_of(rows, pairs=True)
        indices, rows = index_names(frame), frame[frame["output"] == output]
        headline, is_trusted = finding(rows), rows["trusted"].all()
        rows = rows.drop(columns=["output", "source", "trusted"])
        if self.view is self.heat_map:
            name, headline = indices[-1], overall_finding(frame)
            shown = frame[frame["trusted"]] if frame["trusted"].any() else frame
            self.heat_map.title.setText(f"{name.capitalize()} index of each input")
            sizes = shown.assign(**{name: shown[name].abs()})
            self.heat_map.draw(sizes, "input", "output", name, whole=max(sizes[name].max(), 1))
        elif self.view is self.bars:
            series = [each for each in indices if f"{each}_low" in rows or each == indices[-1]]
            colours = [theme.GREY] * (0 if is_trusted else len(rows))
            least = -np.inf if rows[indices[-1]].min() < -0.05 else -0.05
            self.bars.draw(rows, series, f"index for {output}", colours, least=least)
        elif self.view is self.pairs and len(pairs):
            self.pairs.draw_pairs(pairs.assign(second=100 * pairs["second"]), "second")
            headline = pair_finding(pairs)
        elif self.view is self.pairs:
            is_known = self.study.options("sensitivity").pairs and self.state() == "fresh"
            return "There is no pair." if is_known else "Tick Pairs, and press Analyse."
        else:
            self.table.show_frame(readable(rows))
        source = self.study.source("sensitivity", "study")
        laws = f"the laws in '{source}'" if source else "the inputs varying as in the runs"
        basis = f"Computed on the model, with {laws}."
        if frame["source"].iloc[0] == "runs":
            basis = "Computed on the runs themselves."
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
