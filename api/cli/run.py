"""surrolab run"""

import signal
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from surrolab.cli import tables, terminal
from surrolab.core import wording
from surrolab.core.inputs.given import runs_to_make
from surrolab.core.inputs.space import Space
from surrolab.core.inputs.study_file import read_function, read_space
from surrolab.core.project.project import Project, check_target
from surrolab.core.project.steps import FitStep
from surrolab.core.runs.columns import is_categorical
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.roles import STATUS, counts_the_runs
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import check_table_target, to_csv, write_table
from surrolab.core.simulator import function


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY.toml", help="with a [simulator] section")
    parser.add_argument("design", metavar="DESIGN", help="the runs to make")
    parser.add_argument("-o", "--output", metavar="RESULTS", help="a .csv or .xlsx file to write")
    parser.add_argument("--save", metavar="PROJECT", help="add the runs to this project")


def run(arguments: Namespace) -> None:
    if arguments.output:
        check_table_target(arguments.output, [arguments.design])
    if arguments.save:
        check_target(arguments.save)
    space = read_space(arguments.study)
    design = tables.load(arguments.design, ReadOptions())
    runs = runs_to_make(space, design)
    labels = {
        str(name): column
        for name, column in design.frame.items()
        if (counts_the_runs(column) or is_categorical(column)) and name not in (*runs, STATUS)
    }
    simulate = function.load(*read_function(arguments.study))
    found: list[function.Outcome] = []
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch job's time limit
    try:
        with terminal.progress() as handle:
            found.extend(function.outcomes(simulate, runs, handle))
    finally:  # the runs that were made before a Ctrl+C are kept
        signal.signal(signal.SIGTERM, before)
        if found:
            if len(found) < len(runs) and arguments.output and Path(arguments.output).exists():
                earlier = Path(arguments.output)  # which may hold more runs than these
                arguments.output = str(earlier.with_stem(f"{earlier.stem}-interrupted"))
            outputs = tuple(dict.fromkeys(name for each in found for name in each.outputs))
            _keep(arguments, function.results(runs.assign(**labels), found), space, outputs)


def _keep(arguments: Namespace, table: Table, space: Space, outputs: tuple[str, ...]) -> None:
    terminal.notify(table.notices)
    if arguments.output:
        write_table(table.frame, arguments.output)
    if arguments.save:
        with Project(arguments.save, create=True) as project, project.transaction():
            reads = {"table": project.add_file(arguments.output or arguments.design, table)}
            reads["study"] = project.add_file(arguments.study, space)
            project.add(FitStep(outputs=outputs), reads)
    if places := [each for each in (arguments.output, arguments.save) if each]:
        made = wording.count(len(table.frame), "run")
        terminal.notify([f"Saved {made} in {wording.listing(places)}."], prefix="")
    else:
        sys.stdout.write(to_csv(table.frame))
