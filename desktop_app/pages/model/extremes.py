"""The suspicious runs of one output, with the evidence, and the button that down-weights them."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from surrolab.core.analysis.extremes import readable
from surrolab.core.model.scores import HeldOut
from surrolab.desktop_app.plots.points import Scatter
from surrolab.desktop_app.study import MAIN_JOB, Study
from surrolab.desktop_app.widgets.basics import button, column, halves, holding, row
from surrolab.desktop_app.widgets.table import TableView


class Extremes(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.plot = Scatter(
            "Predicted against observed", "Each run, as the other runs predict it.", "diagonal"
        )
        self.table = TableView("Suspicious runs")
        self.button = button("")
        self.button.clicked.connect(self._toggle)
        self.plot.picked.connect(lambda at: self._select(self.plot.data["row"].iloc[at]))
        self.table.clicked.connect(lambda at: self._select(self.table.frame["row"].iloc[at.row()]))
        self.setLayout(halves(self.plot, holding(column(self.table, row(None, self.button))), 4))

    def _select(self, number: int) -> None:
        self._study.select([number - 1])
        self.plot.highlight([number - 1])

    def _toggle(self) -> None:
        step, fitted = self._study.options("model"), self._study.result("model").recipe
        recipe = fitted.model_copy(update={"robust": not fitted.down_weights})
        self._study.edit("model", step.model_copy(update={"model": recipe}), "change the weights")
        self._study.update(*MAIN_JOB)

    def draw(self, held: HeldOut, suspects: pd.DataFrame, output: str) -> None:
        name = self._study.labelled(output)
        x, y = f"observed {name}", f"predicted {name}"
        data = pd.DataFrame({"row": held.rows + 1, x: held.observed, y: held.forecast.mean})
        self.plot.draw(data, x, y, np.isin(data["row"], suspects["row"]), flag="suspicious")
        self.plot.highlight(self._study.selected)
        self.table.show_frame(readable(suspects).drop(columns="output"))
        is_robust = self._study.result("model").recipe.down_weights
        self.button.setText(
            "Give them their weight back" if is_robust else "Down-weight them and refit"
        )
        self.button.setVisible(is_robust is not None and not suspects.empty)
