"""The inputs as a study file describes them."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, StrictBool, StrictFloat, StrictInt, model_validator

from surrolab.core import wording
from surrolab.core.errors import InputError
from surrolab.core.options import OptionError, Options, whole_number
from surrolab.core.runs.columns import key, label
from surrolab.core.runs.text import decode, opened

_ABOUT_THE_SIMULATOR = ("simulator", "outputs")
_UNSUPPORTED = ("mixtures", "constraints", "correlations")


class InputRange(Options):
    """Uniform between two bounds, or over levels. Equal bounds fix the input."""

    law: Literal["uniform"] = "uniform"
    low: float | None = None
    high: float | None = None
    levels: tuple[StrictBool | StrictInt | StrictFloat | str, ...] = ()
    unit: str = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.levels:
            if (self.low, self.high) != (None, None):
                raise OptionError("give levels or bounds, not both.")
            if len(set(map(key, self.labels))) < len(self.levels):
                raise OptionError("a level is listed twice.")
        elif self.low is None or self.high is None:
            raise OptionError("give both low and high, or levels.")
        elif self.low > self.high:
            raise OptionError(f"low ({self.low:g}) is above high ({self.high:g}).")
        return self

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(label, self.levels))

    @property
    def bounds(self) -> tuple[float, float]:
        assert self.low is not None
        assert self.high is not None
        return self.low, self.high


def _one_input(given: Any) -> Any:
    """Checked alone, so that a misspelt key is compared with the keys of an input."""
    return InputRange.parse(given) if isinstance(given, Mapping) else given


class Space(Options):
    inputs: Annotated[
        dict[str, Annotated[InputRange, BeforeValidator(_one_input)]], Field(min_length=1)
    ]

    @classmethod
    def of(cls, study: Any) -> "Space":
        """From a space, the path of a study file, or a mapping like that file's `[inputs]`."""
        if isinstance(study, Space):
            return study
        if isinstance(study, Mapping):
            return _checked({"inputs": study})
        if isinstance(study, str | os.PathLike):
            return read_space(study)
        raise InputError(f"Expected a study, such as read_space gives, not {type(study).__name__}.")

    def sample(self, count: int, seed: int = 0) -> pd.DataFrame:
        """Independent random draws."""
        whole_number("count", count, 0)
        whole_number("seed", seed, 0)
        rng = np.random.default_rng(seed)
        return pd.DataFrame(
            {
                name: pd.Series(each.levels).to_numpy()[rng.integers(len(each.levels), size=count)]
                if each.levels
                else rng.uniform(*each.bounds, count)
                for name, each in self.inputs.items()
            }
        )


def read_space(path: str | os.PathLike[str]) -> Space:
    """Read the inputs of a study file."""
    with opened(path) as file:
        content = file.read()
    try:
        return _checked(tomllib.loads(decode(content).text))
    except (tomllib.TOMLDecodeError, InputError, RecursionError) as error:
        raise InputError(f"{Path(path).name}: {error}") from None


def _checked(study: Mapping[str, Any]) -> Space:
    if unsupported := [key for key in _UNSUPPORTED if study.get(key)]:
        raise InputError(
            f"{wording.listing(unsupported)} are not supported: a study gives bounds and levels. "
            "Without a study, inputs that are tied in the runs stay tied."
        )
    ignored = _ABOUT_THE_SIMULATOR + _UNSUPPORTED
    if "inputs" not in study:
        raise InputError("there is no [inputs] section.")
    try:
        return Space.parse({key: value for key, value in study.items() if key not in ignored})
    except OptionError as error:
        raise InputError(f"{'.'.join(error.path)}: {error.reason}") from None
