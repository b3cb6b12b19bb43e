"""The outputs and their rules. A number that is clicked in a file of the trial run becomes one."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QWidget

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.options import OptionError
from surrolab.core.simulator.description import Output
from surrolab.core.simulator.folders import Folder
from surrolab.core.simulator.host import LOG, RETURNED
from surrolab.core.simulator.inventory import is_text
from surrolab.core.simulator.pointing import Spot, rules_for
from surrolab.core.simulator.results import Results, first_value
from surrolab.core.simulator.rules import FileRule, Formula, Source
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import (
    button,
    column,
    combo,
    holding,
    named,
    refill,
    row,
    scrolling,
    styled,
    tip,
)
from surrolab.desktop_app.widgets.form import Form
from surrolab.desktop_app.widgets.text import TextView
from surrolab.desktop_app.worker import Worker

_PRINTED = "What it printed"
_MOST_FILES = 300


class Outputs(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self._reader = study, Worker(self)
        self._trial: Results | None = None
        self._folder: Folder | None = None
        self._source: Source | None = None
        self._rules: dict[str, FileRule] = {}
        self._spot: Spot | None = None
        self.list = named(styled(QListWidget(), "card"), "Outputs")
        self.list.setFixedHeight(130)
        self.add, self.remove = button("Add a formula"), button("Remove")
        fields = QFormLayout()
        self.form = Form(Output(), fields, fields)
        self._fields = holding(column(fields, None, margin=3))
        self.file, self.open = combo("File of the trial run"), button("Open the folder")
        self.text = TextView("The output file")
        self.name, self.how = named(QLineEdit(), "Name"), combo("How it is found", 20)
        self.make = button("Make it an output", "primary")
        bar = row(self.name, self.how, self.make)
        bar.setStretch(0, 1)
        bar.setStretch(1, 2)
        self._bar = holding(bar)
        left = holding(column(self.list, row(self.add, self.remove), scrolling(self._fields)))
        left.setFixedWidth(300)
        top = row(self.file, self.open)
        top.setStretch(0, 1)
        self.setLayout(column(row(left, column(top, self.text)), self._bar))
        self._bar.hide()

        self.list.currentRowChanged.connect(self._on_chosen)
        self.form.edited.connect(self._on_edited)
        self.add.clicked.connect(self._add_formula)
        self.remove.clicked.connect(lambda: self._replace("remove an output"))
        self.file.currentIndexChanged.connect(self._read)
        self.open.clicked.connect(lambda: self._folder and files.reveal(self._folder.path))
        self.text.pointed.connect(self._on_pointed)
        self.make.clicked.connect(self._make)
        self.name.returnPressed.connect(self._make)
        self._reader.failed.connect(study.worker.failed)

    @property
    def _outputs(self) -> tuple[Output, ...]:
        return self._study.options("simulator").outputs

    def _keep(self, outputs: tuple[Output, ...], text: str) -> None:
        changed = self._study.options("simulator").model_copy(update={"outputs": outputs})
        self._study.edit("simulator", changed, text)

    def _replace(self, text: str, *new: Output) -> None:
        if 0 <= (at := self.list.currentRow()) < len(outputs := self._outputs):
            self._keep((*outputs[:at], *new, *outputs[at + 1 :]), text)

    def _on_edited(self, output: Output, what: str) -> None:
        self._replace(f"change {what.lower()}", output)

    def _free_name(self, wish: str) -> str:
        taken = (*self._outputs, *self._study.options("inputs").inputs)
        return wording.unused(wish, [each.name for each in taken])

    def _append(self, output: Output) -> None:
        self._keep((*self._outputs, output), f"add the output {output.name}")
        self.refresh(self._trial)
        self.list.setCurrentRow(len(self._outputs) - 1)

    def _add_formula(self) -> None:
        self._append(Output(name=self._free_name("y"), rule=Formula()))
        if field := self._fields.findChild(QLineEdit, "formula"):
            field.setFocus()

    def _on_pointed(self, spot: Spot | None) -> None:
        def show(rules: dict[str, FileRule]) -> None:
            assert spot is not None
            if not rules:
                raise InputError("No rule was found for this number. Add one by hand.")
            self._rules, first = rules, next(iter(rules.values()))
            refill(self.how, list(rules))
            self.name.setText(self._free_name(getattr(first, "column", spot.name) or "y"))
            self._bar.show()
            self.name.selectAll()
            self.name.setFocus()

        self._bar.hide()
        if spot and (source := self._source):
            file = "" if source.name == LOG else source.name
            self._reader.start("", lambda _: rules_for(spot, source, file), show)

    def _make(self) -> None:
        try:
            given = {"name": self.name.text().strip(), "rule": self._rules[self.how.currentText()]}
            self._append(Output.parse(given))
            self._bar.hide()
        except OptionError as error:
            self._study.worker.failed.emit(error)

    def _on_chosen(self) -> None:
        outputs, at = self._outputs, self.list.currentRow()
        for each in (self._fields, self.remove):
            each.setVisible(0 <= at < len(outputs))
        if 0 <= at < len(outputs):
            self.form.show(outputs[at])

    def _read(self) -> None:
        def load(_: object) -> str:
            return source.text if is_text(source.path) else ""

        self._source = None
        if not (self._folder and self.file.count()):
            self.text.setPlaceholderText("Make a trial run, to see the files that it writes.")
            self.text.show_text("")
            return
        name = LOG if self.file.currentText() == _PRINTED else self.file.currentText()
        source = self._source = Source(self._folder.path / name, name)
        self.text.setPlaceholderText("This is empty, or no text.")
        self._reader.start("", load, lambda text: self.text.show_text(text, name))

    def refresh(self, trial: Results | None) -> None:
        """While the simulator is being mended, the files of the last trial stay in sight."""
        self._trial, at = trial, self.list.currentRow()
        lines = [
            f"{each.name}: {first_value(each, trial)}" if trial else each.name
            for each in self._outputs
        ]
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([each.rstrip(": ") for each in lines])
            for number, each in enumerate(lines):
                self.list.item(number).setToolTip(tip(each))
            self.list.setCurrentRow(min(max(at, 0), len(lines) - 1))
        self._on_chosen()
        run = trial.runs[0] if trial else None
        folder = Folder.of(run, self._study.project.ledger.run_folders) if run else None
        if folder and not (self._folder and folder.path == self._folder.path):
            self._folder = folder
            names = [each for each in folder.written() if each not in (LOG, RETURNED)]
            refill(self.file, [_PRINTED, *names[:_MOST_FILES]])
            self._read()
        elif not self._folder:
            self._read()
        for widget in (self.file, self.open):
            widget.setVisible(self._folder is not None)
