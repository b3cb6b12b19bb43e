"""The laws that an analysis assumes: independent groups of inputs, each drawn from one number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.inputs.space import InputRange, Space
from surrolab.core.inputs.ties import tied_groups
from surrolab.core.runs.columns import Input, level_of, match, pair, varies

_LEAST_ROWS = 10  # from which to draw a group of tied inputs


@dataclass(frozen=True)
class Group:
    """One input, or several that are tied."""

    name: str
    columns: list[int]
    law: str  # in words
    values: Array  # equally likely rows, or the two bounds if `is_uniform`
    is_uniform: bool = False

    @property
    def is_fixed(self) -> bool:
        return not varies(self.values.min(axis=0), self.values.max(axis=0)).any()

    def draw(self, u: Array) -> Array:
        """A row of the group's inputs for each number in [0, 1)."""
        if self.is_uniform:
            return self.values[0] + u[:, None] * (self.values[1] - self.values[0])
        return self.values[(u * len(self.values)).astype(int)]


@dataclass(frozen=True)
class Laws:
    inputs: tuple[Input, ...]
    groups: tuple[Group, ...]
    notices: tuple[str, ...] = ()

    def draw(self, u: Array) -> Array:
        """A matrix of inputs, from one of uniform numbers with a column for each group."""
        x = np.empty((len(u), len(self.inputs)))
        for group, numbers in zip(self.groups, u.T, strict=True):
            x[:, group.columns] = group.draw(numbers)
        return x

    @classmethod
    def of_study(cls, space: Space) -> Self:
        inputs = tuple(Input(name, each.labels) for name, each in space.inputs.items())
        groups = (_as_stated(at, each, space.inputs[each.name]) for at, each in enumerate(inputs))
        return cls(inputs, tuple(groups))

    @classmethod
    def of_runs(
        cls, inputs: tuple[Input, ...], x: Array, space: Space | None, *, keep_ties: bool
    ) -> Self:
        """As in the runs `x`, but for the inputs that the study describes."""
        names = [each.name for each in inputs]
        stated = stated_inputs(space, names) if space else {}
        partition = [[column] for column in range(len(inputs))]
        if keep_ties:
            partition = tied_groups(x, np.array([bool(each.levels) for each in inputs]))
        groups = tuple(
            _as_stated(members[0], inputs[members[0]], stated[members[0]])
            if len(members) == 1 and members[0] in stated
            else _as_run(members, inputs, x, stated)
            for members in partition
        )
        notices = list(_about_ties(groups, names))
        if held := [
            names[at]
            for each in groups
            if len(each.columns) > 1
            for at in each.columns
            if at in stated
        ]:
            notices.append(f"Being tied, {wording.listing(held)} only take values from the runs.")
        if space and (unknown := [name for name in space.inputs if not match(name, names)]):
            notices.append(
                f"In the study, but not inputs of the model: {wording.listing(unknown)}."
            )
        if space and (rest := [name for at, name in enumerate(names) if at not in stated]):
            notices.append(f"Not in the study, and so as in the runs: {wording.listing(rest)}.")
        return cls(inputs, groups, tuple(notices))


def stated_inputs(space: Space, names: Sequence[str]) -> dict[int, InputRange]:
    """What the study says of a model's inputs, by their positions."""
    pairs = zip(pair(list(space.inputs), names), space.inputs.values(), strict=True)
    if stated := {names.index(name): each for name, each in pairs if name}:
        return stated
    raise InputError(
        f"The study describes {wording.listing(space.inputs)}, and none of them is an input of the "
        f"model: {wording.listing(names)}."
    )


def _about_ties(groups: Sequence[Group], names: Sequence[str]) -> Iterator[str]:
    tied = [[names[at] for at in each.columns] for each in groups if len(each.columns) > 1]
    if tied:
        yield (
            f"Tied together in the runs: {'; '.join(wording.listing(each, 99) for each in tied)}. "
            "Sobol indices assume independent inputs, so tied ones move as one group, unless "
            "the option 'ties' is set to 'ignore'."
        )


def _allowed(known: Input, stated: InputRange) -> Array:
    """The study's bounds or levels, encoded as the model's input is."""
    if not stated.levels:
        if known.levels:
            raise InputError(f"'{known.name}' is categorical in the model: give it levels.")
        return np.array(stated.bounds)
    if not known.levels:
        try:
            return np.array(stated.levels, dtype=float)
        except ValueError:
            raise InputError(f"'{known.name}' is a number in the model: give it bounds.") from None
    for level in stated.levels:
        if level_of(level, known) is None:
            raise InputError(
                f"The study gives '{known.name}' the level '{level}', and the runs only have "
                f"{wording.listing(known.levels, most=12)}."
            )
    return np.array([known.levels.index(level_of(each, known)) for each in stated.levels], float)


def _as_stated(column: int, known: Input, stated: InputRange) -> Group:
    values = _allowed(known, stated)[:, None]
    if values.min() == values.max():
        law = f"fixed at {stated.levels[0] if stated.levels else f'{stated.low:g}'}"
    elif stated.levels:
        law = f"uniform over {wording.listing(stated.levels)}"
    else:
        law = f"uniform from {stated.low:g} to {stated.high:g}"
    return Group(known.name, [column], law, values, is_uniform=not stated.levels)


def _as_run(
    members: list[int], inputs: Sequence[Input], x: Array, stated: dict[int, InputRange]
) -> Group:
    """Whole rows of the table, so that tied inputs only meet as they did in some run."""
    name = "+".join(inputs[column].name for column in members)
    within = np.ones(len(x), dtype=bool)
    for column in stated.keys() & set(members):
        allowed, values = _allowed(inputs[column], stated[column]), x[:, column]
        if stated[column].levels:
            within &= np.isin(values, allowed)
        else:
            within &= (allowed[0] <= values) & (values <= allowed[1])
    rows = x[within][:, members]
    if len(rows) < min(_LEAST_ROWS, len(x)):
        raise InputError(
            f"The inputs {name} are tied in the runs, and only {wording.count(len(rows), 'run')} "
            "lie within the study's bounds. Widen the bounds, or set ties to 'ignore'."
        )
    law = "as in the runs" if within.all() else f"as in the {len(rows)} runs within the bounds"
    if len(members) == 1 and not varies(rows.min(), rows.max()):
        law = "fixed, as in the runs"
    # Sorted, so that evenly spread numbers give evenly spread values.
    return Group(name, members, law, rows[np.lexsort(rows.T[::-1])])
