"""surrolab project"""

from argparse import ArgumentParser, Namespace

import pandas as pd

from surrolab.cli import flags, terminal
from surrolab.core.project.graph import LISTED
from surrolab.core.project.project import Project


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .surrolab file")
    parser.add_argument("--rename", nargs=2, metavar=("NAME", "NEW"))
    parser.add_argument("--duplicate", metavar="NAME")
    parser.add_argument("--delete", metavar="NAME", help="for good, with all that depends on it")
    parser.add_argument("--update", action="store_true", help="compute all that is out of date")
    flags.add_json(parser)


def run(arguments: Namespace) -> None:
    with Project(arguments.project) as project:
        terminal.notify(project.missing_plugins())
        if arguments.rename:
            project.rename(project.named(arguments.rename[0]).id, arguments.rename[1])
        if arguments.duplicate:
            project.duplicate(project.named(arguments.duplicate).id)
        if arguments.delete:
            project.delete(project.named(arguments.delete).id)
        if arguments.update:
            with terminal.progress() as handle:
                for task in map(project.task, project.stale()):
                    project.keep(task.step, task.origin, task.run(handle))
        steps = project.steps
        rows = [
            (
                step.kind,
                step.name,
                project.status(id),
                [steps[each].name for each in step.reads.values()],
            )
            for id, step in steps.items()
            if step.kind in LISTED
        ]
    table = pd.DataFrame(rows, columns=["kind", "name", "status", "reads"])
    if arguments.json:
        terminal.print_json(table)
    else:
        terminal.print_table(table.assign(reads=table["reads"].map(", ".join)))
