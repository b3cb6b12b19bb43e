"""Dealing runs into folds, for validation and for the choices that a model makes by itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.options import option, whole_number
from surrolab.core.runs.columns import Input, first_near
from surrolab.core.runs.runs import Runs, Sample

FOLDS = 6


def folds_option() -> Any:
    return option(
        FOLDS,
        "Folds",
        "Hold out this many parts of the runs in turn, and refit without each.",
        ge=2,
    )


def twins(inputs: Sequence[Input], x: Array, y: Array) -> Integers:
    """For each run, the first that would give it away: one with the same inputs.

    With levels alone, new cases are replicates too, so only a copy gives a run away.
    """
    return first_near(np.column_stack([x, y]) if all(each.levels for each in inputs) else x)


def of_sample(sample: Sample, count: int, seed: int) -> Integers:
    first = twins(sample.inputs, sample.x, sample.y)
    return _dealt(first, (first == np.arange(len(first))).astype(np.intp), count, seed)


def of_runs(runs: Runs, folds: Any, seed: int) -> Integers:
    """The fold of each row. `folds` is a count, or a label for each row."""
    if not isinstance(folds, int | np.integer):
        return _labelled(len(runs.x), folds)
    whole_number("folds", folds, 2)
    first = twins(runs.inputs, runs.x, runs.y)
    known = np.zeros(len(first), dtype=np.intp)
    np.maximum.at(known, first, runs.usable.sum(axis=1))
    return _dealt(first, known, int(folds), seed)


def _dealt(first: Integers, known: Integers, count: int, seed: int) -> Integers:
    """At random, and evenly among sites with as many `known` outputs. With none, the fold is −1."""
    sites = np.random.default_rng(seed).permutation(np.flatnonzero(known))
    sites = sites[np.argsort(-known[sites], kind="stable")]
    fold = np.full(len(first), -1, dtype=np.intp)
    fold[sites] = np.arange(len(sites)) % count
    return fold[first]


def _labelled(rows: int, labels: Sequence[Any]) -> Integers:
    if np.shape(labels) != (rows,):
        raise InputError(f"folds: give a count, or one label for each of the {rows:,} rows.")
    fold, distinct = pd.factorize(np.asarray(labels))
    if (fold < 0).any():
        raise InputError(f"folds: there is no label for {wording.rows(np.flatnonzero(fold < 0))}.")
    if len(distinct) < 2:
        raise InputError("folds: give at least two different labels.")
    return fold


def scheme(runs: Runs, fold: Integers) -> str:
    return f"{len(np.unique(fold[runs.usable.any(axis=1)]))} folds"


def of_outputs(runs: Runs, fold: Integers, outputs: Integers) -> list[int]:
    """The folds that hold some of their runs."""
    return np.unique(fold[~np.isnan(runs.y[:, outputs]).all(axis=1)]).tolist()
