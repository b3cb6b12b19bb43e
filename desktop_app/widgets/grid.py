"""A grid of text to type in, as in a spreadsheet. Typing in its last row adds one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from surrolab.core import wording
from surrolab.core.runs.columns import match
from surrolab.desktop_app import theme
from surrolab.desktop_app.widgets.basics import tip
from surrolab.desktop_app.widgets.table import Index, Role

_NO_PARENT = QModelIndex()
_LONGEST = 300  # letters that are shown


class Look(NamedTuple):
    """Of one cell."""

    hint: str = ""  # stands in it while it is empty
    is_used: bool = True
    problem: str = ""


class _Model(QAbstractTableModel):
    def __init__(self, grid: "Grid", headings: Sequence[str]) -> None:
        super().__init__(grid)
        self._grid, self._headings = grid, headings

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._grid.rows) + 1

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self._headings)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        is_typed = index.column() < len(self._grid.blank) and self._look(index).is_used
        return flags | Qt.ItemFlag.ItemIsEditable if is_typed else flags

    def _look(self, index: Index) -> Look:
        return self._grid.look(index.row(), index.column())

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        text = self._grid.text(index.row(), index.column())
        if role == Role.EditRole:
            return text
        if role not in (
            Role.DisplayRole,
            Role.ForegroundRole,
            Role.BackgroundRole,
            Role.ToolTipRole,
        ):
            return None
        look = self._look(index)
        text = wording.shortened(text, _LONGEST) * look.is_used
        if role == Role.DisplayRole:
            return text or look.hint
        if role == Role.ForegroundRole:
            return None if text else theme.colour(theme.Role.PlaceholderText)
        if role == Role.BackgroundRole and look.problem:
            return theme.faded(theme.RED, 0.25)
        if role == Role.BackgroundRole:
            return None if look.is_used else theme.colour(theme.Role.Window)
        return tip(look.problem or text) if look.problem or text else None

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        self._grid.fill({(index.row(), index.column()): text})
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self._headings[section]
        return section + 1 if section < len(self._grid.rows) else "+"


class _Editors(QStyledItemDelegate):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        if not (choices := self._grid.choices.get(index.column())):
            line = super().createEditor(parent, option, index)
            line.setProperty("maxLength", 2**30)  # by default a long list would be cut
            return line
        box = QComboBox(parent, maxVisibleItems=len(choices))
        box.addItems(list(choices))
        box.activated.connect(lambda: self.commitData.emit(box))
        return box


class Grid(QTableView):
    edited = Signal(object)  # the rows, as they are to be

    def __init__(
        self, name: str, blank: Any, headings: Sequence[str], choices: Mapping[int, Sequence[str]]
    ) -> None:
        """`blank` is a new row, as a named tuple. Columns beyond its fields are only shown."""
        super().__init__()
        self.blank, self.choices, self.rows = blank, choices, tuple[Any, ...]()
        self.look: Callable[[int, int], Look] = lambda _row, _column: Look()
        self.setAccessibleName(name)
        self._model = _Model(self, headings)
        self.setModel(self._model)
        self.setItemDelegate(_Editors(self))
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.verticalHeader().setFixedWidth(30)
        self.clicked.connect(self._drop_down)

        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, keys, act in (
            ("Duplicate the row", "Ctrl+D", self._duplicate),
            ("Remove the row", "Ctrl+-", self.remove_selected),
        ):
            action = self.addAction(text, QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(act)

    def size_columns(self, widths: Sequence[int]) -> None:
        """The one of width 0 takes what is left."""
        for at, width in enumerate(widths):
            if width:
                self.setColumnWidth(at, width)
            else:
                self.horizontalHeader().setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)

    def show_rows(self, rows: tuple[Any, ...]) -> None:
        """The current cell stays, and so does what is being typed in it."""
        before, after = len(self.rows), len(rows)
        if after > before:
            self._model.beginInsertRows(_NO_PARENT, before + 1, after)
            self.rows = rows
            self._model.endInsertRows()
        elif after < before:
            self._model.beginRemoveRows(_NO_PARENT, after + 1, before)
            self.rows = rows
            self._model.endRemoveRows()
        self.rows = rows
        self.viewport().update()
        self.verticalHeader().viewport().update()

    def text(self, row: int, column: int) -> str:
        return self.rows[row][column] if row < len(self.rows) and column < len(self.blank) else ""

    def fill(self, cells: Mapping[tuple[int, int], str]) -> None:
        rows = [list(each) for each in self.rows]
        for (row, column), text in cells.items():
            if column in self.choices:
                text = match(text, self.choices[column]) or text.strip() or self.blank[column]
            is_new = row >= len(rows)
            if column < len(self.blank) and not (is_new and text in ("", self.blank[column])):
                rows += [list(self.blank) for _ in range(len(rows), row + 1)]
                rows[row][column] = text
        self._change(tuple(map(self.blank._make, rows)))

    def _change(self, rows: tuple[Any, ...]) -> None:
        if rows != self.rows:
            self.show_rows(rows)
            self.edited.emit(rows)

    def paste(self, text: str) -> None:
        """Cells from the current one on; one value goes into all that are selected."""
        lines = [line.split("\t") for line in text.rstrip("\r\n").splitlines()]
        if sum(map(len, lines)) == 1 and self.selectedIndexes():
            self.fill(dict.fromkeys(self._selected(), lines[0][0]))
            return
        top, left = min(self._selected(), default=(len(self.rows), 0))
        cells = ((i, j, cell) for i, line in enumerate(lines) for j, cell in enumerate(line))
        self.fill({(top + i, left + j): cell for i, j, cell in cells})

    def _selected(self) -> list[tuple[int, int]]:
        return sorted((each.row(), each.column()) for each in self.selectedIndexes())

    def selected_rows(self) -> list[int]:
        return sorted({row for row, _ in self._selected() if row < len(self.rows)})

    def remove_selected(self) -> None:
        gone = self.selected_rows()
        self.clearSelection()
        self._change(tuple(each for at, each in enumerate(self.rows) if at not in gone))

    def _duplicate(self) -> None:
        if chosen := self.selected_rows():
            after = chosen[-1] + 1
            self._change(
                (*self.rows[:after], *(self.rows[at] for at in chosen), *self.rows[after:])
            )

    def _drop_down(self, index: QModelIndex) -> None:
        if index.column() in self.choices and len(self.selectedIndexes()) == 1:
            self.edit(index)
            if isinstance(box := self.indexWidget(index), QComboBox):
                box.showPopup()

    def keyboardSearch(self, _text: str) -> None:
        """A letter that a cell does not take must not lead to another row."""

    def moveCursor(self, action: QTableView.CursorAction, keys: Qt.KeyboardModifier) -> QModelIndex:
        """Tab goes to the next cell that can be typed in, and after the last leaves the grid."""
        moves = {action.MoveNext: 1, action.MovePrevious: -1}
        if not (step := moves.get(action)):
            return super().moveCursor(action, keys)
        width, now = self._model.columnCount(), self.currentIndex()
        at = now.row() * width + now.column() + step if now.isValid() else 0
        while (index := self._model.index(*divmod(at, width))).isValid():
            if index.flags() & Qt.ItemFlag.ItemIsEditable:
                return index
            at += step
        return now

    def closeEditor(self, editor: QWidget, hint: QStyledItemDelegate.EndEditHint) -> None:
        """Enter moves down."""
        super().closeEditor(editor, hint)
        below = self._model.index(self.currentIndex().row() + 1, self.currentIndex().column())
        if hint == hint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            lines: dict[int, list[str]] = {}
            for row, column in self._selected():
                lines.setdefault(row, []).append(self.text(row, column))
            QApplication.clipboard().setText("\n".join(map("\t".join, lines.values())))
        elif event.key() not in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            super().keyPressEvent(event)
        elif self.selectionModel().selectedRows():
            self.remove_selected()
        else:
            self.fill(dict.fromkeys(self._selected(), ""))
