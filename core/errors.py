"""What can go wrong, and how it reaches the user."""

import warnings
from collections.abc import Iterable


class InputError(ValueError):
    """The user's data or options cannot be used. The message names the cause."""


class Stopped(Exception):
    """The user stopped a computation."""


class Notice(UserWarning):
    """The result stands, and there is something that the user should know about it."""


def warn(notices: Iterable[str], depth: int = 1) -> None:
    """Show notices to a Python user, at their own line, `depth` calls above the caller."""
    for notice in notices:
        warnings.warn(notice, Notice, stacklevel=depth + 2)
