"""The way in for files: opened, dropped or pasted.

The engine is first imported here, in the worker's thread, so that the window shows at once.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMimeData

from surrolab.core.errors import InputError
from surrolab.desktop_app.widgets import files
from surrolab.resources import FISHERY, PLUME, Example

if TYPE_CHECKING:
    from surrolab.core.project.project import Project
    from surrolab.desktop_app.pages.importing import Arrival, ImportPage
    from surrolab.desktop_app.window import MainWindow
    from surrolab.desktop_app.workbench import Workbench


class Doorway:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.page: ImportPage | None = None

    def with_engine(self, then: Callable[[], object]) -> None:
        def load(_: object) -> None:
            import_module("surrolab.core.project.project")
            import_module("surrolab.core.extension.registry").providers()

        if self._window.workbench or self.page:
            try:
                then()
            except InputError as error:
                self._window.report(error)
        else:
            self._window.errands.start("Starting", load, lambda _: then())

    def browse(self) -> None:
        if path := files.ask_to_open(
            self._window, "Open a table, a study or a project", files.ANYTHING
        ):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        match path.suffix.lower():
            case ".surrolab":
                self.open_project(path)
            case ".toml" if workbench := self._window.workbench:
                own = {"propagation", "suggestion"}.intersection(workbench.page.kinds)
                kind = own.pop() if own else "sensitivity"
                self.attach(kind if workbench.page.needs_runs else "inputs", "study", path)
            case ".toml":
                self.plan(path)
            case _:
                self.with_engine(partial(self._preview, path, self._admit, as_runs=True))

    def open_guided_example(self) -> None:
        def add_design(project: "Project", inputs: int) -> None:
            from surrolab.core.project.steps import DesignStep

            design = {"runs": FISHERY.runs, "method": "optimal", "candidates": FISHERY.candidates}
            project.add(DesignStep.parse(design), {"inputs": inputs})

        self.plan(FISHERY.study, add_design, lambda workbench: workbench.go_to("guide"))

    def open_example(self, example: Example = PLUME) -> None:
        def add_runs(project: "Project", inputs: int) -> None:
            from surrolab.core.project.fit_step import FitStep
            from surrolab.core.project.harvest import add_model
            from surrolab.core.runs.reading import read
            from surrolab.core.runs.table import Table

            table = project.add_file(example.table, Table.of(read(example.table).frame))
            fit = FitStep(outputs=example.outputs, fidelity=example.fidelity)
            add_model(project, table, fit, inputs, None)

        self.plan(example.study, add_runs, lambda workbench: workbench.fit())

    def plan(
        self,
        file: Path | None = None,
        example: "Callable[[Project, int], None] | None" = None,
        then: "Callable[[Workbench], None]" = lambda _: None,
    ) -> None:
        """A new project that starts from its inputs: those of a study file, or none yet.

        A bundled `example` adds its own steps to them.
        """

        def create(_: object) -> Path:
            from surrolab.core.inputs.study_file import read_space
            from surrolab.core.project.project import Project
            from surrolab.core.project.steps import InputsStep, SimulatorStep
            from surrolab.core.simulator import consent

            space = read_space(file) if file else None
            simulator = SimulatorStep.from_file(file) if file else SimulatorStep()
            path = self._window.shelf.new_project(file.name if file else "study")
            with Project(path, create=True) as project:
                inputs = InputsStep.of(space) if space else InputsStep()
                added = project.add(inputs, result=space, name=file.stem if file else "inputs")
                if simulator.is_described:
                    project.add(simulator, name="simulator")
                if example:
                    consent.agree(simulator)
                    example(project, added)
            return path

        def go_on() -> None:
            assert self._window.workbench is not None
            then(self._window.workbench)

        opening = partial(self.open_project, then=go_on)
        self.with_engine(lambda: self._window.errands.start("Reading", create, opening))

    def open_project(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        def load(_: object) -> Any:
            from surrolab.core.project.project import Project

            project = Project(path)
            for step in filter(None, map(project.latest, ("table", "model"))):
                with suppress(InputError):  # it is reported where it is needed
                    project.result(step.id)
            return project

        def show(project: Any) -> None:
            self._window.show_project(project)
            then()

        self._window.errands.start("Opening", load, show)

    def take(self, data: QMimeData | None) -> None:
        """Something dropped or pasted. A table is new runs, unless the page wants it."""
        if data is None:
            return
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        source, workbench = paths[0] if paths else data.text(), self._window.workbench
        is_table = not paths or paths[0].suffix.lower() not in (".surrolab", ".toml")
        page = workbench.page if workbench and workbench.isVisible() else None
        if not paths and page and page.takes(data.text()):
            return
        if paths and is_table and page and page.takes_files(paths):
            return
        if is_table and page and (wanted := page.wanted_table()):
            self.attach(*wanted, source)
        elif paths:
            self.open_file(paths[0])
        else:
            self.with_engine(partial(self._preview, source, self._admit, as_runs=True))

    def attach(self, kind: str, role: str, source: Path | str) -> None:
        """A table that reads with no doubt is used at once; another is shown first."""
        from surrolab.core.inputs.laws import stated_inputs
        from surrolab.core.inputs.study_file import read_space
        from surrolab.core.project.steps import InputsStep, SimulatorStep
        from surrolab.core.runs.reading import read
        from surrolab.core.runs.table import Table

        if role == "results" and isinstance(source, str) and not re.search(r"[\t;]", source):
            source = re.sub(r"(?<=\n)(?=\r?\n)", "NaN", source)  # the empty cell of a failed run
        assert self._window.workbench is not None
        study = self._window.workbench.study
        model = study.result("model") if study.status("model") == "fresh" else None

        def work(_: object) -> Any:
            if role == "study":
                space = read_space(source)
                if kind == "inputs":
                    return InputsStep.of(space), SimulatorStep.from_file(source)
                if model:
                    stated_inputs(space, model.runs.input_names)
                return space
            try:
                reading = read(source)
            except InputError:
                return None
            if role == "cases" and model:  # refused now, they leave the last predictions standing
                model.encode(reading.frame)
            return None if reading.notices else Table.of(reading.frame)

        def use(name: str, content: Any) -> None:
            self._window.show_page(None)
            if self._window.workbench and self._window.workbench.study is study:
                self._window.workbench.page_of(kind).receive(kind, role, name, content)

        def on_read(content: Any) -> None:
            if content is None:
                self._preview(
                    source, lambda arrival: use(arrival.name, arrival.table), as_runs=False
                )
            else:
                use(source.name if isinstance(source, Path) else "pasted table", content)

        self._window.errands.start("Reading", work, on_read)

    def _preview(
        self, source: Path | str, accept: "Callable[[Arrival], None]", *, as_runs: bool
    ) -> None:
        from surrolab.desktop_app.pages.importing import ImportPage

        if self.page is None:
            self.page = ImportPage(self._window.errands)
            self.page.cancelled.connect(lambda: self._window.show_page(None))
        self.page.begin(
            source, accept, as_runs=as_runs, has_project=self._window.workbench is not None
        )
        self._window.show_page(self.page)

    def _admit(self, arrival: "Arrival") -> None:
        from surrolab.core.project.project import Project

        window = self._window

        def add(project: Project) -> int:
            return project.add(
                arrival.fit, {"table": project.add_file(arrival.name, arrival.table)}
            )

        def create(_: object) -> Path:
            path = window.shelf.new_project(arrival.name)
            with Project(path, create=True) as project, project.transaction():
                add(project)
            return path

        def go_on() -> None:
            window.show_page(None)
            assert window.workbench is not None
            window.workbench.go_to("table")
            if arrival.then_fit:
                window.workbench.fit()

        if not (arrival.into_this_project and window.workbench):
            window.errands.start("Saving", create, partial(self.open_project, then=go_on))
            return
        study = window.workbench.study
        if study.attempt(f"import {arrival.name}", lambda project: study.show(add(project))):
            go_on()
