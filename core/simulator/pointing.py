"""From a number that the user has clicked, to a placeholder for it or to a rule that finds it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Self

import numpy as np

from surrolab.core.errors import InputError
from surrolab.core.runs.reading import read
from surrolab.core.simulator import words
from surrolab.core.simulator.rules import After, Column, FileRule, Grid, Json, Regex, Source
from surrolab.core.simulator.templates import PLACEHOLDER

_MARKER = 918273645546372  # stands in for the number, to see where a parser puts it
_FARTHEST = 200  # lines above a number, among which a text is looked for
_MOST_WORDS = 4  # of such a text
_NARROWEST = 3  # rows or columns of a block that is offered as a map


@dataclass(frozen=True)
class Spot:
    """A number in a text."""

    text: str
    start: int
    end: int

    @classmethod
    def at(cls, text: str, line: int, column: int) -> Self | None:
        """Both count from 0."""
        lines = re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", text)
        if not (found := next((e for at, e in enumerate(lines) if at == line), None)):
            return None
        for start, end in numbers_on(found[1]):
            if start <= column <= end:
                return cls(text, found.start() + start, found.start() + end)
        return None

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def value(self) -> float:
        return words.as_number(self.written)

    @cached_property
    def before(self) -> list[str]:
        """Its own line up to it, and then the lines above."""
        return re.split(r"\r\n?|\n", self.text[: self.start])[: -_FARTHEST - 1 : -1]

    @property
    def name(self) -> str:
        """A guess, from the nearest word before it."""
        for line in self.before[:2]:
            plain = re.sub(r"\([^)]*\)|\[[^]]*\]", "", PLACEHOLDER.sub("", line))
            found = (e[0] for e in reversed(list(words.words(plain))) if not e["number"])
            named = (re.sub(r"\W+", "_", each).strip("_") for each in found)
            if name := next((e for e in named if e.isidentifier() and e.lower() != "constant"), ""):
                return name
        return ""

    def replaced(self, name: str, *, keeps_width: bool, span: float = np.inf) -> str:
        """The text, with a placeholder here. If it `keeps_width`, it may fill the spaces before.

        Where there is room, it gets the digits that cut the `span` of its input into 1,000 steps.
        """
        start, format = self.start, ""
        if keeps_width:
            spaces = len(self.before[0]) - len(self.before[0].rstrip(" "))
            start -= max(spaces - 1, 0)
            digits, exponent = re.findall(r"(?:\.(\d*))?([eEdD]?)[-+]?\d*$", self.written)[0]
            kind = "f" if not exponent else "e" if exponent.islower() else "E"
            unit = 10 ** np.floor(np.log10(abs(self.value) or 1)) if exponent else 1
            wanted = np.ceil(np.log10(1000 * unit / span)) if 0 < span < np.inf else 0
            room = max(self.start - start - 1, 0)  # one place is left for a sign or a digit
            decimals = int(np.clip(wanted, len(digits), len(digits) + room))
            shape = f".{decimals}{kind}" if exponent or "." in self.written else "d"
            format = f":{self.end - start}{shape}"
        return f"{self.text[:start]}{{{{ {name}{format} }}}}{self.text[self.end :]}"


def numbers_on(line: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    blanked = PLACEHOLDER.sub(lambda found: "_" * len(found[0]), line)
    for each in words.words(blanked):
        if each["number"] and not each["tail"].startswith((".", "#")[len(each["tail"]) < 2 :]):
            yield each.span("number")


def rules_for(spot: Spot, source: Source, file: str) -> dict[str, FileRule]:
    """Ways to find it, by their descriptions, the likeliest first. `file` is what rules name."""
    marked = f"{spot.text[: spot.start]}{_MARKER}{spot.text[spot.end :]}"
    is_labelled = bool(re.search(r"[^\W\d]{2}|[=:]", spot.before[0]))
    is_sheet = source.name.lower().endswith((".csv", ".tsv"))
    in_text = _that_find(spot, source, _in_text(spot, source, file))
    in_table = _in_table(marked, file) if is_sheet or not is_labelled else {}
    if in_table and not _that_find(spot, source, iter(in_table.items())):
        in_table = {}
    single = _that_find(spot, source, _in_json(marked, file)) or in_table or in_text
    return single | _in_grid(spot, source, file)


def _that_find(
    spot: Spot, source: Source, offered: Iterator[tuple[str, FileRule]]
) -> dict[str, FileRule]:
    """The first that does."""
    for description, rule in offered:
        with suppress(InputError):
            if rule.find(source) == {"": spot.value}:
                return {description: rule}
    return {}


def _in_json(marked: str, file: str) -> Iterator[tuple[str, FileRule]]:
    def paths(value: Any, above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from paths(each, (*above, str(key)))
        elif value == _MARKER:
            yield above

    with suppress(ValueError):
        for steps in filter(None, paths(json.loads(marked), ())):
            pointer = "".join("/" + e.replace("~", "~0").replace("/", "~1") for e in steps)
            for path in (".".join(steps), pointer):
                yield f"the value of {path}", Json(file=file, path=path)


def _in_table(marked: str, file: str) -> dict[str, FileRule]:
    try:
        table = read(marked).frame
    except InputError:
        return {}
    if len(cells := np.argwhere(table.to_numpy() == _MARKER)) != 1 or table.size == 1:
        return {}
    row, name = int(cells[0, 0]) + 1, str(table.columns[cells[0, 1]])
    cell = ("the last row", -1) if row == len(table) else (f"row {row}", row)
    found: dict[str, dict[str, Any]] = {f"{cell[0]} of {name}": {"row": cell[1]}}
    if len(table) > 1:
        first = table.iloc[:, 0]
        is_along = first.dtype.kind in "if" and (first.diff()[1:] > 0).all() and first.name != name
        along = {"along": (first.name,)} if is_along else {}
        if along:
            place = float(first.iloc[row - 1])
            found[f"{name} where {first.name} is {place:g}"] = along | {"at": (place,)}
        found |= {f"the {each} of {name}": {"take": each} for each in ("max", "min", "mean")}
        found[f"all of {name}"] = along
    return {text: Column(file=file, column=name, **each) for text, each in found.items()}


def _in_grid(spot: Spot, source: Source, file: str) -> dict[str, FileRule]:
    """The block of numbers around it, under the nearest text."""
    own, above = spot.before[0] + spot.text[spot.start :].split("\n", 1)[0], spot.before[1:]
    width = _numbers_alone(own)
    rows = [own, *takewhile(lambda line: _numbers_alone(line) == width, above)]
    headings = list(takewhile(lambda line: not any(_texts_on(line)), above[len(rows) - 1 :]))
    if width < _NARROWEST or sum(bool(_numbers_alone(each)) for each in headings) > 1:
        return {}  # more than a line of column numbers: rows that are folded, or another block
    rule, up = Grid(file=file, below=len(headings)), len(rows) + len(headings)
    if up < len(spot.before):
        if not headings and len(list(words.words(spot.before[up]))) == width:
            return {}  # a table, with its columns' names
        start, end = next(_texts_on(spot.before[up]))
        text = " ".join(spot.before[up][start:end].split())
        ends = [each.end() for each in words.phrase(text, strict=True).finditer(source.text)]
        occurrence = _occurrence(ends, _start_of_line(spot, up) + end)
        rule = rule.model_copy(update={"grid": text, "occurrence": occurrence})
    with suppress(InputError):
        values = rule.block(source)
        if np.array_equal(values[:, 0], np.arange(len(values)) + 1):
            rule, values = rule.model_copy(update={"skip": 1}), values[:, 1:]
        if len(values) >= max(len(rows), _NARROWEST) and spot.value in values[len(rows) - 1]:
            return {f"the whole block, as a map of {len(values.T)} × {len(values)} cells": rule}
    return {}


def _numbers_alone(line: str) -> int:
    """How many it holds, if it holds nothing else."""
    found = list(words.words(line))
    return len(found) * all(each["number"] for each in found)


def _in_text(spot: Spot, source: Source, file: str) -> Iterator[tuple[str, FileRule]]:
    """After the nearest words, on its own line or above it."""
    own = list(words.words(spot.before[0]))
    line_start = spot.start - len(spot.before[0])
    for below, line in enumerate(spot.before):
        for start, end in reversed(list(_texts_on(line))):
            text = " ".join(line[start:end].split())
            skip = len(own) if below else sum(each.start() >= end for each in own)
            limit = line_start + end if not below else _start_of_line(spot, below) + end
            rule = After(file=file, after=text, below=below, skip=skip)
            occurrence = _occurrence(
                [each.end() for each in rule.pattern.finditer(source.text)], limit
            )
            description = f"the number {'under' if below else 'after'} '{text}'"
            description += f" ({occurrence})" * bool(occurrence)
            for decimal in ("auto", "point"):
                yield (
                    description,
                    rule.model_copy(update={"occurrence": occurrence, "decimal": decimal}),
                )
            if not (below or skip):  # as where a unit follows that could be a multiplier
                pattern = rf"{rule.pattern.pattern}[\s=:]*([-+]?[\d.]+(?:[eEdD][-+]?\d+)?)"
                yield description, Regex(file=file, regex=pattern, occurrence=occurrence)
    starts = [each.start() for each in After().pattern.finditer(source.text)]
    occurrence = _occurrence(starts, line_start)
    plain = After(file=file, skip=len(own), occurrence=occurrence, decimal="point")
    yield "the number in this place", plain


def _start_of_line(spot: Spot, below: int) -> int:
    return spot.start - sum(len(each) + 1 for each in spot.before[: below + 1]) + 1


def _texts_on(line: str) -> Iterator[tuple[int, int]]:
    """Runs of words between its numbers, with the = or : that ends them."""
    run: list[re.Match[str]] = []
    for each in [*words.words(line), None]:
        if each and not each["number"]:
            run.append(each)
            continue
        if any(re.search(r"[^\W\d]", word[0]) for word in run):
            sign = re.compile(r"""[)\]"']?(\s*[=:])?""").match(line, run[-1].end())
            yield run[-_MOST_WORDS:][0].start(), sign.end() if sign else run[-1].end()
        run = []


def _occurrence(places: list[int], own: int) -> str:
    number = sum(each <= own for each in places)
    if len(places) == 1:
        return ""
    return "last" if number == len(places) else "first" if number <= 1 else str(number)
