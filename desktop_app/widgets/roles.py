"""The list in which the user ticks the outputs and the inputs."""

from collections.abc import Collection

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from surrolab.core.project.fit_step import Roles
from surrolab.core.runs.columns import is_categorical
from surrolab.core.runs.quantities import brief, quantities_of
from surrolab.core.runs.table import Table
from surrolab.core.wording import abbreviated, count, listing
from surrolab.desktop_app.widgets.basics import tip

NAME, OUTPUT, INPUT, LEVELS = range(4)
_HEADINGS = {
    "Column": "A column with no tick is ignored. Select several to tick them at once.",
    "Output": "A result of the simulator, to be predicted.",
    "Input": "A setting of the simulator, to predict from.",
    "Levels": "A categorical input: its values are levels, with no order.",
}
Flag = Qt.ItemFlag


class RoleList(QTableWidget):
    edited = Signal(object)  # the new roles

    def __init__(self) -> None:
        super().__init__(0, len(_HEADINGS))
        self._names: list[str] = []
        self._rows: dict[str, list[str]] = {}  # the columns of each: all those of a field share one
        self._text_columns: set[str] = set()
        self.setObjectName("roles")
        self.setAccessibleName("Roles of the columns")
        for at, (heading, help) in enumerate(_HEADINGS.items()):
            self.setHorizontalHeaderItem(at, item := QTableWidgetItem(heading))
            item.setToolTip(tip(help))
            item.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
            self.setColumnWidth(at, self.fontMetrics().horizontalAdvance(heading) + 12)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.itemChanged.connect(self._on_ticked)

    def cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        assert item is not None
        return item

    def show_roles(self, table: Table, roles: Roles) -> None:
        self._roles = roles
        with QSignalBlocker(self):
            others = table.frame.select_dtypes(exclude="number")
            text_columns = {str(name) for name, column in others.items() if is_categorical(column)}
            if (table.names, text_columns) != (self._names, self._text_columns):
                self._names, self._text_columns = table.names, text_columns
                self._list_columns()
            outputs, inputs, levels = map(set, roles[:3])
            for row, (name, *_) in enumerate(self._rows.values()):
                ticks = (name in outputs, name in inputs, name in levels or name in text_columns)
                for column, tick in zip((OUTPUT, INPUT, LEVELS), ticks, strict=True):
                    state = Qt.CheckState.Checked if tick else Qt.CheckState.Unchecked
                    self.cell(row, column).setCheckState(state)

    def _list_columns(self) -> None:
        self.clearSelection()
        self._rows = {
            e.name + f" ({len(e.columns):,})" * e.is_field: [self._names[at] for at in e.columns]
            for e in quantities_of(self._names)
        }
        short = abbreviated(list(self._rows), 18)
        self.setRowCount(len(self._rows))
        for row, name in enumerate(self._rows):
            for column, heading in enumerate(_HEADINGS):
                item = QTableWidgetItem(short[row] if column == NAME else "")
                flags = Flag.ItemIsSelectable
                if not (name in self._text_columns and column in (OUTPUT, LEVELS)):
                    flags |= Flag.ItemIsEnabled
                item.setFlags(flags if column == NAME else flags | Flag.ItemIsUserCheckable)
                item.setToolTip(tip(name))
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{name}: {heading}")
                self.setItem(row, column, item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentColumn() == NAME:
            self.setCurrentCell(
                self.currentRow(), OUTPUT, QItemSelectionModel.SelectionFlag.NoUpdate
            )
        super().keyPressEvent(event)

    def selected_columns(self) -> list[str]:
        rows, own = (
            sorted({index.row() for index in self.selectedIndexes()}),
            [*self._rows.values()],
        )
        return [name for row in rows for name in own[row]]

    def select_columns(self, names: Collection[str]) -> None:
        self.clearSelection()
        for row, own in enumerate(self._rows.values()):
            if not set(names).isdisjoint(own):
                self.cell(row, NAME).setSelected(True)

    def _on_ticked(self, item: QTableWidgetItem) -> None:
        """A tick in one of several selected rows goes to them all. No tick means ignored."""
        role, own, selected = (
            item.column(),
            [*self._rows.values()][item.row()],
            self.selected_columns(),
        )
        names = set(selected if own[0] in selected else own)
        if role != INPUT:
            names -= self._text_columns
        ticked = dict(zip((OUTPUT, INPUT, LEVELS), map(set, self._roles[:3]), strict=True))
        if item.checkState() == Qt.CheckState.Checked:
            ticked[role] |= names
            if role != OUTPUT:
                ticked[INPUT] |= names
            ticked[INPUT if role == OUTPUT else OUTPUT] -= names
        else:
            ticked[role] -= names
        ticked[LEVELS] &= ticked[INPUT]
        outputs, inputs, levels = (
            [each for each in self._names if each in chosen] for chosen in ticked.values()
        )
        self.edited.emit(Roles(outputs, inputs, levels, []))


def about_roles(roles: Roles) -> str:
    if not roles.outputs:
        return "Tick the outputs at the right: the columns that the simulator computed."
    names = brief(roles.outputs)
    outputs, inputs = count(len(names), "output"), count(len(brief(roles.inputs)), "input")
    return f"{outputs} ({listing(names)}) to predict from {inputs}."
