"""The inputs of the simulator, and the rules that tie them."""

from collections.abc import Collection
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.draft import Draft, DraftError
from surrolab.core.inputs.given import suggested_by
from surrolab.core.inputs.preview import Density, Preview, preview
from surrolab.core.inputs.spelling import (
    KINDS,
    RULES,
    InputRow,
    RuleRow,
    how_to_give,
    listed_inputs,
)
from surrolab.core.inputs.study_file import write_study
from surrolab.core.project.project import Project
from surrolab.core.project.steps import InputsStep, SimulatorStep
from surrolab.core.runs import columns
from surrolab.core.runs.given import MOST_INPUTS
from surrolab.core.runs.table import Table
from surrolab.core.simulator.study_file import sections
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.density import DensityCells, DensityPlot
from surrolab.desktop_app.plots.field import FieldPlot
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, column, finish_typing, holding, label
from surrolab.desktop_app.widgets.grid import Grid, Look
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.worker import Worker

_EXAMPLES = {
    "constraint": "a + b <= 1",
    "mixture": "a, b, c: shares that sum to 1",
    "correlation": "a, b, 0.5: Spearman's",
    "field": "k, cells = 40 x 20, size = 600 x 300, length = 200",
}
_ABOUT_INPUTS = (
    "An input needs a name, and most need only Low and High.\n\nUnder Law, choose another law, "
    "levels for a category, or a formula."
)
_ABOUT_RULES = (
    "A constraint is a formula that compares, as in a + b <= 1, or not (soil == 'clay' and a > 2)."
    "\n\nA mixture lists shares that sum to 1.\n\nA correlation gives two inputs and their rank "
    "correlation.\n\nA field makes an input vary at random over a grid. It may also have a "
    "kernel, and the share of its variance to keep."
)


