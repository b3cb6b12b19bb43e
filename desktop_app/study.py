"""The part of a project that the window shows: inputs, a design, runs, a model, its analyses."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.project.graph import Status
from surrolab.core.project.project import Project, Rows, Task
from surrolab.core.project.step_options import StepOptions
from surrolab.core.project.steps import KINDS
from surrolab.core.project.units import unit_of
from surrolab.core.runs.quantities import Quantity
from surrolab.core.runs.table import Table
from surrolab.desktop_app.worker import Worker

MAIN_JOB = ("validation", "suspects", "sensitivity", "parameters")

# The kind of step that each belongs to, which is also the role that it reads it in.
_PARENTS = {"inputs": None, "simulator": None, "design": "inputs", "table": None, "model": "table"}


class Study(QObject):
    """Steps are named by their kind. One that the project lacks is added when first needed."""

    changed = Signal()
    edited = Signal(object, object)  # the options of a step, before and after
    requested = Signal()
    started = Signal(str)  # the kind of step
    finished = Signal(str)
    failed = Signal(str)
    file_wanted = Signal(str, str, Path)  # for this kind of step to read, in this role

    def __init__(
        self, project: Project, worker: Worker, errands: Worker, runs: Worker, undo: QUndoStack
    ) -> None:
        """`worker` computes, `errands` reads and writes files, and `runs` drives the simulator."""
        super().__init__()
        self.project, self.worker, self.errands, self._undo = project, worker, errands, undo
        self.runs = runs
        if not (project.latest("table") or project.latest("inputs")):
            raise InputError(f"{project.path} holds no table and no inputs.")
        self._chosen: dict[str, int] = {}
        self._selection = 0, np.empty(0, dtype=np.intp)
        self._queue: list[int] = []  # the steps to compute, from the one under way
        self._task: Task | None = None
        self._aside = Worker(self)  # for what need not wait in the queue
        self._aside.failed.connect(worker.failed)
        worker.busy_changed.connect(self._on_busy_changed)

    def close(self) -> None:
        self.runs.close()
        self._aside.close()
        self.project.close()
        self.deleteLater()

    # What is shown

    def id(self, kind: str) -> int | None:
        """The step that the user chose, if it still belongs, and else the newest that does."""
        role, steps = _PARENTS.get(kind, "model"), self.project.steps
        reads = {role: self.id(role) or 0} if role else {}
        if (step := steps.get(self._chosen.get(kind, 0))) and reads.items() <= step.reads.items():
            return step.id
        if kind != "table":
            return step.id if (step := self.project.latest(kind, **reads)) else None
        if model := self.project.latest("model"):
            return model.reads["table"]
        candidates = {step.reads.get("candidates") for step in steps.values()}
        tables = (id for id, step in steps.items() if step.kind == kind and id not in candidates)
        return max(tables, default=None)

    @property
    def has_runs(self) -> bool:
        return self.id("table") is not None

    def show(self, id: int) -> None:
        step = self.project.steps[id]
        self._chosen[step.kind] = id
        if step.parent:
            self.show(step.parent)
        else:
            self.changed.emit()

    @property
    def selected(self) -> np.ndarray:
        """The runs that are lit in the plots and the table."""
        table, runs = self._selection
        return runs if table == self.id("table") else runs[:0]

    def select(self, runs: ArrayLike) -> None:
        self._selection = self.id("table") or 0, np.asarray(runs, dtype=np.intp)

    def options(self, kind: str) -> Any:
        step = self.id(kind)
        return self.project.options(step) if step else KINDS[kind]()

    def result(self, kind: str) -> Any:
        step = self.id(kind)
        return self.project.result(step) if step else None

    def status(self, kind: str) -> Status:
        step = self.id(kind)
        return self.project.status(step) if step else "empty"

    def is_current(self, kind: str) -> bool:
        """Whether its result is that of the model shown, even if both are out of date."""
        step = self.id(kind)
        return bool(step and self.project.follows_from_its_reads(step))

    def name(self, kind: str) -> str:
        step = self.id(kind)
        return self.project.steps[step].name if step else ""

    def _reads(self, kind: str) -> dict[str, int]:
        if step := self.id(kind):
            return self.project.steps[step].reads
        earlier = {
            "sensitivity": "model",
            "propagation": "sensitivity",
            "suggestion": "sensitivity",
        }.get(kind)
        study = self._reads(earlier).get("study") if earlier else None
        return {"study": study} if study else {}

    def attached(self, kind: str, role: str) -> Any:
        """The table or the study file that a step reads, if any."""
        step = self._reads(kind).get(role)
        return self.project.result(step) if step else None

    def source(self, kind: str, role: str) -> str:
        """Its name."""
        step = self._reads(kind).get(role)
        return self.project.steps[step].name if step else ""

    def labelled(self, column: str) -> str:
        """A column's name, with its unit where the table or the study gives one."""
        return self.labels([column])[column]

    def labels(self, columns: Iterable[str]) -> dict[str, str]:
        known = self.result("table"), self.attached("sensitivity", "study"), self.result("model")
        return {name: wording.with_unit(name, unit_of(name, *known)) for name in columns}

    def field(self, name: str) -> Quantity | None:
        """The model's curve or map of that name."""
        model = self.result("model")
        return next((e for e in model.runs.fields if e.name == name), None) if model else None

    # Edits

    @contextmanager
    def changing(self, text: str) -> Iterator[Project]:
        """What is done to the project inside is one step of undo."""
        try:
            with self.project.recording() as undo:
                yield self.project
            if undo:
                self._undo.push(_Command(text, undo, self._restore))
        finally:
            self.changed.emit()

    def attempt(self, text: str, change: Callable[[Project], object]) -> bool:
        """A change whose failure is for the window to report."""
        try:
            with self.changing(text) as project:
                change(project)
        except InputError as error:
            self.worker.failed.emit(error)
            return False
        return True

    def _restore(self, rows: Rows) -> Rows | None:
        try:
            with self.project.recording() as inverse:
                self.project.restore(rows)
            restored = (step for step in rows.values() if step and step.kind in ("table", "model"))
            if len(rows) == 1 and (step := next(restored, None)):  # so that the user sees it happen
                self.show(step.id)
        except InputError as error:
            # After the undo stack has moved, which clears the window of old errors.
            QTimer.singleShot(0, self, partial(self.worker.failed.emit, error))
            return None
        finally:
            self.changed.emit()
        return inverse

    def catch_up(self) -> None:
        before = self.project.steps
        with suppress(InputError):  # an edit will say what is wrong
            self.project.reload()
        if self.project.steps != before:
            self.changed.emit()

    def made(self, kind: str) -> int:
        if step := self.id(kind):
            return step
        role = _PARENTS.get(kind, "model")
        reads = {role: self.made(role), **self._reads(kind)} if role else {}
        if kind in ("sensitivity", "propagation", "comparison"):
            reads["validation"] = self.made("validation")
        return self.project.add(KINDS[kind](), reads)

    def put(self, kind: str, options: StepOptions, **reads: int | None) -> None:
        """Inside `changing`. A role that is given None is no longer read."""
        step = self.made(kind)
        before = self.project.steps[step].reads
        every = before | reads
        self.edited.emit(self.project.options(step), options)
        self.project.edit(step, options, {role: read for role, read in every.items() if read})
        self._discard(before[role] for role in reads.keys() & before.keys() - {"existing"})

    def _discard(self, attachments: Iterable[int]) -> None:
        """Those that nothing reads any more. A design's existing runs are never among them."""
        in_use = {read for step in self.project.steps.values() for read in step.reads.values()}
        for each in set(attachments) - in_use:
            if self.project.steps[each].kind != "inputs":  # which have a page of their own
                self.project.delete(each)

    def edit(self, kind: str, options: StepOptions, text: str) -> None:
        with suppress(InputError):  # made outside the undo, which would take its results along
            self.made(kind)
        self.attempt(text, lambda _: self.put(kind, options))

    def attach(self, kind: str, role: str, source: str, content: Table | Space | int) -> None:
        """Let a step read a table, a study file or another step. An analysis is computed again."""

        def change(project: Project) -> None:
            read = content if isinstance(content, int) else project.add_file(source, content)
            self.put(kind, self.options(kind), **{role: read})

        if is_analysis := kind not in _PARENTS:
            self.show(self.made("model"))  # or the new table might be taken for the runs
        self.made(kind)
        if self.attempt(f"use {source}", change) and is_analysis and self.options("model").outputs:
            self.update(kind)

    def detach(self, kind: str, role: str) -> None:
        def change(project: Project) -> None:
            if role == "cases":  # it cannot do without them
                cases = self._reads(kind)[role]
                project.delete(self.made(kind))
                self._discard([cases])
            else:
                self.put(kind, self.options(kind), **{role: None})

        self.attempt(f"stop using {self.source(kind, role)}", change)

    # Computing

    def update(self, *kinds: str) -> None:
        """Compute these steps, and those that they read, unless they are up to date."""
        try:
            self._request(list(map(self.made, kinds)))
        except InputError as error:
            self.worker.failed.emit(error)

    def update_all(self) -> None:
        self._request(self.project.stale())

    def _request(self, ids: list[int]) -> None:
        """They join those that are waiting. The one under way goes on if it is still wanted."""
        self.requested.emit()
        if self._can_overtake(ids):
            task = self.project.task(ids[0])
            self._aside.start("Predicting", task.run, partial(self._keep_beside, task))
            return
        waiting = (id for id in self._queue if id in self.project.steps)
        self._queue = self.project.outdated(*waiting, *ids)
        is_under_way = self._task and self._queue[:1] == [self._task.step]
        if not (
            self._task
            and is_under_way
            and self.project.task(self._task.step).origin == self._task.origin
        ):
            self._run_next()

    def _can_overtake(self, ids: list[int]) -> bool:
        """A model is ready to use as soon as it is fitted: a prediction waits for no analysis."""
        is_ready = ids == [self.id("prediction")] == self.project.outdated(*ids)
        return is_ready and bool(self._task) and ids[0] not in self._queue

    def _keep_beside(self, task: Task, result: Any) -> None:
        self.project.keep(task.step, task.origin, result)
        self.changed.emit()

    def settle(self, kind: str, result: Any) -> None:
        """Keep what a page has itself computed from the step's present options."""
        if (step := self.id(kind)) and self.status(kind) != "fresh":
            self._keep_beside(self.project.task(step), result)

    def is_waiting(self, kind: str) -> bool:
        """Whether it is being computed, or is to be."""
        return self.id(kind) in self._queue

    def _run_next(self) -> None:
        steps = self.project.steps

        def can_run(id: int) -> bool:
            """An edit, an undo or a failure may have come since it was asked for."""
            return id in steps and self.project.outdated(id) == [id]

        self._queue = list(dropwhile(lambda id: not can_run(id), self._queue))
        if not self._queue:
            self.worker.stop()
            return
        task = self._task = self.project.task(self._queue[0])
        self.worker.start("Working", partial(_outcome, task), partial(self._keep, task))
        if self.running:
            self.started.emit(self.running)
        self.changed.emit()

    def _keep(self, task: Task, result: Any) -> None:
        kind = self.running
        if not isinstance(result, InputError):
            self.project.keep(task.step, task.origin, result)
        elif step := self.project.steps.get(task.step):  # the steps that do not need it go on
            self.worker.failed.emit(result if kind else InputError(f"{step.name}: {result}"))
        self._task, self._queue = None, self._queue[1:]
        self._run_next()
        (self.failed if isinstance(result, InputError) else self.finished).emit(kind or "")
        self.changed.emit()

    @property
    def running(self) -> str | None:
        """The kind of the step that is being computed, if it is one of those shown."""
        step = self.project.steps.get(self._task.step) if self._task else None
        return step.kind if step and step.id == self.id(step.kind) else None

    def _on_busy_changed(self, busy: bool) -> None:
        if self._task and not busy:  # it was stopped, or it failed
            self._task, self._queue = None, []
            self.changed.emit()


def _outcome(task: Task, handle: Handle) -> Any:
    try:
        return task.run(handle)
    except InputError as error:
        return error


class _Command(QUndoCommand):
    """Undoing and redoing are the same: put back some steps, and keep those that they replace."""

    def __init__(self, text: str, rows: Rows, restore: Callable[[Rows], Rows | None]) -> None:
        super().__init__(text.replace("&", "&&"))
        self._rows, self._restore, self._is_done = rows, restore, True

    def redo(self) -> None:
        if not self._is_done:
            self.undo()

    def undo(self) -> None:
        if (replaced := self._restore(self._rows)) is None:
            self.setObsolete(True)
        else:
            self._rows, self._is_done = replaced, not self._is_done
