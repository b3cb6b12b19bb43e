"""Runs for a machine that cannot be reached: folders to carry there, and to collect afterwards."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.simulator import folders
from surrolab.core.simulator.batch import Batch
from surrolab.core.simulator.folders import CARD, MARK, SCRIPT, Folder
from surrolab.core.simulator.host import LOG, ended_with
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.records import Order, Run
from surrolab.core.simulator.templates import Template

ALL = "run-all.sh"
_TIMED_OUT = (124, 137)  # as the program timeout reports it
_RUN_ALL = """#!/bin/sh
# Makes the runs that have not ended. As a job array, each job makes one:
#     sbatch --array=1-%(last)d %(all)s
# from this folder. Afterwards, carry the folder back and collect it.
number=${SLURM_ARRAY_TASK_ID:-${PBS_ARRAY_INDEX:-${LSB_JOBINDEX:-0}}}
[ -f %(all)s ] || cd "${PBS_O_WORKDIR:-$(dirname "$0")}" || exit 1
if [ "$number" = 0 ]; then set -- run-*/; else set -- "$(printf 'run-%%05d/' "$number")"; fi
for run do
    [ -f "${run}%(mark)s" ] || sh "${run}%(script)s"
done
"""


def write_folders(batch: Batch, rows: list[int], root: Path, handle: Handle) -> str:
    """Those that an earlier call has written there are left as they are."""
    kit, root = batch.kit, root.absolute()
    if not kit.commands:
        raise InputError("Only the runs of a command can be written as folders.")
    collected = {run.key for run in batch.runs if run}  # which are here to be made again
    found = _found_in(root)
    present = {e.key for e in found if not (e.key in collected and (e.path / MARK).exists())}
    orders = batch.orders([row for row in rows if batch.keys[row] not in present], root)
    handle.begin("Writing the run folders", len(orders))
    with folders.writing(root):
        for order in orders:
            script = folders.lay_out(kit, order) / SCRIPT
            script.write_bytes("\n".join([*_script(kit, order), ""]).encode())
            handle.advance()
        names = {"last": folders.next_number(root) - 1, "all": ALL, "mark": MARK, "script": SCRIPT}
        (root / ALL).write_bytes((_RUN_ALL % names).encode())
    written = wording.count(len(orders), "run folder")
    programs = {kit.inventory.located(each.arguments[0].text) for each in kit.commands}
    outside = wording.listing(sorted(each for each in programs if Path(each).is_absolute()))
    needs = f" They call {outside}, which must be there too, or among the files." * bool(outside)
    return f"Wrote {written} in {root}. There, sh {ALL} makes the runs.{needs}"


def _script(kit: Kit, order: Order) -> Iterator[str]:
    """It calls itself, so that one time limit holds for the whole chain."""
    limit = f"timeout -k 5 {kit.simulator.timeout:f} " if kit.simulator.timeout else ""
    yield '#!/bin/sh\ncd "$(dirname "$0")" || exit 1\nif [ "$1" != inside ]; then'
    yield "    start=$(date +%s)"
    yield f"    {limit}sh {SCRIPT} inside </dev/null >{LOG} 2>&1"
    yield f'    echo "$? $(($(date +%s) - start))" >{MARK}\n    exit\nfi'
    for name, value in kit.simulator.variables.items():
        parts = re.split(r"(\$\w+|\$\{\w+\})", value)  # which are left to that machine
        quoted = (
            f'"{each}"' if at % 2 else shlex.quote(Template(each, name).filled(order.inputs))
            for at, each in enumerate(parts)
        )
        yield f"export {name}={''.join(quoted)}"
    good = "|".join(map(str, kit.simulator.exit_codes))
    for arguments, source, target in kit.instructions(order.inputs, order.folder)["commands"]:
        files = (f" {sign}{shlex.quote(e)}" for sign, e in (("<", source), (">", target)) if e)
        yield f"command {shlex.join(arguments)}{''.join(files)}"
        yield f'code=$?; case $code in {good}) ;; 0) exit 1 ;; *) exit "$code" ;; esac'


def collect(batch: Batch, root: Path, handle: Handle, *, are_over: bool = False) -> list[str]:
    """Take the runs that have ended, and give notices. `are_over`: even if no script said so."""
    if not (found := list(_found_in(root.absolute()))):
        raise InputError(f"{root} holds no run folder that surrolab wrote.")
    own = {each.key: each for each in found if each.version == batch.kit.version}  # the latest
    if not own:
        raise InputError(f"The simulator or its files have changed since {root} was written.")
    is_ok, unended, arrived = batch.results().is_ok, 0, {}
    handle.begin("Collecting the runs", len(batch.keys))
    for row, key in enumerate(batch.keys):
        if (folder := own.pop(key, None)) and not is_ok[row]:
            if run := _ended(batch.kit, folder, is_over=are_over):
                arrived[row] = batch.finished(run)
            unended += not run
        handle.advance()
    batch.keep(arrived)
    notices = [f"Collected {wording.count(len(arrived), 'run')}."]
    if unended:
        notices.append(f"Not collected, as they have no {MARK} yet: {unended:,}.")
    return notices + [f"Not runs of this design: {wording.count(len(own), 'folder')}."] * bool(own)


def _found_in(root: Path) -> Iterator[Folder]:
    yield from filter(None, (Folder.at(each.parent) for each in sorted(root.glob(f"*/{CARD}"))))


def _ended(kit: Kit, folder: Folder, *, is_over: bool) -> Run | None:
    order, limit = Order(folder.key, folder.inputs, folder.path), kit.simulator.timeout
    with suppress(OSError, ValueError):
        code, seconds = map(int, (folder.path / MARK).read_text().split())
        if limit and code in _TIMED_OUT and seconds + 1 >= limit:
            return order.timed_out(folder.path, limit)
        return order.ended(folder.path, seconds, ended_with("its command", code) * bool(code))
    return order.ended(folder.path, 0, "") if is_over and folder.written() else None
