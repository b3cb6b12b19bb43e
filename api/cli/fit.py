"""surrolab fit"""

from argparse import ArgumentParser, Namespace

import numpy as np
import pandas as pd

from surrolab.cli import flags, tables, terminal
from surrolab.cli.intake import Intake
from surrolab.core import wording
from surrolab.core.analysis import choices, components, extremes
from surrolab.core.analysis.parameters import readable
from surrolab.core.model.pls.recipe import PLSRecipe
from surrolab.core.model.scores import score_table
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.model.validation import Validation
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.project import Project
from surrolab.core.project.steps import ParametersStep, SuspectsStep, ValidationStep
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.quantities import brief
from surrolab.core.runs.reading.options import ReadOptions
from surrolab.core.runs.table import Table


def declare(parser: ArgumentParser) -> None:
    Intake.declare(parser)
    parser.add_argument("--test", metavar="TABLE", help="validate on these runs, not by folds")
    parser.add_argument(
        "--parameters", action="store_true", help="also show what the model tried and learned"
    )
    flags.add_json(parser)
    flags.add_flags(parser, FitStep, ValidationStep, ParametersStep, ReadOptions, Edits)


def run(arguments: Namespace) -> None:
    fit, validate, weigh, reading, edits = flags.read_flags(arguments)
    intake = Intake(arguments, fit, reading, edits)
    test = tables.load(arguments.test, reading) if arguments.test else None

    with terminal.progress() as handle:
        surrogate = intake.fit.run(handle, intake.edited, intake.study)
        validation = validate.run(handle, surrogate, test)
        suspects = SuspectsStep().run(handle, surrogate)
        parameters = weigh.run(handle, surrogate) if arguments.parameters else None

    def add_analyses(project: Project, model: int) -> None:
        tested = {"test": project.add_file(arguments.test, test)} if test else {}
        project.add(validate, {"model": model, **tested}, validation)
        project.add(SuspectsStep(), {"model": model}, suspects)
        project.add(weigh, {"model": model}, parameters)

    try:  # saved first, as the reader of a pipe may leave; and reported even if the disk is full
        intake.save(surrogate, add_analyses)
    finally:
        report(surrogate, validation, suspects, parameters, as_json=arguments.json)


def report(
    surrogate: Surrogate,
    validation: Validation,
    suspects: Table,
    parameters: Table | None,
    *,
    as_json: bool,
) -> None:
    runs = surrogate.runs
    terminal.notify([*surrogate.notices, *validation.notices, *suspects.notices])
    if as_json:
        scores = validation.column_scores()
        scores.insert(1, "model", surrogate.recipe.name)
        scores["details"] = [each.description for each in surrogate.predictors]
        scores["validation"] = validation.scheme
        scores["left_out"] = np.isnan(runs.values).sum(axis=0)
        scores["inputs"] = pd.Series([runs.input_names] * len(scores))
        scores["suspects"] = terminal.nested(suspects.frame, runs.outputs)
        if parameters:
            scores["parameters"] = terminal.nested(parameters.frame, runs.outputs)
            scores["choices"] = terminal.nested(choices.choice_table(surrogate), runs.outputs)
        terminal.print_json(scores)
        return

    inputs = wording.count(len(runs.inputs), "input")
    terminal.say(f"From {inputs}: {wording.listing(brief(runs.input_names), most=60)}.")
    terminal.say(f"Model: {surrogate.recipe.name}. Validation: {validation.scheme}.")
    terminal.say()
    terminal.print_table(score_table(validation.scores()))
    terminal.say()
    for sentence in validation.summary():
        terminal.say(sentence)
    terminal.say()
    for output, description in surrogate.descriptions.items():
        terminal.say(f"{output}: {description}")
    if not suspects.frame.empty:
        terminal.say()
        terminal.say(extremes.finding(suspects.frame, surrogate.recipe, "--robust"))
        terminal.print_table(extremes.readable(suspects.frame))
    if parameters:
        _report_parameters(surrogate, parameters)


def _report_parameters(surrogate: Surrogate, parameters: Table) -> None:
    tables = [choices.readable(choices.choice_table(surrogate)), readable(parameters.frame)]
    if isinstance(surrogate.recipe, PLSRecipe):  # whose selection has a row for each term
        tables = [components.of_all(surrogate, components.by_component)]
    for table in tables:
        if not table.empty:
            terminal.say()
            terminal.print_table(table)
    for text in filter(None, components.equations(surrogate).values()):
        terminal.say()
        terminal.say(text)
