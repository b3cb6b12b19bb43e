"""How one input varies: small, in a cell of a grid, or as a plot."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QWidget

from surrolab.core import wording
from surrolab.core.inputs.preview import Density
from surrolab.desktop_app import theme
from surrolab.desktop_app.plots.plot import Plot
from surrolab.desktop_app.widgets.table import Index

_LEAST_SLOTS = 5  # so that one or two levels do not fill the width


def _bar_width(density: Density) -> float:
    return 0.75 * min(len(density.shares) / _LEAST_SLOTS, 1) if density.is_discrete else 1


class DensityCells(QStyledItemDelegate):
    def __init__(self, parent: QWidget, of_row: Callable[[int], Density | None]) -> None:
        super().__init__(parent)
        self._of_row = of_row

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        super().paint(painter, option, index)
        if density := self._of_row(index.row()):
            box = QRectF(option.rect).adjusted(6, 4, -6, -3)
            slot, width = box.width() / len(density.shares), _bar_width(density)
            for at, height in enumerate(density.shares / density.shares.max() * box.height()):
                left = box.left() + (at + (1 - width) / 2) * slot
                bar = QRectF(left, box.bottom() - height, width * slot, height)
                painter.fillRect(bar, theme.faded(theme.BLUE, 0.8))


class DensityPlot(Plot):
    def __init__(self) -> None:
        super().__init__(
            "Density", "In a sample that obeys all the rules, once they can be obeyed."
        )
        self._bars = pg.BarGraphItem(x=[], height=[], width=1, pen=pg.mkPen(None), brush=theme.BLUE)
        self.canvas.addItem(self._bars)
        self.canvas.hideAxis("left")
        self.canvas.hideButtons()
        self.canvas.setMouseEnabled(False, False)

    def draw(self, name: str, density: Density) -> None:
        self.begin(pd.DataFrame({"values": density.labels, "share": density.shares}), name, "")
        count = len(density.shares)
        self._bars.setOpts(x=np.arange(count), height=density.shares, width=_bar_width(density))
        outside = 0 if density.is_discrete else 0.5
        ticks = list(zip((-outside, count - 1 + outside), density.ends, strict=True))
        if density.is_discrete and count <= _LEAST_SLOTS:
            ticks = list(enumerate(density.labels))
        self.canvas.getAxis("bottom").setTicks([[(at, wording.shortened(t, 9)) for at, t in ticks]])
        self.canvas.setXRange(-0.5, count - 0.5, padding=0.12)
        self.canvas.setYRange(0, 1.05 * density.shares.max(), padding=0)

    def locate(self, point: QPointF) -> int | None:
        return at if 0 <= (at := round(point.x())) < len(self.data) else None
