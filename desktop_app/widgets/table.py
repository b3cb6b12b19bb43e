"""A read-only view of a table of any size."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from surrolab.core import wording
from surrolab.core.runs.writer import to_csv
from surrolab.desktop_app import theme
from surrolab.desktop_app.widgets.basics import tip

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
# Qt asks for each cell's data many times over, so this is looked up once.
_DISPLAY, _ALIGNMENT, _BACKGROUND = Role.DisplayRole, Role.TextAlignmentRole, Role.BackgroundRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_NO_PARENT = QModelIndex()


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.frame = pd.DataFrame()
        self.cells: list[np.ndarray] = []
        self.headings: list[str] = []
        self.is_numeric: list[bool] = []
        self.tints: dict[int, Any] = {}
        self.digits = 3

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
            return self.tints.get(index.column())
        if role == Role.ToolTipRole and self.text(index.row(), index.column()):
            return tip(str(self.cells[index.column()][index.row()]))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        if role == _DISPLAY:
            return f"  {self.headings[section]} " if is_column else section + 1
        if role == _ALIGNMENT:
            return _LEFT if is_column and not self.is_numeric[section] else _RIGHT
        return tip(self.frame.columns[section]) if role == Role.ToolTipRole and is_column else None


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
        model.beginResetModel()
        model.frame = frame
        model.cells = [column.to_numpy() for _, column in frame.items()]
        model.headings = wording.abbreviated(
            [(headings or {}).get(name, name) for name in frame.columns], 28
        )
        model.is_numeric = [wording.are_figures(cells) for cells in model.cells]
        model.tints = {}
        model.endResetModel()
        self._fit_columns()

    def tint(self, colours: Mapping[str, str]) -> None:
        named = enumerate(self.frame.columns)
        self._model.tints = {at: theme.faded(colours[n], 0.13) for at, n in named if n in colours}
        self.viewport().update()

    def reveal(self, name: str) -> None:
        """Scroll sideways to a column."""
        self.updateGeometries()
        start = self.horizontalHeader().sectionPosition(list(self.frame.columns).index(name))
        self.horizontalScrollBar().setValue(start)

    def show_all_digits(self, all_digits: bool) -> None:
        if (digits := 15 if all_digits else self._usual_digits) != self._model.digits:
            self._model.digits = digits
            self._fit_columns()
            self.viewport().update()

    def _fit_columns(self) -> None:
        """Qt's own way measures every visible cell through Python, which is slow."""
        model, rows = self._model, range(min(self._model.rowCount(), 40))
        for at, heading in enumerate(model.headings):
            longest = max((model.text(row, at) for row in rows), key=len, default="")
            width = max(map(self.fontMetrics().horizontalAdvance, (heading, longest)))
            self.setColumnWidth(at, min(width + 20, 260))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ranges = self.selectionModel().selection()
        if not (event.matches(QKeySequence.StandardKey.Copy) and ranges.count()):
            super().keyPressEvent(event)
            return
        parts = [ranges.at(at) for at in range(ranges.count())]
        rows = sorted({row for part in parts for row in range(part.top(), part.bottom() + 1)})
        columns = sorted({at for part in parts for at in range(part.left(), part.right() + 1)})
        QApplication.clipboard().setText(to_csv(self.frame.iloc[rows, columns], "\t"))
