"""Every sample obeys its study."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import surrolab as sl
from surrolab.core.inputs.study_file import as_space

UNIT = {"low": 0, "high": 1}


def drawn(count=20_000, **law):
    return as_space({"x": law}).sample(count)["x"]


@pytest.mark.parametrize("law", ["normal", "lognormal", "gamma", "weibull", "gumbel", "beta"])
def test_a_law_has_the_mean_and_the_deviation_that_it_was_given(law):
    bounds = {"low": 2, "high": 30} if law == "beta" else {}
    x = drawn(law=law, mean=10, sd=3, **bounds)
    assert [x.mean(), x.std()] == pytest.approx([10, 3], rel=0.003)


@pytest.mark.parametrize(
    ("law", "cdf"),
    [
        ({"law": "Log Uniform", "low": 1e-6, "high": 1}, lambda x: 1 + np.log10(x) / 6),
        (
            {"law": "lognormal", "median": 5, "factor": 3},
            lambda x: stats.norm.cdf(np.log(x / 5) / np.log(3)),
        ),
        ({"law": "triangular", "low": 1, "mode": 3, "high": 3}, lambda x: (x - 1) ** 2 / 4),
        ({"law": "beta", "low": 0, "high": 2, "alpha": 3, "beta": 1}, lambda x: (x / 2) ** 3),
        ({"law": "gamma", "shape": 1, "scale": 4, "low": 8}, lambda x: 1 - np.exp(2 - x / 4)),
        ({"law": "weibull", "shape": 2, "scale": 5}, lambda x: 1 - np.exp(-((x / 5) ** 2))),
        ({"law": "gumbel", "mode": 7, "scale": 2}, lambda x: np.exp(-np.exp((7 - x) / 2))),
        ({"law": "normal", "mean": 0, "sd": 1, "low": 5, "high": 6}, stats.truncnorm(5, 6).cdf),
        ({"law": "normal", "mean": 0, "sd": 1, "high": -1}, stats.truncnorm(-np.inf, -1).cdf),
    ],
)
def test_each_stratum_of_a_law_gets_one_value(law, cdf):
    assert sorted((200 * cdf(drawn(200, **law))).astype(int)) == list(range(200))


def test_levels_and_integers_come_in_proportion():
    assert drawn(12, law="integer", low=-1, high=2).value_counts().to_dict() == dict.fromkeys(
        range(-1, 3), 3
    )
    levels = drawn(10, levels=["a", "b", "c"], probabilities=[0.2, 0.5, 0.3])
    assert levels.value_counts().to_dict() == {"a": 2, "b": 5, "c": 3}


def mixture(bounds, **rules):
    inputs = {f"m{at}": {"low": low, "high": high} for at, (low, high) in enumerate(bounds)}
    return as_space({"inputs": inputs, "mixtures": [list(inputs)], **rules})


@pytest.mark.parametrize(
    "bounds",
    [
        [(0, 1)] * 4,
        [(0.1, 0.7), (0, 0.3), (0.05, 0.4), (0.2, 0.2)],
        [(0, 0.4)] * 3,
        [(0, 0.002), (0.1, 0.103), (0, 0.9), (0, 0.8), (0, 0.5)],  # too thin for rejection
    ],
)
def test_a_mixture_is_uniform_within_its_bounds(bounds):
    low, high = np.transpose(bounds)
    free = np.random.default_rng(1).uniform(low[1:], high[1:], (200_000, len(bounds) - 1))
    every = np.column_stack([1 - free.sum(axis=1), free])
    if high[0] - low[0] < 0.01:  # solve for a wide share instead
        every = np.random.default_rng(1).uniform(low, high, every.shape)
        every[:, 2] += 1 - every.sum(axis=1)
    expected = every[((low <= every) & (every <= high)).all(axis=1)]
    for ours, theirs in zip(mixture(bounds).sample(3000).to_numpy().T, expected.T, strict=True):
        assert stats.ks_2samp(ours, theirs).pvalue > 1e-3


def test_a_correlation_within_a_mixture_keeps_its_shares_as_they_were():
    free = mixture([(0, 1)] * 5).sample(4000)
    tied = mixture([(0, 1)] * 5, correlations=[["m0", "m1", 0.3]]).sample(4000)
    assert stats.spearmanr(tied["m0"], tied["m1"])[0] == pytest.approx(0.3, abs=0.03)
    assert tied.sum(axis=1).to_numpy() == pytest.approx(1)
    assert tied.median().to_numpy() == pytest.approx(free.median(), abs=0.02)


def test_correlations_keep_the_laws_and_have_a_normal_shape():
    inputs = {"a": {"law": "normal", "mean": 0, "sd": 1}, "b": UNIT, "c": UNIT}
    x = as_space({"inputs": inputs, "correlations": [["a", "b", -0.7]]}).sample(3000)
    assert x.corr("spearman")["a"].to_list() == pytest.approx([1, -0.7, 0], abs=0.04)
    assert sorted((3000 * x["b"]).astype(int)) == list(range(3000))
    residual = stats.norm.ppf(x["b"]) - 2 * np.sin(-0.7 * np.pi / 6) * x["a"]
    assert stats.normaltest(residual).pvalue > 1e-3


def test_the_fishery(shared_data):
    space = sl.read_space(shared_data.parent / "studies" / "fishery.toml")
    x = space.sample(6854, seed=3)
    assert x.shape == (6854, 20)
    for age in ("young", "adult"):
        assert x.filter(like=age).sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-12)
    assert x.filter(like="effort").sum(axis=1).max() <= 5.8
    assert x.query("quota == 'on'")["effort1"].max() <= 1.4
    for name, each in space.inputs.items():
        assert each.levels or x[name].between(each.low, each.high).all()
    for first, second, target, achieved in space.achieved(x).to_numpy():
        assert stats.spearmanr(x[first], x[second])[0] == pytest.approx(achieved)
        assert achieved == pytest.approx(target, abs=0.005)
    assert x.equals(space.sample(6854, seed=3))


@given(st.integers(0, 700), st.floats(0.4, 2), st.floats(-0.4, 0.4), st.integers(0, 99))
def test_any_sample_obeys_every_rule(count, most, target, seed):
    study = {
        "inputs": {
            "twice": {"formula": "2 * root"},
            "root": {"formula": "sqrt(x)"},
            "x": {"law": "normal", "mean": 0.3, "sd": 0.3},
            "a": {"low": 0.1, "high": 0.6},
            "b": UNIT,
            "c": UNIT,
            "n": {"law": "integer", "low": 1, "high": 9},
            "mesh": {"levels": [10, 20]},
            "kind": {"levels": ["p", "q", "r"]},
            "g": 9.81,
        },
        "mixtures": [["a", "b", "c"]],
        "constraints": [f"twice + a <= {most + 0.5}", "kind != 'r' or n * mesh > 40"],
        "correlations": [["x", "b", target], ["n", "x", 0.3]],
    }
    x = as_space(study).sample(count, seed)
    assert len(x) == count
    assert x["twice"].to_numpy() == pytest.approx(2 * np.sqrt(x["x"]))
    assert (x["a"] + x["b"] + x["c"]).to_numpy() == pytest.approx(1)
    assert (x["a"].between(0.1, 0.6) & (x["twice"] + x["a"] <= most + 0.5)).all()
    assert ((x["kind"] != "r") | (x["n"] * x["mesh"] > 40)).all()
    assert (x["g"] == 9.81).all()
    if count > 100:
        assert x.corr("spearman", numeric_only=True)["x"][["b", "n"]].to_list() == pytest.approx(
            [target, 0.3], abs=0.03
        )


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"constraints": ["a < 0.9", "a + b > 2"]}, r"'a \+ b > 2' never holds"),
        ({"constraints": ["a < 0.3", "a > 0.6"]}, "contradict each other"),
        ({"constraints": ["a == b"]}, "An equality needs a formula"),
        ({"mixtures": [["a", "b"]], "correlations": [["a", "b", 0.2]]}, "a and b cannot be 0.2"),
        (
            {"constraints": ["abs(a - b) < 0.1"], "correlations": [["a", "b", 0]]},
            "no closer than 0.9",
        ),
    ],
)
def test_rules_that_cannot_be_obeyed(rules, message):
    with pytest.raises(sl.InputError, match=message):
        as_space({"inputs": {"a": UNIT, "b": UNIT}, **rules}).sample(600)


def test_a_rare_region_is_still_filled():
    space = as_space({"inputs": {"a": UNIT, "b": UNIT}, "constraints": "a + b < 0.01"})
    assert len(space.sample(20).query("a + b < 0.01")) == 20


def test_sensitivity_follows_the_laws_and_the_rules_of_a_study():
    study = {
        "inputs": {"a": UNIT, "b": UNIT, "c": {"law": "normal", "mean": 0, "sd": 0.5}, "d": UNIT},
        "mixtures": [["a", "b"]],
    }

    def function(x):
        return 3 * x["a"] + x["b"] + x["c"]

    runs = as_space(study).sample(60)
    model = sl.Linear().fit(runs[["d", "c", "b", "a"]], function(runs))
    for subject, group in ((function, "a+b"), (model, "b+a")):
        found = sl.sensitivity(subject, study, "sobol").set_index("input")
        expected = pd.Series({group: 4 / 7, "c": 3 / 7, "d": 0})
        assert found["total"].to_numpy() == pytest.approx(expected[found.index], abs=0.01)
        assert found["law"].to_list()[:2] == [
            "by the rules of the study",
            "normal (mean 0, sd 0.5)",
        ]
