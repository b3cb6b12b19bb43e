"""Steps that read one another: finding them, and telling which are out of date."""

import itertools
import uuid
from types import NoneType
from typing import Any, Literal

from surrolab.core import wording
from surrolab.core.digests import digest
from surrolab.core.errors import InputError
from surrolab.core.extension import registry
from surrolab.core.options import tolerating_missing
from surrolab.core.project.step_options import Imported
from surrolab.core.project.steps import KINDS
from surrolab.core.project.store import Step

Status = Literal["empty", "stale", "fresh"]

# The other kinds are parts of these.
LISTED = (
    "inputs",
    "simulator",
    "design",
    "table",
    "model",
    "comparison",
    "sensitivity",
    "propagation",
    "suggestion",
    "prediction",
)


class Graph:
    def __init__(self) -> None:
        self.steps: dict[int, Step] = {}
        self._parsed: dict[str, Any] = {}  # options, by their digest

    def latest(self, kind: str, **reads: int) -> Step | None:
        """The newest step of a kind, among those that read the given steps."""
        found = (step for step in reversed(self.steps.values()) if step.kind == kind)
        return next((step for step in found if reads.items() <= step.reads.items()), None)

    def named(self, name: str, kinds: tuple[str, ...] = LISTED) -> Step:
        steps = {step.name: step for step in self.steps.values() if step.kind in kinds}
        if name not in steps:
            what = kinds[0] if len(kinds) == 1 else "step"
            raise InputError(f"There is no {what} '{name}'. {wording.suggestion(name, steps)}")
        return steps[name]

    def options(self, id: int) -> Any:
        step = self.steps[id]
        if step.digest not in self._parsed:
            with tolerating_missing():
                self._parsed[step.digest] = KINDS[step.kind].parse(step.options)
        return self._parsed[step.digest]

    def missing_plugins(self) -> list[str]:
        with tolerating_missing() as missing:
            for step in self.steps.values():
                KINDS[step.kind].parse(step.options)
        return list(dict.fromkeys(missing))

    def status(self, id: int) -> Status:
        step = self.steps[id]
        if step.origin is None:
            return "fresh" if KINDS[step.kind].result_type is NoneType else "empty"
        upstream_is_fresh = all(self.status(read) == "fresh" for read in step.reads.values())
        return "fresh" if upstream_is_fresh and self.follows_from_its_reads(id) else "stale"

    def follows_from_its_reads(self, id: int) -> bool:
        """Whether its result came from its options and from the results that it now reads."""
        return (self.steps[id].origin or "").startswith(self._origin(id))

    def outdated(self, *ids: int) -> list[int]:
        """The steps to run, in order, for these to be fresh."""
        order: list[int] = []
        for id in ids:
            if self.status(id) != "fresh":
                order += [*self.outdated(*self.steps[id].reads.values()), id]
        return list(dict.fromkeys(order))

    def stale(self) -> list[int]:
        """The steps to run, in order, for none to be stale."""
        return self.outdated(*(id for id in self.steps if self.status(id) == "stale"))

    def _origin(self, id: int) -> str:
        """Every random step has a seed, so the same origin means the same result."""
        step = self.steps[id]
        if issubclass(KINDS[step.kind], Imported):
            return step.origin or uuid.uuid4().hex
        upstream = {role: self._stamp(read) for role, read in step.reads.items()}
        return digest(step.digest, upstream) + self._plugin_revisions(id)

    def _plugin_revisions(self, id: int) -> str:
        """A result goes stale when a stranger's plugin is edited, but not when it is missing."""
        revisions = list(registry.revisions(self.options(id)))
        return "".join(revisions) if all(revisions) else ""

    def _stamp(self, id: int) -> str | None:
        """What a step offers to its readers: its result, and for a table the edits to it."""
        step = self.steps[id]
        is_imported = issubclass(KINDS[step.kind], Imported)
        return digest(step.origin, step.digest) if is_imported else step.origin

    def _free_name(self, wish: str | None, kind: str = "") -> str:
        taken = {step.name for step in self.steps.values()}
        numbered = (f"{wish or kind} {number}" for number in itertools.count(2 if wish else 1))
        names = itertools.chain([wish] if wish else [], numbered)
        return next(name for name in names if name not in taken)
