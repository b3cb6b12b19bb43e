"""A simulator as the user describes it: what runs, what it reads, and where its outputs stand."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from surrolab.core.options import Chosen, Lines, OptionError, Options, Several, option
from surrolab.core.runs.roles import STATUS
from surrolab.core.runs.text import opened
from surrolab.core.simulator.commands import Commands
from surrolab.core.simulator.rules import Rule

_LONGEST = 4_000_000  # seconds, which is as long as Windows lets a thread wait


def _output_name(name: str) -> str:
    if not name.strip() or name == STATUS or "@" in name:
        raise OptionError(f"an output cannot be named '{name}'.")
    return name


class Output(Options):
    name: Annotated[str, AfterValidator(_output_name)] = option("y", "Name", "Of its column.")
    rule: Chosen[Rule] = option("after", "Found by", "The kind of rule.")
    unit: str = option("", "Unit", "For tables and plots.")
    low: float | None = option(None, "Valid from", "A smaller value fails the run.", unset="any")
    high: float | None = option(None, "Valid up to", "A larger value fails the run.", unset="any")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise OptionError("should not be under low.", ("high",))
        return self


def _function(given: str) -> str:
    file, _, name = given.rpartition(":")
    if given and not (file and name.isidentifier()):
        raise OptionError('give the file and the function, as in "model.py:simulate".')
    return given


def _settings(lines: tuple[str, ...]) -> tuple[str, ...]:
    if wrong := [each for each in lines if not re.fullmatch(r"(?a)[^\W\d]\w*\s*=[^\0]*", each)]:
        raise OptionError(f"write each as NAME=value, unlike '{wrong[0]}'.")
    return lines


def _lines_option(label: str, help: str, **more: Any) -> Any:
    return option((), label, f"{help} One on each line.", lines=True, **more)


class Simulator(Options):
    """With neither a command nor a function, its outputs are formulas."""

    command: Commands = _lines_option(
        "Commands", "Run in turn in the run's folder, without a shell. They may hold {{ input }}."
    )
    function: Annotated[str, AfterValidator(_function)] = option(
        "", "Python function", "Instead of commands, as in model.py:simulate."
    )
    timeout: float | None = option(
        None, "Time limit (s)", "A run that takes longer is ended.", unset="none", gt=0, le=_LONGEST
    )
    fail_if: Lines = _lines_option(
        "Fail if", "Texts that mark a run as failed, in any output file."
    )
    fail_unless: Lines = _lines_option("Fail unless", "Texts that a good run writes.")
    environment: Annotated[Lines, AfterValidator(_settings)] = _lines_option(
        "Environment", "Variables, as in PATH=/opt/solver/bin:$PATH.", expert=True
    )
    exit_codes: Several[int] = option((0,), "Good exit codes", "Any other fails.", expert=True)
    folder: str = option("", "Folder", "That the paths start from.", expert=True)
    templates: tuple[str, ...] = option((), "Templates", "Files with placeholders.", hidden=True)
    files: tuple[str, ...] = option((), "Files", "Copied as they are.", hidden=True)
    edited: dict[str, str] = option({}, "Edited", "Templates made in the window.", hidden=True)
    outputs: tuple[Output, ...] = option((), "Outputs", "With their rules.", hidden=True)

    @property
    def variables(self) -> dict[str, str]:
        settings = (each.partition("=") for each in self.environment)
        return {name.strip(): value.strip() for name, _, value in settings}

    @property
    def expanded_variables(self) -> dict[str, str]:
        """$NAME is what the variable is on this machine."""
        return {name: os.path.expandvars(value) for name, value in self.variables.items()}

    def place(self, name: str) -> Path:
        """Where a file lies that it names."""
        path = Path(self.folder).expanduser().absolute() / Path(name).expanduser()
        return Path(os.path.normpath(path))

    def relative(self, file: Path) -> str:
        """How it would name a file."""
        folder = self.place("")
        return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()

    def with_function_in(self, file: Path) -> Self:
        """In place of its commands: the one named simulate, or else the file's last."""
        placed = self.model_copy(update={"folder": self.folder or str(file.parent)})
        with opened(file) as stream:
            names = re.findall(
                r"^def ([^\W_]\w*)", stream.read().decode(errors="replace"), re.MULTILINE
            )
        name = "simulate" if "simulate" in names or not names else names[-1]
        return placed.model_copy(
            update={"function": f"{placed.relative(file)}:{name}", "command": ()}
        )

    @property
    def runs_code(self) -> bool:
        return bool(self.command or self.function)

    @property
    def is_described(self) -> bool:
        return self.runs_code or bool(self.outputs)

    @property
    def title(self) -> str:
        """What runs, in a few words."""
        return self.function or "; ".join(self.command) or "formulas"
