"""surrolab propagate"""

from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, models, terminal
from surrolab.core.analysis.statistics import readable
from surrolab.core.project.steps import PropagationStep


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser, with_study=True)
    flags.add_json(parser)
    flags.add_flags(parser, PropagationStep)


def run(arguments: Namespace) -> None:
    [step] = flags.read_flags(arguments)
    with terminal.progress() as handle:
        found = step.run(handle, *models.load(arguments))
    terminal.notify(found.notices)
    if arguments.json:
        terminal.print_json(found.with_fields)
        return
    for output, rows in found.answers.frame.groupby("output", sort=False):
        terminal.say(found.finding(output))
        terminal.print_table(readable(rows))
        terminal.say()
