"""Starts the application."""

import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from surrolab.core.version import VERSION
from surrolab.desktop_app.window import MainWindow
from surrolab.resources import ICON


def launch(file: str | None, *, example: bool) -> None:
    application = QApplication(["surrolab"])
    application.setApplicationName("surrolab")
    application.setApplicationVersion(VERSION)
    application.setDesktopFileName("surrolab")
    application.setWindowIcon(QIcon(str(ICON)))
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.report(error)
    window.show()
    if example:
        QTimer.singleShot(0, window.doorway.open_example)
    elif file:
        QTimer.singleShot(0, lambda: window.doorway.open_file(Path(file)))
    else:
        QTimer.singleShot(0, window.recover)
    application.exec()
