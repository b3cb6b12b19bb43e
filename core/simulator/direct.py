"""Runs of a function that is at hand in Python, made in this process and kept in no project."""

from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

import pandas as pd

from surrolab.core.handle import Handle
from surrolab.core.simulator import python
from surrolab.core.simulator.description import Simulator
from surrolab.core.simulator.reading import key_of
from surrolab.core.simulator.records import Run
from surrolab.core.simulator.results import Results, tabulate
from surrolab.core.simulator.rules import AllReturned


def calls(function: python.Function, asked: pd.DataFrame, handle: Handle) -> Iterator[Run]:
    """One that raises has failed, and the others go on."""
    python.check_signature(function, list(asked.columns))
    records: list[Any] = asked.to_dict("records")
    key, folder = key_of(AllReturned()), Path.cwd()
    handle.begin("Running the simulator", len(records))
    for inputs in records:
        try:
            with chdir(folder):  # the function may wander
                outputs = AllReturned.checked(python.as_outputs(function(**inputs), inputs))
        except (Exception, SystemExit) as error:
            yield Run("", inputs, fault=python.described(error))
        else:
            yield Run("", inputs, readings={key: outputs})
        handle.advance()


def results_of(asked: pd.DataFrame, made: list[Run]) -> Results:
    """Of the first runs, as many as were made."""
    return tabulate(Simulator(), asked.head(len(made)), made, ["not run"] * len(made))
