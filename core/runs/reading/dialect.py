"""How a text table is laid out, judged from its first lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from surrolab.core import limits, wording
from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells
from surrolab.core.runs.reading.heading import Heading, Row, find_heading, usual_width
from surrolab.core.runs.reading.options import DECIMALS, SEPARATORS, ReadOptions

SPACES = SEPARATORS["spaces"]
_SAMPLE_ROWS = 120
_SAMPLE_CHARACTERS = 60_000
# A line, or several where a quoted cell holds a line break.
_RECORD = re.compile(
    r'((?:[^"\r\n]++|(?<![^,;|\t \r\n])"(?:[^"]++|"")*+"(?![^,;|\t \r\n])|")*+)(?:\r\n?|\n|\Z)'
)
_COMMENT = re.compile(rf"\s*(?!#+[,;\t]|(?:{cells.ERROR_VALUE})(?:[,;|\s]|$))(?:#+|%+|//|!)", re.I)
_BLANK = re.compile(r'[\s,;|"\x1a]*|(?=.*(?:---|===))[\s|+=:-]*|```\w*|(?:ZONE|TITLE) .*=.*')
_UNCUT = re.compile(r"[-+\d.eEdD]*[,;|\s][-+\d.eEdD,;|\s]*")  # numbers with a separator left in
_NAMES_FOLLOW = re.compile(
    r"\s*(?:column[_ ]?names|columns|variables|fields)\s*[:=]", re.IGNORECASE
)


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str
    heading: Heading
    start: int  # where in the text the runs begin
    width: int  # the cells of a run
    has_labels: bool  # whether the first column is text

    @property
    def columns(self) -> int:
        return max(self.width, len(self.heading.names))

    def is_filler(self, line: str) -> bool:
        """A blank line, a rule or a comment."""
        is_comment = _COMMENT.match(line) and not (self.has_labels and self.looks_like_a_run(line))
        return bool(is_comment or _BLANK.fullmatch(line))

    def looks_like_a_run(self, line: str) -> bool:
        return _looks_like_a_run(line, self.separator, self.width)


def _looks_like_a_run(line: str, separator: str, width: int) -> bool:
    """Of a line that starts like a comment, as the bolt size #10 does."""
    row = split(line, separator)
    return (
        len(row) == width
        and not re.match(r"\W+(\s|$)", row[0])
        and any(map(cells.is_number, row[1:]))
    )


