"""The views of indices by term, such as SI-VIP. Each draws the rows of one output."""

import numpy as np
import pandas as pd

from surrolab.core.analysis.term_findings import at_level, share_in
from surrolab.core.design import terms as naming
from surrolab.desktop_app.pages.model.latent import MOST_BARS, draw_signed
from surrolab.desktop_app.plots.heat_map import HeatMap
from surrolab.desktop_app.plots.rows import Bars

_MOST_PARTNERS = 12


def _spelt(index: str) -> str:
    return index.upper().replace("_", "-")


def _terms(rows: pd.DataFrame) -> pd.DataFrame:
    found = at_level(rows, "term").drop(columns=["output", "q2"]).rename(columns={"input": "term"})
    return found.assign(term=found["term"].map(naming.label))


class TermBars(Bars):
    def __init__(self) -> None:
        super().__init__("", "Each term's share of what the model explains. They sum to 100.")

    def draw_rows(self, rows: pd.DataFrame) -> None:
        share, terms = share_in(rows), _terms(rows)
        cut = (
            f"The first {MOST_BARS} of {len(terms):,} terms" if len(terms) > MOST_BARS else "Terms"
        )
        self.title.setText(f"{cut}, with 95% bootstrap intervals")
        self.draw(terms.head(MOST_BARS), [share], f"{_spelt(share)} (%)")


class InputBars(Bars):
    def __init__(self) -> None:
        super().__init__(
            "Totals by input", "A product counts for each of its inputs, so they sum to over 100."
        )

    def draw_rows(self, rows: pd.DataFrame) -> None:
        share, inputs = share_in(rows), at_level(rows, "input").drop(columns=["output", "q2"])
        self.draw(inputs, [share], f"total {_spelt(share)} (%)")


class SignedBars(Bars):
    def __init__(self) -> None:
        super().__init__("Signed indices", "Each term's share of the standardised coefficients.")

    @staticmethod
    def index_in(rows: pd.DataFrame) -> str | None:
        """The first, unless it is the one that ranks."""
        first = str(at_level(rows, "term").columns[2])
        return None if first == share_in(rows) else first

    def draw_rows(self, rows: pd.DataFrame) -> None:
        if name := self.index_in(rows):
            terms = _terms(rows).dropna(subset=name).sort_values(name, key=abs, ascending=False)
            draw_signed(self, terms.head(MOST_BARS), name)
            self.canvas.getAxis("top").setLabel(f"{_spelt(name)} (%)")


class PairMap(HeatMap):
    def __init__(self) -> None:
        super().__init__(
            "Interactions, in per cent", "The share that two inputs only have together."
        )

    def draw_rows(self, rows: pd.DataFrame) -> None:
        self.draw_pairs(at_level(rows, "pair"), share_in(rows))

    def draw_pairs(self, rows: pd.DataFrame, share: str) -> None:
        pairs = rows[["input", "partner", share]]
        both = pd.concat([pairs, pairs.rename(columns={"input": "partner", "partner": "input"})])
        grid = both.pivot(index="input", columns="partner", values=share)
        names = grid.sum().nlargest(_MOST_PARTNERS).index.to_list()
        cells = grid.loc[names, names].fillna(0).reset_index().melt("input", value_name=share)
        self.draw(cells, "input", "partner", share, whole=max(float(np.max(pairs[share])), 1))
