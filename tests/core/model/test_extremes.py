"""Suspicious runs, and runs that decide Q²."""

import re

import numpy as np
import pytest

import surrolab as sl
from surrolab.core.model import suspects

from support import f, ishigami, q2, sample

BAD = [17, 80, 153]


def corrupted(y, size):
    y = y.copy()
    y[BAD] += size * y.std() * np.array([1, -1, 1.5])
    return y


def rough(u):
    return f(u) + 0.05 * np.sin(1e4 * u[:, 0])


@pytest.mark.parametrize("model", [sl.Auto, sl.Kriging])
@pytest.mark.parametrize(("function", "size"), [(ishigami, 3), (rough, 1), (rough, 1000)])
def test_three_corrupted_runs_do_not_double_the_error(model, function, size):
    x, y, new, truth = sample(function, 200, 3)
    clean = 1 - q2(truth, model().fit(x, y).predict(new))
    robust = model(robust=True).fit(x, corrupted(y, size))
    assert 1 - q2(truth, robust.predict(new)) < 2 * clean
    assert set(sl.suspects(robust)["row"]) >= {18, 81, 154}


def test_they_are_shown_with_the_evidence_but_keep_their_weight():
    x, y, *_ = sample(rough, 200, 3)
    faulty = corrupted(y, 2)
    model = sl.Kriging(exact=True).fit(x, faulty)
    found = sl.suspects(model).sort_values("row")
    assert found["row"].to_list() == [18, 81, 154]
    assert found["observed"].to_list() == faulty[BAD].tolist()
    assert found["expected"].to_numpy() == pytest.approx(y[BAD], abs=0.1)
    assert (np.sign(found["z"]) == [1, -1, 1]).all()
    assert model.predict(x[BAD]) == pytest.approx(faulty[BAD], abs=1e-3)


@pytest.mark.parametrize("folds", [3, "loo"])
def test_down_weighted_runs_stay_in_the_scores(folds):
    x, y, *_ = sample(rough, 200, 3)
    faulty = corrupted(y, 4)
    check = sl.validate(sl.Kriging(robust=True), x, faulty, folds)
    assert check.q2 == pytest.approx(q2(faulty, y), abs=0.01)
    assert re.search(r"rows 18, 81 and 154 carry (99|100)% of the error.* is 0.99", check.verdict)


@pytest.mark.parametrize(
    "function", [rough, lambda u: np.exp(8 * u.sum(axis=1) / 3), lambda u: 1 / (u[:, 0] + 1e-3)]
)
def test_noise_and_real_peaks_are_not_suspected(function):
    x, y, *_ = sample(function, 200, 3)
    assert sl.suspects(sl.Linear().fit(x, y)).empty


def test_a_bad_replicate_and_a_copied_bad_run_are_found(monkeypatch):
    monkeypatch.setattr(suspects, "_BLOCK", 100)
    x = np.tile(sample(f, 60, 3)[0], (3, 1))
    y = f(x) + np.random.default_rng(0).normal(0, 0.02, 180)
    y[70] += 2
    model = sl.Linear().fit(np.vstack([x, x[70]]), [*y, y[70]])
    assert sl.suspects(model)["row"].to_list() == [71, 181]


def test_the_verdict_names_the_runs_that_carry_the_variance(shared_data):
    runs = sl.read_table(shared_data / "marthe.csv")
    check = sl.validate(sl.Kriging(), runs.iloc[:, :20], runs[["p104", "p106"]])
    assert "rows 82, 163 and 287 carry 58% of the variance" in check.verdict["p106"]
    assert "A few runs" not in check.verdict["p104"]


def test_many_faulty_runs_do_not_hide_each_other():
    x, y, *_ = sample(rough, 100, 3)
    y[:9] = -999
    assert sorted(sl.suspects(sl.Linear().fit(x, y))["row"]) == list(range(1, 10))


def test_one_faulty_run_is_named_alone_with_what_to_do():
    x, y, *_ = sample(f, 40, 3)
    y[3] = 50
    verdict = sl.validate(sl.Kriging(robust=True), x, y).verdict
    assert "row 4 carries" in verdict
    assert verdict.endswith("exclude any that is faulty, and add runs near any that is real.")


def test_too_few_runs_to_examine_are_not_passed_in_silence():
    x, y, *_ = sample(f, 18, 3)
    with pytest.warns(sl.Notice, match="only looked for among 20 to"):
        sl.suspects(sl.Kriging(robust=True).fit(x, y))


def test_a_fault_that_the_model_has_bent_to_is_found_after_the_others():
    x, y, *_ = sample(lambda u: np.exp(u @ np.linspace(2, 0.1, 8)), 200, 8)
    highest = int(np.argsort(y)[-3])
    y[[0, 1, highest]] += y.std() * np.array([9, -6, 3])
    assert {1, 2, highest + 1} <= set(sl.suspects(sl.Linear().fit(x, y))["row"])
