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


def libkriging(x, y, kernel="matern5_2"):
    import pylibkriging

    model = pylibkriging.Kriging(y, x, kernel, normalize=True)
    return lambda new, sd: model.predict(new, sd, False, False)[0].ravel()


def gpboost(x, y):
    import gpboost

    model = gpboost.GPModel(gp_coords=x, cov_function="matern_ard", cov_fct_shape=2.5)
    model.fit(y=y, X=np.ones((len(x), 1)))
    return lambda new, sd: model.predict(
        gp_coords_pred=new, X_pred=np.ones((len(new), 1)), predict_var=sd
    )["mu"]


def smt(x, y, power):
    from smt.surrogate_models import KRG

    model = KRG(corr="pow_exp", pow_exp_power=power, print_global=False)
    model.set_training_values(x, y)
    model.train()
    return lambda new, sd: model.predict_values(new).ravel()


def openturns(x, y, model, shape=()):
    import openturns as ot

    d = x.shape[1]
    covariance = getattr(ot, model)([1.0] * d, [1.0], *shape)
    fitter = ot.GaussianProcessFitter(x, y[:, None], covariance, ot.ConstantBasisFactory(d).build())
    fitter.run()
    regression = ot.GaussianProcessRegression(fitter.getResult())
    regression.run()
    surrogate = regression.getResult().getMetaModel()
    return lambda new, sd: np.ravel(surrogate(new))
