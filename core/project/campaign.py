"""An adaptive loop over a table of runs, which grows as it goes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from surrolab.core.adaptive.loop import LoopOptions, Round, rounds
from surrolab.core.adaptive.terrain import Rounding
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.project import harvest
from surrolab.core.project.fit_step import FitStep
from surrolab.core.runs import columns
from surrolab.core.runs.edits import Edits
from surrolab.core.runs.table import Table
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.results import Results


@dataclass
class Campaign:
    """It touches no project, so any thread may run it."""

    options: LoopOptions
    space: Space
    make: Callable[[pd.DataFrame], Results]
    fit: FitStep = field(default_factory=FitStep)
    table: Table | None = None
    edits: Edits = field(default_factory=Edits)
    kit: Kit | None = None

    def rounds(self, handle: Handle) -> Iterator[Round]:
        start = self.edits.applied_to(self.table) if self.table else None
        fit, kit = partial(self._fit, handle=handle), self.kit
        rounded: Rounding = np.asarray
        if kit and list(kit.space.inputs) == list(self.space.inputs):
            rounded = kit.rounded
        if kit and not (start or kit.simulator.function or "@" in repr(self.options.aim)):
            self.options.aim.outputs([e.name for e in kit.simulator.outputs])  # a slip costs no run
        return rounds(self.options, self.space, start, self._extend, fit, rounded, handle)

    def _extend(self, asked: pd.DataFrame) -> Table:
        results = self.make(asked)
        if not (self.table or results.is_ok.any()):
            raise InputError(results.notices[0])
        self.table = harvest.merged(self.table, harvest.made_runs(results), self.space)
        self.fit = harvest.usual_fit(results, self.space, self.fit, self.table.names)
        return self.edits.applied_to(self.table)

    def _fit(self, table: Table, handle: Handle) -> Surrogate:
        """Only the outputs that the aim is about."""
        others = [name for name in table.names if not columns.match(name, list(self.space.inputs))]
        names = list(self.fit.outputs or (e for e in others if table.frame[e].dtype.kind == "f"))
        fit = self.fit.model_copy(update={"outputs": tuple(self.options.aim.outputs(names))})
        if fit.inputs is None:
            fit = fit.model_copy(update={"inputs": tuple(self.space.varied)})
        handle.begin("Fitting", 0)
        return fit.run(handle.unwatched(), table, self.space)
