"""Importing a user's Python file."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType


def import_file(file: Path, name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Not through the loader, whose cache misses an edit made within the same second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
