"""Reading the tables that commands are given."""

from argparse import ArgumentParser
from pathlib import Path

from surrolab.cli import terminal
from surrolab.core.runs.joining import join
from surrolab.core.runs.reading import read
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.table import Table


def add_runs(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="the runs: text, a workbook or npy")
    parser.add_argument("--results", metavar="TABLE", help="their outputs, if in another file")


def load(path: str, options: ReadOptions, *, describe: bool = False) -> Table:
    reading = read(Path(path), options)
    if describe and reading.detected:
        terminal.notify([f"Read {path} with {reading.summary}."], prefix="")
    terminal.notify(reading.notices)
    return Table.of(reading.frame)


def load_runs(
    path: str, results: str | None, options: ReadOptions, *, describe: bool = False
) -> tuple[Table, list[str]]:
    """The table, and the columns that came from the second file."""
    table = load(path, options, describe=describe)
    if results is None:
        return table, []
    joined, added = join(table.frame, load(results, options, describe=describe).frame)
    return Table.of(joined), added
