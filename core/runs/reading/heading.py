"""Finds the names, the units and the first run among the first rows of a text or a sheet."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells

Row = list[str]
Rows = Mapping[int, Row]  # by line, from 0

_UNIT = re.compile(
    r"-+|%|[\[(].*[\])]|.*[/°²³^·].*|[kMGmcµun]?(m[23]?|g|s|Pa|Nm?|J|W|Wh|Hz|V|A|L|l|mol|bar|K)"
    r"|[CFt]|deg\w*|rad|sec|min|h|d|days?|y(ea)?rs?|ppm|rpm|psi|hp|ft|in|lbf?|float|double|real|int"
)


@dataclass(frozen=True)
class Heading:
    start: int  # the table's first line
    first_run: int
    names: Row = field(default_factory=list)  # none if there is no header
    units: Row = field(default_factory=list)
    notices: tuple[str, ...] = ()

    def detected(self, decimal: str) -> dict[str, str]:
        """As the options that would give this reading."""
        return {
            "decimal": "comma" if decimal == "," else "point",
            "header": "yes" if self.names else "no",
            "skip": str(self.start),
        }


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_heading(rows: Rows, comments: Rows, header: str) -> Heading:
    """`rows` are those that hold something, and `comments` the lines that may hide a header."""
    top, shape = next(iter(rows)), _Shape(list(rows.values()))
    if header == "no":
        return Heading(top, top)
    if header == "yes" or shape.counts_columns(rows[top]):
        return _ending_with([top], rows, shape)
    if not shape.numeric:
        return _ending_with([next(at for at in rows if len(rows[at]) == shape.width)], rows, shape)

    first_run = _first_run(rows, shape)
    above = [at for at in rows if at < first_run]
    named = [at for at in above if shape.is_names(rows[at])]
    named = named or [at for at in above if shape.may_be_names(rows[at])][-1:]
    hidden = {at: row for at, row in comments.items() if at < first_run and len(row) == shape.width}
    commented = [at for at, row in hidden.items() if shape.is_names(row)]
    is_title = (
        named and commented and commented[-1] > named[-1] and len(rows[named[-1]]) != shape.width
    )
    if named and not is_title:
        heading = _ending_with(named, rows, shape)
    elif commented:
        heading = replace(_ending_with(commented, hidden, shape), first_run=first_run)
    elif above and len(rows[above[-1]]) > 1 and all(rows[above[-1]]):  # of the wrong width
        is_run = any(map(cells.is_number, rows[above[-1]]))
        heading = Heading(above[-1], above[-1]) if is_run else _ending_with(above[-1:], rows, shape)
    else:
        doubt = f"Line {first_run + 1} was taken as a run. If it holds names, set 'header' to yes."
        may_be_names = first_run in rows and shape.is_scale(rows[first_run])
        heading = Heading(first_run, first_run, notices=(doubt,) if may_be_names else ())

    for at in (at for at in above if at < heading.start):
        if sum(map(cells.is_number, rows[at])) > 2 + 2 * sum(map(cells.is_word, rows[at][1:])):
            raise InputError(
                f"The file holds more than one table: line {at + 1} has runs, and another header "
                f"follows on line {heading.start + 1}. To read from there, set 'skip' to "
                f"{heading.start}."
            )
    return heading


def _first_run(rows: Rows, shape: "_Shape") -> int:
    """Keys and values, padded with empty cells, look like runs until a full header follows."""
    runs = (at for at in rows if shape.is_run(rows[at]))
    first = next(runs, max(rows) + 1)
    if not any(shape.is_names(rows[at]) and all(rows[at]) for at in rows if at < first):
        full = next((at for at in rows if at >= first and all(rows[at])), None)
        if full is not None and shape.is_names(rows[full]) and not shape.is_run(rows[full]):
            return next((at for at in runs if at > full), max(rows) + 1)
    return first


def _ending_with(named: Sequence[int], rows: Rows, shape: "_Shape") -> Heading:
    """The heading whose last row of names is `named[-1]`, unless that row holds units."""
    last = named[-1]
    names, upper = rows[last], rows.get(last - 1, [])
    if shape.is_units(rows.get(last + 1, [])):
        return _with_units(last, rows)
    if len(upper) == len(names):
        if last - 1 in named and all(upper[1:]) and shape.is_units(names):
            return _with_units(last - 1, rows)
        if _repeats(names):  # group names in merged cells tell them apart
            group, joined = "", []
            for over, name in zip(upper, names, strict=True):
                group = over or group
                joined.append(f"{group} {name}".strip() if name else "")
            return Heading(last - 1, last + 1, joined)
    rivals = [at for at in named[:-1] if len(rows[at]) == len(names) and all(rows[at])]
    doubt = (
        f"Line {last + 1} was taken as the header. For another, set 'skip', and 'header' to yes."
    )
    return Heading(last, last + 1, names, notices=(doubt,) if rivals else ())


def _with_units(at: int, rows: Rows) -> Heading:
    units = [re.sub(r"^[\[(](.*)[\])]$", r"\1", cell).strip() for cell in rows[at + 1]]
    is_doubtful = "1" in rows[at + 1] or (
        all(map(str.isalpha, rows[at + 1])) and not _repeats(units)
    )
    doubt = f"Line {at + 2} was taken as units. If it holds the names, set 'skip' to {at + 1}."
    plain = ["" if unit in ("-", "--", "1") else unit for unit in units]
    return Heading(at, at + 2, rows[at], plain, (doubt,) if is_doubtful else ())


def _repeats(row: Row) -> bool:
    return len({*filter(None, row)}) < sum(map(bool, row))


class _Shape:
    """The later rows are runs: they say how wide the table is, and where its numbers are."""

    def __init__(self, rows: Sequence[Row]) -> None:
        later = [row for row in rows[len(rows) // 2 :] if any(map(cells.is_number, row))][-30:]
        self.width = usual_width(later or rows)
        self._later = [row for row in later if len(row) == self.width]
        self.numeric = [
            at
            for at, column in enumerate(zip(*self._later, strict=True))
            if sum(map(cells.is_number, column)) > sum(map(cells.is_word, column))
        ]

    def _cells(self, row: Row) -> Row:
        return [row[at] for at in self.numeric if at < len(row)]

    def is_run(self, row: Row) -> bool:
        """Maybe a failed one, with gaps or a word of failure in place of its results."""
        found = self._cells(row)
        numbers = sum(map(cells.is_number, found))
        words = [cell for cell in found if cells.is_word(cell)]
        if len(row) != self.width:
            return not words and 2 * len(row) > self.width and 2 * numbers >= len(self.numeric)
        if self.is_units(row) or not any(found):
            return False
        has_level = any(
            cell == later[at]
            for later in self._later
            for at, cell in enumerate(row)
            if cells.is_word(cell)
        )
        leads = cells.is_number(row[0]) and all(row)
        has_failed = all(map(cells.is_failure, words)) and (
            numbers > 0 or "error" not in map(str.lower, words)
        )
        return has_level or leads or has_failed  # "error" alone is more likely a name

    def is_names(self, row: Row) -> bool:
        """Text above all the numbers, but maybe for a first column of row names."""
        found = self._cells(row)
        is_filled = len(found) >= len(self.numeric) - 1 and all(found[1:])
        return is_filled and any(map(cells.is_word, found)) and not any(map(cells.is_number, found))

    def may_be_names(self, row: Row) -> bool:
        """Some names are missing, or are numbers, such as the times of a curve after its inputs."""
        filled = [cell for cell in self._cells(row) if cell]
        is_full = len(row) >= self.width and 2 * len(filled) > len(self.numeric)
        return is_full and cells.is_word(filled[0])

    def is_units(self, row: Row) -> bool:
        """A pure number has the unit 1, or a dash; but these alone may as well be a run."""
        given = [cell for cell in self._cells(row) if cell not in ("", "1")]
        if given and set("".join(given)) == {"-"}:
            return "1" not in row and set("".join(row)) == {"-"}
        units = sum(
            bool(_UNIT.fullmatch(each)) and (each == "-" or cells.is_word(each)) for each in given
        )
        return 2 * units > len(given) and not any(map(cells.is_number, given))

    def is_scale(self, row: Row) -> bool:
        """Whole numbers that rise, above numbers that are not whole."""
        found = self._cells(row)
        if len(found) < 2 or not all(cell.isdecimal() for cell in found):
            return False
        below = (cell for later in self._later for cell in self._cells(later))
        return all(int(a) < int(b) for a, b in pairwise(found)) and not any(
            map(str.isdecimal, below)
        )

    def counts_columns(self, row: Row) -> bool:
        """pandas heads unnamed columns 0, 1, 2…, after an empty corner if it writes an index."""
        numbers = row[1:] if not row[0] else row
        is_count = len(numbers) > 1 and numbers == [str(at) for at in range(len(numbers))]
        has_fractions = not all(cell.isdecimal() for later in self._later for cell in later)
        return is_count and (not row[0] or (len(row) > 2 and has_fractions))
