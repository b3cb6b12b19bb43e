"""Analytic gradients against differences, for every kernel and each kind of parameter."""

import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.model.kriging.likelihood import Likelihood

from support import KERNELS


def check_gradient(model, seed, variances=None):
    rng = np.random.default_rng(seed)
    inputs = 1 if model.kernel == "linear" and model.form != "product" else 3
    x = pd.DataFrame(rng.random((140, inputs))).assign(kind=rng.choice(list("abcd"), 140))
    x.iloc[:4] = x.iloc[4:8].to_numpy()  # replicates
    x.iloc[8, :-1], x.iloc[8:10, -1] = x.iloc[9, :-1], ["a", "b"]  # one point at two levels
    process = model.fit(x, rng.standard_normal(140), variances).surrogate_.predictors[0]
    layout, likelihood = process.problem.layout, Likelihood(process.problem)
    point = layout.guess(2, 0.05) - rng.uniform(0, 0.3, len(layout.low))
    point[layout.warp_slice] = rng.normal(0, 2, len(point[layout.warp_slice]))

    steps = 1e-5 * np.eye(len(point))
    numerical = [(likelihood.value(point + h) - likelihood.value(point - h)) / 2e-5 for h in steps]
    likelihood.value(point)
    gradient, curvature = likelihood.slopes()
    assert gradient == pytest.approx(numerical, rel=2e-3, abs=2e-3)
    assert np.linalg.eigvalsh(curvature).min() > -1e-8


@pytest.mark.parametrize("form", ["radial", "product", "isotropic"])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("warp", [False, True])
def test_every_kernel_in_every_form(kernel, form, warp):
    check_gradient(sl.Kriging(kernel, form=form, warp=warp), seed=len(kernel))


@pytest.mark.parametrize("variances", [None, np.linspace(0.1, 1, 140)])
@pytest.mark.parametrize("estimation", ["penalised", "jointly-robust", "reml", "ml"])
def test_every_estimation(estimation, variances):
    model = sl.Kriging(trend="linear", levels="latent", estimation=estimation)
    check_gradient(model, seed=1, variances=variances)
