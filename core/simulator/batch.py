"""Some runs of one simulator: which have been made, and making those that are left."""

import time
from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Mask
from surrolab.core.digests import digest
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.sampling import middle
from surrolab.core.simulator import folders
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.reading import Reader, with_last_words
from surrolab.core.simulator.records import TRIAL, Inputs, Ledger, Order, Run
from surrolab.core.simulator.results import Results, tabulate
from surrolab.core.simulator.venues import Pool

_GLANCE = 0.1  # seconds between two looks for a stop
_FRAME = 0.4  # and at least between two snapshots
_PART = 200  # runs that are read again between two saves


class Batch:
    def __init__(self, kit: Kit, ledger: Ledger, asked: dict[str, Inputs]) -> None:
        """`asked` has the inputs of each run as they are written, by its key."""
        self.kit, self._ledger, self._reader = kit, ledger, Reader(kit.simulator)
        self.keys, self._inputs = list(asked), list(asked.values())
        self._table = pd.DataFrame(self._inputs, columns=list(kit.space.inputs))
        self._table.attrs["units"] = {n: e.unit for n, e in kit.space.inputs.items() if e.unit}
        self.runs: list[Run | None] = list(map(ledger.runs(kit.version).get, self.keys))
        self._unmade = ["not run"] * len(asked)
        self._started: dict[int, float] = {}  # when each run that is under way did

    @classmethod
    def of(cls, kit: Kit, ledger: Ledger, asked: pd.DataFrame) -> Self:
        """A row that stands twice is run twice, since a simulator may be random."""
        seen, keyed = Counter[str](), {}
        for inputs in kit.as_written(asked):
            plain = {name: e if isinstance(e, str) else float(e) + 0 for name, e in inputs.items()}
            seen[alike := digest(kit.version, plain)[:32]] += 1
            keyed[f"{alike}-{seen[alike]}"] = inputs
        return cls(kit, ledger, keyed)

    @classmethod
    def trial(cls, kit: Kit, ledger: Ledger) -> Self:
        [inputs] = kit.as_written(kit.space.table(middle(kit.space)))
        return cls(kit, ledger, {f"{TRIAL}-{digest(kit.version, inputs)[:32]}": inputs})

    def without_unmade(self, rows: Mask) -> Self:
        """Without those of these rows that the simulator has not made."""
        kept = zip(self.keys, self._inputs, self.runs, rows, strict=True)
        asked = {key: inputs for key, inputs, run, is_among in kept if run or not is_among}
        return type(self)(self.kit, self._ledger, asked)

    def with_the_others(self) -> Self:
        """Followed by all else that this version of the simulator has made."""
        made = self._ledger.runs(self.kit.version).values()
        in_order = sorted(made, key=lambda run: Path(run.folder).name)  # not as they ended
        others = {run.key: run.inputs for run in in_order if not run.key.startswith(TRIAL)}
        return type(self)(
            self.kit, self._ledger, dict(zip(self.keys, self._inputs, strict=True)) | others
        )

    def results(self) -> Results:
        return tabulate(self.kit.simulator, self._table, self.runs.copy(), self._unmade)

    def about_versions(self) -> list[str]:
        made = self._ledger.versions()
        if not made or self.kit.version in made or not self.kit.simulator.runs_code:
            return []
        earlier = wording.count(sum(made.values()), "earlier run")
        return [f"The simulator or its files have changed, so its {earlier} are kept but not used."]

    def read(self, handle: Handle) -> None:
        """With the rules that are new since the runs were made."""
        rows = [row for row, run in enumerate(self.runs) if run and self._reader.is_unread(run)]
        if rows:
            handle.begin("Reading the runs again", len(rows))
        root = self._ledger.run_folders
        for start in range(0, len(rows), _PART):
            read = {}
            for row in rows[start : start + _PART]:
                if (run := self.runs[row]) and (new := self._reader.read(run, root)) != run:
                    read[row] = new
                handle.advance()
            self.keep(read)

    def left(self, *, retry: bool = False) -> list[int]:
        """The rows to make. With `retry`, also those that failed or can no longer be read."""
        failed = self.results().has_failed if retry else np.zeros(len(self.runs), dtype=bool)
        return [
            row
            for row, run in enumerate(self.runs)
            if run is None or failed[row] or (retry and self._reader.is_unread(run))
        ]

    def orders(self, rows: list[int], root: Path) -> list[Order]:
        prefix = TRIAL if any(self.keys[row].startswith(TRIAL) for row in rows) else "run"
        first = folders.next_number(root, prefix)
        return [
            Order(self.keys[row], self._inputs[row], folders.numbered(root, first + at, prefix))
            for at, row in enumerate(rows)
        ]

    def keep(self, runs: dict[int, Run]) -> None:
        if runs:
            self._ledger.keep_runs(self.kit.version, runs.values())
        for row, run in runs.items():
            self.runs[row] = run

    def finished(self, run: Run) -> Run:
        """One whose processes have ended, with what its files say."""
        if run.fault and self.kit.commands and not run.is_timed_out:
            return with_last_words(run)
        return self._reader.read(run, self._ledger.run_folders)

    def compute(self, rows: list[int]) -> None:
        """Formulas need no process and no folder."""
        self.keep({row: Run(self.keys[row], self._inputs[row]) for row in rows})

    def make(self, rows: list[int], pool: Pool, handle: Handle) -> None:
        """A run is saved before the next takes its place, so a kill loses only those in flight.

        After an error no new run starts, but those that are under way may finish.
        """
        waiting = deque(zip(rows, self.orders(rows, self._ledger.run_folders), strict=True))
        under_way: dict[Future[Run], int] = {}
        error, next_snapshot = None, 0.0
        handle.begin("Running the simulator", len(rows))
        try:
            while under_way or (waiting and not error):
                room = pool.room()
                while waiting and not error and len(under_way) < room:
                    row, order = waiting.popleft()
                    under_way[pool.submit(order)] = row
                    self._started[row] = time.monotonic()
                    self.runs[row], self._unmade[row] = None, "running"
                if (now := time.monotonic()) > next_snapshot:
                    handle.publish(lambda: self._snapshot(len(waiting), room))  # noqa: B023
                    next_snapshot = now + max(_FRAME, 20 * (time.monotonic() - now))
                ended, arrived = wait(under_way, _GLANCE, FIRST_COMPLETED).done, {}
                for each in ended:
                    try:
                        arrived[under_way[each]] = self.finished(each.result())
                    except InputError as cause:
                        error = error or InputError(f"Run {under_way[each] + 1}: {cause}")
                self.keep(arrived)
                for row in map(under_way.pop, ended):
                    self._unmade[row] = "not run"
                    del self._started[row]
                handle.check()
                if arrived:
                    handle.advance(len(arrived))
        finally:
            for row in under_way.values():
                self._unmade[row] = "stopped"
            self._started.clear()
        if error:
            raise error

    def _snapshot(self, waiting: int, room: int) -> Results:
        if not (known := [run.seconds for run in self.runs if run]):
            return self.results()
        usual, now = float(np.mean(known)), time.monotonic()
        rests = [max(usual - (now - start), 0) for start in self._started.values()]
        left = max((usual * waiting + sum(rests)) / room, usual * bool(waiting), *rests)
        return replace(self.results(), seconds_left=left)
