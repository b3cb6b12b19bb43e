"""Every run that a simulator has made for a project. Unlike its steps, any thread may use it."""

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from surrolab.core.errors import InputError
from surrolab.core.project.store import Store
from surrolab.core.simulator.records import Run

_PATIENCE = 120  # seconds to wait for another program's write, rather than lose a run


class ProjectLedger:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path.absolute(), threading.Lock()

    @contextmanager
    def moving_to(self, path: Path) -> Iterator[None]:
        """No run is saved while the project is copied, and later ones go to the copy."""
        with self._lock:
            yield
            self._path = path.absolute()

    @contextmanager
    def _store(self) -> Iterator[Store]:
        with self._lock, closing(Store(self._path, create=False, patience=_PATIENCE)) as store:
            yield store

    @property
    def run_folders(self) -> Path:
        return self._path.with_suffix(".runs")

    def versions(self) -> dict[str, int]:
        with self._store() as store:
            return store.versions()

    def runs(self, version: str) -> dict[str, Run]:
        with self._store() as store:
            records = store.runs(version)
        try:
            return {run.key: run for run in (Run(**json.loads(each)) for each in records)}
        except (ValueError, TypeError):
            raise InputError(f"The record of a run in {self._path} is damaged.") from None

    def keep_runs(self, version: str, runs: Iterable[Run]) -> None:
        with self._store() as store:
            store.put_runs(version, {each.key: json.dumps(vars(each)) for each in runs})
