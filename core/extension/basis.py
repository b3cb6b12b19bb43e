"""What a regression-basis plugin is."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension.plugin import Plugin, expect


class Basis(Plugin):
    """Regression terms in the numeric inputs, each input scaled to [0, 1].

    The engine adds the constant term, and drops the terms that depend on others.
    """

    kind: ClassVar[str] = "basis"
    hook: ClassVar[str] = "surrolab_bases"

    with_levels: ClassVar[bool] = True  # whether each level of a categorical input gets a term
    is_polynomial: ClassVar[bool] = False  # if so, a design gives it inputs from −1 to 1
    is_tried: ClassVar[bool] = True  # by Auto, as a trend

    @abstractmethod
    def terms(self, x: Array) -> Array:
        """One row for each row of `x`, and one column for each term."""

    @abstractmethod
    def names(self, inputs: Sequence[str]) -> list[str]:
        """The name of each term."""

    def count(self, inputs: int) -> int:
        """How many terms there are. Override it if naming them all could take long."""
        return len(self.names([f"x{at}" for at in range(inputs)]))

    def per_level(self) -> "Basis | None":
        """The terms that a design lets differ between the levels of a categorical input."""
        return None

    def in_user_units(self, low: Array, span: Array) -> Array | None:
        """The matrix M such that [1, terms(x)] = [1, terms(low + span·x)] M, if there is one.

        With it, coefficients are reported for the inputs as the user gave them.
        """
        return None

    def check(self) -> None:
        for inputs in (["a"], ["a", "b", "c"]):
            x = np.random.default_rng(0).random((9, len(inputs)))
            x[0], x[1] = 0, 1
            terms, names = self.terms(x), self.names(inputs)
            expect(len(set(names)) == len(names), "two of its terms have the same name.")
            expect(np.shape(terms) == (9, len(names)), "terms(x) must have a column for each name.")
            expect(self.count(len(inputs)) == len(names), "count disagrees with names.")
            expect(np.isfinite(terms).all(), "terms(x) must be finite from 0 to 1.")
            expect(
                np.allclose(self.terms(x[4:5]), terms[4:5]), "a row's terms depend on other rows."
            )
