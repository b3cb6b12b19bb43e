"""The terms of a regression model in numeric and categorical inputs. Designs and PLS share them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension import Basis
from surrolab.core.numerics.threads import slices
from surrolab.core.options import option
from surrolab.core.runs.columns import key

CONSTANT = "constant"
MOST_TERMS = 3000
MOST_CELLS = 50_000_000  # of a model matrix; a computation holds about four
_MOST_LISTED = 50_000  # terms to choose from


class Term(NamedTuple):
    """A term of a basis, or 1, times the indicators of some levels."""

    name: str  # such as "depth*soil=clay"
    effect: str  # its name without the levels: "depth*soil"
    is_main: bool
    own: int  # its place among 1 and the terms of its basis
    levels: tuple[tuple[str, str], ...]  # of which inputs, and which


class Terms:
    """The constant, the main effects, and then the rest."""

    def __init__(
        self, numeric: Sequence[str], factors: Mapping[str, Sequence[str]], basis: Basis
    ) -> None:
        """`factors` gives the levels that are to have an indicator."""
        self.numeric, self._factors = list(numeric), factors
        self.bases: list[Basis | None] = [basis]  # of the terms with no indicator, with one…
        found: list[Term] = []
        for block in self._blocks((), list(factors) * basis.with_levels):
            own = self.bases[len(block)]
            size = 1 + (own.count(len(numeric)) if own and numeric else 0)
            if len(found) + size * math.prod(len(factors[each]) for each in block) > _MOST_LISTED:
                raise _too_many(f"over {_MOST_LISTED:,}")
            found += self._listed(block)
        self.offered = sorted(found, key=lambda term: not term.is_main)

    def _blocks(self, within: tuple[str, ...], others: list[str]) -> Iterator[tuple[str, ...]]:
        """Each set of categorical inputs whose indicators are multiplied."""
        yield within
        basis = self.bases[len(within)]
        for at, name in enumerate(others if basis else ()):
            if basis and len(self.bases) == len(within) + 1:
                self.bases.append(basis.per_level())
            yield from self._blocks((*within, name), others[at + 1 :])

    def own_names(self, indicators: int) -> list[str]:
        """Of the terms that go with so many indicators. The first stands for 1."""
        basis = self.bases[indicators]
        return ["", *(basis.names(self.numeric) if basis and self.numeric else ())]

    def _listed(self, block: tuple[str, ...]) -> Iterator[Term]:
        names, mains = self.own_names(len(block)), {*self.numeric, *block, CONSTANT}
        for chosen in product(*(self._factors[name] for name in block)):
            levels = tuple(zip(block, chosen, strict=True))
            for at, own in enumerate(names):
                effect = "*".join(filter(None, [own, *block])) or CONSTANT
                yield Term(term_name(own, levels), effect, effect in mains, at, levels)

    def chosen(self, only: Sequence[str], without: Sequence[str]) -> Integers:
        """The places of the terms that the user keeps."""
        wanted = {0, *self._named(only)} if only else set(range(len(self.offered)))
        # What a lower degree has done away with need not be left out.
        without = [name for name in without if not self._is_beyond(name)]
        if not (wanted := wanted - self._named(without)):
            raise InputError("Every term is left out. Keep at least one.")
        check_size(0, len(wanted))
        return np.array(sorted(wanted))

    @cached_property
    def _known(self) -> dict[tuple[str, ...], set[int]]:
        """By the names of terms or of whole effects, with their factors in any order."""
        known: dict[tuple[str, ...], set[int]] = {}
        for at, term in enumerate(self.offered):
            for name in (term.name, term.effect):
                known.setdefault(_factors(name), set()).add(at)
        return known

    def _is_beyond(self, name: str) -> bool:
        """Whether it is a product of these inputs, but not one of the model."""
        parts = (re.sub(r"\^\d+$", "", each) for each in _factors(name))
        return _factors(name) not in self._known and all((each,) in self._known for each in parts)

    def _named(self, names: Sequence[str]) -> set[int]:
        for name in names:
            if _factors(name) not in self._known:
                hint = wording.suggestion(name, dict.fromkeys(each.effect for each in self.offered))
                raise InputError(f"The model has no term '{name}'. {hint}")
        return {at for name in names for at in self._known[_factors(name)]}

    def own_terms(self, indicators: int, numbers: Array) -> Array:
        """The columns that `own_names` names."""
        basis, ones = self.bases[indicators], np.ones((len(numbers), 1))
        return np.hstack([ones, basis.terms(numbers)]) if basis and self.numeric else ones

    def values(self, which: Integers, numbers: Array, indicators: Array) -> Array:
        """A line for each of some terms.

        `numbers` has a column for each numeric input, and `indicators` for each level in turn.
        """
        widths = [len(self.own_names(depth)) for depth in range(len(self.bases))]
        starts = np.cumsum([0, *widths])
        levels = ((name, level) for name, each in self._factors.items() for level in each)
        place = {level: starts[-1] + at for at, level in enumerate(levels)}
        parts = np.zeros((len(self.bases), len(which)), dtype=np.intp)  # 0 is a line of ones
        for at, term in enumerate(self.offered[each] for each in which):
            found = [starts[len(term.levels)] + term.own, *(place[each] for each in term.levels)]
            parts[: len(found), at] = found

        values = np.empty((len(which), len(numbers)))
        for rows in slices(len(numbers), 1_000_000 // max(starts[-1], len(which))):
            own = (self.own_terms(depth, numbers[rows]).T for depth in range(len(self.bases)))
            lines = np.vstack([*own, indicators[rows].T])
            values[:, rows] = lines[parts[0]]
            for part in parts[1:]:
                values[:, rows] *= lines[part]
        return values


def term_name(own: str, levels: Sequence[tuple[str, str]]) -> str:
    return "*".join(filter(None, [own, *map("=".join, levels)])) or CONSTANT


def readable(name: str, most: int | None = None) -> str:
    """As in a² × soil=clay. To fit in `most` letters, each factor is shortened."""
    for power, sign in enumerate("²³⁴⁵⁶", start=2):
        name = name.replace(f"^{power}", sign)
    factors = name.split("*")
    if most and len(" × ".join(factors)) > most:
        share = max((most + 3) // len(factors) - 3, 7)
        factors = [wording.shortened(each, share) for each in factors]
    return " × ".join(factors)


def label(name: str) -> str:
    """For an axis, or a narrow column."""
    return readable(name, 32)


def terms_option() -> Any:
    return option("polynomial", "Terms", "Of the regression model.")


def only_option() -> Any:
    help = "Keep these terms alone, and the constant: a, a^2, a*b."
    return option((), "Only the terms", help, expert=True)


def without_option() -> Any:
    help = "Leave these terms out. A categorical input's name stands for all its levels."
    return option((), "Without the terms", help, expert=True)


def check_size(rows: int, terms: int, noun: str = "candidates") -> None:
    if terms > MOST_TERMS:
        raise _too_many(f"{terms:,}")
    if rows * terms > MOST_CELLS:
        raise InputError(
            f"The model matrix would take too much memory: {rows:,} {noun} by {terms:,} terms, "
            f"and the limit is {MOST_CELLS:,} cells. Use at most {MOST_CELLS // terms:,} {noun}, "
            "or fewer terms."
        )


def _factors(name: str) -> tuple[str, ...]:
    plain = name.replace("**", "^").replace("×", "*").replace("²", "^2").replace("³", "^3")
    return tuple(sorted(map(key, plain.split("*"))))


def _too_many(count: str) -> InputError:
    return InputError(
        f"The model has {count} terms, and the limit is {MOST_TERMS:,}. Lower the degree, leave "
        "out terms, or take fewer inputs."
    )
