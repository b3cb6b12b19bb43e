"""The panel at the right of a page: a few options, the expert ones folded, and one button."""

from collections.abc import Collection
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QMenu, QWidget

from surrolab.core.options import Options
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
from surrolab.desktop_app.widgets.form import Form, StepForm

_OWN = {"table": "The runs of this project", "inputs": "As on the Inputs page"}


class Panel(QWidget):
    def __init__(
        self, heading: str, action: str, content: QWidget | None = None, folded: str = "Expert"
    ) -> None:
        """It holds the forms and files that are added to it, above `content` if there is any."""
        super().__init__()
        self._forms: list[Form] = []
        self.button = button(action, "primary")
        self._usual, self._expert = QFormLayout(), QFormLayout()
        for layout in (self._usual, self._expert):
            layout.setContentsMargins(0, 0, 4, 0)
            layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._folded = holding(self._expert)
        self.expert = tool_button(folded, "More options")
        self.expert.setCheckable(True)
        self.expert.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.expert.toggled.connect(self._unfold)

        options = column(self._usual, self.expert, self._folded)
        options.addWidget(content or QWidget(), 1)
        self.footer = row(self.button)
        body = holding(options) if content else scrolling(holding(options))
        self.setLayout(column(label(heading.upper(), "section"), body, self.footer, margin=12))
        self.setMinimumWidth(320)
        self._unfold(False)
        self.expert.hide()

    def _unfold(self, is_open: bool) -> None:
        self._folded.setVisible(is_open)
        self.expert.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)

    def add_form(
        self, options: Options, skip: Collection[str] = (), *, folded: bool = False
    ) -> Form:
        form = Form(options, self._expert if folded else self._usual, self._expert, skip)
        self._forms.append(form)
        self.expert.setVisible(self._expert.rowCount() > 0)
        self._order_for_tab()
        return form

    def _order_for_tab(self) -> None:
        def fields(layout: QFormLayout) -> list[QWidget]:
            items = filter(None, map(layout.itemAt, range(layout.count())))
            return [widget for item in items if (widget := item.widget())]

        widgets = [*fields(self._usual), self.expert, *fields(self._expert), self.button]
        stops = [each for each in widgets if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
        for first, second in pairwise(stops):
            self.setTabOrder(first, second)

    def add_step(self, study: Study, kind: str, skip: Collection[str] = ()) -> Form:
        form = self.add_form(study.options(kind), skip)
        StepForm(form, study, kind)
        return form

    def add_file(self, caption: str, field: "FileField") -> None:
        self._usual.addRow(caption, field)
        self._order_for_tab()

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

    def __init__(
        self, study: Study, kind: str, role: str, absent: str, help: str, own: str = ""
    ) -> None:
        """`own` is the kind of the project's own step that can be read in place of a file."""
        super().__init__(toolTip=tip(help))
        self._study, self._step, self._absent, self._help = study, (kind, role), absent, help
        self.choose = button("")
        self.choose.setAccessibleName(help)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFocusProxy(self.choose)
        self.choose.clicked.connect(self._choose)
        self._own, self.menu = own, QMenu(self)
        self.menu.addAction(_OWN.get(own, ""), self.use_own)
        self.menu.addAction("A file…", self._choose)
        self.remove = tool_button("✕", "Stop using this file")
        self.remove.clicked.connect(lambda: study.detach(kind, role))
        self.setLayout(row(self.choose, self.remove, spacing=2))
        study.changed.connect(self._refresh)
        self._refresh()

    def _choose(self) -> None:
        filters = files.STUDIES if self._step[1] == "study" else files.TABLES
        if path := files.ask_to_open(self, self._help, filters):
            self._study.file_wanted.emit(*self._step, path)

    def use_own(self) -> None:
        if step := self._study.id(self._own):
            self._study.attach(*self._step, self._study.name(self._own), step)

    def _refresh(self) -> None:
        self.choose.setMenu(self.menu if self._own and self._study.id(self._own) else None)  # type: ignore[arg-type]
        source = self._study.source(*self._step)
        shown = self.fontMetrics().elidedText(source, Qt.TextElideMode.ElideMiddle, 140)
        self.choose.setText(shown.replace("&", "&&") or self._absent)
        self.remove.setVisible(bool(source))


def laws_field(study: Study, kind: str) -> FileField:
    help = "A study file with bounds and levels"
    return FileField(study, kind, "study", "As in the runs…", help, own="inputs")
