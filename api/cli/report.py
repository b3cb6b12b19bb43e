"""surrolab report"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from surrolab.cli import models, terminal
from surrolab.core.project.project import Project
from surrolab.core.report.dossier import Dossier
from surrolab.core.report.sections import write_report


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser)
    parser.add_argument(
        "-o", "--output", metavar="REPORT.html", required=True, help="the file to write"
    )


def run(arguments: Namespace) -> None:
    with Project(arguments.project) as project:
        terminal.notify(project.missing_plugins())
        dossier = Dossier.named(project, arguments.name)
    with terminal.progress() as handle:
        write_report(dossier, Path(arguments.output), handle)
    terminal.notify([f"Wrote {arguments.output}."], prefix="")
