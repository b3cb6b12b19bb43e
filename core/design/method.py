"""What a kind of design is given, and what it gives."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.design.crowding import Cube
from surrolab.core.design.plan import Appraisal
from surrolab.core.handle import Handle
from surrolab.core.inputs import sampling
from surrolab.core.inputs.space import Space
from surrolab.core.options import Choice, option
from surrolab.core.runs.columns import first_alike

_MOST_SPARE_CELLS = 5_000_000
_ALIKE = 5e-5  # of the range of each input: so close to a run, a point is that run, rounded


@dataclass(frozen=True)
class Brief:
    space: Space
    runs: int | None
    made: Array  # the runs that exist
    own: Array | None  # the user's own candidates
    candidates: int | None  # how many to draw
    effort: float
    seed: int
    rng: np.random.Generator
    notices: list[str] = field(default_factory=list)

    def fresh(self, x: Array, *, repeats: bool = False) -> Array:
        """Each row once, and unless `repeats`, none that has been run."""
        x = x[first_alike(x) == np.arange(len(x))]
        if repeats or not len(self.made):
            return x
        from scipy.spatial import KDTree  # slow to import

        cube = Cube(self.space)
        distances = KDTree(cube.places(self.made).T).query(
            cube.places(x).T, p=np.inf, distance_upper_bound=min(_ALIKE, 0.01 / len(self.made))
        )[0]
        return x[np.isinf(distances)]

    def topped_up(self, x: Array, *, repeats: bool = False) -> Array:
        """With other rows in place of those that are not fresh, as far as there are any."""
        fresh = self.fresh(x, repeats=repeats)
        for count in (2 * (len(x) - len(fresh)), 20 * (len(x) + len(self.made))):
            if len(fresh) < len(x):
                count = min(count + 1000, _MOST_SPARE_CELLS // x.shape[1])
                spare = sampling.draw(self.space, count, self.rng) if self.own is None else self.own
                fresh = self.fresh(np.vstack([fresh, spare]), repeats=repeats)
        return fresh[: len(x)]


class Picks(NamedTuple):
    runs: Array
    candidates: Array
    appraisal: Appraisal | None = None


class Method(Choice):
    kind: ClassVar[str] = "kind of design"
    is_implied: ClassVar[bool] = True
    title: ClassVar[str]

    @classmethod
    def variants(cls) -> Mapping[str, type[Self]]:
        from surrolab.core.design.planning import METHODS  # which imports every kind

        return METHODS

    @abstractmethod
    def pick(self, brief: Brief, handle: Handle) -> Picks: ...


def grid_option(unset: str) -> Any:
    return option(
        None,
        "Grid",
        "Give each continuous input only so many values, with its bounds among them.",
        unset=unset,
        ge=2,
        le=1000,
    )
