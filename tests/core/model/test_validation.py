import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import surrolab as sl

from support import INPUTS, OUTPUTS, f, lattice, mixed_runs


def noisy(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((n, 3))
    return x, f(x) + 0.2 * rng.standard_normal(n)


def test_each_fold_is_a_whole_new_fit():
    x, y = noisy(60)
    labels = np.arange(60) % 6
    check = sl.validate(sl.Kriging(), x, y, folds=[f"fold {each}" for each in labels])
    expected = cross_val_predict(sl.Kriging(), x, y, cv=PredefinedSplit(labels))
    assert check.predictions == pytest.approx(expected)
    assert check.q2 == pytest.approx(r2_score(y, expected))
    assert check.rmse == pytest.approx(np.sqrt(np.mean((y - expected) ** 2)))
    assert check.coverage == np.mean((check.low <= y) & (y <= check.high))
    assert isinstance(check.q2, float)


@pytest.mark.parametrize("intervals", ["model", "calibrated"])
def test_intervals_hold_their_share_of_new_runs(intervals):
    check = sl.validate(sl.Kriging(intervals=intervals), *noisy(300), test=noisy(3000, seed=1))
    assert check.coverage == pytest.approx(0.95, abs=0.02)
    assert check.scores["pva"][0] < 0.2
    assert check.scores["iae"][0] < 0.03
    assert check.verdict.startswith("Good: predicts 9")


def test_calibration_needs_enough_runs():
    x, y = noisy(10)
    assert np.ravel(
        sl.Kriging(intervals="calibrated").fit(x, y).predict_interval(x[:1])
    ).tolist() == [-np.inf, np.inf]


def test_leave_one_out_equals_fits_with_the_same_parameters():
    x, y = noisy(25)
    x, y = np.vstack([x, x[:3]]), np.append(y, y[:3] + 0.1)
    model = sl.Kriging(trend="linear", form="radial", length_scales=[0.4, 1, 2], nugget=0.05)
    refitted = sl.validate(model, x, y, folds=[*range(25), 0, 1, 2]).predictions
    assert sl.validate(model, x, y, folds="loo").predictions == pytest.approx(refitted)


def test_copies_of_a_run_do_not_leak_between_folds():
    rng = np.random.default_rng(0)
    x, y = np.tile(rng.random((40, 2)), (4, 1)), np.tile(rng.standard_normal(40), 4)
    assert sl.validate(sl.Kriging(), x, y).q2 < 0.2


def test_test_runs_that_were_fitted_are_pointed_out():
    x, y = noisy(30)
    with pytest.warns(sl.Notice, match=r"fitted on 2 test runs too \(rows 1 and 2\)"):
        sl.validate(sl.Kriging(), x[:20], y[:20], test=(x[18:], y[18:]))


def test_a_table_of_outputs_with_gaps_and_a_rare_level():
    runs = mixed_runs()
    runs.loc[5, "head"], runs.loc[9, "soil"] = np.nan, "peat"
    check = sl.validate(sl.Kriging(), runs[INPUTS], runs[OUTPUTS])
    assert check.scores["runs"].to_list() == [59, 60]
    assert check.predictions.isna().sum().to_dict() == {"head": 1, "flow": 0}
    assert (check.q2[OUTPUTS] > 0.98).all()


def test_known_noise_widens_each_runs_own_interval():
    x = lattice(200, 3)
    sd = np.where(np.arange(200) % 2, 0.5, 0.02)
    y = f(x) + sd * np.random.default_rng(0).standard_normal(200)
    for folds in (6, "loo"):
        check = sl.validate(sl.Kriging(), x, y, folds, noise_variance=sd**2)
        assert 0.9 <= check.coverage <= 0.99
        assert (check.high - check.low)[1::2].min() > 2 * 1.96 * 0.5


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (1, "2 or more"),
        ("many", "give a count"),
        (2.5, "give a count"),
        ([0, 1], "each of the 12 rows"),
        ([0] * 12, "two different"),
        (pd.Series([0, 1, None] * 4), "no label for rows 3, 6"),
        ([0] * 10 + [1, 1], "Cannot validate.*Too few runs"),
    ],
)
def test_bad_folds(folds, message):
    with pytest.raises(sl.InputError, match=message):
        sl.validate(sl.Kriging(), *noisy(12), folds=folds)


def test_rounded_copies_do_not_leak_either():
    rng = np.random.default_rng(0)
    x, y = rng.random((50, 3)), np.tile(rng.standard_normal(50), 2)
    assert sl.validate(sl.Kriging(), np.vstack([x, x.astype(np.float32)]), y).q2 < 0.2


@pytest.mark.parametrize("levels", [2, 5])
@pytest.mark.parametrize("folds", [6, "loo"])
def test_replicated_levels_alone(levels, folds):
    x = pd.DataFrame({"kind": list("abcde"[:levels]) * 20})
    y = np.tile([0, 5, 9, 2, 7][:levels], 20) + 0.1 * np.random.default_rng(0).normal(size=len(x))
    check = sl.validate(sl.Kriging(), x, y, folds)
    assert check.rmse == pytest.approx(0.1, rel=0.25)
    assert check.coverage > 0.88


def test_known_noise_counts_in_a_test_table():
    check = sl.validate(sl.Kriging(), *noisy(200), noise_variance=0.04, test=noisy(2000, seed=1))
    assert check.coverage == pytest.approx(0.95, abs=0.02)


def test_outputs_are_paired_by_name():
    runs, new = mixed_runs(), mixed_runs(30, seed=1)
    x, y, swapped = runs[INPUTS], runs[OUTPUTS], new[["flow", "head"]].rename(columns=str.upper)
    assert sl.validate(sl.Kriging(), x, y, test=(new, dict(swapped))).q2.min() > 0.999
    variances = pd.DataFrame({"flow": 1e-12, "head": 1.0}, index=runs.index)
    model = sl.Kriging().fit(x, y, noise_variance=variances)
    assert model.predict(x)["flow"].to_numpy() == pytest.approx(y["flow"], abs=1e-3)
    assert sl.Kriging().fit(x, y).score(new, swapped) > 0.999


def test_what_every_fold_notices_is_passed_on():
    x, y = noisy(30)
    with pytest.warns(sl.Notice, match="not used: x4"):
        sl.validate(sl.Kriging(), np.column_stack([x, np.ones(30)]), y)
