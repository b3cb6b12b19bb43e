"""The runs: to look over, correct and select, with the choice of inputs and outputs."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from surrolab.core import wording
from surrolab.core.inputs.findings import Finding, look_over
from surrolab.core.project.fit_step import Roles
from surrolab.core.project.project import Project
from surrolab.core.runs.edits import CellEdit, typed_value
from surrolab.core.runs.roles import misplaced
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import write_table
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.histograms import Histograms
from surrolab.desktop_app.plots.linked import Axis, LinkedPlot
from surrolab.desktop_app.plots.parallel import ParallelCoordinates
from surrolab.desktop_app.plots.scatter_matrix import ScatterMatrix
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, column, holding, named, styled
from surrolab.desktop_app.widgets.formula import FormulaBar
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.roles import RoleList, about_roles
from surrolab.desktop_app.widgets.table import RunsView
from surrolab.desktop_app.worker import Worker


class RunsPage(StudyPage):
    kinds = ()
    next_step = "see how well the model predicts"

    fit_requested = Signal()

    def __init__(self, study: Study) -> None:
        self.roles, self.table, self.formula = RoleList(), RunsView(), FormulaBar(study)
        self.histograms, self.matrix, self.parallel = (
            Histograms(),
            ScatterMatrix(),
            ParallelCoordinates(),
        )
        self.findings = named(styled(QListWidget(), "findings"), "Findings")
        self.findings.setWordWrap(True)
        self._sheet = holding(column(self.table, self.formula))
        views = {
            "Table": self._sheet,
            "Histograms": self.histograms,
            "Pairs": self.matrix,
            "Parallel": self.parallel,
            "Findings": self.findings,
        }
        super().__init__(study, Panel("Outputs and inputs", "Fit", self.roles), views)
        self.exclude, self.export = button("Exclude"), button("Export…")
        self.toolbar.addWidget(self.exclude)
        self.toolbar.addWidget(self.export)
        self.inspector = Worker(self)  # its own, so that it never displaces a fit
        self._found: list[Finding] = []
        self._inspected: tuple[Table, Roles] | None = None
        self._axes: dict[str, Axis] = {}

        self.panel.button.clicked.connect(self.fit_requested)
        self.roles.edited.connect(self._on_roles)
        self.roles.itemSelectionChanged.connect(self.schedule)
        self.table.typed.connect(self._on_typed)
        self.table.selectionModel().selectionChanged.connect(self._on_cells_selected)
        for plot in (self.histograms, self.matrix, self.parallel):
            plot.selected.connect(self._select)
        self.findings.itemClicked.connect(self._show_finding)
        self.findings.itemActivated.connect(self._show_finding)
        self.exclude.clicked.connect(self._exclude)
        self.export.clicked.connect(self._export)
        self.inspector.failed.connect(study.worker.failed)

    def takes(self, pasted: str) -> bool:
        return self.table.takes(pasted)

    def _on_roles(self, roles: Roles) -> None:
        self.study.edit("model", self.study.options("model").with_roles(roles), "change the roles")

    def _on_typed(self, row: int, name: str, text: str) -> None:
        def change(_: Project) -> None:
            typed_value(text, self.study.result("table").frame[name])
            edits = self.study.options("table")
            others = (each for each in edits.cells if each[:2] != (row + 1, name))
            self.study.put(
                "table",
                edits.model_copy(update={"cells": (*others, CellEdit(row + 1, name, text))}),
            )

        self.study.attempt(f"edit {name} in row {row + 1}", change)

    def _on_cells_selected(self) -> None:
        rows, columns = self.table.selected_cells()
        self.study.select(rows)
        if len(columns) == 1:
            self.formula.recall(self.table.frame.columns[columns[0]])
        self.schedule()

    def _select(self, runs: ArrayLike) -> None:
        with QSignalBlocker(self.table.selectionModel()):
            self.table.clearSelection()
        self.study.select(runs)
        self.schedule()

    def _exclude(self) -> None:
        """Or include the selected runs again, if they are all excluded."""
        study, selected = self.study, self.study.selected
        included = study.result("table").included.copy()
        included[selected] = not included[selected].any()
        rows = tuple((np.flatnonzero(~included) + 1).tolist())
        study.edit(
            "table",
            study.options("table").model_copy(update={"exclude": rows}),
            self.exclude.text().lower(),
        )

    def _export(self) -> None:
        if path := files.ask_to_save(self, "Export the runs", "runs.csv", files.WRITTEN):
            table = self.study.result("table")
            self.study.errands.start("Writing", lambda _: write_table(table.kept, path))

    def _show_finding(self, item: QListWidgetItem) -> None:
        if not self._found:
            return
        finding = self._found[self.findings.row(item)]
        self._select(finding.rows)
        self.roles.select_columns(finding.columns)
        self.turn_to(
            {"tied": self.matrix, "skewed": self.histograms}.get(finding.kind, self._sheet)
        )
        if finding.columns:
            self.table.reveal(finding.columns[0])

    def _inspect(self, table: Table, roles: Roles) -> None:
        def show(found: list[Finding]) -> None:
            self._found = found
            self.findings.clear()
            self.findings.addItems([each.text for each in found] or ["Nothing stands out."])
            self.tabs.setTabText(4, f"Findings ({len(found)})" if found else "Findings")
            self.schedule()

        if not (self._inspected and self._inspected[0] is table and self._inspected[1] == roles):
            self._inspected, self._axes = (table, roles), {}
            inputs, outputs, levels = roles.inputs, roles.outputs, roles.categorical
            self.inspector.start(
                "", lambda handle: look_over(table, inputs, outputs, levels, handle), show
            )

    def refresh(self) -> None:
        study = self.study
        table, selected = study.result("table"), study.selected
        roles = study.options("model").roles(table, study.attached("model", "study"))
        self.roles.show_roles(table, roles)
        self._inspect(table, roles)
        headline = about_roles(roles)
        if isinstance(plot := self.view, LinkedPlot):
            self._draw(plot, table, roles)
            headline += " Drag in the plot to select runs; select names at the right to plot those."
        elif self.view is self._sheet:
            edited = {(each.row - 1, each.column) for each in study.options("table").cells}
            self.table.show_runs(table, study.labels(table.names), edited, selected)
            self.table.tint(dict.fromkeys(roles.outputs, theme.BLUE))
            if len(selected) and not self.table.selectionModel().hasSelection():
                self.table.reveal_row(int(selected[0]))

        faults = [each.text for each in self._found if each.kind == "text"]
        notices = [*faults, *roles.notices, *misplaced(table, roles.inputs, roles.outputs)]
        title = f"{wording.count(len(table.frame), 'run')} in {study.name('table')}"
        self.tell(
            title + f", {len(table.excluded):,} excluded" * bool(table.excluded), headline, notices
        )
        verb = "Include" if len(selected) and not table.included[selected].any() else "Exclude"
        self.exclude.setText(f"{verb} {wording.count(len(selected), 'run')}")
        self.exclude.setVisible(len(selected) > 0)
        self.panel.button.setEnabled(bool(roles.outputs and roles.inputs))
        self.next_button.setVisible(study.status("model") != "empty")

    def _draw(self, plot: LinkedPlot, table: Table, roles: Roles) -> None:
        names = self.roles.selected_columns()[: plot.most_columns]
        if len(names) < (1 if plot is self.histograms else 2):
            outputs = roles.outputs[: plot.most_columns // 3]
            inputs = roles.inputs[: plot.most_columns - len(outputs)]
            names = [*inputs, *roles.outputs[: plot.most_columns - len(inputs)]]
        for name in names:
            if name not in self._axes:
                self._axes[name] = Axis.of(self.study.labelled(name), table.frame[name])
        plot.draw([self._axes[name] for name in names], table.included, self.study.selected)
