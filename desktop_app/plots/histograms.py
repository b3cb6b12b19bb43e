"""A histogram for each column."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from surrolab.core import wording
from surrolab.core.arrays import Integers, Mask
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.linked import LINE, LinkedPlot, across

_BINS = 20


class Histograms(LinkedPlot):
    most_columns, most_runs = 20, 20_000

    def __init__(self) -> None:
        super().__init__("Histograms", "Click a bar, or drag across several, to select their runs.")

    def boxes(self) -> list[QRectF]:
        per_row = math.ceil(math.sqrt(len(self._axes)))
        area, down = self._area, max(math.ceil(len(self._axes) / per_row), 2)
        width, height = area.width() / per_row, area.height() / down
        cells = (divmod(at, per_row) for at in range(len(self._axes)))
        whole = (
            QRectF(area.left() + j * width, area.top() + i * height, width, height)
            for i, j in cells
        )
        return [box.adjusted(10, LINE + 4, -10, -LINE - 4) for box in whole]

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
                painter, QRectF(box.left(), box.top() - LINE - 2, box.width(), LINE), axis.name
            )
            self._write_ends(painter, QRectF(box.left(), box.bottom(), box.width(), LINE), axis)

    def _panel(self, point: QPointF) -> tuple[int, QRectF] | None:
        grown = (box.adjusted(-10, -LINE, 10, LINE) for box in self.boxes())
        return next(
            ((at, self.boxes()[at]) for at, box in enumerate(grown) if box.contains(point)), None
        )

    def locate(self, point: QPointF) -> int | None:
        if not (panel := self._panel(point)) or not panel[1].contains(point):
            return None
        first, after = self._first[panel[0] : panel[0] + 2]
        return int(min(first + across(panel[1], point) * (after - first), after - 1))

    def _runs_of(self, mark: int) -> Integers:
        at = int(np.searchsorted(self._first, mark, side="right")) - 1
        position, bins = mark - self._first[at], self._first[at + 1] - self._first[at]
        in_bar = np.minimum(self._axes[at].places() * bins // 1, bins - 1) == position
        return np.flatnonzero(in_bar & self._included)

    def _brushed(self, start: QPointF, end: QPointF) -> Mask:
        if not (panel := self._panel(start)):
            return ~self._included
        return self._axes[panel[0]].within(across(panel[1], start), across(panel[1], end))
