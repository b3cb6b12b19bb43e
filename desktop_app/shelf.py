"""What the window remembers between two launches: settings, recent and unnamed projects."""

import itertools
import re
from pathlib import Path

from PySide6.QtCore import QDir, QFile, QLockFile, QSettings

from surrolab.core.errors import InputError
from surrolab.core.home import home

_RECENT = 12


class Shelf:
    def __init__(self) -> None:
        self.settings = QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)
        self._unnamed = home().resolve() / "projects"
        # A dead program's lock does not hold, which tells a crash from a second window.
        QDir().mkpath(str(home()))
        self._lock = QLockFile(str(home() / "window.lock"))
        self._lock.setStaleLockTime(0)
        is_first = self._lock.tryLock(0)
        left_open = str(self.settings.value("open", "")) if is_first else ""
        self.interrupted = Path(left_open) if left_open and Path(left_open).is_file() else None

    def note_open(self, project: Path | None) -> None:
        if self._lock.isLocked():
            self.settings.setValue("open", str(project.resolve()) if project else "")
        if project:
            self._remember(project)
        self.settings.sync()

    def close(self) -> None:
        self._lock.unlock()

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
        return next(
            path for path in paths if not (path.exists() or path.with_suffix(".runs").exists())
        )

    def is_unnamed(self, project: Path) -> bool:
        return project.resolve().parent == self._unnamed

    def recent(self) -> list[Path]:
        stored = str(self.settings.value("recent", ""))
        return [path for path in map(Path, stored.splitlines()) if path.is_file()]

    def _remember(self, project: Path) -> None:
        paths = list(dict.fromkeys([project.resolve(), *self.recent()]))
        # An unnamed project has no other way back, so it is never pushed off the list.
        kept = [path for at, path in enumerate(paths) if at < _RECENT or self.is_unnamed(path)]
        self.settings.setValue("recent", "\n".join(map(str, kept)))

    def forget(self, project: Path) -> None:
        """An unnamed project could not be found again, so it goes to the trash."""
        if not self.is_unnamed(project) or QFile(str(project)).moveToTrash():
            if self.is_unnamed(project):
                QFile(str(project.with_suffix(".runs"))).moveToTrash()
            others = (path for path in self.recent() if path != project)
            self.settings.setValue("recent", "\n".join(map(str, others)))
