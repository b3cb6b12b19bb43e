"""Small pieces of the sentences that users read."""

import difflib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], most: int = 6) -> str:
    """'a, b and c', cut short when there are too many."""
    every = list(items)
    words = [str(item) for item in every[:most]]
    if len(every) > most:
        words[-1] = f"{len(every) - most + 1:,} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def rows(positions: ArrayLike) -> str:
    """'rows 3 and 8'. Users count from 1, starting under the header."""
    numbers = np.add(positions, 1).tolist()
    return f"row{'' if len(numbers) == 1 else 's'} {listing(numbers)}"


def by_output(notices: Iterable[tuple[str, str]]) -> list[str]:
    """Pairs of an output and a notice, with each notice said once for all its outputs."""
    outputs: dict[str, list[str]] = {}
    for output, notice in notices:
        outputs.setdefault(notice, []).append(output)
    return [f"{listing(names, most=12)}: {notice}" for notice, names in outputs.items()]


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The sentence that follows 'there is no such name'."""
    names = list(known)
    if close := difflib.get_close_matches(wrong, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"There are: {listing(names, most=12)}." if names else ""


def number(value: float) -> str:
    """Three significant digits, with no exponent for everyday sizes."""
    if np.isnan(value):
        return ""
    rounded = float(f"{value:.3g}")
    return f"{rounded:.0f}" if 100 <= abs(rounded) < 1e6 else f"{rounded:.3g}"
