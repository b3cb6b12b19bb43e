"""Starts the application."""

import sys
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from surrolab.desktop_app.window import MainWindow
from surrolab.resources import ICON


def launch(file: str | None, *, example: bool) -> None:
    application = QApplication(["surrolab"])
    application.setApplicationName("surrolab")
    application.setWindowIcon(QIcon(str(ICON)))
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    window = MainWindow(Path(home))
    sys.excepthook = lambda _kind, error, _traceback: window.report(error)
    window.show()
    if example:
        QTimer.singleShot(0, window.open_example)
    elif file:
        QTimer.singleShot(0, lambda: window.open_file(Path(file)))
    application.exec()
