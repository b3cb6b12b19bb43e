"""What a sensitivity-index plugin is."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import Plugin, expect
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Laws
from surrolab.core.options import option, seed_option


@dataclass(frozen=True)
class Subject:
    """What is analysed. `evaluate` takes rows that `laws` drew, and gives a column per output."""

    laws: Laws
    evaluate: Callable[[Array], Array]


class Index(Plugin):
    """A method that says how much each input, or group of tied inputs, matters."""

    kind: ClassVar[str] = "index"
    hook: ClassVar[str] = "surrolab_indices"

    @abstractmethod
    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        """Named indices, each an array of `subject.laws.groups` × outputs; the last one ranks.

        `NAME_low` and `NAME_high` bound a 95% interval. An output that does not vary gets NaN.
        """

    def remarks(self, indices: Mapping[str, Array]) -> Iterable[str]:
        """What a reader must know so as not to misread these values."""
        return ()


class Decomposition(NamedTuple):
    """A PLS fit to standardised columns: one for each term, or several for a spline."""

    weights: Array  # components × columns; each line has length 1
    explained: Array  # the share of the output's variance that each component explains
    coefficients: Array


class TermIndex(Index):
    """A method that shares out what a PLS model explains among its terms."""

    resamples: int = option(
        200, "Resamples", "Of the runs, for the intervals. 0 gives none.", ge=0, le=100_000
    )
    floor: bool = option(
        False, "Noise floor", "Also say what a random term would get.", expert=True
    )
    seed: int = seed_option()

    @abstractmethod
    def of_columns(self, fit: Decomposition) -> Mapping[str, Array]:
        """Named indices, with a value for each column.

        The last one ranks, and is summed by term, by input and by pair of inputs.
        """

    def of_shares(self, shares: Array) -> Mapping[str, Array]:
        """Other indices that follow from the last one, once it is summed by term."""
        return {}

    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        raise InputError(f"{self.name} is for PLS models. Fit one to some runs, and analyse it.")

    def check(self) -> None:
        found = self.of_columns(Decomposition(np.eye(2, 3), np.array([0.6, 0.2]), np.ones(3)))
        is_sound = found and all(np.shape(each) == (3,) for each in found.values())
        expect(is_sound, "of_columns must give named arrays, with a value for each column.")
