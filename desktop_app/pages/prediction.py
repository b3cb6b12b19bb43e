"""Predictions for a table of new cases."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QModelIndex

from surrolab.core import wording
from surrolab.core.analysis.prediction import OUTSIDE, predicted_outputs
from surrolab.core.runs.quantities import Quantity, quantities_of
from surrolab.core.runs.writer import write_table
from surrolab.desktop_app import theme
from surrolab.desktop_app.pages.page import StudyPage
from surrolab.desktop_app.plots.field import FieldPlot
from surrolab.desktop_app.plots.points import Scatter
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import column, holding
from surrolab.desktop_app.widgets.panel import FileField, Panel
from surrolab.desktop_app.widgets.table import TableView


class PredictionPage(StudyPage):
    kinds = ("prediction",)
    next_step = "export the predictions"

    def __init__(self, study: Study) -> None:
        self.plot = Scatter("Predictions, with their intervals", "One point for each new case.")
        self.table = TableView("Predictions", numbered=True)
        self.field = FieldPlot("Of the case that is selected in the table.")
        both = column(self.plot, self.field, self.table)
        for at in range(3):
            both.setStretch(at, 1)
        super().__init__(study, Panel("Options", "Predict"), {"": holding(both)})
        self._revealed = ""
        self.cases = FileField(study, "prediction", "cases", "Choose a table…", "The new cases")
        self.panel.add_file("Cases", self.cases)
        self.panel.add_step(study, "prediction")
        self.panel.button.clicked.connect(self._predict)
        self.next_button.clicked.connect(self._export)
        self.plot.picked.connect(self.table.selectRow)
        self.table.selectionModel().currentRowChanged.connect(self._on_case)

    def _on_case(self, now: QModelIndex) -> None:
        self.plot.highlight(now.row())
        if self.field.isVisible():
            self.schedule()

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
        outputs, model = predicted_outputs(frame), study.result("model")
        is_current = model and list(model.runs.outputs) == outputs[-len(model.runs.outputs) :]
        outputs = list(model.runs.outputs) if is_current else outputs
        quantities = model.runs.quantities if is_current else quantities_of(outputs)
        self.offer_outputs([each.name for each in quantities])
        quantity = quantities[self.outputs.currentIndex()]
        output, outside = outputs[quantity.columns[0]], (frame[OUTSIDE] != "").to_numpy()
        if frame is not self.table.frame or output != self._revealed:
            self.table.show_frame(frame)
            self.table.tint(dict.fromkeys(outputs, theme.BLUE) | {OUTSIDE: theme.ORANGE})
            self.table.reveal(output)
            self._revealed = output
        self.plot.setVisible(not quantity.is_field)
        self.field.setVisible(quantity.is_field)
        name = f"predicted {study.labelled(quantity.name)}"
        if quantity.is_field:
            self._draw_field(frame, [outputs[at] for at in quantity.columns], quantity, name)
        else:
            low, high = (frame[f"{output}_{end}"].to_numpy() for end in ("low", "high"))
            data = {"row": np.arange(len(frame)) + 1, name: frame[output], "low": low, "high": high}
            self.plot.draw(
                pd.DataFrame(data), "row", name, outside, (low, high), "outside the runs"
            )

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

    def _draw_field(
        self, frame: pd.DataFrame, names: list[str], field: Quantity, name: str
    ) -> None:
        row = max(self.table.currentIndex().row(), 0)
        case = frame.iloc[row]
        mean, low, high = (
            case[[e + end for e in names]].to_numpy(float) for end in ("", "_low", "_high")
        )
        title = f"Row {row + 1}: {name}" if field.is_map else f"Row {row + 1}, with its band"
        self.field.draw(title, field.places, {name: mean}, name, band=(low, high))
