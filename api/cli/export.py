"""surrolab export"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from surrolab.cli import models, terminal
from surrolab.core.errors import InputError
from surrolab.core.export import files
from surrolab.core.project.project import Project


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help=".py, for numpy alone; or .c, for libm alone",
    )
    parser.add_argument(
        "--script", action="store_true", help="write instead a Python script that repeats the study"
    )


def run(arguments: Namespace) -> None:
    if arguments.script and arguments.name:
        raise InputError("A script repeats the whole project, so it takes no --name.")
    with Project(arguments.project) as project:
        if arguments.script:
            terminal.notify(files.write_script(project, Path(arguments.output)))
        else:
            model = project.result(models.chosen_model(project, arguments).id)
            files.write_model(model, Path(arguments.output))
    terminal.notify([f"Wrote {arguments.output}."], prefix="")
