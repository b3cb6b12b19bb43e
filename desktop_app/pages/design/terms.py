"""The effects of the model that a design is for, to tick."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from surrolab.core.design.coding import Coding
from surrolab.core.runs.table import Table
from surrolab.desktop_app.widgets.basics import named, styled, tip

_STATES = Qt.CheckState.Unchecked, Qt.CheckState.PartiallyChecked, Qt.CheckState.Checked


class TermList(QTreeWidget):
    edited = Signal(object)  # what is to be left out

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        named(styled(self, "terms"), "Terms of the model")
        self.setHeaderLabels(["Effect", "Terms", "Dropped as dependent"])
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setColumnWidth(0, 260)
        self.setColumnWidth(1, 70)
        self._effects: list[str] = []
        self.itemChanged.connect(self._on_ticked)

    def show_terms(self, terms: Coding, found: Table | None) -> None:
        """`found` are the terms of the design, if it is up to date."""
        self._terms = terms
        offered, chosen = (
            Counter(e.effect for e in each) for each in (terms.offered, terms.chosen)
        )
        reasons: dict[str, list[str]] = {}
        for term, effect, reason in found.frame.to_numpy() if found else ():
            if reason:
                reasons.setdefault(effect, []).append(f"{f'{term} ' * (term != effect)}{reason}")
        with QSignalBlocker(self):
            if (effects := list(dict.fromkeys(e.effect for e in terms.offered))) != self._effects:
                self.clear()
                self._effects, self._items = effects, [QTreeWidgetItem([each]) for each in effects]
                self.addTopLevelItems(self._items)
            for effect, item in zip(effects, self._items, strict=True):
                count, dropped = chosen[effect], reasons.get(effect, [])
                item.setCheckState(0, _STATES[bool(count) + (count == offered[effect])])
                item.setText(1, f"{count - len(dropped):,}")
                item.setText(2, "; ".join(dropped[:2]))
                item.setToolTip(2, tip("\n".join(dropped[:12])) if dropped else "")

    def _on_ticked(self, item: QTreeWidgetItem) -> None:
        """The other selected effects go with it."""
        with QSignalBlocker(self):
            for each in self.selectedItems() if item.isSelected() else ():
                each.setCheckState(0, item.checkState(0))
        states = {each.text(0): each.checkState(0) for each in self._items}
        chosen = set(self._terms.chosen)
        without = (
            term.effect if states[term.effect] == Qt.CheckState.Unchecked else term.name
            for term in self._terms.offered
            if states[term.effect] == Qt.CheckState.Unchecked
            or (states[term.effect] == Qt.CheckState.PartiallyChecked and term not in chosen)
        )
        self.edited.emit(tuple(dict.fromkeys(without)))
