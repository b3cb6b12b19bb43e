"""The study's simulator at work. Its runs have a worker of their own, which no fit displaces."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from surrolab.core.adaptive.loop import Round
from surrolab.core.design.plan import Plan
from surrolab.core.design.results import progress_in
from surrolab.core.errors import InputError, Stopped
from surrolab.core.handle import Handle
from surrolab.core.inputs.given import runs_to_make
from surrolab.core.project import harvest
from surrolab.core.project.campaign import Campaign
from surrolab.core.project.steps import InputsStep, SimulatorStep
from surrolab.core.runs.table import Table
from surrolab.core.simulator import consent, elsewhere
from surrolab.core.simulator.batch import Batch
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.launcher import Launcher
from surrolab.core.simulator.records import Ledger
from surrolab.core.simulator.results import Results
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import agrees
from surrolab.desktop_app.worker import Worker

Job = Callable[[Launcher, Batch, Handle], list[str] | None]  # it may give notices


class Survey(NamedTuple):
    kit: Kit
    results: Results  # of the design's runs, and of all others by this simulator
    trial: Results
    notices: list[str]


@dataclass(frozen=True)
class _Setting:
    """All that a thread needs to know of the study."""

    simulator: SimulatorStep
    inputs: InputsStep
    ledger: Ledger
    plan: Plan | None
    table: Table | None
    version: str  # of the simulator that made the table

    def is_like(self, other: "_Setting | None") -> bool:
        return bool(
            other
            and (self.simulator, self.inputs) == (other.simulator, other.inputs)
            and self.plan is other.plan
            and self.table is other.table
        )

    def kit(self) -> Kit:
        return Kit(self.simulator, self.inputs.space())

    def batch(self, kit: Kit) -> Batch:
        """Without the design's runs whose results were brought in from elsewhere."""
        asked = pd.DataFrame(columns=list(kit.space.inputs))
        if self.plan and len(self.plan.runs.frame):
            with suppress(InputError):  # the inputs have changed, and the design says so
                asked = runs_to_make(kit.space, self.plan.runs)
        batch = Batch.of(kit, self.ledger, asked)
        if self.plan and len(asked) and self.version in ("", kit.version):
            batch = batch.without_unmade(~progress_in(self.plan, self.table).waiting)
        return batch.with_the_others()

    def survey(self, kit: Kit, handle: Handle, notices: list[str] | None = None) -> Survey:
        batch, trial = self.batch(kit), Batch.trial(kit, self.ledger)
        for each in (trial, batch):
            each.read(handle)
        said = [*(notices or []), *batch.about_versions()]
        return Survey(kit, batch.results(), trial.results(), said)


