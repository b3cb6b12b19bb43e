"""A design, with all that was found out about it."""

from dataclasses import dataclass

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.runs.table import Table

SHARES = np.linspace(0, 1, 101)  # of the candidates, at which a profile is given


@dataclass(frozen=True)
class Appraisal:
    """How well a design determines a regression model."""

    terms: Table  # term, effect, and why it was dropped
    rank: int
    determined: int  # terms; under the rank, the efficiencies are 0
    bound: float  # the largest |M|^(1/P)
    weights: Array  # of the candidates that reach it, the largest first
    efficiency: float  # D
    g_efficiency: float
    variances: Array  # of the predictions, as a profile; none unless all terms are determined
    climb: Array  # the efficiency of the best design after each round
    sizes: Table  # runs, efficiency

    @property
    def about_terms(self) -> str:
        listed = len(self.terms.frame)
        dropped = f", of which {listed - self.rank:,} follow from the others" * (listed > self.rank)
        return (
            f"The model has {wording.count(listed, 'term')}{dropped}. It takes at least "
            f"{wording.count(self.rank, 'run')}."
        )

    @property
    def about_bound(self) -> str:
        heavy = int(self.weights.cumsum().searchsorted(0.99)) + 1
        return f"The best conceivable design puts 99% of its weight on {heavy:,} of the candidates."


@dataclass(frozen=True)
class Plan:
    title: str
    runs: Table  # the new ones
    made: Table  # those that existed, as inputs
    candidates: Table
    varied: tuple[str, ...]
    categorical: tuple[str, ...]
    logarithmic: tuple[str, ...]
    correlations: Table  # first, second, target, candidates, design
    spread: dict[str, float]  # of all the runs, unless they are too many
    distances: Array  # from the candidates to their nearest run, as a profile
    appraisal: Appraisal | None
    notices: tuple[str, ...]

    @property
    def measures(self) -> dict[str, float]:
        found: dict[str, float] = {
            "runs": len(self.runs.frame),
            "existing": len(self.made.frame),
            "candidates": len(self.candidates.frame),
        }
        if each := self.appraisal:
            found |= {"terms": each.rank, "bound": each.bound, "efficiency": each.efficiency}
            found["g_efficiency"] = each.g_efficiency
            if len(each.variances):
                found |= {
                    "median_variance": each.variances[50],
                    "worst_variance": each.variances[-1],
                }
        return found | self.spread

    @property
    def about_candidates(self) -> str:
        sentence = f"{wording.count(len(self.candidates.frame), 'candidate')} obey every rule."
        if not (pairs := self.correlations.frame).empty:
            gap = (pairs["candidates"] - pairs["target"]).abs().max()
            sentence += f" Their correlations are within {max(gap, 0.001):.3f} of the targets."
        return sentence

    @property
    def heading(self) -> str:
        new, made = len(self.runs.frame), len(self.made.frame)
        if not new:
            return f"The worth of {wording.count(made, 'existing run')}"
        return f"{self.title} of {wording.count(new, 'run')}" + f", added to {made:,}" * bool(made)

    @property
    def finding(self) -> str:
        if not (each := self.appraisal):
            finding = f"The runs are spread over {wording.count(len(self.varied), 'input')}."
            if distance := self.spread.get("smallest_distance"):
                finding += f" No two are closer than {distance:.2g}, where an input's range is 1."
            return finding
        terms = wording.count(each.rank, "term")
        if each.determined < each.rank:
            return f"The runs determine {each.determined:,} of the {terms}, so D-efficiency is 0."
        candidates = wording.count(len(self.candidates.frame) + len(self.made.frame), "point")
        return (
            f"D-efficiency {each.efficiency:.1%} for {terms}, against the best conceivable mix of "
            f"the {candidates} on offer."
        )
