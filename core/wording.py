"""Small pieces of the sentences that users read."""

import difflib
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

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


def unused(wish: str, taken: Collection[str]) -> str:
    names = itertools.chain([wish], (f"{wish}_{number}" for number in itertools.count(2)))
    return next(each for each in names if each not in taken)


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, with no exponent for everyday sizes."""
    if np.isnan(value):
        return ""
    rounded = float(f"{value:.{digits}g}")
    if 10 ** (digits - 1) <= abs(rounded) < 1e6:
        return f"{rounded:.0f}"
    # Trailing zeros are kept where they are digits of a longer number.
    return f"{value:.{digits}g}" if rounded == value else f"{value:#.{digits}g}"


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def duration(seconds: float) -> str:
    minutes, hours = seconds / 60, seconds / 3600
    if minutes < 1.5:
        return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
    if hours < 1.5:
        return f"{minutes:.0f} min"
    return f"{hours:.1f} h" if hours < 48 else f"{hours / 24:.1f} days"


def are_figures(cells: Any) -> bool:
    """Whether a column is best aligned at the right: numbers, or text made from numbers."""
    return cells.dtype.kind in "iuf" or any(re.match(r"-?\d", str(cell)) for cell in cells[:9])


def shortened(text: str, most: int) -> str:
    half = (most - 1) // 2
    return text if len(text) <= most else f"{text[:half]}…{text[-half:]}"


def abbreviated(names: Sequence[str], most: int) -> list[str]:
    """Short names. Those that would look alike show instead the part where they differ."""
    short = [shortened(name, most) for name in names]
    for clash in [each for each, times in Counter(short).items() if times > 1]:
        alike = [at for at, each in enumerate(short) if each == clash]
        letters = enumerate(zip(*(names[at] for at in alike), strict=False))
        start = max(next((at for at, each in letters if len({*each}) > 1), 0) - most // 2, 0)
        for at in alike:
            short[at] = f"…{names[at][start : start + most - 2]}…"
    return short
