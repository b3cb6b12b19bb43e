"""A process that makes one run after another: it reads an order, and answers with the fault if any.

The first order says what to load. It lives on between runs, so a function is imported only once.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from surrolab.core.errors import InputError
from surrolab.core.simulator import processes, python

LOG, RETURNED = "surrolab.log", "surrolab-returned.json"


def main() -> None:
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", buffering=1)
    for stream in (0, 1):  # the user's code must not touch those two
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    processes.adopt_orphans()
    try:
        wanted = json.loads(orders.readline())
        function = python.load(**wanted) if wanted else None
    except InputError as error:
        print(json.dumps(str(error)), file=answers)
        return
    servants = processes.descendants()  # that the function's file started, for all its runs
    print(json.dumps(""), file=answers)
    for order in map(json.loads, orders):
        with _inside(Path(order["folder"]), order["environment"]):
            fault = _call(function, order["inputs"]) if function else _chain(order)
            has_ended_some = processes.end_descendants(sparing=servants)
        # A function may count on them, as on a pool of workers, so it must be loaded afresh.
        print(json.dumps([fault] if function and has_ended_some else fault), file=answers)


@contextmanager
def _inside(folder: Path, environment: dict[str, str]) -> Iterator[None]:
    os.chdir(folder)
    os.environ.update(environment, PWD=str(folder))
    with (folder / LOG).open("ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    yield
    sys.stdout.flush()
    if os.name == "posix":  # or what compiled code printed would land in the next run's log
        ctypes.CDLL(None).fflush(None)


def _call(function: python.Function, inputs: dict[str, Any]) -> str:
    target = Path(RETURNED).resolve()  # the function may wander
    if arrays := [name for name, value in inputs.items() if isinstance(value, list)]:
        import numpy as np  # slow to import

        inputs |= {name: np.array(inputs[name]) for name in arrays}
    try:
        target.write_text(json.dumps(python.as_outputs(function(**inputs), inputs)))
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return python.described(error)
    return ""


def _chain(order: dict[str, Any]) -> str:
    for arguments, source, target in order["commands"]:
        program = Path(arguments[0]).name
        try:
            with ExitStack() as files:
                stdin = files.enter_context(Path(source).open("rb")) if source else None
                stdout = files.enter_context(Path(target).open("wb")) if target else None
                code = subprocess.call(  # in its own group, as a script may signal all of that
                    arguments, stdin=stdin, stdout=stdout, start_new_session=True
                )
        except OSError as error:
            return f"{program} could not be started: {error.strerror} ({error.filename})"
        if code == -signal.SIGTERM:  # if the machine is going down, this process is next
            time.sleep(0.5)
        if code not in order["exit_codes"]:
            return ended_with(program, code)
    return ""


def ended_with(program: str, code: int) -> str:
    number = -code if code < 0 else code - 128
    if number in set(signal.Signals) and sys.platform != "win32":
        return f"{program} was ended by the signal {signal.Signals(number).name}"
    return f"{program} ended with code {code}"


if __name__ == "__main__":
    main()
