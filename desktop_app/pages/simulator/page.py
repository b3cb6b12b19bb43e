"""What the simulator is, and a trial run of it."""

from collections.abc import Sequence
from pathlib import Path

from surrolab.core import wording
from surrolab.core.runs.quantities import quantities_of
from surrolab.core.simulator.results import Results
from surrolab.core.simulator.venues import RunOptions
from surrolab.desktop_app.driver import Driver
from surrolab.desktop_app.pages.page import DrivenPage
from surrolab.desktop_app.pages.simulator.decks import Decks
from surrolab.desktop_app.pages.simulator.outputs import Outputs
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, finish_typing
from surrolab.desktop_app.widgets.panel import Panel

_INVITATION = (
    "For a program: add its input files, click the numbers that are to vary, and give its command. "
    "Or choose a Python function, or add formulas under Outputs."
)


class SimulatorPage(DrivenPage):
    kinds = ()
    next_step = "choose the runs"

    def __init__(self, study: Study, driver: Driver) -> None:
        self.decks, self.found = Decks(study), Outputs(study)
        views = {"Input files": self.decks, "Outputs": self.found}
        super().__init__(study, driver, Panel("What runs", "Trial run"), views)
        self.panel.add_step(study, "simulator", skip=RunOptions.model_fields)
        self.python = button("Python function…")
        self.toolbar.addWidget(self.python)
        self.python.clicked.connect(self._choose_function)
        self.panel.button.clicked.connect(self._try)

    @classmethod
    def state_in(cls, study: Study) -> str:
        return "fresh" if study.options("simulator").is_described else "empty"

    def takes_files(self, paths: Sequence[Path]) -> bool:
        self.turn_to(self.decks)
        self.decks.take(paths)
        return True

    def _choose_function(self) -> None:
        title = "A Python file with a function that takes the inputs by name"
        if file := files.ask_to_open(self, title, files.FUNCTIONS):
            chosen = self.study.options("simulator").with_function_in(file)
            self.study.edit("simulator", chosen, f"use {file.name}")

    def _try(self) -> None:
        finish_typing()
        if self.panel.commit() and self.driver.try_once():
            self.turn_to(self.found)

    def refresh(self) -> None:
        driver, simulator = self.driver, self.study.options("simulator")
        driver.look()
        trial = driver.survey.trial if driver.survey else None
        if self.view is self.decks:
            self.decks.refresh()
        else:
            self.found.refresh(trial)
        self.panel.button.setEnabled(not driver.is_busy)
        self.next_button.setVisible(bool(trial and trial.is_ok[0] and trial.outputs.size))
        if not simulator.is_described:
            self.tell("Describe the simulator", _INVITATION)
            return
        headline = "The simulator is running." if driver.is_busy else _about(trial)
        title = f"Simulator: {wording.shortened(simulator.title, 70)}"
        self.tell(title, headline, [driver.problem] * bool(driver.problem))


def _about(trial: Results | None) -> str:
    if not (trial and (run := trial.runs[0])):
        return "Click a number in an input file to make it an input. Then press Trial run."
    if not trial.is_ok[0]:
        return f"The trial run failed: {trial.reasons[0]}."
    took = f"The trial run took {wording.duration(run.seconds)}"
    if trial.outputs.empty:
        return f"{took}. Under Outputs, click a number in one of its files to make it an output."
    values = (
        f"{each.name} at {len(each.columns):,} places"
        if each.is_field
        else f"{each.name} = {trial.outputs[each.name].iloc[0]:.6g}"
        for each in quantities_of(list(trial.outputs.columns))
    )
    return f"{took}, and gave {wording.listing(values)}."
