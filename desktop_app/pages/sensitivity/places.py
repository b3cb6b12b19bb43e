"""The indices of a field at each of its places: as curves, or as a map for each input."""

from collections.abc import Callable

import pandas as pd
from PySide6.QtWidgets import QWidget

from surrolab.core.analysis.findings import by_place, scale_of
from surrolab.core.runs.quantities import Quantity
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.field import FieldPlot
from surrolab.desktop_app.widgets.basics import combo, refill, two_by_two

_HELP = "It is blank where the output does not vary, or the model predicts it poorly."


class Places(QWidget):
    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__()
        self.plots = [FieldPlot(_HELP) for _ in range(4)]
        self.inputs = [combo("Input shown", 12) for _ in self.plots]
        self._ranked: list[str] = []
        for plot, each in zip(self.plots, self.inputs, strict=True):
            plot.header.insertWidget(2, each)
            each.activated.connect(redraw)
        self._grid = two_by_two(*self.plots)
        self.setLayout(self._grid)

    def draw(self, table: pd.DataFrame, field: Quantity, outputs: tuple[str, ...]) -> None:
        index, found = by_place(table, field, outputs)
        title, ranked = f"{index.capitalize()} index", list(found)
        scale = scale_of(found)
        shown = min(len(ranked), 4) if field.is_map else 1
        self._grid.setColumnStretch(1, 3 * (shown > 1))
        self._grid.setRowStretch(1, shown > 2)
        for at, (plot, chosen) in enumerate(zip(self.plots, self.inputs, strict=True)):
            plot.setVisible(at < shown)
            chosen.setVisible(field.is_map)
            if ranked != self._ranked:
                refill(chosen, ranked)
                chosen.setCurrentIndex(min(at, len(ranked) - 1))
            names = [chosen.currentText()] if field.is_map else ranked[: len(theme.SERIES)]
            if at < shown:
                plot.draw(title, field.places, {e: found[e] for e in names}, index, scale=scale)
        self._ranked = ranked
