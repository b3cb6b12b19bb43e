"""A project: steps that read one another. Every change is on disk when its method returns."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.options import tolerating_missing
from surrolab.core.project import codec
from surrolab.core.project.graph import Graph
from surrolab.core.project.ledger import ProjectLedger
from surrolab.core.project.step_options import Imported, StepOptions
from surrolab.core.project.steps import KINDS, StudyStep, TableStep
from surrolab.core.project.store import SUFFIX, Step, Store
from surrolab.core.runs.table import Table

Rows = dict[int, Step | None]  # steps as they are to be; None for one that is to be absent

_OPTIONAL_ROLES = ("test", "study", "validation", "existing", "candidates")


@dataclass(frozen=True)
class Task:
    """All that a step needs in order to run, so that any thread can run it."""

    step: int
    origin: str
    options: Any
    upstream: dict[str, Any]

    def run(self, handle: Handle) -> Any:
        return self.options.run(handle, **self.upstream)


class Project(Graph):
    """For one thread at a time. Other programs may use the file at the same time."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        super().__init__()
        if create:
            _check_name(path)
        self._store = Store(Path(path), create=create)
        self.ledger = ProjectLedger(Path(path))
        self._decoded: dict[str, Any] = {}  # by origin
        self._viewed: dict[int, tuple[str | None, Any]] = {}
        self._dropped: set[str] = set()  # results that are kept until closing, for an undo
        try:
            self.reload()
        except InputError:
            self.close()
            raise

    def reload(self) -> None:
        steps = self._store.steps()
        for step in steps.values():
            if step.kind not in KINDS:
                raise InputError(
                    f"{self.path} has a '{step.kind}' step: upgrade surrolab to open it."
                )
        # Those that have not changed are kept, with what has been worked out about them.
        self.steps = {
            id: self.steps[id] if self.steps.get(id) == step else step for id, step in steps.items()
        }
        in_use = {step.origin for step in steps.values()}
        self._decoded = {origin: each for origin, each in self._decoded.items() if origin in in_use}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._unused():
            with suppress(InputError), self.transaction():  # if it fails, only space is lost
                for origin in self._unused():
                    self._store.remove_result(origin)
        self._store.close()

    def _unused(self) -> set[str]:
        return self._dropped.difference(step.origin for step in self.steps.values())

    @property
    def path(self) -> Path:
        return self._store.path

    def save_as(self, path: Path) -> None:
        """Go on in a copy."""
        _check_name(path)
        if not (self._store.is_in_place and path.resolve() == self.path.resolve()):
            with self.ledger.moving_to(path):
                self._store.copy_to(path)
            self._store, old = Store(path, create=False), self._store
            old.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside, or none."""
        try:
            with self._store.transaction():
                self.reload()  # another program may have changed it
                yield
        finally:
            with suppress(InputError):
                self.reload()

    @property
    def is_fitted(self) -> bool:
        return any(step.kind == "model" and step.origin for step in self.steps.values())

    def model(self, name: str | None = None) -> Step:
        """The newest fitted model, or the one of that name."""
        if name is not None and (step := self.named(name, ("model",))).origin:
            return step
        fitted = [step for step in self.steps.values() if step.kind == "model" and step.origin]
        if name is not None or not fitted:
            raise InputError(
                f"{self.path} holds no fitted model{f' named {name!r}' if name else ''}."
            )
        return fitted[-1]

    def staleness(self, model: Step) -> list[str]:
        told = f"'{model.name}' is out of date: `surrolab project --update` refits it."
        return [told] * (self.status(model.id) == "stale")

    def table(self, name: str | None = None) -> Step:
        """That of the newest model, unless it is named."""
        if name is not None:
            return self.named(name, ("table",))
        model = self.latest("model")
        if table := self.steps[model.reads["table"]] if model else self.latest("table"):
            return table
        raise InputError(f"{self.path} holds no runs.")

    def result(self, id: int) -> Any:
        """None if the step has never run."""
        stamp = self._stamp(id)
        if self._viewed.get(id, ("",))[0] != stamp:
            self._viewed[id] = stamp, stamp and self.options(id).view(self._stored(self.steps[id]))
        return self._viewed[id][1]

    def _stored(self, step: Step) -> Any:
        assert step.origin is not None
        if step.origin not in self._decoded:
            try:
                encoded = self._store.result(step.origin)
                with tolerating_missing():
                    self._decoded[step.origin] = codec.decode(KINDS[step.kind].result_type, encoded)
            except InputError:
                raise
            except (ValueError, LookupError, EOFError):
                raise InputError(
                    f"The result of '{step.name}' in {self.path} is damaged."
                ) from None
        return self._decoded[step.origin]

    def task(self, id: int) -> Task:
        upstream = {role: self.result(read) for role, read in self.steps[id].reads.items()}
        return Task(id, self._origin(id), self.options(id), upstream)

    def keep(self, id: int, origin: str, result: Any) -> None:
        """Store a result. A step that an undo has made fresh meanwhile keeps its own."""
        with self.transaction():
            if id in self.steps:
                self._store.put_result(origin, codec.encode(result))
                self._dropped.add(origin)
                if self.status(id) != "fresh":
                    self._put({id: replace(self.steps[id], origin=origin)})
                    self._decoded[origin] = result

    def forget_plugins(self) -> None:
        """What is in memory was made with the plugins as they were."""
        self._decoded, self._viewed, self._parsed = {}, {}, {}

    def add(
        self,
        options: StepOptions,
        reads: Mapping[str, int] | None = None,
        result: Any = None,
        name: str | None = None,
    ) -> int:
        """Add a step, with its result if it already has one. A name that is taken gets a number."""
        with self.transaction():
            id, name = self._store.next_id(), self._free_name(name, options.kind)
            self._put({id: Step(id, options.kind, name, _plain(options), dict(reads or {}), None)})
            if result is not None:
                self.keep(id, self._origin(id), result)
        return id

    def add_file(self, source: str | os.PathLike[str], content: Table | Space, **edits: Any) -> int:
        """Keep what was read from a file, so that the project stands without it."""
        step = TableStep if isinstance(content, Table) else StudyStep
        name = Path(source).name
        return self.add(step(source=name, **edits), result=content, name=name)

    def edit(self, id: int, options: StepOptions, reads: Mapping[str, int]) -> None:
        """The step's result stays, and is stale until it is computed again."""
        if self.steps[id].origin and isinstance(options, Imported):
            options.view(self._stored(self.steps[id]))  # refuses edits that cannot be applied
        self.restore({id: replace(self.steps[id], options=_plain(options), reads=dict(reads))})

    def refill(self, id: int, table: Table) -> None:
        """Give a table step other content, under the same edits. What read it goes stale."""
        self.options(id).view(table)  # refuses content that they do not fit
        with self.transaction():
            self._put({id: replace(self.steps[id], origin=None)})
            self.keep(id, self._origin(id), table)

    def stored(self, id: int) -> Any:
        """A result without the edits to it."""
        return self._stored(self.steps[id])

    def rename(self, id: int, name: str) -> None:
        name = " ".join(name.split())
        if not name:
            raise InputError("A name cannot be empty.")
        if name != self.steps[id].name and name != self._free_name(name):
            raise InputError(f"The project already has something named '{name}'.")
        self.restore({id: replace(self.steps[id], name=name)})

    def duplicate(self, id: int) -> int:
        """Results are shared until one of the two changes. A model takes its analyses along."""
        with self.transaction():
            copies: dict[int, int] = {}
            for step in list(self.steps.values()):
                if step.id == id or step.reads.get("model") == id:
                    copies[step.id] = new = self._store.next_id()
                    reads = {role: copies.get(read, read) for role, read in step.reads.items()}
                    name = self._free_name(f"{step.name} copy")
                    self._put({new: replace(step, id=new, name=name, reads=reads)})
        return copies[id]

    def delete(self, id: int) -> None:
        """With all that cannot do without it."""
        if [step.id for step in self.steps.values() if step.kind in ("table", "inputs")] == [id]:
            raise InputError("A project needs a table or inputs, and this is its last.")
        self.restore({id: None})

    @contextmanager
    def recording(self) -> Iterator[Rows]:
        """A transaction. Afterwards, what it yielded is what `restore` needs to undo it."""
        seen, undo = self.steps, Rows()
        with self.transaction():
            before = self.steps
            if any(_settings(before.get(id)) != _settings(step) for id, step in seen.items()):
                raise InputError(
                    f"Another window or command has changed {self.path.name}. Its changes are "
                    "shown now; make yours again if you still want it."
                )
            yield undo
            for id in before.keys() | self.steps.keys():
                if _settings(before.get(id)) != _settings(self.steps.get(id)):
                    undo[id] = before.get(id)

    def restore(self, rows: Rows) -> None:
        """Put steps as given. One that exists keeps its result, unless a fitting one is stored."""

        def with_result(step: Step | None) -> Step | None:
            now = self.steps.get(step.id) if step else None
            if step and now and now.reads.keys() <= {*step.reads, *_OPTIONAL_ROLES}:
                return replace(step, origin=now.origin)
            return step

        with self.transaction():
            self._put({id: with_result(step) for id, step in rows.items()})
            while orphans := self._orphans():
                self._put(orphans)
            for id in self.outdated(*self.steps):  # each after those that it reads
                if self._store.has_result(origin := self._origin(id)):
                    self._put({id: replace(self.steps[id], origin=origin)})

    def _orphans(self) -> Rows:
        rows = Rows()
        for step in self.steps.values():
            if lost := {role for role, read in step.reads.items() if read not in self.steps}:
                reads = {role: read for role, read in step.reads.items() if role not in lost}
                rows[step.id] = replace(step, reads=reads) if lost <= {*_OPTIONAL_ROLES} else None
        return rows

    def _put(self, rows: Rows) -> None:
        for id, step in rows.items():
            if (
                (old := self.steps.get(id))
                and old.origin
                and not (step and step.origin == old.origin)
            ):
                self._dropped.add(old.origin)
            if step:
                self._store.put(step)
            else:
                self._store.remove(id)
        if rows:
            self.reload()


def check_target(path: str | os.PathLike[str]) -> None:
    """Refuse, before any long work, a place where no project could be saved."""
    _check_name(path)
    folder = Path(path).parent
    if not folder.is_dir():
        raise InputError(f"Cannot save to {path}: there is no folder {folder}.")
    if not all(os.access(each, os.W_OK) for each in (folder, Path(path)) if each.exists()):
        raise InputError(f"Cannot save to {path}: it or its folder is read-only.")
    if Path(path).exists():
        Project(path, create=True).close()


def _check_name(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() != SUFFIX:
        raise InputError(f"The name of a project must end in {SUFFIX}, unlike {path}.")


def _plain(options: StepOptions) -> dict[str, Any]:
    return options.model_dump(mode="json")


def _settings(step: Step | None) -> Step | None:
    """What a user sets, as opposed to what is computed."""
    return replace(step, origin=None) if step else None
