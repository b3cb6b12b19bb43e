"""A simulator checked against its inputs, with its files read: all that a run needs."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.digests import digest
from surrolab.core.errors import InputError
from surrolab.core.inputs.space import Space
from surrolab.core.runs import columns, formula
from surrolab.core.runs.text import decode, opened
from surrolab.core.simulator import python
from surrolab.core.simulator.commands import Command
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.records import Inputs
from surrolab.core.simulator.rules import FileRule, Formula, Returned
from surrolab.core.simulator.templates import Deck, Template

TEMPLATE_SUFFIX = ".tpl"  # which a run's file does not have
_SCRIPTS = (".py", ".sh", ".bash", ".r", ".jl", ".pl", ".rb", ".bat", ".ps1")
_NEVER_COPIED = (".surrolab", ".surrolab-journal", ".runs", "__pycache__", ".git")


def read_deck(simulator: Simulator, name: str) -> Deck:
    """As it was edited in the window, if it was."""
    file = Path(simulator.folder) / Path(name).expanduser()
    if name in simulator.edited and not file.is_file():
        return Deck(simulator.edited[name], name)
    with opened(file) as stream:
        text, encoding = decode(stream.read(), any_bytes=True)
    encoding = "utf-8" if encoding == "ascii" else encoding
    return Deck(simulator.edited.get(name, text), name, encoding, file.stat().st_mode & 0o777)


class Kit:
    def __init__(self, simulator: Simulator, space: Space) -> None:
        self.simulator, self.space = simulator, space
        self.folder = Path(simulator.folder).expanduser().absolute()
        _check_kind(simulator, space)
        self.commands = [Command.parse(each) for each in simulator.command]
        self.environment = simulator.variables
        self.templates = {
            self._name_in_a_run(self.folder / name).removesuffix(TEMPLATE_SUFFIX): read_deck(
                simulator, name
            )
            for name in simulator.templates
        }
        if len(self.templates) < len(set(simulator.templates)):
            raise InputError("Two templates would have the same name in a run's folder.")
        self.files = dict(self._files_to_copy())
        # An old result among the files must not pass for that of a run.
        read = {each.rule.source for each in simulator.outputs if isinstance(each.rule, FileRule)}
        self.copied = [name for name in self.files if name not in read]
        self._placeholders = [each for text in self._texts() for each in text.placeholders]
        for each in self._placeholders:
            each.check(space.inputs)
        self._check_every_input_is_used()
        self._contents = {file: _content(file) for file in (*self.files.values(), *self._code())}
        self.version = digest(
            [[each.text for each in command.templates] for command in self.commands],
            simulator.function,
            self.environment,
            {
                name: (e.formula, e.is_fixed and (e.levels or e.bounds))
                for name, e in space.inputs.items()
            },
            {name: deck.text for name, deck in self.templates.items()},
            sorted((self._name_in_a_run(file), each) for file, each in self._contents.items()),
        )

    # Its files

    def _name_in_a_run(self, file: Path) -> str:
        file = Path(os.path.normpath(file))
        folder = Path(os.path.normpath(self.folder))
        return file.relative_to(folder).as_posix() if folder in file.parents else file.name

    def _files_to_copy(self) -> Iterator[tuple[str, Path]]:
        """Those that are listed, and the scripts beside the study that a command names."""
        words = (each.text for command in self.commands for each in command.arguments)
        scripts = [
            each
            for each in words
            if each.lower().endswith(_SCRIPTS)
            and not (Path(each).is_absolute() or ".." in Path(each).parts)
            and os.path.isfile(self.folder / each)  # noqa: PTH113  (a word may be too long a name)
        ]
        for script in [self.folder / each for each in scripts if each.endswith(".py")]:
            scripts += map(str, python.with_neighbours(script))
        taken = {*self.templates, *(each + TEMPLATE_SUFFIX for each in self.templates)}
        for listed in (*self.simulator.files, *scripts):
            path = self.folder / Path(listed).expanduser()
            tops = [path] if path.exists() else sorted(path.parent.glob(path.name))
            if not tops:
                raise InputError(f"There is no file {path}, which the simulator needs.")
            for top in tops:
                start = "" if top.resolve() == self.folder.resolve() else self._name_in_a_run(top)
                for file in _files_under(top):
                    name = (Path(start) / file.relative_to(top)).as_posix()
                    if name not in taken:
                        yield name, file

    def _code(self) -> Iterator[Path]:
        """Files that runs use where they are. A program on the PATH belongs to the machine."""
        if self.to_load:
            if not (file := Path(self.to_load["file"])).is_file():
                raise InputError(f"There is no file {file}.")
            yield from python.with_neighbours(file)
        for command in self.commands:
            words = [self._located(command.arguments[0].text)]
            words += [e.text for e in command.arguments[1:] if e.text.lower().endswith(_SCRIPTS)]
            yield from (Path(e) for e in words if Path(e).is_absolute() and os.path.isfile(e))  # noqa: PTH113

    def _located(self, program: str) -> str:
        """One that is in the run's folder is run from there, and one beside the study from here."""
        if (name := Path(program).as_posix()) in self.files or name in self.templates:
            return os.path.join(os.curdir, name)  # noqa: PTH118  (pathlib would drop the dot)
        beside = self.folder / Path(program).expanduser()
        is_on_path = Path(program).name == program and self._on_path(program)
        return str(beside) if beside.is_file() and not is_on_path else program

    def _on_path(self, program: str) -> str | None:
        return shutil.which(program, path=self.steady_environment().get("PATH"))

    # Checks

    def _texts(self) -> Iterator[Template]:
        yield from self.templates.values()
        yield from (each for command in self.commands for each in command.templates)
        yield from (Template(value, name) for name, value in self.environment.items())

    def _check_every_input_is_used(self) -> None:
        space = self.space
        used = {each.name for each in self._placeholders}
        for each in self.simulator.outputs:
            if isinstance(each.rule, Formula):
                named = formula.names_in(each.rule.formula)
                used |= {columns.match(name, list(space.inputs)) or "" for name in named}
        used = space.with_sources(used)
        for shares in space.mixtures:  # the last follows from the others
            used |= set(shares) if len(set(shares) - used) == 1 else set()
        if self.commands and (idle := [name for name in space.varied if name not in used]):
            raise InputError(
                f"No template or command uses {wording.listing(idle)}. Write {{{{ {idle[0]} }}}} "
                "where its value belongs, or remove the input."
            )

    def check_programs(self) -> None:
        """On this machine. A later one that is given by a path may yet be built by the first."""
        for at, command in enumerate(self.commands):
            if command.arguments[0].placeholders:
                continue
            program = self._located(command.arguments[0].text)
            name = Path(program).as_posix()
            if name in self.templates:
                continue
            file = self.files.get(name, Path(program))
            if file.is_absolute() and file.is_file() and not os.access(file, os.X_OK):
                raise InputError(
                    f"{file} may not be run. Allow it with chmod +x, or put its interpreter first."
                )
            is_bare = Path(program).name == program
            is_found = self._on_path(program) if is_bare else file.is_absolute() and file.is_file()
            if not is_found and (is_bare or at == 0 or file.is_absolute()):
                where = "on the PATH or " * is_bare + f"in {self.folder}"
                raise InputError(f"There is no program '{program}' {where}.")

    def check_unchanged(self) -> None:
        for file, content in self._contents.items():
            if _content(file) != content:
                raise InputError(
                    f"{file} was changed while the runs were being made, so no more were started."
                )

    # One run

    def as_written(self, runs: pd.DataFrame) -> list[Inputs]:
        """The inputs of each run, rounded as their formats round them."""
        cells = {name: self._typed(name, runs[name]) for name in self.space.inputs}
        for each in (e for e in self._placeholders if e.format):
            for row, value in enumerate(values := cells[each.name]):
                try:
                    values[row] = each.as_written(value)
                except InputError as error:
                    raise InputError(f"Run {row + 1}: {error}") from None
        return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]

    def _typed(self, name: str, column: pd.Series) -> list[Any]:
        """A whole number that does not vary continuously may be meant for a field of integers."""
        values, marginal = column.to_list(), self.space.inputs[name]
        if np.isinf(marginal.choices) and not marginal.formula:
            return values
        return [
            int(e) if isinstance(e, float) and e % 1 == 0 and abs(e) < 1e15 else e for e in values
        ]

    @property
    def to_load(self) -> dict[str, Any]:
        file, _, name = self.simulator.function.rpartition(":")
        wanted = {"file": str(self.folder / file), "name": name, "inputs": list(self.space.inputs)}
        return wanted if name else {}

    def steady_environment(self) -> dict[str, str]:
        """$NAME is what the variable was before. Placeholders are left as they are."""
        return {name: os.path.expandvars(value) for name, value in self.environment.items()}

    def instructions(self, inputs: Inputs, folder: Path) -> dict[str, Any]:
        """For the host."""
        filled = [each.filled(inputs) for each in self.commands]
        settings = self.steady_environment().items()
        return {
            "folder": str(folder),
            "inputs": inputs,
            "environment": {name: Template(value, name).filled(inputs) for name, value in settings},
            "commands": [([self._located(e[0]), *e[1:]], *files) for e, *files in filled],
            "exit_codes": self.simulator.exit_codes,
        }


def _check_kind(simulator: Simulator, space: Space) -> None:
    if not simulator.is_described:
        raise InputError("There is no simulator yet. Give a command, a function, or formulas.")
    if simulator.command and simulator.function:
        raise InputError("A simulator has commands or a function, and this one has both.")
    names = list(space.inputs)
    for each in simulator.outputs:
        if each.name in names:
            raise InputError(
                f"The output '{each.name}' has the name of an input or another output."
            )
        if isinstance(each.rule, FileRule) and not simulator.runs_code:
            raise InputError(f"The output '{each.name}' is read from a file, but no command runs.")
        if isinstance(each.rule, Returned) and not simulator.function:
            raise InputError(f"The output '{each.name}' needs a rule that says where it stands.")
        if isinstance(each.rule, Formula):
            _check_formula(each.name, each.rule.formula, None if simulator.function else names)
        names.append(each.name)


def _check_formula(output: str, text: str, known: list[str] | None) -> None:
    """What a function returns is not `known` before it has run."""
    try:
        used = [each.partition("@")[0] for each in formula.names_in(text)]
        if known is not None:
            columns.find(used, known)
    except InputError as error:
        message = str(error).replace("no column", "no input or earlier output")
        raise InputError(f"In the formula of {output}: {message}") from None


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
