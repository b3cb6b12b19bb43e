"""The views of a PLS model: its components, its coefficients, and each input's curve."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from surrolab.core.analysis import components
from surrolab.core.design import terms as naming
from surrolab.core.model.pls.latent import Latent
from surrolab.core.runs.runs import Sample
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.points import Effect, Named, Scatter
from surrolab.desktop_app.plots.rows import Bars
from surrolab.desktop_app.study import Study
from surrolab.desktop_app.widgets.basics import button, column, combo, copy, halves, holding, refill
from surrolab.desktop_app.widgets.table import TableView

MOST_BARS = 40


class LatentView(QWidget):
    def draw(self, fit: Latent, sample: Sample) -> None:
        raise NotImplementedError


class ComponentsView(LatentView):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.gains = Bars(
            "R² and Q² by component",
            "Both are cumulative. They reuse the runs, so the validation is the one to trust.",
        )
        self.scores = Scatter("Scores", "One point for each run. Far ones weigh much.", "zero")
        self.loadings = Named("Loadings", "Terms that lie close together vary together.")
        self.scores.picked.connect(self._pick)
        left = column(self.gains, self.scores)
        left.setStretch(0, 2)
        left.setStretch(1, 3)
        self.setLayout(halves(holding(left), self.loadings, 4))

    def _pick(self, position: int) -> None:
        self._study.select([self.scores.data["row"].iloc[position] - 1])
        self.scores.highlight(self._study.selected)

    def draw(self, fit: Latent, sample: Sample) -> None:
        table = components.by_component(fit, sample).rename(columns={"r2": "R²", "q2cum": "Q²cum"})
        self.gains.draw(table.astype({"component": str}), ["R²", "Q²cum"], "share", whole=1)
        scores, loadings = components.scores(fit, sample), components.loadings(fit, sample)
        has_two = len(fit.components) > 1
        y = "t2" if has_two else self._study.labelled(sample.output)
        data = scores[["row", "t1"]].assign(**{y: scores["t2"] if has_two else sample.y})
        self.scores.draw(data, "t1", y, np.zeros(len(data), dtype=bool))
        self.scores.highlight(self._study.selected)
        y = "p2" if has_two else "w1"
        data = loadings[["term", "p1", y]].assign(term=loadings["term"].map(naming.label))
        self.loadings.draw(data, "p1", y)


class CoefficientsView(LatentView):
    def __init__(self) -> None:
        super().__init__()
        self.bars = Bars("", "In standard deviations of the output, for one of the term.")
        self.table = TableView("The equation, in your units", digits=4)
        self.copy, self._equation = button("Copy the equation"), ""
        self.copy.clicked.connect(lambda: copy(self._equation))
        self.setLayout(halves(self.bars, holding(column(self.table, self.copy)), 2))

    def draw(self, fit: Latent, sample: Sample) -> None:
        data = components.loadings(fit, sample)[["term", "coefficient"]]
        data = data.sort_values("coefficient", key=abs, ascending=False).head(MOST_BARS)
        cut = f", the {MOST_BARS} largest" * (len(fit.names) > MOST_BARS)
        self.bars.title.setText(f"Standardised coefficients{cut}")
        draw_signed(self.bars, data.assign(term=data["term"].map(naming.label)), "coefficient")
        terms = {
            "term": list(map(naming.label, fit.equation)),
            "in your units": fit.equation.values(),
        }
        self.table.show_frame(pd.DataFrame(terms))
        self._equation = components.equation(fit, sample.output)


def draw_signed(bars: Bars, data: pd.DataFrame, name: str) -> None:
    key = {"raises the output": theme.BLUE, "lowers it": theme.ORANGE}
    colours = np.where(data[name] > 0, theme.BLUE, theme.ORANGE).tolist()
    bars.draw(data, [name], name, colours, key, least=-np.inf)


class CurvesView(LatentView):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.plot = Effect("What an input does by itself", "Its interactions come on top of this.")
        self.input = combo("Input shown", 16)
        self.plot.header.insertWidget(2, self.input)
        self.input.currentIndexChanged.connect(self._draw_one)
        self.setLayout(column(self.plot))

    def draw(self, fit: Latent, sample: Sample) -> None:
        self._curves, self._output = components.curves(fit, sample), sample.output
        swings = self._curves.groupby("input")["effect"].agg(np.ptp)
        refill(self.input, swings.sort_values(ascending=False).index.to_list())
        self._draw_one()

    def _draw_one(self) -> None:
        """All on one scale, so that they can be compared."""
        name, effects = self.input.currentText(), self._curves["effect"]
        rows, label = self._curves[self._curves["input"] == name], self._study.labelled
        self.plot.setVisible(not rows.empty)
        if not rows.empty:
            y = f"change of {label(self._output)}"
            data = pd.DataFrame({label(name): rows["value"], y: rows["effect"]})
            self.plot.draw(data, label(name), y, rows["level"].to_list() * any(rows["level"]))
            self.plot.canvas.setYRange(effects.min(), effects.max())
