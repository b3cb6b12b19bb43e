"""What a sensitivity-index plugin is."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from surrolab.core.arrays import Array
from surrolab.core.extension.plugin import Plugin
from surrolab.core.handle import Handle
from surrolab.core.inputs.laws import Laws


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
