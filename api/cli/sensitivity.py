"""surrolab sensitivity"""

from argparse import ArgumentParser, Namespace
from typing import get_args

from surrolab.cli import flags, models, tables, terminal
from surrolab.core.analysis import findings, term_findings
from surrolab.core.analysis.sensitivity import of_runs
from surrolab.core.errors import InputError
from surrolab.core.extension import registry
from surrolab.core.inputs.study_file import read_space
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.steps import SensitivityStep
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.table import Table


def declare(parser: ArgumentParser) -> None:
    models.add_project(parser, with_study=True)
    parser.add_argument("--outputs", metavar="A,B", help="of a table, given in place of a project")
    parser.add_argument("--by", choices=get_args(term_findings.Level), help="print only these rows")
    flags.add_json(parser)
    flags.add_flags(parser, SensitivityStep)


def run(arguments: Namespace) -> None:
    terminal.notify(registry.problems())
    [analyse] = flags.read_flags(arguments)
    analyse = analyse.model_copy(update={"pairs": analyse.pairs or arguments.by == "pair"})
    is_project = str(arguments.project).lower().endswith(".surrolab")
    if is_project and arguments.outputs:
        raise InputError("--outputs is for a table. A project's model has its own.")
    if analyse.method.reads_runs and not (is_project or arguments.outputs):
        raise InputError("Name the table's outputs with --outputs.")
    with terminal.progress() as handle:
        if arguments.outputs:
            study = read_space(arguments.study) if arguments.study else None
            table = tables.load(arguments.project, ReadOptions())
            runs = FitStep.parse({"outputs": arguments.outputs}).runs(table, study)
            indices = of_runs(runs, analyse.asked, handle)
        else:
            indices = analyse.run(handle, *models.load(arguments))
    if arguments.json:
        terminal.notify(indices.notices)
        terminal.print_json(findings.chosen_rows(indices.frame, arguments.by))
    elif term_findings.is_of_terms(indices.frame):
        _report_terms(indices, arguments.by)
    else:
        report(indices, arguments.by)


def _report_terms(indices: Table, by: term_findings.Level | None) -> None:
    terminal.notify(indices.notices)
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


def report(indices: Table, by: str | None = None) -> None:
    terminal.notify(indices.notices)
    findings.chosen_rows(indices.frame, by)  # which refuses what the method does not have
    terminal.say("Indices, with 95% intervals.")
    if "field" in indices.frame:
        terminal.say(
            "Those of a curve or a map are for all of it; --json gives them at each place."
        )
    for output, rows in findings.of_quantities(indices.frame).groupby("output", sort=False):
        inputs, pairs = findings.rows_of(rows), findings.rows_of(rows, pairs=True)
        terminal.say()
        terminal.say(f"{output}: {findings.finding(inputs)}")
        if by != "pair":
            terminal.print_table(findings.readable(inputs))
        if by != "input" and len(pairs):
            terminal.say(findings.pair_finding(pairs))
            terminal.print_table(findings.readable(pairs))
        elif by == "pair":
            terminal.say("There is no pair.")
