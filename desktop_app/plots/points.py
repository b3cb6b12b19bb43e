"""Plots of y against x: runs as points, or a curve."""

import math
from itertools import zip_longest
from typing import Literal

import numpy as np
import pandas as pd
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.plot import Plot

_NEAR = 12  # pixels
_MOST_MARKED = 100  # points of a trail; more are only a line
_MOST_BARS = 400  # more would hide the points
_MOST_POINTS = 5000  # more are thinned, as they are slow to draw and show nothing new


class _XYPlot(Plot):
    def __init__(
        self, title: str, explanation: str, guide: Literal["diagonal", "zero", None]
    ) -> None:
        super().__init__(title, explanation)
        self._x = self._y = np.empty(0)
        for side in ("left", "bottom"):
            self.canvas.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3)
        if guide:
            pen = pg.mkPen(theme.GREY, style=Qt.PenStyle.DashLine)
            line = pg.InfiniteLine((0, 0), 45 if guide == "diagonal" else 0, pen)
            self.canvas.addItem(line, ignoreBounds=True)

    def _begin(self, data: pd.DataFrame, x: str, y: str) -> None:
        self.begin(data, x, y)
        self._x, self._y = data[x].to_numpy(float), data[y].to_numpy(float)
        self.canvas.enableAutoRange()

    def locate(self, point: QPointF) -> int | None:
        width, height = self.canvas.getViewBox().viewPixelSize()
        distances = np.hypot((self._x - point.x()) / width, (self._y - point.y()) / height)
        nearest = int(np.nan_to_num(distances, nan=np.inf).argmin())
        return nearest if distances[nearest] < _NEAR else None


class Curve(_XYPlot):
    def __init__(
        self, title: str, explanation: str, guide: Literal["diagonal", None] = None
    ) -> None:
        super().__init__(title, explanation, guide)
        self._curve = pg.PlotCurveItem(pen=pg.mkPen(theme.BLUE, width=2), antialias=True)
        self.canvas.addItem(self._curve)

    def draw(self, data: pd.DataFrame, x: str, y: str) -> None:
        self._begin(data, x, y)
        self._curve.setData(self._x, self._y)


class Curves(_XYPlot):
    """One for each column of its data after the first."""

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation, None)
        self._curves = [
            pg.PlotCurveItem(pen=pg.mkPen(ink, width=1), antialias=True) for ink in theme.SERIES
        ]
        for curve in self._curves:
            self.canvas.addItem(curve)

    def draw(self, data: pd.DataFrame, y: str) -> None:
        self.begin(data, data.columns[0], y)
        self._x, *columns = data.to_numpy(float).T
        for curve, values in zip(self._curves, columns, strict=False):
            curve.setData(self._x, values)

    def locate(self, point: QPointF) -> int | None:
        return int(np.abs(self._x - point.x()).argmin())


class Trail(_XYPlot):
    """A few points in order, with Y_low and Y_high as their intervals if the data have them."""

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation, None)
        self._line = pg.PlotCurveItem(pen=pg.mkPen(theme.BLUE, width=2), connect="finite")
        self._bars = pg.PlotCurveItem(pen=pg.mkPen(theme.BLUE), connect="pairs")
        self._points = pg.ScatterPlotItem(pen=None, brush=theme.BLUE, size=8)
        self._chosen = pg.ScatterPlotItem(pen=None, brush=theme.ORANGE, size=14, symbol="d")
        for item in (self._line, self._bars, self._points, self._chosen):
            self.canvas.addItem(item)

    def draw(
        self,
        data: pd.DataFrame,
        x: str,
        y: str,
        chosen: Mask | None = None,
        flag: str = "",
        *,
        joined: bool = True,
        from_zero: bool = True,
    ) -> None:
        self._begin(data, x, y)
        known = np.isfinite(self._y)
        chosen = known & (False if chosen is None else chosen)
        self._line.setData(self._x[known & joined], self._y[known & joined])
        is_dense = joined and len(data) > _MOST_MARKED
        self._points.setData(self._x[known & (not is_dense)], self._y[known & (not is_dense)])
        self._chosen.setData(self._x[chosen], self._y[chosen])
        ends = data.reindex(columns=[f"{y}_low", f"{y}_high"]).to_numpy(float)
        has_ends = np.isfinite(ends).all(axis=1)
        self._bars.setData(self._x[has_ends].repeat(2), ends[has_ends].ravel())
        step = math.ceil(len(data) / 30)
        ticks = [(at, f"{at:,.0f}") for at in self._x[step - 1 :: step]]
        self.canvas.getAxis("bottom").setTicks(None if is_dense else [ticks])
        if from_zero:
            self.canvas.setXRange(0, 1.05 * self._x.max(), padding=0)
        self.legend({f"◆ {flag}": theme.ORANGE} if chosen.any() else {})


