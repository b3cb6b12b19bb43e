"""surrolab plugins"""

from argparse import ArgumentParser, Namespace

import pandas as pd

from surrolab.cli import flags, terminal
from surrolab.core.extension import KINDS
from surrolab.core.extension.registry import offered


def declare(parser: ArgumentParser) -> None:
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    rows = [
        (kind.kind, plugin.name, provider, plugin.summary())
        for kind in KINDS
        for plugin, provider in offered(kind.hook)
    ]
    table = pd.DataFrame(rows, columns=["kind", "name", "provider", "summary"])
    (terminal.print_json if arguments.json else terminal.print_table)(table)
