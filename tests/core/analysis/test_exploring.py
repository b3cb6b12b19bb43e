import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import INPUTS, OUTPUTS, lattice, mixed_runs

UNIT = {"low": 0, "high": 1}
SQUARE = dict.fromkeys("ab", UNIT)
MIXTURE = {"inputs": dict.fromkeys("abc", UNIT), "mixtures": [["a", "b", "c"]]}


@pytest.fixture(scope="module")
def bowl():
    x = pd.DataFrame(lattice(60, 2), columns=list(SQUARE))
    y = pd.DataFrame({"cost": (x.a - 0.7) ** 2 + (x.b - 0.6) ** 2, "load": x.a + x.b})
    return sl.Kriging().fit(x, y)


@pytest.fixture(scope="module")
def blend():
    x = sl.design(MIXTURE, runs=40).table
    return sl.Kriging().fit(x, (x.a - 0.5) ** 2 + (x.b - 0.3) ** 2)


def curve(table, output, name):
    return table[(table["output"] == output) & (table["input"] == name)]


def test_profiles_are_the_model_s_own_predictions():
    runs, point = mixed_runs(), {"depth": 20, "rate": 2e-4, "soil": "loam"}
    model = sl.Kriging().fit(runs[INPUTS], runs[OUTPUTS])
    table = sl.profile(model, at=point)
    assert curve(table, "head", "soil")["value"].to_list() == ["clay", "loam", "sand"]
    for name in INPUTS:
        found = curve(table, "head", name)
        cases = pd.DataFrame(point | {name: found["value"].to_list()})
        assert found["mean"].to_numpy() == pytest.approx(model.predict(cases)["head"].to_numpy())
        assert found["low"].to_list() == pytest.approx(model.predict_interval(cases)[0]["head"])


def test_a_main_effect_averages_the_other_inputs(bowl):
    found = curve(sl.profile(bowl, SQUARE), "load", "a")
    a = found["value"].to_numpy(float)
    for name, of_b in (("mean", 0.5), ("low", 0.1), ("high", 0.9)):
        assert found[name].to_numpy() == pytest.approx(a + of_b, abs=0.01)


def test_a_profile_stops_at_a_constraint(bowl):
    space = {"inputs": SQUARE, "constraints": ["a + b < 1.01"]}
    found = curve(sl.profile(bowl, space, at={"a": 0.2, "b": 0.5}), "load", "a")
    assert found["mean"].notna().equals(found["value"] < 0.51)


def test_the_other_shares_of_a_mixture_make_up(blend):
    found = curve(sl.profile(blend, MIXTURE, at={"a": 0.2, "b": 0.4, "c": 0.4}), "y", "a")
    a = found["value"].to_numpy(float)
    assert found["mean"].to_numpy() == pytest.approx((a - 0.5) ** 2 + (0.2 - a / 2) ** 2, abs=0.01)


@pytest.mark.parametrize(
    ("goal", "limits", "best"),
    [
        ("min cost", (), [0.7, 0.6]),
        ("max cost", (), [0, 0]),
        ("min cost", "load < 1", [0.55, 0.45]),
    ],
)
def test_the_best_inputs(bowl, goal, limits, best):
    found = sl.optimise(bowl, goal, SQUARE, limits=limits)
    assert found[["a", "b"]].to_list() == pytest.approx(best, abs=0.01)


def test_a_value_is_reached_or_said_not_to_be(bowl):
    assert sl.optimise(bowl, "load = 0.4", SQUARE)[["a", "b"]].sum() == pytest.approx(0.4, abs=1e-3)
    assert "does not reach 9" in sl.optimise(bowl, "load = 9").attrs["notices"][0]
    assert "keep to all" in sl.optimise(bowl, "min cost", limits="load > 9").attrs["notices"][0]


def test_the_optimum_obeys_the_study(bowl, blend):
    found = sl.optimise(bowl, "min cost", {"inputs": SQUARE, "constraints": ["a + b <= 1"]})
    assert found["a"] + found["b"] <= 1
    assert found[["a", "b"]].to_list() == pytest.approx([0.55, 0.45], abs=0.01)
    for space in (MIXTURE, None):
        shares = sl.optimise(blend, "min y", space)[["a", "b", "c"]].to_numpy(float)
        assert shares == pytest.approx([0.5, 0.3, 0.2], abs=0.01)
        assert np.sum(shares) == pytest.approx(1)


@pytest.mark.parametrize(
    ("goal", "cause"), [("", "Give a goal"), ("min", "Name the output"), ("min cots", "cost")]
)
def test_bad_goals(bowl, goal, cause):
    with pytest.raises(sl.InputError, match=cause):
        sl.optimise(bowl, goal)


def test_a_point_is_completed_and_checked(bowl, blend):
    found = curve(sl.profile(bowl, SQUARE, at={"a": 0.2}), "load", "a")
    assert found["mean"].to_numpy() == pytest.approx(found["value"].to_numpy(float) + 0.5, abs=0.01)
    with pytest.warns(sl.Notice, match="beyond the runs in a"):
        sl.profile(bowl, at={"a": 50})
    with pytest.raises(sl.InputError, match="breaks a constraint"):
        sl.profile(bowl, {"inputs": SQUARE, "constraints": ["a + b < 1"]}, at={"a": 0.9, "b": 0.9})
    with pytest.raises(sl.InputError, match="mixture"):
        sl.profile(blend, MIXTURE, at=dict.fromkeys("abc", 0.5))


def test_an_optimum_among_failed_runs_says_so():
    x = pd.DataFrame(lattice(100, 2), columns=list(SQUARE))
    model = sl.Kriging().fit(x, (x.a + x.b).where(x.a + x.b < 1.5))
    notices = " ".join(sl.optimise(model, "max y").attrs["notices"])
    assert "Runs have failed around this point" in notices
    assert "No run has had such a y" in notices


def test_a_limit_is_met_at_its_edge_though_another_level_lies_well_within():
    x = pd.DataFrame(lattice(60, 2), columns=list(SQUARE)).assign(kind=["good", "poor"] * 30)
    is_good = x["kind"] == "good"
    y = pd.DataFrame({"gain": x.a + 2 * x.b + is_good, "load": (x.a**2 + x.b**2) / (2 - is_good)})
    found = sl.optimise(sl.Kriging().fit(x, y), "max gain", limits="load < 0.8")
    assert found["kind"] == "good"
    assert found[["a", "b"]].to_list() == pytest.approx([0.4, 0.8], abs=0.01)
    assert 0.799 < found["load"] <= 0.8
