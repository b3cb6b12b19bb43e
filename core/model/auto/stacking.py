"""Which candidates to combine, and with what weights."""

from collections.abc import Sequence

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.model.auto.candidate import Candidate
from surrolab.core.model.predictor import flattery

_SHRINKAGE = 1.5  # towards weights in inverse proportion to each one's error
_TIE = 0.05  # the same, for errors that need no caution but to split a tie
_LEAST_WEIGHT = 0.03
_CAUTION = 0.4  # the weight of the best model on unwarped inputs, if it is the best of all


def weights(candidates: Sequence[Candidate], most: int) -> dict[Candidate, float]:
    """Those that minimise the combined leave-one-out error, the heaviest first.

    A few runs often decide that error, so the weights are shrunk. And warped inputs are a risk
    beyond the runs, which no run reveals, so the best model without them keeps a share. The
    first candidate always takes part, and the others if they leave half of the runs to spare.
    """
    runs = len(candidates[0].ground.site)
    candidates = [candidates[0], *(each for each in candidates[1:] if each.spent <= runs / 2)]
    errors = np.array([each.errors for each in candidates])
    scale = np.nanmax(np.abs(errors), initial=0) or 1.0
    errors = np.nan_to_num(errors / scale, nan=1.0)
    errors *= np.array([optimism(each) for each in candidates])[:, None]
    products = errors @ errors.T
    own = products.diagonal() + 1e-30
    products += _SHRINKAGE * np.diag(own)

    every = _best_shares(products, most)
    unwarped = np.where([each.layout.warped for each in candidates], np.inf, own)
    if (caution := _CAUTION * own.min() / unwarped.min()) >= _LEAST_WEIGHT:
        every *= 1 - caution
        every[unwarped.argmin()] += caution
    return {candidates[at]: float(every[at]) for at in np.argsort(-every) if every[at]}


def shares_for(errors: Array, *, are_honest: bool) -> Array:
    """For models with a row of errors each: honest ones if those runs had no part in any choice."""
    errors = errors / (np.abs(errors).max() or 1.0)
    products = errors @ errors.T
    return _best_shares(
        products + np.diag((_TIE if are_honest else _SHRINKAGE) * products.diagonal() + 1e-30),
        len(errors),
    )


def optimism(candidate: Candidate) -> float:
    runs = len(candidate.ground.sites) + candidate.ground.sites.replicates
    return flattery(runs, candidate.tuned)


def _best_shares(products: Array, most: int) -> Array:
    """The lightest model is removed until few enough are left, each with some weight."""
    kept, every = np.arange(len(products)), np.zeros(len(products))
    shares = _least_variance(products)
    while len(kept) > most or shares.min() < _LEAST_WEIGHT:
        kept = np.delete(kept, shares.argmin())
        shares = _least_variance(products[np.ix_(kept, kept)])
    every[kept] = shares
    return every


def _least_variance(products: Array) -> Array:
    """Weights that sum to 1. Some may be negative."""
    size = np.sqrt(products.diagonal())
    shares = np.linalg.solve(products / np.outer(size, size), size.min() / size) / size
    return shares / shares.sum()
