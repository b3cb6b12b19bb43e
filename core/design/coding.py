"""The model that a design is for: the terms of a study's inputs, coded from −1 to 1."""

from collections.abc import Sequence

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.design.terms import Terms, check_size
from surrolab.core.extension import Basis
from surrolab.core.inputs.space import Space

_ROUNDING = 0.04  # of the standard deviation of an input


class Coding:
    """The first level of a categorical input has no indicator."""

    def __init__(
        self, space: Space, basis: Basis, only: Sequence[str], without: Sequence[str]
    ) -> None:
        # Derived inputs come last, so that it is they that are found to follow from the others.
        varying = {name: space.inputs[name] for name in (*space.varied, *space.derived)}
        self._factors = {name: e.labels[1:] for name, e in varying.items() if e.is_categorical}
        numeric = [name for name in varying if name not in self._factors]
        self._space, self._basis, self._terms = space, basis, Terms(numeric, self._factors, basis)
        self._which = self._terms.chosen(only, without)
        self.offered = self._terms.offered
        self.chosen = [self.offered[at] for at in self._which]
        self.names = [each.name for each in self.chosen]
        self._logarithmic = [name for name in numeric if name in space.logarithmic]

    @property
    def notices(self) -> list[str]:
        told = f"Log-uniform, and so taken by the logarithm: {wording.listing(self._logarithmic)}."
        return [told] * bool(self._logarithmic)

    def _numbers(self, name: str, x: Array) -> Array:
        numbers = self._space.numbers(name, x)
        return np.log(numbers) if name in self._logarithmic and numbers.min() > 0 else numbers

    def matrix(self, x: Array, *, rounded: bool = False) -> Array:
        """A row for each row of `x`. The numeric inputs are scaled over their range in it.

        If it may be `rounded`, an input that all but follows from the others is made to.
        """
        check_size(len(x), len(self.chosen))
        space, none = self._space, x[:, :0]
        numbers = np.column_stack([none, *(self._numbers(e, x) for e in self._terms.numeric)])
        span = np.ptp(numbers, axis=0)
        scaled = (numbers - numbers.min(axis=0)) / np.where(span > 0, span, 1)
        if rounded:
            _restore_ties(scaled)
        indicators = (
            x[:, [space.position[name]]] == np.arange(1, len(levels) + 1)
            for name, levels in self._factors.items()
        )
        coded = 2 * scaled - 1 if self._basis.is_polynomial else scaled
        lines = self._terms.values(self._which, coded, np.hstack([none, *indicators]))
        return np.ascontiguousarray(lines.T)


def _restore_ties(scaled: Array) -> None:
    """In place. Otherwise the design would chase the rounding errors of a mixture."""
    axes = np.full((1, len(scaled)), len(scaled) ** -0.5)
    for column in scaled.T:
        rest = column - axes @ column @ axes
        rest -= axes @ rest @ axes
        if (length := np.linalg.norm(rest)) <= _ROUNDING * np.linalg.norm(column - column.mean()):
            column -= rest
        else:
            axes = np.vstack([axes, rest / length])
