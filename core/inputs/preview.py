"""A first look at a study that is being typed: what is wrong with it, and how each input varies."""

import dataclasses
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.inputs import sampling
from surrolab.core.inputs.draft import Draft
from surrolab.core.inputs.marginal import Marginal
from surrolab.core.inputs.random_field import RandomField
from surrolab.core.inputs.space import Space
from surrolab.core.runs.quantities import grid

_ROWS = 4000
_BINS = 24
_DRAWS = 20
_TAIL = 0.003  # that is not shown, where a law has no bound


class Density(NamedTuple):
    shares: Array  # of equal bins, or of levels
    labels: list[str]  # of each
    ends: tuple[str, str]
    is_discrete: bool
    description: str


class Draws(NamedTuple):
    field: RandomField
    places: Array
    terms: Array  # a row for each draw


@dataclass(frozen=True)
class Preview:
    draft: Draft
    densities: dict[int, Density]  # by the row of the draft; with the rules, if they can be obeyed
    space: Space | None
    achieved: list[float]  # for each correlation
    problems: list[InputError]  # the first that stops it, and those of other inputs
    fields: dict[str, Draws] = dataclasses.field(default_factory=dict)


def preview(draft: Draft) -> Preview:
    try:
        space = draft.space()
        x = sampling.draw(space, _ROWS, np.random.default_rng(0))
    except InputError as error:
        densities, problems = {}, [error]
        for at in range(len(draft.inputs)):
            try:
                if not (each := draft.marginal(at)).formula:
                    densities[at] = _density(each, each.quantiles((np.arange(_ROWS) + 0.5) / _ROWS))
            except InputError as own:
                problems.append(own)
        return Preview(draft, densities, None, [], problems)
    densities, fields, rng = {}, {}, np.random.default_rng(0)
    for at, (name, each) in enumerate(space.as_given.items()):
        if field := space.fields.get(name):
            terms = rng.standard_normal((_DRAWS, len(space.terms[name])))
            places = grid(*field.centres) if len(field.cells) == 2 else field.centres[0][:, None]
            fields[name] = Draws(field, places, terms)
        values = each.quantiles(rng.random(_ROWS)) if field else x[:, space.position[name]]
        densities[at] = _density(each, values)
    achieved = space.achieved(space.table(x))["achieved"].to_list()
    return Preview(draft, densities, space, achieved, [], fields)


def _density(marginal: Marginal, values: Array) -> Density:
    description = marginal.description
    if marginal.levels:
        labels = list(marginal.labels)
        counts = np.bincount(values.astype(int), minlength=len(labels))
        return Density(counts / _ROWS, labels, (labels[0], labels[-1]), True, description)
    if len(distinct := np.unique(values)) <= _BINS:
        labels, counts = list(map(wording.number, distinct)), np.unique_counts(values).counts
        return Density(counts / _ROWS, labels, (labels[0], labels[-1]), True, description)
    ends = np.where(
        np.isfinite(marginal.bounds), marginal.bounds, np.quantile(values, [_TAIL, 1 - _TAIL])
    )
    if marginal.law == "integer":
        edges = np.linspace(ends[0], ends[1] + 1, _BINS + 1).round()
        shares = np.histogram(values, edges)[0] / np.diff(edges)
        labels = [f"{low:.0f} to {high - 1:.0f}" for low, high in pairwise(edges)]
        return Density(
            shares / shares.sum(), labels, (f"{ends[0]:.0f}", f"{ends[1]:.0f}"), False, description
        )
    if marginal.law == "log-uniform":
        edges, description = np.geomspace(ends[0], ends[1], _BINS + 1), f"{description}; log scale"
    else:
        edges = np.linspace(ends[0], ends[1], _BINS + 1)
    shown = list(map(wording.number, edges))
    labels = [f"{low} to {high}" for low, high in pairwise(shown)]
    shares = np.histogram(values, edges)[0] / _ROWS
    return Density(shares, labels, (shown[0], shown[-1]), False, description)
