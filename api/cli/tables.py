"""Reading the tables that commands are given."""

from argparse import ArgumentParser
from pathlib import Path

from surrolab.cli import terminal
from surrolab.core.project.project import Project
from surrolab.core.project.store import SUFFIX
from surrolab.core.runs.joining import join
from surrolab.core.runs.reading import read
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.table import Table


def add_runs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "table", metavar="TABLE", help="the runs: text, a workbook, npy or a project"
    )
    parser.add_argument("--results", metavar="TABLE", help="their outputs, if in another file")


def load(path: str, options: ReadOptions, *, describe: bool = False) -> Table:
    if path.lower().endswith(SUFFIX):
        return _runs_in(path)
    reading = read(Path(path), options)
    if describe and reading.detected:
        terminal.notify([f"Read {path} with {reading.summary}."], prefix="")
    terminal.notify(reading.notices)
    return Table.of(reading.frame)


def _runs_in(path: str) -> Table:
    with Project(path) as project:
        return Table.of(project.result(project.table().id).kept.reset_index(drop=True))


def load_runs(
    path: str, results: str | None, options: ReadOptions, *, describe: bool = False
) -> tuple[Table, list[str]]:
    """The table, and the columns that came from the second file."""
    table = load(path, options, describe=describe)
    if results is None:
        return table, []
    joined, added = join(table.frame, load(results, options, describe=describe).frame)
    return Table.of(joined), added
