"""Where runs are made: on this machine, or on a cluster."""

import queue
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from surrolab.core.numerics.threads import CORES
from surrolab.core.options import Choice, Chosen, Options, option
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.records import Order, Run
from surrolab.core.simulator.slot import Slot

MOST_WORKERS = 10_000


class Pool(NamedTuple):
    submit: Callable[[Order], Future[Run]]
    room: Callable[[], int]  # how many runs it can make at once


class Venue(Choice):
    kind: ClassVar[str] = "place to run on"
    is_implied: ClassVar[bool] = True

    @classmethod
    def variants(cls) -> Mapping[str, Any]:
        from surrolab.core.simulator import cluster  # which imports this module

        kinds = (Local, cluster.Dask, cluster.Slurm, cluster.Pbs, cluster.Lsf)
        return {each.name: each for each in kinds}

    @abstractmethod
    def pool(self, kit: Kit, workers: int | None, root: Path) -> AbstractContextManager[Pool]:
        """Leaving it ends the runs that are under way. `root` is where their folders go."""


class Local(Venue):
    """On this machine."""

    name: ClassVar[str] = "local"

    @contextmanager
    def pool(self, kit: Kit, workers: int | None, root: Path) -> Iterator[Pool]:
        kit.inventory.check_programs()
        count = workers or CORES
        slots = [Slot(kit, threads=max(CORES // count, 1)) for _ in range(count)]
        idle: queue.LifoQueue[Slot] = queue.LifoQueue()
        for slot in slots:
            idle.put(slot)

        def make(order: Order) -> Run:
            slot = idle.get()
            try:
                return slot.make(order)
            finally:
                idle.put(slot)

        threads = ThreadPoolExecutor(count)
        try:
            yield Pool(lambda order: threads.submit(make, order), lambda: count)
        finally:
            for slot in slots:
                slot.interrupt()
            threads.shutdown(cancel_futures=True)
            for slot in slots:
                slot.close()


class RunOptions(Options):
    workers: int | None = option(
        None,
        "Runs at once",
        "If not given: one for each core, each Dask thread, or ten jobs of a queue.",
        ge=1,
        le=MOST_WORKERS,
    )
    on: Chosen[Venue] = option(
        "local", "Run on", "This machine, or a cluster that shares its disk."
    )
