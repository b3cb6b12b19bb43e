"""A place where one run at a time is made: a keeper, with a host below it."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from surrolab.core.errors import InputError, Stopped
from surrolab.core.simulator import folders
from surrolab.core.simulator.host import ended_with
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.records import Order, Run

_HELPER = (sys.executable, "-P", "-m")  # -P: no file in the current folder passes for a module


class Interrupted(InputError):
    """Through no fault of the run, which is thus still to be made."""


class Slot:
    def __init__(self, kit: Kit, threads: int | None = None) -> None:
        """`threads`: how many a run may use, unless the user has said."""
        self._kit = kit
        usual = {"OMP_NUM_THREADS": str(threads)} if threads else {}
        self._environment = usual | os.environ
        if kit.simulator.function:  # a command gets its own variables from the host
            self._environment["GFORTRAN_UNBUFFERED_PRECONNECTED"] = "y"
            self._environment |= kit.simulator.expanded_variables
        self._keeper: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def make(self, order: Order) -> Run:
        self._kit.inventory.check_unchanged()
        self._start()
        folder = folders.lay_out(self._kit, order)
        limit, start = self._kit.simulator.timeout, time.monotonic()
        answer = self._ask(self._kit.instructions(order.inputs, folder), limit)
        seconds = time.monotonic() - start
        folders.check_room(folder)
        if isinstance(answer, str):
            return order.ended(folder, seconds, answer)
        if limit and seconds >= limit:
            return order.timed_out(folder, limit)
        if answer == 128 + signal.SIGTERM:
            raise Interrupted("It was ended from outside, as at a shutdown or the end of a job.")
        return order.ended(folder, seconds, ended_with("Python", answer))

    def interrupt(self) -> None:
        """From any thread. The run under way ends with all its processes, and `make` raises."""
        self._is_closed = True
        self._hang_up()

    def close(self) -> None:
        """Once no run is under way."""
        self._end()

    def _start(self) -> None:
        if self._keeper is None:
            keeper, host = (f"surrolab.core.simulator.{each}" for each in ("keeper", "host"))
            self._keeper = subprocess.Popen(
                [*_HELPER, keeper, *_HELPER, host],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=folder if (folder := self._kit.simulator.place("")).is_dir() else None,
                env=self._environment,
                start_new_session=True,  # a Ctrl+C is for surrolab, which then ends the runs
            )
            if (answer := self._ask(self._kit.to_load, None)) != "":
                self._end()
                fault = answer if isinstance(answer, str) else f"{ended_with('Python', answer)}."
                raise InputError(fault)

    def _ask(self, order: Any, limit: float | None) -> str | int:
        """The host's answer, or its exit code if it has gone."""
        keeper = self._keeper
        if self._is_closed or not (keeper and keeper.stdin and keeper.stdout):
            raise Stopped
        alarm = threading.Timer(limit, self._hang_up) if limit else None
        with suppress(OSError, ValueError):  # then there is no answer either
            keeper.stdin.write(json.dumps(order).encode() + b"\n")
            keeper.stdin.flush()
        if alarm:
            alarm.start()
        line = keeper.stdout.readline()
        if alarm:
            alarm.cancel()
            alarm.join()
        code = self._end() if not line or keeper.stdin.closed else 0
        if self._is_closed and not line:
            raise Stopped
        if isinstance(answer := json.loads(line) if line else code, list):  # its last one
            self._end()
            return answer[0]
        return answer

    def _hang_up(self) -> None:
        if (keeper := self._keeper) and keeper.stdin:
            with suppress(OSError):
                keeper.stdin.close()

    def _end(self) -> int:
        self._hang_up()
        keeper, self._keeper = self._keeper, None
        if not (keeper and keeper.stdout):
            return 0
        keeper.stdout.close()
        return keeper.wait()
