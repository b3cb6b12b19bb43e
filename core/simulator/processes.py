"""Ending a tree of processes. The helper processes import this, so it must stay light."""

import ctypes
import os
import sys
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

_GRACE = 1.0  # seconds to tidy up in, as in giving back a licence
_PATIENCE = 8.0  # seconds; one that waits for a lost disk cannot be killed
_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """A descendant whose parent ends, as a daemon's does, becomes a child of this process."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def descendants() -> list[psutil.Process]:
    """Each comes after its parent."""
    if sys.platform == "linux":
        try:  # much quicker than looking at every process of the machine
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return []
    return psutil.Process().children(recursive=True)


def end_descendants(sparing: Collection[psutil.Process] = ()) -> bool:
    """Politely at first, and until none is left, as they may start others. False if none was."""
    end, deadline = psutil.Process.terminate, time.monotonic() + _PATIENCE
    while time.monotonic() < deadline and (left := [e for e in descendants() if e not in sparing]):
        for each in left:
            with suppress(psutil.Error):
                end(each)
        psutil.wait_procs(left, _GRACE)
        end = psutil.Process.kill
    return end is psutil.Process.kill
