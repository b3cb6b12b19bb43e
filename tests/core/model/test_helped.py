"""Cokriging, and several fidelities."""

import json

import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.model.kriging.likelihood import Likelihood

import textbook
from support import ishigami, q2

MANY, FEW, NEW = np.split(np.random.default_rng(0).random((1225, 3)), [200, 225])


def coarse(u):
    return 0.7 * ishigami(u) - 3 * u[:, 0] + u[:, 2] ** 2


def fused(few, lower=coarse, many=MANY):
    level = np.repeat([1, 2], [len(many), len(few)])
    return np.vstack([many, few]), np.r_[lower(many), ishigami(few)], level


def error_alone(few):
    return 1 - q2(ishigami(NEW), sl.Auto().fit(few, ishigami(few)).predict(NEW))


@pytest.mark.parametrize("few", [MANY[:25], FEW], ids=["nested", "apart"])
def test_coarse_runs_cut_the_error_to_a_tenth(few):
    x, y, level = fused(few)
    model, truth = sl.MultiFidelity().fit(x, y, level=level), ishigami(NEW)
    low, high = model.predict_interval(NEW)
    assert 1 - q2(truth, model.predict(NEW)) < error_alone(few) / 10
    assert np.mean((low < truth) & (truth < high)) > 0.9
    assert model.helped_ == {"y": True}
    assert "The 200 coarser runs helped" in model.descriptions_["y"]


def test_coarse_runs_that_do_not_help_are_not_used():
    x, y, level = fused(FEW, lambda u: np.cos(40 * u.sum(axis=1)), MANY[:40])
    with pytest.warns(sl.Notice, match="40 coarser runs did not help"):
        model = sl.MultiFidelity().fit(x, y, level=level)
    assert model.predict(NEW) == pytest.approx(sl.Auto().fit(FEW, ishigami(FEW)).predict(NEW))


def test_three_fidelities_and_only_the_finest_is_scored():
    x, y, level = fused(FEW[:12], many=MANY[:130])
    level[:100], y[:100] = 0, y[:100] + x[:100, 1]
    check = sl.validate(sl.MultiFidelity(), x, y, level=level, folds=2)
    assert np.isfinite(check.predictions).nonzero()[0].tolist() == list(range(130, 142))
    assert check.q2 > 0.5


def covariance_of(process, a, b):
    layout, parameters = process.problem.layout, process.solution.parameters
    a, b = (process.domain.points(each).x[:, layout.reads.numeric] for each in (a, b))
    return textbook.radial(textbook.matern52, a, b, 1 / layout.rho(parameters))


def test_the_recursion_against_dense_algebra():
    x, y, level = fused(FEW[:14], lambda u: 2 * ishigami(u) + np.sin(3 * u[:, 0]), MANY[:150])
    fit = sl.MultiFidelity().fit(x, y, level=level).surrogate_.predictors[0]
    process, (centre, sd, *_) = fit.process, fit.below.forecast(NEW[:6], 0.95, False)
    runs, new = np.c_[FEW[:14], fit.below.mean(FEW[:14])], np.c_[NEW[:6], centre]
    read = process.problem.trend.reads.numeric
    assert 3 not in process.problem.layout.reads.numeric
    terms, new_terms = (textbook.linear_terms(each[:, read]) for each in (runs, new))
    variance = process.solution.variance * process.scale.unit**2
    k = covariance_of(process, runs, runs) + (
        np.exp(process.solution.parameters[-1]) + 1e-10
    ) * np.eye(14)
    mean, mse = textbook.predict(
        k, terms, y[150:], covariance_of(process, new, runs), new_terms, np.eye(6)
    )
    spread = np.linalg.inv(terms.T @ np.linalg.solve(k, terms))
    rho = (spread @ terms.T @ np.linalg.solve(k, y[150:]))[-1]
    expected = (rho**2 + variance * spread[-1, -1]) * sd**2 + variance * mse.diagonal()
    assert fit.law(NEW[:6], False).mean == pytest.approx(mean, abs=1e-5)
    assert fit.law(NEW[:6], False).sd ** 2 == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("level", "message"),
    [
        (None, "Say which fidelity"),
        ([1] * 225, "2 to 6 fidelities, not 1"),
        ([1] * 222 + [2] * 3, "y has 3 at the fidelity 2, and each fidelity needs 5"),
        (["coarse"] * 224 + ["best"], "row 225 is 'best'"),
        ([1, 2], "each of the 225 rows"),
    ],
)
def test_bad_fidelities(level, message):
    with pytest.raises(sl.InputError, match=message):
        sl.MultiFidelity().fit(*fused(FEW)[:2], level=level)


