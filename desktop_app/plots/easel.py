"""A plot item that is painted by hand, where an item for each mark would take too long to make."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTransform


class Easel(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, canvas: Any, paint: Callable[[QPainter, QTransform], None]) -> None:
        """`paint` works in pixels, and gets the transform that leads there from the axes' units."""
        super().__init__()
        self._paint = paint
        canvas.addItem(self, ignoreBounds=True)

    def boundingRect(self) -> QRectF:
        return QRectF(-1, -1, 2e4, 2e4)

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels = self.sceneTransform()
        painter.setTransform(to_pixels.inverted()[0], combine=True)
        self._paint(painter, to_pixels)
