"""The command line. This module imports nothing heavy, so that `--help` answers at once."""

import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from surrolab.core.errors import InputError
from surrolab.core.version import VERSION

COMMANDS = {
    "design": "Choose the runs to make, from a study file.",
    "run": "Make the runs of a design with the simulator, or those that are left.",
    "fit": "Fit and validate a model of the outputs in a table of runs.",
    "compare": "Score several kinds of model on the same folds.",
    "predict": "Predict new cases with a project's model.",
    "sensitivity": "Rank the inputs of a project's model.",
    "propagate": "Find how the outputs vary, and how likely they are to pass a limit.",
    "optimise": "Find the inputs that minimise, maximise or reach a value.",
    "suggest": "Choose the next runs, by a project's model.",
    "adapt": "Suggest, run and fit again, until a budget or an aim is reached.",
    "report": "Write a project's findings and their evidence as one HTML file.",
    "export": "Write a model as Python or C, or a project as a Python script.",
    "table": "Print a table as it was understood, as plain CSV.",
    "project": "List, rename, duplicate, delete or update what a project holds.",
    "plugins": "List the kernels, bases, criteria and indices that are installed.",
    "example": "Open the bundled example; with no display, analyse it here.",
    "desktop": "Add surrolab to the desktop's menu of applications.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 2 bad input, 1 anything else."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows writes a pipe in its local code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader has gone: keep Python from flushing again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("SURROLAB_DEBUG"):
            raise
        print(f"Failed: {error!r}. Set SURROLAB_DEBUG=1 to see where.", file=sys.stderr)
        return 1
    return 0


def _dispatch(arguments: list[str]) -> None:
    if arguments and arguments[0] in COMMANDS:
        name = arguments[0]
        command = import_module(f"surrolab.cli.{name}")
        parser = ArgumentParser(f"surrolab {name}", description=COMMANDS[name], allow_abbrev=False)
        command.declare(parser)
        command.run(parser.parse_args(arguments[1:]))
        return

    parser = ArgumentParser(
        "surrolab",
        usage="surrolab [FILE]\n       surrolab COMMAND ...",
        description="Surrogate models and sensitivity analysis for slow simulation codes.",
        epilog="commands (each has its own --help):\n"
        + "\n".join(f"  {name:<12} {summary}" for name, summary in COMMANDS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a project, a table or a study, to open in the window",
    )
    parser.add_argument("--version", action="version", version=f"surrolab {VERSION}")
    known, extra = parser.parse_known_args(arguments)
    if known.file and not Path(known.file).exists():
        raise InputError(f"'{known.file}' is neither a file nor a command: {', '.join(COMMANDS)}.")
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    import_module("surrolab.cli.window").run(known.file)
