"""The project file: one SQLite database. docs/project-file.md describes it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surrolab.core.errors import InputError
from surrolab.core.project.codec import Encoded

SUFFIX = ".surrolab"
VERSION = 1
_APPLICATION_ID = int.from_bytes(b"surr")
_SCHEMA = (
    """CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        options TEXT NOT NULL,
        reads TEXT NOT NULL,
        origin TEXT,
        result TEXT
    )""",
    """CREATE TABLE arrays (
        step INTEGER NOT NULL REFERENCES steps,
        position INTEGER NOT NULL,
        npy BLOB NOT NULL,
        PRIMARY KEY (step, position)
    )""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


@dataclass(frozen=True)
class Step:
    id: int
    kind: str
    name: str
    options: dict[str, Any]
    reads: dict[str, int]  # a step's id for each role
    origin: str | None  # a digest of what the result was computed from; None if there is none


class Store:
    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        if not (create or path.exists()):
            raise InputError(f"There is no project {path}.")
        with self._explained():
            self._database = sqlite3.connect(path, isolation_level=None, timeout=10)
        try:
            self._check(create=create)
        except InputError:
            self.close()
            raise

    def _check(self, *, create: bool) -> None:
        if create and not self._query("SELECT 1 FROM sqlite_master"):
            with self.transaction():
                if not self._query("SELECT 1 FROM sqlite_master"):  # another may have been quicker
                    for statement in _SCHEMA:
                        self._query(statement)
        if self._query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise InputError(f"{self.path} is not a surrolab project.")
        if self._query("PRAGMA user_version")[0][0] > VERSION:
            raise InputError(f"{self.path} was saved by a newer surrolab. Upgrade to open it.")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise InputError(f"{self.path} is not a surrolab project.") from None
            raise InputError(f"Cannot use the project {self.path}: {error}.") from None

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
        return {
            id: Step(id, kind, name, json.loads(options), json.loads(reads), origin)
            for id, kind, name, options, reads, origin in rows
        }

    def insert(self, kind: str, name: str, options: dict[str, Any], reads: dict[str, int]) -> int:
        statement = "INSERT INTO steps (kind, name, options, reads) VALUES (?, ?, ?, ?)"
        with self.transaction():
            self._query(statement, kind, name, json.dumps(options), json.dumps(reads))
            return self._query("SELECT last_insert_rowid()")[0][0]

    def update(self, id: int, options: dict[str, Any], reads: dict[str, int]) -> None:
        statement = "UPDATE steps SET options = ?, reads = ? WHERE id = ?"
        self._query(statement, json.dumps(options), json.dumps(reads), id)

    def put_result(self, id: int, origin: str, result: Encoded) -> None:
        with self.transaction():
            self._query(
                "UPDATE steps SET origin = ?, result = ? WHERE id = ?", origin, result.tree, id
            )
            self._query("DELETE FROM arrays WHERE step = ?", id)
            for position, blob in enumerate(result.blobs):
                self._query("INSERT INTO arrays VALUES (?, ?, ?)", id, position, blob)

    def result(self, id: int) -> Encoded:
        # One statement, so that another program's write cannot fall between the two tables.
        rows = self._query(
            "SELECT -1, result FROM steps WHERE id = ? "
            "UNION ALL SELECT position, npy FROM arrays WHERE step = ? ORDER BY 1",
            id,
            id,
        )
        return Encoded(rows[0][1], [blob for _, blob in rows[1:]])

    def copy_to(self, path: Path) -> None:
        """Replace `path` with a copy of this project, in one move."""
        partial = path.with_name(f"{path.name}.partial")
        try:
            with closing(sqlite3.connect(partial)) as copy:
                self._database.backup(copy)
            partial.replace(path)
        except (OSError, sqlite3.Error) as error:
            if partial.is_file():
                partial.unlink()
            raise InputError(f"Cannot save to {path}: {error}.") from None
