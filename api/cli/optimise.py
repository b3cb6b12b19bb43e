"""surrolab optimise"""

from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, models, terminal
from surrolab.core.analysis.exploring import Explorer
from surrolab.core.analysis.optimum import GoalOptions, optimum


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser, with_study=True)
    flags.add_json(parser)
    flags.add_flags(parser, GoalOptions)


def run(arguments: Namespace) -> None:
    [goal] = flags.read_flags(arguments)
    surrogate, study, validation = models.load(arguments)
    with terminal.progress() as handle:
        found = optimum(Explorer(surrogate, study), goal, validation, handle)
    terminal.notify(found.notices)
    (terminal.print_json if arguments.json else terminal.print_record)(found.frame)
