"""A table on its way in: how it was read, and what its columns are."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.project.fit_step import FitStep, Roles
from surrolab.core.runs.joining import join
from surrolab.core.runs.reading import read
from surrolab.core.runs.reading.options import Reading, ReadOptions
from surrolab.core.runs.roles import misplaced
from surrolab.core.runs.table import Table
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import Page
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, column, holding
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.roles import RoleList, about_roles
from surrolab.desktop_app.widgets.table import TableView
from surrolab.desktop_app.worker import Worker


class Arrival(NamedTuple):
    name: str
    table: Table
    fit: FitStep
    into_this_project: bool
    then_fit: bool


class ImportPage(Page):
    cancelled = Signal()

    def __init__(self, worker: Worker) -> None:
        self.roles, self.table = RoleList(), TableView("Preview", numbered=True, digits=6)
        self.same_project = QCheckBox("Add to the open project")
        content = holding(column(self.roles, self.same_project))
        super().__init__(
            Panel("Outputs and inputs", "Fit", content, "How it is read"), {"": self.table}
        )
        self._worker = worker
        self.form = self.panel.add_form(ReadOptions(), folded=True)
        self.second_file = button("Add the outputs from another file…", "link")
        self.toolbar.insertWidget(0, self.second_file)
        self.outputs.setAccessibleName("Sheet")
        self.cancel, self.just_import = button("Cancel"), button("Import")
        self.panel.footer.insertWidget(0, self.cancel)
        self.panel.footer.insertWidget(1, self.just_import)

        self.form.edited.connect(self._read)
        self.outputs.textActivated.connect(
            lambda sheet: self._read(self._options.model_copy(update={"sheet": sheet}))
        )
        self.roles.edited.connect(self._on_roles)
        self.second_file.clicked.connect(self._add_results)
        self.cancel.clicked.connect(self.cancelled)
        self.just_import.clicked.connect(lambda: self._accept(then_fit=False))
        self.panel.button.clicked.connect(lambda: self._accept(then_fit=True))

    def begin(
        self,
        source: Path | str,
        accept: Callable[[Arrival], None],
        *,
        as_runs: bool,
        has_project: bool,
    ) -> None:
        """`source` is a file or pasted text. A table that is not `as_runs` has no roles to set."""
        self._source, self._take, self._as_runs = source, accept, as_runs
        self._results: Path | None = None
        self._added: list[str] = []
        self._table: Table | None = None
        self._reading: Reading | None = None
        self._problem, self._fit = "", FitStep()
        for part in (self.roles, self.second_file, self.panel.button):
            part.setVisible(as_runs)
        self.same_project.setVisible(as_runs and has_project)
        self.same_project.setChecked(has_project)
        self.panel.expert.setChecked(not as_runs)
        self._read(ReadOptions())

    @property
    def _name(self) -> str:
        return self._source.name if isinstance(self._source, Path) else "pasted table"

    def _read(self, options: ReadOptions) -> None:
        self._options, self._table, self._problem = options, None, ""
        self.form.show(options)
        source, results = self._source, self._results

        def work(_: object) -> tuple[Reading, Table, list[str]] | InputError:
            try:
                reading = read(source, options)
                frame, added = (
                    join(reading.frame, read(results).frame) if results else (reading.frame, [])
                )
            except InputError as error:
                return error
            return reading, Table.of(frame), added

        self._worker.start("Reading", work, self._on_read)
        self.schedule()

    def _on_read(self, outcome: tuple[Reading, Table, list[str]] | InputError) -> None:
        if isinstance(outcome, InputError) and self._results:  # the first file still stands
            self._results = None
            self._read(self._options)
            self._worker.failed.emit(outcome)
        elif isinstance(outcome, InputError):
            self._problem = str(outcome)
            self.panel.expert.setChecked(True)
        else:
            before = self._reading and self._reading.frame.columns.to_list()
            self._reading, self._table, added = outcome
            if before != self._reading.frame.columns.to_list():
                self._fit = FitStep()
            for name in {*self._added} - {*added}:
                self._fit = self._fit.without(name)
            if added and added != self._added:
                fit = self._fit.model_copy(update={"outputs": (*self._fit.outputs, *added)})
                self._fit = fit.with_results(self._table, added)
            self._added = added
        self.schedule()

    def _add_results(self) -> None:
        if path := files.ask_to_open(self, "The outputs of these runs", files.TABLES):
            self._results = path
            self._read(self._options)

    def _on_roles(self, roles: Roles) -> None:
        self._fit = self._fit.with_roles(roles)
        self.schedule()

    def _accept(self, *, then_fit: bool) -> None:
        if self.panel.commit() and self._table:
            fit = self._fit.with_roles(self._fit.roles(self._table, None))
            self._take(
                Arrival(self._name, self._table, fit, self.same_project.isChecked(), then_fit)
            )

    def refresh(self) -> None:
        table, reading = self._table, self._reading
        for part in (self.roles, self.just_import, self.second_file, self.panel.button):
            part.setEnabled(table is not None)
        self.offer_outputs(reading.sheets if reading else [])
        if table is None or reading is None:
            title = f"{self._name} cannot be read yet" if self._problem else f"Reading {self._name}"
            self.tell(title, self._problem, shows=False)
            return

        roles = self._fit.roles(table, None)
        self.roles.show_roles(table, roles)
        self.table.show_frame(
            table.frame, {name: f"{name} ({unit})" for name, unit in table.units.items()}
        )
        self.table.tint(dict.fromkeys(roles.outputs, theme.BLUE))
        self.form.hint(reading.detected)
        self.outputs.setCurrentText(reading.detected.get("sheet", ""))
        self.panel.button.setEnabled(bool(roles.outputs and roles.inputs))
        sentences = [
            about_roles(roles) * self._as_runs,
            f"Read with {reading.summary}." * bool(reading.detected),
        ]
        about_columns = [*roles.notices, *misplaced(table, roles.inputs, roles.outputs)]
        size = wording.count(len(table.frame), "run" if self._as_runs else "row")
        title = f"{size} from {self._name}"
        self.tell(
            title,
            "\n".join(filter(None, sentences)),
            [*reading.notices, *about_columns * self._as_runs],
        )
