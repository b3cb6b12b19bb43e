"""A report laid out on sheets: to look at in the window, and to write as PDF."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QPageSize,
    QPainter,
    QPaintEvent,
    QPalette,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from surrolab.core.report.document import STYLE, Block, Figures, Text, html_of
from surrolab.core.report.figures import WIDTH as FIGURE_WIDTH
from surrolab.core.report.figures import Figure
from surrolab.core.runs.writer import write_whole

_DPI = 96
_WIDTH, _HEIGHT, _MARGIN = 794, 1122, 48  # A4
_ROOM = _HEIGHT - 2 * _MARGIN
_GAP = 14
_AFTER_A_HEADING = 170  # what must fit under one

Piece = QTextDocument | Sequence[Figure]


def _document(block: Block) -> QTextDocument:
    document, font = QTextDocument(), QFont()
    font.setPixelSize(13)
    document.setDefaultFont(font)
    document.setDefaultStyleSheet(STYLE)
    document.setDocumentMargin(0)
    document.setHtml(html_of(block))
    document.setTextWidth(_WIDTH - 2 * _MARGIN)
    return document


def _pieces(block: Block) -> Iterator[tuple[Piece, float]]:
    """Each fits on a sheet, and comes with its height."""
    if isinstance(block, Figures):
        for at in range(0, len(block.figures), 2):
            yield (pair := block.figures[at : at + 2]), max(each.height for each in pair) + _GAP
        return
    height = (document := _document(block)).size().height()
    if isinstance(block, pd.DataFrame) and height > _ROOM / 2 and len(block) > 1:
        yield from _pieces(block[: len(block) // 2])
        yield from _pieces(block[len(block) // 2 :])
    else:
        yield document, height + 6


class Paper(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The report")
        self.sheets: list[list[tuple[Piece, float]]] = []  # each piece with its top

    def lay_out(self, blocks: Sequence[Block]) -> None:
        self.sheets, top = [[]], 0.0
        for block in blocks:
            is_heading = isinstance(block, Text) and block.role in ("h2", "h3")
            for piece, height in _pieces(block):
                top += _GAP * is_heading * bool(top)
                if top + height + _AFTER_A_HEADING * is_heading > _ROOM:
                    self.sheets.append([])
                    top = 0
                self.sheets[-1].append((piece, top))
                top += height
        self.setMinimumHeight(len(self.sheets) * (_HEIGHT + _GAP))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width() / _WIDTH, 1)
        self.setMinimumHeight(round(scale * len(self.sheets) * (_HEIGHT + _GAP)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate((self.width() - scale * _WIDTH) / 2, 0)
            painter.scale(scale, scale)
            sheet = QRectF(0, 0, _WIDTH, _HEIGHT)
            for number in range(len(self.sheets)):
                if painter.transform().mapRect(sheet).intersects(event.rect()):
                    painter.fillRect(sheet, Qt.GlobalColor.white)
                    self._paint(painter, number)
                painter.translate(0, _HEIGHT + _GAP)

    def _paint(self, painter: QPainter, number: int) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette = QPalette(Qt.GlobalColor.white)  # dark text, whatever the theme
        for piece, top in self.sheets[number]:
            painter.save()
            painter.translate(_MARGIN, _MARGIN + top)
            if isinstance(piece, QTextDocument):
                piece.documentLayout().draw(painter, context)
            else:
                for at, each in enumerate(piece):
                    box = QRectF(at * (FIGURE_WIDTH + 18), 0, FIGURE_WIDTH, each.height)
                    QSvgRenderer(each.svg.encode()).render(painter, box)
            painter.restore()
        painter.setPen(Qt.GlobalColor.gray)
        foot = QRectF(0, _HEIGHT - _MARGIN, _WIDTH, _MARGIN)
        painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, f"{number + 1} of {len(self.sheets)}")

    def write_pdf(self, title: str, path: Path) -> None:
        (buffer := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setTitle(title)
        writer.setResolution(_DPI)
        writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        writer.setPageMargins(QMarginsF())
        with QPainter(writer) as painter:
            for number in range(len(self.sheets)):
                if number:
                    writer.newPage()
                self._paint(painter, number)
        write_whole(path, bytes(buffer.data().data()))
