"""What a design-criterion plugin is."""

from abc import abstractmethod
from typing import ClassVar

from surrolab.core.arrays import Array
from surrolab.core.extension.registry import Plugin


class Criterion(Plugin):
    """A measure of how well a choice of runs determines a regression model."""

    kind: ClassVar[str] = "criterion"
    hook: ClassVar[str] = "surrolab_criteria"

    @abstractmethod
    def loss(self, design: Array, candidates: Array) -> float:
        """Smaller is better. Both arguments are model matrices, with one row for each run."""
