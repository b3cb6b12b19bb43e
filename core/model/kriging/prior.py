"""Penalties on the parameters, as −2 ln(prior), with their derivatives by the search's vector."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.model.kriging.layout import Layout

_WARP_SD = 2.0


class Penalty(NamedTuple):
    value: float = 0.0
    gradient: Array | float = 0.0
    curvature: Array | float = 0.0  # the convex part of the Hessian's diagonal


def _none(layout: Layout, parameters: Array, sites: int) -> Penalty:
    return Penalty()


def _rho_terms(layout: Layout, parameters: Array) -> Array:
    """Each parameter's part in Σρ, which is also the derivative of Σρ."""
    terms = np.zeros(len(parameters))
    np.exp(parameters[: layout.scales], out=terms[: layout.scales])
    return terms * layout.inputs if layout.form == "isotropic" else terms


def _weak(layout: Layout, parameters: Array, sites: int) -> Penalty:
    """exp(−Σρ/2): an input gets a short length scale only on some evidence."""
    terms = _rho_terms(layout, parameters)
    return Penalty(terms.sum(), terms, terms)


def _jointly_robust(layout: Layout, parameters: Array, sites: int) -> Penalty:
    """tᵃ exp(−bt), with t = Σ C ρ + τ (Gu 2019)."""
    d = max(layout.inputs, 1)
    spacing = sites ** (-1 / d)
    a = 0.2
    b = (a + d) * spacing
    terms = spacing * _rho_terms(layout, parameters)
    terms[-1] = 1e-100 if layout.known_noise else math.exp(parameters[-1])
    t = terms.sum()
    return Penalty(2 * (b * t - a * math.log(t)), 2 * (b - a / t) * terms, 2 * b * terms)


def penalty(estimation: str, layout: Layout, parameters: Array, sites: int) -> Penalty:
    """That of the way of estimating, and for each warp a normal prior about a straight line."""
    own = _PRIORS[estimation](layout, parameters, sites)
    if not layout.warped:
        return own
    curvature = np.zeros(len(parameters))
    curvature[layout.warp_slice] = 2 / _WARP_SD**2
    gradient = curvature * parameters
    value = float(gradient @ parameters) / 2
    return Penalty(own.value + value, own.gradient + gradient, own.curvature + curvature)


_PRIORS: dict[str, Callable[[Layout, Array, int], Penalty]] = {
    "penalised": _weak,
    "jointly-robust": _jointly_robust,
    "reml": _none,
    "ml": _none,
}
