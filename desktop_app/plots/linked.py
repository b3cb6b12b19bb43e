"""What the plots of a table's columns share. Dragging in one selects runs in all of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QTransform

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.runs import columns
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.easel import Easel
from surrolab.desktop_app.plots.plot import Plot

Align = Qt.AlignmentFlag
LINE = 18  # pixels for a line of text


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
        self._title, self._lit = title, "selected"
        self._axes: list[Axis] = []
        self._band: QRectF | None = None
        self._easel = Easel(self.canvas, self._paint_all)
        for side in ("left", "bottom"):
            self.canvas.hideAxis(side)
        self.canvas.hideButtons()
        self.canvas.setMouseEnabled(False, False)
        self.canvas.getViewBox().mouseDragEvent = self._drag

    def name_the_lit(self, meaning: str, title: str) -> None:
        """If they are not the runs that the user has selected."""
        self._lit, self._title = meaning, title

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
        self.legend({f"■ {self._lit}": theme.ORANGE} if len(selected) else {})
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


def across(box: QRectF, point: QPointF) -> float:
    return (point.x() - box.left()) / box.width()


def up(box: QRectF, point: QPointF) -> float:
    return (box.bottom() - point.y()) / box.height()


def nearest(distances: Array) -> int | None:
    at = int(np.nan_to_num(distances, nan=np.inf).argmin())
    return at if distances[at] < 8 else None
