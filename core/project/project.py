"""A project: steps that read one another. Every change is on disk when its method returns."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.project import codec
from surrolab.core.project.steps import KINDS, StepOptions, StudyStep, TableStep
from surrolab.core.project.store import SUFFIX, Step, Store
from surrolab.core.runs.table import Table

Status = Literal["empty", "stale", "fresh"]


@dataclass(frozen=True)
class Task:
    """All that a step needs in order to run, so that any thread can run it."""

    step: int
    origin: str
    options: Any
    upstream: dict[str, Any]

    def run(self, handle: Handle) -> Any:
        return self.options.run(handle, **self.upstream)


class Project:
    """Belongs to the thread that opened it."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        if create:
            _check_name(path)
        self._store = Store(Path(path), create=create)
        self._results: dict[int, tuple[str, Any]] = {}
        self._reload()

    def _reload(self) -> None:
        self.steps = self._store.steps()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def path(self) -> Path:
        return self._store.path

    def save_as(self, path: Path) -> None:
        """Go on in a copy."""
        _check_name(path)
        if path.resolve() != self.path.resolve():
            self._store.copy_to(path)
            self._store, old = Store(path, create=False), self._store
            old.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside, or none."""
        try:
            with self._store.transaction():
                self._reload()  # another program may have added steps
                yield
        finally:
            self._reload()

    def latest(self, kind: str, **reads: int) -> Step | None:
        """The newest step of a kind, among those that read the given steps."""
        found = (step for step in reversed(self.steps.values()) if step.kind == kind)
        return next((step for step in found if reads.items() <= step.reads.items()), None)

    def model(self, name: str | None = None) -> Step:
        """The newest fitted model, or the newest of that name."""
        fitted = {
            step.name: step for step in self.steps.values() if step.kind == "model" and step.origin
        }
        if not fitted:
            raise InputError(f"{self.path} holds no fitted model.")
        if name is None:
            return max(fitted.values(), key=lambda step: step.id)
        if name not in fitted:
            raise InputError(f"There is no model '{name}'. {wording.suggestion(name, fitted)}")
        return fitted[name]

    def add(
        self,
        options: StepOptions,
        reads: Mapping[str, int] | None = None,
        result: Any = None,
        name: str | None = None,
    ) -> int:
        """Add a step, with its result if it already has one."""
        with self.transaction():
            siblings = sum(step.kind == options.kind for step in self.steps.values())
            name = name or f"{options.kind} {siblings + 1}"
            id = self._store.insert(options.kind, name, _plain(options), dict(reads or {}))
            self._reload()
            if result is not None:
                self.keep(id, self._origin(id), result)
        return id

    def add_file(self, source: str | os.PathLike[str], content: Table | Space) -> int:
        """Keep what was read from a file, so that the project stands without it."""
        step = TableStep if isinstance(content, Table) else StudyStep
        return self.add(step(source=Path(source).name), result=content)

    def edit(self, id: int, options: StepOptions, reads: Mapping[str, int]) -> None:
        """The step's result stays, and is stale until it is computed again."""
        self._store.update(id, _plain(options), dict(reads))
        self._reload()

    def keep(self, id: int, origin: str, result: Any) -> None:
        self._store.put_result(id, origin, codec.encode(result))
        self._results[id] = origin, result
        self._reload()

    def options(self, id: int) -> Any:
        return KINDS[self.steps[id].kind].parse(self.steps[id].options)

    def result(self, id: int) -> Any:
        """None if the step has never run."""
        step = self.steps[id]
        if step.origin is None:
            return None
        if id not in self._results or self._results[id][0] != step.origin:
            encoded = self._store.result(id)
            try:
                self._results[id] = step.origin, codec.decode(KINDS[step.kind].result_type, encoded)
            except (ValueError, LookupError, EOFError) as error:
                raise InputError(
                    f"Cannot read '{step.name}' in {self.path}: {_cause(error)}"
                ) from None
        return self._results[id][1]

    def status(self, id: int) -> Status:
        step = self.steps[id]
        if step.origin is None:
            return "empty"
        upstream_is_fresh = all(self.status(read) == "fresh" for read in step.reads.values())
        return "fresh" if upstream_is_fresh and step.origin == self._origin(id) else "stale"

    def outdated(self, *ids: int) -> list[int]:
        """The steps to run, in order, for these to be fresh."""
        order: list[int] = []
        for id in ids:
            if self.status(id) != "fresh":
                order += [*self.outdated(*self.steps[id].reads.values()), id]
        return list(dict.fromkeys(order))

    def task(self, id: int) -> Task:
        upstream = {role: self.result(read) for role, read in self.steps[id].reads.items()}
        return Task(id, self._origin(id), self.options(id), upstream)

    def _origin(self, id: int) -> str:
        """Every random step has a seed, so the same origin means the same result."""
        step = self.steps[id]
        upstream = {role: [read, self.steps[read].origin] for role, read in step.reads.items()}
        return hashlib.sha256(
            json.dumps([step.options, upstream], sort_keys=True).encode()
        ).hexdigest()


def check_target(path: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, a place where no project could be saved."""
    _check_name(path)
    if Path(path).exists():
        Project(path, create=True).close()
    elif not Path(path).parent.is_dir():
        raise InputError(f"Cannot save to {path}: there is no folder {Path(path).parent}.")


def _check_name(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() != SUFFIX:
        raise InputError(f"The name of a project must end in {SUFFIX}, unlike {path}.")


def _plain(options: StepOptions) -> dict[str, Any]:
    return options.model_dump(mode="json")


def _cause(error: Exception) -> str:
    details = error.errors()[0] if hasattr(error, "errors") else {}
    return str(details.get("ctx", {}).get("error", "its stored result is damaged."))
