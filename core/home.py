"""The user's own folder: settings, single-file plugins, and projects that have no name yet."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    return Path(os.environ.get("SURROLAB_HOME") or user_data_path("surrolab", appauthor=False))
