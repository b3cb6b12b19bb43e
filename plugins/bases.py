"""The built-in regression bases."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import ClassVar, NamedTuple

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.extension import Basis, hookimpl
from surrolab.core.options import option


class Reach(NamedTuple):
    """Which products of inputs a polynomial has."""

    degree: int
    powers: int  # the highest power of one input
    products: int  # the most inputs in one term


class _Degree(NamedTuple):
    """The terms of one degree. Each is one of the degree below, times an input."""

    terms: list[tuple[int, ...]]  # the inputs that each multiplies
    below: Integers
    inputs: Integers


@lru_cache(maxsize=64)
def _degrees(inputs: int, reach: Reach) -> list[_Degree]:
    degrees, terms = [], [tuple[int, ...]()]
    for _ in range(reach.degree):
        grown = {}
        for at, term in enumerate(terms):
            first = term[-1] if term else 0
            for added in range(first, inputs if len({*term}) < reach.products else first + 1):
                if term.count(added) < reach.powers:
                    grown[*term, added] = at, added
        terms = list(grown)
        degrees.append(_Degree(terms, *np.array([*grown.values()], np.intp).reshape(-1, 2).T))
    return degrees


class Monomials(Basis):
    is_polynomial: ClassVar[bool] = True
    reach: ClassVar[Reach]

    def _listed(self, inputs: int) -> list[tuple[int, ...]]:
        return [term for degree in _degrees(inputs, self.reach) for term in degree.terms]

    def terms(self, x: Array) -> Array:
        blocks = [x if self.reach.degree else x[:, :0]]
        for degree in _degrees(x.shape[1], self.reach)[1:]:
            blocks.append(blocks[-1][:, degree.below] * x[:, degree.inputs])
        return np.hstack(blocks)

    def names(self, inputs: Sequence[str]) -> list[str]:
        return [
            "*".join(inputs[at] + f"^{power}" * (power > 1) for at, power in Counter(term).items())
            for term in self._listed(len(inputs))
        ]

    def count(self, inputs: int) -> int:
        degree, powers, products = self.reach
        return sum(
            math.comb(inputs, size)
            for size in range(1, products + 1)
            for exponents in product(range(1, powers + 1), repeat=size)
            if sum(exponents) <= degree
        )

    def in_user_units(self, low: Array, span: Array) -> Array:
        position = {term: at for at, term in enumerate([(), *self._listed(len(low))])}
        matrix = np.zeros((len(position), len(position)))
        for term, column in position.items():
            # Each factor is input/span − low/span, and their product is multiplied out.
            for takes in product((True, False), repeat=len(term)):
                parts = list(zip(term, takes, strict=True))
                factor = math.prod((1 if taken else -low[at]) / span[at] for at, taken in parts)
                matrix[position[tuple(at for at, taken in parts if taken)], column] += factor
        return matrix

    def per_level(self) -> Basis | None:
        degree, powers, products = self.reach
        if min(degree, products) <= 1:
            return None
        return Polynomial(degree=degree - 1, powers=powers, products=products - 1)


class Constant(Monomials):
    """No slope: far from the runs, predictions return to the mean. Suits most codes."""

    name: ClassVar[str] = "constant"
    with_levels: ClassVar[bool] = False
    reach: ClassVar[Reach] = Reach(0, 0, 0)


class Linear(Monomials):
    """A slope along each input."""

    name: ClassVar[str] = "linear"
    reach: ClassVar[Reach] = Reach(1, 1, 1)


class Interactions(Monomials):
    """Slopes, and the product of each pair of inputs."""

    name: ClassVar[str] = "interactions"
    is_tried: ClassVar[bool] = False
    reach: ClassVar[Reach] = Reach(2, 1, 2)


class Quadratic(Monomials):
    """Slopes, squares, and the product of each pair of inputs."""

    name: ClassVar[str] = "quadratic"
    reach: ClassVar[Reach] = Reach(2, 2, 2)


class Polynomial(Monomials):
    """Powers and products of the inputs, up to a degree."""

    name: ClassVar[str] = "polynomial"
    is_tried: ClassVar[bool] = False

    degree: int = option(2, "Degree", "1 for slopes, 2 for squares and products too.", ge=1, le=6)
    powers: int = option(
        6, "Highest power", "Of one input in a term. 1 leaves out squares.", expert=True, ge=1, le=6
    )
    products: int = option(
        6, "Inputs in a term", "At most. 1 leaves out products.", expert=True, ge=1, le=6
    )

    @property
    def reach(self) -> Reach:  # type: ignore[override]
        return Reach(self.degree, min(self.powers, self.degree), min(self.products, self.degree))


class Fourier(Basis):
    """Sines and cosines along each input, for periodic outputs."""

    name: ClassVar[str] = "fourier"

    harmonics: int = option(1, "Harmonics", "Frequencies for each input.", ge=1, le=100)
    period: float = option(1.0, "Period", "As a share of each input's range.", gt=0)

    def terms(self, x: Array) -> Array:
        angles = x[:, :, None] * (2 * np.pi / self.period * np.arange(1, self.harmonics + 1))
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(x), -1)

    def names(self, inputs: Sequence[str]) -> list[str]:
        orders = range(1, self.harmonics + 1)
        return [f"{wave}{k}({name})" for name in inputs for k in orders for wave in ("sin", "cos")]


@hookimpl
def surrolab_bases() -> list[type[Basis]]:
    return [Constant, Linear, Interactions, Quadratic, Polynomial, Fourier]
