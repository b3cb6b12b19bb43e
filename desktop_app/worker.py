"""Runs one computation at a time in a thread, and relays its news in the window's thread."""

import gc
import itertools
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from surrolab.core.errors import Stopped
from surrolab.core.handle import Handle, Progress

_FRAME = 40  # milliseconds between two looks at the news
_LONG_WHILE = 15_000  # looks, between two whole collections in a night of runs
_THREAD_NAME = "surrolab worker"


@dataclass
class _Job:
    work: Callable[[Handle], Any]
    then: Callable[[Any], object]
    progress: Progress | None = None
    snapshots: queue.SimpleQueue[object] = field(default_factory=queue.SimpleQueue)
    result: Any = None
    error: Exception | None = None

    def __post_init__(self) -> None:
        self.handle = Handle(lambda now: setattr(self, "progress", now), self.snapshots.put)
        self.thread = threading.Thread(target=self._run, name=_THREAD_NAME)

    def _run(self) -> None:
        try:
            self.result = self.work(self.handle)
        except Exception as error:
            self.error = error


class Worker(QObject):
    """A job that is stopped or replaced is no longer listened to, so it can overwrite nothing."""

    started = Signal()
    busy_changed = Signal(bool)
    progressed = Signal(object)
    published = Signal(list)
    failed = Signal(Exception)

    def __init__(self, parent: QObject, frame: int = _FRAME, *, is_patient: bool = False) -> None:
        """One that `is_patient` listens to a stopped job until it has wound up."""
        super().__init__(parent)
        self._is_patient, self._looks = is_patient, itertools.count(1)
        self._job: _Job | None = None
        self._threads: list[threading.Thread] = []
        self._timer = QTimer(self, interval=frame)
        self._timer.timeout.connect(self._look)

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def start(
        self,
        activity: str,
        work: Callable[[Handle], Any],
        then: Callable[[Any], object] = lambda _: None,
    ) -> None:
        if self._job:
            self._job.handle.stop()
        self._job = _Job(work, then, Progress(activity, 0, 0))
        self._threads.append(self._job.thread)
        # A collection that a worker set off would destroy Qt objects in the wrong thread.
        gc.disable()
        self._job.thread.start()
        self._timer.start()
        self.started.emit()
        self.busy_changed.emit(True)

    def stop(self) -> None:
        if self._job:
            self._job.handle.stop()
        if self._job and not self._is_patient:
            self._job = None
            self.busy_changed.emit(False)

    def close(self) -> None:
        self.stop()
        for thread in self._threads:
            thread.join()
        self._look()

    def _look(self) -> None:
        if self._timer.interval() >= _FRAME:
            gc.collect(0 if next(self._looks) % _LONG_WHILE else 2)
        if job := self._job:
            is_done = not job.thread.is_alive()
            self.progressed.emit(job.progress)
            if snapshots := [job.snapshots.get() for _ in range(job.snapshots.qsize())]:
                self.published.emit(snapshots)
            if is_done:
                self._finish(job)
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if not (self._threads or self._job):
            self._timer.stop()
            if all(thread.name != _THREAD_NAME for thread in threading.enumerate()):
                gc.enable()

    def _finish(self, job: _Job) -> None:
        self._job = None
        try:
            if job.error:
                raise job.error
            job.then(job.result)  # which may start the next job
        except Stopped:
            pass
        except Exception as error:
            self.failed.emit(error)
        if not self._job:
            self.busy_changed.emit(False)
