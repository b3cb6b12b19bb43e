"""What a report rests on: one model of a project, with what led to it and what followed."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.project.project import Project
from surrolab.core.project.steps import SensitivityStep, ValidationStep
from surrolab.core.project.units import unit_of
from surrolab.core.runs import columns

_ANALYSES = ("validation", "suspects", "comparison", "sensitivity", "propagation")
_CHECKED = 20  # runs of a design that are looked for in the table


class Entry(NamedTuple):
    name: str
    options: Any
    result: Any
    is_stale: bool = False


@dataclass(frozen=True)
class Dossier:
    """It holds no project, so any thread may use it."""

    title: str
    entries: dict[str, Entry]  # by kind; "study" has the laws of the inputs, wherever they are from

    @classmethod
    def named(cls, project: Project, name: str | None) -> Self:
        return cls.of(project, project.model(name).id if project.is_fitted or name else None)

    @classmethod
    def of(cls, project: Project, model: int | None) -> Self:
        """Without a model, it is of the latest design."""
        steps, ids = project.steps, dict[str, int]()
        design, simulator = project.latest("design"), project.latest("simulator")
        if design and design.origin:
            ids |= {"study": design.reads["inputs"], "design": design.id}
        if model:
            ids.pop("study", None)
            ids |= steps[model].reads | {"model": model}
            for step in filter(None, (project.latest(kind, model=model) for kind in _ANALYSES)):
                # One that was made from an earlier fit would contradict the rest.
                if project.follows_from_its_reads(step.id):
                    ids |= {step.kind: step.id}
                if step.kind == "sensitivity" and "study" in step.reads:
                    ids["study"] = step.reads["study"]
        elif not ids:
            raise InputError("There is nothing to report yet: fit a model, or make a design.")
        ids |= {"simulator": simulator.id} if simulator else {}
        entries = {
            kind: Entry(
                steps[id].name,
                project.options(id),
                project.result(id),
                project.status(id) == "stale",
            )
            for kind, id in ids.items()
        }
        if (
            "design" in entries
            and model
            and not _was_run(entries["design"].result, entries["table"].result)
        ):
            del entries["design"]
        return cls(project.path.stem, entries)

    def result(self, kind: str) -> Any:
        return self.entries[kind].result if kind in self.entries else None

    def unit(self, name: str) -> str:
        return unit_of(name, self.result("table"), self.result("study"), self.result("model"))

    def labelled(self, name: str) -> str:
        return wording.with_unit(name, self.unit(name))

    def completed(self, handle: Handle) -> Self:
        """A model that lacks them gets the usual validation and indices."""
        entries, model = dict(self.entries), self.result("model")
        if model and "validation" not in entries:
            entries["validation"] = Entry(
                "validation", step := ValidationStep(), step.run(handle, model)
            )
        if model and "sensitivity" not in entries:
            analysis = SensitivityStep.usual(model)
            found = analysis.run(handle, model, self.result("study"), entries["validation"].result)
            entries["sensitivity"] = Entry("sensitivity", analysis, found)
        return replace(self, entries=entries)


def _was_run(plan: Any, table: Any) -> bool:
    """Whether a table holds most runs of a design, if maybe rounded."""
    numeric = [name for name in plan.varied if name not in plan.categorical]
    if plan.runs.frame.empty or not set(plan.varied) <= set(table.names):
        return False
    planned = plan.runs.frame[numeric].to_numpy(float)
    made = np.array([columns.numbers_or_nan(table.frame[name]) for name in numeric]).T
    some, slack = planned[:: len(planned) // _CHECKED + 1], 0.002 * np.ptp(planned, axis=0)
    found = [np.isclose(made, row, rtol=5e-4, atol=slack).all(axis=1).any() for row in some]
    return not numeric or bool(np.mean(found) > 0.5)
