"""What can be told to be wrong with the rules of a study before any row is drawn."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.inputs.space import Space
from surrolab.core.options import OptionError
from surrolab.core.runs.formula import is_condition

ROUNDING = 1e-9


def check(space: Space) -> None:
    for each in space.constraints:
        if re.search(r"(?<![<>=!])=(?!=)", re.sub(r"([`'\"]).*?\1", "", each)):
            raise OptionError(
                f"'{each}' is an equality. Make it a mixture, or give one input a formula; to "
                "compare with a level, write ==.",
                ("constraints",),
            )
    _check_mixtures(space)
    _check_correlations(space)
    space.ties  # noqa: B018  (finding them checks every formula)
    for each in space.constraints:
        if not is_condition(each):
            raise OptionError(
                f"'{each}' is no condition: compare it, as in <= 1.", ("constraints",)
            )


def _check_names(space: Space, names: Iterable[str], section: str) -> None:
    for name in names:
        if name not in space.inputs:
            hint = wording.suggestion(name, space.inputs)
            raise OptionError(f"there is no input '{name}'. {hint}", (section,))


def _check_mixtures(space: Space) -> None:
    def refuse(reason: str) -> OptionError:
        return OptionError(reason, ("mixtures",))

    members = Counter(name for mixture in space.mixtures for name in mixture)
    _check_names(space, members, "mixtures")
    for name, times in members.items():
        each = space.inputs[name]
        if times > 1:
            raise refuse(f"'{name}' is listed twice, and an input can be in one mixture only.")
        if each.law != "uniform" or each.kind not in ("law", "value"):
            raise refuse(f"'{name}' is a share of a mixture, so give it only low and high.")
        if each.bounds[0] < 0 or each.bounds[1] > 1:
            raise refuse(
                f"the bounds of '{name}' should lie from 0 to 1: shares sum to 1, not 100."
            )
    for mixture in space.mixtures:
        if len(mixture) < 2:
            raise refuse("a mixture needs two inputs or more.")
        lows, highs = np.sum([space.inputs[name].bounds for name in mixture], axis=0)
        cannot = f"{wording.listing(mixture)} cannot sum to 1"
        if lows > 1 + ROUNDING:
            raise refuse(f"{cannot}, as their lows sum to {lows:g}. Lower some.")
        if highs < 1 - ROUNDING:
            raise refuse(f"{cannot}, as their highs sum to {highs:g}. Raise some.")


def _check_correlations(space: Space) -> None:
    def refuse(reason: str) -> OptionError:
        return OptionError(reason, ("correlations",))

    seen = set()
    for first, second, target in space.correlations:
        _check_names(space, pair := (first, second), "correlations")
        for name in pair:
            each = space.inputs[name]
            if each.kind in ("levels", "formula") or each.is_fixed:
                raise refuse(f"'{name}' ({each.description}) cannot be given a correlation.")
        if first == second or frozenset(pair) in seen:
            raise refuse(f"list each pair of two inputs once, unlike {first} and {second}.")
        if not -1 < target < 1:
            raise refuse(
                f"that of {first} and {second} should lie between −1 and 1, not at {target:g}. "
                "If one follows from the other, give it a formula."
            )
        seen.add(frozenset(pair))
    values, vectors = np.linalg.eigh(targets(space))
    if values[0] < -ROUNDING:
        names = np.compress(np.abs(vectors[:, 0]) > 0.1, list(space.inputs))
        raise refuse(
            f"those of {wording.listing(names)} contradict each other; a pair that is not listed "
            "counts as 0. Weaken some, or list the other pairs."
        )


def targets(space: Space) -> Array:
    """The matrix of rank correlations."""
    matrix = np.eye(len(space.inputs))
    for first, second, target in space.correlations:
        at = space.positions([first, second])
        matrix[at, at[::-1]] = target
    return matrix