class Driver(QObject):
    changed = Signal()
    simulator_wanted = Signal()

    def __init__(self, study: Study, worker: Worker, parent: QWidget) -> None:
        super().__init__(parent)
        self.study, self.worker, self._window = study, worker, parent
        self.survey: Survey | None = None
        self.problem = ""  # why there is none
        self.live: Results | None = None
        self.rounds: list[Round] = []
        self._surveyed: _Setting | None = None
        self._base: int | None = None
        self._surveyor = Worker(self)
        self._surveyor.failed.connect(worker.failed)
        worker.published.connect(self._on_snapshots)
        worker.busy_changed.connect(self.changed)
        study.edited.connect(self._on_edited)

    @property
    def is_busy(self) -> bool:
        return self.worker.is_busy

    @property
    def results(self) -> Results | None:
        return self.live or (self.survey.results if self.survey else None)

    def _setting(self) -> _Setting:
        study = self.study
        return _Setting(
            study.options("simulator"),
            study.options("inputs"),
            study.project.ledger,
            study.result("design"),
            study.result("table"),
            study.options("table").version,
        )

    def look(self, *, afresh: bool = False) -> None:
        """Find out how the runs stand, unless nothing has changed. Files may have, `afresh`."""
        setting = self._setting()

        def work(handle: Handle) -> Survey | InputError:
            try:
                return setting.survey(setting.kit(), handle)
            except InputError as error:
                return error

        if not self.is_busy and (afresh or not setting.is_like(self._surveyed)):
            self._surveyed = setting
            self._surveyor.start("", work, self._on_surveyed)

    def _on_surveyed(self, found: Survey | InputError) -> None:
        if isinstance(found, InputError):
            self.survey, self.problem = None, str(found)
        else:
            self.survey, self.problem = found, ""
            if harvest.own_table(self.study.project, found.kit.version):
                self._keep(found, None)
        self.changed.emit()

    def _keep(self, found: Survey, base: int | None) -> None:
        """Outside the undo, as results are no edit."""
        study = self.study
        before, inputs = study.project.steps, study.made("inputs")
        table = harvest.keep_results(study.project, found.kit, found.results, inputs, base)
        if table and study.project.steps != before:
            study.show(table)

    # Consent

    def _on_edited(self, before: Any, after: Any) -> None:
        if before == SimulatorStep() or (before.kind == "simulator" and consent.is_agreed(before)):
            consent.agree(after)

    def _may_run(self, simulator: SimulatorStep) -> bool:
        if not simulator.runs_code or consent.is_agreed(simulator):
            return True
        warning = (
            "This simulator was set up elsewhere. It can do all that you can on this machine, so "
            "only run it if you trust where it came from."
        )
        if is_agreed := agrees(
            self._window, "Run this simulator?", warning, "Run", consent.what_runs(simulator)
        ):
            consent.agree(simulator)
        return is_agreed

    # Work

    def _start(
        self, job: Job, base: int | None, *, runs_here: bool = True, keeps: bool = True
    ) -> bool:
        setting = self._setting()
        if not setting.simulator.is_described:
            self.simulator_wanted.emit()
            return False
        if self.is_busy or (runs_here and not self._may_run(setting.simulator)):
            return False

        def work(handle: Handle) -> tuple[Survey, Exception | None]:
            kit, notices, error = setting.kit(), None, None
            try:
                with Launcher(kit, setting.ledger, setting.simulator) as launcher:
                    notices = job(launcher, setting.batch(kit), handle)
            except Stopped:
                pass
            except Exception as cause:  # it is reported once the runs are in their table
                error = cause
            return setting.survey(kit, Handle(), notices), error

        def end(outcome: tuple[Survey, Exception | None]) -> None:
            (self.survey, error), self.live, self.problem = outcome, None, ""
            if keeps:
                self._keep(self.survey, base)
            now = self._setting()
            is_as_it_was = (now.simulator, now.inputs) == (setting.simulator, setting.inputs)
            self._surveyed = now if is_as_it_was and now.plan is setting.plan else None
            if error:
                raise error

        self._surveyor.stop()
        self._surveyed, self._base, self.live = None, base, None
        self.study.requested.emit()
        self.worker.start("Starting the simulator", work, end)
        return True

    def _on_snapshots(self, snapshots: list[object]) -> None:
        for each in snapshots:
            if isinstance(each, Results):
                self.live = each
            elif isinstance(each, Round):
                self.rounds.append(each)
            elif isinstance(each, Survey):
                self._keep(each, self._base)
        self.changed.emit()

    def _base_of_the_design(self) -> int | None:
        study = self.study
        plan, design = study.result("design"), study.id("design")
        if plan and progress_in(plan, study.result("table")).is_continued:
            return study.id("table")
        return study.project.steps[design].reads.get("existing") if design else None

    def try_once(self) -> bool:
        def job(launcher: Launcher, _: Batch, handle: Handle) -> None:
            handle.begin("Making a trial run", 0)
            launcher.trial(handle.unwatched())

        return self._start(job, None, keeps=False)

    def run(self, *, retry: bool = False) -> bool:
        return self._start(
            lambda launcher, batch, handle: launcher.finish(batch, handle, retry=retry),
            self._base_of_the_design(),
        )

    def write(self, folder: Path) -> bool:
        """What is written will be run, so it needs consent as a run does."""
        return self._start(
            lambda _, batch, handle: [elsewhere.write_folders(batch, batch.left(), folder, handle)],
            None,
            keeps=False,
        )

    def collect(self, folder: Path, *, are_over: bool = False) -> bool:
        return self._start(
            lambda _, batch, handle: elsewhere.collect(batch, folder, handle, are_over=are_over),
            self._base_of_the_design(),
            runs_here=False,
        )

    def run_suggested(self, runs: Table) -> bool:
        setting = self._setting()

        def job(launcher: Launcher, _: Batch, handle: Handle) -> None:
            _check_same(setting, launcher.kit)
            launcher.finish(launcher.batch(runs_to_make(launcher.kit.space, runs)), handle)

        return self._start(job, self.study.id("table"))

    def loop(self) -> bool:
        study, setting = self.study, self._setting()
        options, fit, edits = map(study.options, ("suggestion", "model", "table"))
        space = study.attached("suggestion", "study")
        table = study.project.stored(study.made("table"))

        def job(launcher: Launcher, _: Batch, handle: Handle) -> None:
            kit = launcher.kit

            def make(asked: pd.DataFrame) -> Results:
                launcher.finish(
                    batch := launcher.batch(runs_to_make(kit.space, Table.of(asked))), handle
                )
                handle.show(setting.survey(kit, handle))
                return batch.results()

            _check_same(setting, kit)
            campaign = Campaign(options, space or kit.space, make, fit, table, edits, kit)
            for each in campaign.rounds(handle):
                handle.show(each)

        if has_started := self._start(job, study.id("table")):
            self.rounds = []
        return has_started


def _check_same(setting: _Setting, kit: Kit) -> None:
    if setting.version not in ("", kit.version):
        raise InputError(
            "The simulator has changed since the model's runs were made, and new ones would not "
            "match them. Run the design again first."
        )
