"""Surrogate models and sensitivity analysis for slow simulation codes."""

from importlib import import_module
from typing import TYPE_CHECKING

from surrolab.core.version import VERSION as __version__

if TYPE_CHECKING:
    from surrolab.answers import optimise, profile, propagate
    from surrolab.core.errors import InputError, Notice, Stopped
    from surrolab.core.extension import (
        Basis,
        Criterion,
        Index,
        Kernel,
        Shape,
        Subject,
        TermIndex,
        hookimpl,
    )
    from surrolab.core.handle import Handle
    from surrolab.core.inputs.study_file import read_space, write_space
    from surrolab.core.model.estimator import (
        PLS,
        Auto,
        Boosting,
        Cokriging,
        Field,
        Kriging,
        Linear,
        Marrel2005,
        MultiFidelity,
    )
    from surrolab.core.options import option
    from surrolab.core.runs.reading import read_table
    from surrolab.core.runs.writer import write_table
    from surrolab.designing import design, evaluate_design, optimal_rows, optimal_weights
    from surrolab.functions import (
        choices,
        compare,
        components,
        findings,
        parameters,
        sensitivity,
        suspects,
        validate,
    )
    from surrolab.running import adapt, collect_runs, run, suggest, trial_run, write_runs
    from surrolab.sharing import export, export_script, load_model, load_table, report, save_model

# Each name is imported when first used, so that `surrolab --help` need not wait for pandas.
_HOMES = {
    "answers": ["optimise", "profile", "propagate"],
    "core.errors": ["InputError", "Notice", "Stopped"],
    "core.extension": [
        "Basis",
        "Criterion",
        "Index",
        "Kernel",
        "Shape",
        "Subject",
        "TermIndex",
        "hookimpl",
    ],
    "core.handle": ["Handle"],
    "core.inputs.study_file": ["read_space", "write_space"],
    "core.model.estimator": [
        "Auto",
        "Boosting",
        "Cokriging",
        "Field",
        "MultiFidelity",
        "Kriging",
        "Linear",
        "Marrel2005",
        "PLS",
    ],
    "core.options": ["option"],
    "core.runs.reading": ["read_table"],
    "core.runs.writer": ["write_table"],
    "designing": ["design", "evaluate_design", "optimal_rows", "optimal_weights"],
    "running": ["adapt", "collect_runs", "run", "suggest", "trial_run", "write_runs"],
    "sharing": ["export", "export_script", "load_model", "load_table", "report", "save_model"],
    "functions": [
        "choices",
        "compare",
        "components",
        "findings",
        "parameters",
        "sensitivity",
        "suspects",
        "validate",
    ],
}

__all__ = [
    "PLS",
    "Auto",
    "Basis",
    "Boosting",
    "Cokriging",
    "Criterion",
    "Field",
    "Handle",
    "Index",
    "InputError",
    "Kernel",
    "Kriging",
    "Linear",
    "Marrel2005",
    "MultiFidelity",
    "Notice",
    "Shape",
    "Stopped",
    "Subject",
    "TermIndex",
    "__version__",
    "adapt",
    "choices",
    "collect_runs",
    "compare",
    "components",
    "design",
    "evaluate_design",
    "export",
    "export_script",
    "findings",
    "hookimpl",
    "load_model",
    "load_table",
    "optimal_rows",
    "optimal_weights",
    "optimise",
    "option",
    "parameters",
    "profile",
    "propagate",
    "read_space",
    "read_table",
    "report",
    "run",
    "save_model",
    "sensitivity",
    "suggest",
    "suspects",
    "trial_run",
    "validate",
    "write_runs",
    "write_space",
    "write_table",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"surrolab.{home}"), name)
    raise AttributeError(f"module 'surrolab' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
