"""The validation of a curve or a map: one run beside its prediction, and the scores by place."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from surrolab.core.model.field.scores import HeldField
from surrolab.core.runs.raster import span_of
from surrolab.desktop_app.plots.field import FieldPlot
from surrolab.desktop_app.widgets.basics import combo, two_by_two

_RANKS = {"a typical run": 0.5, "the worst run": 1.0, "the best run": 0.0}


class FieldChecks(QWidget):
    def __init__(self, redraw: Callable[[], None]) -> None:
        super().__init__()
        self.run = FieldPlot("The model had not seen this run.")
        self.second = FieldPlot()
        self.q2 = FieldPlot("The share of the variation that is predicted at each place.")
        self.error = FieldPlot("The root mean square of the errors at each place.")
        self.which = combo("Run shown", 11)
        self.which.addItems(list(_RANKS))
        self.which.currentIndexChanged.connect(redraw)
        self.run.header.insertWidget(2, self.which)
        self.setLayout(two_by_two(self.run, self.second, self.q2, self.error))

    def draw(self, held: HeldField, name: str) -> bool:
        """Whether any of its runs has been predicted yet."""
        if not len(held.rows):
            return False
        order, places = np.argsort(held.run_errors), held.field.places
        at = order[round(_RANKS[self.which.currentText()] * (len(order) - 1))]
        observed, (mean, _, low, high) = held.observed[at], (each[at] for each in held.forecast)
        row, scores = f"Run {held.rows[at] + 1}", held.column_scores()
        if held.field.is_map:
            scale = span_of(observed, mean)
            self.run.draw(f"{row}, observed", places, {name: observed}, scale=scale)
            self.second.draw(f"{row}, predicted", places, {name: mean}, scale=scale)
        else:
            both = {"predicted": mean, "observed": observed}
            self.run.draw(f"{row}, with its 95% band", places, both, name, band=(low, high))
            errors, band = {"observed − predicted": observed - mean}, (low - mean, high - mean)
            self.second.draw("Its errors, in the same band", places, errors, *errors, band=band)
        q2 = scores["q2"].to_numpy().clip(0)
        self.q2.draw(
            "Q² at each place", places, {"Q²": q2}, "Q²", scale=(min(span_of(q2)[0], 0.99), 1)
        )
        self.error.draw("RMSE at each place", places, {name: scores["rmse"].to_numpy()}, name)
        return True
