"""Shares as a grid of coloured cells."""

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from surrolab.core.wording import abbreviated
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.easel import Easel
from surrolab.desktop_app.plots.plot import Plot


class HeatMap(Plot):
    x_side = "top"

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self._values, self._whole = np.empty((0, 0)), 1.0
        self._easel = Easel(self.canvas, self._paint)
        self._columns: list[str] = []
        self.canvas.getViewBox().sigResized.connect(self._name_columns)

    def draw(
        self, data: pd.DataFrame, rows: str, columns: str, value: str, whole: float = 1
    ) -> None:
        """The rows are ordered by their mean. The colour is full at `whole`."""
        self._whole = whole or 1
        grid = data.pivot(index=rows, columns=columns, values=value)[data[columns].unique()]
        grid = grid.loc[grid.mean(axis=1).sort_values(ascending=False, kind="stable").index]
        self.begin(grid.stack().rename(value).reset_index(), "", "")
        self.name_rows(grid.index.to_list(), 20)
        self._columns = grid.columns.to_list()
        self._values = np.nan_to_num(grid.to_numpy(float))
        self._easel.update()
        self.canvas.setRange(QRectF(-0.5, -0.5, grid.shape[1], max(len(grid), 8)), padding=0)
        for side in ("left", "top"):
            self.canvas.getAxis(side).setPen(pg.mkPen(None))
        self._name_columns()

    def _paint(self, painter: QPainter, to_pixels: QTransform) -> None:
        painter.setPen(theme.colour(theme.Role.Text))
        for (row, column), value in np.ndenumerate(self._values):
            cell = to_pixels.mapRect(QRectF(column - 0.5, row - 0.5, 1, 1)).adjusted(1, 1, -1, -1)
            # The root keeps a share of a few per cent visible.
            painter.fillRect(
                cell,
                theme.faded(theme.BLUE, 0.04 + 0.86 * min(max(value / self._whole, 0), 1) ** 0.6),
            )
            if value >= 0.01 and cell.width() > 30:
                painter.drawText(
                    cell, Qt.AlignmentFlag.AlignCenter, f"{value:.{1 if value >= 10 else 2}f}"
                )

    def _name_columns(self) -> None:
        width = self.canvas.getViewBox().width() / max(len(self._columns), 1)
        letters = max(int(width / self.fontMetrics().horizontalAdvance("n")), 5)
        axis = self.canvas.getAxis("top")
        axis.setTextPen(theme.colour(theme.Role.Text))
        axis.setStyle(tickLength=0)
        axis.setTicks([[], list(enumerate(abbreviated(self._columns, letters)))])

    def locate(self, point: QPointF) -> int | None:
        (rows, columns), row, column = self._values.shape, round(point.y()), round(point.x())
        return row * columns + column if 0 <= row < rows and 0 <= column < columns else None
