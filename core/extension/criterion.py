"""What a design-criterion plugin is."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension.plugin import Plugin, expect


class Criterion(Plugin):
    """A measure of how well a choice of runs determines a regression model.

    Only `loss` is required. The search proposes the swaps that raise det(X'X), or those that the
    `guide` favours, and keeps what lowers the loss. All arrays are model matrices, with a row for
    each run; X, the design, always has full rank.
    """

    kind: ClassVar[str] = "criterion"
    hook: ClassVar[str] = "surrolab_criteria"

    # Whether a swap lowers the loss exactly when it is favoured. The search is then far quicker.
    follows_guide: ClassVar[bool] = False

    @abstractmethod
    def loss(self, design: Array, candidates: Array) -> float:
        """Smaller is better."""

    def guide(self, design: Array, candidates: Array) -> Array | None:
        """Rows B, such that near this design the loss falls with the trace of B (X'X)⁻¹ B'."""
        return None

    def prior(self, candidates: Array, main: int) -> Array:
        """Rows that every design starts with, and that stand for what is known beforehand.

        The first `main` columns are the constant and the main effects.
        """
        return candidates[:0]

    def check(self) -> None:
        candidates = np.random.default_rng(0).standard_normal((20, 3))
        loss = self.loss(candidates[:8], candidates)
        expect(np.shape(loss) == () and np.isfinite(loss), "loss must be one finite number.")
        guide, prior = self.guide(candidates[:8], candidates), self.prior(candidates, 1)
        for name, rows in {"guide": candidates if guide is None else guide, "prior": prior}.items():
            expect(np.shape(rows)[1:] == (3,), f"{name} must give rows, with a column a term.")
