"""The panel at the right of a page: a few options, the expert ones folded, and one button."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import (
    button,
    column,
    holding,
    label,
    row,
    scrolling,
    tip,
    tool_button,
)
from surrolab.desktop_app.widgets.form import Form


class Panel(QWidget):
    def __init__(
        self, study: Study, heading: str, action: str, content: QWidget | None = None
    ) -> None:
        """It holds `content`, or else the forms and files that are added to it."""
        super().__init__()
        self._study = study
        self._forms: list[Form] = []
        self.button = button(action, "primary")
        self.setMinimumWidth(320)
        heading_label = label(heading.upper(), "section")
        self.setLayout(column(heading_label, content or self._options(), self.button, margin=12))

    def _options(self) -> QWidget:
        self._usual, self._expert = QFormLayout(), QFormLayout()
        for layout in (self._usual, self._expert):
            layout.setContentsMargins(0, 0, 4, 0)
            layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        folded = holding(self._expert)
        self.expert = tool_button("Expert", "Options for experts")
        self.expert.setCheckable(True)
        self.expert.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

        def unfold(is_open: bool) -> None:
            folded.setVisible(is_open)
            self.expert.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)

        self.expert.toggled.connect(unfold)
        content = holding(column(self._usual, self.expert, folded, None))
        unfold(False)
        return scrolling(content)

    def add_form(self, kind: str, skip: Collection[str] = ()) -> None:
        self._forms.append(Form(self._study, kind, self._usual, self._expert, skip))

    def add_file(self, caption: str, field: "FileField") -> None:
        self._usual.addRow(caption, field)

    def commit(self) -> bool:
        """Keep what is being typed. If it is wrong, show where, and answer False."""
        for form in self._forms:
            if wrong := form.commit():
                if self._expert.indexOf(wrong) >= 0:
                    self.expert.setChecked(True)
                wrong.setFocus()
                return False
        return True


class FileField(QWidget):
    """The table or study file that a step reads."""

    def __init__(self, study: Study, kind: str, role: str, absent: str, help: str) -> None:
        super().__init__(toolTip=tip(help))
        self._study, self._step, self._absent, self._help = study, (kind, role), absent, help
        self.choose = button("")
        self.choose.setAccessibleName(help)
        self.choose.clicked.connect(self._choose)
        self.remove = tool_button("✕", "Stop using this file")
        self.remove.clicked.connect(lambda: study.detach(kind, role))
        self.setLayout(row(self.choose, self.remove, spacing=2))
        study.changed.connect(self._refresh)
        self._refresh()

    def _choose(self) -> None:
        filters = files.STUDIES if self._step[1] == "study" else files.TABLES
        if path := files.ask_to_open(self, self._help, filters):
            self._study.attach_file(*self._step, path)

    def _refresh(self) -> None:
        source = self._study.source(*self._step)
        shown = self.fontMetrics().elidedText(source, Qt.TextElideMode.ElideMiddle, 140)
        self.choose.setText(shown.replace("&", "&&") or self._absent)
        self.remove.setVisible(bool(source))
