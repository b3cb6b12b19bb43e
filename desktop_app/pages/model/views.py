"""The scores, the validation plots and the parameters of a model, and its search."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from surrolab.core.analysis.parameters import readable
from surrolab.core.model.kriging.recipe import Snapshot
from surrolab.core.model.scores import score_table
from surrolab.core.model.validation import Validation
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.points import Curve, Scatter
from surrolab.desktop_app.plots.rows import Bars, Scales
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import combo, halves, refill, two_by_two
from surrolab.desktop_app.widgets.table import TableView

_LENGTH_AXIS = "length scale ÷ range of the input"
_LENGTH_HELP = "How far an input must move to change the output. The shorter, the more it matters."


class Overview(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.bars = Bars("Share of the variation predicted", "Q² on unseen runs; 1 is perfect.")
        self.table = TableView("Scores")
        self.bars.picked.connect(self._choose)
        self.table.clicked.connect(lambda index: self._choose(index.row()))
        self.table.activated.connect(lambda index: self._choose(index.row()))
        self.setLayout(halves(self.bars, self.table, 5))

    def _choose(self, output: int) -> None:
        self.chosen.emit(self.table.frame["output"].iloc[output])

    def draw(self, validation: Validation) -> None:
        scores = validation.scores().query("runs > 0")  # the others are yet to come
        shown = scores[["output", "q2", "grade"]].rename(columns={"q2": "Q²"})
        key = {"good": theme.GREEN, "fair": theme.ORANGE, "poor": theme.RED}
        self.bars.draw(
            shown, ["Q²"], "Q²", [theme.GRADES[each] for each in scores["grade"]], key, whole=1
        )
        self.table.show_frame(score_table(scores))


class Checks(QWidget):
    """The validation plots of one output. A run that is clicked lights up in all of them."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._links_to_the_runs = False
        self.predictions = Scatter(
            "Predicted against observed", "A good model keeps close to the line.", "diagonal"
        )
        self.residuals = Scatter("Residuals", "A pattern is something the model missed.", "zero")
        self.quantiles = Scatter(
            "Are the errors normal?", "If so, the points follow the line.", "diagonal"
        )
        self.coverage = Curve(
            "Do the intervals hold?", "Under the line, they are too narrow.", "diagonal"
        )
        self.against = combo("Residuals against", 10)

        self.residuals.header.insertWidget(2, self.against)
        self._scatters = (self.predictions, self.residuals, self.quantiles)
        for plot in self._scatters:
            plot.picked.connect(self._pick)
        self.setLayout(two_by_two(self.predictions, self.residuals, self.quantiles, self.coverage))

    def _pick(self, position: int) -> None:
        run = int(self.predictions.data["row"].iloc[position]) - 1
        if self._links_to_the_runs:
            self._study.select([run])
        self._highlight([run])

    def _highlight(self, runs: ArrayLike) -> None:
        for plot in self._scatters:
            plot.highlight(runs)

    def draw(self, validation: Validation, output: str) -> bool:
        """Whether any of its runs has been predicted yet."""
        held = validation.of(validation.outputs.index(output))
        if not len(held.rows):
            return False
        forecast, missed, name = held.forecast, ~held.inside, self._study.labelled(output)
        observed, predicted = f"observed {name}", f"predicted {name}"
        runs = pd.DataFrame(
            {"row": held.rows + 1, observed: held.observed, predicted: forecast.mean}
        )

        intervals = (forecast.low, forecast.high)
        data = runs.assign(low=forecast.low, high=forecast.high)
        self.predictions.draw(
            data, observed, predicted, missed, intervals, "outside its 95% interval"
        )

        refill(self.against, ["prediction", *validation.runs.input_names])
        data, x = runs.assign(**{"observed − predicted": held.residuals}), predicted
        levels: tuple[str, ...] = ()
        if (at := self.against.currentIndex() - 1) >= 0:
            x, levels = (
                self._study.labelled(validation.runs.inputs[at].name),
                validation.runs.inputs[at].levels,
            )
            data[x] = validation.runs.x[held.rows, at]
        self.residuals.draw(data, x, "observed − predicted", missed)
        self.residuals.name_levels(levels)

        x, y = "normal quantile", "error in standard deviations"
        data = runs[["row"]].assign(**{x: held.normal_quantiles(), y: held.standardised})
        self.quantiles.draw(data, x, y, missed)

        x, y = "level of the interval", "share of runs inside"
        self.coverage.draw(
            pd.DataFrame(dict(zip((x, y), held.coverage_curve(), strict=True))), x, y
        )

        self._links_to_the_runs = not validation.is_on_test_runs
        if self._links_to_the_runs and len(self._study.selected):
            self._highlight(self._study.selected)
        return True


class Parameters(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scales = Scales("Length scales, with 95% intervals", _LENGTH_HELP)
        self.table = TableView("Trend coefficients and other parameters")
        self.setLayout(halves(self.scales, self.table, 4))

    def draw(self, rows: pd.DataFrame) -> None:
        scales = rows[rows["kind"] == "length scale"]
        relative = scales[["estimate", "low", "high"]].div(scales["range"], axis=0)
        data = pd.concat([scales["name"], relative, scales["status"]], axis=1)
        data = data.rename(columns={"name": "input", "estimate": "value"})
        self.scales.setVisible(not scales.empty)
        self.scales.draw(data.sort_values("value"), _LENGTH_AXIS)
        self.table.show_frame(readable(rows).drop(columns="output"), {"estimate": "value"})


class Search(QWidget):
    """The fit as it happens."""

    def __init__(self) -> None:
        super().__init__()
        self.history: dict[str, list[Snapshot]] = defaultdict(list)
        self.criterion = Curve(
            "The criterion", "It falls as the fit improves, and jumps when the search starts anew."
        )
        self.scales = Scales("Length scales", _LENGTH_HELP)
        self.setLayout(halves(self.criterion, self.scales))

    def draw(self, output: str) -> None:
        snapshots = self.history[output]
        x, y = "step", "−2 ln(likelihood) per run"
        values = [each.criterion for each in snapshots]
        self.criterion.draw(pd.DataFrame({x: np.arange(len(values)) + 1, y: values}), x, y)
        lengths = snapshots[-1].length_scales
        self.scales.draw(
            pd.DataFrame({"input": list(lengths), "value": lengths.values()}), _LENGTH_AXIS
        )
