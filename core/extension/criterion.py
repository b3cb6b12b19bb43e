"""What a design-criterion plugin is."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension.plugin import Plugin, expect


class Criterion(Plugin):
    """A measure of how well a choice of runs determines a regression model."""

    kind: ClassVar[str] = "criterion"
    hook: ClassVar[str] = "surrolab_criteria"

    @abstractmethod
    def loss(self, design: Array, candidates: Array) -> float:
        """Smaller is better. Both arguments are model matrices, with one row for each run."""

    def check(self) -> None:
        candidates = np.random.default_rng(0).standard_normal((20, 3))
        loss = self.loss(candidates[:8], candidates)
        expect(np.shape(loss) == () and np.isfinite(loss), "loss must be one finite number.")
