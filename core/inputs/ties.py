"""Finds the inputs that do not vary independently in a table of runs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtr

from surrolab.core.arrays import Array, Mask
from surrolab.core.runs.columns import varies

_FALSE_ALARM = 1e-3  # the chance of finding any tie in an independent sample
_NOTABLE = 0.15  # a weaker correlation is not worth losing two inputs' own indices
_RANDOM_ENOUGH = 5000  # runs; more add time, and only find ties too weak to matter


def tied_groups(x: Array, categorical: Mask) -> list[list[int]]:
    """A partition of the columns of `x`, in their order."""
    x = x[np.random.default_rng(0).choice(len(x), min(len(x), _RANDOM_ENOUGH), replace=False)]
    x = np.unique(x, axis=0)  # repeated runs are no further evidence
    varying = np.flatnonzero(varies(x.min(axis=0), x.max(axis=0)))
    groups = [[column] for column in range(x.shape[1])]
    if len(varying) < 2 or len(x) < 5:
        return groups

    x, numeric = x[:, varying], ~categorical[varying]
    chance = _by_contingency(x, numeric)
    # The axial runs of a composite design are no tie: settings of a design need a correlation.
    is_setting = numeric & np.array([len(np.unique(column)) <= 7 for column in x.T])
    chance[np.ix_(is_setting, is_setting)] = 1
    if np.count_nonzero(numeric) > 1:
        pairs = np.ix_(numeric, numeric)
        others = [_by_ranks(x[:, numeric]), _by_linear_relations(x[:, numeric])]
        chance[pairs] = np.minimum.reduce([chance[pairs], *others])
    tests = 3 * len(varying) * (len(varying) - 1) / 2  # Bonferroni's correction
    return joined(groups, varying[np.argwhere(np.triu(chance < _FALSE_ALARM / tests, 1))].tolist())


def joined(groups: list[list[int]], ties: Iterable[Iterable[int]]) -> list[list[int]]:
    """The partition in which the columns of each tie are together too."""
    for tie in filter(None, map(set, ties)):
        merged = sorted(column for group in groups if tie & {*group} for column in group)
        groups = [group for group in groups if group[0] not in merged] + [merged]
    return sorted(groups)


def _chance_of(correlation: Array, freedom: int) -> Array:
    """Student's two-sided test."""
    r = np.abs(correlation).clip(0, 1 - 1e-15)
    chance = 2 * stdtr(freedom, -r * np.sqrt(freedom / (1 - r * r)))
    return np.where(r > _NOTABLE, chance, 1)


def _by_ranks(x: Array) -> Array:
    """Spearman's test, for monotone dependence."""
    table = pd.DataFrame(x)
    chance = _chance_of(np.corrcoef(table.rank(), rowvar=False), len(x) - 2)
    # Where nearly all runs share one value, two rare others can coincide by luck.
    rare = np.array(
        [len(x) - table[column].value_counts().max() < min(10, len(x) / 2) for column in table]
    )
    return np.where(rare & rare[:, None], 1, chance)


def _by_linear_relations(x: Array) -> Array:
    """Finds sums that are fixed, such as a mixture's, even where no pair is much correlated."""
    n, d = x.shape
    if n < d + 2:
        return np.ones((d, d))
    standard = (x - x.mean(axis=0)) / np.ptp(x, axis=0)
    precision = np.linalg.inv(np.corrcoef(standard, rowvar=False) + 1e-10 * np.eye(d))
    inflation = precision.diagonal()
    determined = inflation > 50  # the others explain 98% of such a column
    partial = precision / np.sqrt(np.outer(inflation, inflation))
    return np.where(determined & determined[:, None], _chance_of(partial, n - d), 1)


def _by_contingency(x: Array, numeric: Mask) -> Array:
    """Tests of independence on levels or quartiles, for dependence of any shape."""
    n = len(x)
    classes = []
    for column, is_numeric in zip(x.T, numeric, strict=True):
        if is_numeric and len(np.unique(column)) > 4:
            column = np.searchsorted(np.quantile(column, [0.25, 0.5, 0.75]), column)
        classes.append(column[:, None] == np.unique(column))
    sizes = np.array([each.shape[1] for each in classes])
    starts = sizes.cumsum() - sizes
    members = np.hstack(classes).astype(float)
    seen = members.T @ members
    expected = np.outer(seen.diagonal(), seen.diagonal()) / n

    def by_pair(cells: Array) -> Array:
        return np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)

    # Pearson's statistic runs high on rare classes, and the likelihood ratio on thin tables.
    pearson = by_pair((seen - expected) ** 2 / expected)
    ratio = by_pair(2 * seen * np.log(seen.clip(1e-300) / expected))
    statistic = np.minimum(pearson, ratio).clip(0)
    freedom = np.outer(sizes - 1, sizes - 1).clip(1)
    return np.where(statistic - freedom > n * _NOTABLE**2, chdtrc(freedom, statistic), 1)
