"""Opens the window, where there is a display for it."""

import ctypes
import os
import sys

from surrolab.core.errors import InputError


def has_display() -> bool:
    """Without one, Qt would abort the whole process."""
    chosen = any(map(os.environ.get, ("WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    return chosen or sys.platform in ("win32", "darwin") or _x_server_answers()


def _x_server_answers() -> bool:
    """DISPLAY outlives its server, under tmux or after an ssh session."""
    if not os.environ.get("DISPLAY"):
        return False
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        return False
    xcb.xcb_connect.restype = ctypes.c_void_p
    # It stays open: a server that loses its only client resets, and would refuse Qt meanwhile.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def run(file: str | None, *, example: bool = False) -> None:
    if not has_display():
        raise InputError(
            "There is no display for the window. `surrolab --help` lists the commands."
        )
    from surrolab.desktop_app.application import launch

    launch(file, example=example)
