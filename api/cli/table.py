"""surrolab table"""

import sys
from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, tables, terminal
from surrolab.core.handle import Handle
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import to_csv, write_table


def declare(parser: ArgumentParser) -> None:
    tables.add_runs(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="write a .csv or .xlsx file instead")
    parser.add_argument(
        "--findings",
        metavar="OUTPUTS",
        help="print instead what is worth knowing, given these outputs",
    )
    flags.add_flags(parser, ReadOptions, Edits)


def run(arguments: Namespace) -> None:
    reading, edits = flags.read_flags(arguments)
    table, _ = tables.load_runs(arguments.table, arguments.results, reading, describe=True)
    table = edits.applied_to(table)
    if arguments.findings:
        _print_findings(table, arguments.findings)
    elif arguments.output:
        write_table(table.kept, arguments.output)
    else:
        sys.stdout.write(to_csv(table.kept))


def _print_findings(table: Table, outputs: str) -> None:
    from surrolab.core.inputs.findings import look_over  # the rest of this command needs no scipy
    from surrolab.core.project.fit_step import FitStep

    roles = FitStep.parse({"outputs": outputs}).roles(table, None)
    found = look_over(table, roles.inputs, roles.outputs, roles.categorical, Handle())
    for text in [each.text for each in found] or ["Nothing stands out."]:
        terminal.say(text)
