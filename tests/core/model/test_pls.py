"""PLS against published values, scikit-learn and brute force."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression

import surrolab as sl
from surrolab.core.model.pls.selection import significant
from surrolab.core.runs.formula import evaluate

from support import INPUTS, OUTPUTS, f, ishigami, lattice, mixed_runs, q2, sample

CORNELL = pd.DataFrame(
    [
        (-0.139092, -9.828318, 1.124673, 18.0699, -9.8179),
        (-0.208694, -6.960181, 0.449723, 2.8893, -14.7308),
        (-0.137555, -16.666239, 1.125836, 18.1072, -9.7095),
        (-0.293168, -8.421802, 0.962430, 13.2325, -20.6935),
        (-0.038430, -4.388934, 0.708855, 7.1782, -2.7127),
        (0.456390, 10.161304, 1.351346, 26.0877, 32.2147),
        (-0.143384, -34.528959, 1.005221, 14.4353, -10.1209),
    ],
    [f"x{number}" for number in range(1, 8)],
    ["beta", "natural", "vip", "si_vip", "si"],
)


def plain(components=None, **options):
    return sl.PLS(degree=1, select=None, components=components, **options)


def coefficients(model):
    return sl.parameters(model).set_index("name")["estimate"]


def standardised(values):
    values = np.asarray(values, float)
    return (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0, ddof=1)


@pytest.fixture
def cornell(shared_data):
    table = sl.read_table(shared_data / "cornell.csv").to_numpy()
    return table[:, :7], table[:, 7]


def test_cornell(cornell):
    model = plain().fit(*cornell)
    inside, indices = (
        sl.components(model),
        sl.sensitivity(model, method="si-vip").set_index("input"),
    )
    assert inside.loadings["coefficient"].to_list() == pytest.approx(CORNELL["beta"], abs=1e-6)
    assert coefficients(model).to_list() == pytest.approx(
        [92.675989, *CORNELL["natural"]], abs=1e-6
    )
    for name in ("vip", "si_vip", "si"):
        assert indices[name][CORNELL.index].to_list() == pytest.approx(CORNELL[name], abs=1e-4)
    table = inside.table
    assert np.diff(table["r2"], prepend=0) == pytest.approx(
        [0.923594, 0.052749, 0.014212], abs=1e-6
    )
    assert table[["q2cum", "q2g"]].iloc[-1].to_list() == pytest.approx(
        [0.939968, 0.971058], abs=1e-6
    )
    assert sl.components(plain(4).fit(*cornell)).table["q2"].to_list() == pytest.approx(
        [0.896656, 0.202110, 0.271959, -0.337596], abs=1e-6
    )
    assert sl.validate(plain(3), *cornell, folds=12).q2 == pytest.approx(0.956661, abs=1e-6)


def test_cornell_forward(cornell):
    x, y = map(standardised, cornell)
    found = [(each + 1).tolist() for each in significant(x.T, y[None])]
    assert found == [[1, 3, 4, 6, 7], [2, 6], [1, 2, 3, 4, 6]]
    assert sl.choices(sl.PLS(degree=1, select="forward").fit(*cornell))["terms"].to_list() == [5, 6]


def test_cornell_with_raw_products(cornell):
    only = [*CORNELL.index, "x1*x3", "x2^2", "x2*x4", "x3*x4", "x5^2", "x6^2", "x7^3"]
    model = sl.PLS(degree=3, select=None, components=2, only=only, centre=False).fit(*cornell)
    totals = sl.sensitivity(model, method="si-vip", by="input").set_index("input")["si_vip"]
    assert totals[CORNELL.index].to_list() == pytest.approx(
        [17.43708, 10.51434, 26.20892, 24.04566, 7.75388, 25.54289, 14.45387], abs=1e-5
    )


@pytest.mark.parametrize(("centre", "share"), [(False, 86.8966), (True, 0)])
def test_centring(centre, share):
    x = np.array(list(product([1, 2], repeat=8)))
    model = sl.PLS(select=None, components=1, centre=centre).fit(x, x.sum(axis=1))
    indices = sl.sensitivity(model, method="si-vip", resamples=0)
    assert len(indices) == 36
    assert indices["si_vip"][indices["input"].str.contains(r"\*")].sum() == pytest.approx(
        share, abs=1e-4
    )


@pytest.mark.parametrize(("name", "inputs"), [("linnerud", 3), ("pine", 10)])
@pytest.mark.parametrize("components", [1, 2, 3])
def test_scikit_learn_agrees(shared_data, name, inputs, components):
    x, y = np.hsplit(sl.read_table(shared_data / f"{name}.csv").to_numpy(float), [inputs])
    theirs = PLSRegression(components, tol=1e-20, max_iter=9999).fit(x, y)
    model = plain(components, joint=True).fit(x, y)
    assert coefficients(model).drop("constant").to_numpy() == pytest.approx(theirs.coef_.ravel())
    assert model.predict(x) == pytest.approx(theirs.predict(x))


def nipals(E, F):
    """One component, as in the textbook: each slope is over the cells that are there."""

    def slopes(cells, on, least=0):
        return np.nansum(cells * on, axis=1) / (np.isfinite(cells) * on**2).sum(axis=1).clip(least)

    u = np.nan_to_num(F[:, 0])
    for _ in range(1 if F.shape[1] == 1 else 400):
        w = slopes(E.T, u)
        w /= np.linalg.norm(w)
        t = slopes(E, w, 0.8)
        u = slopes(F, r := slopes(F.T, t))
    return w, t, r, slopes(E.T, t), slopes


@given(st.integers(0, 999), st.integers(5, 30), st.sampled_from([(1, 0), (1, 0.1), (2, 0)]))
def test_press_is_that_of_leaving_each_run_out(seed, inputs, case):
    rng, (outputs, gaps) = np.random.default_rng(seed), case
    x = rng.standard_normal((14, inputs)) * 0.5 + rng.standard_normal((14, 1))
    y = (x[:, :3] @ [1, -1, 2])[:, None] + 0.3 * rng.standard_normal((14, outputs))
    x[rng.random(x.shape) < gaps] = np.nan
    model = plain(count := 4 if outputs == 1 else 1, joint=True).fit(x, y)
    E, F, expected = standardised(x), standardised(y), []
    for _ in range(count):
        press = 0
        for i in range(14):
            w, _, r, _, slopes = nipals(np.delete(E, i, 0), np.delete(F, i, 0))
            press += np.square(F[i] - slopes(E[[i]], w, 0.8) * r).sum()
        expected.append(1 - press / np.square(F).sum())
        _, t, r, p, _ = nipals(E, F)
        E, F = E - np.outer(t, p), F - np.outer(t, r)
    assert sl.components(model).table["q2"][:count].to_list() == pytest.approx(expected, abs=1e-5)
    assert y - model.predict(x) == pytest.approx(F * y.std(axis=0, ddof=1), abs=1e-7)


@pytest.mark.parametrize("rule", ["q2cum", "q2g"])
@pytest.mark.parametrize("runs", [12, 40])
def test_each_step_of_the_backward_selection_is_a_fit_of_its_own(rule, runs):
    rng = np.random.default_rng(1)
    x = pd.DataFrame(rng.standard_normal((runs, 20)) + rng.standard_normal((runs, 1))).add_prefix(
        "v"
    )
    y = x.v0 - x.v1 + 0.5 * x.v2 + 0.3 * rng.standard_normal(runs)
    course = sl.choices(model := sl.PLS(degree=1, rule=rule).fit(x, y))
    left, expected = list(x), {}
    while left:
        inside = sl.components(plain(rule=rule).fit(x[left], y))
        expected[tuple(left)] = inside.table[rule].iloc[-1]
        left.pop(inside.loadings["coefficient"].abs().argmin())
    assert course.iloc[:, 2].to_list() == pytest.approx(list(expected.values()), abs=1e-5)
    good = [names for names, value in expected.items() if value >= max(expected.values()) - 0.005]
    assert tuple(coefficients(model).index[1:]) == good[-1]


def test_p1_a_constant_input():
    x = lattice(20, 3)
    model = sl.PLS(components=2)
    expected = model.fit(x, f(x)).predict(x)
    with pytest.warns(sl.Notice, match="constant.*x4"):
        model.fit(more := np.column_stack([x, np.full(20, 0.1)]), f(x))
    assert model.predict(more) == pytest.approx(expected, abs=1e-9)
    assert coefficients(model)["x4"] == 0


@pytest.mark.parametrize("select", [None, "bq"])
def test_p2_coefficients_in_the_users_units(select):
    x = lattice(20, 3) * [1000, 0.01, 1]
    model = sl.PLS(degree=1, components=3, select=select).fit(x, 4 + x @ [0.002, -300, 0.5])
    assert coefficients(model).to_list() == pytest.approx([4, 0.002, -300, 0.5], rel=1e-8)


def test_p3_too_many_components():
    u = lattice(20, 2)
    x, y = np.column_stack([u, u @ [1, 1], u @ [1, -1]]), u @ [1, 3]
    with pytest.raises(sl.InputError, match="support at most 2 components"):
        plain(4).fit(x, y)
    with pytest.warns(sl.Notice, match="support at most 2 components"):
        sl.PLS(components=4).fit(x, y)
    assert plain(2).fit(x, y).predict(x) == pytest.approx(y, abs=1e-9)


@pytest.mark.parametrize("options", [{"degree": 3}, {"centre": False}, {"select": "forward"}])
def test_the_equation_is_the_model(options):
    runs = mixed_runs().rename(columns={"rate": "flow rate"}).assign(well=["a", "b"] * 30)
    x = runs.drop(columns=OUTPUTS)
    model = sl.PLS(tolerance=0, **options).fit(x, runs["head"] + x["depth"] * (x["well"] == "a"))
    name, formula = sl.components(model).equations["y"].split(" = ", 1)
    parts = formula.replace(" - ", " + -").split(" + ")
    assert sum(evaluate(each, x).values for each in parts) == pytest.approx(model.predict(x))
    assert name == "y"


@pytest.mark.parametrize("seed", range(4))
def test_a_quadratic_is_found_in_a_small_optimal_design(seed):
    x = sl.design({name: {"low": 0, "high": 1} for name in "abc"}, 15, "optimal", seed=seed).table
    assert sl.validate(sl.PLS(), x, x.eval("a + 3 * a * b + c")).q2 > 0.95


def test_units_and_origins_do_not_matter():
    x = lattice(40, 3)
    moved = x * [1e-9, 1e11, 1] + [0, 0, 1e6]
    expected = sl.PLS().fit(x, f(x)).predict(x)
    assert sl.PLS().fit(moved, 1e150 * f(x)).predict(moved) / 1e150 == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("joint", [False, True])
def test_a_constant_output_does_not_harm_the_others(joint):
    runs = mixed_runs()
    alone = sl.PLS(joint=joint).fit(runs[INPUTS], runs[OUTPUTS])
    model = sl.PLS(joint=joint).fit(runs[INPUTS], runs.assign(flat=0.1)[["flat", *OUTPUTS]])
    assert model.predict(runs)[OUTPUTS].equals(alone.predict(runs))
    with pytest.warns(sl.Notice, match="flat: does not vary"):
        assert list(sl.sensitivity(model, method="si-vip")["output"].unique()) == OUTPUTS


def test_runs_with_missing_cells_are_used_and_predicted():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((80, 1)) + 0.2 * rng.standard_normal((80, 6))
    y = x.sum(axis=1)
    x[np.arange(80), np.arange(80) % 6] = np.nan
    x[0] = np.nan
    with pytest.warns(sl.Notice, match="1 of 80 runs left out"):
        check = sl.validate(sl.PLS(degree=1), x, y)
    assert check.q2 > 0.98
    assert np.isnan(check.predictions).sum() == 1
    x[:, 2] = np.nan
    with pytest.raises(sl.InputError, match="'x3' is empty"):
        sl.PLS().fit(x, y)


@pytest.mark.parametrize("seed", range(4))
def test_a_missing_input_that_matters_spoils_neither_a_prediction_nor_the_fit(seed):
    x, y, new, truth = sample(lambda u: 5 * u[:, 0] + 0.5 * u[:, 1], 200, 4, seed)
    low, high = sl.PLS().fit(x, y).predict_interval(new * [np.nan, 1, 1, 1])
    assert np.mean((low < truth) & (truth < high)) > 0.9
    assert (high - low).max() < 8
    y, truth = x @ [2, 1, 0, 0], new @ [2, 1, 0, 0]
    x[np.random.default_rng(seed).random(x.shape) < 0.05] = np.nan
    assert q2(truth, sl.PLS().fit(x, y).predict(new)) > 0.95
    with pytest.raises(sl.InputError, match="at most 14 components"):
        sl.PLS(components=30).fit(x, y)


@pytest.mark.parametrize(
    ("file", "flags", "least"),
    [
        ("cornell_missing", "--outputs Y --degree 1", 0.8),
        ("onera_irs", "--outputs IRStot,IRMS", 0.0),
        ("onera_irs", "--outputs IRStot,IRMS --splines --degree 1", 0.5),
        ("onera_irs", "--outputs IRStot,IRMS --joint --select none", 0.0),
    ],
)
def test_real_tables(shared_data, surrolab, file, flags, least):
    flags = [*flags.split(), "--model", "pls", "--json", "--save", "p.surrolab"]
    scores = pd.read_json(io.StringIO(surrolab("fit", shared_data / f"{file}.csv", *flags).out))
    assert (scores["q2"] > least).all()
    assert not scores["left_out"].any()
    printed = surrolab("sensitivity", "p.surrolab", "--method", "si-vip", "--json").out
    shares = pd.read_json(io.StringIO(printed)).groupby("output")["si_vip"].sum()
    assert shares.to_numpy() == pytest.approx(100)


@pytest.mark.parametrize("select", ["bq", "forward", None])
def test_intervals_hold_with_more_terms_than_runs(select):
    held = []
    for seed in range(4):
        x, y, new, truth = sample(lambda u: f(u) + 0.3 * np.sin(999 * u[:, 9]), 60, 12, seed)
        low, high = sl.PLS(select=select).fit(x, y).predict_interval(new)
        held.append(np.mean((low < truth) & (truth < high)))
    assert 0.9 < np.mean(held) < 0.99


@pytest.mark.parametrize("options", [{}, {"select": "forward"}, {"rule": "q2g"}, {"splines": True}])
def test_pure_noise_is_not_taken_for_a_signal(options):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        x, y = rng.random((50, 6 if "splines" in options else 13)), rng.standard_normal(50)
        assert sl.validate(sl.PLS(**options), x, y).q2 < 0.15


def test_splines_follow_what_a_polynomial_cannot():
    x, y, new, truth = sample(ishigami, 400, 5)
    assert "try splines" in sl.validate(sl.PLS(), x, y).verdict
    model = sl.PLS(splines=True).fit(x, y)
    assert q2(truth, model.predict(new)) > 0.9
    shares = sl.sensitivity(model, method="si-vip", resamples=0).set_index("input")["si_vip"]
    assert shares[["x1", "x2", "x1*x3"]].to_list() == pytest.approx([31.4, 44.2, 24.4], abs=8)
    curve = sl.components(model).curves.query("input == 'x2'")
    assert q2(7 * np.sin(2 * np.pi * curve["value"]) ** 2 - 3.5, curve["effect"]) > 0.9
    far = np.full((3, 5), 0.5)
    far[:, 1] = 2, 3, 4
    assert np.diff(model.predict(far), 2) == pytest.approx(0, abs=1e-6)


def test_lazraqs_test_stops_at_a_component_that_is_not_significant():
    x, y, *_ = sample(f, 40, 3)
    every = np.diff(
        sl.components(sl.PLS(select=None, components=6).fit(x, y)).table["r2"], prepend=0
    )
    is_significant = np.sqrt(40 * every / (1 - every)) > 1.6839
    kept = sl.components(sl.PLS(select=None, rule="lazraq").fit(x, y)).table
    assert len(kept) == is_significant.argmin() > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"degree": 0}, "degree: should be greater than or equal to 1"),
        ({"select": "backward"}, "select: should be 'bq' or 'forward'"),
        ({"terms": "constant"}, "No term of the model varies"),
        ({"terms": "fourier", "degree": 3}, "give it within"),
        ({"without": "x9"}, "no term 'x9'"),
        ({"splines": True, "only": "x1"}, "no choice of terms"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.PLS(**options).fit(x := lattice(20, 3), f(x))
