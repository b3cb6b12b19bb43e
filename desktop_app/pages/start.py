"""The start page: a place to drop a table, the examples, and the recent projects."""

from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from surrolab.desktop_app.shelf import Shelf
from surrolab.desktop_app.widgets.basics import (
    button,
    column,
    holding,
    label,
    named,
    row,
    styled,
    tip,
)
from surrolab.resources import FISHERY, ICON, PATCHY, PLUME


class StartPage(QWidget):
    browse_requested = Signal()
    plan_requested = Signal()
    guide_requested = Signal()
    example_requested = Signal(object)
    file_requested = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        icon = label()
        icon.setPixmap(QIcon(str(ICON)).pixmap(48, 48))
        promise = label("From simulator runs to a fast model, and the inputs that matter.", "quiet")

        self.browse = button("Open a table or a project…", "primary")
        self.browse.clicked.connect(self.browse_requested)
        paste = QKeySequence(QKeySequence.StandardKey.Paste).toString(
            QKeySequence.SequenceFormat.NativeText
        )
        invitation = (
            label("Drop a table of runs here", "title"),
            label(
                f"One run in each row: CSV, text or a workbook. {paste} pastes cells.",
                "quiet",
            ),
            self.browse,
        )
        drop = styled(QFrame(), "drop")
        drop.setLayout(
            column(*(row(None, part, None) for part in invitation), margin=36, spacing=12)
        )

        self.plan = button("Describe the inputs, and get a design", "link")
        self.plan.clicked.connect(self.plan_requested)
        self.example, self.patchy = (button(each.title, "link") for each in (PLUME, PATCHY))
        self.example.clicked.connect(lambda: self.example_requested.emit(PLUME))
        self.patchy.clicked.connect(lambda: self.example_requested.emit(PATCHY))
        self.guide = button(FISHERY.title, "link")
        self.guide.clicked.connect(self.guide_requested)
        self.recent = named(QListWidget(), "Recent projects")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.itemClicked.connect(self._open)
        self.recent.itemActivated.connect(self._open)
        self.recent.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        forget = self.recent.addAction("Remove from the list", QKeySequence("Del"))
        forget.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        forget.triggered.connect(self._forget)
        self._recent_heading = label("RECENT PROJECTS", "section")

        content = holding(
            column(
                column(row(icon, label("surrolab", "brand"), None, spacing=12), promise),
                drop,
                column(
                    label("NO RUNS YET?", "section"),
                    self.plan,
                    label(
                        "The few runs that are worth making. A study file can be dropped too.",
                        "quiet",
                    ),
                    spacing=2,
                ),
                column(
                    label("EXAMPLES", "section"),
                    self.example,
                    label(PLUME.summary, "quiet"),
                    self.patchy,
                    label(PATCHY.summary, "quiet"),
                    self.guide,
                    label(FISHERY.summary, "quiet"),
                    spacing=2,
                ),
                column(self._recent_heading, self.recent, spacing=4),
                margin=32,
                spacing=22,
            )
        )
        content.setFixedWidth(720)
        self.setLayout(row(None, content, None))

    def list_recent(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.recent.clear()
        for path in shelf.recent():
            changed = datetime.fromtimestamp(path.stat().st_mtime)
            place = "not named yet" if shelf.is_unnamed(path) else path.parent
            item = QListWidgetItem(f"{path.stem}   ·   {changed:%Y-%m-%d %H:%M}   ·   {place}")
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(tip(str(path)))
            self.recent.addItem(item)
        self._recent_heading.setText("RECENT PROJECTS" if self.recent.count() else "")

    def _forget(self) -> None:
        if item := self.recent.currentItem():
            self._shelf.forget(Path(item.data(Qt.ItemDataRole.UserRole)))
            self.list_recent(self._shelf)

    def _open(self, item: QListWidgetItem) -> None:
        self.file_requested.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
