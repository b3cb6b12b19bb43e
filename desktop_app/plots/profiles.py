"""A small plot for each input, on one scale. Dragging in one sets that input."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPen, QPolygonF, QTransform

from surrolab.core import wording
from surrolab.core.analysis.exploring import Curve
from surrolab.core.arrays import Array
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.easel import Easel
from surrolab.desktop_app.plots.plot import Plot

Align = Qt.AlignmentFlag
_LINE, _MARGIN, _LEAST_HEIGHT = 17, 52, 104  # pixels


class Track(NamedTuple):
    """One input."""

    name: str
    levels: tuple[str, ...]

    def text(self, value: float) -> str:
        return self.levels[round(value)] if self.levels else wording.number(value)


class Profiles(Plot):
    moved = Signal(int, float)  # an input, and its new value

    def __init__(self) -> None:
        super().__init__("", "Drag in a plot to move its input; or use the arrow keys.")
        self._curves: Mapping[int, Curve] = {}
        self._active = 0  # the plot that the keys act on
        self._easel = Easel(self.canvas, self._paint)
        for side in ("left", "bottom"):
            self.canvas.hideAxis(side)
        self.canvas.hideButtons()
        self.canvas.setMouseEnabled(False, False)
        self.canvas.getViewBox().mouseDragEvent = self._drag
        self.view.wheelEvent = lambda event: event.ignore()  # for the scroll area
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def draw(
        self,
        tracks: Sequence[Track],
        curves: Mapping[int, Curve],
        point: Array,
        scale: tuple[float, float],
    ) -> None:
        self._tracks, self._curves, self._point, self._scale = tracks, curves, point, scale
        self._across = min(max(math.ceil(math.sqrt(len(curves) * 1.2)), 2), 5)
        self._down = math.ceil(len(curves) / self._across)
        self.view.setMinimumHeight(self._down * _LEAST_HEIGHT)
        names = np.repeat(
            [tracks[at].name for at in curves], [len(e.values) for e in curves.values()]
        )
        columns = dict(zip(Curve._fields, np.hstack(list(curves.values())), strict=True))
        self.data = pd.DataFrame({"input": names} | columns)
        self.view.setBackground(theme.colour(theme.Role.Base))
        self._easel.update()

    def boxes(self) -> dict[int, QRectF]:
        area = self.canvas.getViewBox().sceneBoundingRect().adjusted(_MARGIN, 0, 0, 0)
        width, height = area.width() / self._across, area.height() / max(self._down, 2)
        cells = (divmod(at, self._across) for at in range(len(self._curves)))
        whole = (
            QRectF(area.left() + j * width, area.top() + i * height, width, height)
            for i, j in cells
        )
        inner = (box.adjusted(6, _LINE + 3, -6, -_LINE) for box in whole)
        return dict(zip(self._curves, inner, strict=True))

    def _ends(self, at: int) -> tuple[float, float]:
        values, margin = self._curves[at].values, 0.5 * bool(self._tracks[at].levels)
        return values[0] - margin, values[-1] + margin

    def _paint(self, painter: QPainter, _: QTransform) -> None:
        quiet, ink = theme.colour(theme.Role.PlaceholderText), theme.colour(theme.Role.Text)
        for place, (at, box) in enumerate(self.boxes().items() if self._curves else ()):
            track, values = self._tracks[at], self._curves[at].values
            is_active = self.hasFocus() and place == self._active
            painter.setPen(theme.colour(theme.Role.Highlight if is_active else theme.Role.Mid))
            painter.drawRect(box)
            self._paint_curve(painter, at, box)
            above, below = (
                QRectF(box.left(), y, box.width(), _LINE) for y in (box.top() - _LINE, box.bottom())
            )
            now = f" = {track.text(self._point[at])}"
            room = int(box.width()) - painter.fontMetrics().horizontalAdvance(now)
            painter.setPen(ink)
            name = painter.fontMetrics().elidedText(track.name, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(above, Align.AlignCenter, name + now)
            painter.setPen(quiet)
            for value, side in ((values[0], Align.AlignLeft), (values[-1], Align.AlignRight)):
                painter.drawText(below, side, wording.shortened(track.text(value), 9))
            if place % self._across == 0:
                beside = QRectF(box.left() - _MARGIN - 4, box.top(), _MARGIN, box.height())
                for value, end in zip(
                    self._scale, (Align.AlignBottom, Align.AlignTop), strict=True
                ):
                    painter.drawText(beside, Align.AlignRight | end, wording.number(value))

    def _paint_curve(self, painter: QPainter, at: int, box: QRectF) -> None:
        values, *lines = self._curves[at]
        xs = np.interp(values, self._ends(at), (box.left(), box.right())).tolist()
        mean, low, high = (
            np.interp(each, self._scale, (box.bottom(), box.top())).tolist() for each in lines
        )
        band, pen = theme.faded(theme.BLUE, 0.2), QPen(theme.faded(theme.BLUE, 1), 2)
        allowed = np.flatnonzero(np.isfinite(lines[0]))
        parts = np.split(allowed, np.flatnonzero(np.diff(allowed) > 1) + 1)
        if self._tracks[at].levels:
            half = 0.3 * box.width() / len(values)
            for k in allowed.tolist():
                painter.fillRect(QRectF(xs[k] - half, high[k], 2 * half, low[k] - high[k]), band)
                painter.setPen(pen)
                painter.drawLine(QLineF(xs[k] - half, mean[k], xs[k] + half, mean[k]))
        for part in (each.tolist() for each in parts if not self._tracks[at].levels):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(band)
            around = [QPointF(xs[k], low[k]) for k in part] + [
                QPointF(xs[k], high[k]) for k in part[::-1]
            ]
            painter.drawPolygon(QPolygonF(around))
            painter.setPen(pen)
            painter.drawPolyline(QPolygonF([QPointF(xs[k], mean[k]) for k in part]))
        x = float(np.interp(self._point[at], self._ends(at), (box.left(), box.right())))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(theme.faded(theme.ORANGE, 1), 1.5))
        painter.drawLine(QLineF(x, box.top(), x, box.bottom()))

    def _under(self, position: QPointF) -> int | None:
        boxes = self.boxes().items() if self._curves else ()
        return next((at for at, box in boxes if box.adjusted(-6, 0, 6, 0).contains(position)), None)

    def _value(self, at: int, position: QPointF) -> float:
        box = self.boxes()[at]
        return float(np.interp(position.x(), (box.left(), box.right()), self._ends(at)))

    def _move(self, start: QPointF, now: QPointF) -> None:
        if (at := self._under(start)) is not None:
            self._active = list(self._curves).index(at)
            self.moved.emit(at, self._value(at, now))

    def _drag(self, event: Any) -> None:
        event.accept()
        self._move(event.buttonDownScenePos(), event.scenePos())

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._move(event.scenePos(), event.scenePos())
        else:
            super()._click(event)

    def _at(self, position: QPointF) -> int | None:
        if (at := self._under(position)) is None:
            return None
        before = sum(len(self._curves[each].values) for each in self._curves if each < at)
        return before + int(np.abs(self._curves[at].values - self._value(at, position)).argmin())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and down choose a plot, and left and right move its input."""
        keys: dict[Any, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        moves: dict[Any, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        if not self._curves or event.key() not in keys | moves:
            super().keyPressEvent(event)
            return
        self._active = (self._active + keys.get(event.key(), 0)) % len(self._curves)
        at, curve = list(self._curves.items())[self._active]
        if step := moves.get(event.key()):
            now = int(np.abs(curve.values - self._point[at]).argmin())
            self.moved.emit(at, curve.values[min(max(now + step, 0), len(curve.values) - 1)])
        self._easel.update()
