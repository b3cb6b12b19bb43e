"""An output over two inputs, in colours and contours, with the runs on it."""

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.plot import Plot
from surrolab.desktop_app.plots.profiles import Track

_CONTOURS = 7
_MOST_RUNS = 2000


class Contours(Plot):
    def __init__(self) -> None:
        super().__init__("", "The other inputs stay at the current point. Click to move it.")
        self._colours = pg.ImageItem(axisOrder="col-major")
        self._bar = pg.ColorBarItem(colorMap="viridis", interactive=False, width=12)
        self._bar.setImageItem(self._colours, insert_in=self.canvas)
        self._lines = [pg.IsocurveItem(pen=pg.mkPen(255, 255, 255, 140)) for _ in range(_CONTOURS)]
        self._runs = pg.ScatterPlotItem(pen=pg.mkPen("k"), brush="w", size=5)
        self._point = pg.ScatterPlotItem(pen=pg.mkPen("k"), brush=theme.ORANGE, size=15, symbol="d")
        for each in self._lines:
            each.setParentItem(self._colours)
        for each in (self._colours, self._runs, self._point):
            self.canvas.addItem(each)
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()

    def draw(
        self,
        tracks: list[Track],
        steps: list[Array],
        z: Array,
        name: str,
        runs: Array,
        point: Array,
    ) -> None:
        """`runs` and `point` have the two inputs as their columns."""
        self._steps, grid = steps, np.meshgrid(*steps, indexing="ij")
        columns = {track.name: each.ravel() for track, each in zip(tracks, grid, strict=True)}
        self.begin(pd.DataFrame(columns | {name: z.ravel()}), tracks[0].name, tracks[1].name)
        self.title.setText(name)
        known = z[np.isfinite(z)]
        low, high = (known.min(), known.max()) if len(known) else (0, 0)
        self._colours.setImage(z, levels=(low, high + (low == high)))
        self._bar.setLevels((low, high + (low == high)))
        self._bar.axis.setTextPen(theme.colour(theme.Role.PlaceholderText))
        # One cell for each step, so that levels and uneven values get the same room.
        self._colours.setRect(QRectF(-0.5, -0.5, *z.shape))
        is_smooth = len(known) == z.size and not any(each.levels for each in tracks)
        for line, level in zip(
            self._lines, np.linspace(low, high, _CONTOURS + 2)[1:], strict=False
        ):
            line.setData(z if is_smooth else None, level)
        for item, x in ((self._runs, runs[:_MOST_RUNS]), (self._point, point[None])):
            places = (
                np.interp(v, e, np.arange(len(e)), np.nan, np.nan)
                for v, e in zip(x.T, steps, strict=True)
            )
            item.setData(*places)
        for side, track, values in zip(("bottom", "left"), tracks, steps, strict=True):
            every = 1 if len(values) < 15 else (len(values) - 1) // 4
            ticks = [(at, wording.shortened(track.text(e), 12)) for at, e in enumerate(values)]
            self.canvas.getAxis(side).setTicks([ticks[::every]])
        self.canvas.setRange(QRectF(-0.5, -0.5, *z.shape), padding=0)
        self.legend({"● runs": theme.GREY, "◆ the current point": theme.ORANGE})

    def locate(self, point: QPointF) -> int | None:
        i, j, (across, up) = round(point.x()), round(point.y()), map(len, self._steps)
        return i * up + j if 0 <= i < across and 0 <= j < up else None
