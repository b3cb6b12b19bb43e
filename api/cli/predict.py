"""surrolab predict"""

import sys
from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, models, tables, terminal
from surrolab.core import wording
from surrolab.core.project.project import Project
from surrolab.core.project.steps import PredictionStep
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.writer import to_csv, write_table


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser)
    parser.add_argument(
        "table", metavar="TABLE", help="the new cases, with a column for each input"
    )
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="a .csv or .xlsx file; else CSV is printed"
    )
    flags.add_json(parser)
    flags.add_flags(parser, PredictionStep, ReadOptions)


def run(arguments: Namespace) -> None:
    predict, reading = flags.read_flags(arguments)
    with Project(arguments.project) as project:
        surrogate = project.result(models.chosen_model(project, arguments).id)
    cases = tables.load(arguments.table, reading)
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
