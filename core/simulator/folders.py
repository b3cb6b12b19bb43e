"""The folder of a run: made fresh, and later asked what the run wrote in it."""

import errno
import hashlib
import itertools
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from surrolab.core.errors import InputError
from surrolab.core.simulator.host import LOG
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.records import Inputs, Order, Run

CARD = "surrolab-run.json"
SCRIPT, MARK = "surrolab-run.sh", "surrolab-ended.txt"  # of runs that are made elsewhere
_END_OF_LOG = 50_000  # bytes
_LEAST_ROOM = 2**20  # bytes; with less, a program's last writes may have been lost


class _Copy(NamedTuple):
    """A file as it was put into a run's folder."""

    time: int
    size: int
    sum: str


def next_number(root: Path, prefix: str = "run") -> int:
    with writing(root):
        root.mkdir(parents=True, exist_ok=True)
        numbers = (re.match(rf"{prefix}-(\d+)", each.name) for each in root.iterdir())
        return 1 + max((int(each[1]) for each in numbers if each), default=0)


def numbered(root: Path, number: int, prefix: str = "run") -> Path:
    return root / f"{prefix}-{number:05}"


def lay_out(kit: Kit, order: Order) -> Path:
    """Never in a folder that exists, so that nothing old can be read."""
    others = (order.folder.with_name(f"{order.folder.name}-{e}") for e in itertools.count(2))
    with writing(order.folder):
        for folder in itertools.chain([order.folder], others):
            with suppress(FileExistsError):
                folder.mkdir()
                break
        placed: dict[str, _Copy | None] = dict.fromkeys(kit.inventory.templates)
        for name in (*kit.inventory.files, *kit.inventory.templates):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, file in kit.inventory.files.items():
            state = Path(shutil.copy2(file, folder / name)).stat()
            placed[name] = _Copy(state.st_mtime_ns, state.st_size, kit.inventory.sums[file])
        for name, deck in kit.inventory.templates.items():
            deck.write(folder / name, order.inputs, kit.space)
        card = {"key": order.key, "version": kit.version, "inputs": order.inputs, "placed": placed}
        (folder / CARD).write_text(json.dumps(card, indent=1))
    return folder


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cause = "the disk is full" if is_full else error.strerror
        raise InputError(
            f"Cannot write {error.filename2 or error.filename or folder}: {cause}."
        ) from None


def check_room(folder: Path) -> None:
    """A program may end well although its output was cut short."""
    with writing(folder):
        if shutil.disk_usage(folder).free < _LEAST_ROOM:
            raise OSError(errno.ENOSPC, "", str(folder))


class Folder:
    def __init__(self, path: Path) -> None:
        """Raises `OSError`, `ValueError` or `KeyError` unless it is that of a run."""
        card = json.loads((path / CARD).read_bytes())
        self.path = path
        self.key: str = card["key"]
        self.version: str = card["version"]
        self.inputs: Inputs = card["inputs"]
        self._templates = {name for name, each in card["placed"].items() if not each}
        self._copies = {name: _Copy(*each) for name, each in card["placed"].items() if each}

    @classmethod
    def at(cls, path: Path) -> Self | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return cls(path)
        return None

    @classmethod
    def of(cls, run: Run, root: Path) -> Self | None:
        """Where it was made, or else among the project's, which may have moved with it."""
        places = (Path(run.folder), root / Path(run.folder).name) if run.folder else ()
        return next((e for e in map(cls.at, places) if e and e.key == run.key), None)

    def has(self, name: str) -> bool:
        """A file that was copied in, and left as it was, does not count."""
        file, copy = self.path / name, self._copies.get(name)
        if not (copy and file.is_file()):
            return file.is_file()
        if (self.path / SCRIPT).exists():  # carrying the folder may have changed the times
            return file.stat().st_size != copy.size or not self._starts_with(name, copy)
        return file.stat().st_mtime_ns != copy.time

    def old_part(self, name: str) -> int:
        """How many bytes were copied in, if the run has only added to them."""
        copy = self._copies.get(name)
        has_grown = copy and (self.path / name).stat().st_size > copy.size
        return copy.size if copy and has_grown and self._starts_with(name, copy) else 0

    def _starts_with(self, name: str, copy: _Copy) -> bool:
        with (self.path / name).open("rb") as file:
            return hashlib.sha256(file.read(copy.size)).hexdigest() == copy.sum

    def end_of_log(self) -> str:
        with suppress(OSError), (self.path / LOG).open("rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - _END_OF_LOG, 0))
            return log.read().decode(errors="replace")
        return ""

    def written(self) -> list[str]:
        """The names of the files that the run wrote."""
        names = (each.relative_to(self.path).as_posix() for each in sorted(self.path.rglob("*")))
        own = {CARD, SCRIPT, MARK, *self._templates}
        return [name for name in names if name not in own and self.has(name)]
