"""The Python API for making runs, and for letting a model choose them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from surrolab.core.adaptive import suggestion
from surrolab.core.adaptive.loop import LoopOptions, history
from surrolab.core.errors import InputError, Stopped, warn
from surrolab.core.handle import Handle
from surrolab.core.inputs.study_file import as_space
from surrolab.core.model.estimator import Estimator, as_estimator
from surrolab.core.project.campaign import Campaign
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.workshop import File, Workshop
from surrolab.core.simulator import direct, elsewhere
from surrolab.core.simulator.python import Function
from surrolab.core.simulator.records import Run
from surrolab.core.simulator.results import Results
from surrolab.core.simulator.venues import RunOptions
from surrolab.designing import given_table
from surrolab.notices import shown


@dataclass(frozen=True)
class Adapted:
    finding: str
    model: Estimator  # of the outputs that the aim is about
    table: pd.DataFrame = field(repr=False)  # all the runs
    history: pd.DataFrame = field(repr=False)  # a row for each round


def run(
    simulator: File | Function,
    runs: Any,
    *,
    save: File | None = None,
    retry: bool = False,
    handle: Handle | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The inputs, the outputs and the `status` of each run.

    The `simulator` of a study file is run as by `surrolab run`, with the `options` `workers` and
    `on`; each result goes into the project `save` as it arrives, and is never made twice. A
    function is called here, with the inputs by name, and nothing is kept.
    """
    design, handle = given_table("runs", runs), handle or Handle()
    if callable(simulator):
        _refuse_for_a_function(save or retry or options)
        return _reported(_called(simulator, design.frame, handle))
    with _workshop(simulator, save, options) as workshop:
        warn((batch := workshop.batch(design)).about_versions())
        with workshop.harvesting(batch):
            workshop.launcher.finish(batch, handle, retry=retry)
    return _reported(batch.results())


def trial_run(study: File, *, save: File | None = None, **options: Any) -> pd.Series:
    """One run amid the inputs' ranges, with its `status`, `reason`, `seconds` and `folder`."""
    with _workshop(study, save, options) as workshop:
        return workshop.launcher.trial(Handle()).results().detailed.iloc[0]


def write_runs(
    study: File, runs: Any, folder: File, *, save: File | None = None, retry: bool = False
) -> None:
    """Write a folder for each run that is left, to be carried to another machine."""
    with _workshop(study, save, {}) as workshop:
        (batch := workshop.batch(given_table("runs", runs))).read(Handle())
        elsewhere.write_folders(batch, batch.left(retry=retry), Path(folder), Handle())


def collect_runs(
    study: File, runs: Any, folder: File, *, save: File | None = None, ended: bool = False
) -> pd.DataFrame:
    """As `run`, from such folders. `ended`: they were run by other means, and are over."""
    with _workshop(study, save, {}) as workshop:
        batch = workshop.batch(given_table("runs", runs))
        with workshop.harvesting(batch):
            batch.read(Handle())
            warn(elsewhere.collect(batch, Path(folder), Handle(), are_over=ended)[1:])
    return _reported(batch.results())


def suggest(
    model: Estimator, space: Any, runs: int = 4, *, handle: Handle | None = None, **aim: Any
) -> pd.DataFrame:
    """The runs to make next: to improve the model everywhere, or as in `goal="min head"`, maybe
    with `limits`, or as in `threshold="head > 3.5"`."""
    options = suggestion.SuggestionOptions.parse(_aimed(aim, runs=runs))
    fitted = as_estimator(model).fitted()
    return shown(suggestion.suggest(options, fitted, as_space(space), handle or Handle()).runs)


def adapt(
    simulator: File | Function,
    budget: int,
    *,
    space: Any = None,
    existing: Any = None,
    outputs: Any = (),
    model: Any = "auto",
    save: File | None = None,
    handle: Handle | None = None,
    **options: Any,
) -> Adapted:
    """Suggest, run and fit again until there are `budget` runs, or the aim is reached.

    `options` are those of `suggest` and `run`, and `q2`. A function needs a `space`.
    """
    running = {name: options.pop(name) for name in RunOptions.model_fields if name in options}
    loop, handle = LoopOptions.parse(_aimed(options, budget=budget)), handle or Handle()
    recipe = model if isinstance(model, str) else as_estimator(model).recipe()
    fit = FitStep.parse({"outputs": outputs, "model": recipe})
    earlier = None if existing is None else given_table("existing", existing)
    with ExitStack() as stack:
        if callable(simulator):
            _refuse_for_a_function(save or running)
            if space is None:
                raise InputError("A function needs a space, to say which inputs it takes.")
            campaign = Campaign(
                loop, as_space(space), lambda e: _called(simulator, e, handle), fit, earlier
            )
            stack.enter_context(_carrying(lambda: campaign.table and campaign.table.frame))
        elif space is not None:
            raise InputError("space: is for a function. A study file has its own.")
        else:
            workshop = stack.enter_context(_workshop(simulator, save, running))
            campaign = workshop.campaign(loop, fit, earlier, handle)
        done = list(campaign.rounds(handle))
    assert campaign.table is not None
    finding = f"{done[-1].ending} {done[-1].standing.sentence}"
    return Adapted(finding, Estimator.wrapping(done[-1].model), campaign.table.frame, history(done))


def _aimed(given: dict[str, Any], **fixed: Any) -> dict[str, Any]:
    """The aim follows from the options that are given."""
    own = {name: e for name, e in given.items() if name in LoopOptions.model_fields}
    rest = {name: e for name, e in given.items() if name not in own}
    name = "threshold" if "threshold" in rest else "optimum" if "goal" in rest else "everywhere"
    return own | fixed | {"aim": {"name": own.get("aim", name), **rest}}


def _workshop(study: Any, save: File | None, options: dict[str, Any]) -> Workshop:
    if not isinstance(study, str | os.PathLike):
        raise InputError(f"Expected a study file or a function, not {study!r:.40}.")
    return Workshop(study, save, RunOptions.parse(options))


def _refuse_for_a_function(is_asked: object) -> None:
    if is_asked:
        raise InputError(
            "A function at hand is only called here, one run after another. To keep its runs or "
            'make several at once, name it in a study file: function = "model.py:simulate".'
        )


def _called(function: Function, asked: pd.DataFrame, handle: Handle) -> Results:
    made: list[Run] = []
    with _carrying(lambda: direct.results_of(asked, made).frame if made else None):
        made.extend(direct.calls(function, asked, handle))
    return direct.results_of(asked, made)


@contextmanager
def _carrying(made: Any) -> Iterator[None]:
    """Runs that no project keeps travel with the error that ends them."""
    try:
        yield
    except (KeyboardInterrupt, Stopped, InputError) as stop:
        if (table := made()) is not None:
            if "results" not in vars(stop):
                stop.add_note("The runs that were made are in this error's `results`.")
            vars(stop)["results"] = pd.concat([table, vars(stop).get("results")], ignore_index=True)
        raise


def _reported(results: Results) -> pd.DataFrame:
    if results.has_failed.any() and not results.is_ok.any():
        raise InputError(f"No run has a result. {results.notices[0]}")
    warn(results.notices, depth=2)
    return results.frame
