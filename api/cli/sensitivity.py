"""surrolab sensitivity"""

from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, models, terminal
from surrolab.core.analysis.sensitivity import finding, readable
from surrolab.core.extension import registry
from surrolab.core.inputs.study_file import read_space
from surrolab.core.project.project import Project
from surrolab.core.project.steps import SensitivityStep
from surrolab.core.runs.table import Table


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser)
    parser.add_argument("--study", metavar="STUDY.toml", help="other laws; they need no new fit")
    flags.add_json(parser)
    flags.add_flags(parser, SensitivityStep)


def run(arguments: Namespace) -> None:
    terminal.notify(registry.problems())
    [analyse] = flags.read_flags(arguments)
    with Project(arguments.project) as project:
        model = models.chosen_model(project, arguments)
        surrogate = project.result(model.id)
        study = project.result(model.reads["study"]) if "study" in model.reads else None
        checked = project.latest("validation", model=model.id)
        is_current = checked and project.status(checked.id) == "fresh"
        validation = project.result(checked.id) if checked and is_current else None
    if arguments.study:
        study = read_space(arguments.study)
    with terminal.progress() as handle:
        indices = analyse.run(handle, surrogate, study, validation)
    report(indices, as_json=arguments.json)


def report(indices: Table, *, as_json: bool) -> None:
    terminal.notify(indices.notices)
    if as_json:
        terminal.print_json(indices.frame)
        return
    terminal.say("Indices of the surrogate; the 95% intervals are for sampling error.")
    for output, rows in indices.frame.groupby("output", sort=False):
        terminal.say()
        terminal.say(f"{output}: {finding(rows)}")
        terminal.print_table(readable(rows))
