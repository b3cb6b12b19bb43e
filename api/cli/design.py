"""surrolab design"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import pandas as pd

from surrolab.cli import flags, tables, terminal
from surrolab.core.design.optimal import Optimal
from surrolab.core.design.plan import Plan
from surrolab.core.design.planning import make_plan
from surrolab.core.errors import InputError
from surrolab.core.extension import registry
from surrolab.core.inputs.given import suggested_by
from surrolab.core.inputs.space import Space
from surrolab.core.inputs.study_file import read_space
from surrolab.core.project.project import Project, check_target
from surrolab.core.project.steps import DesignStep, InputsStep, SimulatorStep
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import check_table_target, to_csv, write_table


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY.toml", help="the inputs; or a table of candidates")
    parser.add_argument("-o", "--output", metavar="DESIGN", help="a .csv or .xlsx file to write")
    runs = parser.add_mutually_exclusive_group()
    runs.add_argument(
        "--existing", metavar="TABLE", help="runs that the new ones are to complement"
    )
    runs.add_argument("--evaluate", metavar="TABLE", help="only say how good these runs are")
    parser.add_argument("--among", metavar="TABLE", help="your own candidates, to choose from")
    parser.add_argument("--list-terms", action="store_true", help="print the model's terms too")
    parser.add_argument("--save", metavar="PROJECT", help="add the inputs and the design to this")
    flags.add_json(parser)
    flags.add_flags(parser, DesignStep)
    parser.epilog = "Kinds of design: " + " ".join(
        f"{name}. {each.summary()}" for name, each in DesignStep().method.variants().items()
    )


def run(arguments: Namespace) -> None:
    terminal.notify(registry.problems())
    if arguments.evaluate:
        if "--runs" in vars(arguments) or arguments.output:
            raise InputError("--evaluate makes no runs. To add some, use --existing.")
        vars(arguments).update({"--runs": "0", "--method": "optimal"} | vars(arguments))
    [step] = flags.read_flags(arguments)
    if arguments.list_terms and not isinstance(step.method, Optimal):
        raise InputError("--list-terms only applies with --method optimal.")
    files = {"existing": arguments.existing or arguments.evaluate, "candidates": arguments.among}
    if arguments.output:
        check_table_target(arguments.output, [arguments.study, *filter(None, files.values())])
    if arguments.save:
        check_target(arguments.save)
    space = None
    if Path(arguments.study).suffix.lower() == ".toml" or arguments.among:
        space = read_space(arguments.study)
    else:
        files["candidates"] = arguments.study
    given = {role: tables.load(path, ReadOptions()) for role, path in files.items() if path}

    with terminal.progress() as handle:
        plan = make_plan(step, space, given.get("existing"), given.get("candidates"), handle)
    terminal.notify(plan.notices)
    if arguments.output:
        write_table(plan.runs.frame, arguments.output)
    if arguments.json:
        _print_json(plan)
    elif arguments.output or arguments.save or arguments.list_terms or plan.runs.frame.empty:
        _report(plan, step, with_terms=arguments.list_terms)
    else:
        terminal.notify([f"{plan.heading}. {plan.finding}"], prefix="")
        sys.stdout.write(to_csv(plan.runs.frame))
    if arguments.save:
        space = space or suggested_by(given["candidates"])[0]
        _save(arguments, space, {role: (files[role], given[role]) for role in given}, step, plan)


def _save(
    arguments: Namespace,
    space: Space,
    given: dict[str, tuple[str, Table]],
    step: DesignStep,
    plan: Plan,
) -> None:
    is_study = Path(arguments.study).suffix.lower() == ".toml"
    simulator = SimulatorStep.from_file(arguments.study) if is_study else None
    with Project(arguments.save, create=True) as project, project.transaction():
        reads = {role: project.add_file(*each) for role, each in given.items()}
        reads["inputs"] = project.add(
            InputsStep.of(space),
            result=space,
            name=Path(arguments.study).stem,
        )
        design = project.add(step, reads, plan)
        if simulator and simulator.is_described:
            project.add(simulator, name="simulator")
    terminal.notify([f"Saved '{project.steps[design].name}' in {project.path}."], prefix="")


def _print_json(plan: Plan) -> None:
    parts = {"table": plan.runs, "correlations": plan.correlations}
    if plan.appraisal:
        parts |= {"model": plan.appraisal.terms, "sizes": plan.appraisal.sizes}
    nested = {name: table.frame.to_dict("records") for name, table in parts.items()}
    terminal.print_json(pd.DataFrame([plan.measures | nested]))


def _report(plan: Plan, step: DesignStep, *, with_terms: bool) -> None:
    terminal.say(f"{plan.heading}. {plan.finding}")
    if not plan.runs.frame.empty:
        terminal.say(step.method.summary())
    shown = [pd.DataFrame([plan.measures]), plan.correlations.frame]
    if plan.appraisal:
        shown += [plan.appraisal.sizes.frame, *[plan.appraisal.terms.frame] * with_terms]
    for table in shown:
        if not table.empty:
            terminal.say()
            terminal.print_table(table)
