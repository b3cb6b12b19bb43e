"""surrolab plugins"""

from argparse import ArgumentParser, Namespace

import pandas as pd

from surrolab.cli import flags, terminal
from surrolab.core.extension import KINDS, registry


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--off", metavar="PROVIDER", help="switch off a package or a file")
    parser.add_argument("--on", metavar="PROVIDER", help="switch it on again")
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    for name, on in ((arguments.off, False), (arguments.on, True)):
        if name:
            registry.switch(name, on=on)
    providers = registry.providers()
    rows = [
        (kind.kind, plugin.name, provider.name, list(plugin.model_fields), plugin.summary())
        for kind in KINDS
        for provider in providers
        for plugin in provider.plugins
        if issubclass(plugin, kind)
    ]
    table = pd.DataFrame(rows, columns=["kind", "name", "provider", "options", "summary"])
    if arguments.json:
        terminal.print_json(table)
    else:
        terminal.print_table(table.assign(options=table["options"].str.join(", ")))
    terminal.notify(registry.problems())
    terminal.notify(f"{each.name} is switched off." for each in providers if not each.is_on)
    terminal.notify([f"Plugins of one file go in {registry.folder()}"], prefix="")
