import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import g, lattice, mixed_runs

UNIT = {"low": 0, "high": 1}
CUBE = {"x1": UNIT, "x2": UNIT, "x3": UNIT}
OF_G = np.array([1, 4, 9]) / 14
AROUND = dict.fromkeys(CUBE, {"low": -np.pi, "high": np.pi})  # noqa: RUF024
ISHIGAMI = {"first": [0.31390519, 0.44241114, 0], "total": [0.55758886, 0.44241114, 0.24368366]}


def ishigami(x):
    a, b, c = np.asarray(x).T
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


def indices(*arguments, **options):
    return (
        sl.sensitivity(*arguments, **{"samples": 4096, **options}).set_index("input").sort_index()
    )


def assert_close(found, first, total):
    assert found["first"].to_numpy() == pytest.approx(first, abs=0.02)
    assert found["total"].to_numpy() == pytest.approx(total, abs=0.02)


def test_ishigami():
    assert_close(indices(ishigami, AROUND), **ISHIGAMI)


def test_ishigami_through_a_surrogate():
    x = np.pi * (2 * lattice(300, 3) - 1)
    assert_close(indices(sl.Kriging().fit(x, ishigami(x)), AROUND), **ISHIGAMI)


def test_g_function():
    a = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])
    space = {f"x{number}": UNIT for number in range(8)}
    found = indices(lambda x: ((abs(4 * x - 2) + a) / (1 + a)).prod(axis=1), space)
    assert_close(
        found,
        first=[0.71619217, 0.17904804, 0.02367577, 0.00716192, *[0.00007162] * 4],
        total=[0.78714413, 0.24219819, 0.03431691, 0.01046039, *[0.00010495] * 4],
    )


def test_intervals_hold_the_true_indices():
    held = []
    for seed in range(40):
        found = indices(ishigami, AROUND, samples=512, seed=seed)
        for name, truth in ISHIGAMI.items():
            held += list((found[f"{name}_low"] <= truth) & (truth <= found[f"{name}_high"]))
    assert 0.9 < np.mean(held) < 0.995


def test_a_categorical_input():
    space = {"x": UNIT, "side": {"levels": ["left", "right"]}}
    found = indices(lambda t: 3**0.5 * t["x"] + (t["side"] == "right"), space)
    assert_close(found, [0.5, 0.5], [0.5, 0.5])


def test_rows_are_ranked_and_name_their_laws():
    found = sl.sensitivity(g, CUBE)
    assert list(found["input"]) == ["x3", "x2", "x1"]
    assert set(found["law"]) == {"uniform from 0 to 1"}
    assert set(found["output"]) == {"y"}


def test_s1_large_mean():
    assert_close(indices(lambda x: 1e9 + g(x), CUBE), OF_G, OF_G)


def test_s2_odd_estimates_are_never_bare():
    odd_samples = 0
    for seed in range(20):
        found = sl.sensitivity(lambda x: x @ [1, 2, 0.01], CUBE, samples=64, seed=seed)
        for name in ("first", "total"):
            assert (found[f"{name}_low"] < found[name]).all()
            assert (found[name] < found[f"{name}_high"]).all()
        is_odd = ((found["first"] < 0) | (found["first"] > found["total"])).any()
        notices = " ".join(found.attrs["notices"])
        assert is_odd == ("sampling error" in notices and "larger sample" in notices)
        odd_samples += is_odd
    assert odd_samples > 10


def test_s3_constant_output():
    x = lattice(60, 3)
    model = sl.Kriging().fit(x, pd.DataFrame({"g": g(x), "flat": 0.1}))
    for subject in (model, lambda t: pd.DataFrame({"g": g(t), "flat": 0.1})):
        with pytest.warns(sl.Notice) as notices:
            found = indices(subject, CUBE)
        assert any("flat: does not vary" in str(each.message) for each in notices)
        assert set(found["output"]) == {"g"}
        assert_close(found, OF_G, OF_G)


def test_s4_failed_runs():
    def failing(x):
        return np.where(np.asarray(x)[:, 0] > 0.9, np.nan, g(x))

    with pytest.raises(sl.InputError, match=r"[\d,]+ of [\d,]+ runs of the function failed"):
        indices(failing, CUBE)
    x = lattice(60, 3)
    found = indices(sl.Kriging().fit(x, failing(x)))
    assert_close(found, OF_G, OF_G)
    assert any("5 of 60 runs left out" in notice for notice in found.attrs["notices"])


def test_s5_an_ordinary_table():
    x = np.random.default_rng(0).permutation(lattice(60, 3))
    found = indices(sl.Kriging().fit(x, g(x)))
    assert_close(found, OF_G, OF_G)
    assert set(found["source"]) == {"surrogate"}
    assert set(found["law"]) == {"as in the runs"}
    with pytest.raises(sl.InputError, match="needs runs in pairs"):
        sl.sensitivity(pd.DataFrame(x).assign(y=g(x)))


