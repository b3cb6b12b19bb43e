"""Handing the study over: as a report, as a model that runs elsewhere, or as a script."""

from collections.abc import Callable
from pathlib import Path

from surrolab.core.errors import InputError
from surrolab.core.export.files import write_model, write_script
from surrolab.core.report.document import Block, page
from surrolab.core.report.dossier import Dossier
from surrolab.core.report.sections import blocks_of
from surrolab.core.runs.writer import write_whole
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import button, column, holding, label, scrolling
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.paper import Paper
from surrolab.desktop_app.worker import Worker

_REPORTS = "Web page (*.html);;PDF document (*.pdf)"
_MODELS = "Python, for numpy (*.py);;C99, for libm (*.c)"


class ReportPage(StudyPage):
    kinds = ()
    needs_runs = False

    def __init__(self, study: Study) -> None:
        self.paper = Paper()
        self.model, self.script = button("Export the model…"), button("Export a script…")
        about = {
            self.model: "One Python file that needs only numpy, or a C file that needs only libm.",
            self.script: "A Python script that repeats every step of this project.",
        }
        parts = (
            column(each, label(text, "quiet", wrap=True), spacing=4) for each, text in about.items()
        )
        panel = Panel(
            "To use elsewhere", "Save as HTML or PDF…", holding(column(*parts, None, spacing=18))
        )
        super().__init__(study, panel, {"": scrolling(self.paper)})
        self._writer = Worker(self)
        self._blocks: list[Block] = []
        self._basis: object = None
        self._news = ""
        self.panel.button.clicked.connect(self._save)
        self.model.clicked.connect(self._export_model)
        self.script.clicked.connect(self._export_script)
        self._writer.failed.connect(study.worker.failed)
        self._writer.busy_changed.connect(self.schedule)

    @classmethod
    def state_in(cls, study: Study) -> str:
        return "empty"

    def _write(
        self, title: str, suffix: str, filters: str, write: Callable[[Path], object]
    ) -> None:
        if path := files.ask_to_save(self, title, self.study.project.path.stem + suffix, filters):
            try:
                write(path)
                self._news = f"Wrote {path}."
            except InputError as error:
                self.study.worker.failed.emit(error)
            self.schedule()

    def _save(self) -> None:
        def write(path: Path) -> None:
            if path.suffix.lower() == ".pdf":
                self.paper.write_pdf(title, path)
            else:
                write_whole(path, page(title, self._blocks).encode())

        title = self.study.project.path.stem
        self._write("Save the report", ".html", _REPORTS, write)

    def _export_model(self) -> None:
        model = self.study.result("model")
        self._write("Export the model", "_model.py", _MODELS, lambda path: write_model(model, path))

    def _export_script(self) -> None:
        project = self.study.project
        self._write(
            "Export a script", ".py", files.FUNCTIONS, lambda path: write_script(project, path)
        )

    def _show(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self.paper.lay_out(blocks)

    def refresh(self) -> None:
        study, project = self.study, self.study.project
        model = study.id("model") if study.result("model") else None
        has_something = bool(model or study.result("design"))
        basis = project.path, model, dict(project.steps)
        if has_something and basis != self._basis and not study.worker.is_busy:
            self._basis, self._blocks, self._news = basis, [], ""
            dossier = Dossier.of(project, model)
            self._writer.start("", lambda handle: blocks_of(dossier, handle), self._show)
        is_ready = has_something and bool(self._blocks) and basis == self._basis
        self.panel.button.setEnabled(is_ready)
        self.model.setEnabled(model is not None)
        self.script.setEnabled(has_something)
        headline = "The findings first, then their evidence, and what it takes to repeat them."
        if not is_ready:
            is_coming = self._writer.is_busy or study.worker.is_busy
            headline = "Working on it." if is_coming else "Fit a model, or make a design, first."
        self.tell("The report", self._news or headline, shows=is_ready)
