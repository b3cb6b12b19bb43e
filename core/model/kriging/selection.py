"""The record of a nested selection of inputs, while it runs and once it is done."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surrolab.core import wording


@dataclass(frozen=True)
class Selection:
    """The entries at m − 1 speak of the model with the first m inputs in its covariance."""

    output: str
    ranked: tuple[str, ...]
    q2: tuple[float, ...]
    trend_sizes: tuple[int, ...]

    @property
    def is_done(self) -> bool:
        return len(self.q2) == len(self.ranked)

    @property
    def best(self) -> int:
        return int(np.argmax(self.q2))

    @property
    def in_covariance(self) -> tuple[str, ...]:
        return self.ranked[: self.best + 1]

    @property
    def in_trend(self) -> tuple[str, ...]:
        return self.ranked[: self.trend_sizes[self.best]]

    @property
    def finding(self) -> str:
        covariance, trend = (
            wording.listing(names, most=8) or "none"
            for names in (self.in_covariance, self.in_trend)
        )
        return (
            f"Of {wording.count(len(self.ranked), 'input')}, the covariance keeps {covariance}; "
            f"the trend keeps {trend}."
        )

    def table(self) -> pd.DataFrame:
        """A row for each input, in the order of the ranking."""
        table = pd.DataFrame(
            {"input": self.ranked, "q2": pd.Series(self.q2).reindex(range(len(self.ranked)))}
        )
        return table.assign(
            covariance=table["input"].isin(self.in_covariance),
            trend=table["input"].isin(self.in_trend),
        )
