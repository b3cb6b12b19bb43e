"""surrolab compare"""

from argparse import ArgumentParser, Namespace

from surrolab.cli import flags, terminal
from surrolab.cli.intake import Intake
from surrolab.core.model.comparison.scores import Comparison
from surrolab.core.model.comparison.trial import compare, labelled
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.steps import ComparisonStep
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.reading.options import ReadOptions


def declare(parser: ArgumentParser) -> None:
    Intake.declare(parser)
    flags.add_json(parser)
    flags.add_flags(parser, ComparisonStep, FitStep, ReadOptions, Edits)
    parser.epilog = (
        "A --model with options of your own joins the --models, as does one that is saved."
    )


def run(arguments: Namespace) -> None:
    step, fit, reading, edits = flags.read_flags(arguments)
    intake = Intake(arguments, fit, reading, edits)
    runs = intake.fit.runs(intake.edited, intake.study)
    is_usual = fit.model == FitStep().model.model_copy(update={"seed": step.seed})
    joins = arguments.save or "--model" in vars(arguments) or not is_usual
    recipes = labelled([*step.recipes(), *[fit.model] * bool(joins)])
    with terminal.progress() as handle:
        comparison = compare(recipes, runs, step.folds, step, handle)
        surrogate = Surrogate.fit(fit.model, runs, handle) if arguments.save else None
    try:
        if surrogate:
            intake.save(surrogate, lambda project, id: project.add(step, {"model": id}, comparison))
    finally:
        terminal.notify([*runs.notices, *comparison.notices])
        _report(comparison, as_json=arguments.json)


def _report(comparison: Comparison, *, as_json: bool) -> None:
    verdicts = comparison.verdicts()
    if as_json:
        scores = comparison.scores.assign(verdict=comparison.scores["output"].map(verdicts))
        curves = terminal.nested(comparison.learning, scores["output"])
        is_best = scores["standing"] == "best"
        terminal.print_json(scores.assign(learning=curves.where(is_best, None)))
        return
    terminal.say(f"Q² on the same {comparison.scheme}, with 95% intervals. {comparison.KEY}")
    terminal.say()
    terminal.print_table(comparison.readable())
    terminal.say()
    for output, verdict in verdicts.items():
        terminal.say(f"{output}: {verdict}")
