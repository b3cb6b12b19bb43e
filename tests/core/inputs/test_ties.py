import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.inputs.ties import tied_groups


def ties(x, categorical=()):
    mask = np.isin(np.arange(x.shape[1]), categorical)
    return [group for group in tied_groups(x, mask) if len(group) > 1]


@pytest.mark.parametrize(("n", "d"), [(8, 5), (15, 12), (25, 30), (60, 20), (300, 40)])
def test_chance_forms_no_groups(n, d):
    false_alarms = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        x = rng.random((n, d))
        x[:, 0], x[:, 1] = rng.integers(0, 3, n), rng.integers(0, 7, n)
        x[:, 2], x[:, 3] = rng.random((2, n)) < 0.06
        x[:, 4:8] = np.exp(8 * x[:, 4:8])
        false_alarms += bool(ties(np.vstack([x, x]), categorical=[0, 1]))
    assert false_alarms == 0


def test_a_full_factorial_is_independent():
    assert ties(np.indices((3, 4, 2, 5)).reshape(4, -1).T.astype(float), [1]) == []


@pytest.mark.parametrize("seed", range(5))
def test_ties_of_every_shape_are_found(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((200, 26))
    x[:, 1] = x[:, 0] * rng.uniform(0.01, 0.1, 200)
    x[:, 3] = (x[:, 2] - 0.5) ** 2 + 0.02 * x[:, 3]
    x[:, 4] = np.digitize(x[:, 5], [0.3, 0.7]) * 2 % 3
    x[:, 10:] = rng.dirichlet(np.ones(16), 200).round(4)
    assert ties(x, categorical=[4]) == [[0, 1], [2, 3], [4, 5], list(range(10, 26))]


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.random((150, 3)), columns=["d", "dt", "k"])
    x["dt"] = x["d"] + 0.1 * x["dt"]
    return sl.Kriging().fit(x, 5 * (x["dt"] - x["d"]) + x["k"])


def totals(*arguments, **options):
    found = sl.sensitivity(*arguments, method="sobol", **options)
    return found.set_index("input")["total"].to_dict()


def test_tied_inputs_stay_where_the_code_has_run(model):
    assert totals(model) == pytest.approx({"d+dt": 0.2, "k": 0.8}, abs=0.05)
    assert totals(model, ties="ignore")["k"] < 0.05


def test_a_study_narrows_a_group_without_untying_it(model):
    found = sl.sensitivity(model, {"D": {"low": 0, "high": 0.5}, "wind": {"low": 0, "high": 1}})
    assert found["law"][1].endswith("runs within the bounds")
    assert "not inputs of the model: wind" in " ".join(found.attrs["notices"])
    with pytest.raises(sl.InputError, match=r"d\+dt are tied.*'ignore'"):
        sl.sensitivity(model, {"d": {"low": 0.5, "high": 0.5}})


def test_a_central_composite_design_is_not_one_group():
    corners = 2.0 * np.indices([2] * 6).reshape(6, -1).T - 1
    assert ties(np.vstack([corners, 2 * np.eye(6), -2 * np.eye(6), np.zeros(6)])) == []
