"""surrolab suggest"""

import sys
from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, models, terminal
from surrolab.core.adaptive.suggestion import SuggestionOptions, suggest
from surrolab.core.errors import InputError
from surrolab.core.runs.writer import check_table_target, to_csv, write_table


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser, with_study=True)
    parser.add_argument("-o", "--output", metavar="DESIGN", help="a .csv or .xlsx file to write")
    flags.add_json(parser)
    flags.add_flags(parser, SuggestionOptions)


def run(arguments: Namespace) -> None:
    [options] = flags.read_flags(arguments)
    if arguments.output:
        check_table_target(arguments.output)
    surrogate, study, _ = models.load(arguments)
    if study is None:
        raise InputError("Give --study, to say where runs may be made.")
    with terminal.progress() as handle:
        found = suggest(options, surrogate, study, handle)
    terminal.notify([found.finding], prefix="")
    terminal.notify(found.runs.notices)
    if arguments.output:
        write_table(found.runs.frame, arguments.output)
    if arguments.json:
        terminal.print_json(found.runs.frame)
    elif not arguments.output:
        sys.stdout.write(to_csv(found.runs.frame))
