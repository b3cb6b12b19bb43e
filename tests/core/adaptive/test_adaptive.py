"""Letting a model choose the next runs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

import surrolab as sl
from surrolab.core.adaptive.belief import Belief, guides_of
from surrolab.core.adaptive.gains import Improvement, Narrowing

from support import noted, write_study

SQUARE = {"a": {"low": 0, "high": 1}, "b": {"low": 0, "high": 1}}


def bowl(a, b):
    return (a - 0.3) ** 2 + 2 * (b - 0.6) ** 2 + 0.1 * np.sin(9 * a)


def fitted(function, runs, model=None):
    table = sl.run(function, runs)
    return (model or sl.Kriging()).fit(table[list(runs.columns)], table["y"])


def test_the_gains_are_those_of_a_gaussian_vector():
    model = fitted(bowl, sl.design(SQUARE, 8).table, sl.Kriging(exact=True))
    x = np.random.default_rng(0).random((6, 2))
    paths = model.sample_paths(pd.DataFrame(x, columns=["a", "b"]), count=200_000)
    paths = np.asarray(paths).reshape(6, -1)
    [guide] = guides_of(model.fitted(), 0, sl.Handle())

    best = paths.mean(axis=1).mean()
    improvement = Improvement([Belief(guide, x)], 1, [best], np.ones(6), 1).values()
    assert improvement == pytest.approx((best - paths).clip(0).mean(axis=1), rel=0.03, abs=2e-4)

    def left(taken):
        """The sum of the variances, by regression on the points that are taken."""
        c = np.cov(paths)
        return np.trace(c - c[:, taken] @ np.linalg.solve(c[np.ix_(taken, taken)], c[taken]))

    gain = Narrowing(belief := Belief(guide, x), np.arange(6), lambda _: np.ones(6))
    gain.take(0)
    expected = [left([0]) - left([0, at]) for at in range(1, 6)]
    assert belief.unit**2 * gain.values()[1:] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("model", [sl.Kriging(), sl.Auto(), sl.PLS(), sl.Kriging(robust=True)])
def test_new_runs_go_where_there_are_none(model):
    runs = sl.design({"a": {"low": 0, "high": 0.5}, "b": {"low": 0, "high": 1}}, 16).table
    new = sl.suggest(fitted(bowl, runs, model), SQUARE, 4)
    assert new["a"].min() > 0.55
    assert np.diff(np.sort(new["a"] + 3 * new["b"])).min() > 0.02


def test_an_optimum_is_found_within_limits():
    def simulate(a, b):
        return {"y": -((a - 0.2) ** 2) - (b - 0.2) ** 2, "z": a + b}

    found = sl.adapt(simulate, 26, space=SQUARE, goal="max y", limits="z > 1", model="kriging")
    assert found.history["greatest y"].iloc[-1] == pytest.approx(-0.18, abs=2e-3)
    assert found.history["runs"].to_list() == [10, 14, 18, 22, 26]
    assert "budget of 26 runs is spent" in found.finding


def test_a_threshold_is_sharpened():
    space = {name: {"law": "normal", "mean": 0, "sd": 1} for name in "ab"}
    found = sl.adapt(lambda a, b: np.exp(a + b), 40, space=space, threshold="y > 20")
    assert found.history.iloc[-1, 1] == pytest.approx(norm.sf(np.log(20) / np.sqrt(2)), rel=0.1)
    assert np.median(np.abs(np.log(found.table["y"][10:] / 20))) < 0.3


def test_a_loop_stops_at_its_q2_which_new_cases_confirm():
    found = sl.adapt(bowl, 200, space=SQUARE, q2=0.995)
    assert len(found.table) < 50
    assert "aim is reached" in found.finding
    cases = sl.design(SQUARE, 500, "random").table
    truth = bowl(cases["a"], cases["b"])
    assert np.mean((np.ravel(found.model.predict(cases)) - truth) ** 2) < 0.005 * truth.var()


@pytest.mark.parametrize("aim", [{}, {"goal": "min y"}, {"threshold": "y < 0.6"}])
def test_a_region_where_runs_fail_is_avoided(aim):
    def simulate(a, b):
        return np.nan if a < 0.35 else a + np.sin(3 * b) / 3

    made = sl.run(simulate, sl.design(SQUARE, 30))
    found = sl.adapt(simulate, 46, space=SQUARE, existing=made, model="kriging", **aim)
    assert (found.table["a"][30:] < 0.28).sum() == 0
    assert (found.table["status"][30:] == "failed").mean() < 0.3


@settings(max_examples=6)
@given(st.integers(0, 99), st.sampled_from([{}, {"goal": "max y"}, {"threshold": "y > 5"}]))
def test_suggestions_obey_the_study(seed, aim):
    inputs = SQUARE | {
        "n": {"law": "integer", "low": 1, "high": 6},
        "k": {"law": "log-normal", "median": 1, "factor": 2},
        "soil": {"levels": ["clay", "sand", "peat"]},
        "area": {"formula": "a * n"},
        **{name: {"low": 0.1, "high": 0.7} for name in "pqr"},
    }
    space = {"inputs": inputs, "mixtures": [list("pqr")], "constraints": ["area + b < 3"]}
    runs = sl.design(space, 40, "random", seed=seed).table.query("soil != 'peat'")
    y = runs.eval("area + b + k + p * n") + (runs["soil"] == "clay")
    new = sl.suggest(sl.Kriging().fit(runs.drop(columns="area"), y.rename("y")), space, 6, **aim)
    assert len(new.drop_duplicates()) == 6
    assert new.eval("area == a * n and area + b < 3 and 1 <= n <= 6 and n % 1 == 0 and k > 0").all()
    assert new[list("pqr")].sum(axis=1).to_list() == pytest.approx([1] * 6)
    assert new[list("pqr")].stack().between(0.1, 0.7).all()
    assert new[["a", "b"]].stack().between(0, 1).all()


def test_a_grid_runs_out_of_points():
    space = {"n": {"law": "integer", "low": 1, "high": 9}}
    found = sl.adapt(lambda n: np.sin(n), 12, space=space)
    assert sorted(found.table["n"]) == list(range(1, 10))
    assert "No new point" in found.finding


def test_the_commands_go_on_where_they_stopped(surrolab):
    write_study("give((x - 37) ** 2)")
    loop = ("adapt", "s.toml", "--goal", "min y", "--json", "-o", "r.csv", "--budget")
    surrolab(*loop, 10)
    rounds = json.loads(surrolab(*loop, 14).out)
    assert [each["runs"] for each in rounds] == [10, 14]
    assert rounds[-1]["least y"] < 0.01
    assert len(set(noted("started"))) == len(noted("started")) == len(sl.read_table("r.csv")) == 14
    surrolab("fit", "r.csv", "--outputs", "y", "--study", "s.toml", "--save", "s.surrolab")
    surrolab("suggest", "s.surrolab", "--threshold", "y > 900", "--runs", 2, "-o", "d.csv")
    surrolab("run", "s.toml", "d.csv", "-o", "r.csv")
    assert sl.read_table("r.csv")["y"].to_list() == pytest.approx([900, 900], rel=0.3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--goal", "min y"], "Give a budget"),
        (["--budget", 9, "--goal", "least y"], "Give a goal"),
        (["--budget", 9, "--goal", "min z"], "no output 'z'"),
        (["--budget", 9, "--goal", "y = 3"], "aim at a threshold"),
        (["--budget", 9, "--goal", "min y", "--q2", 0.9], "only applies with"),
        (["--budget", 9, "--threshold", "y"], "Write a limit"),
        (["--budget", 9, "--goal", "min flat"], "flat is the same in every run"),
    ],
)
def test_bad_input(surrolab, flags, message):
    Path("s.toml").write_text("[inputs]\nx = {low=0, high=1}\n[outputs]\ny = 'x'\nflat = '0 * x'")
    assert message in surrolab("adapt", "s.toml", *flags, status=2).err
