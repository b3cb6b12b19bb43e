import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import surrolab as sl

from support import INPUTS, OUTPUTS, f, lattice, mixed_runs

X = lattice(40, 3)
Y = f(X)


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
@pytest.mark.parametrize(
    "model", [sl.Kriging(), sl.Auto(), sl.PLS(), sl.Linear(), sl.Boosting(30)], ids=repr
)
def test_scikit_learns_estimator_checks(model):
    # Linear refuses a fit with as many terms as runs, which could give no interval.
    refused = (
        {"check_regressor_multioutput": "11 runs of 10 inputs"} if repr(model) == "Linear()" else {}
    )
    results = check_estimator(model, on_skip=None, expected_failed_checks=refused)
    assert len(results) > 40
    # That one does not apply: it is for estimators that take arrays other than numpy's.
    others = {each["check_name"] for each in results if each["status"] != "passed"}
    assert others <= {"check_array_api_input", *refused}


def test_works_inside_scikit_learn():
    pipeline = make_pipeline(StandardScaler(), sl.Kriging(trend="linear"))
    assert cross_val_score(pipeline, X, Y, cv=4).min() > 0.99
    search = GridSearchCV(sl.Kriging(), {"kernel": ["exponential", "gaussian"]}, cv=3).fit(X, Y)
    assert repr(clone(search.best_estimator_)) == "Kriging(kernel='gaussian')"


def test_importing_loads_nothing_heavy_and_fitting_loads_no_qt():
    program = (
        "import sys, surrolab as sl; assert 'numpy' not in sys.modules;"
        "[getattr(sl, name) for name in sl.__all__]; sl.Kriging().fit([[0], [1], [2]], [1, 2, 4]);"
        "assert not {'PySide6', 'sklearn', 'scipy.stats'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_answers_are_shaped_like_y():
    for y in (Y, list(Y), pd.Series(Y), Y[:, None], np.column_stack([Y, -Y])):
        model = sl.Kriging().fit(X, y)
        answers = [model.predict(X), *model.predict(X, True), *model.predict_interval(X)]
        assert {answer.shape for answer in answers} == {np.shape(y)}
    runs = mixed_runs()
    predicted = sl.Kriging().fit(runs[INPUTS], runs[OUTPUTS]).predict(runs[10:15])
    pd.testing.assert_frame_equal(predicted, runs[10:15][OUTPUTS], atol=1e-2)


def test_the_users_data_are_left_alone():
    runs = mixed_runs()
    runs.loc[3, "head"] = np.inf
    before = runs.copy()
    sl.Kriging().fit(runs[INPUTS], runs[OUTPUTS]).predict(runs)
    pd.testing.assert_frame_equal(runs, before)


@pytest.fixture(scope="module")
def model():
    runs = mixed_runs()
    return sl.Kriging().fit(runs[INPUTS], runs["head"])


def test_new_columns_are_found_by_name(model):
    new = mixed_runs(5, seed=1)
    expected = model.predict(new[INPUTS])
    shuffled = new[["flow", "soil", "rate", "depth"]].rename(columns={"depth": " DEPTH"})
    for same in (shuffled, new[INPUTS].to_numpy(), new[INPUTS].to_numpy().tolist(), dict(new)):
        assert np.array_equal(model.predict(same), expected)


def test_every_kind_of_category_column_is_the_same_input():
    runs = mixed_runs()
    codes = runs["soil"].map({"clay": 1, "loam": 2, "sand": 3})
    answers = [
        sl.Kriging().fit(table, runs["head"]).predict(table[:5])
        for soil in (runs["soil"], runs["soil"].astype(object), codes.astype("category"))
        for table in [runs[INPUTS].assign(soil=soil)]
    ]
    assert np.ptp(answers, axis=0).max() == 0


def test_predictions_outside_the_runs_are_flagged(model):
    new = pd.DataFrame({"depth": [30, 80], "rate": 2e-4, "soil": "clay"})
    with pytest.warns(
        sl.Notice, match=r"Outside the range.*1 of 2 cases \(row 2\), in depth"
    ) as seen:
        model.predict(new)
    assert seen[0].filename == __file__
    assert model.outside(new).tolist() == [False, True]


def test_where_an_output_failed_is_outside_its_runs():
    model = sl.Kriging().fit(X, np.column_stack([Y, np.where(X[:, 0] > 0.7, np.nan, Y)]))
    assert model.outside([[0.5, 0.5, 0.5], [0.8, 0.5, 0.5]]).tolist() == [False, True]


def test_a_case_with_a_missing_cell_gets_no_prediction(model):
    new = pd.DataFrame({"depth": [30, np.nan, 30], "rate": 2e-4, "soil": ["clay", "clay", None]})
    with pytest.warns(sl.Notice, match="'depth' in row 2 and 'soil' in row 3"):
        low, _ = model.predict_interval(new)
    assert np.isnan(low).tolist() == [False, True, True]
    assert np.isnan(model.predict(new[1:], return_std=True)).all()


def test_missing_and_infinite_cells_are_counted_for_each_output():
    runs = mixed_runs()
    clean = sl.Kriging().fit(runs[INPUTS].drop([2, 7]), runs["head"].drop([2, 7])).predict(runs)
    faulty = runs.copy()
    faulty.loc[2, "rate"], faulty.loc[7, "head"] = np.nan, np.inf
    model = sl.Kriging().fit(faulty[INPUTS], faulty[OUTPUTS])
    assert model.notices_ == [
        "head: 2 of 60 runs left out. Missing or infinite: 'rate' in row 3 and 'head' in row 8.",
        "flow: 1 of 60 runs left out. Missing or infinite: 'rate' in row 3.",
    ]
    assert np.array_equal(model.predict(runs)["head"], clean)


def test_a_constant_input_changes_nothing():
    runs = mixed_runs()
    with pytest.warns(sl.Notice, match="not used: g and site"):
        model = sl.Kriging().fit(runs[INPUTS].assign(g=9.81, site="A"), runs["head"])
    assert np.array_equal(
        model.predict(runs), sl.Kriging().fit(runs[INPUTS], runs["head"]).predict(runs)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="rate"), "lacks a column for 'rate'"),
        (lambda t: t.assign(soil=["clay", "peat", "sand"]), "'soil', row 2: .* no level 'peat'"),
        (lambda t: t.assign(depth=[1, 2, "deep"]), "'depth', row 3: 'deep' is not a number"),
        (lambda t: t[["depth", "rate"]].to_numpy(), "expecting 3"),
    ],
)
def test_bad_new_cases(model, change, message):
    with pytest.raises(sl.InputError, match=message):
        model.predict(change(mixed_runs(3)))


