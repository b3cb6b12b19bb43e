"""The comparison, and the two models that exist for it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import surrolab as sl
from surrolab.core.model.boosting import Forest

from support import INPUTS, f, g, ishigami, mixed_runs, q2, sample


def test_linear_regression_is_least_squares():
    runs = mixed_runs(30)
    x, y, dummies = runs[INPUTS], runs["head"], pd.get_dummies(runs[INPUTS], drop_first=True)
    dummies = dummies * [1, 1e4, 1, 1]
    assert sl.Linear().fit(x, y).predict(x) == pytest.approx(
        LinearRegression().fit(dummies, y).predict(dummies)
    )
    assert sl.validate(sl.Linear(), x, y, "loo").predictions == pytest.approx(
        cross_val_predict(LinearRegression(), dummies, y, cv=LeaveOneOut())
    )


def test_linear_regression_has_the_textbook_intervals():
    x, y = np.array([1.0, 2, 4, 5, 8, 9]), np.array([2.0, 3, 7, 6, 12, 11])
    line, t, model = stats.linregress(x, y), stats.t.ppf(0.975, 4), sl.Linear().fit(x[:, None], y)
    slope = sl.parameters(model).iloc[1]
    assert [slope["estimate"], slope["high"]] == pytest.approx(
        [line.slope, line.slope + t * line.stderr]
    )
    variance = line.stderr**2 * (np.var(x) * 6 * (1 + 1 / 6) + (3 - x.mean()) ** 2)
    assert model.predict_interval([[3]])[1] == pytest.approx(
        line.intercept + 3 * line.slope + t * variance**0.5
    )


def test_stored_trees_predict_as_scikit_learns():
    x, y, new, _ = (each.astype(np.float32).astype(float) for each in sample(ishigami, 200, 4))
    theirs = GradientBoostingRegressor(init="zero", max_depth=5, random_state=0).fit(x, y)
    forest = Forest.of([each.tree_ for each in theirs.estimators_[:, 0]], theirs.learning_rate)
    assert forest.sum(new) == pytest.approx(theirs.predict(new))


def test_boosting_follows_a_jump_with_intervals_that_hold():
    x, y, new, truth = sample(lambda u: 5.0 * (u[:, 0] > 0.5) + f(u), 400, 3)
    model = sl.Boosting(trees=150).fit(1e6 + x, y)
    assert q2(truth, model.predict(1e6 + new)) > 0.95
    low, high = model.predict_interval(1e6 + new)
    assert 0.9 < np.mean((low <= truth) & (truth <= high)) < 0.995


def test_every_model_gets_the_same_folds_as_its_own_validation():
    x, y, *_ = sample(ishigami, 90, 3)
    models = {"line": sl.Linear(), "trees": sl.Boosting(trees=30), "mine": sl.Kriging("gaussian")}
    result = sl.compare(x, y, models, folds=3, seed=2)
    scores = result.scores.set_index("model")
    for label, model in models.items():
        assert scores["q2"][label] == pytest.approx(sl.validate(model, x, y, 3, seed=2).q2)
    assert ((scores["q2_low"] < scores["q2"]) & (scores["q2"] < scores["q2_high"])).all()
    assert scores["standing"].to_list() == ["worse", "worse", "best"]
    assert result.learning["runs"].to_list() == [15, 30, 60]
    assert result.verdicts["y"].startswith("mine is clearly the best")
    assert "More runs should help" in result.verdicts["y"]


def test_the_default_models():
    x, y, *_ = sample(f, 45, 3)
    scores = sl.compare(x, y, folds=2, learning_curve=False).scores
    assert scores["model"].to_list() == ["linear", "pls", "boosting", "kriging", "auto"]


def test_the_interval_holds_the_true_score():
    held = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        x = rng.standard_normal((150, 1))
        y = x[:, 0] + rng.standard_normal(150)
        [row] = sl.compare(x, y, "linear", learning_curve=False).scores.to_dict("records")
        held += row["q2_low"] < 0.5 < row["q2_high"]
    assert 52 <= held <= 59


def test_noise_is_not_read_as_a_ranking():
    x, y, *_ = sample(g, 80, 3)
    y += np.random.default_rng(1).normal(0, 0.3, 80)
    result = sl.compare(x, y, ["linear", sl.Kriging(trend="linear")])
    assert set(result.scores["standing"]) == {"best", "as good"}
    assert "these runs cannot tell it from" in result.verdicts["y"]


def test_an_output_that_nothing_predicts_says_so_and_spoils_no_other():
    x, y, *_ = sample(f, 80, 3)
    outputs = {"y": y, "noise": np.random.default_rng(1).standard_normal(80), "flat": 0 * y}
    verdicts = sl.compare(x, outputs, ["linear", "kriging"]).verdicts
    assert verdicts["y"].startswith("kriging is clearly the best")
    assert verdicts["noise"].startswith("No model predicts it:")
    assert "Look for a missing input" in verdicts["noise"]
    assert verdicts["flat"] == "It does not vary."


def test_a_model_that_cannot_be_fitted_is_left_out():
    x, y, *_ = sample(f, 12, 15)
    with pytest.warns(sl.Notice, match="linear is left out. Too few runs"):
        assert sl.compare(x, y, ["linear", "kriging"]).scores["model"].to_list() == ["kriging"]
    with pytest.raises(sl.InputError, match="No model could be fitted"):
        sl.compare(x, y, "linear")


@pytest.mark.parametrize("model", [sl.Boosting(), sl.Auto(), sl.Kriging(select="marrel")], ids=repr)
def test_levels_alone_are_learned_from_their_replicates(model):
    rng = np.random.default_rng(0)
    x, means = pd.DataFrame({"kind": list("abcdefgh") * 10}), np.tile(rng.normal(size=8), 10)
    model.fit(x, means + rng.normal(0, 0.1, 80))
    mean, sd = model.predict(x, return_std=True)
    assert mean == pytest.approx(means, abs=0.12)
    assert sd == pytest.approx(0.11, abs=0.04)
    assert not [each for each in model.notices_ if "hardly" in each]


def test_labels_say_what_differs():
    x, y, *_ = sample(f, 30, 3)
    models = [sl.Kriging({"name": "power-exponential", "power": p}) for p in (1, 2, 2)]
    seen = []
    result = sl.compare(x, {"y": y, "flat": 0 * y}, models, 2, handle=sl.Handle(seen.append))
    assert result.scores["model"].unique().tolist() == [
        f"kriging (kernel power-exponential (power {p}))" for p in (1.0, 2.0)
    ]
    assert seen[-1].done == seen[-1].total
