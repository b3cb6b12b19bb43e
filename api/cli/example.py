"""surrolab example"""

from argparse import ArgumentParser, Namespace

from surrolab.cli import window
from surrolab.resources import PLUME


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--text", action="store_true", help="analyse it here, even with a display")


def run(arguments: Namespace) -> None:
    if window.has_display() and not arguments.text:
        window.run(None, example=True)
    else:
        _analyse_here(explain=not arguments.text)


def _analyse_here(*, explain: bool) -> None:
    # Imported late, so that the window need not wait for the engine.
    from surrolab.cli import fit, sensitivity, terminal
    from surrolab.core.project.steps import FitStep, SensitivityStep, SuspectsStep, ValidationStep
    from surrolab.core.runs.reading import read_table
    from surrolab.core.runs.table import Table

    if explain:
        terminal.say(
            "There is no display, so the analysis is printed here instead of in the window."
        )
    terminal.say(f"{PLUME.title}. {PLUME.summary}")
    terminal.say(f"The runs are in {PLUME.table}")
    terminal.say()
    with terminal.progress() as handle:
        surrogate = FitStep(outputs=PLUME.outputs).run(handle, Table.of(read_table(PLUME.table)))
        validation = ValidationStep().run(handle, surrogate)
        suspects = SuspectsStep().run(handle, surrogate)
        indices = SensitivityStep().run(handle, surrogate)
    fit.report(surrogate, validation, suspects, None, as_json=False)
    terminal.say()
    sensitivity.report(indices, as_json=False)
