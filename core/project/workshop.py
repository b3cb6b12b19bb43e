"""A study file at work in a project: what the commands and Python do with a simulator."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd

from surrolab.core.adaptive.loop import LoopOptions
from surrolab.core.handle import Handle
from surrolab.core.inputs.given import runs_to_make
from surrolab.core.inputs.study_file import read_space
from surrolab.core.project import harvest
from surrolab.core.project.campaign import Campaign
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.project import Project, check_target
from surrolab.core.project.step_options import StepOptions
from surrolab.core.project.steps import InputsStep, SimulatorStep
from surrolab.core.project.store import SUFFIX
from surrolab.core.runs.table import Table
from surrolab.core.simulator import consent
from surrolab.core.simulator.batch import Batch
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.launcher import Launcher
from surrolab.core.simulator.results import Results
from surrolab.core.simulator.venues import RunOptions

File = str | os.PathLike[str]


class Workshop(ExitStack):
    def __init__(self, study: File, save: File | None, options: RunOptions) -> None:
        """Without `save`, the project has the study's name, in the current folder."""
        super().__init__()
        name, space = Path(study).stem, read_space(study)
        simulator = SimulatorStep.from_file(study).model_copy(update=dict(options))
        self.kit = Kit(simulator, space)
        check_target(path := save or Path(name + SUFFIX))
        self.project = self.enter_context(Project(path, create=True))
        with self.project.transaction():
            self._inputs = self._step(InputsStep.of(space), space, name)
            self._step(simulator, None, "simulator")
        consent.agree(simulator)  # the user has named the file
        self.launcher = self.enter_context(Launcher(self.kit, self.project.ledger, options))
        self._base: int | None = None

    def _step(self, options: StepOptions, result: object, name: str) -> int:
        latest = self.project.latest(options.kind)
        if latest and self.project.options(latest.id) == options:
            return latest.id
        return self.project.add(options, result=result, name=name)

    @property
    def files(self) -> list[str]:
        """Those of the simulator."""
        simulator = self.kit.simulator
        return list(
            map(str, [*self.kit.inventory.sums, *map(simulator.place, simulator.templates)])
        )

    def batch(self, design: Table) -> Batch:
        return self.launcher.batch(runs_to_make(self.kit.space, design))

    @contextmanager
    def harvesting(self, batch: Batch) -> Iterator[None]:
        """However the work inside ends, the project's table then has the runs that were made."""
        try:
            yield
        finally:
            whole = batch.with_the_others()
            whole.read(Handle())
            harvest.keep_results(self.project, self.kit, whole.results(), self._inputs, self._base)

    def campaign(
        self, options: LoopOptions, fit: FitStep, existing: Table | None, handle: Handle
    ) -> Campaign:
        """It goes on from the project's runs of this simulator, and from the `existing` ones."""

        def make(asked: pd.DataFrame) -> Results:
            with self.harvesting(batch := self.launcher.batch(asked)):
                self.launcher.finish(batch, handle)
            return batch.results()

        table = None
        if own := harvest.own_table(self.project, self.kit.version):
            make(pd.DataFrame(columns=list(self.kit.space.inputs)))  # the rules may have changed
            own = harvest.own_table(self.project, self.kit.version) or own
            table = self.project.stored(own)
        if existing:
            table = harvest.merged(table, existing, self.kit.space, replaces=False)
            self._base = self._imported(existing)
        campaign = Campaign(options, self.kit.space, make, fit, table, kit=self.kit)
        if own:
            campaign.edits = self.project.options(own)
        return campaign

    def _imported(self, table: Table) -> int:
        tables = (id for id, step in self.project.steps.items() if step.kind == "table")
        same = (id for id in tables if self.project.stored(id).frame.equals(table.frame))
        return next(same, None) or self.project.add_file("existing runs", table)
