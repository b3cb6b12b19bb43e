"""Signed SI and SI-VIP (Gauchi, Lehuta and Mahévas 2010), from Wold's VIP."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.extension import Decomposition, TermIndex


class SiVip(TermIndex):
    """For PLS models: each term's share, in per cent, of what the model explains over its runs.

    It suits tied and categorical inputs. `si` is the signed share of the standardised coefficients.
    """

    name: ClassVar[str] = "si-vip"

    def of_columns(self, fit: Decomposition) -> Mapping[str, Array]:
        shares = fit.explained @ np.square(fit.weights) / fit.explained.sum()
        return {
            "si": 100 * fit.coefficients / np.abs(fit.coefficients).sum(),
            "si_vip": 100 * shares,
        }

    def of_shares(self, shares: Array) -> Mapping[str, Array]:
        return {"vip": np.sqrt(len(shares) * shares / 100)}
