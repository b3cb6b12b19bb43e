"""The part of a project that the window shows: one model, its table, and what follows from it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from surrolab.core.errors import InputError
from surrolab.core.inputs.space import read_space
from surrolab.core.project.project import Project, Status
from surrolab.core.project.steps import KINDS, FitStep, StepOptions
from surrolab.core.runs.reader import read_table
from surrolab.core.runs.table import Table
from surrolab.desktop_app.worker import Worker

MAIN_JOB = ("validation", "sensitivity", "parameters")


class Study(QObject):
    """Steps are named by their kind. One that the project lacks is added when first needed."""

    changed = Signal()
    started = Signal(str)  # the kind of step
    finished = Signal(str)

    def __init__(self, project: Project, worker: Worker, undo: QUndoStack) -> None:
        super().__init__()
        self.project, self.worker, self._undo = project, worker, undo
        model = project.latest("model")
        if model is None:
            raise InputError(f"{project.path} holds no table to model.")
        self.model = model.id
        self.running: str | None = None
        self.selected: int | None = None  # the run that is lit in the plots and the table
        worker.busy_changed.connect(self._on_busy_changed)

    @staticmethod
    def begin(project: Project, source: str, table: Table, outputs: tuple[str, ...]) -> None:
        with project.transaction():
            project.add(FitStep(outputs=outputs), {"table": project.add_file(source, table)})

    def show_model(self, id: int) -> None:
        self.worker.stop()
        self.model, self.selected = id, None
        self.changed.emit()

    def select(self, run: int) -> None:
        self.selected = run if run >= 0 else None

    def _id(self, kind: str) -> int | None:
        if kind == "model":
            return self.model
        step = self.project.latest(kind, model=self.model)
        return step.id if step else None

    def _made(self, kind: str) -> int:
        if id := self._id(kind):
            return id
        reads = {"model": self.model, **self._reads(kind)}
        if kind == "sensitivity":
            reads["validation"] = self._made("validation")
        return self.project.add(KINDS[kind](), reads)

    def _reads(self, kind: str) -> dict[str, int]:
        if id := self._id(kind):
            return self.project.steps[id].reads
        study = self._reads("model").get("study")
        return {"study": study} if study and kind == "sensitivity" else {}

    def options(self, kind: str) -> Any:
        id = self._id(kind)
        return self.project.options(id) if id else KINDS[kind]()

    def result(self, kind: str) -> Any:
        id = self._id(kind)
        return self.project.result(id) if id else None

    def status(self, kind: str) -> Status:
        id = self._id(kind)
        return self.project.status(id) if id else "empty"

    def attached(self, kind: str, role: str) -> Any:
        """The table or the study file that a step reads, if any."""
        id = self._reads(kind).get(role)
        return self.project.result(id) if id else None

    def source(self, kind: str, role: str) -> str:
        """The name of the file that it came from."""
        id = self._reads(kind).get(role)
        return self.project.options(id).source if id else ""

    def labelled(self, column: str) -> str:
        """A column's name, with its unit where the table or the study gives one."""
        unit = self.attached("model", "table").units.get(column)
        if not unit and (study := self.attached("sensitivity", "study")) and column in study.inputs:
            unit = study.inputs[column].unit
        return f"{column} ({unit})" if unit else column

    def edit(self, kind: str, options: StepOptions, text: str) -> None:
        if options != self.options(kind):
            self._change(text, kind, options, {})

    def attach(self, kind: str, role: str, source: str, content: Any) -> None:
        """Let a step read a table or a study file, and compute it again if it can be."""
        reads = {role: self.project.add_file(source, content)}
        self._change(f"use {Path(source).name}", kind, self.options(kind), reads)
        if self.options("model").outputs:
            self.update(kind)

    def attach_file(self, kind: str, role: str, path: Path) -> None:
        def read(_: object) -> Any:
            return read_space(path) if role == "study" else Table.of(read_table(path))

        self.worker.start(
            "Reading", read, lambda content: self.attach(kind, role, path.name, content)
        )

    def detach(self, kind: str, role: str) -> None:
        self._change(
            f"stop using {self.source(kind, role)}", kind, self.options(kind), {role: None}
        )

    def _change(
        self, text: str, kind: str, options: StepOptions, reads: Mapping[str, int | None]
    ) -> None:
        id = self._made(kind)
        old_reads = self.project.steps[id].reads
        new_reads = {role: read for role, read in {**old_reads, **reads}.items() if read}

        def setter(options: StepOptions, reads: dict[str, int]) -> Callable[[], None]:
            def apply() -> None:
                try:
                    self.project.edit(id, options, reads)
                except InputError as error:
                    self.worker.failed.emit(error)
                self.changed.emit()

            return apply

        before = setter(self.project.options(id), old_reads)
        self._undo.push(_Command(text, setter(options, new_reads), before))

    def update(self, *kinds: str) -> None:
        """Compute these steps, and those that they read, unless they are up to date."""
        self._run(self.project.outdated(*map(self._made, kinds)))

    def _run(self, ids: list[int]) -> None:
        if not ids:
            return
        task, kind = self.project.task(ids[0]), self.project.steps[ids[0]].kind

        def keep(result: Any) -> None:
            self.project.keep(task.step, task.origin, result)
            self.running = None
            self._run(ids[1:])
            self.finished.emit(kind)
            self.changed.emit()

        self.worker.start("Working", task.run, keep)
        self.running = kind
        self.started.emit(kind)
        self.changed.emit()

    def _on_busy_changed(self, _busy: bool) -> None:
        if self.running:  # it was stopped or replaced, or it failed
            self.running = None
            self.changed.emit()


class _Command(QUndoCommand):
    def __init__(self, text: str, do: Callable[[], None], revert: Callable[[], None]) -> None:
        super().__init__(text.replace("&", "&&"))
        self._do, self._revert = do, revert

    def redo(self) -> None:
        self._do()

    def undo(self) -> None:
        self._revert()
