"""The laws of a numeric input, from the parameters that engineers give."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from surrolab.core.options import OptionError


def _stats() -> Any:
    from scipy import stats  # slow to import

    return stats


def _positive(**values: float) -> None:
    for name, value in values.items():
        if value <= 0:
            raise OptionError(f"should be above 0 for this law, not {value:g}.", (name,))


def _log_uniform(low: float, high: float) -> Any:
    _positive(low=low)
    return _stats().loguniform(low, high)


def _normal(mean: float, sd: float) -> Any:
    return _stats().norm(mean, sd)


def _lognormal(mean: float, sd: float) -> Any:
    _positive(mean=mean)
    ratio = math.hypot(1, sd / mean)
    return _stats().lognorm(math.sqrt(math.log1p((sd / mean) ** 2)), scale=mean / ratio)


def _lognormal_by_median(median: float, factor: float) -> Any:
    _positive(median=median)
    return _stats().lognorm(math.log(factor), scale=median)


def _triangular(low: float, mode: float, high: float) -> Any:
    if not low <= mode <= high:
        raise OptionError(f"should lie from low to high, not at {mode:g}.", ("mode",))
    return _stats().triang((mode - low) / (high - low), low, high - low)


def _beta(low: float, high: float, mean: float, sd: float) -> Any:
    if not low < mean < high:
        raise OptionError(f"should lie between low and high, not at {mean:g}.", ("mean",))
    if sd >= (widest := math.sqrt(mean - low) * math.sqrt(high - mean)):
        raise OptionError(f"should be under {widest:.3g} with this mean and these bounds.", ("sd",))
    total, share = (widest / sd) ** 2 - 1, (mean - low) / (high - low)
    return _beta_by_shapes(low, high, total * share, total * (1 - share))


def _beta_by_shapes(low: float, high: float, alpha: float, beta: float) -> Any:
    return _stats().beta(alpha, beta, low, high - low)


def _gamma(mean: float, sd: float) -> Any:
    _positive(mean=mean)
    return _gamma_by_shape((mean / sd) ** 2, sd * (sd / mean))


def _gamma_by_shape(shape: float, scale: float) -> Any:
    return _stats().gamma(shape, scale=scale)


def _weibull(mean: float, sd: float) -> Any:
    from scipy.optimize import brentq  # slow to import

    def excess(shape: float) -> float:
        spread = math.lgamma(1 + 2 / shape) - 2 * math.lgamma(1 + 1 / shape)
        return spread - math.log1p((sd / mean) ** 2)

    _positive(mean=mean)
    if not 1e-4 < sd / mean < 100:
        raise OptionError("should be between 0.0001 and 100 times the mean.", ("sd",))
    shape = brentq(excess, 0.05, 1e5)
    return _weibull_by_shape(shape, mean / math.gamma(1 + 1 / shape))


def _weibull_by_shape(shape: float, scale: float) -> Any:
    return _stats().weibull_min(shape, scale=scale)


def _gumbel(mean: float, sd: float) -> Any:
    scale = sd * math.sqrt(6) / math.pi
    return _gumbel_by_mode(mean - np.euler_gamma * scale, scale)


def _gumbel_by_mode(mode: float, scale: float) -> Any:
    return _stats().gumbel_r(mode, scale)


# Each way to give a law, whose arguments are the keys of the study file. It makes scipy's law.
LAWS: dict[str, tuple[Callable[..., Any], ...]] = {
    "log-uniform": (_log_uniform,),
    "normal": (_normal,),
    "lognormal": (_lognormal, _lognormal_by_median),
    "triangular": (_triangular,),
    "beta": (_beta, _beta_by_shapes),
    "gamma": (_gamma, _gamma_by_shape),
    "weibull": (_weibull, _weibull_by_shape),
    "gumbel": (_gumbel, _gumbel_by_mode),
}
