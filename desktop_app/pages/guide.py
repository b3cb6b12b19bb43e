"""The five steps of Gauchi, Lehuta and Mahévas (2010), as one path through the other pages."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from surrolab.core import wording
from surrolab.core.analysis import term_findings
from surrolab.core.design.optimal import Optimal
from surrolab.core.design.plan import Appraisal, Plan
from surrolab.core.design.terms import readable
from surrolab.core.extension import Index, TermIndex
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.project.project import Project
from surrolab.core.runs import columns
from surrolab.desktop_app.driver import Driver
from surrolab.desktop_app.pages.design.page import DesignPage
from surrolab.desktop_app.pages.design.views import Efficiency, Pairs
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.pages.sensitivity.terms import InputBars, TermBars
from surrolab.desktop_app.plots.points import Curve
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import button, column, halves, holding, label, scrolling
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.table import TableView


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
        "The simulator is run at each point of the design. To run it by other means, export the "
        "runs on the Design page, and drop their results here.",
        "running",
    ),
    _Step(
        "5 PLS and SI-VIP",
        "Step 5: PLS and SI-VIP",
        "Fit and rank",
        "PLS needs no terms dropped for being tied, so it starts from more: every level, and every "
        "share of a mixture. It removes the weakest one by one. "
        "SI-VIP then shares what the model explains among those that are left. "
        + term_findings.CAVEAT,
        "sensitivity",
    ),
)
_RUNS, _ANALYSIS = 4, 5


class GuidePage(StudyPage):
    kinds = ()
    needs_runs = False

    page_wanted = Signal(str)

    def __init__(self, study: Study, design: DesignPage, driver: Driver) -> None:
        self._driver = driver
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
        driver.changed.connect(self.schedule)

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

    def _needed(self, at: int) -> int | None:
        """The step that is to be taken for this one, if any. Some runs are enough for a fit."""
        study, plan = self.study, self._plan()
        if plan is None or at < _RUNS:
            return None if plan else 0
        waiting = self._design.progress(plan).waiting
        if waiting.all() or (at == _RUNS and waiting.any()):
            return _RUNS
        is_ours = isinstance(study.options("sensitivity").method, TermIndex)
        is_ranked = is_ours and study.status("sensitivity") == "fresh"
        return None if at == _RUNS or is_ranked else _ANALYSIS

    def _act(self) -> None:
        if (needed := self._needed(self._at)) is not None:
            self.tabs.setCurrentIndex(needed)
            if needed == _RUNS:
                self._driver.run()
            elif self.study.attempt("follow the five steps", self._choose_the_method):
                self.study.update("sensitivity" if needed == _ANALYSIS else "design")
        elif self._at == _ANALYSIS:
            self.page_wanted.emit("model")
        else:
            self.tabs.setCurrentIndex(self._at + 1)

    def _choose_the_method(self, _: Project) -> None:
        """What is already of the right kind keeps its options, and runs that were made count."""
        study, design = self.study, self.study.options("design")
        if not isinstance(design.method, Optimal):
            table, inputs = study.result("table"), study.result("inputs")
            are_made = table and inputs and all(columns.pair(inputs.varied, table.names))
            reads = {"existing": study.id("table")} if are_made else {}
            changes = {"method": Optimal(), "runs": None if are_made else design.runs}
            study.put("design", design.model_copy(update=changes), **reads)
        elif self._at == _ANALYSIS:
            fit, analysis = study.options("model"), study.options("sensitivity")
            if not isinstance(fit.model, PLSRecipe):
                recipe = PLSRecipe(terms=design.method.terms)
                study.put("model", fit.model_copy(update={"model": recipe}))
            if not isinstance(analysis.method, TermIndex):
                index = Index.choose("si-vip")
                study.put("sensitivity", analysis.model_copy(update={"method": index}))

    def refresh(self) -> None:
        at, is_busy, plan = (
            self._at,
            self.study.worker.is_busy or self._driver.is_busy,
            self._plan(),
        )
        step, needed = _STEPS[at], self._needed(at)
        has_inputs = bool(self.study.options("inputs").inputs)
        onward = (
            f"Next: {_STEPS[at + 1].tab.lstrip('2345 ')}" if at < _ANALYSIS else "See the model"
        )
        action = onward if needed is None else _STEPS[needed].action
        self.panel.button.setText(action)
        self.panel.button.setEnabled(has_inputs and (needed is None or not is_busy))
        self.does.setText(step.does)
        self.details.setText(f"Options and details: {step.kind.capitalize()} →")
        self.details.setVisible(at < _ANALYSIS or self.study.has_runs)
        if needed is None and plan and plan.appraisal:
            self.tell(step.title, *self._show(at, plan, plan.appraisal))
            return
        self.offer_outputs([])
        headline = "Working on it." if is_busy else self._invitation(needed, plan)
        self.tell(step.title, headline if has_inputs else "Describe the inputs first.")
        self._views.setCurrentWidget(self._outline)

    def _invitation(self, needed: int | None, plan: Plan | None) -> str:
        if plan is None:
            return f"Press {_FIND}. It takes steps 1 to 4 in one go; then look at each in turn."
        waiting = self._design.progress(plan).waiting
        state = f"{(~waiting).sum():,} of the {len(waiting):,} runs are made."
        if needed == _ANALYSIS:
            return f"{state} Press {_STEPS[_ANALYSIS].action}."
        if (simulator := self.study.options("simulator")).is_described:
            state += f" The simulator is {simulator.title}."
        return state + " You may also go on to step 5 with these." * (not waiting.all())

    def _show(self, at: int, plan: Plan, found: Appraisal) -> tuple[str, list[str]]:
        """What the step found, and the notices."""
        if at == _ANALYSIS:
            result = self.study.result("sensitivity")
            if not (output := self.offer_outputs(list(result.frame["output"].unique()))):
                return "No output varies.", list(result.notices)
            rows = result.frame[result.frame["output"] == output]
            for bars in (self.by_term, self.by_input):
                bars.draw_rows(rows)
            return f"{output}: {term_findings.finding(rows)}", list(result.notices)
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
        failed = int(self._design.progress(plan).failed.sum())
        runs = wording.count(len(table.frame) - failed, "run")
        notice = f"{wording.count(failed, 'run')} failed. The Running page says why, and can retry."
        return f"{runs} gave {wording.listing(outputs)}.", [notice] * bool(failed)
