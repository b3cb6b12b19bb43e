"""The five steps of Gauchi, Lehuta and Mahévas (2010), as one path through the other pages."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from surrolab.core import wording
from surrolab.core.analysis import term_indices
from surrolab.core.design.optimal import Optimal
from surrolab.core.design.plan import Appraisal, Plan
from surrolab.core.design.terms import readable
from surrolab.core.extension import Index, TermIndex
from surrolab.core.inputs.study_file import read_function, read_space
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.project.project import Project
from surrolab.desktop_app.pages.design.page import DesignPage
from surrolab.desktop_app.pages.design.views import Efficiency, Pairs
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.pages.sensitivity.terms import InputBars, TermBars
from surrolab.desktop_app.plots.points import Curve
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import button, column, halves, holding, label, scrolling
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.table import TableView
from surrolab.resources import FISHERY


class _Step(NamedTuple):
    tab: str
    title: str
    action: str
    does: str
    kind: str  # of the page with its options and details


_FIND = "Find the design"
_STEPS = (
    _Step(
        "1 Candidates",
        "Step 1: the candidates",
        _FIND,
        "Thousands of points that could be run are drawn. They follow the laws of the inputs, "
        "their mixtures and their correlations, and obey every constraint. None is run yet.",
        "inputs",
    ),
    _Step(
        "2 Model",
        "Step 2: the model",
        _FIND,
        "The output is taken to be a polynomial: slopes, squares and products, with a term for "
        "each level of a category. Terms that follow from others, as in a mixture, are dropped. "
        "It takes at least as many runs as there are terms left.",
        "design",
    ),
    _Step(
        "3 Bound",
        "Step 3: the bound",
        _FIND,
        "If runs could be split, the best design would give each candidate a weight. No real "
        "design determines the terms better, so this one is the yardstick: 100% D-efficiency.",
        "design",
    ),
    _Step(
        "4 Design",
        "Step 4: the design",
        _FIND,
        "Runs are swapped for other candidates for as long as that determines the terms better. "
        "The curve shows what fewer or more runs would give.",
        "design",
    ),
    _Step(
        "Runs",
        "The runs",
        "Run the simulator",
        "The simulator is run at each point of the design. A Python function can be run from here. "
        "For any other code, export the design, and drop its results on this page.",
        "design",
    ),
    _Step(
        "5 PLS and SI-VIP",
        "Step 5: PLS and SI-VIP",
        "Fit and rank",
        "PLS fits the polynomial even though its terms are tied, and drops the weakest one by one. "
        "SI-VIP then shares what the model explains among those that are left. "
        + term_indices.CAVEAT,
        "sensitivity",
    ),
)
_RUNS, _ANALYSIS = 4, 5


class GuidePage(StudyPage):
    stage = "Five steps"
    kinds = ()
    needs_runs = False

    page_wanted = Signal(str)

    def __init__(self, study: Study, design: DesignPage) -> None:
        self._design, self.pairs, self.efficiency = design, Pairs(with_runs=False), Efficiency()
        self.terms = TableView("Terms of the model")
        self.weights = Curve("The weights of the candidates", "The others have next to none.")
        self.runs = TableView("Runs", numbered=True, digits=4)
        self.by_term, self.by_input = TermBars(), InputBars()
        views: list[QWidget] = [self.pairs, self.terms, self.weights, self.efficiency, self.runs]
        views.append(holding(halves(self.by_term, self.by_input, 2)))
        self.does, self.details = label(wrap=True), button("", "link")
        panel = Panel("What this step does", "", holding(column(self.does, self.details, None)))
        super().__init__(study, panel, {e.tab: view for e, view in zip(_STEPS, views, strict=True)})
        parts = (
            column(label(e.title, "caption"), label(e.does, "quiet", wrap=True), spacing=2)
            for e in _STEPS
        )
        self._outline = scrolling(holding(column(*parts, None, margin=8, spacing=14)))
        self._views.addWidget(self._outline)  # in place of a step that has found nothing yet
        self.panel.button.clicked.connect(self._act)
        self.details.clicked.connect(lambda: self.page_wanted.emit(_STEPS[self._at].kind))
        study.worker.busy_changed.connect(self.schedule)

    @classmethod
    def state_in(cls, study: Study) -> str:
        return "empty"

    @property
    def _at(self) -> int:
        return self.tabs.currentIndex()

    def wanted_table(self) -> tuple[str, str] | None:
        return self._design.wanted_table()

    def _plan(self) -> Plan | None:
        plan = self.study.result("design") if self.study.status("design") == "fresh" else None
        return plan if plan and plan.appraisal and len(plan.runs.frame) else None

    def _first_undone(self) -> int:
        study = self.study
        if not (plan := self._plan()):
            return 0
        if self._design.progress(plan).waiting.any():
            return _RUNS
        is_ranked = (
            study.status("sensitivity") == "fresh" and not study.result("sensitivity").frame.empty
        )
        is_ours = isinstance(study.options("sensitivity").method, TermIndex)
        return len(_STEPS) if is_ranked and is_ours else _ANALYSIS

    def _act(self) -> None:
        undone = self._first_undone()
        if self._at < undone:
            if self._at == _ANALYSIS:
                self.page_wanted.emit("model")
            else:
                self.tabs.setCurrentIndex(self._at + 1)
            return
        self.tabs.setCurrentIndex(undone)
        if undone == _RUNS:
            self._design.run(read_function(FISHERY.study)[0] if self._is_the_example() else None)
        elif self.study.attempt("follow the five steps", self._choose_the_method):
            self.study.update("sensitivity" if undone == _ANALYSIS else "design")

    def _is_the_example(self) -> bool:
        """Its simulator takes other bounds and rules, but no other inputs."""
        return self.study.result("inputs").inputs.keys() == read_space(FISHERY.study).inputs.keys()

    def _choose_the_method(self, _: Project) -> None:
        """What is already of the right kind keeps its options."""
        study, design = self.study, self.study.options("design")
        if not isinstance(design.method, Optimal):
            study.put("design", design.model_copy(update={"method": Optimal()}))
        elif self._at == _ANALYSIS:
            fit, analysis = study.options("model"), study.options("sensitivity")
            if not isinstance(fit.model, PLSRecipe):
                study.put(
                    "model", fit.model_copy(update={"model": PLSRecipe(terms=design.method.terms)})
                )
            if not isinstance(analysis.method, TermIndex):
                study.put(
                    "sensitivity", analysis.model_copy(update={"method": Index.choose("si-vip")})
                )

    def refresh(self) -> None:
        at, undone, is_busy = self._at, self._first_undone(), self.study.worker.is_busy
        step, has_inputs = _STEPS[at], bool(self.study.options("inputs").inputs)
        following = (
            f"Next: {_STEPS[at + 1].tab.lstrip('2345 ')}" if at < _ANALYSIS else "See the model"
        )
        action = following if at < undone else _STEPS[undone].action
        self.panel.button.setText(action)
        self.panel.button.setEnabled(has_inputs and (at < undone or not is_busy))
        self.does.setText(step.does)
        self.details.setText(f"Options and details: {step.kind.capitalize()} →")
        self.details.setVisible(at < _ANALYSIS or self.study.has_runs)
        plan = self._plan()
        if at < undone and plan and plan.appraisal:
            self.tell(step.title, *self._show(at, plan, plan.appraisal))
            return
        self.offer_outputs([])
        headline = "Working on it." if is_busy else f"Press {action}."
        if not (undone or is_busy):
            headline += " It takes steps 1 to 4 in one go; then look at each in turn."
        elif at == undone == _RUNS and plan:
            headline += f" {self._design.progress(plan).waiting.sum():,} runs are to be made."
        self.tell(step.title, headline if has_inputs else "Describe the inputs first.")
        self._views.setCurrentWidget(self._outline)

    def _show(self, at: int, plan: Plan, found: Appraisal) -> tuple[str, list[str]]:
        """What the step found, and the notices."""
        if at == _ANALYSIS:
            result = self.study.result("sensitivity")
            output = self.offer_outputs(list(result.frame["output"].unique()))
            rows = result.frame[result.frame["output"] == output]
            for bars in (self.by_term, self.by_input):
                bars.draw_rows(rows)
            return f"For {output}, {term_indices.finding(rows)}", list(result.notices)
        self.offer_outputs([])
        if self.view is self.pairs:
            self.pairs.draw_plan(plan)
            return plan.about_candidates, []
        if self.view is self.terms:
            listed = found.terms.frame[["term", "dropped"]].map(readable)
            self.terms.show_frame(listed, {"dropped": "dropped, because it"})
            return found.about_terms, []
        if self.view is self.weights:
            x, y = "candidates, the heaviest first", "weight (%)"
            ranks = np.arange(len(found.weights)) + 1
            self.weights.draw(pd.DataFrame({x: ranks, y: 100 * found.weights}), x, y)
            return found.about_bound, []
        if self.view is self.efficiency:
            self.efficiency.draw(found.climb, found, len(plan.runs.frame) + len(plan.made.frame))
            return f"{plan.heading}. {plan.finding}", []
        table, outputs = self.study.result("table"), list(self.study.options("model").outputs)
        self.runs.show_frame(table.frame[[*outputs, *(e for e in table.names if e not in outputs)]])
        runs = wording.count(len(table.frame), "run")
        return f"{runs} have given {wording.listing(outputs)}.", []
