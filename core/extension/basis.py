"""What a regression-basis plugin is."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from surrolab.core.arrays import Array
from surrolab.core.extension.registry import Plugin


class Basis(Plugin):
    """Regression terms in the numeric inputs, each input scaled to [0, 1].

    The engine adds the constant term, and drops the terms that depend on others.
    """

    kind: ClassVar[str] = "basis"
    hook: ClassVar[str] = "surrolab_bases"

    with_levels: ClassVar[bool] = True  # whether each level of a categorical input gets a term

    @abstractmethod
    def terms(self, x: Array) -> Array:
        """One row for each row of `x`, and one column for each term."""

    @abstractmethod
    def names(self, inputs: Sequence[str]) -> list[str]:
        """The name of each term."""

    def in_user_units(self, low: Array, span: Array) -> Array | None:
        """The matrix M such that [1, terms(x)] = [1, terms(low + span·x)] M, if there is one.

        With it, coefficients are reported for the inputs as the user gave them.
        """
        return None
