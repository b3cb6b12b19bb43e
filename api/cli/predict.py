"""surrolab predict"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from surrolab.cli import flags, terminal
from surrolab.core import wording
from surrolab.core.project.project import Project
from surrolab.core.project.steps import PredictionStep
from surrolab.core.runs.reader import read_table
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import to_csv, write_table


def declare(parser: ArgumentParser) -> None:
    flags.add_project(parser)
    parser.add_argument(
        "table", metavar="TABLE", help="the new cases, with a column for each input"
    )
    parser.add_argument("-o", "--output", metavar="OUT.csv", type=Path, help="else CSV is printed")
    flags.add_json(parser)
    flags.add_flags(parser, PredictionStep)


def run(arguments: Namespace) -> None:
    [predict] = flags.read_flags(arguments, PredictionStep)
    with Project(arguments.project) as project:
        surrogate = project.result(project.model(arguments.name).id)
    cases = Table.of(read_table(arguments.table))
    with terminal.progress() as handle:
        result = predict.run(handle, surrogate, cases)
    terminal.notify(result.notices)
    if arguments.output:
        write_table(result.frame, arguments.output)
        written = wording.count(len(result.frame), "case")
        terminal.notify([f"Wrote {written} to {arguments.output}."], prefix="")
    if arguments.json:
        terminal.print_json(result.frame)
    elif not arguments.output:
        sys.stdout.write(to_csv(result.frame))
