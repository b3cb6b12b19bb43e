"""The words and the numbers on a line of a program's file."""

import math
import re
from collections.abc import Iterator

from surrolab.core.errors import InputError
from surrolab.core.runs.reading import cells

# Fortran leaves out the letter of an exponent that has three digits.
_NUMBER = r"[-+−]?(?:\d+{0}?\d*|{0}\d+)(?:[eEdDqQ][-+]?\d+|(?<=\d)[-+]\d{{3}}(?![\d.]))?"
NUMBERS = {"point": re.compile(_NUMBER.format(r"\.")), "comma": re.compile(_NUMBER.format(","))}
_WORDS = {
    decimal: re.compile(
        rf"""(?P<number>{number.pattern})(?P<tail>[^\s=:>|,;"'()\[\]<{{}}+−-]*)"""
        r"""|\.{2,}|[^\s=:>|,;"'()\[\]<{}]+"""
    )
    for decimal, number in NUMBERS.items()
}
_MULTIPLIER = re.compile(r"[fpnuµmkKMGT]|meg|Meg|MEG")
_UNIT = re.compile(r"\.|(?![eE]$)(?:[^\W\d_]|[%°/])\S*")
_TWO_MARKS = re.compile(r"[-+−]?(?:\d+|\d{1,3}\.\d{3}(?=,\d+(?![\d.]))),\d")

# What makes a number the start of something else: 0.1-04, 1.-100, 1.5x10^3, 1.5 E+03, 1'234, 1/3,
# 12:30, 1+2i.
_GOES_ON = re.compile(
    r"[-+]0\d(?![\d.])|(?<=\.)[-+]\d{3}|[x×*]10\^| [eE][-+]\d|['/:]\d|[-+][\d.]+[ij]\b"
)
_THOUSANDS = {
    decimal: re.compile(rf"[-+−]?[1-9]\d{{0,2}}\{mark}\d{{3}}(?!\d)")
    for decimal, mark in (("point", ","), ("comma", "."))
}


def words(line: str, decimal: str = "auto") -> Iterator[re.Match[str]]:
    """Numbers are words of their own even where they touch, as in 1.5-2.5."""
    found = _WORDS["comma" if decimal == "comma" else "point"].finditer(line)
    return (each for each in found if each[0].strip("."))


def number_in(word: re.Match[str], decimal: str = "auto") -> float:
    """What could be read in two ways is refused."""
    tail = word["tail"]
    shown = word.string[word.start() :].split()[0]
    if decimal == "auto" and _TWO_MARKS.match(shown):
        raise _has_a_comma(shown)
    if decimal != "auto" and _THOUSANDS[decimal].match(shown):
        raise InputError(f"'{shown}' may be one number or several: pick it with a regex")
    is_bound = word.string[: word.start()].endswith("<")
    if word["number"] and (is_bound or _GOES_ON.match(word.string, word.end("number"))):
        whole = "<" * is_bound + word.string[word.start() :].strip()
        raise InputError(f"'{whole:.30}' is no plain number: pick what you mean with a regex")
    if tail and _MULTIPLIER.fullmatch(tail):
        raise InputError(
            f"in '{word[0]}', {tail} may be a unit or a multiplier: pick the number with a regex"
        )
    is_plain = word["number"] and (not tail or _UNIT.fullmatch(tail))
    return as_number(word["number"] if is_plain else word[0], decimal)


def as_number(text: str, decimal: str = "auto") -> float:
    if decimal == "auto" and "," in text and cells.is_number(text):
        raise _has_a_comma(text.strip())
    value = cells.value(text, "," if decimal == "comma" else ".")
    if not (isinstance(value, float) and math.isfinite(value)):
        raise InputError(f"'{text.strip():.40}' is not a number")
    return value


def _has_a_comma(text: str) -> InputError:
    return InputError(f"'{text}' may hold a decimal comma: set decimal to 'comma' or 'point'")


def phrase(text: str, *, strict: bool) -> re.Pattern[str]:
    """Any spaces match any others. A `strict` one keeps its case, and is no part of a word."""
    pattern = ""
    for word in text.split():
        must_part = pattern[-1:].isalnum() and word[0].isalnum()
        pattern += ("[ \t]+" if must_part else "[ \t]*") * bool(pattern) + re.escape(word)
    if not strict:
        return re.compile(pattern, re.IGNORECASE)
    text = text.strip()
    before = r"(?<!\w)" * bool(re.match(r"\w", text))
    return re.compile(before + pattern + r"(?!\w)" * bool(re.search(r"\w$", text)))


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
