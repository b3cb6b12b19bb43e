"""A file's text, in which a number can be clicked."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QKeyEvent,
    QMouseEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit

from surrolab.core.simulator.pointing import Spot, numbers_on
from surrolab.core.simulator.templates import PLACEHOLDER
from surrolab.desktop_app import theme

_LONGEST = 300_000  # letters that are shown: half from each end
_CUT = "\n[… the middle of this long file is not shown …]\n"


class _Marks(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        placeholder = QTextCharFormat()
        placeholder.setBackground(theme.faded(theme.ORANGE, 0.35))
        for start, end in numbers_on(text):
            self.setFormat(start, end - start, QColor(theme.BLUE))
        for each in PLACEHOLDER.finditer(text):
            self.setFormat(each.start(), len(each[0]), placeholder)


class TextView(QPlainTextEdit):
    pointed = Signal(object)  # a Spot, or None

    def __init__(self, name: str, *, has_numbers: bool = True) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName(name)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabChangesFocus(True)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.text, self._shown, self._hidden = "", "", (0, 0)
        if has_numbers:
            self._marks = _Marks(self.document())

    def show_text(self, text: str, name: str = "", *, at_the_end: bool = False) -> None:
        """The place is kept while the `name` stays."""
        if (text, name) == (self.text, self._shown):
            return
        place = self.verticalScrollBar().value() if name == self._shown else 0
        self.text, self._shown, self._hidden = text, name, (0, 0)
        if len(text) > _LONGEST:
            head, tail = text[: _LONGEST // 2].splitlines(), text[-_LONGEST // 2 :].splitlines()
            head, tail = head[:-1], tail[1:]
            self._hidden = len(head), len(text.splitlines()) - len(head) - len(tail) - 1
            text = "\n".join(head) + _CUT + "\n".join(tail)
        self.setPlainText(text)
        bar = self.verticalScrollBar()
        bar.setValue(bar.maximum() if at_the_end else place)
        self.pointed.emit(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._point()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._point()
        else:
            super().keyPressEvent(event)

    def _point(self) -> None:
        cursor, (first_hidden, hidden) = self.textCursor(), self._hidden
        line = cursor.blockNumber()
        spot = Spot.at(self.text, line + hidden * (line > first_hidden), cursor.positionInBlock())
        if spot and not cursor.hasSelection():
            start = cursor.block().position() + len(spot.before[0])
            cursor.setPosition(start)
            cursor.setPosition(start + len(spot.written), QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)
        self.pointed.emit(spot)
