"""Curves and maps as outputs."""

import json

import numpy as np
import pandas as pd
import pytest

import surrolab as sl

import textbook
from support import lattice, new_points

TIMES = np.linspace(0, 1, 40)
X, NEW = lattice(40, 3), new_points(3)[:200]


def curves(u, t=TIMES):
    """Two inputs take turns, so their indices follow by hand. The third is idle."""
    return 5 + np.outer(u[:, 0], t) + np.outer(np.sin(2 * np.pi * u[:, 1]), 1 - t)


def shares(t):
    first, second = t**2 / 12, (1 - t) ** 2 / 2
    return first / (first + second), first.sum() / (first + second).sum()


def maps(u):
    x, y = np.meshgrid(np.linspace(0, 1, 12), np.linspace(0, 1, 7))
    a, b, c = u.T[..., None, None]
    return (1 + c) * np.exp(-30 * (x - 0.3 - 0.3 * a) ** 2 - 20 * (y - 0.4 - 0.2 * b) ** 2)


def table(u):
    named = pd.DataFrame(curves(u), columns=[f"c@{each:.4f}" for each in TIMES])
    return pd.DataFrame(u, columns=list("abd")).join(named)


UNIFORM = {name: {"low": 0, "high": 1} for name in ("x1", "x2", "x3")}


@pytest.mark.parametrize("way", ["auto", "components", "shared", "columns"])
def test_each_way_predicts_with_bands(way):
    model, truth = sl.Field(way=way).fit(X, curves(X)[:, ::8]), curves(NEW)[:, ::8]
    low, high = model.predict_interval(NEW)
    assert model.predict(NEW) == pytest.approx(truth, abs=0.05)
    assert np.mean((low <= truth) & (truth <= high)) > 0.85
    assert sl.choices(model)["weight"].sum() == pytest.approx(1)


def test_shared_length_scales_against_dense_algebra():
    y = np.random.default_rng(0).normal(size=(12, 3)) / 9 + curves(X[:12])[:, ::19]
    model = sl.Field(way="shared").fit(X[:12], y)
    process = model.surrogate_.predictors[0].expansions[0].shared.process
    *rho, tau = np.exp(process.solution.parameters)
    form = textbook.radial if process.problem.layout.form == "radial" else textbook.product
    warped = process.posterior.correlation.place

    def k(a, b):
        a, b = (warped(process.domain.points(each)).z[:3].T for each in (a, b))
        return form(textbook.matern52, a, b, np.ones(len(rho)))

    terms = np.ones((12, 1))
    covariance = k(X[:12], X[:12]) + tau * np.eye(12)
    for column, predicted in zip(y.T, model.predict(NEW[:5]).T, strict=True):
        mean, _ = textbook.predict(covariance, terms, column, k(NEW[:5], X[:12]), terms[:5], 0)
        assert predicted == pytest.approx(mean, abs=1e-6)


def test_a_stack_of_maps_keeps_its_shape_and_its_sign(tmp_path):
    axes = np.arange(12) * 10.0, np.arange(7) ** 2
    model = sl.Field().fit(X, maps(X), coordinates=axes)
    low, high = model.predict_interval(NEW)
    assert low.shape == maps(NEW).shape
    assert low.min() >= 0
    assert np.mean((low <= maps(NEW)) & (maps(NEW) <= high)) > 0.9
    assert model.score(NEW, maps(NEW)) > 0.98
    assert model.sample_paths(NEW[:4], count=3).shape == (4, 3, 7, 12)
    sl.save_model(model, tmp_path / "m.surrolab")
    again = sl.load_model(tmp_path / "m.surrolab").predict(NEW)
    assert again["y@3:2"].to_numpy() == pytest.approx(model.predict(NEW)[:, 1, 2])


@pytest.mark.parametrize("step", [1, 4])  # a long curve, and a short one
@pytest.mark.parametrize(("method", "index"), [("sobol", "total"), ("shapley", "shapley")])
def test_indices_at_each_place_and_for_the_whole(step, method, index):
    model = sl.Field().fit(X, curves(X, TIMES[::step]))
    rows = sl.sensitivity(model, UNIFORM, method).query("input == 'x1'")
    along, whole = shares(TIMES[::step])
    assert rows.query("field == 'y'")[index].to_numpy() == pytest.approx(along, abs=0.05)
    [own] = rows.query("output == 'y'").to_dict("records")
    assert own[f"{index}_low"] < whole < own[f"{index}_high"] < whole + 0.08


def test_a_wave_does_not_cancel_a_signed_index():
    y = np.outer(X[:, 0], np.sin(2 * np.pi * TIMES)) + 0.1 * X[:, [1]]
    assert sl.sensitivity(sl.Field(way="shared").fit(X, y), method="src")["input"][0] == "x1"


@pytest.mark.parametrize(
    ("names", "told"),
    [
        ("c.1|c.9|c.10", "1 to 10"),
        ("T-5|T0|T5", "-5 to 5"),
        ("h-1|h-2|h-4", "1 to 4"),
        ("t=0,5|t=1,0|t=1,5", "0.5 to 1.5"),
        ("Q 10 (m3/s)|Q 20 (m3/s)|Q 40 (m3/s)", "10 to 40"),
        ("2020-01-30|2020-02-01|2020-02-09", "1 to 3"),
        ("a|b|c", "1 to 3"),
    ],
)
def test_places_are_read_from_names(names, told):
    y = pd.DataFrame(curves(X[:9])[:, ::19], columns=names.split("|"))
    [description] = sl.Field(way="shared").fit(X[:9], y).descriptions_.values()
    assert f"A curve of 3 points, from {told}." in description


