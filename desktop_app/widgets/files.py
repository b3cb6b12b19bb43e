"""Asking for a file."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

_TABLES = "*.csv *.tsv *.txt *.dat *.xlsx *.xls *.ods *.npy"
TABLES = f"Tables ({_TABLES});;All files (*)"
STUDIES = "Study files (*.toml)"
FUNCTIONS = "Python files (*.py)"
PROJECTS = "Projects (*.surrolab)"
INPUTS = f"Study files and tables (*.toml {_TABLES});;All files (*)"
ANYTHING = f"Tables, study files and projects ({_TABLES} *.toml *.surrolab);;All files (*)"
WRITTEN = "CSV table (*.csv);;Excel workbook (*.xlsx)"


def ask_to_open(parent: QWidget, title: str, filters: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, "", filters)
    return Path(name) if name else None


def ask_for_several(parent: QWidget, title: str) -> list[Path]:
    return [Path(each) for each in QFileDialog.getOpenFileNames(parent, title)[0]]


def ask_for_a_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def reveal(folder: Path) -> None:
    """In the system's file manager."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))


def ask_to_save(parent: QWidget, title: str, suggestion: str, filters: str) -> Path | None:
    """The name ends as one of the filters does."""
    endings = re.findall(r"\*(\.\w+)", filters)
    while True:
        name, chosen = QFileDialog.getSaveFileName(parent, title, suggestion, filters)
        if not name or Path(name).suffix.lower() in endings:
            return Path(name) if name else None
        suggestion = name + [*re.findall(r"\*(\.\w+)", chosen), *endings][0]
        # The dialog asks before it replaces a file, but it has not seen this name yet.
        if not Path(suggestion).exists():
            return Path(suggestion)