def detect(text: str, options: ReadOptions) -> Dialect:
    lines, comments, offsets = _sample(text, options.skip or 0)
    declared = re.fullmatch(r'"?sep=(.)"?', lines.get(0, ""), re.IGNORECASE)
    if declared:
        del lines[0]
    if len(lines) < 2:  # the runs may be labelled #1, #2…
        lines |= {at: line for at, line in comments.items() if re.match(r"#\d", line)}
    if not lines:
        raise InputError("The file is empty: it holds no table.")
    choices = list(declared.groups() if declared else SEPARATORS.values())
    if options.separator != "auto":
        choices = [SEPARATORS[options.separator]]
    separator = _best_separator(list(lines.values()), choices)

    rows = {at: split(line, separator) for at, line in lines.items()}
    width = usual_width(list(rows.values())[len(rows) // 2 :])
    limits.check_table(0, width)
    has_labels = 2 * sum(cells.is_word(row[0]) for row in rows.values()) > len(rows) + 1
    labelled = (
        at for at in comments if has_labels and _looks_like_a_run(comments[at], separator, width)
    )
    rows = dict(sorted((rows | {at: split(comments[at], separator) for at in labelled}).items()))
    hidden = {
        at: _split_names(_uncommented(line), separator, width) for at, line in comments.items()
    }
    if separator == SPACES:
        titles = (
            at
            for at, row in rows.items()
            if len(row) != width and not any(map(cells.is_number, row))
        )
        rows |= {at: _split_names(lines[at], separator, width) for at in titles}
    heading = find_heading(rows, hidden, options.header)
    runs = [row for at, row in rows.items() if at >= heading.first_run]
    if not runs:
        raise InputError("The table has names, but no runs under them.")
    heading = _aligned(heading, runs, separator)
    decimal = DECIMALS.get(options.decimal) or cells.decimal_mark(
        (cell for row in runs for cell in row), separator=separator
    )

    start = offsets[next(at for at in rows if at >= heading.first_run)]
    return Dialect(separator, decimal, heading, start, usual_width(runs), has_labels)


def records(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    return ((found.start(), found[1]) for found in _RECORD.finditer(text, start))


def _sample(text: str, skip: int) -> tuple[dict[int, str], dict[int, str], dict[int, int]]:
    """By line number: the first lines that hold something, the comments, and where each starts."""
    lines, comments, offsets, size = {}, {}, {}, 0
    for number, (offset, line) in islice(enumerate(records(text)), skip, None):
        offsets[number] = offset
        if len(line) > 50 * limits.COLUMNS:
            raise InputError(
                f"Line {number + 1} is too long for {limits.COLUMNS:,} columns, the limit."
            )
        if _COMMENT.match(line):
            comments[number] = line
        elif not _BLANK.fullmatch(line):
            lines[number], size = line, size + len(line)
        if len(lines) >= _SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and len(lines) > 7):
            break
        if len(comments) > 10_000:
            break
    return lines, comments, offsets


def split(line: str, separator: str) -> Row:
    if '"' not in line:
        fields = line.split(None if separator == SPACES else separator)
    else:
        line = (
            re.sub(r"\s", " ", line.strip()) if separator == SPACES else re.sub("[\r\n]", " ", line)
        )
        try:
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"This is not a table: {error}.") from None
    return [field.strip() for field in fields]


def _uncommented(line: str) -> str:
    """In '%C,%Mn' the sign belongs to the names."""
    return line if re.match(r"%\w.*[,;\s]%\w", line) else _COMMENT.sub("", line, count=1)


def _split_names(line: str, separator: str, width: int) -> Row:
    """Names are written more freely than runs: after a keyword, or with spaces inside them."""
    ways = [split(line, separator)]
    if keyword := _NAMES_FOLLOW.match(line):
        ways = [split(line[keyword.end() :], each) for each in ("|", ",", separator, SPACES)]
    elif re.match(r"\s*\w+:", line):  # some other keyword
        return [line]
    if separator == SPACES:
        ways = [[name.removesuffix(",") for name in names] for names in ways]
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
            return sum(numeric) + (first > 0 and "," not in alike[first - 1][0]) + 0.1
        with_digits = [cell for row in alike[-12:] for cell in row[:50] if re.search(r"\d", cell)]
        whole = sum(map(cells.is_number, with_digits)) / len(with_digits) if with_digits else 1
        uncut = sum(
            bool(_UNCUT.fullmatch(cell)) and not cells.is_number(cell) for cell in with_digits
        )
        bonus = 0.2 if separator == SPACES else 0.3 + whole / 2  # spaces also stand inside cells
        return (len(alike) + bonus) * (1 - uncut / max(len(with_digits), 1)) if whole else 0.3

    return max(choices, key=merit)


def _aligned(heading: Heading, runs: Sequence[Row], separator: str) -> Heading:
    """One name for each cell of a run, but for empty ones at the end of either."""
    names, width = heading.names, usual_width(runs)
    if not names:
        return heading
    filled = max((at + 1 for row in runs for at, cell in enumerate(row) if cell), default=0)
    named = max((at + 1 for at, name in enumerate(names) if name), default=0)
    labels = [row[0] for row in runs]
    counts = labels == [str(number) for number in range(1, len(labels) + 1)]
    # Between commas, whole numbers may be halves of numbers with a decimal comma.
    are_labels = counts or len(
        {each for each in labels if cells.is_word(each) or (each.isdecimal() and separator != ",")}
    ) == len(labels)
    if len(names) == width - 1 < filled and are_labels:  # R writes no name above the row names
        return replace(heading, names=["", *names], units=["", *heading.units])
    if named > width or len(names) < min(filled, width):
        cause = "Commas cannot serve both as separators and as decimal marks. "
        raise InputError(
            f"The header has {wording.count(named, 'name')}, and the runs have {width} cells. "
            f"{cause if separator == ',' and width > named else ''}"
            "Give each run a cell for each name, or set 'separator', 'skip' or 'header'."
        )
    return heading
