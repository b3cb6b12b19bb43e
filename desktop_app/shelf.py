"""What the window remembers between two launches: settings, recent and unnamed projects."""

import itertools
import re
from pathlib import Path

from PySide6.QtCore import QSettings

from surrolab.core.errors import InputError

_RECENT = 12


class Shelf:
    def __init__(self, home: Path) -> None:
        self.settings = QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat)
        self._unnamed = home.resolve() / "projects"

    def new_project(self, source: str) -> Path:
        """A free path, so that a project is on disk before the user has named it."""
        stem = re.sub(r"[^\w -]", "_", Path(source).stem)[:60] or "study"
        try:
            self._unnamed.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot keep projects in {self._unnamed}: {error.strerror}."
            ) from None
        names = itertools.chain([stem], (f"{stem} {number}" for number in itertools.count(2)))
        paths = (self._unnamed / f"{name}.surrolab" for name in names)
        return next(path for path in paths if not path.exists())

    def is_unnamed(self, project: Path) -> bool:
        return project.resolve().parent == self._unnamed

    def recent(self) -> list[Path]:
        stored = str(self.settings.value("recent", ""))
        return [path for path in map(Path, stored.splitlines()) if path.is_file()]

    def remember(self, project: Path) -> None:
        paths = list(dict.fromkeys([project.resolve(), *self.recent()]))
        # An unnamed project has no other way back, so it is never pushed off the list.
        kept = [path for at, path in enumerate(paths) if at < _RECENT or self.is_unnamed(path)]
        self.settings.setValue("recent", "\n".join(map(str, kept)))
        self.settings.sync()
