"""Colours and styles, light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from surrolab.core.palette import BLUE as BLUE
from surrolab.core.palette import GREEN as GREEN
from surrolab.core.palette import GREY as GREY
from surrolab.core.palette import ORANGE as ORANGE
from surrolab.core.palette import RED as RED
from surrolab.core.palette import SERIES as SERIES
from surrolab.resources import TICK

GRADES = {
    "Excellent": GREEN,
    "Good": GREEN,
    "Fair": ORANGE,
    "Poor": RED,
    "Unusable": RED,
    "Undefined": GREY,
}
SCHEMES = ("System", "Light", "Dark")

Role = QPalette.ColorRole
_COLOURS = {  # light, dark
    Role.Window: ("#f3f4f6", "#1f2226"),
    Role.Base: ("#ffffff", "#292d32"),
    Role.AlternateBase: ("#f8f9fa", "#2e3238"),
    Role.Button: ("#fbfbfc", "#383d44"),
    Role.Mid: ("#cdd2d8", "#4c535c"),
    Role.Text: ("#1c2127", "#e4e7eb"),
    Role.PlaceholderText: ("#616a75", "#a0a8b2"),
    Role.Highlight: ("#0072b2", "#2479b5"),
    Role.HighlightedText: ("#ffffff", "#ffffff"),
    Role.Link: ("#0067a3", "#6cbcf0"),
}
_ALIASES = {
    Role.WindowText: Role.Text,
    Role.ButtonText: Role.Text,
    Role.ToolTipText: Role.Text,
    Role.ToolTipBase: Role.Base,
    Role.Accent: Role.Highlight,
}

_STYLES = f"""
QLabel#title {{ font-size: 14pt; font-weight: 600; }}
QLabel#brand {{ font-size: 26pt; font-weight: 600; }}
QLabel#section {{ color: palette(placeholder-text); font-size: 8pt; font-weight: 600; }}
QLabel#caption {{ font-weight: 600; }}
QLabel#quiet {{ color: palette(placeholder-text); }}
QLabel#problem {{ color: {RED}; }}
QLineEdit[wrong="true"] {{ border: 2px solid {RED}; border-radius: 3px; }}
QFrame#card, QListWidget#card, QListWidget#findings, QTreeWidget#terms {{
    background: palette(base); border: 1px solid palette(mid); border-radius: 6px;
}}
QFrame#drop {{ background: palette(base); border: 2px dashed palette(mid); border-radius: 10px; }}
QFrame#banner {{ background: rgba(213, 94, 0, 45); border-bottom: 1px solid {RED}; }}
QFrame#notices {{ background: rgba(230, 159, 0, 32); border-radius: 6px; }}
QScrollArea {{ border: none; }}
QTableView {{ border: 1px solid palette(mid); }}
QTableView#roles {{
    selection-background-color: rgba(43, 138, 203, 55); selection-color: palette(text);
}}
QTableView#roles::item:focus {{ background: rgba(43, 138, 203, 130); }}
QLineEdit {{ border: 1px solid palette(mid); border-radius: 3px; padding: 2px; }}
QLineEdit:focus {{ border-color: palette(highlight); }}
QHeaderView {{ background: palette(base); }}
QHeaderView::section, QTableCornerButton::section {{
    background: palette(base); color: palette(placeholder-text); border: none; padding: 4px 3px;
}}
QHeaderView::section:horizontal {{ border-bottom: 1px solid palette(mid); }}
QListWidget, QTreeWidget {{ background: transparent; border: none; outline: none; }}
QListWidget::item {{ padding: 5px 8px; border-radius: 5px; }}
QTreeWidget::item {{ padding: 3px 0; }}
QListWidget::item:hover, QTreeWidget::item:hover {{ background: rgba(43, 138, 203, 30); }}
QListWidget::item:selected, QTreeWidget::item:selected {{
    background: rgba(43, 138, 203, 55); color: palette(text);
}}
QListWidget::item:focus, QTreeWidget::item:focus {{
    background: palette(highlight); color: palette(highlighted-text);
}}
QTreeWidget::branch {{ background: palette(window); }}
QTabBar::tab {{ padding: 6px 12px; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: palette(link); border-bottom-color: palette(link); }}
QTabBar::tab:focus {{ background: rgba(43, 138, 203, 30); }}
QPushButton#primary {{
    background: palette(highlight); color: palette(highlighted-text); font-weight: 600;
    border: 2px solid transparent; border-radius: 5px; padding: 6px 18px;
}}
QPushButton#primary:hover {{ background: {BLUE}; }}
QPushButton#primary:focus {{ border-color: palette(text); }}
QPushButton#primary:disabled {{ background: palette(mid); color: palette(placeholder-text); }}
QPushButton#link {{ color: palette(link); border: none; padding: 3px 0; text-align: left; }}
QPushButton#link:hover, QPushButton#link:focus {{ text-decoration: underline; }}
QCheckBox::indicator, QAbstractItemView::indicator {{
    width: 13px; height: 13px; border: 1px solid {GREY}; border-radius: 3px;
    background: palette(base);
}}
QTreeView::indicator:indeterminate {{ background: {GREY}; }}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
    background: palette(highlight); image: url("{TICK.as_posix()}");
}}
QTableView::indicator:disabled {{ border-color: palette(mid); }}
QTableView::indicator:checked:disabled {{ background: {GREY}; }}
QSplitter::handle {{ image: none; }}
QToolButton::menu-indicator {{ image: none; }}
QStatusBar {{ border-top: 1px solid palette(mid); }}
QStatusBar::item {{ border: none; }}
"""


def apply(scheme: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = system_is_dark if scheme == "System" else scheme == "Dark"
    colours = {role: QColor(pair[dark]) for role, pair in _COLOURS.items()}
    palette = QPalette(colours[Role.Button], colours[Role.Window])
    for role in (*colours, *_ALIASES):
        palette.setColor(role, colours[_ALIASES.get(role, role)])
    for role in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(GREY))
    application.setStyleSheet("")  # a style sheet keeps the palette that it was set under
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(_STYLES)


def colour(role: QPalette.ColorRole) -> QColor:
    return QApplication.palette().color(role)


def faded(name: str, opacity: float) -> QColor:
    tint = QColor(name)
    tint.setAlphaF(opacity)
    return tint
