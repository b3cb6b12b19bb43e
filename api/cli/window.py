"""Opens the window, where there is a display for it."""

import os
import sys

from surrolab.core.errors import InputError


def has_display() -> bool:
    """Without one, Qt would abort the whole process."""
    is_set = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    return is_set or sys.platform in ("win32", "darwin")


def run(file: str | None, *, example: bool = False) -> None:
    if not has_display():
        raise InputError(
            "There is no display for the window. `surrolab --help` lists the commands."
        )
    from surrolab.desktop_app.application import launch

    launch(file, example=example)
