"""A function of two inputs as an image."""

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from surrolab.core.arrays import Array
from surrolab.desktop_app.plots.plot import Plot


class Surface(Plot):
    def __init__(self, title: str, explanation: str) -> None:
        super().__init__(title, explanation)
        self._picture, self._side = pg.ImageItem(), 0
        self._picture.setColorMap(pg.colormap.get("viridis"))
        self.canvas.addItem(self._picture)
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()
        for side in ("left", "bottom"):
            self.canvas.getAxis(side).setStyle(maxTickLevel=0)

    def draw(self, values: Array, x: str, y: str, limit: float) -> None:
        """A square grid over the unit square, with colours from −`limit` to `limit`."""
        self._side = len(values)
        across, up = (np.indices(values.shape).reshape(2, -1) + 0.5) / self._side
        self.begin(pd.DataFrame({x: across, y: up, "value": values.ravel()}), x, y)
        self._picture.setImage(values, levels=(-limit, limit))
        self._picture.setRect(whole := QRectF(0, 0, 1, 1))
        self.canvas.setRange(whole, padding=0)
        low, high = (self._picture.getColorMap().map(end, "qcolor").name() for end in (0.0, 1.0))
        self.legend({f"■ −{limit:g}": low, f"■ +{limit:g}": high})

    def locate(self, point: QPointF) -> int | None:
        across, up = int(point.x() * self._side), int(point.y() * self._side)
        return across * self._side + up if max(across, up) < self._side else None
