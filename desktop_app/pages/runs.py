"""The table of runs, and the choice of inputs and outputs."""

from PySide6.QtCore import Signal

from surrolab.core import wording
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import Page
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.panel import Panel
from surrolab.desktop_app.widgets.roles import RoleList
from surrolab.desktop_app.widgets.table import TableView


class RunsPage(Page):
    stage = "Runs"
    kinds = ()
    next_step = "see how well the model predicts"

    fit_requested = Signal()

    def __init__(self, study: Study) -> None:
        self.roles, self.table = RoleList(study), TableView("Runs", numbered=True, digits=6)
        super().__init__(
            study, Panel(study, "Outputs and inputs", "Fit", self.roles), {"": self.table}
        )
        self.panel.button.clicked.connect(self.fit_requested)
        self.table.selectionModel().currentRowChanged.connect(lambda now: study.select(now.row()))

    def refresh(self) -> None:
        study = self.study
        table = study.attached("model", "table")
        frame = table.frame
        roles = study.options("model").roles(frame, study.attached("model", "study"))
        self.roles.show_roles(table, roles)
        self.table.show_frame(frame, {name: study.labelled(name) for name in frame.columns})
        self.table.tint(dict.fromkeys(roles.outputs, theme.BLUE))
        if study.selected not in (None, self.table.currentIndex().row()):
            self.table.selectRow(study.selected)

        title = f"{wording.count(len(frame), 'run')} from {study.source('model', 'table')}"
        headline = "Tick the outputs at the right: the columns that the simulator computed."
        if roles.outputs:
            outputs = wording.count(len(roles.outputs), "output")
            inputs = wording.count(len(roles.inputs), "input")
            headline = f"{outputs} ({wording.listing(roles.outputs)}) to predict from {inputs}."
        self.tell(title, headline, roles.notices)
        self.panel.button.setEnabled(bool(roles.outputs and roles.inputs))
        self.next_button.setVisible(study.status("model") != "empty")
