"""surrolab sensitivity"""

from argparse import ArgumentParser, Namespace
from typing import get_args

from surrolab.cli import flags, models, terminal
from surrolab.core.analysis import term_findings
from surrolab.core.analysis.sensitivity import finding, readable
from surrolab.core.errors import InputError
from surrolab.core.extension import TermIndex, registry
from surrolab.core.inputs.study_file import read_space
from surrolab.core.project.project import Project
from surrolab.core.project.steps import SensitivityStep
from surrolab.core.runs.table import Table


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser)
    parser.add_argument("--study", metavar="STUDY.toml", help="other laws; they need no new fit")
    parser.add_argument(
        "--by", choices=get_args(term_findings.Level), help="with si-vip: only these rows"
    )
    flags.add_json(parser)
    flags.add_flags(parser, SensitivityStep)


def run(arguments: Namespace) -> None:
    terminal.notify(registry.problems())
    [analyse] = flags.read_flags(arguments)
    if arguments.by and not isinstance(analyse.method, TermIndex):
        raise InputError("--by only applies with --method si-vip.")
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
    if term_findings.is_of_terms(indices.frame):
        _report_terms(indices, arguments.by, as_json=arguments.json)
    else:
        report(indices, as_json=arguments.json)


def _report_terms(indices: Table, by: term_findings.Level | None, *, as_json: bool) -> None:
    terminal.notify(indices.notices)
    if as_json:
        terminal.print_json(term_findings.at_level(indices.frame, by or "term"))
        return
    terminal.say(f"Shares in per cent, with 95% bootstrap intervals. {term_findings.CAVEAT}")
    levels: list[term_findings.Level] = [by] if by else ["term", "input"]
    for output, rows in indices.frame.groupby("output", sort=False):
        terminal.say()
        terminal.say(f"{output}: {term_findings.finding(rows)}")
        for level in levels:
            terminal.say()
            if (rows["level"] == level).any():
                terminal.print_table(term_findings.readable(rows, level))
            else:
                terminal.say("No interaction was kept.")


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
