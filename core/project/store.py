"""The project file: one SQLite database. docs/project-file.md describes it."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from surrolab.core.digests import digest
from surrolab.core.errors import InputError
from surrolab.core.project.codec import Encoded

SUFFIX = ".surrolab"
VERSION = 1
_APPLICATION_ID = int.from_bytes(b"surr")
_PATIENCE = 5  # seconds to wait for another program's write
_SCHEMA = (
    """CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        options TEXT NOT NULL,
        reads TEXT NOT NULL,
        origin TEXT
    )""",
    "CREATE TABLE results (origin TEXT PRIMARY KEY, tree TEXT NOT NULL)",
    """CREATE TABLE arrays (
        origin TEXT NOT NULL,
        position INTEGER NOT NULL,
        npy BLOB NOT NULL,
        PRIMARY KEY (origin, position)
    )""",
    "CREATE TABLE runs (key TEXT PRIMARY KEY, version TEXT NOT NULL, record TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)
_PUT_RUN = (
    "INSERT INTO runs VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE SET record = excluded.record"
)
_UNHARMED = "What was saved before is whole."
_CAUSES = {  # by the start of SQLite's name for the error
    "SQLITE_NOTADB": "{path} is not a surrolab project.",
    "SQLITE_CORRUPT": "{path} is damaged or cut short. Use another copy of it.",
    "SQLITE_FULL": f"Cannot save to {{path}}: the disk is full. {_UNHARMED}",
    "SQLITE_IOERR": f"Cannot save to {{path}}: the disk is full or failing. {_UNHARMED}",
    "SQLITE_READONLY_DBMOVED": "Cannot save to {path}: it was moved or deleted. Save a copy.",
    "SQLITE_READONLY": "Cannot save to {path}: it or its folder is read-only. Save a copy.",
    "SQLITE_CANTOPEN": "Cannot open {path}: it must be a file, in a folder that is not read-only.",
    "SQLITE_BUSY": f"{{path}} is in use by another program: try again. {_UNHARMED}",
}


@dataclass(frozen=True)
class Step:
    id: int
    kind: str
    name: str
    options: dict[str, Any]
    reads: dict[str, int]  # a step's id for each role
    origin: str | None  # the key of its result, if it has one

    @property
    def parent(self) -> int | None:
        """The model of an analysis, the table of a model, or the inputs of a design."""
        return self.reads.get("model") or self.reads.get("table") or self.reads.get("inputs")

    @cached_property
    def digest(self) -> str:
        return digest(self.kind, self.options)


class Store:
    def __init__(self, path: Path, *, create: bool, patience: float = _PATIENCE) -> None:
        self.path = path
        if not (create or path.exists()):
            raise InputError(f"There is no project {path}.")
        with self._explained():
            self._database = sqlite3.connect(
                path, isolation_level=None, timeout=patience, check_same_thread=False
            )
        try:
            self._check(create=create)
            self._identity = path.stat()
        except InputError:
            self.close()
            raise

    def _check(self, *, create: bool) -> None:
        # SQLite takes a file of one byte for an empty database.
        if (
            create
            and not self._query("SELECT 1 FROM sqlite_master")
            and not self.path.stat().st_size
        ):
            self._query("PRAGMA auto_vacuum = FULL")  # what is deleted leaves the file
            with self.transaction():
                if not self._query("SELECT 1 FROM sqlite_master"):  # another may have been quicker
                    for statement in _SCHEMA:
                        self._query(statement)
        if self._query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise InputError(_CAUSES["SQLITE_NOTADB"].format(path=self.path))
        if self._query("PRAGMA user_version")[0][0] > VERSION:
            raise InputError(f"{self.path} was saved by a newer surrolab. Upgrade to open it.")
        if self.path.stat().st_size % self._query("PRAGMA page_size")[0][0]:
            raise InputError(_CAUSES["SQLITE_CORRUPT"].format(path=self.path))

    @property
    def is_in_place(self) -> bool:
        """False once the file has been moved, deleted or replaced."""
        return self.path.exists() and os.path.samestat(self._identity, self.path.stat())

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self, path: Path | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            causes = (text for start, text in _CAUSES.items() if name.startswith(start))
            text = next(causes, "Cannot use the project {path}: {error}.")
            raise InputError(text.format(path=path or self.path, error=error)) from None

    def _query(self, statement: str, *values: object) -> list[Any]:
        with self._explained():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside, or none. Transactions may nest."""
        if self._database.in_transaction:
            yield
            return
        self._query("BEGIN IMMEDIATE")
        with self._explained(), self._database:
            yield

    def steps(self) -> dict[int, Step]:
        rows = self._query("SELECT id, kind, name, options, reads, origin FROM steps ORDER BY id")
        try:
            return {
                id: Step(id, kind, name, json.loads(options), json.loads(reads), origin)
                for id, kind, name, options, reads, origin in rows
            }
        except ValueError:
            raise InputError(_CAUSES["SQLITE_CORRUPT"].format(path=self.path)) from None

    def next_id(self) -> int:
        """One that no step has had, so that a deleted step can always come back."""
        return 1 + self._query("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")[0][0]

    def put(self, step: Step) -> None:
        row = step.id, step.kind, step.name, json.dumps(step.options), json.dumps(step.reads)
        self._query("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?)", *row, step.origin)

    def remove(self, id: int) -> None:
        self._query("DELETE FROM steps WHERE id = ?", id)

    def has_result(self, origin: str) -> bool:
        return bool(self._query("SELECT 1 FROM results WHERE origin = ?", origin))

    def put_result(self, origin: str, result: Encoded) -> None:
        with self.transaction():
            self.remove_result(origin)
            self._query("INSERT INTO results VALUES (?, ?)", origin, result.tree)
            for position, blob in enumerate(result.blobs):
                self._query("INSERT INTO arrays VALUES (?, ?, ?)", origin, position, blob)

    def remove_result(self, origin: str) -> None:
        self._query("DELETE FROM results WHERE origin = ?", origin)
        self._query("DELETE FROM arrays WHERE origin = ?", origin)

    def result(self, origin: str) -> Encoded:
        # One statement, so that another program's write cannot fall between the two tables.
        rows = self._query(
            "SELECT -1, tree FROM results WHERE origin = ? "
            "UNION ALL SELECT position, npy FROM arrays WHERE origin = ?",
            origin,
            origin,
        )
        parts = dict(rows)
        return Encoded(parts.pop(-1), [parts[position] for position in range(len(parts))])

    def put_runs(self, version: str, records: Mapping[str, str]) -> None:
        with self.transaction():
            for key, record in records.items():
                self._query(_PUT_RUN, key, version, record)

    def runs(self, version: str) -> list[str]:
        rows = self._query("SELECT record FROM runs WHERE version = ? ORDER BY rowid", version)
        return [record for (record,) in rows]

    def versions(self) -> dict[str, int]:
        """Without the trial runs."""
        counts = "SELECT version, count(*) FROM runs WHERE key NOT LIKE 'trial%' GROUP BY version"
        return dict(self._query(counts))

    def copy_to(self, path: Path) -> None:
        """Replace `path` with a copy of this project, in one move."""
        partial = path.with_name(f"{path.name}.partial")
        try:
            partial.unlink(missing_ok=True)
            with self._explained(path), closing(sqlite3.connect(partial)) as copy:
                self._database.backup(copy)
            partial.replace(path)
        except OSError as error:
            raise InputError(f"Cannot save to {path}: {error.strerror}.") from None
        finally:
            if partial.is_file():
                partial.unlink()