class Scatter(_XYPlot):
    """Its data have a column `row`, the number of the run or case."""

    def __init__(
        self, title: str, explanation: str, guide: Literal["diagonal", "zero", None] = None
    ) -> None:
        super().__init__(title, explanation, guide)
        self._bars = pg.PlotCurveItem(pen=pg.mkPen(theme.faded(theme.BLUE, 0.25)), connect="pairs")
        self._usual = pg.ScatterPlotItem(pen=None, brush=theme.faded(theme.BLUE, 0.7), size=6)
        self._flagged = pg.ScatterPlotItem(pen=None, brush=theme.RED, size=8, symbol="d")
        self._ring = pg.ScatterPlotItem(pen=pg.mkPen(theme.ORANGE, width=2.5), brush=None, size=15)
        for item in (self._bars, self._usual, self._flagged, self._ring):
            self.canvas.addItem(item)

    def draw(
        self,
        data: pd.DataFrame,
        x: str,
        y: str,
        flagged: Mask,
        intervals: tuple[Array, Array] | None = None,
        flag: str = "",
    ) -> None:
        """`flag` says in the legend what the flagged points are."""
        self._begin(data, x, y)
        shown = np.isfinite(self._x + self._y)
        shown &= np.arange(len(shown)) % (len(shown) // _MOST_POINTS + 1) == 0
        for item, which in ((self._usual, shown & ~flagged), (self._flagged, shown & flagged)):
            item.setData(self._x[which], self._y[which])
        self._bars.clear()
        if intervals and len(data) <= _MOST_BARS:
            ends = np.column_stack(intervals)
            finite = shown & np.isfinite(ends).all(axis=1)
            self._bars.setData(self._x[finite].repeat(2), ends[finite].ravel())
        self._ring.clear()
        self.legend({f"◆ {flag}": theme.RED} if flag and flagged.any() else {})

    def name_levels(self, levels: tuple[str, ...]) -> None:
        self.canvas.getAxis("bottom").setTicks([list(enumerate(levels))] if levels else None)

    def highlight(self, rows: ArrayLike) -> None:
        if not self.data.empty:
            which = np.isin(self.data["row"] - 1, rows) & np.isfinite(self._x + self._y)
            self._ring.setData(self._x[which], self._y[which])


class Effect(_XYPlot):
    """A curve along a numeric input, or a point for each level of a categorical one."""

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation, "zero")
        self._curve = pg.PlotCurveItem(pen=pg.mkPen(theme.BLUE, width=2), antialias=True)
        self._points = pg.ScatterPlotItem(pen=None, brush=theme.BLUE, size=12)
        for item in (self._curve, self._points):
            self.canvas.addItem(item)

    def draw(self, data: pd.DataFrame, x: str, y: str, levels: list[str]) -> None:
        self._begin(data, x, y)
        shown, hidden = (self._points, self._curve) if levels else (self._curve, self._points)
        shown.setData(self._x, self._y)
        hidden.clear()
        self.canvas.getAxis("bottom").setTicks(
            [list(zip(self._x, levels, strict=True))] if levels else None
        )
        if levels:
            self.data = data.assign(**{x: levels})
            self.canvas.setXRange(self._x.min() - 0.5, self._x.max() + 0.5)


class Named(_XYPlot):
    """Points whose names are the first column of its data. The farthest from 0 are labelled."""

    _LABELS = 8
    _APART = 0.3, 0.05  # two labels, as shares of the width and of the height

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation, "zero")
        self._points = pg.ScatterPlotItem(pen=None, brush=theme.faded(theme.BLUE, 0.7), size=7)
        self._labels = [pg.TextItem() for _ in range(self._LABELS)]
        self.canvas.addItem(self._points)
        for each in self._labels:
            self.canvas.addItem(each, ignoreBounds=True)

    def draw(self, data: pd.DataFrame, x: str, y: str) -> None:
        self._begin(data, x, y)
        self._points.setData(self._x, self._y)
        points = np.column_stack([self._x, self._y])
        places = points / np.ptp(np.vstack([points, [0, 0]]), axis=0).clip(1e-12)
        chosen, middle = list[int](), (self._x.min() + self._x.max()) / 2
        for at in np.argsort(-np.hypot(*places.T))[: 10 * self._LABELS]:
            is_new = data.iloc[at, 0] not in data.iloc[chosen, 0].to_list()
            if is_new and (np.abs(places[chosen] - places[at]) > self._APART).any(axis=1).all():
                chosen.append(at)
        for text, at in zip_longest(self._labels, chosen[: self._LABELS]):
            text.setVisible(at is not None)
            if at is not None:
                name = wording.shortened(str(data.iloc[at, 0]), 32)
                text.setText(name, theme.colour(theme.Role.Text))
                text.setAnchor((1.02 if points[at, 0] > middle else -0.02, 0.5))
                text.setPos(*points[at])


class Band(Curve):
    """A curve whose x lies between the columns `low` and `high`."""

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self._edges = pg.PlotCurveItem(), pg.PlotCurveItem()
        self.canvas.addItem(pg.FillBetweenItem(*self._edges, brush=theme.faded(theme.BLUE, 0.25)))

    def draw(self, data: pd.DataFrame, x: str, y: str) -> None:
        super().draw(data, x, y)
        for edge, end in zip(self._edges, ("low", "high"), strict=True):
            edge.setData(data[end].to_numpy(), self._y)
