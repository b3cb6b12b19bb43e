"""Each tool behind one signature: `tool(x, y)` fits, and returns `predict(x, sd)`.

Every tool keeps its default optimiser. Imports are inside, as each runs in its own process.
"""

import warnings

import numpy as np


def surrolab(x, y, **options):
    import surrolab as sl

    model = sl.Kriging(**options).fit(x, y)
    return lambda new, sd: model.predict(new, return_std=True)[0] if sd else model.predict(new)


def scikit_learn(x, y):
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    warnings.simplefilter("ignore")
    matern = kernels.Matern(np.ones(x.shape[1]), nu=2.5)
    kernel = kernels.ConstantKernel() * matern + kernels.WhiteKernel(1e-2, (1e-10, 1e1))
    model = GaussianProcessRegressor(kernel, normalize_y=True).fit(x, y)
    return lambda new, sd: model.predict(new, return_std=True)[0] if sd else model.predict(new)


def libkriging(x, y):
    import pylibkriging

    model = pylibkriging.Kriging(y, x, "matern5_2", normalize=True)
    return lambda new, sd: model.predict(new, sd, False, False)[0].ravel()


def gpboost(x, y):
    import gpboost

    model = gpboost.GPModel(gp_coords=x, cov_function="matern_ard", cov_fct_shape=2.5)
    model.fit(y=y, X=np.ones((len(x), 1)))
    return lambda new, sd: model.predict(
        gp_coords_pred=new, X_pred=np.ones((len(new), 1)), predict_var=sd
    )["mu"]
