"""The simulator's input files. A number that is clicked in one becomes an input."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QWidget

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.inputs.spelling import InputRow, number_text
from surrolab.core.project.project import Project
from surrolab.core.project.steps import SimulatorStep
from surrolab.core.simulator.inventory import is_text, read_deck
from surrolab.core.simulator.pointing import Spot
from surrolab.core.simulator.templates import PLACEHOLDER
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import (
    button,
    column,
    holding,
    label,
    named,
    row,
    styled,
    tip,
)
from surrolab.desktop_app.widgets.text import TextView

_SPREAD = 0.2  # of a number, to either side of it, as its first bounds
_LARGEST = 5_000_000  # bytes of a file that is shown


class Decks(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, self._names = study, list[str]()
        self._spot: Spot | None = None
        self.list, self.text = (
            named(styled(QListWidget(), "card"), "Input files"),
            TextView("The input file"),
        )
        self.add, self.add_folder, self.remove = map(button, ("Add…", "Folder…", "Remove"))
        self.reload = button("Take the file again, without the inputs made here", "link")
        self.name, self.low, self.high = (
            named(QLineEdit(placeholderText=each), each) for each in ("Name", "Low", "High")
        )
        self.keeps_width = QCheckBox("Same width")
        self.keeps_width.setToolTip(tip("For a file whose fields stand in fixed columns."))
        self.make = button("Make it an input", "primary")
        bounds = (label("from"), self.low, label("to"), self.high)
        self._bar = holding(row(self.name, *bounds, self.keeps_width, self.make))
        left = holding(column(self.list, row(self.add, self.add_folder, self.remove, spacing=4)))
        left.setFixedWidth(250)
        self.setLayout(column(row(left, column(self.text, self.reload)), self._bar))
        self._bar.hide()

        self.list.currentRowChanged.connect(self.refresh)
        self.text.pointed.connect(self._on_pointed)
        self.add.clicked.connect(lambda: self.take(files.ask_for_several(self, "Input files")))
        self.add_folder.clicked.connect(self._add_folder)
        self.remove.clicked.connect(self._remove)
        self.reload.clicked.connect(self._reload)
        self.make.clicked.connect(self._make)
        for each in (self.name, self.low, self.high):
            each.returnPressed.connect(self._make)

    @property
    def _simulator(self) -> SimulatorStep:
        return self._study.options("simulator")

    @property
    def _chosen(self) -> str:
        return self._names[at] if 0 <= (at := self.list.currentRow()) < len(self._names) else ""

    def _change(self, text: str, **changes: object) -> None:
        self._study.edit("simulator", self._simulator.model_copy(update=changes), text)

    def _add_folder(self) -> None:
        if folder := files.ask_for_a_folder(self, "A folder that each run needs"):
            self.take([folder])

    def take(self, paths: Sequence[Path]) -> None:
        """Those that hold placeholders are templates."""
        if not paths:
            return
        before = self._simulator
        placed = before.model_copy(update={"folder": before.folder or str(paths[0].parent)})
        names = [placed.relative(each) for each in paths]
        new = [each for each in names if each not in (*before.templates, *before.files)]
        marked = [each for each in new if PLACEHOLDER.search(_text_of(placed, each) or "")]
        self._change(
            "add input files",
            folder=placed.folder,
            templates=(*before.templates, *marked),
            files=(*before.files, *(each for each in new if each not in marked)),
        )
        self.refresh(names[0])

    def _remove(self) -> None:
        before, gone = self._simulator, self._chosen
        self._change(
            f"remove {gone}",
            templates=tuple(each for each in before.templates if each != gone),
            files=tuple(each for each in before.files if each != gone),
            edited={name: text for name, text in before.edited.items() if name != gone},
        )

    def _reload(self) -> None:
        edited = {name: e for name, e in self._simulator.edited.items() if name != self._chosen}
        self._change(f"take {self._chosen} again", edited=edited)

    def _on_pointed(self, spot: Spot | None) -> None:
        self._spot = spot if _text_of(self._simulator, self._chosen) is not None else None
        self._bar.setVisible(self._spot is not None)
        if spot and self._spot:
            reach = abs(spot.value) * _SPREAD or 1
            for field, end in ((self.low, spot.value - reach), (self.high, spot.value + reach)):
                field.setText(number_text(float(f"{end:.12g}")))
            taken = [each.name for each in self._study.options("inputs").inputs]
            self.name.setText(wording.unused(spot.name or "x", taken))
            self.name.selectAll()
            self.name.setFocus()

    def _make(self) -> None:
        """An input of that name is used as it is, so that one can stand in several places."""
        study, before, file = self._study, self._simulator, self._chosen
        name, spot = self.name.text().strip(), self._spot
        if not spot:
            return

        def change(_: Project) -> None:
            found = PLACEHOLDER.fullmatch(f"{{{{{name}}}}}")
            if not found or found[1] != name:
                raise InputError("A name starts with a letter, and has no comma, colon or brace.")
            draft = study.options("inputs")
            if name not in [each.name for each in draft.inputs]:
                is_whole = self.keeps_width.isChecked() and spot.written.lstrip("+-").isdigit()
                ends = [each.text() for each in (self.low, self.high)]
                is_whole = is_whole and all(each.lstrip("+-").isdigit() for each in ends)
                draft = draft.with_inputs(
                    [InputRow(name, "integer" if is_whole else "uniform", *ends)]
                )
                study.put("inputs", draft)
            low, high = draft.marginal([each.name for each in draft.inputs].index(name)).bounds
            text = spot.replaced(name, keeps_width=self.keeps_width.isChecked(), span=high - low)
            changes = {
                "templates": tuple(dict.fromkeys([*before.templates, file])),
                "files": tuple(each for each in before.files if each != file),
                "edited": before.edited | {file: text},
            }
            study.put("simulator", before.model_copy(update=changes))

        study.attempt(f"make {name} an input", change)

    def refresh(self, wanted: object = None) -> None:
        simulator = self._simulator
        chosen = wanted if isinstance(wanted, str) else self._chosen
        self._names = [*simulator.templates, *simulator.files]
        shown = [
            f"{each}  (template)" if each in simulator.templates else each for each in self._names
        ]
        with QSignalBlocker(self.list):
            if shown != [self.list.item(at).text() for at in range(self.list.count())]:
                self.list.clear()
                self.list.addItems(shown)
            self.list.setCurrentRow(self._names.index(chosen) if chosen in self._names else 0)
        text = _text_of(simulator, self._chosen)
        self.text.setPlaceholderText(
            "This is copied into each run. It is no single text file that could be shown here."
            if self._chosen
            else "Add the files that the program reads, or drop them here."
        )
        self.text.show_text(text or "", self._chosen)
        self.remove.setEnabled(bool(self._chosen))
        self.reload.setVisible(self._chosen in simulator.edited)


def _text_of(simulator: SimulatorStep, name: str) -> str | None:
    file = Path(simulator.folder) / name
    try:
        is_small = file.is_file() and file.stat().st_size < _LARGEST and is_text(file)
        return read_deck(simulator, name).text if is_small or name in simulator.edited else None
    except InputError:
        return None
