"""Three views of a table's columns. Dragging in one selects runs in all of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPen, QTransform

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.runs import columns
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.easel import Easel
from surrolab.desktop_app.plots.plot import Plot

Align = Qt.AlignmentFlag
_BINS = 20
_TEXT = 18  # pixels for a line of it


@dataclass(frozen=True)
class Axis:
    """A column, laid along 0 to 1."""

    name: str
    column: pd.Series
    levels: tuple[str, ...]
    low: float
    high: float

    @classmethod
    def of(cls, name: str, column: pd.Series) -> "Axis":
        if columns.is_categorical(column):
            levels = columns.as_codes(column.head(50_000))[1][: columns.MOST_LEVELS]
            return cls(name, column, levels, -0.5, len(levels) - 0.5)
        values = columns.numbers_or_nan(column)
        finite = np.isfinite(values)
        known = values if finite.all() else values[finite]
        low, high = (known.min(), known.max()) if len(known) else (0, 1)
        return cls(name, column, (), *((low, high) if low < high else (low - 1, high + 1)))

    def places(self, rows: Any = slice(None)) -> Array:
        """NaN where there is nothing to draw."""
        cells = self.column.iloc[rows]
        if self.levels:
            codes, levels = columns.as_codes(cells)
            known = [self.levels.index(each) if each in self.levels else np.nan for each in levels]
            values = np.array([*known, np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]
        else:
            values = columns.numbers_or_nan(cells)
        return np.where(np.isfinite(values), (values - self.low) / (self.high - self.low), np.nan)

    def within(self, one: float, other: float) -> Mask:
        places = self.places()
        return (min(one, other) <= places) & (places <= max(one, other))

    @cached_property
    def ends(self) -> tuple[str, str]:
        return (
            (self.levels[0], self.levels[-1])
            if self.levels
            else (wording.number(self.low), wording.number(self.high))
        )


class LinkedPlot(Plot):
    """It works in pixels. Of a long table it draws an even sample, and selects among all runs."""

    selected = Signal(object)  # the positions of the runs
    most_columns: ClassVar[int]
    most_runs: ClassVar[int]

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self._title = title
        self._axes: list[Axis] = []
        self._band: QRectF | None = None
        self._easel = Easel(self.canvas, self._paint_all)
        for side in ("left", "bottom"):
            self.canvas.hideAxis(side)
        self.canvas.hideButtons()
        self.canvas.setMouseEnabled(False, False)
        self.canvas.getViewBox().mouseDragEvent = self._drag

    def draw(self, axes: Sequence[Axis], included: Mask, selected: Integers) -> None:
        self._axes, self._included = list(axes), included
        is_lit = np.zeros(len(included), dtype=bool)
        is_lit[selected] = True
        runs = np.flatnonzero(included)
        step = math.ceil(max(len(runs), 1) / self.most_runs)
        # A few selected runs must show, even where the sample would pass over them.
        few = selected[included[selected]] if len(selected) < step * 20 else runs[:0]
        self._rows = np.union1d(runs[::step], few[: self.most_runs])
        self._is_lit = is_lit[self._rows]
        self._places = [axis.places(self._rows) for axis in axes]
        sample = f", of 1 run in {step:,}" if step > 1 else ""
        self.title.setText(self._title + sample)
        self.begin(self._table(), "", "")
        self.legend({"■ selected": theme.ORANGE} if len(selected) else {})
        self._easel.update()

    def _table(self) -> pd.DataFrame:
        cells = {axis.name: axis.column.to_numpy()[self._rows] for axis in self._axes}
        return pd.DataFrame({"row": self._rows + 1} | cells)

    @property
    def _area(self) -> QRectF:
        return self.canvas.getViewBox().sceneBoundingRect()

    def _layers(self) -> Iterator[tuple[Mask, str]]:
        yield ~self._is_lit, theme.GREY if self._is_lit.any() else theme.BLUE
        yield self._is_lit, theme.ORANGE

    def _paint_all(self, painter: QPainter, _to_pixels: QTransform) -> None:
        if self._axes:
            self._paint(painter)
        if self._band:
            painter.fillRect(self._band, theme.faded(theme.ORANGE, 0.25))

    def _write(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        align: Align = Align.AlignCenter,
        *,
        quiet: bool = False,
    ) -> None:
        painter.setPen(theme.colour(theme.Role.PlaceholderText if quiet else theme.Role.Text))
        shown = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideMiddle, int(box.width())
        )
        painter.drawText(box, align | Align.AlignVCenter, shown)

    def _write_ends(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        half = box.width() / 2
        self._write(
            painter, box.adjusted(0, 0, -half, 0), axis.ends[0], Align.AlignLeft, quiet=True
        )
        self._write(
            painter, box.adjusted(half, 0, 0, 0), axis.ends[1], Align.AlignRight, quiet=True
        )

    def _drag(self, event: Any) -> None:
        event.accept()
        start, end = event.buttonDownScenePos(), event.scenePos()
        self._band = None if event.isFinish() else QRectF(start, end).normalized()
        self._easel.update()
        if event.isFinish() and self._axes:
            self.selected.emit(np.flatnonzero(self._brushed(start, end) & self._included))

    def _click(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            super()._click(event)
        else:
            at = self._at(event.scenePos())
            self.selected.emit(self._rows[:0] if at is None else self._runs_of(at))

    def _runs_of(self, mark: int) -> Integers:
        return self._rows[[mark]]

    def _at(self, position: QPointF) -> int | None:
        return self.locate(position) if self._axes and len(self._rows) else None

    def _paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def _brushed(self, start: QPointF, end: QPointF) -> Mask:
        raise NotImplementedError


def _across(box: QRectF, point: QPointF) -> float:
    return (point.x() - box.left()) / box.width()


def _up(box: QRectF, point: QPointF) -> float:
    return (box.bottom() - point.y()) / box.height()


def _nearest(distances: Array) -> int | None:
    at = int(np.nan_to_num(distances, nan=np.inf).argmin())
    return at if distances[at] < 8 else None


class Histograms(LinkedPlot):
    most_columns, most_runs = 20, 20_000

    def __init__(self) -> None:
        super().__init__("Histograms", "Click a bar, or drag across several, to select their runs.")

    def boxes(self) -> list[QRectF]:
        across = math.ceil(math.sqrt(len(self._axes)))
        area, down = self._area, max(math.ceil(len(self._axes) / across), 2)
        width, height = area.width() / across, area.height() / down
        cells = (divmod(at, across) for at in range(len(self._axes)))
        whole = (
            QRectF(area.left() + j * width, area.top() + i * height, width, height)
            for i, j in cells
        )
        return [box.adjusted(10, _TEXT + 4, -10, -_TEXT - 4) for box in whole]

    def _table(self) -> pd.DataFrame:
        rows = []
        for axis, places in zip(self._axes, self._places, strict=True):
            bins = len(axis.levels) or _BINS
            counts, lit = (
                np.histogram(each, bins, (0, 1))[0] for each in (places, places[self._is_lit])
            )
            edges = [wording.number(edge) for edge in np.linspace(axis.low, axis.high, bins + 1)]
            names = axis.levels or [f"{low} to {high}" for low, high in pairwise(edges)]
            rows += [(axis.name, *cells) for cells in zip(names, counts, lit, strict=True)]
        self._first = np.cumsum([0, *(len(axis.levels) or _BINS for axis in self._axes)])
        return pd.DataFrame(rows, columns=["column", "values", "runs", "selected"])

    def _paint(self, painter: QPainter) -> None:
        counts = self.data[["runs", "selected"]].to_numpy()
        for at, (axis, box) in enumerate(zip(self._axes, self.boxes(), strict=True)):
            bars = counts[self._first[at] : self._first[at + 1]]
            width, unit = box.width() / len(bars), box.height() / max(bars.max(), 1)
            for heights, (_, ink) in zip(bars.T * unit, self._layers(), strict=True):
                for position, height in enumerate(heights):
                    bar = QRectF(box.left() + position * width, box.bottom(), 0.9 * width, -height)
                    painter.fillRect(bar.normalized(), theme.faded(ink, 0.85))
            self._write(
                painter, QRectF(box.left(), box.top() - _TEXT - 2, box.width(), _TEXT), axis.name
            )
            self._write_ends(painter, QRectF(box.left(), box.bottom(), box.width(), _TEXT), axis)

    def _panel(self, point: QPointF) -> tuple[int, QRectF] | None:
        grown = (box.adjusted(-10, -_TEXT, 10, _TEXT) for box in self.boxes())
        return next(
            ((at, self.boxes()[at]) for at, box in enumerate(grown) if box.contains(point)), None
        )

    def locate(self, point: QPointF) -> int | None:
        if not (panel := self._panel(point)) or not panel[1].contains(point):
            return None
        first, after = self._first[panel[0] : panel[0] + 2]
        return int(min(first + _across(panel[1], point) * (after - first), after - 1))

    def _runs_of(self, mark: int) -> Integers:
        at = int(np.searchsorted(self._first, mark, side="right")) - 1
        position, bins = mark - self._first[at], self._first[at + 1] - self._first[at]
        in_bar = np.minimum(self._axes[at].places() * bins // 1, bins - 1) == position
        return np.flatnonzero(in_bar & self._included)

    def _brushed(self, start: QPointF, end: QPointF) -> Mask:
        if not (panel := self._panel(start)):
            return ~self._included
        return self._axes[panel[0]].within(_across(panel[1], start), _across(panel[1], end))


class ScatterMatrix(LinkedPlot):
    most_columns, most_runs = 6, 700

    def __init__(self) -> None:
        super().__init__("Scatter matrix", "Drag a rectangle to select the runs in it.")

    def box(self, row: int, column: int) -> QRectF:
        area, count = self._area, len(self._axes)
        width, height = area.width() / count, area.height() / count
        cell = QRectF(area.left() + column * width, area.top() + row * height, width, height)
        return cell.adjusted(7, 7, -7, -7)

    def _pixels(self, row: int, column: int) -> tuple[Array, Array]:
        box = self.box(row, column)
        return box.left() + self._places[column] * box.width(), box.bottom() - self._places[
            row
        ] * box.height()

    def _paint(self, painter: QPainter) -> None:
        for row, axis in enumerate(self._axes):
            box = self.box(row, row)
            self._write(painter, box, axis.name)
            self._write_ends(painter, box.adjusted(0, box.height() - _TEXT, 0, 0), axis)
            for column in range(row):
                painter.setPen(theme.colour(theme.Role.Mid))
                painter.drawRect(self.box(row, column).adjusted(-4, -4, 4, 4))
                x, y = self._pixels(row, column)
                for which, ink in self._layers():
                    if (shown := which & np.isfinite(x + y)).any():
                        painter.setPen(QPen(theme.faded(ink, 0.75), 3.5, c=Qt.PenCapStyle.RoundCap))
                        painter.drawPointsNp(x[shown], y[shown])  # type: ignore[arg-type]

    def _panel(self, point: QPointF) -> tuple[int, int] | None:
        count = len(self._axes)
        row, column = (
            int((1 - _up(self._area, point)) * count),
            int(_across(self._area, point) * count),
        )
        return (row, column) if 0 <= column < row < count else None

    def locate(self, point: QPointF) -> int | None:
        if not (panel := self._panel(point)):
            return None
        x, y = self._pixels(*panel)
        return _nearest(np.hypot(x - point.x(), y - point.y()))

    def _brushed(self, start: QPointF, end: QPointF) -> Mask:
        if not (panel := self._panel(start)):
            return ~self._included
        box, (y, x) = self.box(*panel), (self._axes[at] for at in panel)
        return x.within(_across(box, start), _across(box, end)) & y.within(
            _up(box, start), _up(box, end)
        )


class ParallelCoordinates(LinkedPlot):
    most_columns, most_runs = 12, 400

    def __init__(self) -> None:
        super().__init__(
            "Parallel coordinates", "A line for each run. Drag along an axis to select."
        )

    def box(self, at: int) -> QRectF:
        area = self._area.adjusted(30, 3 * _TEXT + 4, -30, -_TEXT - 4)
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
            line = QRectF(box.left() + 2, box.top() - _TEXT, box.width() - 4, _TEXT)
            # On two lines in turn, each name has twice the room.
            name = line.adjusted(-box.width() / 2, 0, box.width() / 2, 0)
            name.translate(0, -_TEXT * (1 + at % 2))
            overflow = max(self._area.left() - name.left(), name.right() - self._area.right(), 0)
            self._write(painter, name.adjusted(overflow, 0, -overflow, 0), axis.name)
            self._write(painter, line, axis.ends[1], quiet=True)
            self._write(painter, line.translated(0, box.height() + _TEXT), axis.ends[0], quiet=True)

    def _axis_at(self, point: QPointF) -> int:
        return int(np.clip(_across(self.box(0), point), 0, len(self._axes) - 1))

    def locate(self, point: QPointF) -> int | None:
        box = self.box(at := self._axis_at(point))
        heights = (self._places[at] - _up(box, point)) * box.height()
        return _nearest(np.hypot(heights, point.x() - box.center().x()))

    def _brushed(self, start: QPointF, end: QPointF) -> Mask:
        box = self.box(at := self._axis_at(start))
        return self._axes[at].within(_up(box, start), _up(box, end))