def test_a_column_of_fidelities_by_commands(surrolab):
    x, y, level = fused(FEW[:18], many=MANY[:90])
    runs = pd.DataFrame(x, columns=list("abc")).assign(
        grid=np.where(level == 1, "coarse", "fine"), y=y
    )
    runs.to_csv("runs.csv", index=False)
    flags = ["runs.csv", "--outputs", "y", "--fidelity", "grid", "--folds", 2]
    assert "The 90 coarser runs helped" in surrolab("fit", *flags, "--save", "p.surrolab").out
    assert json.loads(surrolab("fit", *flags, "--test", "runs.csv", "--json").out)[0]["runs"] == 18
    assert "name it as the fidelity" in surrolab("fit", *flags[:3], "--model", "linear").err
    assert "Only the finest runs" in surrolab("fit", *flags, "--model", "kriging").err
    assert "No input surely" not in surrolab("sensitivity", "p.surrolab").out
    assert "P(the run fails)" not in surrolab("propagate", "p.surrolab", "--samples", 1024).out


def related(count=200, known=25):
    x = MANY[:count]
    return x, pd.DataFrame(
        {"cheap": pd.Series(-100 * coarse(x)), "dear": pd.Series(ishigami(x[:known]))}
    )


def test_cokriging_cuts_the_error_to_a_third():
    model = sl.Cokriging().fit(*related())
    assert 1 - q2(ishigami(NEW), model.predict(NEW)["dear"]) < error_alone(MANY[:25]) / 3
    assert model.helped_ == {"cheap": False, "dear": True}
    assert "P(the run fails)" not in set(sl.propagate(model, samples=1024)["statistic"])


def test_cokriging_against_dense_algebra():
    x, y = related(70, 12)
    fit = sl.Cokriging().fit(x, y).surrogate_.predictors[1]
    process, parameters = fit.process, fit.process.solution.parameters
    cells, which = np.vstack([x, x[:12]]), np.repeat([0, 1], [70, 12])
    between = np.where(np.eye(2), 1, np.tanh(parameters[-2]))  # B, on the outputs' own scales

    def k(a, outputs):
        stacked = np.c_[a, outputs], np.c_[cells, which]
        return covariance_of(process, *stacked) * between[outputs][:, which]

    sites, terms = process.problem.sites, np.eye(2)[which]
    assert fit.scale.back(sites.y[70:]) == pytest.approx(y["dear"][:12])
    whole = k(cells, which) + np.diag(np.exp(parameters[-1]) * sites.noise + 1e-10)
    ones = np.ones(6, dtype=int)
    mean, mse = textbook.predict(
        whole, terms, sites.y, k(NEW[:6], ones), np.eye(2)[ones], np.eye(6)
    )
    found = fit.law(NEW[:6], False)
    assert found.mean == pytest.approx(fit.scale.back(mean), abs=1e-5)
    assert (found.sd / fit.scale.unit) ** 2 == pytest.approx(
        process.solution.variance * mse.diagonal(), rel=1e-3
    )

    likelihood, point = Likelihood(process.problem), np.array([0, 0, 0, 0.7, -4])
    differences = [
        likelihood.value(point + e) - likelihood.value(point - e) for e in 1e-5 * np.eye(5)
    ]
    likelihood.value(point)
    assert likelihood.slopes()[0] == pytest.approx(np.divide(differences, 2e-5), rel=1e-4)


def test_cokriging_is_validated_by_whole_runs():
    check = sl.validate(sl.Cokriging(), *related(120, 24), folds=3)
    alone = sl.validate(sl.Kriging(), MANY[:24], ishigami(MANY[:24]), folds=3)
    assert 1 - check.q2["dear"] < (1 - alone.q2) / 2
    assert check.predictions["dear"].notna().sum() == 24
