"""The list in which the user ticks the outputs and the inputs."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from surrolab.core.project.steps import FitStep, Roles
from surrolab.core.runs.columns import is_categorical
from surrolab.core.runs.roles import labels_the_runs
from surrolab.core.runs.table import Table
from surrolab.core.wording import abbreviated
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import tip

NAME, OUTPUT, INPUT, LEVELS = range(4)
_HEADINGS = {
    "Column": "Select several rows to tick them at once.",
    "Output": "A result of the simulator, to be predicted.",
    "Input": "A setting of the simulator, to predict from.",
    "Levels": "An input whose values are categories, with no order.",
}
Flag = Qt.ItemFlag


class RoleList(QTableWidget):
    def __init__(self, study: Study) -> None:
        super().__init__(0, len(_HEADINGS))
        self._study = study
        self._table: Table | None = None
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
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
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
            if table is not self._table:
                self._list_columns(table)
            for row, name in enumerate(table.frame.columns):
                has_levels = name in roles.categorical or name in self._text_columns
                ticks = (name in roles.outputs, name in roles.inputs, has_levels)
                for column, tick in zip((OUTPUT, INPUT, LEVELS), ticks, strict=True):
                    state = Qt.CheckState.Checked if tick else Qt.CheckState.Unchecked
                    self.cell(row, column).setCheckState(state)

    def _list_columns(self, table: Table) -> None:
        self._table, frame = table, table.frame
        self._text_columns = {name for name in frame.columns if is_categorical(frame[name])}
        short = abbreviated(list(frame.columns), 18)
        self.setRowCount(len(frame.columns))
        for row, name in enumerate(frame.columns):
            for column, heading in enumerate(_HEADINGS):
                item = QTableWidgetItem(short[row] if column == NAME else "")
                flags = Flag.ItemIsSelectable
                if not (name in self._text_columns and column in (OUTPUT, LEVELS)):
                    flags |= Flag.ItemIsEnabled
                item.setFlags(flags if column == NAME else flags | Flag.ItemIsUserCheckable)
                item.setToolTip(tip(name))
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{name}: {heading}")
                self.setItem(row, column, item)

    def _on_ticked(self, item: QTableWidgetItem) -> None:
        assert self._table is not None
        frame, column = self._table.frame, item.column()
        selected = {index.row() for index in self.selectedIndexes()}
        rows = selected if item.row() in selected else {item.row()}
        names = {
            frame.columns[row]
            for row in rows
            if self.cell(row, column).flags() & Flag.ItemIsEnabled
        }
        outputs, inputs, levels = map(set, self._roles[:3])
        if item.checkState() == Qt.CheckState.Checked:
            {OUTPUT: outputs, INPUT: inputs, LEVELS: levels}[column].update(names)
            (
                inputs if column == OUTPUT else outputs if column == INPUT else set()
            ).difference_update(names)
        else:
            {OUTPUT: outputs, INPUT: inputs, LEVELS: levels}[column].difference_update(names)
            if column == OUTPUT:
                inputs |= {name for name in names if not labels_the_runs(frame[name])}

        def in_order(chosen: set[str]) -> tuple[str, ...]:
            return tuple(name for name in frame.columns if name in chosen)

        options: FitStep = self._study.options("model")
        roles = {"outputs": outputs, "inputs": inputs, "categorical": levels}
        changed = options.model_copy(update={key: in_order(each) for key, each in roles.items()})
        self._study.edit("model", changed, "change the roles")
