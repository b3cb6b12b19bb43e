import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

import surrolab as sl

from support import g, ishigami

CUBE = {name: {"low": 0, "high": 1} for name in "abc"}
PROBLEM = {"num_vars": 3, "names": list(CUBE), "bounds": [[0, 1]] * 3}


def table(function, runs, inputs="abc", seed=0):
    x = np.random.default_rng(seed).random((runs, len(inputs)))
    return pd.DataFrame(x, columns=list(inputs)).assign(y=function(x))


def of_table(runs, method):
    return sl.sensitivity(runs, method=method, outputs=["y"]).set_index("input").sort_index()


def test_morris_gives_the_slopes_of_a_linear_function():
    found = sl.sensitivity(lambda x: x @ [1, -2, 0], CUBE, "morris").set_index("input").sort_index()
    assert found["mu"].to_numpy() == pytest.approx([1, -2, 0])
    assert found["mu_star"].to_numpy() == pytest.approx([1, 2, 0])
    assert found["sigma"].to_numpy() == pytest.approx([0, 0, 0], abs=1e-9)
    assert found["verdict"].to_list() == ["matters", "matters", "can be fixed"]


def test_a_morris_design_gives_what_salib_reads_from_it():
    from SALib.analyze.morris import analyze

    x = sl.design(CUBE, runs=80, method="morris").table.round(9)
    assert ((x.diff()[x.index % 4 > 0] != 0).sum(axis=1) == 1).all()
    y = ishigami(x.to_numpy())
    found, theirs = of_table(x.assign(y=y), "morris"), analyze(PROBLEM, x.to_numpy(), y)
    for name in ("mu", "mu_star", "sigma"):
        assert found[name].to_numpy() == pytest.approx(np.asarray(theirs[name]), abs=1e-5)


def test_morris_refuses_what_it_cannot_walk():
    with pytest.raises(sl.InputError, match="Make a morris design"):
        of_table(table(g, 60), "morris")
    with pytest.raises(sl.InputError, match="cannot move alone"):
        sl.design({"inputs": CUBE, "mixtures": [list(CUBE)]}, method="morris")


@pytest.mark.parametrize("runs", [80, 300])
def test_hsic_sees_what_oscillates_and_not_what_is_idle(runs):
    found = of_table(table(ishigami, runs, "abcd"), "hsic")
    assert found.loc[["a", "b"], "p_value"].max() < 0.05
    assert found.loc["d", "p_value"] > 0.05


@pytest.mark.parametrize("runs", [30, 120])
def test_hsic_rarely_finds_what_is_not_there(runs):
    samples = (table(lambda x: x[:, 0], runs, "abcdefghijklmnopqrstu", seed) for seed in range(50))
    chances = np.concatenate([of_table(each, "hsic")["p_value"][1:] for each in samples])
    assert 0.02 < np.mean(chances < 0.05) < 0.065


def test_slopes_and_partial_correlations_follow_their_definitions():
    runs = table(lambda x: np.exp(g(x)), 50)
    found, standard = of_table(runs, "src"), (runs - runs.mean()) / runs.std()
    slopes = np.linalg.lstsq(standard[list("abc")], standard["y"])[0]
    assert found["src"].to_numpy() == pytest.approx(slopes)
    ranks = runs.rank() - runs.rank().mean()
    others, own = ranks[["b", "c"]].to_numpy(), ranks[["a", "y"]].to_numpy()
    left = own - others @ np.linalg.lstsq(others, own)[0]
    assert found.loc["a", "prcc"] == pytest.approx(pearsonr(*left.T).statistic)


def test_slopes_say_when_they_mislead():
    assert "under 70%" in " ".join(of_table(table(ishigami, 200), "src").attrs["notices"])
    mixture = table(g, 50).eval("c = 1 - a - b")
    with pytest.raises(sl.InputError, match="follows from the others"):
        of_table(mixture, "src")


def test_first_order_indices_from_a_table():
    found, truth = of_table(table(ishigami, 4000), "binned"), [0.31390519, 0.44241114, 0]
    assert found["first"].to_numpy() == pytest.approx(truth, abs=0.03)
    assert ((found["first_low"] < truth) & (truth < found["first_high"])).all()


@pytest.mark.parametrize("method", ["hsic", "src", "binned"])
def test_failed_runs_are_left_out_and_too_few_are_refused(method):
    runs = table(g, 60)
    with_failures = pd.concat([runs, table(g, 5, seed=1).assign(y=np.nan)], ignore_index=True)
    clean, found = (of_table(e, method).select_dtypes("number") for e in (runs, with_failures))
    assert found.to_numpy() == pytest.approx(clean.to_numpy())
    with pytest.raises(sl.InputError, match="needs 8 runs"):
        of_table(runs.head(5), method)


def test_morris_visits_every_level_and_moves_a_group_as_a_whole():
    space = CUBE | {"kind": {"levels": list("pqrstu")}}
    found = sl.sensitivity(lambda x: x.a + 10 * (x.kind == "q"), space, "morris").iloc[0]
    assert found["input"] == "kind"
    assert found["mu_star"] == pytest.approx(10 / 3, rel=0.25)  # a third of all pairs hold q
    found = sl.sensitivity(lambda x: 2 * x.b + x.c, CUBE, "morris", groups="a+b").iloc[0]
    assert found["input"] == "a+b"
    assert found["mu_star"] == pytest.approx(2, rel=0.15)


def test_a_linear_output_of_correlated_inputs_is_fully_explained():
    found = of_table(table(g, 50).eval("b = a + b / 4").eval("y = a + b"), "src")
    assert found["r2"].to_numpy() == pytest.approx(1)
    assert found["verdict"].to_list() == ["matters", "matters", "unsure"]
    assert not found.attrs["notices"]
