"""Output rules: where in a run's files a number stands."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, PositiveInt, model_validator

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.inputs.marginal import Positive
from surrolab.core.options import Choice, OptionError, Several, option
from surrolab.core.runs import columns
from surrolab.core.runs.quantities import endings, grid
from surrolab.core.runs.reading import read
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.text import decode, opened
from surrolab.core.simulator import words
from surrolab.core.simulator.host import LOG, RETURNED
from surrolab.core.simulator.python import numbers_in

Decimal = Literal["auto", "point", "comma"]


class Source:
    """A file of a run, read once for all its rules."""

    def __init__(self, path: Path, name: str, start: int = 0) -> None:
        """What lies before the byte `start` is older than the run."""
        self.path, self.name, self._start = path, name, start
        self._tables: dict[ReadOptions, pd.DataFrame] = {}

    @cached_property
    def text(self) -> str:
        with opened(self.path) as file:
            file.seek(self._start)
            return re.sub("\r\n?", "\n", decode(file.read(), any_bytes=True).text)

    def table(self, options: ReadOptions) -> pd.DataFrame:
        if self._start:
            raise InputError(f"it added to an old {self.name}, which should not be among the files")
        if options not in self._tables:
            self._tables[options] = read(self.path, options).frame
        return self._tables[options]

    @contextmanager
    def blamed(self, position: int | None = None, lines_below: int = 0) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            where = self.name
            if position is not None:
                where += f", line {words.line_number(self.text, position) + lines_below}"
            raise InputError(f"{where}: {error}") from None


class Rule(Choice):
    """Its name is also that of its main option, by which a study file tells the kinds apart."""

    kind: ClassVar[str] = "kind of rule"

    @classmethod
    def variants(cls) -> Mapping[str, Any]:
        return {each.name: each for each in (After, Regex, Column, Grid, Json, Formula, Returned)}


def _inside_the_run(name: str) -> str:
    path = PureWindowsPath(name)  # which knows both kinds of slash
    if path.anchor or ".." in path.parts:
        raise OptionError("name a file inside the run's folder, as runs must not share one.")
    return PurePosixPath(*path.parts).as_posix() if path.parts else ""


class FileRule(Rule):
    file: Annotated[str, AfterValidator(_inside_the_run)] = option(
        "", "File", "In the run's folder. If none is given, what the program printed."
    )

    @property
    def source(self) -> str:
        return self.file or LOG

    @abstractmethod
    def find(self, source: Source) -> dict[str, float]:
        """Numbers, by what their names end in. One alone has no ending."""


def _decimal_option() -> Any:
    return option("auto", "Decimal mark", "A point, unless a comma leaves a doubt.", expert=True)


def _occurrence(given: Any) -> str:
    if not re.fullmatch(r"first|last|[1-9]\d*|", text := str(given).strip().lower()):
        raise OptionError(f"should be first, last or a number from 1, not {given!r}.")
    return text


def _chosen(pattern: re.Pattern[str], wanted: str, what: str, source: Source) -> re.Match[str]:
    found = list(pattern.finditer(source.text))
    at = {"": 0, "first": 0, "last": -1}[wanted] if not wanted.isdigit() else int(wanted) - 1
    if not found:
        raise InputError(f"{source.name} does not hold {what}")
    if at >= len(found) or (len(found) > 1 and not wanted):
        lines = wording.listing(words.line_number(source.text, e.start()) for e in found[:5])
        advice = "" if wanted else ": set occurrence to 'first' or 'last'"
        raise InputError(
            f"{source.name} holds {what} {wording.count(len(found), 'time')} "
            f"(line {lines}{'…' * (len(found) > 5)}){advice}"
        )
    return found[at]


def _occurrence_option() -> Any:
    return option("", "Occurrence", "If there are several: first, last, or its number from 1.")


class After(FileRule):
    """The number after a text."""

    name: ClassVar[str] = "after"

    after: str = option("", "Text", "The number follows it. With none, it starts its line.")
    occurrence: Annotated[str, BeforeValidator(_occurrence)] = _occurrence_option()
    skip: int = option(0, "Words to skip", "Words or numbers that come first.", expert=True, ge=0)
    below: int = option(0, "Lines below", "Look so many lines under the text.", expert=True, ge=0)
    decimal: Decimal = _decimal_option()

    @property
    def pattern(self) -> re.Pattern[str]:
        if self.after.strip():
            return words.phrase(self.after, strict=True)
        return re.compile(r"^(?=.*\S)", re.MULTILINE)

    def find(self, source: Source) -> dict[str, float]:
        what = f"'{self.after}'" if self.after.strip() else "a line of text"
        found = _chosen(self.pattern, self.occurrence, what, source)
        lines = source.text[found.end() :].split("\n", self.below + 1)[self.below :]
        following = list(words.words(lines[0] if lines else "", self.decimal))[self.skip :]
        with source.blamed(found.start(), self.below):
            if not following:
                raise InputError(f"no number follows {what}")
            return {"": words.number_in(following[0], self.decimal)}


def _with_one_group(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise OptionError(f"this is not a regular expression: {error}.") from None
    if groups > 1:
        raise OptionError("put only the number in brackets, and write other groups as (?:…).")
    return pattern


class Regex(FileRule):
    """What a regular expression catches."""

    name: ClassVar[str] = "regex"

    regex: Annotated[str, AfterValidator(_with_one_group)] = option(
        "", "Expression", r"With the number in brackets, as in flow is (\S+) m3."
    )
    occurrence: Annotated[str, BeforeValidator(_occurrence)] = _occurrence_option()
    decimal: Decimal = _decimal_option()

    def find(self, source: Source) -> dict[str, float]:
        pattern = re.compile(self.regex, re.MULTILINE)
        found = _chosen(pattern, self.occurrence, f"a match of '{self.regex}'", source)
        with source.blamed(found.start()):
            return {"": words.as_number(found[pattern.groups] or "", self.decimal)}


Name = Annotated[str, BeforeValidator(str)]  # of a column, or its number


class Column(FileRule):
    """A cell of a table, a summary of a column, or all of one."""

    name: ClassVar[str] = "column"

    column: Name = option("1", "Column", "Its heading, or its number from 1.")
    row: int | None = option(None, "Row", "From 1; −1 is the last.", unset="all")
    take: Literal["max", "min", "mean", "sum"] | None = option(
        None, "Summary", "One number for the whole column."
    )
    along: Several[Name] = option(
        (), "Along", "The column of the times or places, which then name the values."
    )
    at: Several[float] = option((), "At", "Times or places to interpolate at.", expert=True)
    skip: int | None = option(None, "Lines to skip", "Above the table.", expert=True, ge=0)
    decimal: Decimal = _decimal_option()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.row == 0:
            raise OptionError("rows count from 1, or back from −1.", ("row",))
        if self.row and (self.take or self.at):
            raise OptionError("a single row has nothing to sum up or interpolate.", ("row",))
        if self.at and len(self.along) != 1:
            raise OptionError("name the one column that they lie along.", ("at",))
        return self

    def find(self, source: Source) -> dict[str, float]:
        table = source.table(ReadOptions(skip=self.skip, decimal=self.decimal))
        with source.blamed():
            if abs(self.row or 1) > len(table):
                raise InputError(f"the table has only {wording.count(len(table), 'row')}")
            *above, last = np.isnan(columns.numbers_or_nan(table.iloc[:, 0]))
            if above and last and not any(above) and (self.row or -1) < 0:
                raise InputError(
                    f"the last row starts with '{table.iat[-1, 0]!s}', unlike the others"
                )
            if self.row:
                cell = table.iloc[[self.row - (self.row > 0)]]
                return {"": float(_numbers(cell, self.column)[0])}
            values = _numbers(table, self.column)
            places = [_numbers(table, each) for each in self.along] or [
                np.arange(1, len(table) + 1).astype(float)
            ]
            if self.at:
                values, places = self._interpolated(places[0], values), [np.array(self.at)]
            if self.take or len(self.at) == 1:
                return {"": float(getattr(np, self.take or "sum")(values))}
            names = endings(np.transpose(places))
            if len(set(names)) < len(names):
                raise InputError(f"two rows have the same {wording.listing(self.along)}")
            return dict(zip(names, values.tolist(), strict=True))

    def _interpolated(self, places: Array, values: Array) -> Array:
        order = np.argsort(places, kind="stable")
        low, high = places.min(), places.max()
        slack = 1e-9 * max(abs(low), abs(high))
        if beyond := [each for each in self.at if not low - slack <= each <= high + slack]:
            raise InputError(f"{self.along[0]} goes from {low:g} to {high:g}, not to {beyond[0]:g}")
        return np.interp(self.at, places[order], values[order])


def _numbers(table: pd.DataFrame, wanted: str) -> Array:
    names = list(table.columns)
    if wanted.isdigit() and wanted not in names:
        if not 1 <= int(wanted) <= len(names):
            raise InputError(f"the table has {wording.count(len(names), 'column')}, not {wanted}")
        wanted = names[int(wanted) - 1]
    [name] = columns.find([wanted], names)
    values = columns.numbers_or_nan(table[name])
    if len(bad := table.index[~np.isfinite(values)]):
        raise InputError(f"{name} is not a number in {wording.rows(bad)}")
    return values


class Grid(FileRule):
    """A map: a block of numbers, with a line for each row of cells."""

    name: ClassVar[str] = "grid"

    grid: str = option("", "Text", "The block stands under it. With none, it starts the file.")
    occurrence: Annotated[str, BeforeValidator(_occurrence)] = _occurrence_option()
    size: Several[Positive] = option((), "Size", "Along x and y. By default a cell is 1 by 1.")
    cells: Several[PositiveInt] = option(
        (), "Cells", "Along x and y, to interpolate onto, so that all grids give one map."
    )
    below: int = option(0, "Lines to skip", "Of headings, under the text.", expert=True, ge=0)
    skip: int = option(0, "Words to skip", "Such as each row's number.", expert=True, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in (each for each in ("size", "cells") if len(getattr(self, each)) not in (0, 2)):
            raise OptionError("give two numbers: along x, and along y.", (name,))
        return self

    def find(self, source: Source) -> dict[str, float]:
        values = self.block(source)
        counts = values.shape[::-1]
        own, wanted = (
            [
                (np.arange(n) + 0.5) * e / n
                for n, e in zip(cells, self.size or self.cells or counts, strict=True)
            ]
            for cells in (counts, self.cells or counts)
        )
        for old, new in zip(own, wanted, strict=True):  # along x, and then along y
            values = np.array([np.interp(new, old, row) for row in values]).T
        return dict(zip(endings(grid(*wanted)), values.ravel().tolist(), strict=True))

    def block(self, source: Source) -> Array:
        start, rows = 0, list[list[float]]()
        if self.grid.strip():
            pattern = words.phrase(self.grid, strict=True)
            start = _chosen(pattern, self.occurrence, f"'{self.grid}'", source).start()
        lines = enumerate(source.text[start:].split("\n"))
        for below, line in islice(lines, self.below + bool(self.grid.strip()), None):
            found = re.split(r"\s*[,;]\s*|\s+", line.strip().rstrip(",;"))[self.skip :]
            if not any(
                re.fullmatch(r"[-+−.\d][-+.\deEdD]*", e) and re.search(r"\d", e) for e in found
            ):
                if rows or re.search(r"[^\W\d]{2}", line):  # before it, only rules and blanks
                    break
                continue
            is_worded = re.match(r"\s*(?!nan|inf)[^\W\d]", line, re.IGNORECASE)
            if is_worded and (not self.skip or (rows and len(found) != len(rows[0]))):
                break  # the next text, which may hold a number too
            with source.blamed(start, below):
                if re.search(r"\d,\d", line) and re.search(r";|\d\s+[-\d]", line):
                    raise InputError("its commas may be decimal ones, which a grid cannot have")
                rows.append([words.as_number(each) for each in found])
                if len(rows[-1]) != len(rows[0]):
                    raise InputError(
                        f"this row has {len(rows[-1])} cells, and the first {len(rows[0])}"
                    )
        if not (rows and rows[0]):
            raise InputError(
                f"{source.name} holds no block of numbers there: below passes headings"
            )
        return np.array(rows)


class Json(FileRule):
    """A number, or a list of them, in a JSON file."""

    name: ClassVar[str] = "json"

    path: str = option("", "Path", "As in results.wells[0].peak, or /results/wells/0/peak.")

    @property
    def steps(self) -> list[str]:
        if self.path.startswith("/"):  # a JSON pointer, whose keys may hold anything
            return [e.replace("~1", "/").replace("~0", "~") for e in self.path.split("/")[1:]]
        return re.findall(r"[^.\[\]]+", self.path)

    def find(self, source: Source) -> dict[str, float]:
        value = _parsed(source)
        with source.blamed():
            for step in self.steps:
                try:
                    value = value[int(step) if isinstance(value, list) else step]
                except (LookupError, TypeError, ValueError):
                    hint = wording.suggestion(step, value) if isinstance(value, dict) else ""
                    raise InputError(f"there is no '{step}' on {self.path}. {hint}") from None
            found = dict(numbers_in(value))
            if not (found and np.isfinite(list(found.values())).all()):
                raise InputError(f"{self.path} is {json.dumps(value):.40}, and not a number")
        return found


def _parsed(source: Source) -> Any:
    try:
        return json.loads(source.text)
    except json.JSONDecodeError as error:
        raise InputError(f"{source.name}, line {error.lineno}: not JSON ({error.msg})") from None


class Formula(Rule):
    """A formula in the inputs and in the outputs above it."""

    name: ClassVar[str] = "formula"

    formula: str = option("", "Formula", "As in a * sqrt(b), or log10(peak).")


class Returned(Rule):
    """What the Python function returns under this name."""

    name: ClassVar[str] = "returned"


class AllReturned(FileRule):
    """Every output of a Python function, by its whole name."""

    name: ClassVar[str] = "all returned"

    file: str = RETURNED

    def find(self, source: Source) -> dict[str, float]:
        return self.checked(_parsed(source))

    @staticmethod
    def checked(outputs: dict[str, float]) -> dict[str, float]:
        lacking = [name for name, value in outputs.items() if not np.isfinite(value)]
        if lacking or not outputs:
            raise InputError(f"it gave no finite {wording.listing(lacking) or 'output'}")
        return outputs
