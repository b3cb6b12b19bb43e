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
    def __init__(self, study: Study, keep: Callable[[str, Table], None], parent: QObject) -> None:
        super().__init__(parent)
        self._worker, self._keep = study.worker, keep
        self._job: tuple[str, pd.DataFrame, list[function.Outcome]] | None = None
        # It may end, fail, be stopped, or be displaced by other work.
        self._worker.busy_changed.connect(self._end)

    def start(self, file: Path, runs: pd.DataFrame) -> None:
        found: list[function.Outcome] = []

        def work(handle: Handle) -> None:
            for outcome in function.outcomes(function.load(file), runs, handle):
                found.append(outcome)

        self._worker.stop()
        self._worker.start("Running the simulator", work)
        self._job = f"runs of {file.name}", runs, found

    def _end(self) -> None:
        job, self._job = self._job, None
        if not (job and job[2]):
            return
        try:
            self._keep(job[0], table := function.results(job[1], job[2].copy()))
            if table.notices:
                raise InputError(table.notices[0])
        except InputError as error:
            QTimer.singleShot(0, self, lambda error=error: self._worker.failed.emit(error))
