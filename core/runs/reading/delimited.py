"""Text tables: cells between separators, or aligned with spaces."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import pandas as pd

from surrolab.core import limits
from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells
from surrolab.core.runs.reading.assembly import assemble
from surrolab.core.runs.reading.heading import Heading, Row, find_heading, usual_width
from surrolab.core.runs.reading.options import DECIMALS, SEPARATORS, Reading, ReadOptions

_SPACES = SEPARATORS["spaces"]
_SAMPLE_ROWS = 120
_SAMPLE_CHARACTERS = 60_000
# A line, or several where a quoted cell holds a line break.
_RECORD = re.compile(
    r'((?:[^"\r\n]++|(?<![^,;|\t \r\n])"(?:[^"]++|"")*+"(?![^,;|\t \r\n])|")*+)(?:\r\n?|\n|\Z)'
)
_COMMENT = re.compile(r"\s*(?!#(?:N/A|[A-Z/0]+[!?])|#{3,}[,;\t])(?:#+|%+|//|!)")
_BLANK = re.compile(r'[\s,;|"\x1a]*|[\s|+=:`-]*(?:---|===|```)[\s|+=:`-]*\w*')
_UNCUT = re.compile(r"[-+\d.eEdD]*[,;|\s][-+\d.eEdD,;|\s]*")  # numbers with a separator left in
_NAMES_FOLLOW = re.compile(
    r"\s*(?:column[_ ]?names|columns|variables|fields)\s*[:=]", re.IGNORECASE
)


def read_delimited(text: str, options: ReadOptions) -> Reading:
    lines, comments, offsets = _sample(text, options.skip or 0)
    declared = re.fullmatch(r'"?sep=(.)"?', lines.get(0, ""), re.IGNORECASE)
    if declared:
        del lines[0]
    if not lines:
        raise InputError("The file is empty: it holds no table.")
    choices = list(declared.groups() if declared else SEPARATORS.values())
    if options.separator != "auto":
        choices = [SEPARATORS[options.separator]]
    separator = _best_separator(list(lines.values()), choices)

    rows = {at: split(line, separator) for at, line in lines.items()}
    width = usual_width(list(rows.values())[len(rows) // 2 :])
    limits.check_table(0, width)
    hidden = {at: _split_names(line, separator, width) for at, line in comments.items()}
    if separator == _SPACES:
        titles = (
            at for at, row in rows.items() if len(row) != width and not cells.is_number(row[-1])
        )
        rows |= {at: _split_names(lines[at], separator, width) for at in titles}
    heading = find_heading(rows, hidden, options.header)
    runs = [row for at, row in rows.items() if at >= heading.first_run]
    if not runs:
        raise InputError("The table has names, but no runs under them.")
    heading = _aligned(heading, runs)
    decimal = DECIMALS.get(options.decimal) or cells.decimal_mark(
        (cell for row in runs for cell in row), separator=separator
    )

    start = offsets[next(at for at in rows if at >= heading.first_run)]
    body = _Body(
        text, start, separator, decimal, usual_width(runs), len(heading.names), bool(comments)
    )
    frame, notices = assemble(body.parse(), heading, decimal)
    detected = {
        "separator": next(
            (name for name in SEPARATORS if SEPARATORS[name] == separator), separator
        ),
        "decimal": "point" if decimal == "." else "comma",
        "header": "yes" if heading.names else "no",
        "skip": str(heading.start),
    }
    return Reading(frame, detected, [*body.notices, *notices])


def _records(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    return ((found.start(), found[1]) for found in _RECORD.finditer(text, start))


def _sample(text: str, skip: int) -> tuple[dict[int, str], dict[int, str], dict[int, int]]:
    """By line number: the first lines that hold something, the comments, and where each starts."""
    lines, comments, offsets, size = {}, {}, {}, 0
    for number, (offset, line) in islice(enumerate(_records(text)), skip, None):
        offsets[number] = offset
        if len(line) > 50 * limits.COLUMNS:
            raise InputError(
                f"Line {number + 1} is too long for {limits.COLUMNS:,} columns, the limit."
            )
        if mark := _COMMENT.match(line):
            comments[number] = line[mark.end() :]
        elif not _BLANK.fullmatch(line):
            lines[number], size = line, size + len(line)
        if len(lines) >= _SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and len(lines) > 7):
            break
        if len(comments) > 10_000:
            break
    if (
        len(lines)
        < 2
        <= len(labelled := {at: f"#{line}" for at, line in comments.items() if line[:1].isdigit()})
    ):
        return lines | labelled, {}, offsets  # the runs are labelled #1, #2…
    return lines, comments or {-1: ""}, offsets


def split(line: str, separator: str) -> Row:
    if '"' not in line:
        fields = line.split(None if separator == _SPACES else separator)
    else:
        line = (
            re.sub(r"\s", " ", line.strip())
            if separator == _SPACES
            else re.sub("[\r\n]", " ", line)
        )
        try:
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"This is not a table: {error}.") from None
    return [field.strip() for field in fields]


def _split_names(line: str, separator: str, width: int) -> Row:
    """Names are written more freely than runs: after a keyword, or with spaces inside them."""
    ways = [split(line, separator)]
    if keyword := _NAMES_FOLLOW.match(line):
        ways = [split(line[keyword.end() :], each) for each in ("|", ",", separator, _SPACES)]
    elif re.match(r"\s*\w+:", line):  # some other keyword
        return [line]
    if separator == _SPACES:
        ways += [re.split(gap, line.strip()) for gap in (r"\s{2,}|\t", r"\s+(?![\s\[(])")]
    return next((names for names in ways if len(names) == width), ways[0])


def _best_separator(lines: Sequence[str], choices: Sequence[str]) -> str:
    """The one that cuts the most lines alike, and then leaves the fewest broken numbers."""

    def merit(separator: str) -> float:
        rows = [split(line, separator) for line in lines]
        width = usual_width(rows)
        alike = [row for row in rows if len(row) == width]
        if width == 1:  # a single column, maybe with decimal commas and a name
            numeric = [cells.is_number(row[0]) for row in alike]
            first = numeric.index(True) if any(numeric) else 0
            return sum(numeric) + (first > 0 and "," not in alike[first - 1][0]) + 0.25
        with_digits = [cell for row in alike[-12:] for cell in row[:50] if re.search(r"\d", cell)]
        whole = sum(map(cells.is_number, with_digits)) / len(with_digits) if with_digits else 1
        uncut = sum(
            bool(_UNCUT.fullmatch(cell)) and not cells.is_number(cell) for cell in with_digits
        )
        return (len(alike) + whole / 2) * (1 - uncut / max(len(with_digits), 1)) if whole else 0.3

    return max(choices, key=merit)


def _aligned(heading: Heading, runs: Sequence[Row]) -> Heading:
    """One name for each cell of a run, but for empty ones at the end of either."""
    names, width = heading.names, usual_width(runs)
    if not names:
        return heading
    filled = max((at + 1 for row in runs for at, cell in enumerate(row) if cell), default=0)
    named = max((at + 1 for at, name in enumerate(names) if name), default=0)
    labels = [row[0] for row in runs]
    counts = labels == [str(number) for number in range(1, len(labels) + 1)]
    are_labels = counts or (len(set(labels)) == len(labels) and all(map(cells.is_word, labels)))
    if len(names) == width - 1 < filled and are_labels:  # R writes no name above the row names
        return replace(heading, names=["", *names], units=["", *heading.units])
    if named > width or len(names) < min(filled, width):
        raise InputError(
            f"The header has {named} names, and the runs have {width} cells. Commas cannot serve "
            "both as separators and as decimal marks. Else set 'separator', 'skip' or 'header'."
        )
    return heading


class _Body:
    """The runs. A line with another number of cells would shift values between columns."""

    def __init__(
        self,
        text: str,
        start: int,
        separator: str,
        decimal: str,
        width: int,
        names: int,
        comments: bool,
    ) -> None:
        self._text, self._start, self._has_comments = text, start, comments
        self._separator, self._decimal = separator, decimal
        self._width, self._columns = width, max(width, names)
        self._least = min(width, names or width)
        self.notices: list[str] = []

    def parse(self) -> pd.DataFrame:
        """At pandas's speed where the lines prove regular, and else after a look at each."""
        content = self._text.encode()
        start = len(self._text[: self._start].encode())
        limits.check_table(content.count(b"\n") or content.count(b"\r"), self._columns)
        table = self._with_pandas(content, start)
        if table is None or not self._is_regular(table, content, start):
            table = self._with_pandas("\n".join(self._checked_lines()).encode(), 0)
        if table is None:
            raise InputError("A quotation mark is opened and never closed.")
        return table

    def _with_pandas(self, content: bytes, start: int) -> pd.DataFrame | None:
        stream = io.BytesIO(content)
        stream.seek(start)
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                table = pd.read_csv(
                    stream,
                    sep=r"\s+" if self._separator == _SPACES else self._separator,
                    decimal=self._decimal,
                    header=None,
                    names=range(self._columns),
                    skipinitialspace=True,
                    keep_default_na=False,
                    na_values=["", "NA", "NaN", "nan"],
                )
        except pd.errors.ParserError:
            return None
        # Given too long a first line, pandas makes an index of its first cells.
        return table if len(self._first_row(content, start)) <= self._columns else None

    def _first_row(self, content: bytes, start: int) -> Row:
        head = content[start : start + 50 * limits.COLUMNS].decode(errors="ignore")
        return split(next(_records(head))[1], self._separator)

    def _is_regular(self, table: pd.DataFrame, content: bytes, start: int) -> bool:
        first = table[0]
        if self._has_comments and first.dtype.kind == "O":
            initials = {cell[:5] for cell in first.unique().tolist() if isinstance(cell, str)}
            if any(_COMMENT.match(each) or each.startswith(("---", "===")) for each in initials):
                return False
        if table[self._width - 1].notna().all():  # a short line would leave this cell empty
            return True
        separators = content.count(self._separator.encode(), start)
        return self._separator != _SPACES and separators == len(table) * (self._width - 1)

    def _checked_lines(self) -> Iterator[str]:
        separator, footer = self._separator, list[tuple[int, str]]()
        for offset, line in _records(self._text, self._start):
            if _BLANK.fullmatch(line) or (self._has_comments and _COMMENT.match(line)):
                continue
            row = split(line, separator)
            if len(row) < self._least and not any(map(cells.is_number, row)):
                footer.append((offset, line))
            elif footer:
                raise self._ragged(*footer[0])
            elif len(row) < self._least or any(row[self._columns :]):
                raise self._ragged(offset, line)
            else:
                yield line.rstrip(separator + " ") if len(row) > self._columns else line
        if footer:
            self.notices.append(f"Not taken as runs: the last lines, from '{footer[0][1][:40]}'.")

    def _ragged(self, offset: int, line: str) -> InputError:
        number = len(re.findall(r"\r\n?|\n", self._text[:offset])) + 1
        return InputError(
            f"Line {number} has {len(split(line, self._separator))} cells where the others have "
            f"{self._width}: '{line[:60]}'. Complete or remove it, and quote text that holds a "
            "separator."
        )
