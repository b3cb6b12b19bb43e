"""surrolab table"""

import sys
from argparse import ArgumentParser, Namespace

from surrolab.core.runs.reader import read_table
from surrolab.core.runs.writer import to_csv


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="a CSV or other text table")


def run(arguments: Namespace) -> None:
    sys.stdout.write(to_csv(read_table(arguments.table)))