def with_cell(column, row, value):
    runs = mixed_runs().astype({column: object})
    runs.loc[row, column] = value
    return runs[INPUTS], runs[OUTPUTS]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (with_cell("depth", 4, "12 m"), "'depth', row 5: '12 m' is not a number"),
        (with_cell("flow", 0, "diverged"), "'flow', row 1: 'diverged' is not a number"),
        ((X[:2], Y[:2]), "Too few runs: 'y' has 2"),
        ((X, np.full(40, np.nan)), "Too few runs.*40 of 40 runs left out"),
        ((X[:0], Y[:0]), "no runs"),
        ((X, Y[:30]), "40 rows, and the outputs 30"),
        ((np.ones((9, 2)), Y[:9]), "No input varies"),
        ((X[:, 0], Y), "Reshape"),
        (([[1, 2], [3]], [1, 2]), "same length"),
        ((pd.DataFrame(X, columns=list("aab")), Y), "Two columns are named 'a'"),
        ((pd.DataFrame({"id": [f"r{i}" for i in range(200)]}), np.arange(200)), "labels the runs"),
        ((np.arange(500_001)[:, None], np.arange(500_001)), "at most 500,000"),
        ((np.zeros((5, 501)), Y[:5]), "at most 500"),
        ((X, Y, -np.ones(40)), "noise variance of 'y' in row 1"),
    ],
)
def test_bad_runs(data, message):
    with pytest.raises(sl.InputError, match=message):
        sl.Kriging().fit(*data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "matern25"}, "no kernel named 'matern25'. Did you mean 'matern52'"),
        ({"kernel": {"name": "power-exponential", "power": 3}}, "power: .* 2, not 3"),
        ({"kernel": {"name": "gaussian", "power": 1}}, "power: there is no such option"),
        ({"length_scales": [1, 2]}, "give 1 value or 3"),
        ({"nugget": -1}, "nugget: should be greater"),
        ({"nugget": 0.1, "exact": True}, "no nugget"),
        ({"trend": {"name": "fourier", "harmonics": 9}}, "Too few runs.*at least 57"),
    ],
)
def test_bad_options_are_refused_by_fit(options, message):
    model = sl.Kriging(**options)
    with pytest.raises(sl.InputError, match=message):
        model.fit(X, Y)


def test_use_before_fit_and_a_level_in_per_cent(model):
    with pytest.raises(sl.InputError, match="not fitted"):
        sl.Kriging().predict(X)
    with pytest.raises(sl.InputError, match=r"such as 0\.95"):
        model.predict_interval(mixed_runs(1), level=95)


def test_a_missing_column_is_never_made_up():
    model = sl.Kriging(select=None).fit(pd.DataFrame(X, columns=["t", "T", "x3"]), Y)
    with pytest.raises(sl.InputError, match="for 't'"):
        model.predict(pd.DataFrame(X[:, 1:], columns=["T", "x3"]))
    model.fit(pd.DataFrame(X, columns=["x1", "x2", "x3"]), Y)
    with pytest.raises(sl.InputError, match="for 'x1', 'x2' and 'x3'"):
        model.predict(pd.DataFrame(X, columns=["a", "b", "c"]))


def test_masked_cells_are_missing():
    y = np.ma.masked_equal(np.where(np.arange(40) == 4, -999, Y), -999)
    assert "'y' in row 5" in sl.Kriging().fit(X, y).notices_[0]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda model, x: model.score(x, [1, 2]),
        lambda model, x: model.sample_paths(x, count=2.0),
        lambda model, x: model.sample_paths(x, seed=-1),
        lambda model, x: model.predict_interval(x, level="95%"),
        lambda model, x: sl.validate(model, X, Y, seed=-1),
        lambda model, x: sl.validate(model, X, Y, test=x),
        lambda model, x: sl.Kriging().fit(X, 1e-200 * Y, noise_variance=1),
    ],
)
def test_bad_arguments(model, misuse):
    with pytest.raises(sl.InputError):
        misuse(model, mixed_runs(3))
