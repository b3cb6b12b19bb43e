"""Predictions for a table of new cases."""

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.analysis.prediction import OUTSIDE, predicted_outputs
from surrolab.core.runs.writer import write_table
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.points import Scatter
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import column, holding
from surrolab.desktop_app.widgets.panel import FileField, Panel
from surrolab.desktop_app.widgets.table import TableView


class PredictionPage(StudyPage):
    stage = "Predict"
    kinds = ("prediction",)
    next_step = "export the predictions"

    def __init__(self, study: Study) -> None:
        self.plot = Scatter("Predictions, with their intervals", "One point for each new case.")
        self.table = TableView("Predictions", numbered=True)
        both = column(self.plot, self.table)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        super().__init__(study, Panel("Options", "Predict"), {"": holding(both)})
        self.cases = FileField(study, "prediction", "cases", "Choose a table…", "The new cases")
        self.panel.add_file("Cases", self.cases)
        self.panel.add_step(study, "prediction")
        self.panel.button.clicked.connect(self._predict)
        self.next_button.clicked.connect(self._export)
        self.plot.picked.connect(self.table.selectRow)
        self.table.selectionModel().currentRowChanged.connect(
            lambda now: self.plot.highlight(now.row())
        )

    def wanted_table(self) -> tuple[str, str]:
        return "prediction", "cases"

    def _predict(self) -> None:
        if not self.study.source("prediction", "cases"):
            self.cases.choose.click()
        else:
            self.compute("prediction")

    def _export(self) -> None:
        if path := files.ask_to_save(
            self, "Export the predictions", "predictions.csv", files.WRITTEN
        ):
            frame = self.study.result("prediction").frame
            self.study.errands.start("Writing", lambda _: write_table(frame, path))

    def refresh(self) -> None:
        study = self.study
        result = study.result("prediction")
        self.panel.button.setEnabled(bool(study.options("model").outputs))
        self.next_button.setVisible(self.state() == "fresh")
        if result is None:
            self.offer_outputs([])
            headline = "Drop, paste or choose a table with a column for each input of the model."
            if study.result("model") is None:
                headline = "Fit a model first."
            self.tell("Predict new cases", headline, shows=False)
            return

        frame: pd.DataFrame = result.frame
        outputs = predicted_outputs(frame)
        output = self.offer_outputs(outputs)
        outside = (frame[OUTSIDE] != "").to_numpy()
        low, high = (frame[f"{output}_{end}"].to_numpy() for end in ("low", "high"))
        name = f"predicted {study.labelled(output)}"
        data = pd.DataFrame(
            {"row": np.arange(len(frame)) + 1, name: frame[output], "low": low, "high": high}
        )
        self.plot.draw(data, "row", name, outside, (low, high), "outside the runs")
        self.table.show_frame(frame)
        self.table.tint(dict.fromkeys(outputs, theme.BLUE) | {OUTSIDE: theme.ORANGE})
        self.table.reveal(output)

        headline = "Each output comes with the bounds of its interval."
        if not outside.any():
            headline += " All cases lie within the range of the runs."
        predicted, cases = frame[output].notna().sum(), wording.count(len(frame), "case")
        title = (
            f"{cases} predicted"
            if predicted == len(frame)
            else f"{predicted:,} of {cases} predicted"
        )
        self.tell(title, headline, result.notices)