def test_s6_fixed_input():
    x = lattice(60, 3)
    for subject in (g, sl.Kriging().fit(x, g(x))):
        found = indices(subject, CUBE | {"x2": {"low": 0.5, "high": 0.5}})
        assert_close(found, [0.1, 0, 0.9], [0.1, 0, 0.9])
        assert found.loc["x2", ["first", "total", "law"]].to_list() == [0, 0, "fixed at 0.5"]


def test_s7_dependent_inputs():
    x = pd.DataFrame(lattice(60, 2) / 2, columns=["a", "b"]).eval("c = 1 - a - b")
    found = indices(sl.Kriging().fit(x, x.a + 2 * x.b), method="sobol")
    assert list(found.index) == ["a+b+c"]
    assert_close(found, [1], [1])
    assert "a, b and c. Sobol indices assume independent" in found.attrs["notices"][0]


def test_a_function_gets_levels_as_the_study_wrote_them():
    space = {"n": {"levels": [1, 2, 3]}, "on": {"levels": [True, False]}}
    found = indices(lambda t: 3.0 * (t["n"] == 3) + 2 * t["on"], space)
    assert_close(found, [2 / 3, 1 / 3], [2 / 3, 1 / 3])


def g_function(x):
    a = np.array([0, 1, 4.5, 9])
    return ((abs(4 * np.asarray(x) - 2) + a) / (1 + a)).prod(axis=1)


def test_second_order_indices():
    found = sl.sensitivity(ishigami, AROUND, by="pair")
    assert found.loc[0, ["input", "partner"]].to_list() == ["x1", "x3"]
    assert found.loc[0, "second"] == pytest.approx(0.24368366, abs=0.01)
    assert found["second"][1:].abs().sum() < 0.01


def test_a_group_holds_its_interactions():
    found = indices(ishigami, AROUND, groups=[["x1", "x3"]])
    assert list(found.index) == ["x1+x3", "x2"]
    assert_close(found, [0.55758886, 0.44241114], [0.55758886, 0.44241114])
    with pytest.raises(sl.InputError, match="x9"):
        indices(ishigami, AROUND, groups="x1+x9")


def test_salib_agrees():
    from SALib.analyze.sobol import analyze
    from SALib.sample.sobol import sample

    space = {f"x{number}": UNIT for number in range(4)}
    problem = {"num_vars": 4, "names": list(space), "bounds": [[0, 1]] * 4}
    theirs = analyze(problem, g_function(sample(problem, 8192, seed=0)), num_resamples=2)
    assert_close(indices(g_function, space), theirs["S1"], theirs["ST"])
    first = sl.sensitivity(g_function, space, by="pair").iloc[0]
    assert (first["input"], first["partner"]) == ("x0", "x1")
    assert first["second"] == pytest.approx(theirs["S2"][0, 1], abs=0.01)


def test_the_sample_grows_until_each_output_is_precise():
    def outputs(x):
        return pd.DataFrame({"easy": g(x), "hard": ishigami(x)})

    found = sl.sensitivity(outputs, AROUND).set_index(["output", "input"]).sort_index()
    assert (found["total_high"] - found["total_low"]).max() <= 0.008
    assert found.loc["easy", "total"].to_numpy() == pytest.approx(OF_G, abs=0.005)
    assert found.loc["hard", "total"].to_numpy() == pytest.approx(ISHIGAMI["total"], abs=0.005)


def test_the_model_s_error_brings_the_truth_into_the_intervals():
    held = {True: [], False: []}
    for seed in range(12):
        x = sl.design(AROUND, runs=80, method="lhs", seed=seed).table
        model = sl.Kriging().fit(x, ishigami(x))
        for model_error, own in held.items():
            found = indices(model, AROUND, model_error=model_error)
            truth = ISHIGAMI["total"]
            own.extend((found["total_low"] <= truth) & (truth <= found["total_high"]))
    assert np.mean(held[True]) > 0.85
    assert np.mean(held[False]) < 0.5


@pytest.mark.parametrize("kind", [sl.Kriging, sl.Auto, sl.PLS, sl.Linear, sl.Boosting])
def test_every_kind_of_model(kind):
    runs = mixed_runs(120)
    found = indices(kind().fit(runs[["depth", "rate", "soil"]], runs["flow"]))
    assert found.loc["rate", "total"] > 0.95
    assert found.loc["rate", "verdict"] == "matters"
    assert found.loc["depth", "total_low"] < 1e-6  # it is idle


def test_a_model_of_noise_is_not_trusted():
    rng = np.random.default_rng(0)
    found = indices(sl.Kriging().fit(rng.random((40, 3)), rng.random(40)))
    assert not found["trusted"].any()
    assert set(found["verdict"]) == {"unsure"}
    assert "no finding" in found.attrs["notices"][0]
