"""How far scores would move with other runs to test on."""

import numpy as np

from surrolab.core.arrays import Array

_RESAMPLES = 2000
_GROUPS = 500  # more runs are resampled in groups, at no loss


def resampled_errors(observed: Array, predictions: Array) -> Array:
    """1 − Q² of each row of `predictions`: on the runs as they are, and then on each resample.

    All rows get the same resamples, so their differences are as sure as paired ones. The weights
    are Rubin's (1981), which never leave a run out, and so never leave a variance of 0.
    """
    rng = np.random.default_rng(0)
    centre, span = observed.mean(), np.ptp(observed)
    y = (observed - centre) / span
    squares = np.square(((predictions - centre) / span - y).clip(-1e6, 1e6))
    group = rng.permutation(len(y)) % _GROUPS
    sums = np.array([np.bincount(group, each) for each in (np.ones(len(y)), y, y * y, *squares)])
    weights = rng.exponential(size=(sums.shape[1], 1 + _RESAMPLES))
    weights[:, 0] = 1
    count, total, total_squares, *errors = sums @ weights
    return np.array(errors) / (total_squares - total**2 / count)


def q2_with_interval(errors: Array) -> tuple[float, float, float]:
    low, high = 1 - np.quantile(errors[1:], [0.975, 0.025])
    return 1 - errors[0], low, high


def is_surely_larger(errors: Array, others: Array) -> bool:
    """At the two-sided 5% level. Differences far below the last digit shown are none."""
    return bool(np.quantile(errors[1:] - others[1:], 0.025) > 1e-7)
