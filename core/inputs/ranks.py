"""Rank correlations: imposed by Iman and Conover's (1982) reordering, and then tuned by moves.

Reordering cannot move a share of a mixture alone, and rejection shifts what it achieved. The moves
can, as they keep every row feasible.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from surrolab.core.arrays import Array, Integers, Mask
from surrolab.core.errors import InputError
from surrolab.core.inputs import rules
from surrolab.core.inputs.space import Space

_CLOSE = 0.002
_TOLERATED = 0.05
_ROUNDS = 400
_PATIENCE = 25  # rounds that gain under a hundredth


def reordered(u: Array, space: Space) -> Array:
    """Each line is for one input. Those outside the mixtures get their targets."""
    members = {name for mixture in space.mixtures for name in mixture}
    pairs = [pair[:2] for pair in space.correlations if not members & {*pair[:2]}]
    tied, size = np.unique([space.positions(pair) for pair in pairs]).astype(int), u.shape[1]
    if not 0 < len(tied) < size - 1:
        return u
    scores = ndtri((_ranks(u[tied]) + 1) / (size + 1))
    wanted = 2 * np.sin(np.pi / 6 * rules.targets(space)[np.ix_(tied, tied)])
    scores = _power(wanted, 0.5) @ _power(np.corrcoef(scores), -0.5) @ scores
    u[tied] = np.take_along_axis(np.sort(u[tied]), _ranks(scores), axis=1)
    return u


def _ranks(lines: Array) -> Integers:
    return lines.argsort(axis=1).argsort(axis=1)


def _power(correlations: Array, exponent: float) -> Array:
    values, vectors = np.linalg.eigh(correlations)
    return vectors * values.clip(1e-9) ** exponent @ vectors.T


class Tuner:
    """Brings the means of some products of standardised ranks to their targets.

    A move swaps one input, or a whole mixture, between two rows. For a pair within one mixture, a
    move draws the mixture anew, and the means and variances of its ranks are held as targets too.
    """

    def __init__(
        self, space: Space, x: Array, fresh: Callable[[], Array], rng: np.random.Generator
    ) -> None:
        self._space, self._x, self._fresh, self._rng = space, x, fresh, rng
        block: dict[str, tuple[str, ...]] = {name: (name,) for name in space.inputs}
        block |= {name: mixture for mixture in space.mixtures for name in mixture}
        pairs = [pair[:2] for pair in space.correlations]
        self._swapped = [*dict.fromkeys(block[name] for pair in pairs for name in pair)]
        self._redrawn = [*dict.fromkeys(block[a] for a, b in pairs if block[a] == block[b])]

        held = [name for mixture in self._redrawn for name in mixture]
        self._pairs = [space.positions(pair) for pair in [*pairs, *zip(held, held, strict=True)]]
        self._held = space.positions(held)
        self._scales = {at: rank_scale(x[:, at]) for pair in self._pairs for at in pair}
        self._features = self._features_of(x)
        self._targets = self._features.mean(axis=0)
        self._targets[: len(pairs)] = [pair.target for pair in space.correlations]

    def tuned(self, is_feasible: Callable[[Array], Mask], *, is_strict: bool) -> Array:
        """`is_feasible` also completes the rows. If `is_strict`, a missed target is an error."""
        x, rng, errors = self._x, self._rng, list[float]()
        pool = self._fresh() if self._redrawn else x
        while len(errors) < _ROUNDS and np.abs(self._gaps).max() > _CLOSE:
            errors.append(float(np.linalg.norm(self._gaps)))
            if len(errors) > _PATIENCE and errors[-1] > 0.99 * errors[-_PATIENCE]:
                break
            for columns in map(self._space.positions, self._swapped):
                rows = rng.permutation(len(x))[: len(x) // 2 * 2].reshape(-1, 2)
                self._move(rows, columns, x[rows[:, ::-1]], is_feasible)
            if self._redrawn and len(errors) % 4 == 0:
                pool = self._fresh()
            for columns in map(self._space.positions, self._redrawn):
                rows = rng.permutation(len(x))[:, None]
                self._move(rows, columns, pool[:, None], is_feasible)
        if is_strict:
            self._check()
        return x

    @property
    def _gaps(self) -> Array:
        return self._targets - self._features.mean(axis=0)

    def _features_of(self, x: Array) -> Array:
        z = {at: np.interp(x[:, at], *scale) for at, scale in self._scales.items()}
        return np.column_stack(
            [*(z[a] * z[b] for a, b in self._pairs), *(z[at] for at in self._held)]
        )

    def _move(
        self,
        rows: Integers,
        columns: list[int],
        donors: Array,
        is_feasible: Callable[[Array], Mask],
    ) -> None:
        """Each line of `rows` is one move. Of those that help, the first few are made."""
        moved = self._x[rows]
        moved[..., columns] = donors[..., columns]
        flat = moved.reshape(rows.size, -1)
        is_allowed = is_feasible(flat).reshape(rows.shape).all(axis=1)
        features = self._features_of(flat).reshape(*rows.shape, -1)
        changes = (features - self._features[rows]).sum(axis=1) / len(self._x)
        gaps = self._gaps
        helping = np.flatnonzero(is_allowed & (changes @ gaps > 0))
        left = np.linalg.norm(np.vstack([gaps, gaps - changes[helping].cumsum(axis=0)]), axis=1)
        made = helping[: left.argmin()]
        self._x[rows[made]], self._features[rows[made]] = moved[made], features[made]

    def _check(self) -> None:
        for (first, second, target), gap in zip(self._space.correlations, self._gaps, strict=False):
            if abs(gap) > _TOLERATED:
                raise InputError(
                    f"The correlation of {first} and {second} cannot be {target:g}: with the rest "
                    f"of the study, it comes no closer than {target - gap:.2f}. Weaken it, or what "
                    "else ties these inputs."
                )


def rank_scale(values: Array) -> tuple[Array, Array]:
    """The distinct values, and their standardised mean ranks."""
    distinct, counts = np.unique(values, return_counts=True)
    ranks = counts.cumsum() - counts / 2 - len(values) / 2
    return distinct, ranks / (np.sqrt(ranks**2 @ counts / len(values)) or 1)
