"""What the next runs are for."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import ndtr

from surrolab.core import wording
from surrolab.core.adaptive.belief import Belief
from surrolab.core.adaptive.gains import Gain, Improvement, Narrowing, Sum, chance_above
from surrolab.core.adaptive.terrain import Terrain
from surrolab.core.analysis.limits import Goal, Limit, Limits
from surrolab.core.arrays import Array, Mask
from surrolab.core.errors import InputError
from surrolab.core.model.scores import percent, q2_text
from surrolab.core.model.validation import quickly
from surrolab.core.options import Choice, option

_TARGETS = 500  # points at which the variance is followed
_MOST_OUTPUTS = 8  # the least known ones decide
_CASES = 20_000  # among which those near a threshold are looked for
_SURE = 2  # standard deviations from a threshold


class Standing(NamedTuple):
    """How far an aim has been reached."""

    measure: str
    value: float
    sentence: str
    is_reached: bool = False
    low: float = np.nan
    high: float = np.nan


class Aim(Choice):
    kind: ClassVar[str] = "aim"
    is_implied: ClassVar[bool] = True

    @classmethod
    def variants(cls) -> Mapping[str, Any]:
        return {each.name: each for each in (Everywhere, Optimum, Threshold)}

    @abstractmethod
    def outputs(self, names: list[str]) -> list[str]:
        """Those that it is about."""

    @abstractmethod
    def candidates(self, terrain: Terrain, count: int) -> Array:
        """About so many rows."""

    @abstractmethod
    def gain(self, terrain: Terrain, x: Array, safety: Array) -> Gain: ...

    @abstractmethod
    def standing(self, terrain: Terrain) -> Standing: ...

    @abstractmethod
    def purpose(self, terrain: Terrain) -> str:
        """Of some suggested runs, in a sentence or two."""


def _beliefs(terrain: Terrain, output: int, x: Array) -> list[Belief]:
    if not (guides := terrain.guides(output)):
        raise InputError(
            f"{terrain.surrogate.runs.outputs[output]} is the same in every run, so its model "
            "cannot say where to look. Add runs by a design first."
        )
    return [Belief(each, x) for each in guides]


class Everywhere(Aim):
    """Improve the model wherever the inputs are likely to be."""

    name: ClassVar[str] = "everywhere"

    q2: float | None = option(
        None, "Target Q²", "A loop stops once every output has it.", unset="none", gt=0, lt=1
    )

    def outputs(self, names: list[str]) -> list[str]:
        return names

    def candidates(self, terrain: Terrain, count: int) -> Array:
        drawn = terrain.draw(count // 2)  # the targets come first
        return np.vstack([drawn, terrain.near(drawn, np.full(len(drawn), 0.3))])

    def gain(self, terrain: Terrain, x: Array, safety: Array) -> Gain:
        runs, targets = terrain.surrogate.runs, np.arange(min(_TARGETS, len(x)))

        def stakes(output: int, belief: Belief) -> Array:
            """What a share of variance at each point does to 1 − Q²."""
            slopes = belief.guide.transform.span * belief.guide.transform.stretch(belief.mean)
            return belief.roughness * np.square(slopes * belief.unit / np.nanstd(runs.y[:, output]))

        def error(output: int) -> float:
            belief = Belief(terrain.guides(output)[0], x[targets])
            return float(stakes(output, belief) @ belief.shares)

        def narrowing(output: int, belief: Belief) -> Gain:
            weights = belief.guide.weight * safety * stakes(output, belief)
            return Narrowing(belief, targets, lambda _: weights)

        outputs = [at for at in runs.telling(_MOST_OUTPUTS).tolist() if terrain.guides(at)] or [0]
        if len(outputs) > _MOST_OUTPUTS:
            outputs = sorted(outputs, key=error)[-_MOST_OUTPUTS:]
        return Sum([narrowing(at, each) for at in outputs for each in _beliefs(terrain, at, x)])

    def purpose(self, terrain: Terrain) -> str:
        outputs = wording.listing(each.name for each in terrain.surrogate.runs.quantities)
        return f"They lie where they should lower the error of {outputs} the most."

    def standing(self, terrain: Terrain) -> Standing:
        scores = (
            quickly(terrain.surrogate, 0, terrain.handle.unwatched())
            .scores()
            .set_index("output")["q2"]
            .dropna()
        )
        if scores.empty:
            return Standing("Q²", np.nan, "No output varies.")
        worst, name = float(scores.min()), scores.idxmin()
        sentence = f"Q² is {q2_text(worst)}" + f" for {name}, the least well known" * (
            len(scores) > 1
        )
        return Standing("Q²", worst, f"{sentence}.", self.q2 is not None and worst >= self.q2)


class Optimum(Aim):
    """Find where an output is least or greatest."""

    name: ClassVar[str] = "optimum"

    goal: str = option("", "Goal", "As in min head, or max flow.")
    limits: Limits = option(
        (), "Limits", "That the outputs must keep to, as in flow < 2, head > 0."
    )

    def _parsed(self, names: Any) -> tuple[Goal, list[Limit]]:
        goal = Goal.parse(self.goal, names)
        if goal.target is not None:
            raise InputError(f"To find where {self.goal.strip()}, aim at a threshold.")
        return goal, [Limit.parse(each, names) for each in self.limits]

    def outputs(self, names: list[str]) -> list[str]:
        goal, limits = self._parsed(names)
        return list(dict.fromkeys(names[at] for at in (goal.output, *(e.output for e in limits))))

    def _are_allowed(self, terrain: Terrain) -> Mask:
        """The runs that have a value and keep to the limits."""
        runs = terrain.surrogate.runs
        goal, limits = self._parsed(runs.outputs)
        kept = [each.holds(runs.y[:, each.output]) for each in limits]
        return np.logical_and.reduce([runs.usable[:, goal.output], *kept])

    def candidates(self, terrain: Terrain, count: int) -> Array:
        """A sample, and ever closer looks at where a run promises most or the model is best."""
        goal, rows = self._parsed(terrain.surrogate.runs.outputs)[0], terrain.draw(count)
        for step in np.geomspace(0.3, 0.002, 8):
            terrain.handle.check()
            x = terrain.x(rows)
            safety = terrain.safety(x)
            promising = np.argsort(-self.gain(terrain, x, safety).expected() * safety)
            means = goal.sign * terrain.surrogate.only([goal.output]).mean(x)[:, 0]
            means[safety < 0.5] = np.inf
            leaders = rows[np.r_[promising[:8], means.argsort()[:2]].repeat(count // 40)]
            steps = step * terrain.rng.uniform(0.3, 1.5, len(leaders))
            kept = np.union1d(promising[: count // 4], means.argsort()[:2])
            rows = np.vstack([rows[kept], terrain.near(leaders, steps)])
        return np.vstack([rows, terrain.draw(count // 2)])

    def gain(self, terrain: Terrain, x: Array, safety: Array) -> Improvement:
        runs = terrain.surrogate.runs
        goal, limits = self._parsed(runs.outputs)
        chances = np.ones(len(x))
        for limit in (each for each in limits if terrain.guides(each.output)):
            above = chance_above(_beliefs(terrain, limit.output, x), limit.value)
            chances *= (above if limit.is_upper else 1 - above).clip(1e-100)
        beliefs, allowed = _beliefs(terrain, goal.output, x), self._are_allowed(terrain)
        # Until a run keeps to the limits, any that does is an improvement.
        rows, choose = (allowed, np.min) if allowed.any() else (runs.usable[:, goal.output], np.max)
        made = runs.x[rows & np.isfinite(runs.x).all(axis=1)]
        best = [float(choose(goal.sign * each.guide.process.mean(made))) for each in beliefs]
        return Improvement(
            beliefs, goal.sign, best, chances * (safety > 0.5).clip(1e-6), len(runs.x)
        )

    def purpose(self, terrain: Terrain) -> str:
        return f"{self.standing(terrain).sentence} These promise the most beyond that."

    def standing(self, terrain: Terrain) -> Standing:
        runs = terrain.surrogate.runs
        goal, allowed = self._parsed(runs.outputs)[0], self._are_allowed(terrain)
        name = f"{'least' if goal.sign > 0 else 'greatest'} {runs.outputs[goal.output]}"
        if not allowed.any():
            return Standing(name, np.nan, "No run keeps to the limits yet.")
        row = int(np.where(allowed, goal.sign * runs.y[:, goal.output], np.inf).argmin())
        value = float(runs.y[row, goal.output])
        return Standing(name, value, f"The {name} so far is {value:.6g}, in run {row + 1}.")


class Threshold(Aim):
    """Sharpen the border where an output passes a value."""

    name: ClassVar[str] = "threshold"

    threshold: str = option("", "Threshold", "As in head > 3.5.")

    def outputs(self, names: list[str]) -> list[str]:
        return [names[Limit.parse(self.threshold, names).output]]

    def _chances(self, terrain: Terrain, rows: Array) -> Array:
        """That the output is above the threshold."""
        limit, x = Limit.parse(self.threshold, terrain.surrogate.runs.outputs), terrain.x(rows)
        parts = np.array_split(x, len(x) * len(terrain.surrogate.runs.x) // 10**7 + 1)
        return np.hstack(
            [chance_above(_beliefs(terrain, limit.output, e), limit.value) for e in parts]
        )

    def candidates(self, terrain: Terrain, count: int) -> Array:
        """Cases whose side is in doubt, drawn in proportion to that; they are the targets too."""
        rows = terrain.draw(max(_CASES, count))
        above = self._chances(terrain, rows)
        doubts = (above * (1 - above)).clip(0) * terrain.safety(terrain.x(rows)) + 1e-300
        order = np.argsort(np.log(terrain.rng.exponential(size=len(rows))) - np.log(doubts))
        doubtful = rows[order[: count // 2]]
        return np.vstack([doubtful, terrain.near(doubtful, np.full(len(doubtful), 0.1))])

    def gain(self, terrain: Terrain, x: Array, safety: Array) -> Gain:
        limit = Limit.parse(self.threshold, terrain.surrogate.runs.outputs)

        def doubts(belief: Belief) -> Array:
            """The chance of being on the wrong side, for each share of variance."""
            distances = np.abs(belief.mean - belief.guide.scaled(limit.value)) / belief.sd
            return belief.guide.weight * safety * (ndtr(-distances) + 1e-30) / belief.shares

        targets = np.arange(min(_TARGETS, len(x)))
        return Sum(
            [Narrowing(each, targets, doubts) for each in _beliefs(terrain, limit.output, x)]
        )

    def purpose(self, terrain: Terrain) -> str:
        return f"{self.standing(terrain).sentence} These runs should settle the most of them."

    def standing(self, terrain: Terrain) -> Standing:
        runs = terrain.surrogate.runs
        limit = Limit.parse(self.threshold, runs.outputs)
        above = self._chances(terrain, terrain.draw(_CASES))
        chances = above if limit.is_upper else 1 - above
        low, high = (float(np.mean(chances > ndtr(z))) for z in (_SURE, -_SURE))
        name, value = f"P({limit.text})", float(chances.mean())
        sides = limit.holds(runs.y[runs.usable[:, limit.output], limit.output])
        doubt = f"the side of {percent(high - low)} of the cases is in doubt"
        sentence = f"{name} is {wording.number(value)}; {doubt}."
        return Standing(name, value, sentence, low == high and 0 < sides.mean() < 1, low, high)
