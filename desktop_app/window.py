"""The main window: its menus, its pages, and the one place where errors are shown.

The engine and the plots are imported when first needed, so that the window shows at once.
"""

import gc
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QEvent, QSize, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QUndoStack,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox, QStackedWidget, QWidget

from surrolab.core.errors import InputError
from surrolab.desktop_app import theme
from surrolab.desktop_app.doorway import Doorway
from surrolab.desktop_app.pages.start import StartPage
from surrolab.desktop_app.shelf import Shelf
from surrolab.desktop_app.stages import STAGES
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import Banner, agrees, column, finish_typing, holding
from surrolab.desktop_app.widgets.status import StatusBar
from surrolab.desktop_app.worker import Worker

if TYPE_CHECKING:
    from surrolab.core.project.project import Project
    from surrolab.desktop_app.pages.plugins import PluginsPage
    from surrolab.desktop_app.study import Study
    from surrolab.desktop_app.workbench import Workbench

Key = QKeySequence.StandardKey


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.shelf = Shelf()
        self.doorway = Doorway(self)
        self.plugins: PluginsPage | None = None
        self.workbench: Workbench | None = None
        self.undo = QUndoStack(self)
        self.worker, self.errands = Worker(self), Worker(self)  # a file never displaces a fit
        self.runs = Worker(self, is_patient=True)
        self._apply_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

        self.banner = Banner()
        self.start_page = StartPage()
        self.start_page.browse_requested.connect(self.doorway.browse)
        self.start_page.plan_requested.connect(self.doorway.plan)
        self.start_page.guide_requested.connect(self.doorway.open_guided_example)
        self.start_page.example_requested.connect(self.doorway.open_example)
        self.start_page.file_requested.connect(self.doorway.open_file)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start_page)
        self.setCentralWidget(holding(column(self.banner, self._stack, spacing=0)))
        self.status = StatusBar(self.worker, self.errands, self.runs)
        self.setStatusBar(self.status)
        for worker in (self.worker, self.errands, self.runs):
            worker.failed.connect(self.report)
        self.errands.started.connect(self.banner.hide)
        self.undo.indexChanged.connect(self.banner.hide)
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
            action.setShortcuts(keys if isinstance(keys, Key) else [QKeySequence(keys)])
            action.triggered.connect(lambda: slot())
            return action

        file, edit, study, view, about = map(
            self.menuBar().addMenu, ("&File", "&Edit", "&Study", "&View", "&Help")
        )
        add(file, "&New design", Key.New, self.doorway.plan)
        add(file, "&Open…", Key.Open, self.doorway.browse)
        add(file, "Open the &example", "", self.doorway.open_example)
        add(file, "Open the &guided example", "", self.doorway.open_guided_example)
        self._needing_a_study += [
            add(file, "&Save", Key.Save, self.save),
            add(file, "Save &as…", "Ctrl+Shift+S", self.save_as),
            add(file, "&Close", Key.Close, self._close_politely),
        ]
        add(study, "&Fit and analyse", "Ctrl+R", self._fit)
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
            lambda: self.doorway.take(QApplication.clipboard().mimeData()),
        )
        self._needing_a_study.append(
            add(study, "Bring &all up to date", "Ctrl+U", self._update_all)
        )
        add(study, "&Stop", "Esc", self.worker.stop)

        for number, (kind, name) in enumerate(STAGES.items(), start=1):
            go = partial(self._go_to, kind)
            keys = f"{'Ctrl' if number <= 10 else 'Alt'}+{number % 10}"
            self._needing_a_study.append(add(view, name, keys, go))
        add(view, "&Plugins", "", lambda: self.doorway.with_engine(self.show_plugins))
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
        if self.doorway.page and self.doorway.page.isVisible():
            self.doorway.page.panel.button.click()
        elif self.workbench:
            self.workbench.fit()

    def _update_all(self) -> None:
        if self.workbench:
            self.workbench.study.update_all()

    def _go_to(self, kind: str) -> None:
        if self.workbench:
            self.show_page(None)
            self.workbench.go_to(kind)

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

    def recover(self) -> None:
        """Reopen the project that was open when the program last died."""
        if path := self.shelf.interrupted:
            news = f"surrolab ended unexpectedly. {path.stem} is as you left it."
            self.doorway.open_project(path, then=partial(self.banner.tell, news))

    def show_project(self, project: "Project") -> None:
        from surrolab.desktop_app.study import Study

        if not self._may_end_the_runs():
            project.close()
            raise InputError(f"{project.path.stem} was not opened, so that the runs go on.")
        try:
            study = Study(project, self.worker, self.errands, self.runs, self.undo)
            for kind in ("table", "model"):  # a damaged project leaves the open one as it is
                study.result(kind)
        except InputError:
            project.close()
            raise
        self.close_study()
        study.catch_up()  # closing may have added to this very project
        study.setParent(self)
        study.file_wanted.connect(self.doorway.attach)
        study.requested.connect(self.banner.hide)
        self._build_workbench(study)

    def _build_workbench(self, study: "Study") -> None:
        from surrolab.core.extension import registry
        from surrolab.desktop_app.workbench import Workbench

        self._remove_workbench()
        self.workbench = Workbench(study)
        self.show_page(None)
        self._show_state()
        self.banner.tell("\n".join([*study.project.missing_plugins(), *registry.problems()]))

    def _remove_workbench(self) -> None:
        if self.workbench:
            self.workbench.close_pages()
            self._stack.removeWidget(self.workbench)
            self.workbench.deleteLater()
            self.workbench = None
            # Its plots leave cycles that own widgets. Collected by chance inside a Qt destructor,
            # these can deadlock on Qt's own locks, so they are collected from the event loop.
            QTimer.singleShot(50, self, gc.collect)

    def show_page(self, page: QWidget | None) -> None:
        """None is the study, or the start page if there is none."""
        page = page or self.workbench or self.start_page
        if self._stack.indexOf(page) < 0:
            self._stack.addWidget(page)
        self._stack.setCurrentWidget(page)

    def show_plugins(self) -> None:
        from surrolab.desktop_app.pages.plugins import PluginsPage

        if self.plugins is None:
            self.plugins = PluginsPage()
            self.plugins.changed.connect(self._on_plugins_changed)
            self.plugins.closed.connect(lambda: self.show_page(None))
        self.show_page(self.plugins)

    def _on_plugins_changed(self) -> None:
        """The forms were made with the plugins as they were."""
        if self.workbench and self._may_end_the_runs():
            self.workbench.study.project.forget_plugins()
            self._build_workbench(self.workbench.study)
            self.show_page(self.plugins)

    def _may_end_the_runs(self) -> bool:
        warning = "Those that are finished are kept. Those that are under way would start again."
        return not self.runs.is_busy or agrees(
            self, "Stop the simulator's runs?", warning, "Stop them"
        )

    def _close_politely(self) -> None:
        if self._may_end_the_runs():
            self.close_study()

    def close_study(self) -> None:
        finish_typing()
        self.worker.stop()
        self.undo.clear()
        self.banner.hide()
        if self.workbench:
            self.workbench.study.close()
        self._remove_workbench()
        self.show_page(None)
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
        finish_typing()
        if path := files.ask_to_save(self, "Save the project", before.name, files.PROJECTS):
            try:
                project.save_as(path)
                self.banner.hide()
            except InputError as error:
                self.report(error)
            if project.path != before and self.shelf.is_unnamed(before):
                before.unlink(missing_ok=True)
                self._move_run_folders(before.with_suffix(".runs"), project.ledger.run_folders)
            self._show_state()

    def _move_run_folders(self, old: Path, new: Path) -> None:
        """Those of runs under way must stay. Either way, the project finds them."""
        if old.is_dir() and not (
            new.exists() or (self.workbench and self.workbench.driver.is_busy)
        ):
            self.errands.start("Moving the runs' folders", lambda _: shutil.move(old, new))

    def _show_state(self) -> None:
        for action in self._needing_a_study:
            action.setEnabled(self.workbench is not None)
        self.shelf.note_open(self.workbench.study.project.path if self.workbench else None)
        if not self.workbench:
            self.start_page.list_recent(self.shelf)
            self.setWindowTitle("surrolab")
            self.status.show_place(None, is_unnamed=False)
            return
        path = self.workbench.study.project.path
        self.setWindowTitle(f"{path.stem} – surrolab")
        self.status.show_place(path, is_unnamed=self.shelf.is_unnamed(path))
        self.workbench.show_all_digits(self._all_digits.isChecked())

    def changeEvent(self, event: QEvent) -> None:
        """Back from a terminal or another window, which may have changed the project."""
        if (
            event.type() == QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self.workbench
        ):
            self.workbench.study.catch_up()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.doorway.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_end_the_runs():
            event.ignore()
            return
        self.shelf.settings.setValue("geometry", self.saveGeometry())
        self.close_study()
        self.worker.close()
        self.errands.close()
        self.shelf.close()
