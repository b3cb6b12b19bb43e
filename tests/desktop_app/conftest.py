import gc

import pytest
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from surrolab.core.project.graph import LISTED
from surrolab.desktop_app.stages import STAGES
from surrolab.desktop_app.widgets.roles import OUTPUT
from surrolab.desktop_app.window import MainWindow
from surrolab.desktop_app.workbench import PAGE_OF
from surrolab.desktop_app.worker import Worker

from support import OUTPUTS, mixed_runs


class User:
    """Drives a window through the mouse and the keyboard."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        QApplication.setKeyboardInputInterval(60)
        self.launch()

    def launch(self):
        gc.collect()  # an earlier window's widgets must not die inside a Qt destructor
        self.window = MainWindow()
        self.window.resize(1366, 730)
        self.window.show()
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def quit(self):
        self.window.runs.close()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def __getattr__(self, name):
        kind, workbench = {"runs": "table"}.get(name, name), self.window.workbench
        return (
            workbench.page_of(kind)
            if kind in (*LISTED, "explore", "guide", "running", "report")
            else getattr(workbench, name)
        )

    @property
    def importing(self):
        return self.window.doorway.page

    def pause(self, milliseconds=5):
        loop = QEventLoop()  # unlike qtbot's waits, it leaves the GIL to the workers
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def wait(self, until=None):
        def is_idle():  # twice over, since a page that redraws may start more work
            if any(each.is_busy for each in self.window.findChildren(Worker)):
                return False
            self.pause()
            return not any(each.is_busy for each in self.window.findChildren(Worker))

        for _ in range(24_000):
            self.pause()
            if (until or is_idle)():
                self.pause()
                return
        pytest.fail("It never happened.")

    def click(self, widget, at=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self.pause()

    def press(self, keys):
        self.qtbot.keySequence(self.window, keys)
        self.pause()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        keys = Qt.KeyboardModifier.NoModifier
        copy, left = Qt.DropAction.CopyAction, Qt.MouseButton.LeftButton
        self.window.dropEvent(QDropEvent(QPointF(9, 9), copy, data, left, keys))
        self.wait()

    def will_pick(self, path):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def will_answer(self, text):
        """Press that button of the next dialog. Gives a list that gets what the dialog said."""
        said = []

        def answer():
            if not (dialog := QApplication.activeModalWidget()):
                QTimer.singleShot(10, self.window, answer)
                return
            said.append(dialog.findChild(QPlainTextEdit).toPlainText())
            next(e for e in dialog.findChildren(QPushButton) if e.text() == text).click()

        QTimer.singleShot(0, self.window, answer)
        return said

    def point_at(self, view, text):
        """Click in the middle of where some text first stands."""
        cursor = view.textCursor()
        cursor.setPosition(view.toPlainText().index(text) + len(text) // 2)
        view.setTextCursor(cursor)
        self.click(view.viewport(), view.cursorRect(cursor).center())
        self.wait()

    def tick(self, name, column=OUTPUT):
        page = self.importing if self.importing.isVisible() else self.runs
        roles = page.roles
        item = roles.cell(list(page.table.frame.columns).index(name), column)
        roles.scrollToItem(item)
        cell = roles.visualItemRect(item)
        self.click(roles.viewport(), cell.adjusted(0, 0, 20 - cell.width(), 0).center())

    @property
    def marks(self):
        """Of Inputs, Design, Runs, Model, Compare, Sensitivity and Predict."""
        return "".join(self.stages.item(at).text()[-1] for at in (0, 2, 4, 5, 6, 7, 11))

    def go_to(self, page):
        [kind] = (kind for kind, made in PAGE_OF.items() if made is type(page))
        [item] = self.stages.findItems(STAGES[kind], Qt.MatchFlag.MatchStartsWith)
        self.click(self.stages.viewport(), self.stages.visualItemRect(item).center())

    def turn_to(self, page, tab):
        at = [page.tabs.tabText(each) for each in range(page.tabs.count())].index(tab)
        self.click(page.tabs, page.tabs.tabRect(at).center())

    def field(self, page, name):
        alike = page.panel.findChildren(QWidget, name)  # each kind of model has its own
        return max(alike, key=QWidget.isVisible)

    def type(self, page, name, text):
        editor = self.field(page, name)
        assert editor.isVisible()
        if hasattr(editor, "selectAll"):
            editor.selectAll()
        else:
            self.pause(QApplication.keyboardInputInterval())  # or a list would join two words
        self.qtbot.keyClicks(editor, text)
        self.qtbot.keyClick(editor, Qt.Key.Key_Return)
        if isinstance(editor, QPlainTextEdit):
            editor.setFocus()
            editor.clearFocus()
        self.pause()

    def click_mark(self, plot, x, y):
        at = plot.view.mapFromScene(plot.canvas.getViewBox().mapViewToScene(QPointF(x, y)))
        self.click(plot.view.viewport(), at)

    def drag(self, plot, start, end):
        """Between two places of the plot's scene."""
        viewport, left = plot.view.viewport(), Qt.MouseButton.LeftButton
        start, end = plot.view.mapFromScene(start), plot.view.mapFromScene(end)
        self.qtbot.mousePress(viewport, left, pos=start)
        for at in ((start + end) / 2, end):
            self.pause(20)
            self.qtbot.mouseMove(viewport, at)
        self.qtbot.mouseRelease(viewport, left, pos=end)
        self.pause()

    def edit_cell(self, row, name, text):
        view = self.runs.table
        index = view.model().index(row, list(view.frame.columns).index(name))
        self.click(view.viewport(), view.visualRect(index).center())
        self.qtbot.keyClick(view, Qt.Key.Key_F2)
        self.enter(view.viewport().findChild(QLineEdit), text)

    def enter(self, line, text):
        line.selectAll()
        self.qtbot.keyClick(line, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(line, text)
        self.qtbot.keyClick(line, Qt.Key.Key_Return)
        QApplication.sendPostedEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.wait()

    def choose(self, name, keys=None):
        """Click a step in the project's tree, and maybe press a key on it."""
        [item] = self.tree.findItems(name, Qt.MatchFlag.MatchRecursive)
        self.click(self.tree.viewport(), self.tree.visualItemRect(item).center())
        if keys:
            self.tree.setFocus()
            self.qtbot.keySequence(self.tree, keys)
            self.pause()

    @property
    def listed(self):
        anything = Qt.MatchFlag.MatchRecursive | Qt.MatchFlag.MatchContains
        return [each.text(0) + each.text(1) for each in self.tree.findItems("", anything)]

    def fit(self, table, outputs, model="kriging"):
        """With a quick model, unless the default is what is being tested."""
        self.drop(table)
        for name in outputs:
            self.tick(name)
        self.click(self.importing.panel.button)
        if model:
            self.wait(lambda: not self.importing.isVisible() or self.error)
            self.go_to(self.model)
            self.type(self.model, "model", model)
            self.click(self.model.panel.button)
        self.wait()

    @property
    def error(self):
        return self.window.banner.message.text() if self.window.banner.isVisible() else ""


@pytest.fixture
def user(qtbot, monkeypatch):
    person = User(qtbot, monkeypatch)
    yield person
    person.quit()
    assert gc.isenabled()
    assert not [each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow)]


@pytest.fixture
def table(tmp_path):
    mixed_runs().to_csv(tmp_path / "runs.csv", index=False)
    return tmp_path / "runs.csv"


@pytest.fixture
def fitted(user, table):
    user.fit(table, OUTPUTS)
    assert not user.error
    return user
