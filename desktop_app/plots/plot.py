"""What all plots share: a card with a title, values on hover, and copying and saving."""

import html
from pathlib import Path
from typing import Any

import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QCursor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QToolButton, QToolTip

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.runs.writer import to_csv, write_table
from surrolab.desktop_app import theme
from surrolab.desktop_app.widgets import files
from surrolab.desktop_app.widgets.basics import (
    column,
    label,
    named,
    row,
    scrolling,
    styled,
    tip,
    tool_button,
)

_FORMATS = "PNG image (*.png);;SVG drawing (*.svg);;CSV table (*.csv)"


class Plot(QFrame):
    """`data` holds what is drawn, with a row for each mark."""

    picked = Signal(int)  # the position in `data` of a mark that was clicked
    x_side = "bottom"

    def __init__(self, title: str, explanation: str) -> None:
        super().__init__()
        named(styled(self, "card"), title).setAccessibleDescription(explanation)
        self.data = pd.DataFrame()
        self.title = label(title, "caption")
        self.title.setToolTip(tip(explanation))
        self.title.setMinimumWidth(1)

        self.view = pg.PlotWidget(enableMenu=False)
        self.view.setAntialiasing(True)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas = self.view.getPlotItem()
        self.canvas.layout.setContentsMargins(2, 4, 12, 2)
        for side in ("left", "top", "bottom"):  # once an axis has a label, this would rescale it
            self.canvas.getAxis(side).enableAutoSIPrefix(False)
        self.canvas.titleLabel.updateMin = lambda: None  # or a long legend widens the plot
        self.canvas.hideAxis("bottom")
        self.canvas.showAxis(self.x_side)
        self.view.scene().sigMouseMoved.connect(self._hover)
        self.view.scene().sigMouseClicked.connect(self._click)

        self.menu = QMenu(self)
        self.menu.addAction("Copy image", lambda: QApplication.clipboard().setImage(self._image()))
        self.menu.addAction("Copy data", self._copy_data)
        self.menu.addAction("Save as PNG, SVG or CSV…", self._ask_to_save)
        more = tool_button("⋯", "Copy or save this plot")
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setMenu(self.menu)
        self.header = row(self.title, None, more)
        self.setLayout(column(self.header, scrolling(self.view), margin=8, spacing=0))

    def begin(self, data: pd.DataFrame, x: str, y: str) -> None:
        """Take new data, name the axes, and follow the theme."""
        self.data = data
        ink = theme.colour(theme.Role.PlaceholderText)
        self.view.setBackground(theme.colour(theme.Role.Base))
        for side, name in ((self.x_side, x), ("left", y)):
            axis = self.canvas.getAxis(side)
            axis.setPen(theme.colour(theme.Role.Mid))
            axis.setTextPen(ink)
            axis.setLabel(
                html.escape(wording.shortened(name, 32 if side == "left" else 48)), color=ink.name()
            )
            axis.showLabel(bool(name))

    def legend(self, entries: dict[str, str]) -> None:
        """Marks with their meaning, and their colours: above the data, so as to hide none."""
        keys = (
            f"<span style='color: {colour}'>{entry[0]}</span>{html.escape(entry[1:])}"
            for entry, colour in entries.items()
        )
        ink = theme.colour(theme.Role.PlaceholderText).name()
        text = " &nbsp;&nbsp; ".join(keys) or None
        self.canvas.setTitle(text, color=ink, size=f"{self.font().pointSize()}pt", justify="right")
        if text:
            self.canvas.layout.setRowFixedHeight(0, self.fontMetrics().height() + 6)

    def locate(self, point: QPointF) -> int | None:
        """The row of `data` whose mark is at a point, given in the units of the axes."""
        raise NotImplementedError

    def _at(self, position: QPointF) -> int | None:
        box = self.canvas.getViewBox()
        if self.data.empty or not box.sceneBoundingRect().contains(position):
            return None
        return self.locate(box.mapSceneToView(position))

    def _hover(self, position: QPointF) -> None:
        if (at := self._at(position)) is None:
            QToolTip.hideText()
            return
        cells = self.data.iloc[[at]].to_dict("records")[0].items()
        lines = [f"{name}: {wording.number(v) if isinstance(v, float) else v}" for name, v in cells]
        QToolTip.showText(QCursor.pos() + QPoint(4, 4), tip("\n".join(lines)), self)

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.menu.popup(QCursor.pos())
        elif (at := self._at(event.scenePos())) is not None:
            self.picked.emit(at)

    def _copy_data(self) -> None:
        QApplication.clipboard().setText(to_csv(self.data, "\t"))

    def _ask_to_save(self) -> None:
        if path := files.ask_to_save(self, "Save the plot", "plot.png", _FORMATS):
            self.save(path)

    def save(self, path: Path) -> None:
        if path.suffix.lower() == ".csv":
            write_table(self.data, path)
        elif not (
            self._save_svg(path) if path.suffix.lower() == ".svg" else self._image().save(str(path))
        ):
            raise InputError(f"Cannot write {path}.")

    def _image(self) -> QImage:
        image = QImage(self.view.size() * 2, QImage.Format.Format_RGB32)
        self._paint_on(image)
        return image

    def _save_svg(self, path: Path) -> bool:
        drawing = QSvgGenerator()  # pyqtgraph's own exporter crashes on current Qt
        drawing.setFileName(str(path))
        drawing.setSize(self.view.size())
        drawing.setViewBox(self.view.rect())
        drawing.setResolution(self.logicalDpiX())
        drawing.setTitle(self.title.text())
        return self._paint_on(drawing)

    def _paint_on(self, device: QImage | QSvgGenerator) -> bool:
        painter = QPainter()
        if not painter.begin(device):
            return False
        items = [item for item in self.view.scene().items() if hasattr(item, "setExportMode")]
        for item in items:
            item.setExportMode(True, {"antialias": True})
        whole = QRectF(0, 0, device.width(), device.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(whole, theme.colour(theme.Role.Base))
        self.view.scene().render(painter, whole, QRectF(self.view.rect()))
        for item in items:
            item.setExportMode(False)
        return painter.end()

    def name_rows(self, names: list[str], height: int) -> None:
        """A name beside each row, from the top. The plot scrolls rather than crowd them."""
        shown = wording.abbreviated(names, 32)
        axis = self.canvas.getAxis("left")
        axis.setTicks([list(enumerate(shown))])
        axis.setStyle(tickLength=0, hideOverlappingLabels=False)
        axis.setWidth(max(map(self.fontMetrics().horizontalAdvance, shown), default=0) + 12)
        self.canvas.invertY(True)
        self.canvas.setMouseEnabled(False, False)
        self.canvas.hideButtons()
        self.view.wheelEvent = lambda event: event.ignore()  # for the scroll area
        self.view.setMinimumHeight(len(names) * height + 70)
