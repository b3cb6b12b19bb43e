"""What a model chooses for itself, as it does so: Auto's trials, or a selection."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from surrolab.core.analysis.choices import Record, readable
from surrolab.core.model.kriging.selection import Selection
from surrolab.core.model.pls.selection import Pruning
from surrolab.desktop_app.plots.points import Trail
from surrolab.desktop_app.widgets.basics import column
from surrolab.desktop_app.widgets.table import TableView


class Choices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = Trail("", "These scores only steer the choice, and flatter it a little.")
        self.table = TableView("What was tried")
        layout = column(self.plot, self.table)
        for at in range(2):
            layout.setStretch(at, 1)
        self.setLayout(layout)

    def draw(self, record: Record) -> None:
        table = record.table()
        self.table.setVisible(not isinstance(record, Pruning))
        if isinstance(record, Pruning):
            self._draw_pruning(record, table)
            return
        self.table.show_frame(readable(table))
        if isinstance(record, Selection):
            title, x, y = "Q² against the number of inputs", "inputs in the covariance", "inner Q²"
            data, flag = table[["input", "q2"]], "the best"
            chosen = np.arange(len(table)) == record.best
        else:
            title, x, y = "The models that Auto tried", "order of trial", "leave-one-out Q²"
            data, flag = pd.DataFrame(list(record.tried)), "combined"
            chosen = data["weight"].to_numpy() > 0
        self.plot.title.setText(title)
        data = data.rename(columns={"q2": y}).assign(**{x: np.arange(len(data)) + 1})
        self.plot.draw(data, x, y, chosen, flag, joined=isinstance(record, Selection))

    def _draw_pruning(self, record: Pruning, table: pd.DataFrame) -> None:
        self.plot.title.setText(f"{record.criterion} against the number of terms")
        shown = table.drop(columns="kept").clip(lower=0)
        self.plot.draw(shown, "terms", record.criterion, table["kept"].to_numpy(), "kept")
