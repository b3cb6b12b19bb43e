"""Kriging against published values, a textbook computation, and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import surrolab as sl
from surrolab.core.model.kriging.likelihood import Likelihood

import textbook
from support import lattice

X = np.array([[0, 0], [1, 0.2], [0.4, 0.4], [0.2, 0.8], [0.8, 1], [0.6, 0.1], [0.9, 0.6]])
Y = np.array([1.0, 2.5, 0.7, -0.4, 1.8, 1.9, 2.1])
THETA, POWER = np.array([2, 3]), np.array([2, 1.5])


def worked_example(estimation="ml", nugget=0):
    return sl.Kriging(
        kernel={"name": "power-exponential", "power": POWER.tolist()},
        trend="linear",
        length_scales=(THETA ** (-1 / POWER)).tolist(),
        nugget=nugget,
        estimation=estimation,
    ).fit(X, Y)


def estimates(model, **options):
    return sl.parameters(model, **options).set_index(["kind", "name"]).sort_index()


def exactly(values):
    return pytest.approx(values, abs=2e-8)


def test_worked_example_parameters():
    for estimation, variance in (("ml", 0.17778556), ("reml", 0.31112473)):
        found = estimates(worked_example(estimation))["estimate"]
        assert found["trend"].to_numpy() == exactly([0.59868017, 2.54967055, -1.25418392])
        assert found["deviation", "process"] ** 2 == exactly(variance)


def test_worked_example_predictions():
    mean, sd = worked_example().predict([[0.5, 0.5], [0.1, 0.3]], return_std=True)
    assert mean == exactly([0.84747564, 0.32214429])
    assert sd**2 == exactly([0.01982944, 0.04812150])


def test_worked_example_with_a_nugget():
    model = worked_example(nugget=0.01)
    assert estimates(model)["estimate"]["deviation", "process"] ** 2 == exactly(0.17505630)
    mean, sd = model.predict([[0.5, 0.5]], return_std=True, noise=False)
    assert (mean[0], sd[0] ** 2) == exactly((0.85135029, 0.02066816))
    assert model.predict([[0.5, 0.5]], True)[1] ** 2 == exactly(0.02066816 + 0.0017505630)


def test_intervals_are_students_with_the_restricted_variance():
    half = stats.t.ppf(0.95, 7 - 3) * np.sqrt(0.01982944 * 0.31112473 / 0.17778556)
    for estimation in ("ml", "reml"):
        interval = worked_example(estimation).predict_interval([[0.5, 0.5]], level=0.9)
        assert np.ravel(interval) == pytest.approx([0.84747564 - half, 0.84747564 + half])


def test_worked_example_leave_one_out():
    errors = [0.88407088, -0.35474775, -0.23157061, -0.72448395, 0.80982363, 0.10325593, 0.12371333]
    variances = [0.28536887, 0.10569478, 0.08523041, 0.19207190, 0.20996244, 0.06330460, 0.09824798]
    model = worked_example()
    check = sl.validate(model, X, Y, folds="loo")
    assert Y - check.predictions == exactly(errors)
    assert check.q2 == exactly(0.63837054)
    assert model.surrogate_.predictors[0].left_out(0.95).sd ** 2 == exactly(variances)


@pytest.mark.parametrize(
    ("estimation", "gradient"),
    [("ml", [-0.35157290, -0.59112442]), ("reml", [0.45947135, 0.87222939])],
)
def test_worked_example_likelihood(estimation, gradient):
    process = worked_example(estimation).surrogate_.predictors[0]
    likelihood = Likelihood(process.problem)
    criterion = likelihood.value(process.solution.parameters) + 7 * np.log(process.scale.unit**2)
    if estimation == "ml":
        assert 2 * np.log(likelihood.factors.cholesky.diagonal()).sum() == exactly(-2.29959589)
        assert np.exp(criterion / 7 - 1) == exactly(0.12800437)
        assert -(criterion + 7 * np.log(2 * np.pi)) / 2 == exactly(-2.73765170)
    assert likelihood.slopes()[0][:2] / POWER == exactly(gradient)  # ln θ = p ln ρ


def noisy_runs(n=45, copies=0):
    x = lattice(n, 2) * [10, 0.1]
    x = np.vstack([x, x[:copies], x[: copies // 2]])
    noise = 0.1 * np.random.default_rng(1).standard_normal(len(x))
    return x, np.sin(0.7 * x[:, 0]) * np.cos(40 * x[:, 1]) + noise


def covariance(x, logs, form=textbook.radial, variances=None):
    """`logs` holds the logarithms of the two length scales, of σ, and of the noise's σ."""
    *lengths, sigma, noise = np.exp(logs)
    diagonal = np.full(len(x), noise**2) if variances is None else variances
    return sigma**2 * form(textbook.matern52, x, x, lengths) + np.diag(diagonal)


def fitted_logs(model):
    found = estimates(model)["estimate"]
    noise = found["deviation"].get("noise", 1)
    return np.log([*found["length scale"], found["deviation", "process"], noise])


@pytest.mark.parametrize("optimiser", ["newton", "l-bfgs-b", "hooke-jeeves"])
@pytest.mark.parametrize("estimation", ["ml", "reml"])
@pytest.mark.parametrize("noise", ["estimated", "replicates", "known"])
def test_the_fit_is_the_optimum_of_the_full_likelihood(optimiser, estimation, noise):
    x, y = noisy_runs(copies=0 if noise == "estimated" else 10)
    variances = np.linspace(0.004, 0.03, len(y)) if noise == "known" else None
    model = sl.Kriging(trend="linear", form="radial", estimation=estimation, optimiser=optimiser)
    logs = fitted_logs(model.fit(x, y, noise_variance=variances))

    def deviance(logs):
        matrix = covariance(x, logs, variances=variances)
        return textbook.deviance(matrix, textbook.linear_terms(x), y, estimation == "reml")

    best = optimize.minimize(deviance, np.log([3, 0.05, 1, 0.1]), method="Nelder-Mead")
    assert deviance(logs) - best.fun < (0.2 if optimiser == "newton" else 1e-3)


