"""Small widgets and layouts. Labels are plain text, since they may hold a user's own."""

import html
from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Box = TypeVar("Box", bound=QBoxLayout)
Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None  # None is a spring


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(box: Box, parts: Sequence[Part], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def halves(left: QWidget, right: QWidget, right_share: int = 3) -> QGridLayout:
    """The left one has a share of 3."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(8)
    for at, (widget, share) in enumerate([(left, 3), (right, right_share)]):
        grid.addWidget(widget, 0, at)
        grid.setColumnStretch(at, share)
    return grid


def two_by_two(first: QWidget, second: QWidget, *below: QWidget) -> QGridLayout:
    grid = halves(first, second)
    for at, widget in enumerate(below):
        grid.addWidget(widget, 1, at)
        grid.setRowStretch(at, 1)
    return grid


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    for part in (content, area.viewport()):
        part.setAutoFillBackground(False)
    return area


def named(widget: Widget, name: str) -> Widget:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def styled(widget: Widget, style: str) -> Widget:
    """`style` is a selector in the theme's style sheet."""
    widget.setObjectName(style)
    return widget


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    made = styled(QLabel(wordWrap=wrap, textFormat=Qt.TextFormat.PlainText), style)
    made.setText(text)
    if wrap:
        made.setMinimumWidth(1)  # or one long name would widen the window
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def button(text: str, style: str = "") -> QPushButton:
    made = styled(QPushButton(text, autoDefault=True), style)
    if style == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
        made.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
    return made


def tool_button(text: str, name: str) -> QToolButton:
    made = named(QToolButton(autoRaise=True), name)
    made.setText(text)
    made.setToolTip(tip(name))
    return made


def combo(name: str, letters: int = 8) -> QComboBox:
    """As wide as so many letters, however long its items are."""
    made = named(QComboBox(minimumContentsLength=letters), name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return made


def refill(box: QComboBox, items: Sequence[str]) -> None:
    """Silently, and keeping the choice if it is still there."""
    with QSignalBlocker(box):
        chosen = box.currentText()
        box.clear()
        box.addItems(list(items))
        box.setCurrentText(chosen)


def tip(text: str) -> str:
    """A tooltip that wraps, and in which text stays text."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def copy(text: str) -> None:
    QApplication.clipboard().setText(text)


def finish_typing() -> None:
    """A cell or a field keeps what was typed in it when it loses the focus."""
    if isinstance(editor := QApplication.focusWidget(), QLineEdit | QPlainTextEdit):
        editor.clearFocus()


def agrees(parent: QWidget, question: str, warning: str, yes: str, details: str = "") -> bool:
    """For what no undo could take back."""
    dialog, buttons = QDialog(parent), QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    dialog.setWindowTitle("surrolab")
    buttons.addButton(yes, QDialogButtonBox.ButtonRole.AcceptRole).setAutoDefault(False)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    shown = named(QPlainTextEdit(readOnly=True, plainText=details, tabChangesFocus=True), "Details")
    dialog.setLayout(
        column(label(question, "title"), label(warning, wrap=True), shown, buttons, margin=16)
    )
    shown.setVisible(bool(details))
    dialog.setMinimumWidth(520)
    buttons.button(QDialogButtonBox.StandardButton.Cancel).setFocus()
    answer = dialog.exec()
    dialog.deleteLater()
    return bool(answer)


class Banner(QFrame):
    """An error, across the top of the window. It asks no question, and blocks nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message = label(wrap=True)
        dismiss = tool_button("✕", "Dismiss")
        dismiss.clicked.connect(self.hide)
        self.setLayout(row(self.message, dismiss, margin=8))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def tell(self, text: str) -> None:
        self.message.setText(text)
        self.setVisible(bool(text))


class Notices(QFrame):
    """What the user should know about a result: the first two things, and the rest on request."""

    _SHOWN = 2

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notices")
        self.notices: list[str] = []
        self._text = label(wrap=True)
        self._more = button("", "link")
        self._more.setCheckable(True)
        self._more.toggled.connect(lambda: self.tell(self.notices))
        self.setLayout(column(self._text, self._more, margin=8, spacing=0))

    def tell(self, notices: Sequence[str]) -> None:
        self.notices = list(notices)
        hidden, is_open = len(notices) - self._SHOWN, self._more.isChecked()
        self._text.setText("\n".join(notices[: 15 if is_open else self._SHOWN]))
        self._more.setText("Show fewer" if is_open else f"Show {hidden} more")
        self._more.setVisible(hidden > 0)
        self.setVisible(bool(notices))
