"""surrolab fit"""

from argparse import ArgumentParser, Namespace

import pandas as pd

from surrolab.cli import flags, tables, terminal
from surrolab.core import wording
from surrolab.core.analysis.parameters import readable
from surrolab.core.errors import InputError
from surrolab.core.extension import registry
from surrolab.core.inputs.space import read_space
from surrolab.core.model.scores import score_table
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation
from surrolab.core.project.project import Project, check_target
from surrolab.core.project.steps import (
    FitStep,
    ParametersStep,
    ValidationStep,
)
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.table import Table


def declare(parser: ArgumentParser) -> None:
    tables.add_runs(parser)
    parser.add_argument("--study", metavar="STUDY.toml", help="the inputs' bounds and levels")
    parser.add_argument("--test", metavar="TABLE", help="validate on these runs, not by folds")
    parser.add_argument("--save", metavar="PROJECT", help="add the model to this .surrolab file")
    parser.add_argument("--name", help="the model's name in the project")
    parser.add_argument(
        "--parameters", action="store_true", help="also show what the model learned"
    )
    flags.add_json(parser)
    flags.add_flags(parser, FitStep, ValidationStep, ParametersStep, ReadOptions, Edits)


def run(arguments: Namespace) -> None:
    terminal.notify(registry.problems())
    fit, validate, weigh, reading, edits = flags.read_flags(arguments)
    if arguments.save:
        check_target(arguments.save)
    elif arguments.name:
        raise InputError("--name only applies with --save.")
    table, results = tables.load_runs(arguments.table, arguments.results, reading)
    edited = edits.applied_to(table)
    if results:
        fit = fit.with_results(edited, results, has_study=bool(arguments.study))
    study = read_space(arguments.study) if arguments.study else None
    test = tables.load(arguments.test, reading) if arguments.test else None

    with terminal.progress() as handle:
        surrogate = fit.run(handle, edited, study)
        validation = validate.run(handle, surrogate, test)
        parameters = weigh.run(handle, surrogate) if arguments.parameters else None

    def save(project: Project) -> int:
        reads = {"table": project.add_file(arguments.table, table, **dict(edits))}
        if study:
            reads["study"] = project.add_file(arguments.study, study)
        model = project.add(fit, reads, surrogate, arguments.name)
        tested = {"test": project.add_file(arguments.test, test)} if test else {}
        project.add(validate, {"model": model, **tested}, validation)
        project.add(weigh, {"model": model}, parameters)
        return model

    try:  # saved first, as the reader of a pipe may leave; and reported even if the disk is full
        if arguments.save:
            with Project(arguments.save, create=True) as project, project.transaction():
                model = save(project)
            terminal.notify([f"Saved '{project.steps[model].name}' in {project.path}."], prefix="")
    finally:
        report(surrogate, validation, parameters, as_json=arguments.json)


def report(
    surrogate: Surrogate, validation: Validation, parameters: Table | None, *, as_json: bool
) -> None:
    runs, scores = surrogate.runs, validation.scores()
    terminal.notify([*surrogate.notices, *validation.notices])
    if as_json:
        scores.insert(1, "model", surrogate.recipe.name)
        scores["details"] = [each.description for each in surrogate.predictors]
        scores["validation"] = validation.scheme
        scores["left_out"] = (~runs.usable).sum(axis=0)
        scores["inputs"] = pd.Series([runs.input_names] * len(scores))
        if parameters:
            learned = parameters.frame.set_index("output")
            by_output = [learned[learned.index == name].to_dict("records") for name in runs.outputs]
            scores["parameters"] = pd.Series(by_output)
        terminal.print_json(scores)
        return

    inputs = wording.count(len(runs.inputs), "input")
    terminal.say(f"From {inputs}: {wording.listing(runs.input_names, most=60)}.")
    terminal.say(f"Model: {surrogate.recipe.name}. Validation: {validation.scheme}.")
    terminal.say()
    terminal.print_table(score_table(scores))
    terminal.say()
    for sentence in validation.summary():
        terminal.say(sentence)
    if parameters:
        terminal.say()
        terminal.print_table(readable(parameters.frame))
