"""The pictures of a design."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QSizePolicy, QWidget

from surrolab.core.arrays import Array
from surrolab.core.design.plan import SHARES, Appraisal, Plan
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.linked import Axis
from surrolab.desktop_app.plots.points import Curve, Trail
from surrolab.desktop_app.plots.scatter_matrix import ScatterMatrix
from surrolab.desktop_app.widgets.basics import column, halves, holding, row
from surrolab.desktop_app.widgets.table import TableView

_EFFICIENCY, _SHARE = "D-efficiency (%)", "share of the candidates (%)"
_MEASURES = {
    "runs": "New runs",
    "existing": "Existing runs",
    "candidates": "Candidates",
    "terms": "Independent terms",
    "bound": "The bound, as |M|^(1/P)",
    "efficiency": "D-efficiency",
    "g_efficiency": "G-efficiency",
    "median_variance": "Median prediction variance",
    "worst_variance": "Worst prediction variance",
    "smallest_distance": "Smallest distance between runs",
    "discrepancy": "Centred L2 discrepancy, squared",
}


class Efficiency(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.climb = Curve("The search", "The efficiency of the best design so far.")
        self.sizes = Trail(
            "Efficiency against the number of runs",
            "By adding runs to this design, or dropping some. Click a point to ask for so many.",
        )
        self.variance = Curve(
            "Prediction variance",
            "As a multiple of the noise's. The lower and the flatter, the better.",
        )
        self._below = holding(row(self.climb, self.variance))
        for each in (self.climb, self.variance):  # equal halves, or the whole for one alone
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for plot in (self.climb, self.sizes):
            plot.canvas.setLimits(minYRange=0.5)
        self.sizes.setSizePolicy(self.climb.sizePolicy())
        both = column(self.sizes, self._below)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.setLayout(both)

    def draw(self, climb: Array, found: Appraisal | None, runs: int = 0) -> None:
        """While the search goes on, only its `climb` is known."""
        rounds = pd.DataFrame({"round": np.arange(len(climb)), _EFFICIENCY: 100 * climb})
        self.climb.draw(rounds, "round", _EFFICIENCY)
        self.climb.setVisible(bool(climb.any()))
        self.sizes.setVisible(found is not None)
        self.variance.setVisible(bool(found and len(found.variances)))
        self._below.setVisible(not (self.climb.isHidden() and self.variance.isHidden()))
        if found:
            sizes = found.sizes.frame
            data = pd.DataFrame({"runs": sizes["runs"], _EFFICIENCY: 100 * sizes["efficiency"]})
            self.sizes.draw(
                data, "runs", _EFFICIENCY, data["runs"].to_numpy() == runs, "this design"
            )
            _draw_profile(self.variance, found.variances, "variance, at most")


def _draw_profile(curve: Curve, values: Array, name: str) -> None:
    if len(values):
        curve.draw(pd.DataFrame({_SHARE: 100 * SHARES, name: values}), _SHARE, name)
        curve.canvas.setYRange(0, values.max())


class Pairs(ScatterMatrix):
    most_columns, most_runs = 5, 10_000
    _SHOWN = 800, 400  # runs and candidates: more are slow to draw

    def draw_plan(self, plan: Plan, names: list[str]) -> None:
        runs = pd.concat([plan.made.frame[names], plan.runs.frame[names]])
        others = plan.candidates.frame[names]
        steps = [(len(e) - 1) // n + 1 for e, n in zip((runs, others), self._SHOWN, strict=True)]
        runs, others = runs.iloc[:: steps[0]], others.iloc[:: max(steps[1], 1)]
        both, units = pd.concat([runs, others], ignore_index=True), plan.runs.units
        axes = [Axis.of(f"{n} ({units[n]})" if n in units else n, both[n]) for n in names]
        self.sizes = 2.5, 3.5 if len(runs) > 200 else 5.5
        self.draw(
            axes * (2 if len(axes) == 1 else 1), np.ones(len(both), bool), np.arange(len(runs))
        )
        self.data["row"] = np.where(self.data["row"] <= len(runs), "run", "candidate")
        self.data = self.data.rename(columns={"row": "point"})
        self.title.setText("The runs among the candidates" + f", 1 in {steps[0]}" * (steps[0] > 1))
        self.legend({"■ runs": theme.ORANGE, "■ some of the candidates": theme.GREY})


class Checks(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.measures = TableView("Measures of the design")
        self.correlations = TableView("Rank correlations: the targets, and those achieved")
        self.distance = Curve(
            "Distance to the nearest run", "Where an input's range is 1. The lower, the better."
        )
        self.setLayout(halves(holding(column(self.measures, self.correlations)), self.distance, 2))

    def draw(self, plan: Plan) -> None:
        values = pd.Series(plan.measures, dtype=object)
        names = values.index.map(_MEASURES)
        self.measures.show_frame(pd.DataFrame({"measure": names, "value": values.to_numpy()}))
        self.correlations.show_frame(plan.correlations.frame)
        self.correlations.setVisible(not plan.correlations.frame.empty)
        self.distance.setVisible(bool(len(plan.distances)))
        _draw_profile(self.distance, plan.distances, "distance, at most")
