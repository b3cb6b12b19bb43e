"""The main window: menus, the way in for files, and the one place where errors are shown.

The engine and the plots are imported when a study is opened, so that the window shows at once.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QMimeData, QSize
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QUndoStack,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox, QStackedWidget

from surrolab.core.errors import InputError
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.start import StartPage
from surrolab.desktop_app.shelf import Shelf
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import Banner, column, holding
from surrolab.desktop_app.widgets.status import StatusBar
from surrolab.desktop_app.worker import Worker
from surrolab.resources import PLUME

if TYPE_CHECKING:
    from surrolab.core.project.project import Project
    from surrolab.core.runs.table import Table
    from surrolab.desktop_app.workbench import Workbench

Key = QKeySequence.StandardKey
_PASTED = "Pasted table"


class MainWindow(QMainWindow):
    def __init__(self, home: Path) -> None:
        """`home` is the user's folder for settings and for projects that have no name yet."""
        super().__init__()
        self.shelf = Shelf(home)
        self.workbench: Workbench | None = None
        self.undo = QUndoStack(self)
        self.worker = Worker(self)
        self.worker.failed.connect(self.report)
        self._apply_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

        self.banner = Banner()
        self.start_page = StartPage()
        self.start_page.browse_requested.connect(self.browse)
        self.start_page.example_requested.connect(self.open_example)
        self.start_page.file_requested.connect(self.open_file)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start_page)
        self.setCentralWidget(holding(column(self.banner, self._stack, spacing=0)))
        self.status = StatusBar(self.worker)
        self.setStatusBar(self.status)
        self.worker.busy_changed.connect(self._on_busy_changed)
        self._needing_a_study: list[QAction] = []
        self._build_menus()

        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1360, 860)))
        geometry = self.shelf.settings.value("geometry")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)
        self._show_state()

    def _build_menus(self) -> None:
        def add(menu: QMenu, text: str, keys: Any, slot: Callable[[], object]) -> QAction:
            action = menu.addAction(text)
            action.setShortcut(QKeySequence(keys))
            action.triggered.connect(lambda: slot())
            return action

        file, edit, study, view, about = map(
            self.menuBar().addMenu, ("&File", "&Edit", "&Study", "&View", "&Help")
        )
        add(file, "&Open…", Key.Open, self.browse)
        add(file, "Open the &example", "", self.open_example)
        self._needing_a_study += [
            add(file, "&Save", Key.Save, self.save),
            add(file, "Save &as…", "Ctrl+Shift+S", self.save_as),
            add(file, "&Close", Key.Close, self.close_study),
            add(study, "&Fit and analyse", "Ctrl+R", self._fit),
        ]
        file.addSeparator()
        add(file, "&Quit", "Ctrl+Q", self.close)
        undo, redo = self.undo.createUndoAction(self), self.undo.createRedoAction(self)
        undo.setShortcuts(Key.Undo)
        redo.setShortcuts(Key.Redo)
        edit.addActions([undo, redo])
        edit.addSeparator()
        add(
            edit,
            "&Paste a table",
            Key.Paste,
            lambda: self.take(QApplication.clipboard().mimeData()),
        )
        add(study, "&Stop", "Esc", self.worker.stop)

        for number, name in enumerate(("Runs", "Model", "Sensitivity", "Predict")):
            go = partial(self._go_to, number)
            self._needing_a_study.append(add(view, name, f"Ctrl+{number + 1}", go))
        view.addSeparator()
        self._all_digits = add(view, "All &digits in tables", "", self._show_state)
        self._all_digits.setCheckable(True)
        themes, schemes = view.addMenu("&Theme"), QActionGroup(self)
        for scheme in theme.SCHEMES:
            action = schemes.addAction(add(themes, scheme, "", partial(self.set_theme, scheme)))
            action.setCheckable(True)
            action.setChecked(scheme == self.shelf.settings.value("theme", "System"))
        add(about, "&About surrolab", "", self._about)

    def _fit(self) -> None:
        if self.workbench:
            self.workbench.fit()

    def _go_to(self, page: int) -> None:
        if self.workbench:
            self.workbench.stages.setCurrentRow(page)

    def set_theme(self, scheme: str) -> None:
        self.shelf.settings.setValue("theme", scheme)
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(str(self.shelf.settings.value("theme", "System")))
        if self.workbench:
            self.workbench.study.changed.emit()

    def _about(self) -> None:
        from importlib.metadata import metadata

        about = metadata("surrolab")
        text = f"surrolab {about['Version']}\n\n{about['Summary']}.\nLicence: BSD-3-Clause."
        QMessageBox.about(self, "About surrolab", text)

    def report(self, error: BaseException) -> None:
        expected = isinstance(error, InputError)
        self.banner.tell(str(error) if expected else f"Something went wrong: {error!r}")

    def _on_busy_changed(self, busy: bool) -> None:
        if busy:
            self.banner.hide()

    def browse(self) -> None:
        if path := files.ask_to_open(self, "Open a table or a project", files.ANYTHING):
            self.open_file(path)

    def open_example(self) -> None:
        self._read_runs(PLUME.table.name, PLUME.table, PLUME.outputs)

    def open_file(self, path: Path) -> None:
        match path.suffix.lower():
            case ".surrolab":
                self.worker.start("Opening", _load_engine, lambda _: self._open_project(path))
            case ".toml" if self.workbench:
                self.workbench.study.attach_file("sensitivity", "study", path)
            case ".toml":
                self.report(
                    InputError("A study file gives the laws of a model: open its runs first.")
                )
            case _:
                self._read_runs(path.name, path)

    def take(self, data: QMimeData | None) -> None:
        """Something dropped or pasted. On the prediction page, a table is the new cases."""
        if data is None:
            return
        paths = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        is_table = not paths or paths[0].suffix.lower() not in (".surrolab", ".toml")
        source, content = (paths[0].name, paths[0]) if paths else (_PASTED, data.text())
        if not is_table:
            self.open_file(paths[0])
        elif self.workbench and self.workbench.wants_cases:
            attach = partial(self.workbench.study.attach, "prediction", "cases", source)
            self.worker.start("Reading", lambda _: _read(content), attach)
        else:
            self._read_runs(source, content)

    def _read_runs(self, source: str, content: Path | str, outputs: tuple[str, ...] = ()) -> None:
        def begin(_: object) -> Path:
            from surrolab.core.project.project import Project
            from surrolab.desktop_app.study import Study

            table, path = _read(content), self.shelf.new_project(source)
            with Project(path, create=True) as project:
                Study.begin(project, source, table, outputs)
            return path

        def show(path: Path) -> None:
            self._open_project(path)
            if outputs:
                self._fit()

        self.worker.start("Reading", begin, show)

    def _open_project(self, path: Path) -> None:
        from surrolab.core.project.project import Project

        project = Project(path)
        try:
            self._show_project(project)
        except InputError:
            project.close()
            raise

    def _show_project(self, project: "Project") -> None:
        from surrolab.desktop_app.study import Study
        from surrolab.desktop_app.workbench import Workbench

        workbench = Workbench(Study(project, self.worker, self.undo))
        self.close_study()
        self.workbench = workbench
        self._stack.addWidget(workbench)
        self._show_state()

    def close_study(self) -> None:
        self.worker.stop()
        self.undo.clear()
        if self.workbench:
            self.workbench.study.project.close()
            self._stack.removeWidget(self.workbench)
            self.workbench.deleteLater()
            self.workbench = None
        self._show_state()

    def save(self) -> None:
        """Every change is already on disk, so only a name may be lacking."""
        if self.workbench and self.shelf.is_unnamed(self.workbench.study.project.path):
            self.save_as()

    def save_as(self) -> None:
        if not self.workbench:
            return
        project = self.workbench.study.project
        before = project.path
        if path := files.ask_to_save(self, "Save the project", before.name, files.PROJECTS):
            try:
                project.save_as(path)
            except InputError as error:
                self.report(error)
            if project.path != before and self.shelf.is_unnamed(before):
                before.unlink()
            self._show_state()

    def _show_state(self) -> None:
        for action in self._needing_a_study:
            action.setEnabled(self.workbench is not None)
        self._stack.setCurrentWidget(self.workbench or self.start_page)
        if not self.workbench:
            self.start_page.list_recent(self.shelf)
            self.setWindowTitle("surrolab")
            self.status.show_place(None, is_unnamed=False)
            return
        path = self.workbench.study.project.path
        self.shelf.remember(path)
        self.setWindowTitle(f"{path.stem} – surrolab")
        self.status.show_place(path, is_unnamed=self.shelf.is_unnamed(path))
        self.workbench.show_all_digits(self._all_digits.isChecked())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.shelf.settings.setValue("geometry", self.saveGeometry())
        self.close_study()
        self.worker.close()


def _load_engine(_: object) -> None:
    """In the worker's thread, where the second that it takes freezes nothing."""
    import surrolab.desktop_app.study  # noqa: F401


def _read(content: Path | str) -> "Table":
    from surrolab.core.runs.reader import parse_table, read_table
    from surrolab.core.runs.table import Table

    return Table.of(read_table(content) if isinstance(content, Path) else parse_table(content))