def test_a_test_table_is_paired_by_place():
    y = pd.DataFrame(curves(X)[:, ::19], columns=["c@1", "c@2", "c@3"])
    model = sl.Field(way="shared").fit(X, y)
    assert model.score(X, y.add_suffix(".0").iloc[:, ::-1]) > 0.99
    with pytest.raises(sl.InputError, match="Expected c@1, c@2 and c@3, not c@10"):
        model.score(X, y.add_suffix("0"))
    with pytest.raises(sl.InputError, match="c is a curve of 3 points, from 1 to 3"):
        sl.optimise(model, "min c")
    assert sl.Kriging().fit(X, y.assign(**{"c@4": np.nan})).predict(NEW)["c@4"].isna().all()


def test_uncertainty_and_an_optimum():
    model = sl.Auto().fit(table(X)[list("abd")], table(X).iloc[:, 3:])
    found = sl.propagate(model, limits="c@1.0000 > 5.75").set_index(["output", "statistic"])[
        "value"
    ]
    assert found["c@1.0000", "P(c@1.0000 > 5.75)"] == pytest.approx(0.25, abs=0.05)
    assert found["c@0.0000", "sd"] == pytest.approx(0.5**0.5, abs=0.05)
    assert sl.optimise(model, "max c@0.0000")["b"] == pytest.approx(0.25, abs=0.03)


def test_a_failed_run_a_gap_and_an_empty_cell_are_named():
    y = curves(X)
    y[:, 0], y[3], y[6, 10], y[:, 20] = 7, np.nan, np.nan, np.nan
    model = sl.Field().fit(X, y)
    assert "not predicted: y21" in model.notices_[0]
    assert (
        "2 of 40 runs left out. Missing or infinite: 'y' in row 4 and 'y11' in row 7"
        in model.notices_[1]
    )
    predicted = model.predict(NEW)
    assert np.isnan(predicted[:, 20]).all()
    assert predicted[:, 0] == pytest.approx(7)
    assert sl.validate(sl.Field(), X, y, folds=3).scores["q2"].item() > 0.99
    assert "y21" not in set(sl.sensitivity(model)["output"])


@pytest.mark.parametrize(
    ("y", "coordinates", "message"),
    [
        ([np.ones(5 + (at == 2)) for at in range(40)], None, "row 3 has 6 values, and row 1 5"),
        (np.where(np.tri(40), curves(X), np.nan), None, "do not give y at the same places"),
        (curves(X), TIMES[1:], "y has 40 columns, not 39"),
        (curves(X), np.ones(40), "a finite place of its own"),
        (maps(X), (np.arange(7), np.arange(12)), "12 values for the columns of a map and 7"),
        (np.where(np.arange(40)[:, None] < 3, curves(X), np.nan), None, "'y' has 3 runs"),
    ],
)
def test_bad_fields(y, coordinates, message):
    with pytest.raises(sl.InputError, match=message):
        sl.Field().fit(X, y, coordinates=coordinates)


def test_by_commands_from_a_wide_table_and_from_a_stack(surrolab):
    table(X).rename(columns=lambda name: name.replace("@", "_")).to_csv("wide.csv", index=False)
    flags = ["--outputs", "c_*", "--model", "field", "--folds", 2, "--json"]
    records = json.loads(surrolab("fit", "wide.csv", *flags).out)
    assert (len(records), records[0]["field"]) == (40, "c")
    assert min(each["q2"] for each in records) > 0.95
    table(X)[list("abd")].to_csv("inputs.csv", index=False)
    np.save("cloud.npy", maps(X))
    printed = surrolab(
        "fit", "inputs.csv", "--results", "cloud.npy", "--folds", 2, "--save", "p.surrolab"
    )
    assert "cloud: A map of 84 cells" in printed.out
    surrolab("predict", "p.surrolab", "inputs.csv", "-o", "out.csv")
    assert sl.read_table("out.csv")["cloud@6:4"].to_numpy() == pytest.approx(
        maps(X)[:, 3, 5], abs=0.05
    )
    assert "cloud: a matters most" in surrolab("sensitivity", "p.surrolab").out


def test_models_are_compared_at_a_few_places():
    scores = sl.compare(X, curves(X), ["linear", "field"], 2, learning_curve=False).scores
    assert scores["output"].nunique() == 3
    assert set(scores.query("standing == 'best'")["model"]) == {"field"}


def test_diamond(shared_data):
    train, test = (sl.read_table(shared_data / f"diamond_{e}.csv") for e in ("train", "test"))
    model = sl.Field().fit(train.iloc[:, :13], train.iloc[:, 13:])
    assert np.square(model.predict(test) - test.iloc[:, 13:]).to_numpy().mean() < 279.6**2


def test_the_garonne(shared_data):
    runs = sl.read_table(shared_data / "mascaret_garonne.csv")
    x, y = runs.iloc[:, :2], runs.iloc[:, 2:]
    check = sl.validate(sl.Field(), x[:100], y[:100], test=(x[100:], y[100:]))
    assert check.q2.min() > 0.99
    assert 0.9 < check.scores["coverage"].item() < 0.99
