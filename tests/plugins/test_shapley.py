import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import ishigami, lattice

UNIT = {"low": 0, "high": 1}


def effects(*arguments, **options):
    return sl.sensitivity(*arguments, **options).set_index("input").sort_index()["shapley"]


def test_ishigami():
    found = effects(lambda x: ishigami(x.to_numpy()), dict.fromkeys("abc", UNIT), "shapley")
    assert found.to_numpy() == pytest.approx([0.43574702, 0.44241114, 0.12184183], abs=0.01)


@pytest.mark.parametrize(
    ("rho", "truth"),
    [
        (0.5, [0.125, 0.296875, 0.578125]),
        (0.9, [0.10416667, 0.41822917, 0.47760417]),
        (-0.5, [0.25, 0.09375, 0.65625]),
    ],
)
def test_correlated_normal_inputs_get_them_by_default(rho, truth):
    inputs = {
        name: {"law": "normal", "mean": 0, "sd": sd} for name, sd in (("a", 1), ("b", 1), ("c", 2))
    }
    of_ranks = 6 / np.pi * np.arcsin(rho / 2)
    space = {"inputs": inputs, "correlations": [["b", "c", of_ranks]]}
    found = effects(lambda x: x.sum(axis=1), space)
    assert found.to_numpy() == pytest.approx(truth, abs=0.015)
    assert found.sum() == pytest.approx(1)


def test_the_shares_of_a_mixture_in_a_table():
    """y = a. In a flat mixture, b or c alone explains a quarter of it, and any two all."""
    x = pd.DataFrame(np.random.default_rng(0).dirichlet([1, 1, 1], 600), columns=list("abc"))
    found = effects(sl.Linear().fit(x, x["a"]))
    by_hand = [1 / 3 + 2 * (3 / 4) / 6, 1 / 4 / 3 + (3 / 4) / 6, 1 / 4 / 3 + (3 / 4) / 6]
    assert found.to_numpy() == pytest.approx(by_hand, abs=0.04)


def test_an_idle_input_that_is_tied_to_none_gets_nothing():
    x = pd.DataFrame(lattice(200, 3), columns=list("abc")).eval("b = a + b / 4")
    found = effects(sl.Linear().fit(x, x["a"]))
    assert found["c"] == pytest.approx(0, abs=1e-6)
    assert 0.5 < found["a"] < 0.6


def test_an_output_that_is_one_input_of_marthe(shared_data):
    x = sl.read_table(shared_data / "marthe.csv").loc[:, "per1":"i3"]
    assert effects(sl.Kriging().fit(x, x["per1"].rename("y")))["per1"] > 0.97


def test_groups_are_refused():
    with pytest.raises(sl.InputError, match="choose sobol"):
        effects(lambda x: x.sum(axis=1), dict.fromkeys("abc", UNIT), "shapley", groups="a+b")
