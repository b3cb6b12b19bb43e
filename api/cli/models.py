"""Choosing the model that a command works with."""

from argparse import ArgumentParser, Namespace

from surrolab.cli import terminal
from surrolab.core.inputs.space import Space
from surrolab.core.inputs.study_file import read_space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation
from surrolab.core.project.project import Project
from surrolab.core.project.store import Step


def add_project(parser: ArgumentParser, *, with_study: bool = False) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .surrolab file")
    parser.add_argument("--name", help="the model to use, if not the latest")
    if with_study:
        parser.add_argument(
            "--study", metavar="STUDY.toml", help="other laws; no new fit is needed"
        )


def chosen_model(project: Project, arguments: Namespace) -> Step:
    model = project.model(arguments.name)
    terminal.notify(project.staleness(model))
    return model


def load(arguments: Namespace) -> tuple[Surrogate, Space | None, Validation | None]:
    """The model, the given study or else its own, and its validation if that is up to date."""
    with Project(arguments.project) as project:
        model = chosen_model(project, arguments)
        study = project.result(model.reads["study"]) if "study" in model.reads else None
        study = read_space(arguments.study) if arguments.study else study
        checked = project.latest("validation", model=model.id)
        is_current = checked and project.status(checked.id) == "fresh"
        validation = project.result(checked.id) if checked and is_current else None
        return project.result(model.id), study, validation
