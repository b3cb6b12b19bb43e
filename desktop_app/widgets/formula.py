"""The line in which columns are derived by formula."""

from PySide6.QtWidgets import QLineEdit, QWidget

from surrolab.core.errors import InputError
from surrolab.core.runs.edits import split_definition
from surrolab.core.runs.formula import FUNCTIONS
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import button, column, label, named, row, tip

_HELP = (
    "Takes columns, numbers, + - * / ^, comparisons, and " + ", ".join(FUNCTIONS) + ".\n"
    "Put a name with spaces or dots between backquotes. Click a derived column to change it."
)


class FormulaBar(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.line = named(QLineEdit(placeholderText="Derive a column:  ratio = a / b"), "Formula")
        self.line.setToolTip(tip(_HELP))
        self.remove, self.problem = button("Remove the column"), label(style="problem", wrap=True)
        self.setLayout(column(row(self.line, self.remove), self.problem, spacing=2))
        self.line.returnPressed.connect(lambda: self._apply(keep=True))
        self.remove.clicked.connect(lambda: self._apply(keep=False))
        self.line.textChanged.connect(self._on_typed)
        study.changed.connect(self._offer_removal)
        self._on_typed()

    def recall(self, name: str) -> None:
        if formula := self._study.result("table").formulas.get(name):
            self.line.setText(f"{name} = {formula}")

    def _on_typed(self) -> None:
        self._offer_removal()
        self.problem.hide()

    def _offer_removal(self) -> None:
        name, _, formula = (part.strip() for part in self.line.text().partition("="))
        self.remove.setVisible(bool(formula) and name in self._study.result("table").formulas)

    def _apply(self, *, keep: bool) -> None:
        study = self._study
        try:
            name, formula = split_definition(self.line.text())
            formulas = study.result("table").formulas | {name: formula}
            derive = tuple(
                f"{each} = {formulas[each]}" for each in formulas if keep or each != name
            )
            with study.changing(f"{'derive' if keep else 'remove'} {name}"):
                study.put("table", study.options("table").model_copy(update={"derive": derive}))
                if not keep:
                    self._forget(name)
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self.line.clear()

    def _forget(self, name: str) -> None:
        """No model of this table can use the column any more."""
        project = self._study.project
        for id, step in project.steps.items():
            if step.reads.get("table") == self._study.id("table"):
                project.edit(id, project.options(id).without(name), step.reads)
