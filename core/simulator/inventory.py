"""The files of a simulator: which a run gets, under what names, and whether they have changed."""

import codecs
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from surrolab.core.errors import InputError
from surrolab.core.runs.text import decode, opened
from surrolab.core.simulator import python
from surrolab.core.simulator.commands import Command
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.templates import Deck, with_placeholders_of

TEMPLATE_SUFFIX = ".tpl"  # which a run's file does not have
_SCRIPTS = (".py", ".sh", ".bash", ".r", ".jl", ".pl", ".rb", ".bat", ".ps1")
_NEVER_COPIED = (".surrolab", ".surrolab-journal", ".runs", "__pycache__", ".git")


def read_deck(simulator: Simulator, name: str) -> Deck:
    """With the inputs that were made in the window, if any."""
    file = simulator.place(name)
    if name in simulator.edited and not file.is_file():
        return Deck(simulator.edited[name], name)
    with opened(file) as stream:
        text, encoding = decode(stream.read(), any_bytes=True)
    encoding = "utf-8" if encoding == "ascii" else encoding
    if name in simulator.edited:
        text = with_placeholders_of(simulator.edited[name], text, name)
    return Deck(text, name, encoding, file.stat().st_mode & 0o777)


def is_text(file: Path) -> bool:
    with opened(file, any_size=True) as stream:
        start = stream.read(512)
    return b"\0" not in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


class Inventory:
    def __init__(self, simulator: Simulator, commands: list[Command]) -> None:
        self._simulator, self._commands = simulator, commands
        self.templates = {
            self._name_in_a_run(simulator.place(name)).removesuffix(TEMPLATE_SUFFIX): read_deck(
                simulator, name
            )
            for name in simulator.templates
        }
        if len(self.templates) < len(set(simulator.templates)):
            raise InputError("Two templates would have the same name in a run's folder.")
        self.files: dict[str, Path] = {}
        for name, file in self._listed():
            if self.files.setdefault(name, file) != file:
                raise InputError(
                    f"{self.files[name]} and {file} would have one name in a run's folder."
                )
        self.sums = {file: _content(file) for file in (*self.files.values(), *self._code())}

    @property
    def contents(self) -> list[tuple[str, str]]:
        """The same wherever the study's folder lies."""
        texts = ((name, deck.text) for name, deck in self.templates.items())
        return sorted([*texts, *((self._name_in_a_run(e), sum) for e, sum in self.sums.items())])

    def check_unchanged(self) -> None:
        for file, content in self.sums.items():
            if _content(file) != content:
                raise InputError(
                    f"{file} was changed while the runs were being made, so no more were started."
                )

    def _name_in_a_run(self, file: Path) -> str:
        name = self._simulator.relative(file)
        return file.name if Path(name).is_absolute() else name

    def _scripts(self) -> Iterator[Path]:
        """Those beside the study that a command names, with the Python files that they import."""
        for word in (each.text for command in self._commands for each in command.arguments):
            is_inside = not (Path(word).is_absolute() or ".." in Path(word).parts)
            if (
                word.lower().endswith(_SCRIPTS)
                and is_inside
                and _is_file(file := self._simulator.place(word))
            ):
                yield from python.with_neighbours(file)

    def _listed(self) -> Iterator[tuple[str, Path]]:
        taken = {*self.templates, *(each + TEMPLATE_SUFFIX for each in self.templates)}
        for path in (*map(self._simulator.place, self._simulator.files), *self._scripts()):
            if not (tops := [path] if path.exists() else sorted(path.parent.glob(path.name))):
                raise InputError(f"There is no file {path}, which the simulator needs.")
            for top in tops:
                for file in _files_under(top):
                    name = (Path(self._name_in_a_run(top)) / file.relative_to(top)).as_posix()
                    if name not in taken:
                        yield name, file

    def _code(self) -> Iterator[Path]:
        """Files that runs use where they are. A program on the PATH belongs to the machine."""
        if function := self._simulator.function:
            if not (file := self._simulator.place(function.rpartition(":")[0])).is_file():
                raise InputError(f"There is no file {file}.")
            yield from python.with_neighbours(file)
        for program, *arguments in (each.arguments for each in self._commands):
            scripts = (each.text for each in arguments if each.text.lower().endswith(_SCRIPTS))
            paths = map(Path, [self.located(program.text), *scripts])
            for path in (each for each in paths if each.is_absolute() and _is_file(each)):
                yield from python.with_neighbours(path)

    def located(self, program: str) -> str:
        """One that is in the run's folder is run from there, and one beside the study from here."""
        if (name := Path(program).as_posix()) in self.files or name in self.templates:
            return f"{os.curdir}{os.sep}{name}"
        beside = self._simulator.place(program)
        return str(beside) if _is_file(beside) and not self._is_on_path(program) else program

    def _is_on_path(self, program: str) -> bool:
        path = self._simulator.expanded_variables.get("PATH")
        return Path(program).name == program and bool(shutil.which(program, path=path))

    def check_programs(self) -> None:
        """On this machine. A later one that is given by a path may yet be built by the first."""
        for at, given in enumerate(each.arguments[0] for each in self._commands):
            program = self.located(given.text)
            name = Path(program).as_posix()
            if given.placeholders or name in self.templates or self._is_on_path(program):
                continue
            file, is_bare = self.files.get(name, Path(program)), Path(program).name == program
            if file.is_absolute() and _is_file(file):
                if not os.access(file, os.X_OK):
                    raise InputError(
                        f"{file} may not be run. Use chmod +x, or put its interpreter first."
                    )
                with opened(file, any_size=True) as stream:
                    if re.fullmatch(rb"#!.*\r\n", stream.readline(200)):
                        raise InputError(f"{file} has Windows line ends, so it cannot be run.")
            elif file.is_absolute():
                raise InputError(f"There is no program {program}.")
            elif is_bare or at == 0:
                where = "on the PATH or " * is_bare + f"in {self._simulator.place('')}"
                raise InputError(f"There is no program '{program}' {where}.")


def _is_file(path: Path) -> bool:
    with suppress(OSError, ValueError):  # a word of a command may be no name at all
        return path.is_file()
    return False


def _files_under(top: Path) -> Iterator[Path]:
    if top.name.endswith(_NEVER_COPIED):
        return
    if top.is_dir():
        for each in sorted(top.iterdir()):
            yield from _files_under(each)
    elif top.is_file():
        yield top


def _content(file: Path) -> str:
    try:
        state = file.stat()
        return _hashed(file, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


@lru_cache(maxsize=2**16)
def _hashed(file: Path, *_state: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
