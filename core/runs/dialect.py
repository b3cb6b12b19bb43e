"""How a text table is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from surrolab.core.errors import InputError
from surrolab.core.runs import cells

SPACES = " "
# Where two fit equally, the first wins: a comma may also be a decimal mark, and a space padding.
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
COMMENT_MARKS = ("#", "%", "//")


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str
    first_run: int  # the line on which the runs start, from 0
    width: int
    names: list[str]  # none if there is no header
    units: list[str]


def split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.strip().replace("\t", " ")
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"This is not a table: {error}.") from None
    return [field.strip() for field in fields]


def is_comment(line: str) -> bool:
    """A spreadsheet's '#N/A' is a cell."""
    text = line.lstrip()
    return text.startswith(COMMENT_MARKS) and not re.match(r"#(N/A|[A-Z/0]+[!?])", text)


def detect(lines: Sequence[str]) -> Dialect:
    declared = re.fullmatch(r'"?sep=(.)"?', lines[0].strip(" "), re.IGNORECASE)
    content = {
        at: line
        for at, line in enumerate(lines)
        if line.strip(' \t,;|"') and not is_comment(line) and not (declared and at == 0)
    }
    if not content:
        raise InputError("The file is empty: it holds no table.")
    separators = declared.groups() if declared else _SEPARATORS
    separator = max(separators, key=lambda each: _merit(list(content.values()), each))
    rows = {at: split(line, separator) for at, line in content.items()}
    first_run = _first_run(rows)
    runs = [row for at, row in rows.items() if at >= first_run]
    width = _usual_width(runs or list(rows.values()))
    above = [row for at, row in rows.items() if at < first_run]
    names, units = _header(above, lines[:first_run], separator, _usual_width(runs, filled=True))
    if names and runs:
        names = _aligned(names, runs, width)
    return Dialect(separator, _decimal(runs, separator), first_run, width, names, units)


def _usual_width(rows: Sequence[list[str]], *, filled: bool = False) -> int:
    widths = Counter(sum(map(bool, row)) if filled else len(row) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _merit(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """The most lines with the same number of fields, and then the most that hold a number."""
    rows = [split(line, separator) for line in lines]
    width = _usual_width(rows)
    alike = [row for row in rows if len(row) == width]
    with_numbers = sum(any(map(cells.is_number, row)) for row in alike)
    if width == 1:  # a single column, if it reads as numbers
        return (with_numbers + (separator != ",") if with_numbers else 0), 0
    if separator == "," and len(alike) < len(rows) and _is_one_column(rows):
        return 0, 0
    return with_numbers + (separator != SPACES), len(alike)


def _is_one_column(rows: Sequence[list[str]]) -> bool:
    """One name above numbers with decimal commas."""
    return len(rows[0]) == 1 and all(cells.is_number(",".join(row)) for row in rows[1:])


def _first_run(rows: dict[int, list[str]]) -> int:
    """Runs start with the first line that has numbers where the later lines have them."""
    later = list(rows.values())[len(rows) // 2 :]
    width = _usual_width(later)
    later = [row for row in later if len(row) == width]
    numeric = [
        column
        for column in range(width)
        if sum(cells.is_number(row[column]) for row in later) > len(later) / 2
    ]
    for at, row in rows.items():
        found = [row[column] for column in numeric if column < len(row)]
        numbers = sum(map(cells.is_number, found))
        gaps = sum(map(cells.is_missing, found))
        words = len(found) - numbers - gaps
        follows_header = at > min(rows) and numbers >= words
        if numbers and 2 * len(row) > width and (not words or follows_header):
            return at
    return min(rows) + 1


def _header(
    above: Sequence[list[str]], lines: Sequence[str], separator: str, width: int
) -> tuple[list[str], list[str]]:
    """The names and the units, among the titles and comments above the runs."""
    full = [row for row in above if sum(map(bool, row)) >= max(width - 1, min(width, 2), 1)]
    if not full:
        commented = (split(line.lstrip().lstrip("#%/ "), separator) for line in lines)
        full = [row for row in commented if len(row) == width and any(row)][-1:]
        return (full or above[-1:] or [[]])[0], []
    last = above[-1]
    if len(above) > 1 and len(above[-2]) == len(last) and above[-2] in full and _are_units(last):
        return above[-2], [unit.strip("[]()").strip("-") for unit in last]
    return full[-1], []


def _aligned(names: list[str], runs: Sequence[list[str]], width: int) -> list[str]:
    """One name for each cell of a run, but for empty ones at the end of either."""
    filled = max(max(at for at, cell in enumerate(row) if cell) for row in runs) + 1
    named = max((at for at, name in enumerate(names) if name), default=0) + 1
    labels = [row[0] for row in runs]
    are_labels = all(each.isdigit() or not cells.is_number(each) for each in labels)
    if len(names) == width - 1 < filled and are_labels and len(set(labels)) == len(labels):
        return ["", *names]  # R writes no name above the row names
    if named > width or len(names) < min(filled, width):
        raise InputError(
            f"The header has {named} names, and the runs have {width} cells. Check the separator, "
            "and that commas do not serve both as separators and as decimal marks."
        )
    return names


def _are_units(row: list[str]) -> bool:
    return all(len(cell) <= 16 or cell[0] in "[(" for cell in row)


def _decimal(runs: Sequence[list[str]], separator: str) -> str:
    """The mark that most numbers allow. Where only '1,250' and its like speak, it is refused."""
    allowed = [(cells.marks(cell), cell) for row in runs for cell in row]
    votes = Counter(next(iter(marks)) for marks, _ in allowed if len(marks) == 1)
    if votes:
        return votes.most_common(1)[0][0]
    doubtful = next((cell for marks, cell in allowed if marks and "," in cell), None)
    if doubtful and separator != ";":
        raise InputError(
            f"'{doubtful}' may have a decimal comma or a thousands separator, and no other number "
            "settles it. Save the table without thousands separators, or with decimal points."
        )
    return "," if doubtful else "."
