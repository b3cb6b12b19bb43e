"""The handle through which a long computation reports, publishes and is stopped."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from surrolab.core.errors import Stopped


class Progress(NamedTuple):
    activity: str
    done: int
    total: int


class Handle:
    """Safe to use from any thread. The listeners are called in the computing thread."""

    def __init__(
        self,
        on_progress: Callable[[Progress], None] | None = None,
        on_snapshot: Callable[[object], None] | None = None,
    ) -> None:
        self._on_progress = on_progress
        self._on_snapshot = on_snapshot
        self._progress = Progress("", 0, 0)
        self._lock = threading.Lock()
        self._stopping = False
        self._halts: list[None] = []
        self._outer: Handle | None = None

    def begin(self, activity: str, total: int) -> None:
        """Start an activity that has `total` parts."""
        self._progress = Progress(activity, 0, total)
        self.advance(0)

    def advance(self, parts: int = 1) -> None:
        with self._lock:
            self._progress = self._progress._replace(done=self._progress.done + parts)
            if self._on_progress:
                self._on_progress(self._progress)
        self.check()

    def publish(self, snapshot: Callable[[], object]) -> None:
        """Offer a view of the work so far. It is only made when somebody is watching."""
        if self._on_snapshot:
            self._on_snapshot(snapshot())

    def show(self, snapshot: object) -> None:
        """Publish one that is at hand."""
        self.publish(lambda: snapshot)

    def unwatched(self) -> "Handle":
        """For inner work: it stops with this one, and its progress and snapshots go nowhere."""
        inner = Handle()
        inner._outer = self
        return inner

    def stop(self) -> None:
        self._stopping = True

    @contextmanager
    def halting(self) -> Iterator[None]:
        """Stop the work for as long as this lasts, and leave the handle fit for more."""
        self._halts.append(None)
        try:
            yield
        finally:
            self._halts.pop()

    def check(self) -> None:
        """Raise `Stopped` once `stop` has been called."""
        if self._stopping or self._halts:
            raise Stopped
        if self._outer:
            self._outer.check()
