"""Makes the runs of a design with a Python function. Those made before a stop are kept."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QObject, QTimer

from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.runs.table import Table
from surrolab.core.simulator import function
from surrolab.desktop_app.study import Study


class Runner(QObject):
    def __init__(self, study: Study, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = study.worker
        self._job: Callable[[], None] | None = None
        # It may end, fail, be stopped, or be displaced by other work.
        self._worker.busy_changed.connect(self._end)

    def start(
        self, file: Path, name: str, runs: pd.DataFrame, keep: Callable[[Table], None]
    ) -> None:
        found: list[function.Outcome] = []

        def work(handle: Handle) -> None:
            for outcome in function.outcomes(function.load(file, name), runs, handle):
                found.append(outcome)

        def end() -> None:
            if found:
                keep(function.results(runs, found.copy()))

        self._worker.stop()
        self._worker.start("Running the simulator", work)
        self._job = end

    def _end(self) -> None:
        job, self._job = self._job, None
        try:
            if job:
                job()
        except InputError as error:
            QTimer.singleShot(0, self, lambda error=error: self._worker.failed.emit(error))
