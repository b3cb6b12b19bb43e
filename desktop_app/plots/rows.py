"""Plots with a named row for each input or output: bars, and points with intervals."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from surrolab.core.arrays import Array
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.plot import Plot

_LEAST_ROWS = 10  # fewer keep this spacing, rather than swell to fill the plot


class _RowPlot(Plot):
    """The first column of its data names the rows."""

    x_side = "top"  # where it is in sight when the rows scroll

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self.canvas.showGrid(x=True, alpha=0.5)
        self.canvas.getAxis("top").setStyle(maxTickLevel=0)
        self.canvas.getAxis("top").setZValue(-1000)
        self._whiskers = pg.PlotCurveItem(connect="pairs")
        self._whiskers.setZValue(1)
        self.canvas.addItem(self._whiskers)

    def _begin(self, data: pd.DataFrame, x: str, height: int, lines: int = 1) -> None:
        self.begin(data, x, "")
        self.name_rows(data.iloc[:, 0].to_list(), height)
        self.canvas.setYRange(-0.6, max(len(data), _LEAST_ROWS / lines) - 0.4, padding=0)

    def _draw_intervals(self, places: Array, low: Array, high: Array, pen: object) -> None:
        known = np.isfinite(low + high)
        ends = np.column_stack([low, high])[known].ravel()
        self._whiskers.setData(ends, places[known].repeat(2), pen=pen)

    def locate(self, point: QPointF) -> int | None:
        at = round(point.y())
        return at if 0 <= at < len(self.data) else None


class Bars(_RowPlot):
    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self._bars: list[pg.BarGraphItem] = []

    def draw(
        self,
        data: pd.DataFrame,
        series: Sequence[str],
        x: str,
        colours: Sequence[str] = (),
        key: dict[str, str] | None = None,
        whole: float = 1e-3,
        least: float = -0.05,
    ) -> None:
        """A bar for each of the columns `series`, with NAME_low and NAME_high as its interval.

        `colours`, if given, has one for each row, and `key` says what they mean. The axis
        reaches at least to `whole`, and a bar no lower than `least`.
        """
        self._begin(data, x, 10 + 6 * len(series), max(len(series) - 1, 1))
        for old in self._bars:
            self.canvas.removeItem(old)
        thickness = 0.72 / len(series)
        offsets = (np.arange(len(series)) - (len(series) - 1) / 2) * thickness
        places = np.arange(len(data), dtype=float) + offsets[:, None]
        values = np.nan_to_num(data[list(series)].to_numpy(float).T).clip(least)
        inks = list(islice(cycle(theme.SERIES), len(series)))
        self._bars = [
            pg.BarGraphItem(x0=0, y=y, width=value, height=thickness, pen=pg.mkPen(None), brush=ink)
            for y, value, ink in zip(places, values, inks, strict=False)
        ]
        for bars in self._bars:
            bars.setOpts(brushes=list(colours) or None)
            self.canvas.addItem(bars)
        low, high = (
            data.reindex(columns=[name + end for name in series]).to_numpy(float).T.ravel()
            for end in ("_low", "_high")
        )
        self._draw_intervals(places.ravel(), low, high, pg.mkPen(theme.colour(theme.Role.Text)))
        longest = np.nanmax([*values.ravel(), *high, whole])
        self.canvas.setXRange(
            1.03 * max(np.nanmin([*values.ravel(), *low, 0]), least), 1.03 * longest, padding=0
        )
        keys = {f"■ {name}": ink for name, ink in zip(series, inks, strict=False)}
        self.legend(
            keys if len(series) > 1 else {f"■ {name}": ink for name, ink in (key or {}).items()}
        )


class Scales(_RowPlot):
    """Positive values on a logarithmic axis, in the columns `value`, and maybe `low` and `high`."""

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self._known = pg.ScatterPlotItem(pen=None, brush=theme.BLUE, size=9)
        self._vague = pg.ScatterPlotItem(pen=pg.mkPen(theme.GREY, width=1.5), brush=None, size=8)
        for item in (self._known, self._vague):
            self.canvas.addItem(item)
        ticks = [
            (power, f"{10.0**power:g}" if power < 4 else f"10{'⁴⁵⁶'[power - 4]}")
            for power in range(-4, 7)
        ]
        self.canvas.getAxis("top").setTicks([ticks])

    def draw(self, data: pd.DataFrame, x: str) -> None:
        self._begin(data, x, 17)
        logs = np.log10(data.reindex(columns=["value", "low", "high"]).to_numpy(float))
        value, low, high = logs.clip(-9, 9, out=logs).T
        places = np.arange(len(data), dtype=float)
        vague = data.reindex(columns=["status"])["status"].eq("not identified").to_numpy()
        self._known.setData(value[~vague], places[~vague])
        self._vague.setData(value[vague], places[vague])
        self._draw_intervals(places, low, high, pg.mkPen(theme.BLUE, width=2))
        self.canvas.setXRange(np.nanmin(logs, initial=-1), np.nanmax(logs, initial=4), padding=0.04)
        self.legend({"○ not identified": theme.GREY} if vague.any() else {})
