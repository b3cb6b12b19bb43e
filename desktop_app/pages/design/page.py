"""The runs that are worth making."""

from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.design.coding import Coding
from surrolab.core.design.optimal import Optimal
from surrolab.core.design.plan import Plan
from surrolab.core.design.planning import METHODS
from surrolab.core.design.results import Progress, progress_in, with_results
from surrolab.core.errors import InputError
from surrolab.core.inputs.given import suggested_by
from surrolab.core.project.fit_step import FitStep, Roles
from surrolab.core.project.harvest import add_model
from surrolab.core.project.project import Project
from surrolab.core.project.steps import InputsStep
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import write_table
from surrolab.desktop_app.pages.design.terms import TermList
from surrolab.desktop_app.pages.design.views import Checks, Efficiency, Pairs
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, named, styled
from surrolab.desktop_app.widgets.panel import FileField, Panel
from surrolab.desktop_app.widgets.table import TableView


class DesignPage(StudyPage):
    kinds = ("design",)
    needs_runs = False
    next_step = "make these runs, and add their results"

    results_added = Signal()
    run_requested = Signal()

    def __init__(self, study: Study) -> None:
        self.efficiency, self.pairs, self.checks = Efficiency(), Pairs(), Checks()
        self.table, self.terms = TableView("Runs to make", numbered=True, digits=6), TermList()
        self.advice = named(styled(QListWidget(), "findings"), "Which kind suits which model")
        self.advice.setWordWrap(True)
        self.advice.addItems([f"{name}\n{each.summary()}" for name, each in METHODS.items()])
        views: dict[str, QWidget] = {
            "Efficiency": self.efficiency,
            "Pairs": self.pairs,
            "Table": self.table,
            "Checks": self.checks,
            "Which kind?": self.advice,
            "Terms": self.terms,
        }
        super().__init__(study, Panel("Options", "Design"), views)
        self.run_button, self.export = button("Run"), button("Export…")
        self.toolbar.addWidget(self.run_button)
        self.toolbar.addWidget(self.export)
        self.form = self.panel.add_step(study, "design")
        help = "Runs that were made already. The new ones complement them."
        self.existing = FileField(study, "design", "existing", "None…", help, own="table")
        self.panel.add_file("Existing runs", self.existing)
        help = "A table of the only points that can be run"
        self.among = FileField(study, "design", "candidates", "Drawn from the inputs…", help)
        self.panel.add_file("Choose among", self.among)
        self._climb: Array = np.empty(0)
        self._counted: tuple[Plan, Table | None, Progress] | None = None

        self.panel.button.clicked.connect(lambda: self.compute("design"))
        self.run_button.clicked.connect(self.run_requested)
        self.run_button.setToolTip("Make these runs with the simulator")
        study.worker.busy_changed.connect(self.schedule)
        self.export.clicked.connect(self._export)
        self.next_button.clicked.connect(self._go_on)
        self.advice.itemClicked.connect(self._choose_kind)
        self.advice.itemActivated.connect(self._choose_kind)
        self.terms.edited.connect(self._leave_out)
        self.efficiency.sizes.picked.connect(self._ask_for_size)
        study.started.connect(lambda: self._on_snapshots([np.empty(0)]))
        study.worker.published.connect(self._on_snapshots)
        study.finished.connect(self._on_finished)

    def _change(self, text: str, **options: Any) -> None:
        self.study.edit("design", self.study.options("design").model_copy(update=options), text)

    def _choose_kind(self, item: QListWidgetItem) -> None:
        kind = list(METHODS.values())[self.advice.row(item)]
        if not isinstance(self.study.options("design").method, kind):
            self._change("change the kind of design", method=kind())

    def _leave_out(self, without: tuple[str, ...]) -> None:
        method = self.study.options("design").method
        chosen = method.model_copy(update={"only": (), "without": without})
        self._change("choose the terms", method=chosen)

    def _ask_for_size(self, point: int) -> None:
        made = len(self.study.result("design").made.frame)
        self._change("change runs", runs=int(self.efficiency.sizes.data["runs"][point]) - made)

    def _on_snapshots(self, snapshots: list[Array]) -> None:
        if self.study.running == "design":
            self._climb = snapshots[-1]
            self.schedule()

    def _on_finished(self, kind: str) -> None:
        if kind == "design" and self.view in (self.advice, self.terms):
            self.turn_to(self.efficiency if self.study.result("design").appraisal else self.pairs)

    def _export(self) -> None:
        if path := files.ask_to_save(self, "Export the design", "design.csv", files.WRITTEN):
            frame = self.study.result("design").runs.frame
            self.study.errands.start("Writing", lambda _: write_table(frame, path))

    def _go_on(self) -> None:
        study, plan = self.study, self.study.result("design")
        if not self.progress(plan).waiting.any():
            self.existing.use_own()
            self.compute("design")
        elif study.options("simulator").is_described:
            self.run_requested.emit()
        elif path := files.ask_to_open(self, "The results of these runs", files.TABLES):
            study.file_wanted.emit("design", "results", path)

    def wanted_table(self) -> tuple[str, str]:
        plan = self.study.result("design")
        return "design", "results" if plan and len(plan.runs.frame) else "existing"

    def receive(self, kind: str, role: str, source: str, content: Any) -> None:
        if role == "results":
            self._add_results(self.study.result("design"), source, content)
            return
        if role == "candidates" and not self.study.options("inputs").inputs:
            inputs = InputsStep.of_columns(suggested_by(content)[0])
            self.study.edit("inputs", inputs, f"take the inputs from {source}")
        super().receive(kind, role, source, content)

    def progress(self, plan: Plan) -> Progress:
        """Of its runs, in the project's table."""
        table = self.study.result("table")
        if not (self._counted and self._counted[0] is plan and self._counted[1] is table):
            self._counted = plan, table, progress_in(plan, table)
        return self._counted[2]

    def _add_results(self, plan: Plan, source: str, results: Table) -> None:
        """They join the runs that came before them, in a new table with its own model."""
        study = self.study

        def add(project: Project) -> None:
            earlier, fit = study.attached("design", "existing"), FitStep()
            if self.progress(plan).is_continued:
                earlier, fit = study.result("table"), study.options("model")
            table, outputs = with_results(plan, results, earlier)
            outputs = list(dict.fromkeys([*(e for e in fit.outputs if e in table.names), *outputs]))
            roles = Roles(outputs, list(plan.varied), list(plan.categorical), [])
            former, inputs = study.id("model") if fit.outputs else None, study.made("inputs")
            added = project.add_file(source, table)
            study.show(add_model(project, added, fit.with_roles(roles), inputs, former))

        if study.attempt(f"add the results in {source}", add):
            if self.isVisible():
                self.results_added.emit()
            if notices := study.result("table").notices:
                study.worker.failed.emit(InputError(" ".join(notices)))

    def refresh(self) -> None:
        study, method = self.study, self.study.options("design").method
        is_running, has_inputs = study.is_waiting("design"), bool(study.options("inputs").inputs)
        plan: Plan | None = None if is_running else study.result("design")
        has_runs = bool(plan and len(plan.runs.frame))
        is_climbing = is_running and bool(self._climb.any())
        if is_climbing:
            self.turn_to(self.efficiency)
        self.offer_views(
            {
                self.efficiency: is_climbing or bool(plan and plan.appraisal),
                self.pairs: bool(plan),
                self.table: has_runs,
                self.checks: bool(plan),
                self.advice: True,
                self.terms: isinstance(method, Optimal) and study.result("inputs") is not None,
            }
        )
        self.panel.button.setEnabled(has_inputs)
        self.export.setVisible(has_runs)
        self.run_button.setVisible(has_runs)
        self.next_button.setVisible(has_runs)
        counts = {"runs": plan.runs, "candidates": plan.candidates} if plan else {}
        self.form.hint({name: f"automatic: {len(each.frame):,}" for name, each in counts.items()})
        about_terms = self._show_terms(method, plan) if self.view is self.terms else ""
        self._draw(plan)

        if plan:
            done, runs = int((~self.progress(plan).waiting).sum()), len(plan.runs.frame)
            self.run_button.setVisible(done < runs or bool(self.progress(plan).failed.any()))
            following = (
                "make these runs" if study.options("simulator").is_described else self.next_step
            )
            following = "add more runs to these" if done == runs else following
            self.next_button.setText(f"Next: {following} →")
            made = f" {done:,} of the runs {'has' if done == 1 else 'have'} been made." * bool(done)
            self.tell(plan.heading, about_terms or plan.finding + made, plan.notices)
        elif is_running:
            so_far = f"D-efficiency so far: {self._climb[-1]:.1%}." if is_climbing else "Working."
            self.tell("Choosing the runs", so_far)
        else:
            headline = "Choose the kind that suits your model, and press Design."
            headline = headline if has_inputs else "Describe the inputs first."
            self.tell("Choose the runs to make", about_terms or headline)

    def _draw(self, plan: Plan | None) -> None:
        if self.view is self.advice:
            with QSignalBlocker(self.advice):
                self.advice.setCurrentRow(
                    list(METHODS).index(self.study.options("design").method.name)
                )
        elif self.view is self.efficiency and not plan:
            self.efficiency.draw(self._climb, None)
        elif plan and plan.appraisal and self.view is self.efficiency:
            runs = len(plan.runs.frame) + len(plan.made.frame)
            self.efficiency.draw(plan.appraisal.climb, plan.appraisal, runs)
        elif plan and self.view is self.pairs:
            self.pairs.draw_plan(plan)
        elif plan and self.view is self.table:
            units = plan.runs.units.items()
            self.table.show_frame(plan.runs.frame, {name: f"{name} ({u})" for name, u in units})
        elif plan and self.view is self.checks:
            self.checks.draw(plan)

    def _show_terms(self, method: Optimal, plan: Plan | None) -> str:
        try:
            terms = Coding(self.study.result("inputs"), method.terms, method.only, method.without)
        except InputError as error:
            self.terms.setEnabled(False)
            return str(error)
        found = plan.appraisal if plan and self.state() == "fresh" else None
        self.terms.setEnabled(True)
        self.terms.show_terms(terms, found.terms if found else None)
        size = wording.count(len(terms.chosen), "term")
        size += f", and rank {found.rank:,}" if found else ""
        return f"The model has {size}. Untick those that cannot matter, to need fewer runs."
