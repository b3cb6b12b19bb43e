"""The laws that an analysis assumes: independent groups of inputs, each drawn from one number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.inputs import sampling
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.space import Space
from surrolab.core.inputs.ties import joined, tied_groups
from surrolab.core.runs.columns import Input, find_all, level_of, match, pair, varies
from surrolab.core.runs.fidelities import names_fidelities
from surrolab.core.runs.quantities import brief, fields_among

_STUDY_ROWS = 16_384  # that stand for the inputs which the rules of a study tie
_GROUP_ROWS = 65_536  # that stand for inputs which the user groups
_LEAST_ROWS = 10  # from which to draw a group of tied inputs


@dataclass(frozen=True)
class Group:
    """One input, or several that are tied."""

    name: str
    columns: list[int]
    law: str  # in words
    draw: Callable[[Array], Array]  # a row of its inputs for each number in [0, 1)
    is_fixed: bool
    rows: Array | None = None  # if it is one of these
    is_tie: bool = False  # of inputs that depend on each other
    is_bounded: bool = True

    @classmethod
    def of_rows(cls, name: str, columns: list[int], law: str, rows: Array) -> Self:
        """Equally likely ones. They are sorted, so that spread numbers give spread values."""
        rows = rows[np.lexsort(rows.T[::-1])]
        is_fixed = not varies(rows.min(axis=0), rows.max(axis=0)).any()
        return cls(
            name,
            columns,
            law,
            lambda u: rows[(u * len(rows)).astype(int)],
            is_fixed,
            rows,
            len(columns) > 1,
        )


@dataclass(frozen=True)
class Laws:
    inputs: tuple[Input, ...]
    groups: tuple[Group, ...]
    notices: tuple[str, ...] = ()
    tied_in_runs: str = ""  # which inputs are, in words

    @property
    def varying(self) -> list[int]:
        """The positions of the groups that do; or of the first, so that there is one to try."""
        return [at for at, each in enumerate(self.groups) if not each.is_fixed] or [0]

    def about(self, rows: Sequence[list[int]]) -> tuple[list[str], list[str]]:
        """The name and the law of each of these groups or single inputs."""
        group = {column: each for each in self.groups for column in each.columns}
        names = [group[e[0]].name if e[1:] else self.inputs[e[0]].name for e in rows]
        return names, [group[each[0]].law for each in rows]

    def grouped(self, wanted: Sequence[str]) -> Self:
        """With each set of inputs, such as 'a+b', as one group, with all that they are tied to.

        The terms of a random field always make one.
        """
        names = [each.name for each in self.inputs]
        sets = [
            [names.index(e) for e in find_all(map(str.strip, text.split("+")), names)]
            for text in wanted
        ]
        fields = [each.columns.tolist() for each in fields_among(names)]
        sets += fields
        own = {tuple(each.columns): each for each in self.groups}
        if not (new := [e for e in joined([list(e) for e in own], sets) if tuple(e) not in own]):
            return self
        strata = np.tile(np.arange(_GROUP_ROWS) + 0.5, (len(self.groups), 1)) / _GROUP_ROWS
        x = self.draw(np.random.default_rng(0).permuted(strata, axis=1).T)
        groups = [each for each in self.groups if not any(each.columns[0] in e for e in new)]
        for columns in new:
            name = "+".join(brief([names[at] for at in columns]))
            law = "a random field" if columns in fields else "each by its own law"
            is_tie = not wanted and any(e.is_tie and e.columns[0] in columns for e in self.groups)
            groups.append(replace(Group.of_rows(name, columns, law, x[:, columns]), is_tie=is_tie))
        return replace(self, groups=tuple(groups))

    def draw(self, u: Array) -> Array:
        """A matrix of inputs, from one of uniform numbers with a column for each group."""
        x = np.empty((len(u), len(self.inputs)))
        for group, numbers in zip(self.groups, u.T, strict=True):
            x[:, group.columns] = group.draw(numbers)
        return x

    @classmethod
    def of_study(cls, space: Space) -> Self:
        inputs = tuple(Input(name, each.labels) for name, each in space.inputs.items())
        study = _Study(space, inputs)
        return cls(inputs, tuple(map(study.group, study.partition)))

    @classmethod
    def of_runs(
        cls, inputs: tuple[Input, ...], x: Array, space: Space | None, *, keep_ties: bool
    ) -> Self:
        """As in the runs `x`, but for the inputs that the study describes."""
        names = [each.name for each in inputs]
        study = _Study(space, inputs) if space else None
        stated = study.stated if study else {}
        partition = study.partition if study else [[column] for column in range(len(inputs))]
        if keep_ties:
            partition = joined(
                partition, tied_groups(x, np.array([bool(e.levels) for e in inputs]))
            )
        groups, in_runs = [], []
        for members in partition:
            if study and members in study.partition and members[0] in stated:
                groups.append(study.group(members))
            else:
                groups.append(_as_run(members, inputs, x, stated))
                in_runs += [members] * (len(members) > 1)
        notices = []
        if held := [names[at] for members in in_runs for at in members if at in stated]:
            notices.append(f"Being tied, {wording.listing(held)} only take values from the runs.")
        given = (
            [e for e in space.varied if not names_fidelities(e, space.inputs[e].labels)]
            if space
            else []
        )
        if unknown := [name for name in given if not match(name, names)]:
            notices.append(
                f"In the study, but not inputs of the model: {wording.listing(unknown)}."
            )
        if space and (rest := [name for at, name in enumerate(names) if at not in stated]):
            notices.append(f"Not in the study, and so as in the runs: {wording.listing(rest)}.")
        tied = "; ".join(wording.listing([names[at] for at in each], 99) for each in in_runs)
        return cls(inputs, tuple(groups), tuple(notices), tied)


def stated_inputs(space: Space, names: Sequence[str]) -> dict[int, str]:
    """The study's names for a model's inputs, by their positions."""
    pairs = zip(pair(list(space.inputs), names), space.inputs, strict=True)
    if stated := {names.index(name): own for name, own in pairs if name}:
        return stated
    raise InputError(
        f"The study describes {wording.listing(space.inputs)}, and none of them is an input of the "
        f"model: {wording.listing(names)}."
    )


class _Study:
    """What a study says of the inputs of a model, which may be only some of its own."""

    def __init__(self, space: Space, inputs: Sequence[Input]) -> None:
        self._space, self._inputs = space, inputs
        self._names = stated_inputs(space, [each.name for each in inputs])
        self.stated = {column: space.inputs[name] for column, name in self._names.items()}
        varying = {name for name, each in space.inputs.items() if not each.is_fixed}
        binding = [*self._names.values(), *sampling.sometimes_undefined(space)]
        ties = [space.positions(varying.intersection(e)) for e in space.ties_through(binding)]
        self._ruled = {at for tie in ties for at in tie}
        blocks = joined([[at] for at in range(len(space.inputs))], ties)
        own = [[c for c, name in self._names.items() if space.position[name] in b] for b in blocks]
        self.partition = joined([[column] for column in range(len(inputs))], own)

    @cached_property
    def _sample(self) -> Array:
        return sampling.draw(self._space, _STUDY_ROWS, np.random.default_rng(0))

    def group(self, columns: list[int]) -> Group:
        name = "+".join(self._inputs[column].name for column in columns)
        places = self._space.positions(self._names[column] for column in columns)
        if places[0] in self._ruled:
            rows = np.column_stack(
                [
                    self._encoded(c, self._sample[:, at])
                    for c, at in zip(columns, places, strict=True)
                ]
            )
            return Group.of_rows(name, columns, "by the rules of the study", rows)
        stated = self.stated[column := columns[0]]

        def draw(u: Array) -> Array:
            return self._encoded(column, stated.quantiles(u))[:, None]

        allowed_values(self._inputs[column], stated)  # a mismatch is refused before any work
        is_bounded = bool(stated.levels) or bool(np.isfinite(stated.bounds).all())
        return Group(
            name, columns, stated.description, draw, stated.is_fixed, is_bounded=is_bounded
        )

    def _encoded(self, column: int, values: Array) -> Array:
        allowed = allowed_values(self._inputs[column], self.stated[column])
        return allowed[values.astype(int)] if self.stated[column].levels else values


def allowed_values(known: Input, stated: Marginal) -> Array:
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


def _as_run(
    members: list[int], inputs: Sequence[Input], x: Array, stated: dict[int, Marginal]
) -> Group:
    """Whole rows of the table, so that tied inputs only meet as they did in some run."""
    name = "+".join(inputs[column].name for column in members)
    within = np.ones(len(x), dtype=bool)
    for column in stated.keys() & set(members):
        allowed, values = allowed_values(inputs[column], stated[column]), x[:, column]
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
    return Group.of_rows(name, members, law, rows)
