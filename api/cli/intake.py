"""What `fit` and `compare` share: the runs that they read, and the project that they add to."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from surrolab.cli import tables, terminal
from surrolab.core.errors import InputError
from surrolab.core.extension import registry
from surrolab.core.inputs.study_file import read_space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.project import Project, check_target
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.reading.options import ReadOptions


class Intake:
    @staticmethod
    def declare(parser: ArgumentParser) -> None:
        tables.add_runs(parser)
        parser.add_argument("--study", metavar="STUDY.toml", help="the inputs' bounds and levels")
        parser.add_argument("--save", metavar="PROJECT", help="add the result to this project")
        parser.add_argument("--name", help="the model's name in the project")

    def __init__(
        self, arguments: Namespace, fit: FitStep, reading: ReadOptions, edits: Edits
    ) -> None:
        terminal.notify(registry.problems())
        if arguments.save:
            check_target(arguments.save)
        elif arguments.name:
            raise InputError("--name only applies with --save.")
        self._arguments, self._edits = arguments, edits
        self._table, results = tables.load_runs(arguments.table, arguments.results, reading)
        self.edited = edits.applied_to(self._table)
        if results:
            fit = fit.with_results(self.edited, results, has_study=bool(arguments.study))
        self.fit = fit
        self.study = read_space(arguments.study) if arguments.study else None

    def save(self, surrogate: Surrogate, add_analyses: Callable[[Project, int], object]) -> None:
        """If a project was named."""
        arguments = self._arguments
        if not arguments.save:
            return
        with Project(arguments.save, create=True) as project, project.transaction():
            reads = {"table": project.add_file(arguments.table, self._table, **dict(self._edits))}
            if self.study:
                reads["study"] = project.add_file(arguments.study, self.study)
            model = project.add(self.fit, reads, surrogate, arguments.name)
            add_analyses(project, model)
        terminal.notify([f"Saved '{project.steps[model].name}' in {project.path}."], prefix="")
