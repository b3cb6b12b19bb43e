"""Values over a field: as curves, or as a map."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.runs.raster import Raster, span_of
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.plot import Plot

_MOST_MARKED = 30  # points of a curve


class FieldPlot(Plot):
    """It is picked at one of its places."""

    def __init__(self, explanation: str = "") -> None:
        super().__init__("", explanation)
        self._places = np.empty((0, 1))
        self._raster: Raster | None = None
        self._colours = pg.ImageItem(axisOrder="col-major")
        self._bar = pg.ColorBarItem(colorMap="viridis", interactive=False, width=10)
        self._bar.setImageItem(self._colours, insert_in=self.canvas)
        self._edges = pg.PlotCurveItem(connect="finite"), pg.PlotCurveItem(connect="finite")
        self._band = pg.FillBetweenItem(*self._edges, brush=theme.faded(theme.BLUE, 0.22))
        self._curves = [
            pg.PlotDataItem(
                pen=pg.mkPen(e, width=2),
                symbolBrush=e,
                symbolPen=None,
                symbolSize=6,
                connect="finite",
            )
            for e in theme.SERIES
        ]
        self._mark = pg.ScatterPlotItem(pen=pg.mkPen("k"), brush=theme.ORANGE, size=13, symbol="d")
        for each in (self._colours, self._band, *self._curves, self._mark):
            self.canvas.addItem(each)
        for side in ("left", "bottom"):
            self.canvas.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3)
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()

    def draw(
        self,
        title: str,
        places: Array,
        series: Mapping[str, Array],
        name: str = "",
        *,
        band: tuple[Array, Array] | None = None,
        scale: tuple[float, float] | None = None,
        marked: int | None = None,
    ) -> None:
        """A map shows the first of the series. `name` is that of the values."""
        is_map, first = places.shape[1] == 2, next(iter(series.values()))
        if places is not self._places:
            self._places, self._raster = places, Raster.of(places) if is_map else None
        axes = ["x", "y"] if is_map else ["time or place"]
        ends = dict(zip(("low", "high"), band, strict=True)) if band else {}
        data = dict(zip(axes, places.T, strict=True)) | dict(series) | ends
        self.begin(pd.DataFrame(data), axes[0], "y" if is_map else name)
        self.title.setText(title)
        for each in (self._colours, self._bar):
            each.setVisible(is_map)
        self._bar.setMaximumWidth(70 * is_map)
        self._band.setVisible(bool(band) and not is_map)
        self.canvas.setAspectLocked(
            is_map and 0.2 < np.divide(*np.ptp(places, axis=0) + 1e-300) < 5
        )
        low, high = scale or span_of(*([first] if is_map else [*series.values(), *ends.values()]))
        self._draw_curves({} if is_map else series, band)
        if raster := self._raster:
            area = QRectF(QPointF(*raster.low), QPointF(*raster.high))
            self._colours.setImage(raster.image(first), levels=(low, high))
            self._colours.setRect(area)
            self._bar.setLevels((low, high))
            self._bar.axis.setTextPen(theme.colour(theme.Role.PlaceholderText))
            self.canvas.setRange(area, padding=0)
        else:
            self.canvas.setRange(xRange=(places.min(), places.max()), yRange=(low, high))
        at = [] if marked is None else [marked]
        self._mark.setData(places[at, 0], places[at, 1] if is_map else first[at])

    def _draw_curves(self, series: Mapping[str, Array], band: tuple[Array, Array] | None) -> None:
        order = np.argsort(self._places[:, 0])
        x, inks = self._places[order, 0], {}
        for edge, values in zip(self._edges, band if band and series else (), strict=False):
            edge.setData(x, values[order])
        for at, curve in enumerate(self._curves):
            curve.setVisible(at < len(series))
        for curve, ink, (name, y) in zip(self._curves, theme.SERIES, series.items(), strict=False):
            curve.setData(x, y[order], symbol="o" if len(x) <= _MOST_MARKED else None)
            inks[f"━ {wording.shortened(name, 20)}"] = ink
        self.legend(inks if len(inks) > 1 else {})

    def locate(self, point: QPointF) -> int | None:
        if self._raster:
            return self._raster.cell_at(point.x(), point.y())
        return int(np.abs(self._places[:, 0] - point.x()).argmin())
