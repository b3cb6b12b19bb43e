"""The one owner of the cores: BLAS's global thread limit, and work side by side."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the libraries are listed)
from threadpoolctl import OpenBLASController, ThreadpoolController

from surrolab.core.handle import Handle

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Runs in a fit. Smaller fits mostly wait for the GIL. Larger ones are better served by BLAS's own
# threads, which need the memory of one fit only.
_WORTH_A_THREAD = range(120, 3000)

_lock = threading.Lock()
_claims: list[bool] = []
_limits_before: list[int] = []
_this_thread = threading.local()


@cache
def _libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_limits() -> None:
    for library, before in zip(_libraries(), _limits_before, strict=True):
        # numpy and scipy each bring a BLAS. Their pools fight, so only scipy's ever spreads.
        spreads = _claims == [True] and "numpy" not in Path(library.filepath).parent.name
        # threadpoolctl ignores all threads but the first to set a limit, until that is forgotten.
        OpenBLASController.clear_controlling_thread(force=True)
        library.set_num_threads(before if spreads or not _claims else 1)
    OpenBLASController.clear_controlling_thread()


@contextmanager
def blas(*, spread: bool = False) -> Iterator[None]:
    """Keep BLAS on one thread, or let it `spread` for as long as nothing else computes.

    Claims are counted, so that overlapping ones leave the limit as they found it.
    """
    with _lock:
        if not _claims:
            _limits_before[:] = [library.get_num_threads() for library in _libraries()]
        _claims.append(spread)
        _set_limits()
    try:
        yield
    finally:
        with _lock:
            _claims.remove(spread)
            _set_limits()


def side_by_side(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    most: int = CORES,
    handle: Handle | None = None,
) -> list[Result]:
    """`work` on each item, in at most `most` threads. Nested calls stay in their thread.

    A failure or Ctrl+C drops the items not yet begun, and stops the others through `handle`.
    """
    workers = min(most, CORES, len(items))
    if workers <= 1 or getattr(_this_thread, "is_worker", False):
        return [work(item) for item in items]
    mark = (_this_thread, "is_worker", True)
    with blas(), ThreadPoolExecutor(workers, initializer=setattr, initargs=mark) as pool:
        futures = [pool.submit(work, item) for item in items]
        try:
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        except BaseException:
            with (handle or Handle()).halting():
                pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def fits_side_by_side(
    work: Callable[[Item], Result], items: Sequence[Item], runs: int, handle: Handle | None = None
) -> list[Result]:
    """For work that costs as much as a fit to so many runs: in threads only where those pay."""
    return side_by_side(work, items, most=CORES if runs in _WORTH_A_THREAD else 1, handle=handle)


def slices(total: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
