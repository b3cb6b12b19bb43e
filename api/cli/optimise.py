"""surrolab optimise"""

from argparse import ArgumentParser, Namespace

import pandas as pd

from surrolab.cli import flags, models, terminal
from surrolab.core import wording
from surrolab.core.analysis.exploring import Explorer, GoalOptions


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser, with_study=True)
    flags.add_json(parser)
    flags.add_flags(parser, GoalOptions)


def run(arguments: Namespace) -> None:
    [goal] = flags.read_flags(arguments)
    surrogate, study, validation = models.load(arguments)
    with terminal.progress() as handle:
        found = Explorer(surrogate, study).optimum(goal, validation, handle)
    terminal.notify(found.notices)
    if arguments.json:
        terminal.print_json(found.frame)
        return
    [row] = found.frame.to_dict("records")
    values = [wording.number(each, 6) if isinstance(each, float) else each for each in row.values()]
    terminal.print_table(pd.DataFrame({"name": list(row), "value": values}))
