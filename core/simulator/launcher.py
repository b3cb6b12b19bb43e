"""Makes one batch after another in the same place, which it opens only once a run needs it."""

from contextlib import ExitStack
from functools import cached_property

import pandas as pd

from surrolab.core.handle import Handle
from surrolab.core.simulator.batch import Batch
from surrolab.core.simulator.folders import next_number
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.records import Ledger
from surrolab.core.simulator.venues import Pool, RunOptions


class Launcher(ExitStack):
    """Leaving its `with` block ends the runs that are under way."""

    def __init__(self, kit: Kit, ledger: Ledger, options: RunOptions) -> None:
        super().__init__()
        self.kit, self._ledger, self._options = kit, ledger, options

    @cached_property
    def _pool(self) -> Pool:
        self._ledger.keep_runs(self.kit.version, [])  # a read-only project is refused now
        next_number(root := self._ledger.run_folders)
        return self.enter_context(self._options.on.pool(self.kit, self._options.workers, root))

    def batch(self, asked: pd.DataFrame) -> Batch:
        return Batch.of(self.kit, self._ledger, asked)

    def trial(self, handle: Handle) -> Batch:
        self.make(batch := Batch.trial(self.kit, self._ledger), [0], handle)
        return batch

    def make(self, batch: Batch, rows: list[int], handle: Handle) -> None:
        if not self.kit.simulator.runs_code:
            batch.compute(rows)
        elif rows:
            batch.make(rows, self._pool, handle)

    def finish(self, batch: Batch, handle: Handle, *, retry: bool = False) -> None:
        batch.read(handle)
        self.make(batch, batch.left(retry=retry), handle)
