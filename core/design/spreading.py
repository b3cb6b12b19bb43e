"""Spreads runs by moves that obey the study: one input, or a mixture, is swapped between two runs.

A measure of crowding is a sum of products, so one matrix product rates all the swaps of an input
at once, and many of them are made together.
"""

import math
from typing import NamedTuple

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.design.crowding import Crowding, Cube
from surrolab.core.design.leash import Leash
from surrolab.core.handle import Handle
from surrolab.core.inputs.space import Space

MOST_RUNS = 5000  # the work grows with their square
_GROUP = 128  # runs that trade with each other at one time
_DONORS = 512
_WORK = 8e7  # pairs, times inputs, times passes
_PASSES = 3, 10
_FLOOR = -300  # of a logarithm: smaller products would be denormal, and slow


class _Products(NamedTuple):
    """Of a group of runs: logarithms for their pairs with all runs, and their own products."""

    pairs: Array
    own: Array


class _Step(NamedTuple):
    """A group of runs, and the inputs that are to move among them."""

    rows: Integers
    axes: list[int]
    leash: Leash
    rest: _Products  # of all other inputs
    others: Array  # their terms, weighted
    theirs: Array  # the terms of these inputs


class Spreader:
    """Moves the new runs. Those that were made before only repel them."""

    def __init__(
        self, space: Space, kind: type[Crowding], x: Array, made: Array, rng: np.random.Generator
    ) -> None:
        self._space, self._rng, self._new = space, rng, len(x)
        self._cube = Cube(space)
        self._measure = kind(self._cube)
        self._x = np.vstack([x, made])
        self._places = self._cube.places(self._x)
        self._weights = self._measure.own_weights(len(self._x))

    def spread(self, pool: Array, effort: float, handle: Handle, *, whole: bool = False) -> Array:
        """Mixtures may take their shares from the `pool`. If `whole`, runs are its rows."""
        axis = {name: at for at, name in enumerate(self._space.varied)}
        mixtures = [[axis[name] for name in each if name in axis] for each in self._space.mixtures]
        single = [[at] for at in axis.values() if not any(at in each for each in mixtures)]
        swapped = [] if whole else [each for each in (*single, *mixtures) if each]
        replaced = [list(axis.values())] if whole else mixtures * self._measure.moves_mixtures
        groups = math.ceil(self._new / _GROUP)
        cost = len(axis) * self._new * len(self._x)
        passes = max(round(effort * np.clip(_WORK / cost, *_PASSES)), 2)
        handle.begin("Spreading the runs", passes)
        for done in range(passes):
            self._measure.adapt(self._places, progress := done / (passes - 1))
            for rows in np.array_split(self._rng.permutation(self._new), groups):
                products = self._between(list(axis.values()), self._places[:, rows], self._places)
                for axes in swapped:
                    handle.check()
                    step = self._step(rows, axes, products)
                    products = self._make(step, *self._swaps(step, progress)) or products
                for axes in filter(None, replaced):
                    handle.check()
                    step = self._step(rows, axes, products)
                    products = self._make(step, *self._replacements(step, pool)) or products
            handle.advance()
        return self._x[: self._new]

    def _between(self, axes: list[int], some: Array, others: Array) -> _Products:
        """What these inputs bring. `some` and `others` have a line of places for each."""
        measure = self._measure
        pairs = measure.log_factors(axes[0], some[0], others[0])
        own = measure.own_factors(axes[0], some[0])
        for axis, one, other in zip(axes[1:], some[1:], others[1:], strict=True):
            pairs += measure.log_factors(axis, one, other)
            own *= measure.own_factors(axis, one)
        return _Products(pairs, own)

    def _step(self, rows: Integers, axes: list[int], products: _Products) -> _Step:
        places = self._places[axes]
        part = self._between(axes, places[:, rows], places)
        rest = _Products(products.pairs - part.pairs, products.own / part.own)
        weighted = _Products(rest.pairs, rest.own * self._weights)
        columns = [self._cube.columns[axis] for axis in axes]
        leash = Leash(self._space, self._x[: self._new], columns)
        return _Step(rows, axes, leash, rest, _terms(weighted, rows), _terms(part, rows))

    def _swaps(self, step: _Step, progress: float) -> tuple[Integers, Array]:
        """Pairs of runs, the best first, and the row that each takes its values from."""
        rows, _, leash, _, others, theirs = step
        taking = others @ theirs.T  # the crowding of each run, if it had another's value
        changes = taking - taking.diagonal()[:, None] + others[:, rows] * theirs[:, rows]
        changes += changes.T
        np.fill_diagonal(changes, np.inf)
        leash.forbid(changes, rows)
        # Early on some runs sit out, or the same few swaps would be refused again and again.
        changes[:, self._rng.random(len(rows)) < 0.3 * (1 - progress)] = np.inf
        partners = changes.argmin(axis=1).tolist()
        taken, pairs = set[int](), []
        for at in _helping(changes.min(axis=1)).tolist():
            if taken.isdisjoint(pair := (at, partners[at])):
                taken.update(pair)
                pairs.append(pair)
        moves = rows[np.array(pairs, dtype=np.intp).reshape(-1, 2)]
        return moves, self._x[moves[:, ::-1]]

    def _replacements(self, step: _Step, pool: Array) -> tuple[Integers, Array]:
        """The same for single runs, which take their values from the pool."""
        rows, axes, _, _, others, theirs = step
        donors = pool[self._rng.permutation(len(pool))[:_DONORS]]
        offered = self._between(axes, self._cube.places(donors, axes), self._places[axes])
        changes = others @ _terms(offered).T - (others * theirs).sum(axis=1)[:, None]
        chosen, order = changes.argmin(axis=1), _helping(changes.min(axis=1))
        order = order[np.sort(np.unique(chosen[order], return_index=True)[1])]
        return rows[order, None], donors[chosen[order], None]

    def _make(self, step: _Step, moves: Integers, donors: Array) -> _Products | None:
        """The new products, if any move is made. As they interact, fewer may do better."""
        rows, axes, leash, rest, others, theirs = step
        columns = [self._cube.columns[axis] for axis in axes]
        moved = self._x[moves]
        moved[..., columns] = donors[..., columns]
        is_allowed = leash.allows(moves, moved)
        moves, moved = moves[is_allowed], moved[is_allowed]
        others[:, rows] /= 2  # pairs within the group are counted twice
        before, count = np.vdot(others, theirs), len(moves)
        offered = self._cube.places(moved.reshape(moves.size, self._x.shape[1]), axes)
        while count:
            taken, places = moves[:count].ravel(), self._places[axes]
            places[:, taken] = offered[:, : len(taken)]
            part = self._between(axes, places[:, rows], places)
            if np.vdot(others, _terms(part, rows)) < before:
                self._x[moves[:count]], self._places[axes] = moved[:count], places
                return _Products(rest.pairs + part.pairs, rest.own * part.own)
            count //= 2
        return None


def _terms(products: _Products, rows: Integers | None = None) -> Array:
    """A line for each run. Given their `rows`, a run is no pair with itself."""
    pairs = np.exp(products.pairs.clip(_FLOOR, -_FLOOR))
    if rows is not None:
        pairs[np.arange(len(rows)), rows] = 0
    return np.hstack([pairs, products.own]) if products.own.size else pairs


def _helping(changes: Array) -> Integers:
    """The best first."""
    return np.argsort(changes)[: np.count_nonzero(changes < 0)]
