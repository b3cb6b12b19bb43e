"""The record of what Auto tried, while it runs and once it is done."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Trial:
    kernel: str
    form: str
    trend: str
    inputs: int
    warped: bool
    latent_levels: bool
    transform: str
    q2: float  # by leave-one-out
    weight: float


@dataclass(frozen=True)
class Trials:
    output: str
    tried: tuple[Trial, ...]
    finding: str = ""

    @property
    def is_done(self) -> bool:
        return bool(self.finding)

    def table(self) -> pd.DataFrame:
        """The members by weight, and then the others by their score."""
        table = pd.DataFrame(list(self.tried))
        return table.sort_values(["weight", "q2"], ascending=False, ignore_index=True)
