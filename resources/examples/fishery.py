"""The simulator behind the guided example: ten years of an anchovy stock, and of its fishery.

The stock has three age classes. Each spring they spread over five areas to spawn, where five fleets
fish them; a closure shuts one area for part of the spring. In autumn they mix, and are fished
again. Eggs survive best in the plume of the river (g), and recruits follow Beverton and Holt.
"""

from typing import Any

import numpy as np

AREAS = ("g", "n", "r", "lc", "ll")
YEARS = 10
WEIGHTS = np.array([14.0, 27.0, 35.0])  # grams, at the ages of 1, 2, and 3 or more
MORTALITY = {"low": 0.9, "mid": 1.1, "high": 1.3}  # a year
SELECTIVITY = np.array([0.6, 1.0, 1.0])
EGG_SURVIVAL = np.array([1.35, 0.6, 0.9, 1.0, 0.75])
SPRING_FISHING = np.array(  # the mortality that a fleet (row) causes in an area, at today's effort
    [
        [0.30, 0.05, 0.20, 0.05, 0.05],
        [0.15, 0.20, 0.05, 0.00, 0.00],
        [0.05, 0.00, 0.15, 0.20, 0.10],
        [0.00, 0.00, 0.05, 0.15, 0.25],
        [0.05, 0.05, 0.00, 0.02, 0.02],
    ]
)
AUTUMN_FISHING = np.array([0.10, 0.12, 0.02, 0.00, 0.04])
QUOTA = 28_000  # tonnes a year
# Each closure: its area, and the share of the spring for which it is shut.
CLOSURES = {f"z{at + 1}": (at % 4, (0.3, 0.6, 0.9)[at // 4]) for at in range(12)}


def simulate(**inputs: Any) -> dict[str, float]:
    """The biomass at the end, and the mean yearly catch, in tonnes."""
    young, adult = ([inputs[f"{age}_{area}"] for area in AREAS] for age in ("young", "adult"))
    efforts = np.array([inputs[f"effort{fleet}"] for fleet in range(1, 6)])
    is_early = inputs["migration"] == "early"  # longer on the grounds, and better fed as larvae
    spring = efforts @ SPRING_FISHING * (1.25 if is_early else 0.85)
    if closure := CLOSURES.get(inputs["closure"]):
        spring[closure[0]] *= 1 - closure[1]
    shares, natural = np.array([young, adult, adult]), MORTALITY[inputs["mortality"]]
    quota = QUOTA if inputs["quota"] == "on" else np.inf

    numbers, total = np.array([4500.0, 900.0, 200.0]), 0.0  # millions, so that weights give tonnes
    for _ in range(YEARS):
        present = numbers[:, None] * shares * np.exp(-0.3 * natural)
        caught = _caught(present, np.outer(SELECTIVITY, spring), quota)
        spawners = present - caught
        left = spawners.sum(axis=1, keepdims=True) * np.exp(-0.3 * natural)
        landed = float(WEIGHTS @ caught.sum(axis=1))
        later = _caught(left, SELECTIVITY[:, None] * (efforts @ AUTUMN_FISHING), quota - landed)
        total += landed + float(WEIGHTS @ later[:, 0])

        eggs = inputs["fecundity"] * WEIGHTS @ spawners @ EGG_SURVIVAL * (1.1 if is_early else 0.9)
        survivors = (left - later)[:, 0] * np.exp(-0.4 * natural)
        numbers = np.array([8000 * eggs / (eggs + 6e6), survivors[0], survivors[1:].sum()])
    return {"biomass": float(WEIGHTS @ numbers), "catch": total / YEARS}


def _caught(numbers: Any, fishing: Any, most: float) -> Any:
    """By age and area. Fishing stops once `most` tonnes are landed."""
    caught = numbers * -np.expm1(-fishing)
    return caught * min(1, max(most, 0) / float(WEIGHTS @ caught.sum(axis=1)))
