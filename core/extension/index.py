"""What a sensitivity-index plugin is."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.extension.plugin import Plugin, expect
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Laws
from surrolab.core.options import option, seed_option

NEGLIGIBLE = 0.01  # a share


def without_bounds(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.endswith(("_low", "_high"))]


class Doubt(NamedTuple):
    """How wrong a model may be."""

    # For some rows and a seed: rows × functions × outputs. The first function is the model itself.
    plausible: Callable[[Array, int], Array]
    # For each output, as shares of its variance:
    leeway: Array  # by which these functions may still misplace it
    unseen: Array  # that they leave out, and that any input may have
    hidden: Array  # that they may give to the wrong inputs, such as those that the fit has dropped


@dataclass(frozen=True)
class Subject:
    """What is analysed. `evaluate` takes rows that `laws` drew, and gives a column per output."""

    laws: Laws
    evaluate: Callable[[Array], Array]  # of a mere table, it refuses
    doubt: Doubt | None = None  # of a fitted model
    runs: tuple[Array, Array] | None = None  # inputs and outputs, if it is a mere table
    evaluate_part: Callable[[Array, Integers], Array] | None = None  # if some cost less than all
    outputs: int = 1  # how many there are, for a method to keep its memory in bounds
    most_samples: int = 65_536  # that are worth their time, unless the user asks for more

    def evaluate_some(self, x: Array, outputs: Integers) -> Array:
        if self.evaluate_part is None:
            return self.evaluate(x)[:, outputs]
        return self.evaluate_part(x, outputs)

    def sample(self, count: int, seed: int) -> tuple[Array, Array]:
        """The runs, with NaN for those that failed; or else so many draws from the laws."""
        if self.runs:
            return self.runs
        x = self.laws.draw(np.random.default_rng(seed).random((count, len(self.laws.groups))))
        return x, self.evaluate(x)


class Index(Plugin):
    """A method that says how much each input, or group of tied inputs, matters."""

    kind: ClassVar[str] = "index"
    hook: ClassVar[str] = "surrolab_indices"

    by_input: ClassVar[bool] = False  # whether even tied inputs get a value each
    signed: ClassVar[tuple[str, ...]] = ()  # its indices that count by their size
    reads_runs: ClassVar[bool] = False  # whether it needs only `subject.sample`

    @abstractmethod
    def compute(self, subject: Subject, handle: Handle) -> Mapping[str, Array]:
        """Named indices, each an array of `subject.laws.groups` × outputs, or inputs × outputs.

        The last one ranks, by its size. `NAME_low` and `NAME_high` bound a 95% interval. An output
        that does not vary gets NaN.
        """

    def rows(self, laws: Laws) -> list[list[int]]:
        """The inputs that each row of its result stands for."""
        if self.by_input:
            return [[at] for at in range(len(laws.inputs))]
        return [each.columns for each in laws.groups]

    def suited_to(self, laws: Laws) -> "Index":
        """The method that is to stand for this one."""
        return self

    def of_pairs(
        self, subject: Subject, indices: Mapping[str, Array], handle: Handle
    ) -> dict[tuple[int, int], Mapping[str, Array]]:
        """For the pairs that may interact, named indices with a value for each output."""
        return {}

    def standing(self, indices: Mapping[str, Array]) -> Array:
        """1 where an input surely matters, −1 where it can be fixed, and 0 where that is open."""
        name = without_bounds(indices)[-1]
        low, high = (indices.get(name + end, indices[name]) for end in ("_low", "_high"))
        least = NEGLIGIBLE * np.fmax(np.fmax.reduce(np.abs(indices[name])), 1)
        is_small = np.fmax(-low, high) < 2 * least
        return np.where((low >= least) | (high <= -least), 1.0, -1.0 * is_small)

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
