"""What these models share: a process with one more input, and whether that was worth it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array
from surrolab.core.handle import Handle
from surrolab.core.model.auto.recipe import AutoRecipe
from surrolab.core.model.fitting import fit_output
from surrolab.core.model.kriging.process import Normal, Process
from surrolab.core.model.kriging.recipe import KrigingRecipe
from surrolab.core.model.predictor import Forecast
from surrolab.core.runs.runs import Sample

_CLEAR = 0.7  # the share of the error that may be left, for help to count


@dataclass(frozen=True)
class Helped(ABC):
    process: Process
    unseen: Array  # the mean and the sd at each run, from the others
    inflation: float  # of its standard deviations
    description: str
    notices: tuple[str, ...]

    @abstractmethod
    def law(self, x: Array, noise: bool | Array) -> Normal: ...

    def forecast(self, x: Array, level: float, noise: bool | Array) -> Forecast:
        mean, sd = self.law(x, noise)
        return Forecast.around(mean, self.inflation * sd, self.process.student_factor(level))

    def left_out(self, level: float) -> Forecast:
        mean, sd = self.unseen
        return Forecast.around(mean, self.inflation * sd, self.process.student_factor(level))


def error_of(y: Array, predicted: Array) -> float:
    """1 − Q², where a run that cannot be predicted counts as by the mean."""
    return float(np.nan_to_num(np.square((y - predicted) / y.std()), nan=1).mean()) + 1e-30


def unhelped(sample: Sample, helpers: str, seed: int, handle: Handle) -> Any:
    alone = fit_output(AutoRecipe(seed=seed), sample, handle)
    told = f"{helpers} did not help, so the model rests on its own {len(sample.y):,} runs."
    return replace(alone, notices=(*alone.notices, told))


def if_it_helps(
    model: Helped, sample: Sample, helpers: str, seed: int, handle: Handle, *, optimism: float
) -> Any:
    """The model with its verdict, or else Auto's of the sample alone."""
    is_sloped = len(sample.y) > 2 * sum(len(each.levels) or 1 for each in sample.inputs) + 2
    kinds: list[dict[str, Any]] = [{}, {"warp": True}, {"form": "isotropic"}]
    kinds += [{"trend": "linear", "form": each} for each in ("auto", "isotropic") if is_sloped]
    plain = (fit_output(KrigingRecipe(seed=seed, **e), sample, handle.unwatched()) for e in kinds)
    without = min(
        error_of(sample.y, each.left_out(0.95).mean) * getattr(each, "optimism", 1) ** 2
        for each in plain
    )
    own, runs = (
        error_of(sample.y, model.unseen[0]) * optimism**2,
        wording.count(len(sample.y), "run"),
    )
    if own >= _CLEAR * without:
        return unhelped(sample, helpers, seed, handle)
    z = np.nan_to_num((sample.y - model.unseen[0]) / model.unseen[1].clip(1e-300))
    return replace(
        model,
        inflation=optimism**2 * max(float(np.sqrt(np.mean(z**2))), 1),
        description=(
            f"{model.description} {helpers[0].upper()}{helpers[1:]} helped: "
            f"1 − Q² is about {wording.number(own, 2)} with them, and "
            f"{wording.number(without, 2)} from its own {runs}."
        ),
    )