@pytest.mark.parametrize("form", ["radial", "product"])
def test_predictions_with_replicates_equal_those_from_every_run(form):
    x, y = noisy_runs(copies=10)
    model = sl.Kriging(trend="linear", form=form).fit(x, y)
    new = lattice(20, 2, first=500) * [12, 0.1]
    joint = covariance(np.vstack([x, new]), fitted_logs(model), getattr(textbook, form))
    n, terms = len(x), textbook.linear_terms
    mean, spread = textbook.predict(
        joint[:n, :n], terms(x), y, joint[n:, :n], terms(new), joint[n:, n:]
    )
    found = model.predict(new, return_std=True)
    assert found[0] == pytest.approx(mean, abs=1e-6)
    assert found[1] ** 2 == pytest.approx(spread.diagonal(), rel=1e-5)


def test_a_categorical_input_multiplies_the_correlation():
    x, y = noisy_runs()
    level = np.arange(len(y)) % 3
    table = pd.DataFrame(x, columns=["a", "b"]).assign(c=np.array(list("pqr"))[level])
    y = y + 0.5 * level
    model = sl.Kriging(form="radial").fit(table[:40], y[:40])
    c = estimates(model)["estimate"]["correlation", "c"]
    logs = fitted_logs(model)
    joint = covariance(x, logs) * np.where(level[:, None] == level, 1, c)
    ones = np.ones((45, 1))
    mean, _ = textbook.predict(joint[:40, :40], ones[:40], y[:40], joint[40:, :40], ones[40:], 0)
    assert 0.5 < c < 1
    assert model.predict(table[40:]) == pytest.approx(mean, abs=1e-6)


def test_agrees_with_scikit_learn():
    x, y = noisy_runs()
    model = sl.Kriging(form="radial").fit(x, y)
    *lengths, sigma, noise = np.exp(fitted_logs(model))
    # A huge constant term makes its zero-mean process estimate the mean, as ours does.
    kernel = sigma**2 * kernels.Matern(lengths, nu=2.5) + kernels.WhiteKernel(noise**2) + 1e6
    peer = GaussianProcessRegressor(kernel, optimizer=None).fit(x, y)
    new = lattice(50, 2, first=500) * [10, 0.1]
    assert np.array(model.predict(new, True)) == pytest.approx(
        np.array(peer.predict(new, True)), abs=1e-5
    )


@pytest.mark.parametrize(
    ("n", "copies", "estimation", "tolerance"),
    [(45, 0, "reml", 1e-4), (45, 10, "ml", 1e-4), (330, 0, "reml", 0.05)],
)
def test_parameter_intervals_come_from_the_fisher_information(n, copies, estimation, tolerance):
    x, y = noisy_runs(n, copies)
    model = sl.Kriging(trend="linear", form="radial", estimation=estimation).fit(x, y)
    logs, terms, found = fitted_logs(model), textbook.linear_terms(x), estimates(model)
    matrix = covariance(x, logs)
    weight = textbook.projector(matrix, terms) if estimation == "reml" else np.linalg.inv(matrix)
    slopes = [
        weight @ (covariance(x, logs + h) - covariance(x, logs - h)) / 2e-5
        for h in 1e-5 * np.eye(4)
    ]
    information = np.einsum("aij,bji->ab", slopes, slopes) / 2
    half = stats.norm.ppf(0.975) * np.sqrt(np.linalg.inv(information).diagonal())
    order = [
        ("length scale", "x1"),
        ("length scale", "x2"),
        ("deviation", "process"),
        ("deviation", "noise"),
    ]
    assert np.log((found["high"] / found["estimate"])[order]).to_numpy() == pytest.approx(
        half, rel=tolerance
    )

    freedom = len(y) - 3
    errors = np.sqrt(np.linalg.inv(terms.T @ np.linalg.solve(matrix, terms)).diagonal())
    half = stats.t.ppf(0.975, freedom) * errors * (len(y) / freedom) ** (0.5 * (estimation == "ml"))
    assert (found["high"] - found["estimate"])["trend"].to_numpy() == pytest.approx(half, rel=1e-5)


def test_laplace_intervals_come_from_the_hessian():
    x, y = noisy_runs()
    model = sl.Kriging(form="radial", estimation="reml", optimiser="l-bfgs-b").fit(x, y)
    logs = fitted_logs(model)

    def deviance(move):
        return textbook.deviance(covariance(x, logs + move), np.ones((len(y), 1)), y)

    steps = 1e-3 * np.eye(4)
    hessian = [
        [
            (deviance(a + b) - deviance(a - b) - deviance(b - a) + deviance(-a - b)) / 4e-6
            for a in steps
        ]
        for b in steps
    ]
    half = 1.96 * np.sqrt(2 * np.linalg.inv(hessian).diagonal())
    found = estimates(model, information="laplace")
    widths = np.log((found["high"] / found["estimate"]).drop("trend"))
    assert [*widths["length scale"], *widths["deviation"][::-1]] == pytest.approx(half, rel=0.01)


def test_an_idle_input_is_not_identified():
    x = lattice(60, 3)
    found = estimates(sl.Kriging().fit(x, np.sin(9 * x[:, 0]) * np.cos(5 * x[:, 1])))
    assert found["status"]["length scale"].to_list() == ["", "", "not identified"]
