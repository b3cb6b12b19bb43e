"""Plots of y against x: runs as points, or a curve."""

from typing import Literal

import numpy as np
import pandas as pd
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt

from surrolab.core.arrays import Array, Mask
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.plot import Plot

_NEAR = 12  # pixels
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
