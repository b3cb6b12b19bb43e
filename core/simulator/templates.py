"""Text with placeholders: {{ name }}, or with one of Python's formats {{ name:10.3e }}."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.space import Space
from surrolab.core.simulator.records import Inputs

PLACEHOLDER = re.compile(r"\{\{[ \t]*([^\W\d][^{}:,\n]*?)[ \t]*(?::[ \t]*([^{}\n]*?))?[ \t]*\}\}")
_FORMAT = re.compile(r"(?:[<>^])?[+-]?#?0?(?P<width>\d{0,4})(?:\.\d{1,3})?(?P<type>[dseEfFgG]?)")


class Placeholder(NamedTuple):
    name: str
    format: str
    where: str

    def on_a_grid(self) -> tuple[list[int], "Placeholder"]:
        """For a random field: the cells that it asks for, if any, and itself for one number."""
        found = re.fullmatch(r"(?:(\d+(?:x\d+|x))\s*)?(.*)", self.format)
        assert found is not None
        return list(map(int, re.findall(r"\d+", found[1] or ""))), self._replace(format=found[2])

    def filled(self, inputs: Inputs, space: Space | None) -> str:
        if not (space and self.name in space.fields):
            return self.text(inputs[self.name])
        cells, one = self.on_a_grid()
        terms = [float(inputs[each]) for each in space.terms[self.name]]
        rows = np.atleast_2d(space.fields[self.name].values(terms, cells)).tolist()
        gap = "" if re.match(r"\W*[1-9]", one.format.partition(".")[0]) else " "  # fixed widths
        return "\n".join(gap.join(map(one.text, row)) for row in rows)

    def check(self, inputs: Collection[str]) -> None:
        if self.name not in inputs:
            hint = wording.suggestion(self.name, inputs)
            raise InputError(f"{self.where}: there is no input '{self.name}'. {hint}".strip())
        if not _FORMAT.fullmatch(self.format):
            raise InputError(
                f"{self.where}: '{self.format}' is not a format. Write it as in 10.3f, 12.4E or 5d."
            )

    def text(self, value: float | str) -> str:
        if not self.format:
            # Fortran and YAML want a point before an exponent.
            return value if isinstance(value, str) else re.sub(r"^(-?\d)e", r"\1.0e", repr(value))
        parts = _FORMAT.fullmatch(self.format)
        assert parts is not None
        try:
            whole = parts["type"] == "d" and not isinstance(value, str)
            text = format(round(float(value)) if whole else value, self.format)
        except ValueError:
            raise InputError(
                f"{self.where}: {self.name} is {value!r}, which does not suit '{self.format}'."
            ) from None
        if parts["width"] and len(text) > int(parts["width"]):
            raise InputError(
                f"{self.where}: {self.name} is {text}, which is wider than the {parts['width']} "
                "places of its format."
            )
        return text

    def as_written(self, value: float | str) -> float | str:
        text = self.text(value)
        if isinstance(value, str) or float(text) == value:
            return value
        return float(text)


@dataclass(frozen=True)
class Template:
    text: str
    source: str  # for messages

    @cached_property
    def _parts(self) -> list[str | Placeholder]:
        parts: list[str | Placeholder] = []
        end, line = 0, 1
        for found in PLACEHOLDER.finditer(self.text):
            parts.append(before := self.text[end : found.start()])
            end, line = found.end(), line + before.count("\n")
            where = f"{self.source}, line {line}" if "\n" in self.text else self.source
            parts.append(Placeholder(found[1], found[2] or "", where))
        return [*parts, self.text[end:]]

    @property
    def placeholders(self) -> list[Placeholder]:
        return [each for each in self._parts if isinstance(each, Placeholder)]

    def check(self, space: Space) -> None:
        inputs = space.as_given | space.inputs
        for each in self.placeholders:
            cells, one = each.on_a_grid() if each.name in space.fields else ([], each)
            one.check(inputs)
            try:
                if each.name in space.fields and not isinstance(self, Deck):
                    raise InputError(f"{each.name} is an array, which only a template can hold.")
                if cells:
                    space.fields[each.name].check_cells(cells)
            except InputError as error:
                raise InputError(f"{each.where}: {error}") from None
        for number, line in enumerate(PLACEHOLDER.sub("", self.text).split("\n"), start=1):
            near = re.search(r"\{\{[^{},]*(?:\}|$)\}?", line)
            if near and set(re.findall(r"[^\W\d]\w*", near[0])) & {*inputs}:
                raise InputError(
                    f"{self.source}, line {number}: '{near[0]:.40}' is no placeholder. Write "
                    "{{ name }}; for a calculation, give the study an input with a formula."
                )

    def filled(self, inputs: Inputs, space: Space | None = None) -> str:
        return "".join(e if isinstance(e, str) else e.filled(inputs, space) for e in self._parts)


def with_placeholders_of(template: str, text: str, source: str) -> str:
    """A file as it is now, with the lines of a template that was made from it."""
    lines, made = text.splitlines(keepends=True), template.splitlines(keepends=True)
    found = lines.copy()
    for at, line in enumerate(made):
        if PLACEHOLDER.search(line):
            around = (each.strip() for each in PLACEHOLDER.split(line)[::3])
            pattern = re.compile(r"\s*(?:\{\{.*?\}\}|\S+)\s*".join(map(re.escape, around)))
            is_in_place = len(lines) == len(made) and pattern.fullmatch(lines[at].strip())
            alike = (row for row, each in enumerate(lines) if pattern.fullmatch(each.strip()))
            if len(rows := [at] if is_in_place else list(alike)) != 1:
                raise InputError(
                    f"{source} has changed, and it is not clear where '{line.strip():.60}' belongs "
                    "now. Take the file again on the Simulator page."
                )
            found[rows[0]] = (
                line.rstrip("\r\n") + lines[rows[0]][len(lines[rows[0]].rstrip("\r\n")) :]
            )
    return "".join(found)


@dataclass(frozen=True)
class Deck(Template):
    """An input file. It keeps its encoding, its line ends, and whether it can be run."""

    encoding: str = "utf-8"
    mode: int = 0o644

    def write(self, file: Path, inputs: Inputs, space: Space) -> None:
        try:
            file.write_bytes(self.filled(inputs, space).encode(self.encoding))
        except UnicodeError as error:
            raise InputError(f"{self.source} is in {self.encoding}: {error}.") from None
        file.chmod(self.mode | 0o600)
