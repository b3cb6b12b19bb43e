"""Parallel coordinates: a line through the columns for each run."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPen

from surrolab.core.arrays import Mask
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.linked import LINE, LinkedPlot, across, nearest, up


class ParallelCoordinates(LinkedPlot):
    most_columns, most_runs = 12, 400

    def __init__(self) -> None:
        super().__init__(
            "Parallel coordinates", "A line for each run. Drag along an axis to select."
        )

    def box(self, at: int) -> QRectF:
        area = self._area.adjusted(30, 3 * LINE + 4, -30, -LINE - 4)
        width = area.width() / len(self._axes)
        return QRectF(area.left() + at * width, area.top(), width, area.height())

    def _paint(self, painter: QPainter) -> None:
        boxes = [self.box(at) for at in range(len(self._axes))]
        x = np.array([*(box.center().x() for box in boxes), np.nan])  # a gap ends each line
        places = np.column_stack([*self._places, np.full(len(self._rows), np.nan)])
        for which, ink in self._layers():
            y = boxes[0].bottom() - places[which] * boxes[0].height()
            painter.setPen(QPen(theme.faded(ink, 0.7 if ink == theme.ORANGE else 0.3), 0))
            painter.drawPath(pg.arrayToQPath(np.tile(x, len(y)), y.ravel(), connect="finite"))
        for at, (axis, box) in enumerate(zip(self._axes, boxes, strict=True)):
            painter.setPen(theme.colour(theme.Role.PlaceholderText))
            painter.drawLine(
                QPointF(box.center().x(), box.top()), QPointF(box.center().x(), box.bottom())
            )
            line = QRectF(box.left() + 2, box.top() - LINE, box.width() - 4, LINE)
            # On two lines in turn, each name has twice the room.
            name = line.adjusted(-box.width() / 2, 0, box.width() / 2, 0)
            name.translate(0, -LINE * (1 + at % 2))
            overflow = max(self._area.left() - name.left(), name.right() - self._area.right(), 0)
            self._write(painter, name.adjusted(overflow, 0, -overflow, 0), axis.name)
            self._write(painter, line, axis.ends[1], quiet=True)
            self._write(painter, line.translated(0, box.height() + LINE), axis.ends[0], quiet=True)

    def _axis_at(self, point: QPointF) -> int:
        return int(np.clip(across(self.box(0), point), 0, len(self._axes) - 1))

    def locate(self, point: QPointF) -> int | None:
        box = self.box(at := self._axis_at(point))
        heights = (self._places[at] - up(box, point)) * box.height()
        return nearest(np.hypot(heights, point.x() - box.center().x()))

    def _brushed(self, start: QPointF, end: QPointF) -> Mask:
        box = self.box(at := self._axis_at(start))
        return self._axes[at].within(up(box, start), up(box, end))
