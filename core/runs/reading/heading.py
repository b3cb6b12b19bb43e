"""Finds the names, the units and the first run among the first rows of a text or a sheet."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells

Row = list[str]

_UNIT = re.compile(
    r"|-+|1|%|[\[(].*[\])]|.*[/°²³^·].*|[kMGmcµun]?(m[23]?|g|s|Pa|N|J|W|Wh|Hz|V|A|L|l|mol|bar|K)"
    r"|deg\w*|rad|min|h|d|days?|y(ea)?rs?|ppm|rpm|psi|ft|in|lbf?"
)


@dataclass(frozen=True)
class Heading:
    """Lines count from 0."""

    start: int  # the table's first line
    first_run: int
    names: Row = field(default_factory=list)  # none if there is no header
    units: Row = field(default_factory=list)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_heading(rows: Mapping[int, Row], comments: Mapping[int, Row], header: str) -> Heading:
    """`rows` are those that hold something, and `comments` the lines that may hide a header."""
    lines, shape = list(rows), _Shape(list(rows.values()))
    if header == "no":
        return Heading(lines[0], lines[0])
    clean = next((at for at in lines if shape.is_run(rows[at])), lines[-1] + 1)
    above = [at for at in lines if at < clean]
    if header == "yes" or not shape.numeric or (not above and shape.counts_columns(rows[clean])):
        top = next(at for at in lines if header == "yes" or len(rows[at]) == shape.width)
        return _under([top], rows, shape)

    named = [at for at in above if shape.is_names(rows[at])]
    named = named or [at for at in above if shape.may_be_names(rows[at])][-1:]
    first_run = next((at for at in above if shape.has_numbers(rows[at])), clean)
    hidden = {at: row for at, row in comments.items() if at < first_run and len(row) == shape.width}
    commented = [at for at, row in hidden.items() if shape.is_names(row)]
    if named and not (
        commented and commented[-1] > named[-1] and len(rows[named[-1]]) != shape.width
    ):
        heading = _under(named, rows, shape)
    elif commented:
        heading = replace(_under(commented, hidden, shape), first_run=first_run)
    elif above and above[-1] < first_run and len(rows[above[-1]]) > 1 and all(rows[above[-1]]):
        heading = Heading(above[-1], first_run, rows[above[-1]])  # names of the wrong width
    else:
        heading = Heading(first_run, first_run)
    for at in (at for at in above if at < heading.start):
        if sum(map(cells.is_number, rows[at])) > 2 + 2 * sum(map(cells.is_word, rows[at][1:])):
            raise InputError(
                f"The file holds more than one table: line {at + 1} has runs, and another header "
                f"follows on line {heading.start + 1}. To read from there, set 'skip' to "
                f"{heading.start}."
            )
    return heading


def _under(named: Sequence[int], rows: Mapping[int, Row], shape: "_Shape") -> Heading:
    """The heading that ends with the last of the rows `named`, or with units under it."""
    lines = list(rows)
    position = lines.index(named[-1])
    names, before = rows[named[-1]], lines[position - 1] if position else None
    after = lines[position + 1] if position + 1 < len(lines) else None
    if after is not None and shape.is_units(rows[after]):
        return Heading(named[-1], after + 1, names, _plain_units(rows[after]))
    if before is not None and len(upper := rows[before]) == len(names):
        if before in named and (_mostly_units(names) or _repeats(names)) and not _repeats(upper):
            return Heading(before, named[-1] + 1, upper, _plain_units(names))
        if _repeats(names):  # group names in merged cells tell them apart
            groups = pd.Series(upper).replace("", None).ffill().fillna("")
            joined = [
                f"{group} {name}".strip() * bool(name)
                for group, name in zip(groups, names, strict=True)
            ]
            return Heading(before, named[-1] + 1, joined)
    return Heading(named[-1], named[-1] + 1, names)


def _repeats(row: Row) -> bool:
    return len({*filter(None, row)}) < sum(map(bool, row))


def _mostly_units(row: Row) -> bool:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in row) > len(row) / 2


def _plain_units(row: Row) -> Row:
    units = (re.sub(r"^[\[(](.*)[\])]$", r"\1", cell).strip() for cell in row)
    return ["" if unit in ("-", "--", "1") else unit for unit in units]


class _Shape:
    """The later rows are runs: they say how wide the table is, and where its numbers are."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._later = [row for row in rows[len(rows) // 2 :] if any(map(cells.is_number, row))][
            -30:
        ]
        self.width = usual_width(self._later or rows)
        self._later = [row for row in self._later if len(row) == self.width]
        self.numeric = [
            at
            for at, column in enumerate(zip(*self._later, strict=True))
            if sum(map(cells.is_number, column)) > sum(map(cells.is_word, column))
        ]

    def _cells(self, row: Row) -> Row:
        return [row[at] for at in self.numeric if at < len(row)]

    def has_numbers(self, row: Row) -> bool:
        found = self._cells(row)
        return sum(map(cells.is_number, found)) > max(
            sum(map(cells.is_word, found)) - 1, len(found) > 3
        )

    def is_run(self, row: Row) -> bool:
        found = self._cells(row)
        numbers = sum(map(cells.is_number, found))
        is_wide = 2 * len(row) > self.width and 2 * numbers >= max(len(self.numeric), 1)
        return is_wide and not any(map(cells.is_word, found))

    def is_names(self, row: Row) -> bool:
        """Text above all the numbers, but maybe for a first column of row names."""
        found = self._cells(row)
        filled = sum(map(bool, found)) >= max(
            len(self.numeric) - 1, min(len(self.numeric), 2) - (len(row) < self.width), 1
        )
        filled = filled or (len(found) == 2 and not found[0] and bool(found[1]))
        return filled and any(map(cells.is_word, found)) and not any(map(cells.is_number, found))

    def may_be_names(self, row: Row) -> bool:
        """Some names are missing, or are numbers, such as the times of a curve after its inputs."""
        found = self._cells(row)
        filled = [cell for cell in found if cell]
        is_full = len(row) >= self.width and 2 * len(filled) > len(self.numeric)
        return is_full and cells.is_word(filled[0])

    def is_units(self, row: Row) -> bool:
        has_text = any(map(cells.is_word, self._cells(row)))
        return (
            has_text
            and _mostly_units(row)
            and all(each == "1" for each in row if cells.is_number(each))
        )

    def counts_columns(self, row: Row) -> bool:
        """pandas heads unnamed columns 0, 1, 2…, above numbers that are not whole."""
        numbers = row[1:] if not row[0] else row
        is_count = len(numbers) > 1 and numbers == [str(at) for at in range(len(numbers))]
        return is_count and not any(later[-1].isdigit() for later in self._later)
