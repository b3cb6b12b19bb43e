"""surrolab run"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import pandas as pd

from surrolab.cli import flags, tables, terminal
from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.given import strays
from surrolab.core.project.workshop import Workshop
from surrolab.core.runs.columns import is_categorical, match
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.roles import counts_the_runs
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import check_table_target, to_csv, write_table
from surrolab.core.simulator import elsewhere
from surrolab.core.simulator.results import Results
from surrolab.core.simulator.venues import RunOptions


def add_study(parser: ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY.toml", help="with a simulator")
    parser.add_argument("-o", "--output", metavar="RESULTS", help="a .csv or .xlsx file to write")
    parser.add_argument(
        "--save", metavar="PROJECT", help="where each run is kept; by default named like the study"
    )
    flags.add_json(parser)


def declare(parser: ArgumentParser) -> None:
    add_study(parser)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("design", metavar="DESIGN", nargs="?", help="the runs to make")
    what.add_argument("--trial", action="store_true", help="make one run, amid the inputs' ranges")
    parser.add_argument("--retry", action="store_true", help="make the failed runs again too")
    apart = parser.add_mutually_exclusive_group()
    apart.add_argument("--write", metavar="FOLDER", help="only write the runs' folders there")
    apart.add_argument("--collect", metavar="FOLDER", help="take the results from such folders")
    parser.add_argument(
        "--ended",
        action="store_true",
        help="with --collect: they were run by other means, and are over",
    )
    flags.add_flags(parser, RunOptions)


def run(arguments: Namespace) -> None:
    [options] = flags.read_flags(arguments)
    if arguments.trial and (arguments.write or arguments.collect or arguments.output):
        raise InputError("--trial only makes one run here, and prints its outputs.")
    if arguments.ended and not arguments.collect:
        raise InputError("--ended only applies with --collect.")
    if arguments.output:
        check_table_target(arguments.output, [arguments.design])
    design = None if arguments.trial else tables.load(arguments.design, ReadOptions())
    with (
        terminal.stopping_politely(),
        Workshop(arguments.study, arguments.save, options) as workshop,
    ):
        if arguments.output:
            check_table_target(arguments.output, workshop.files)
        if design:
            _make(workshop, design, arguments)
        else:
            _try(workshop, as_json=arguments.json)


def _try(workshop: Workshop, *, as_json: bool) -> None:
    with terminal.progress() as handle:
        results = workshop.launcher.trial(handle).results()
    [made] = results.runs
    where = f" Its folder is {made.folder}." if made and made.folder else ""
    if not results.is_ok[0]:
        raise InputError(f"The trial run failed: {results.reasons[0]}.{where}")
    terminal.notify(
        [f"The trial run took {wording.duration(made.seconds if made else 0)}.{where}"], ""
    )
    if as_json:
        terminal.print_json(results.detailed)
    else:
        terminal.print_record(results.frame)


def _make(workshop: Workshop, design: Table, arguments: Namespace) -> None:
    batch = workshop.batch(design)
    terminal.notify([*strays(workshop.kit.space, design), *batch.about_versions()])
    if arguments.write:
        with terminal.progress() as handle:
            batch.read(handle)
            rows = batch.left(retry=arguments.retry)
            terminal.notify(
                [elsewhere.write_folders(batch, rows, Path(arguments.write), handle)], ""
            )
        return
    try:
        with workshop.harvesting(batch), terminal.progress() as handle:
            if arguments.collect:
                batch.read(handle)
                said = elsewhere.collect(
                    batch, Path(arguments.collect), handle, are_over=arguments.ended
                )
                terminal.notify(said, "")
            else:
                workshop.launcher.finish(batch, handle, retry=arguments.retry)
    finally:  # after a Ctrl+C too
        workshop.launcher.close()
        if (results := batch.results()).is_made.any():
            _report(results, design, workshop, arguments)
    if results.has_failed.any() and not results.is_ok.any():
        raise InputError("No run has a result.")


def _report(results: Results, design: Table, workshop: Workshop, arguments: Namespace) -> None:
    labels = [
        name
        for name, column in design.frame.items()
        if (counts_the_runs(column) or is_categorical(column))
        and not match(str(name), list(results.frame.columns))
    ]
    shown = pd.concat(
        [design.frame[labels], results.detailed if arguments.json else results.frame], axis=1
    )
    terminal.notify(results.notices)
    advice = " --retry makes those again." * bool(results.has_failed.any())
    if results.outputs.columns.empty and results.is_ok.any():
        advice += " The study has no [outputs] yet: add some, and they are read without a new run."
    terminal.notify([f"{results.finding} All are kept in {workshop.project.path}.{advice}"], "")
    if arguments.output:
        write_table(shown[[*labels, *results.frame.columns]], arguments.output)
    if arguments.json:
        terminal.print_json(shown)
    elif not (arguments.output or arguments.save):
        sys.stdout.write(to_csv(shown))
