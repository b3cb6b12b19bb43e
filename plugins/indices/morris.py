"""Morris's screening: the changes of the output as one input moves at a time."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.design.trajectories import OUTER, steps_option, trajectories
from surrolab.core.errors import InputError
from surrolab.core.extension import Index, Subject
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Group
from surrolab.core.options import option, seed_option
from surrolab.core.runs.columns import varies

_TRIES = 200  # to draw a level that differs
_SLIGHT = 0.05  # of the largest effect


class Morris(Index):
    """The mean size of an input's effect (mu_star), and its spread (sigma), over its range."""

    name: ClassVar[str] = "morris"
    signed: ClassVar[tuple[str, ...]] = ("mu",)

    trajectories: int = option(
        200, "Trajectories", "Each moves every input once.", ge=2, le=100_000
    )
    steps: int = steps_option()
    seed: int = seed_option()

    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        moved, effects = _found_in(subject) if subject.runs else self._walked(subject)
        found = np.zeros((5, len(subject.laws.groups), effects.shape[1]))
        for at in np.unique(moved):
            own = np.ma.masked_invalid(effects[moved == at])
            size, half = (
                abs(own).mean(axis=0),
                1.96 * abs(own).std(axis=0, ddof=1) / np.sqrt(own.count(axis=0)),
            )
            values = own.mean(axis=0), own.std(axis=0, ddof=1), size, size - half, size + half
            found[:, at] = [each.filled(np.nan) for each in values]
        found[..., ~(np.fmax.reduce(found[2]) > 0)] = np.nan
        return dict(
            zip(("mu", "sigma", "mu_star", "mu_star_low", "mu_star_high"), found, strict=True)
        )

    def _walked(self, subject: Subject) -> tuple[Integers, Array]:
        """Which group each step moves, and its elementary effects."""
        groups, rng = subject.laws.groups, np.random.default_rng(self.seed)
        u = trajectories(self.trajectories, len(groups), self.steps, rng)
        margins = np.array([1e-12 if each.is_bounded else OUTER for each in groups])
        moves = np.diff(u, axis=1)
        moved, steps = np.abs(moves).argmax(axis=2), moves.sum(axis=2)
        places = margins + u * (1 - 2 * margins)
        for at, group in enumerate(groups):
            # These have no order to step along, so they jump between two draws.
            if len(group.columns) > 1 or subject.laws.inputs[group.columns[0]].levels:
                ends = _two_draws(group, self.trajectories, rng)
                places[..., at] = np.where(u[..., at] == u[:, :1, at], *ends[..., None])
                steps[moved == at] = 1 if len(group.columns) == 1 else 1 / 3  # a mean jump
        y = subject.evaluate(subject.laws.draw(places.reshape(-1, len(groups))))
        changes = np.diff(y.reshape(*u.shape[:2], -1), axis=1)
        effects = changes * varies(y.min(axis=0), y.max(axis=0)) / steps[..., None]
        return moved.ravel(), effects.reshape(-1, y.shape[1])

    def standing(self, indices: Mapping[str, Array]) -> Array:
        slight = _SLIGHT * np.fmax.reduce(indices["mu_star"])
        return 1.0 * (indices["mu_star_low"] > slight) - (indices["mu_star_high"] <= slight)


def _two_draws(group: Group, count: int, rng: np.random.Generator) -> Array:
    """Two lines of numbers, that draw different values if the group has any."""
    ends = rng.random((2, count))
    for _ in range(_TRIES):
        is_same = (group.draw(ends[0]) == group.draw(ends[1])).all(axis=1)
        ends[1, is_same] = rng.random(np.count_nonzero(is_same))
    return ends


def _found_in(subject: Subject) -> tuple[Integers, Array]:
    """The same for the neighbouring runs of a table that differ in one input, over its range."""
    x, y = subject.sample(0, 0)
    moves, span = np.diff(x, axis=0), np.ptp(x, axis=0)
    is_step = np.count_nonzero(moves, axis=1) == 1
    # The end of one trajectory may chance to lie a step from the start of the next.
    is_within = np.arange(1, len(x)) % (np.count_nonzero(span) + 1) > 0
    if is_step[is_within].all():
        is_step = is_within
    moved = np.abs(moves[is_step]).argmax(axis=1)
    if lacking := [
        e.name for at, e in enumerate(subject.laws.inputs) if span[at] and (moved == at).sum() < 2
    ]:
        raise InputError(
            f"Morris's method needs runs in pairs that differ in one input alone, and for "
            f"'{lacking[0]}' this table has too few. Make a morris design, and keep its order; or "
            "fit a model to the table, and analyse the model."
        )
    steps = moves[is_step].sum(axis=1) / span[moved]
    is_level = np.array([bool(each.levels) for each in subject.laws.inputs])[moved]
    return moved, np.diff(y, axis=0)[is_step] / np.where(is_level, np.sign(steps), steps)[:, None]