class InputsPage(StudyPage):
    kinds = ("inputs",)
    needs_runs = False

    def __init__(self, study: Study) -> None:
        headings = ("Input", "Law", "Low", "High", "Parameters", "Unit", "Density")
        self.inputs = Grid("Inputs", InputRow(), headings, {1: KINDS})
        self.inputs.size_columns((140, 100, 72, 72, 0, 70, 110))
        self.inputs.setItemDelegateForColumn(6, DensityCells(self.inputs, self._density))
        self.inputs.look = self._look_of_input
        self.rules = Grid("Rules", RuleRow(), ("Rule", "Definition", "Achieved"), {0: RULES})
        self.rules.size_columns((140, 0, 110))
        self.rules.look = self._look_of_rule
        grids = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        for grid in (self.inputs, self.rules):
            grids.addWidget(grid)
        grids.setSizes([2000, 1000])

        self.plot, self.help = DensityPlot(), label(style="quiet", wrap=True)
        self.field, self.another = FieldPlot("One draw of it."), button("Draw another", "link")
        self._draw = 0
        for plot in (self.plot, self.field):
            plot.setFixedHeight(210)
        panel = Panel(
            "The selected row",
            "Next: choose the runs",
            holding(column(self.plot, self.field, self.another, self.help, None)),
        )
        super().__init__(study, panel, {"": grids})
        self.from_runs, self.remove = button("Take from the runs"), button("Remove")
        self.import_, self.export = button("Import…"), button("Export…")
        self.import_.setToolTip("A study file, or a table whose columns are the inputs")
        for each in (self.remove, self.from_runs, self.import_, self.export):
            self.toolbar.addWidget(each)
        self._checker = Worker(self)  # its own, so that it never displaces a design
        self._checking: Draft | None = None
        self._preview: Preview | None = None
        self._active = self.inputs

        for name, grid in (("inputs", self.inputs), ("rules", self.rules)):
            grid.edited.connect(partial(self._on_edited, name))
            grid.selectionModel().selectionChanged.connect(partial(self._on_selected, grid))
        self.remove.clicked.connect(lambda: self._active.remove_selected())
        self.from_runs.clicked.connect(self._take_from_runs)
        self.import_.clicked.connect(self._import)
        self.another.clicked.connect(self._draw_another)
        self.export.clicked.connect(self._export)
        self.panel.button.clicked.connect(self.next_button.clicked)
        self._checker.failed.connect(study.worker.failed)

    def takes(self, pasted: str) -> bool:
        lines = [line.split("\t") for line in pasted.splitlines() if line.strip()]
        at_a_name = self._active is self.inputs and self.inputs.currentIndex().column() <= 0
        if lines and at_a_name and (rows := listed_inputs(lines)):
            self._replace(self.study.options("inputs").with_inputs(rows), "paste inputs")
        else:
            self._active.paste(pasted)
        return True

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self.inputs.rows:
            self.inputs.setCurrentIndex(self.inputs.model().index(0, 0))
            QTimer.singleShot(0, self, self.inputs.setFocus)

    def wanted_table(self) -> tuple[str, str]:
        return "inputs", "columns"

    def receive(self, kind: str, role: str, source: str, content: Any) -> None:
        """A study file takes the place of what is here, and a table's rows or columns join it."""
        if isinstance(content, tuple):
            self.study.attempt(f"import {source}", partial(self._take_study, *content))
        elif rows := listed_inputs([content.names, *_as_text(content.frame.head(MOST_INPUTS + 1))]):
            self._replace(self.study.options("inputs").with_inputs(rows), f"import {source}")
        else:
            self._add_columns(content, None, f"import {source}")

    def _take_study(self, inputs: InputsStep, simulator: SimulatorStep, project: Project) -> None:
        self.study.put("inputs", inputs)
        if simulator.is_described and simulator != self.study.options("simulator"):
            self.study.show(project.add(simulator, name="simulator"))

    def _take_from_runs(self) -> None:
        table = self.study.result("table")
        roles = self.study.options("model").roles(table, None)
        self._add_columns(table, roles.inputs, "take the inputs from the runs", roles.categorical)

    def _add_columns(
        self, table: Table, names: list[str] | None, text: str, categorical: Collection[str] = ()
    ) -> None:
        self.study.errands.start(
            "Reading",
            lambda _: Draft.of_columns(suggested_by(table, names, categorical)[0]),
            lambda new: self._replace(self.study.options("inputs").with_inputs(new.inputs), text),
        )

    def _replace(self, draft: InputsStep, text: str) -> None:
        self.study.edit("inputs", draft, text)

    def _on_edited(self, name: str, rows: tuple[Any, ...]) -> None:
        draft = self.study.options("inputs")
        draft = draft.edited(rows) if name == "inputs" else draft.model_copy(update={name: rows})
        self._replace(draft, f"edit the {name}")

    def _on_selected(self, grid: Grid, *_: object) -> None:
        if grid.selectionModel().hasSelection():
            self._active = grid
            (self.rules if grid is self.inputs else self.inputs).clearSelection()
        self.schedule()

    def _import(self) -> None:
        if path := files.ask_to_open(self, "Import the inputs", files.INPUTS):
            role = "study" if path.suffix.lower() == ".toml" else "columns"
            self.study.file_wanted.emit("inputs", role, path)

    def _export(self) -> None:
        finish_typing()
        draft, simulator = map(self.study.options, ("inputs", "simulator"))
        if path := files.ask_to_save(self, "Export the study", "study.toml", files.STUDIES):
            self.study.errands.start(
                "Writing", lambda _: write_study(draft.space(), sections(simulator, path), path)
            )

    def _check(self, draft: Draft) -> None:
        if draft != self._checking:
            self._checking = draft
            self._checker.start("", lambda _: preview(draft), self._on_checked)

    def _on_checked(self, found: Preview) -> None:
        self._preview = found
        if found.space and found.draft == self.study.options("inputs"):
            self.study.settle("inputs", found.space)
        self.schedule()

    def _density(self, row: int) -> Density | None:
        found = self._preview
        is_current = found and found.draft.inputs[row : row + 1] == self.inputs.rows[row : row + 1]
        return found.densities.get(row) if found and is_current else None

    @property
    def _problems(self) -> list[InputError]:
        found = self._preview
        return found.problems if found and found.draft == self._checking else []

    def _problem_at(self, grid: str, row: int, field: str) -> str:
        placed = (each for each in self._problems if isinstance(each, DraftError))
        return next((str(each) for each in placed if each.is_at(grid, row, field)), "")

    def _look_of_input(self, row: int, column: int) -> Look:
        if column >= len(InputRow._fields):
            return Look()
        if row == len(self.inputs.rows):
            return Look("Add an input…" * (column == 0))
        each, field = self.inputs.rows[row], InputRow._fields[column]
        is_used = each.uses(field)
        hint = how_to_give(each.law)[0] if field == "parameters" and is_used else ""
        return Look(hint, is_used, self._problem_at("inputs", row, field) * is_used)

    def _look_of_rule(self, row: int, column: int) -> Look:
        rules, found = self.rules.rows, self._preview
        if row == len(rules):
            return Look(("constraint", "Add a rule…", "")[column])
        if column < 2:
            hint = _EXAMPLES.get(rules[row].rule, "")
            return Look(hint, True, self._problem_at("rules", row, RuleRow._fields[column]))
        pairs = [
            at for at, each in enumerate(rules) if each.rule == "correlation" and each.text.strip()
        ]
        is_known = found and found.space and found.draft.rules == rules and row in pairs
        return Look(f"{found.achieved[pairs.index(row)]:.2f}" if found and is_known else "")

    def refresh(self) -> None:
        draft: Draft = self.study.options("inputs")
        self._check(draft)
        self.inputs.show_rows(draft.inputs)
        self.rules.show_rows(draft.rules)
        self._explain(draft)
        self.remove.setVisible(bool(self._active.selected_rows()))
        self.from_runs.setVisible(self.study.has_runs)
        for each in (self.export, self.panel.button):
            each.setEnabled(bool(draft.inputs) and not self._problems)
        if not draft.inputs:
            headline = (
                "Type a row for each, paste cells from a spreadsheet, or import a study file."
            )
            self.tell("Describe the simulator's inputs", headline)
            self.headline.setStyleSheet("")
            return
        title = wording.count(len(draft.inputs), "input")
        if rules := sum(bool(each.text.strip()) for each in draft.rules):
            title += f", tied by {wording.count(rules, 'rule')}"
        headline = "Every design will obey all of this. The densities are those under the rules."
        self.tell(title, str(self._problems[0]) if self._problems else headline)
        self.headline.setStyleSheet(f"color: {theme.RED}" if self._problems else "")

    def _draw_another(self) -> None:
        self._draw += 1
        self.schedule()

    def _preview_field(self, draft: Draft) -> None:
        """That of the selected input or rule, if it has one."""
        found, row = self._preview, max(self._active.currentIndex().row(), 0)
        if self._active is self.rules:
            fields = [
                at for at, e in enumerate(draft.rules) if e.rule == "field" and e.text.strip()
            ]
            names = list(found.space.fields) if found and found.space else []
            name = dict(zip(fields, names, strict=False)).get(row, "")
        else:
            name = draft.inputs[row].name.strip() if row < len(draft.inputs) else ""
        draws = found.fields.get(name) if found and found.draft == draft else None
        for each in (self.field, self.another):
            each.setVisible(draws is not None)
        if draws:
            values = draws.field.values(draws.terms[self._draw % len(draws.terms)]).ravel()
            title = f"One draw, from {wording.count(draws.terms.shape[1], 'term')}"
            self.field.draw(title, draws.places, {name: values}, name)

    def _explain(self, draft: Draft) -> None:
        self._preview_field(draft)
        row = max(self.inputs.currentIndex().row(), 0)
        is_input = self._active is self.inputs and row < len(draft.inputs)
        density = self._density(row) if is_input else None
        self.plot.setVisible(density is not None)
        if not is_input:
            self.help.setText(_ABOUT_RULES if self._active is self.rules else _ABOUT_INPUTS)
            return
        each = draft.inputs[row]
        if density:
            self.plot.draw(
                wording.shortened(each.name, 24) + f" ({each.unit})" * bool(each.unit), density
            )
        now = f"Now: {density.description}.\n\n" if density else ""
        self.help.setText(now + how_to_give(each.law)[1])

    def state(self) -> str:
        return "fresh"  # a fault is told in its own words


def _as_text(frame: pd.DataFrame) -> list[list[str]]:
    return [
        ["" if pd.isna(cell) else columns.label(cell) for cell in row]
        for row in frame.to_numpy(object)
    ]
