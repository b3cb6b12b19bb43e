"""Limits and goals, as users type them: head > 3.5, min flow."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator

from surrolab.core import wording
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.runs import columns
from surrolab.core.runs.edits import typed_number
from surrolab.core.runs.quantities import fields_among

_COMPARISONS = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}


def _split(given: Any) -> Any:
    """At a semicolon, or at a comma that is not a decimal one."""
    if not isinstance(given, str):
        return given
    return [each.strip() for each in re.split(r";|,(?!\d)", given) if each.strip()]


Limits = Annotated[tuple[str, ...], BeforeValidator(_split)]


class Limit(NamedTuple):
    output: int
    sign: str
    value: float
    text: str

    @classmethod
    def parse(cls, text: str, outputs: Sequence[str]) -> Self:
        """With a single output, its name may be left out."""
        if not (found := re.fullmatch(r"([^<>]*)([<>]=?)([^<>]+)", text.strip())):
            raise InputError(f"Write a limit as in {outputs[0]} > 3.5, not as '{text}'.")
        at = output_named(found[1].strip(" `"), outputs)
        value = typed_number(found[3].strip())
        return cls(at, found[2], value, f"{outputs[at]} {found[2]} {value:.15g}")

    @property
    def is_upper(self) -> bool:
        """Whether it speaks of the values above it."""
        return self.sign.startswith(">")

    def holds(self, y: Array) -> Mask:
        return _COMPARISONS[self.sign](y, self.value)


class Goal(NamedTuple):
    output: int
    sign: int  # 1 for a minimum, −1 for a maximum
    target: float | None = None

    @classmethod
    def parse(cls, text: str, outputs: Sequence[str]) -> Self:
        word, _, rest = text.strip().partition(" ")
        name, equals, value = text.rpartition("=")
        if equals:
            return cls(output_named(name.strip(" `"), outputs), 1, typed_number(value.strip()))
        if sign := {"min": 1, "max": -1}.get(word.lower()[:3]):
            return cls(output_named(rest.strip(" `"), outputs), sign)
        raise InputError(f"Give a goal, as in min {outputs[0]} or max {outputs[0]}.")


def output_named(name: str, outputs: Sequence[str]) -> int:
    if found := columns.match(name, outputs):
        return outputs.index(found)
    for field in (each for each in fields_among(outputs, by_any_number=True) if each.name == name):
        raise InputError(f"{name} is {field.title}. Name one, as in {outputs[field.columns[0]]}.")
    if name or len(outputs) > 1:
        missing = f"There is no output '{name}'." if name else "Name the output."
        raise InputError(f"{missing} {wording.suggestion(name, outputs)}")
    return 0
