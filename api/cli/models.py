"""Choosing the model that a command works with."""

from argparse import ArgumentParser, Namespace

from surrolab.cli import terminal
from surrolab.core.project.project import Project
from surrolab.core.project.store import Step


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .surrolab file")
    parser.add_argument("--name", help="the model to use, if not the latest")


def chosen_model(project: Project, arguments: Namespace) -> Step:
    model = project.model(arguments.name)
    if project.status(model.id) == "stale":
        terminal.notify([f"'{model.name}' is out of date: `surrolab project --update` refits it."])
    return model
