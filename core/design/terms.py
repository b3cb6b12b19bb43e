"""The terms of a regression model in the inputs of a study, and its model matrix."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.inputs.space import Space
from surrolab.core.numerics.threads import slices
from surrolab.core.runs.columns import key

CONSTANT = "constant"
MOST_TERMS = 3000
MOST_CELLS = 50_000_000  # of a model matrix; the search holds about four
_MOST_LISTED = 50_000  # terms to choose from


class Term(NamedTuple):
    name: str  # such as "depth*soil=clay"
    effect: str  # its name without the levels: "depth*soil"
    is_main: bool


class _Block(NamedTuple):
    """The terms of a basis, each times the indicators of some categorical inputs."""

    basis: Basis | None
    factors: tuple[str, ...]


class Terms:
    """The constant, the main effects, and then the rest. A first level has no indicator."""

    def __init__(
        self, space: Space, basis: Basis, only: Sequence[str] = (), without: Sequence[str] = ()
    ) -> None:
        self._space = space
        # Derived inputs come last, so that it is they that are found to follow from the others.
        varying = [*space.varied, *space.derived]
        self._numeric = [name for name in varying if not space.inputs[name].is_categorical]
        factors = [name for name in varying if name not in self._numeric] * basis.with_levels
        self._blocks, self._width = [], 0
        for block in _blocks(basis, (), factors):
            self._blocks.append(block)
            self._width += self._size(block)
            if self._width > _MOST_LISTED:
                raise _too_many(f"over {_MOST_LISTED:,}")
        self.offered = [term for block in self._blocks for term in self._listed(block)]
        wanted = {0, *self._named(only)} if only else set(range(len(self.offered)))
        wanted -= self._named(without)
        order = sorted(range(len(self.offered)), key=lambda at: not self.offered[at].is_main)
        kept = [at for at in order if at in wanted]
        check_size(0, len(kept))
        if not kept:
            raise InputError("Every term is left out. Keep at least one.")
        self._chosen: Integers = np.array(kept)
        self.in_order = [self.offered[at] for at in order]
        self.chosen = [self.offered[at] for at in kept]

    def _size(self, block: _Block) -> int:
        own = block.basis.count(len(self._numeric)) if block.basis and self._numeric else 0
        return (1 + own) * math.prod(len(self._levels(name)) for name in block.factors)

    def _levels(self, name: str) -> tuple[str, ...]:
        return self._space.inputs[name].labels[1:]

    def _listed(self, block: _Block) -> Iterator[Term]:
        basis, factors = block
        own = basis.names(self._numeric) if basis and self._numeric else []
        mains = {*self._numeric, *factors, CONSTANT}
        for levels in product(*map(self._levels, factors)):
            indicators = [f"{name}={level}" for name, level in zip(factors, levels, strict=True)]
            for part in [(), *zip(own)]:
                effect = "*".join([*part, *factors]) or CONSTANT
                yield Term("*".join([*part, *indicators]) or CONSTANT, effect, effect in mains)

    def _named(self, names: Sequence[str]) -> set[int]:
        """By the names of terms or of whole effects, with their factors in any order."""
        known: dict[tuple[str, ...], set[int]] = {}
        for at, term in enumerate(self.offered if names else ()):
            for name in (term.name, term.effect):
                known.setdefault(_factors(name), set()).add(at)
        for name in names:
            if _factors(name) not in known:
                hint = wording.suggestion(name, dict.fromkeys(each.effect for each in self.offered))
                raise InputError(f"The model has no term '{name}'. {hint}")
        return {at for name in names for at in known[_factors(name)]}

    def matrix(self, x: Array) -> Array:
        """A row for each row of `x`. The numeric inputs are scaled over their range in it."""
        check_size(len(x), len(self.chosen))
        numbers = np.empty((len(x), len(self._numeric)))
        for at, name in enumerate(self._numeric):
            numbers[:, at] = self._space.numbers(name, x)
        span = np.ptp(numbers, axis=0)
        scaled = (numbers - numbers.min(axis=0)) / np.where(span > 0, span, 1)
        matrix = np.empty((len(x), len(self._chosen)))
        for rows in slices(len(x), 1_000_000 // self._width):
            blocks = [self._columns(block, scaled[rows], x[rows]) for block in self._blocks]
            matrix[rows] = np.hstack(blocks)[:, self._chosen]
        return matrix

    def _columns(self, block: _Block, scaled: Array, x: Array) -> Array:
        basis, factors = block
        columns = np.ones((len(x), 1))
        if basis and self._numeric:
            own = basis.terms(2 * scaled - 1 if basis.is_polynomial else scaled)
            columns = np.hstack([columns, own])
        for name in reversed(factors):
            codes = x[:, [self._space.position[name]]]
            indicators = codes == np.arange(1, len(self._levels(name)) + 1)
            columns = (indicators[:, :, None] * columns[:, None]).reshape(len(x), -1)
        return columns


def check_size(rows: int, terms: int) -> None:
    if terms > MOST_TERMS:
        raise _too_many(f"{terms:,}")
    if rows * terms > MOST_CELLS:
        raise InputError(
            f"The model matrix would take too much memory: {rows:,} candidates by {terms:,} terms, "
            f"and the limit is {MOST_CELLS:,} cells. Use at most {MOST_CELLS // terms:,} "
            "candidates, or fewer terms."
        )


def _blocks(basis: Basis | None, within: tuple[str, ...], others: list[str]) -> Iterator[_Block]:
    yield _Block(basis, within)
    for at, name in enumerate(others if basis else ()):
        yield from _blocks(basis and basis.per_level(), (*within, name), others[at + 1 :])


def _factors(name: str) -> tuple[str, ...]:
    return tuple(sorted(key(part) for part in name.replace("**", "^").replace("×", "*").split("*")))


def _too_many(count: str) -> InputError:
    return InputError(
        f"The model has {count} terms, and a design can have {MOST_TERMS:,}. Lower the degree, "
        "leave out terms, or fix some inputs."
    )
