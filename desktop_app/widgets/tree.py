"""What the project holds: inputs and their designs, tables, their models and analyses."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from surrolab.core.project.graph import LISTED
from surrolab.core.project.project import Project
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import tip

_ID = Qt.ItemDataRole.UserRole


class ProjectTree(QTreeWidget):
    opened = Signal(str)  # the kind of the step that was chosen

    def __init__(self, study: Study) -> None:
        super().__init__(columnCount=2)
        self._study = study
        self._listed: list[tuple[int, str, bool, bool]] = []
        self._items: dict[int, QTreeWidgetItem] = {}
        self.setAccessibleName("Tables, models and analyses of the project")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(12)
        self.ensurePolished()  # or the first rows are measured without their padding
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(18)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, 18)
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)

        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._add("Rename", "F2", lambda item: self.editItem(item, 0))
        self._add("Duplicate", "Ctrl+D", self._duplicate)
        self._add("Delete", "Del", self._delete)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        self.itemDoubleClicked.connect(lambda item: self.editItem(item, 0))
        self.itemChanged.connect(self._rename)

        self._redraw = QTimer(self, singleShot=True)  # never inside a signal of one of its items
        self._redraw.timeout.connect(self._refresh)
        study.changed.connect(self._redraw.start)
        self._refresh()

    def _add(self, text: str, keys: str, act: Callable[[QTreeWidgetItem], None]) -> None:
        action = self.addAction(text, QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: act(item) if (item := self.currentItem()) else None)

    def _refresh(self) -> None:
        study, steps = self._study, self._study.project.steps
        stale, shown = set(study.project.stale()), {study.id(kind) for kind in LISTED}
        listed = [
            (id, step.name, id in stale, id in shown)
            for id, step in steps.items()
            if step.kind in LISTED
        ]
        if listed == self._listed:
            return
        at_hand = self.currentItem()
        current: Any = at_hand.data(0, _ID) if at_hand else None
        new = [id for id, *_ in listed if id not in self._items and id in shown]
        with QSignalBlocker(self):
            if [each[0] for each in listed] != [each[0] for each in self._listed]:
                self.clear()
                self._items = {}
                for id, *_ in listed:
                    parent = steps[id].parent
                    item = self._items[id] = QTreeWidgetItem(
                        self._items[parent] if parent else self
                    )
                    item.setData(0, _ID, id)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                self.expandAll()
                # After a deletion there is none, so that a second Del deletes nothing by surprise.
                if chosen := self._items.get(new[0] if new and self.hasFocus() else current):
                    self.setCurrentItem(chosen)
            for id, name, is_stale, is_shown in listed:
                item, font = self._items[id], self.font()
                font.setBold(is_shown)
                item.setFont(0, font)
                item.setText(0, name)
                item.setText(1, "↻" * is_stale)
                item.setToolTip(0, tip(f"{name} ({steps[id].kind}{', out of date' * is_stale})"))
        self._listed = listed

    def _open(self, item: QTreeWidgetItem) -> None:
        self._study.show(id := item.data(0, _ID))
        self.opened.emit(self._study.project.steps[id].kind)

    def _rename(self, item: QTreeWidgetItem) -> None:
        id, name = item.data(0, _ID), item.text(0)
        with QSignalBlocker(self):  # it keeps its old name unless the new one is accepted
            item.setText(0, self._study.project.steps[id].name)
        self._study.attempt("rename", lambda project: project.rename(id, name))

    def _duplicate(self, item: QTreeWidgetItem) -> None:
        def duplicate(project: Project) -> None:
            self._study.show(project.duplicate(item.data(0, _ID)))

        self._study.attempt(f"duplicate {item.text(0)}", duplicate)

    def _delete(self, item: QTreeWidgetItem) -> None:
        def delete(project: Project) -> None:
            project.delete(item.data(0, _ID))

        self._study.attempt(f"delete {item.text(0)}", delete)
