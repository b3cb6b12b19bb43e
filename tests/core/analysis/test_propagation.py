import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import surrolab as sl

from support import f, lattice

SQUARE = {name: {"low": 0, "high": 1} for name in "ab"}


def runs(count=60):
    return pd.DataFrame(lattice(count, 2), columns=list(SQUARE))


@pytest.fixture(scope="module")
def of_a_sum():
    return sl.Kriging().fit(runs(), runs().sum(axis=1))


def answers(*arguments, **options):
    return sl.propagate(*arguments, **options).set_index("statistic")


@pytest.mark.parametrize("kind", [sl.Kriging, sl.Auto, sl.Linear, sl.PLS])
def test_a_sum_of_normal_inputs(kind):
    space = {name: {"law": "normal", "mean": 0.5, "sd": 0.1} for name in SQUARE}
    found = answers(kind().fit(runs(), runs().sum(axis=1)), space, limits="y > 1.2")
    law = norm(1, 0.1 * 2**0.5)
    truth = [law.mean(), law.std(), *law.ppf([0.05, 0.5, 0.95]), law.sf(1.2)]
    assert found["value"].to_numpy() == pytest.approx(truth, abs=0.005)
    assert ((found["low"] < truth) & (truth < found["high"])).all()
    assert found["extrapolated"].max() < 0.01


def test_intervals_hold_the_truth_and_narrow_with_more_runs():
    y = f(np.random.default_rng(0).random((10**6, 3)))
    truth = [y.mean(), y.std(), np.quantile(y, 0.9), np.mean(y > 1.5)]
    cube, held, widths = {f"x{at}": SQUARE["a"] for at in (1, 2, 3)}, [], {15: [], 40: []}
    for count, own in widths.items():
        for seed in range(8):
            x = sl.design(cube, runs=count, method="lhs", seed=seed).table
            model = sl.Kriging().fit(x, f(x.to_numpy()))
            found = answers(model, cube, quantiles=[0.9], limits="y > 1.5")
            held.extend((found["low"] < truth) & (truth < found["high"]))
            own.append((found["high"] - found["low"]).iloc[0])
    assert np.mean(held) > 0.85
    assert np.mean(widths[15]) > 3 * np.mean(widths[40])


def test_laws_beyond_the_runs_are_measured(of_a_sum):
    found = answers(of_a_sum, SQUARE | {"a": {"low": 0, "high": 2}}, limits="y > 2.2")
    assert found.loc["mean", "extrapolated"] == pytest.approx(0.48, abs=0.03)
    assert found.loc["P(y > 2.2)", "extrapolated"] > 0.99
    assert "extrapolation: beyond the runs in a" in found.attrs["notices"][0]


def test_a_limit_out_of_reach_never_gets_zero(of_a_sum):
    found = answers(of_a_sum, SQUARE, limits="y > 5").loc["P(y > 5)"]
    assert np.isnan(found["value"])
    assert found["high"] == pytest.approx(3 / 60)
    assert "beyond what the runs can support" in found["remark"]
    other_side = answers(of_a_sum, SQUARE, limits="y < 5").loc["P(y < 5)"]
    assert np.isnan(other_side["value"])
    assert other_side["low"] == pytest.approx(1 - 3 / 60)


def test_noise_that_grows_with_the_output_does_so_in_the_answers():
    rng = np.random.default_rng(0)
    a, noise = rng.random(100_000), rng.standard_normal(100_000)
    y = np.exp(4 * a + 0.25 * noise)
    model = sl.Auto().fit(pd.DataFrame({"a": a[:150]}), y[:150])
    found = answers(model, {"a": SQUARE["a"]}, limits="y < 0")
    quantiles = found.loc["quantile 0.05":"quantile 0.95", "value"].to_numpy()
    assert quantiles == pytest.approx(np.quantile(y, [0.05, 0.5, 0.95]), rel=0.15)
    assert found.loc["P(y < 0)", "high"] <= 0.02


def test_a_limit_may_include_its_value():
    model = sl.Kriging().fit(runs(), np.full(60, 3.0))
    found = answers(model, limits="y >= 3, y > 3")
    assert found.loc["P(y >= 3)", "low"] > 0.9 > 0.1 > found.loc["P(y > 3)", "high"]


def test_failed_runs_are_counted_both_ways():
    x = runs(200)
    found = answers(
        sl.Kriging().fit(x, x["b"].where(x["a"] < 0.8).rename("y")), SQUARE, limits="y > 0.7"
    )
    names = [
        "P(the run fails)",
        "P(y > 0.7) if no failure passes",
        "P(y > 0.7) if every failure does",
    ]
    assert found.loc[names, "value"].to_numpy() == pytest.approx([0.2, 0.24, 0.44], abs=0.02)
    assert found.loc[names[2], "high"] > 0.47  # the region itself is in doubt
    assert "counted both ways" in found.loc["P(y > 0.7)", "remark"]


def test_the_same_seed_gives_the_same_answers():
    model = sl.Kriging().fit(runs(), runs().assign(c=lambda x: np.sin(9 * x.a)).add_prefix("y"))
    assert answers(model).equals(answers(model))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"limits": "z > 1"}, "no output 'z'"),
        ({"limits": "y = 1"}, "Write a limit as in"),
        ({"limits": "y > much"}, "much"),
        ({"quantiles": [95]}, "quantiles"),
    ],
)
def test_bad_questions(of_a_sum, options, cause):
    with pytest.raises(sl.InputError, match=cause):
        answers(of_a_sum, **options)
