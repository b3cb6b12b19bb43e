"""A view of a table of any size."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from surrolab.core import wording
from surrolab.core.arrays import Integers
from surrolab.core.runs.table import Table
from surrolab.core.runs.writer import to_csv
from surrolab.desktop_app import theme
from surrolab.desktop_app.widgets.basics import tip

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
# Qt asks for each cell's data many times over, so this is looked up once.
_DISPLAY, _ALIGNMENT, _BACKGROUND = Role.DisplayRole, Role.TextAlignmentRole, Role.BackgroundRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_INKS = (Role.ForegroundRole, Role.FontRole)
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
_MOST_FITTED = 300  # columns; those beyond have a usual width
_NO_PARENT = QModelIndex()


class _Model(QAbstractTableModel):
    typed = Signal(int, str, str)  # the row, the column and the text

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.frame = pd.DataFrame()
        self.cells: list[np.ndarray] = []
        self.headings: list[str] = []
        self.is_numeric: list[bool] = []
        self.tints: dict[int, Any] = {}
        self.row_look: Callable[[int, int, int], Any] = lambda _row, _column, _role: None
        self.digits = 3
        self.editable: Collection[str] = ()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.cells[0]) if self.cells else 0

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.cells)

    def text(self, row: int, column: int) -> str:
        cell = self.cells[column][row]
        if not isinstance(cell, float):
            return "" if cell is None else str(cell)
        return wording.number(cell, self.digits)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return f"  {self.text(index.row(), index.column())} "
        if role == _ALIGNMENT:
            return _RIGHT if self.is_numeric[index.column()] else _LEFT
        if role == _BACKGROUND:
            return self.row_look(index.row(), index.column(), role) or self.tints.get(
                index.column()
            )
        if role in _INKS:
            return self.row_look(index.row(), index.column(), role)
        if role == Role.EditRole:
            cell = self.cells[index.column()][index.row()]
            return "" if pd.isna(cell) else str(cell)
        if role == Role.ToolTipRole and self.text(index.row(), index.column()):
            return tip(str(self.cells[index.column()][index.row()]))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.frame.columns[index.column()] in self.editable else _READ_ONLY

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        if text != self.data(index, Role.EditRole):
            self.typed.emit(index.row(), self.frame.columns[index.column()], text)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        if role == _DISPLAY:
            return f"  {self.headings[section]} " if is_column else section + 1
        if role == _ALIGNMENT:
            return _LEFT if is_column and not self.is_numeric[section] else _RIGHT
        return tip(self.frame.columns[section]) if role == Role.ToolTipRole and is_column else None


def _columns_of(frame: pd.DataFrame) -> list[np.ndarray]:
    """Those of a wide table's floats all at once, as pandas is slow to give each."""
    floats = np.flatnonzero(frame.dtypes == np.dtype(float))[_MOST_FITTED:]
    ready = dict(zip(floats.tolist(), frame.iloc[:, floats].to_numpy().T, strict=True))
    return [
        ready[at] if at in ready else np.asarray(frame.iloc[:, at].array)
        for at in range(frame.shape[1])
    ]


