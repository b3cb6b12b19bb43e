"""Each column against each other."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from surrolab.core.arrays import Array, Mask
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.linked import LINE, LinkedPlot, across, nearest, up


class ScatterMatrix(LinkedPlot):
    most_columns, most_runs = 6, 700
    sizes: tuple[float, ...] = 3.5, 3.5  # of the points of each layer

    def __init__(self) -> None:
        super().__init__("Scatter matrix", "Drag a rectangle to select the runs in it.")

    def box(self, row: int, column: int) -> QRectF:
        area, count = self._area, len(self._axes)
        width, height = area.width() / count, area.height() / count
        cell = QRectF(area.left() + column * width, area.top() + row * height, width, height)
        return cell.adjusted(7, 7, -7, -7)

    def _pixels(self, row: int, column: int) -> tuple[Array, Array]:
        box = self.box(row, column)
        x, y = self._places[column], self._places[row]
        return box.left() + x * box.width(), box.bottom() - y * box.height()

    def _paint(self, painter: QPainter) -> None:
        for row, axis in enumerate(self._axes):
            box = self.box(row, row)
            self._write(painter, box, axis.name)
            self._write_ends(painter, box.adjusted(0, box.height() - LINE, 0, 0), axis)
            for column in range(row):
                painter.setPen(theme.colour(theme.Role.Mid))
                painter.drawRect(self.box(row, column).adjusted(-4, -4, 4, 4))
                x, y = self._pixels(row, column)
                for (which, ink), size in zip(self._layers(), self.sizes, strict=True):
                    if (shown := which & np.isfinite(x + y)).any():
                        painter.setPen(
                            QPen(theme.faded(ink, 0.75), size, c=Qt.PenCapStyle.RoundCap)
                        )
                        painter.drawPointsNp(x[shown], y[shown])  # type: ignore[arg-type]

    def _panel(self, point: QPointF) -> tuple[int, int] | None:
        count = len(self._axes)
        row, column = (
            int((1 - up(self._area, point)) * count),
            int(across(self._area, point) * count),
        )
        return (row, column) if 0 <= column < row < count else None

    def locate(self, point: QPointF) -> int | None:
        if not (panel := self._panel(point)):
            return None
        x, y = self._pixels(*panel)
        return nearest(np.hypot(x - point.x(), y - point.y()))

    def _brushed(self, start: QPointF, end: QPointF) -> Mask:
        if not (panel := self._panel(start)):
            return ~self._included
        box, (y, x) = self.box(*panel), (self._axes[at] for at in panel)
        return x.within(across(box, start), across(box, end)) & y.within(
            up(box, start), up(box, end)
        )
