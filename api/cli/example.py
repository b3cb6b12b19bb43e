"""surrolab example"""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from surrolab.cli import window
from surrolab.core.errors import InputError
from surrolab.resources import FISHERY, PLUME


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--text", action="store_true", help="analyse it here, even with a display")
    parser.add_argument("--copy", metavar="FOLDER", help="only copy the examples' files there")


def run(arguments: Namespace) -> None:
    if arguments.copy:
        _copy(Path(arguments.copy))
    elif window.has_display() and not arguments.text:
        window.run(None, example=True)
    else:
        _analyse_here(explain=not arguments.text)


def _copy(folder: Path) -> None:
    examples = FISHERY.study.parent
    files = (each for each in sorted(examples.glob("**/[!_]*")) if each.is_file())
    names = [each.relative_to(examples) for each in files if each.suffix != ".pyc"]
    if taken := [each for each in names if (folder / each).exists()]:
        raise InputError(f"{folder} already has {taken[0]}. Choose another folder.")
    try:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(examples / name, folder / name)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    print(*(folder / each for each in names if each.suffix == ".toml"), sep="\n")


def _analyse_here(*, explain: bool) -> None:
    # Imported late, so that the window need not wait for the engine.
    from surrolab.cli import fit, sensitivity, terminal
    from surrolab.core.inputs.study_file import read_space
    from surrolab.core.project.fit_step import FitStep
    from surrolab.core.project.steps import SensitivityStep, SuspectsStep, ValidationStep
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
        indices = SensitivityStep().run(handle, surrogate, read_space(PLUME.study), validation)
    fit.report(surrogate, validation, suspects, None, as_json=False)
    terminal.say()
    sensitivity.report(indices)