class TableView(QTableView):
    def __init__(self, name: str, *, numbered: bool = False, digits: int = 3) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self._model = _Model(self)
        self._model.digits = self._usual_digits = digits
        self.setModel(self._model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(not numbered)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.verticalHeader().setVisible(numbered)

    @property
    def frame(self) -> pd.DataFrame:
        return self._model.frame

    def show_frame(self, frame: pd.DataFrame, headings: Mapping[str, str] | None = None) -> None:
        model = self._model
        if frame is model.frame:
            return
        is_alike = frame.shape == model.frame.shape and frame.columns.equals(model.frame.columns)
        if not is_alike:  # else the place and the selection are kept
            model.beginResetModel()
        model.frame = frame
        model.cells = _columns_of(frame)
        model.headings = wording.abbreviated(
            [(headings or {}).get(name, name) for name in frame.columns], 28
        )
        model.is_numeric = [wording.are_figures(cells) for cells in model.cells]
        model.tints = {}
        if not is_alike:
            model.endResetModel()
        self._fit_columns()
        self.viewport().update()

    def tint(self, colours: Mapping[str, str]) -> None:
        named = enumerate(self.frame.columns)
        faded = {each: theme.faded(each, 0.13) for each in set(colours.values())}
        self._model.tints = {at: faded[colours[name]] for at, name in named if name in colours}
        self.viewport().update()

    def tint_rows(self, colours: Sequence[str | None]) -> None:
        def look(row: int, _column: int, role: Any) -> Any:
            colour = colours[row] if role == _BACKGROUND and row < len(colours) else None
            return theme.faded(colour, 0.2) if colour else None

        self._model.row_look = look
        self.viewport().update()

    def reveal(self, name: str) -> None:
        """Scroll sideways to a column."""
        self.updateGeometries()
        start = self.horizontalHeader().sectionPosition(list(self.frame.columns).index(name))
        self.horizontalScrollBar().setValue(start)

    def reveal_row(self, row: int) -> None:
        if not self.rowAt(0) <= row < self.rowAt(self.viewport().height() - 1):
            self.verticalScrollBar().setValue(row - 3)

    def show_all_digits(self, all_digits: bool) -> None:
        if (digits := 15 if all_digits else self._usual_digits) != self._model.digits:
            self._model.digits = digits
            self._fit_columns()
            self.viewport().update()

    def _fit_columns(self) -> None:
        """Qt's own way measures every visible cell through Python, which is slow."""
        model = self._model
        headings = model.headings[:_MOST_FITTED]
        rows = range(min(model.rowCount(), 40, 2000 // max(len(headings), 1)))
        self.horizontalHeader().setDefaultSectionSize(130)
        for at, heading in enumerate(headings):
            longest = max((model.text(row, at) for row in rows), key=len, default="")
            width = max(map(self.fontMetrics().horizontalAdvance, (heading, longest)))
            self.setColumnWidth(at, min(width + 28, 260))

    def selected_cells(self) -> tuple[Integers, Integers]:
        """The rows and the columns that the selection touches."""
        ranges = self.selectionModel().selection()
        rows, columns = (np.zeros(size, dtype=bool) for size in self.frame.shape)
        for part in map(ranges.at, range(ranges.count())):
            rows[part.top() : part.bottom() + 1] = columns[part.left() : part.right() + 1] = True
        return np.flatnonzero(rows), np.flatnonzero(columns)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            cells = self.frame.iloc[self.selected_cells()]
            text = to_csv(cells, "\t")
            QApplication.clipboard().setText(text.split("\n")[1] if cells.size == 1 else text)
        else:
            super().keyPressEvent(event)


class RunsView(TableView):
    """The runs, to edit. Excluded ones are struck out, selected ones lit, edited cells tinted."""

    def __init__(self) -> None:
        super().__init__("Runs", numbered=True, digits=6)
        self.typed = self._model.typed

    def takes(self, pasted: str) -> bool:
        """One value that is pasted here goes into the current cell."""
        cell, value = self.currentIndex(), pasted.strip()
        is_editable = cell.isValid() and self._model.flags(cell) == _EDITABLE
        is_for_me = self.hasFocus() and is_editable and not {"\n", "\t"} & set(value)
        return is_for_me and self._model.setData(cell, value)

    def show_runs(
        self,
        table: Table,
        headings: Mapping[str, str],
        edited: Collection[tuple[int, str]],
        selected: Integers,
    ) -> None:
        self.show_frame(table.frame, headings)
        included, names, is_lit = (
            table.included,
            table.names,
            np.zeros(len(table.frame), dtype=bool),
        )
        is_lit[selected] = True
        struck = self.font()
        struck.setStrikeOut(True)
        excluded = {Role.FontRole: struck, Role.ForegroundRole: theme.faded(theme.GREY, 1)}
        lit, changed = theme.faded(theme.ORANGE, 0.25), theme.faded(theme.GREEN, 0.3)

        def look(row: int, column: int, role: Any) -> Any:
            if role != _BACKGROUND:
                return None if included[row] else excluded[role]
            return changed if (row, names[column]) in edited else lit if is_lit[row] else None

        self._model.row_look, self._model.editable = look, set(names) - table.formulas.keys()
        self.viewport().update()
