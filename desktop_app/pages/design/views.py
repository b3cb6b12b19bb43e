"""The pictures of a design."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from surrolab.core.arrays import Array, Mask
from surrolab.core.design.plan import SHARES, Appraisal, Plan
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.linked import Axis
from surrolab.desktop_app.plots.points import Curve, Trail
from surrolab.desktop_app.plots.scatter_matrix import ScatterMatrix
from surrolab.desktop_app.widgets.basics import column, halves, holding, row, tool_button
from surrolab.desktop_app.widgets.table import TableView

_EFFICIENCY, _SHARE = "D-efficiency (%)", "share of the candidates (%)"
_INKS = {"candidate": theme.GREY, "existing run": theme.BLUE, "run": theme.ORANGE}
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
            self.sizes.canvas.setXRange(data["runs"].min(), data["runs"].max(), padding=0.05)
            _draw_profile(self.variance, found.variances, "variance, at most")


def _draw_profile(curve: Curve, values: Array, name: str) -> None:
    if len(values):
        curve.draw(pd.DataFrame({_SHARE: 100 * SHARES, name: values}), _SHARE, name)
        curve.canvas.setYRange(0, values.max())


class Pairs(ScatterMatrix):
    most_columns, most_runs = 5, 10_000
    _MOST = 400, 400, 800  # candidates, existing runs and new ones: more are slow to draw

    def __init__(self, *, with_runs: bool = True) -> None:
        super().__init__()
        self._with_runs = with_runs
        self.choose = tool_button("Inputs ▾", "Choose the inputs that are shown")
        self.choose.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.header.insertWidget(2, self.choose)
        self._offered: tuple[str, ...] = ()
        self._names: list[str] = []

    def _offer(self, plan: Plan) -> None:
        """At first, those that are correlated."""
        self._offered, tied = plan.varied, plan.correlations.frame[["first", "second"]]
        self._names = [*dict.fromkeys([*tied.to_numpy().ravel(), *plan.varied])][
            : self.most_columns
        ]
        for action in self.choose.actions():
            self.choose.removeAction(action)
        for name in plan.varied:
            action = QAction(name.replace("&", "&&"), self.choose, checkable=True)
            action.triggered.connect(lambda _=False, name=name: self._toggle(name))
            self.choose.addAction(action)
        self.choose.setVisible(len(plan.varied) > 2)

    def _toggle(self, name: str) -> None:
        """One more than fits displaces the first."""
        others = [each for each in self._names if each != name]
        self._names = [*others, name][-self.most_columns :] if others == self._names else others
        self._names = self._names or [name]
        self.draw_plan(self._plan)

    def draw_plan(self, plan: Plan) -> None:
        self._plan = plan
        if plan.varied != self._offered:
            self._offer(plan)
        for name, action in zip(plan.varied, self.choose.actions(), strict=True):
            action.setChecked(name in self._names)
        tables = {"candidate": plan.candidates, "existing run": plan.made, "run": plan.runs}
        parts = {
            kind: table.frame[self._names].iloc[:: len(table.frame) // (most + 1) + 1]
            for (kind, table), most in zip(tables.items(), self._MOST, strict=True)
            if self._with_runs or kind == "candidate"
        }
        self._kinds = np.repeat(list(parts), list(map(len, parts.values())))
        points, axes = pd.concat([each for each in parts.values() if len(each)]), []
        for name in self._names:
            unit = plan.runs.units.get(name)
            title, values = name + f" ({unit})" * bool(unit), points[name]
            if name in plan.logarithmic and values.min() > 0:
                title, values = f"log10 {title}", values.map(np.log10)
            axes.append(Axis.of(title, values))
        size = 5.5 if 0 < (self._kinds != "candidate").sum() <= 200 else 3.5
        self.sizes = 2.5 if self._with_runs else size, size, size
        self.draw(axes * (1 + (len(axes) == 1)), np.ones(len(points), bool), np.empty(0, np.intp))
        self.data = self.data.assign(row=self._kinds).rename(columns={"row": "point"})
        runs = "The runs" if len(parts.get("run", ())) == len(plan.runs.frame) else "Some runs"
        self.title.setText(
            f"{f'{runs} among some' if self._with_runs else 'Some'} of the candidates"
        )
        self.legend({f"■ {kind}s": _INKS[kind] for kind, each in parts.items() if len(each)})

    def _layers(self) -> Iterator[tuple[Mask, str]]:
        return ((self._kinds == kind, ink) for kind, ink in _INKS.items())


class Checks(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.measures = TableView("Measures of the design")
        self.correlations = TableView("Rank correlations: the targets, and those achieved")
        self.distance = Curve(
            "Distance to the nearest run", "Where an input's range is 1. The lower, the better."
        )
        tables = column(self.measures, self.correlations)
        tables.setStretch(0, 2)
        tables.setStretch(1, 1)
        self.setLayout(halves(holding(tables), self.distance, 2))

    def draw(self, plan: Plan) -> None:
        rows = [
            (_MEASURES[name], f"{value:.1%}" if name.endswith("efficiency") else value)
            for name, value in plan.measures.items()
        ]
        self.measures.show_frame(pd.DataFrame(rows, columns=["measure", "value"], dtype=object))
        self.correlations.show_frame(
            plan.correlations.frame, {"first": "correlation of", "second": "with"}
        )
        self.correlations.setVisible(not plan.correlations.frame.empty)
        self.distance.setVisible(bool(len(plan.distances)))
        _draw_profile(self.distance, plan.distances, "distance, at most")
