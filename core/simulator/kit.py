"""A simulator checked against its inputs, with its files read: all that a run needs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.digests import digest
from surrolab.core.errors import InputError
from surrolab.core.inputs.space import Space
from surrolab.core.runs import columns, formula
from surrolab.core.runs.quantities import brief
from surrolab.core.simulator.commands import Command
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.inventory import Inventory
from surrolab.core.simulator.records import Inputs
from surrolab.core.simulator.rules import FileRule, Formula, Returned
from surrolab.core.simulator.templates import Template


class Kit:
    def __init__(self, simulator: Simulator, space: Space) -> None:
        self.simulator, self.space = simulator, space
        _check_kind(simulator, space)
        self.commands = [Command.parse(each) for each in simulator.command]
        self.inventory = Inventory(simulator, self.commands)
        self._placeholders = [each for text in self._texts() for each in text.placeholders]
        for text in self._texts():
            text.check(space)
        self._formatted = [e for e in self._placeholders if e.format and e.name in space.inputs]
        self._check_formats()
        self._check_every_input_is_used()
        # All that decides what a run writes, but for the inputs that vary.
        self.version = digest(
            [[each.text for each in command.templates] for command in self.commands],
            simulator.function,
            simulator.variables,
            {
                name: (e.formula, e.is_fixed and (e.levels or e.bounds))
                for name, e in space.inputs.items()
            },
            self.inventory.contents,
            *(each.model_dump(exclude={"law": {"unit"}}) for each in space.fields.values()),
        )

    def _texts(self) -> Iterator[Template]:
        yield from self.inventory.templates.values()
        yield from (each for command in self.commands for each in command.templates)
        yield from (Template(value, name) for name, value in self.simulator.variables.items())

    def _check_every_input_is_used(self) -> None:
        space = self.space
        used = {each.name for each in self._placeholders}
        for each in self.simulator.outputs:
            if isinstance(each.rule, Formula):
                named = formula.names_in(each.rule.formula)
                used |= {columns.match(name, list(space.inputs)) or "" for name in named}
        used = space.with_sources(used.union(*(space.terms.get(name, ()) for name in used)))
        for shares in space.mixtures:  # the last follows from the others
            used |= set(shares) if len(set(shares) - used) == 1 else set()
        if self.commands and (idle := brief([name for name in space.varied if name not in used])):
            raise InputError(
                f"No template or command uses {wording.listing(idle)}. Write {{{{ {idle[0]} }}}} "
                "where its value belongs, or remove the input."
            )

    def _check_formats(self) -> None:
        """Too few digits would run a whole design at a few points."""
        for each in self._formatted:
            law = self.space.inputs[each.name]
            if law.choices == np.inf and not law.formula:
                values = law.quantiles(np.linspace(0.025, 0.975, 20)).tolist()
                written = {each.as_written(value) for value in values}
                is_lost = 0 in written and law.law.startswith("log")
                if is_lost or len(written) < (2 if each.format.endswith("d") else 5):
                    raise InputError(
                        f"{each.where}: '{each.format}' has too few digits for {each.name}, which "
                        f"is {law.description}."
                    )

    def rounded(self, x: Array) -> Array:
        """A matrix of the study's inputs, as the formats will write them."""
        x = x.copy()
        for each in (e for e in self._formatted if not self.space.inputs[e.name].levels):
            column = x[:, self.space.position[each.name]]
            column[:] = list(map(each.as_written, column.tolist()))
        return x

    def as_written(self, runs: pd.DataFrame) -> list[Inputs]:
        """The inputs of each run, rounded as their formats round them."""
        cells = {name: self._typed(name, runs[name]) for name in self.space.inputs}
        for each in self._formatted:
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
        wanted = {
            "file": str(self.simulator.place(file)),
            "name": name,
            "inputs": list(self.space.as_given),
        }
        return wanted if name else {}

    def instructions(self, inputs: Inputs, folder: Path) -> dict[str, Any]:
        """For the host."""
        filled = [each.filled(inputs) for each in self.commands]
        settings = self.simulator.expanded_variables.items()
        given = self.space.with_arrays(inputs).items() if self.simulator.function else ()
        return {
            "folder": str(folder),
            "inputs": {name: e.tolist() if name in self.space.fields else e for name, e in given},
            "environment": {name: Template(value, name).filled(inputs) for name, value in settings},
            "commands": [([self.inventory.located(e[0]), *e[1:]], *files) for e, *files in filled],
            "exit_codes": self.simulator.exit_codes,
        }


def _check_kind(simulator: Simulator, space: Space) -> None:
    if not simulator.is_described:
        raise InputError("There is no simulator yet. Give a command, a function, or formulas.")
    if simulator.command and simulator.function:
        raise InputError("A simulator has commands or a function, and this one has both.")
    names = list(space.inputs | space.as_given)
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
