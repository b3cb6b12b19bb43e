"""SI-VIP on the inputs of the fishery: two mixtures, correlations and four categories."""

import numpy as np
import pytest

import surrolab as sl
from surrolab.resources import FISHERY

from support import f, lattice


@pytest.fixture(scope="module")
def runs():
    return sl.read_space(FISHERY.study).sample(790, seed=1)


def unit(values):
    return (values - values.mean()) / values.std()


def shares(runs, y, by="term", **options):
    model = sl.PLS(**options).fit(runs, y + 0.1 * np.random.default_rng(0).standard_normal(790))
    check = sl.sensitivity(model, method="si-vip", by=by, resamples=0)
    return check.set_index([name for name in ("input", "partner") if name in check])["si_vip"]


@pytest.mark.parametrize("select", ["bq", "forward"])
def test_planted_terms_get_nearly_all(runs, select):
    young, effort, high = unit(runs["young_g"]), unit(runs["effort2"]), runs["mortality"] == "high"
    y = young + 0.8 * effort**2 + young * unit(high) + effort * unit(runs["fecundity"])
    found = shares(runs, y, select=select)
    planted = found.filter(regex=r"^(young_g|effort2\^2|young_g\*mortality=.*|fecundity\*effort2)$")
    assert planted.sum() > (90 if select == "bq" else 40)
    assert set(found.index[:4]) <= set(planted.index)


@pytest.mark.parametrize(
    "options", [{}, {"degree": 1, "select": None}, {"splines": True, "degree": 1}]
)
def test_equal_effects_get_equal_totals(options):
    inputs = {
        name: {"levels": [f"l{at}" for at in range(n)]}
        for name, n in zip("bcd", (2, 3, 13), strict=True)
    }
    runs = sl.design({"a": {"low": 0, "high": 1}} | inputs, 790, "lhs").table
    ranks = (unit(runs[name].str[1:].astype(int)) for name in "bcd")
    found = shares(runs, unit(runs["a"]) + sum(ranks), "input", **options)
    assert found.to_list() == pytest.approx([25] * 4, abs=2)


@pytest.mark.parametrize("name", ["quota", "mortality", "closure"])
def test_a_category_weighs_as_a_continuous_input_in_the_fishery(runs, name):
    found = shares(runs, unit(runs["fecundity"]) + unit(runs[name].factorize()[0] ** 2.0), "input")
    assert found[name] == pytest.approx(found["fecundity"], abs=5)


def test_pure_noise_has_no_q2_beside_its_indices(runs):
    model = sl.PLS().fit(runs, np.random.default_rng(0).standard_normal(790))
    with pytest.warns(sl.Notice, match="predicts poorly"):
        assert sl.sensitivity(model, method="si-vip", resamples=0)["q2"].max() < 0.15


def test_terms_inputs_and_pairs_add_up():
    model = sl.PLS(degree=3, select=None).fit(x := lattice(60, 3), f(x))
    terms, inputs, pairs = (
        sl.sensitivity(model, method="si-vip", by=by) for by in ("term", "input", "pair")
    )
    assert list(terms)[:2] == ["output", "input"]
    assert [terms["si_vip"].sum(), terms["si"].abs().sum()] == pytest.approx([100, 100])
    assert np.square(terms["vip"]).sum() == pytest.approx(19)

    def total(*names):
        return terms["si_vip"][
            [all(name in each for name in names) for each in terms["input"]]
        ].sum()

    assert inputs["si_vip"].to_list() == pytest.approx(list(map(total, inputs["input"])))
    assert pairs["si_vip"].to_list() == pytest.approx(
        list(map(total, pairs["input"], pairs["partner"]))
    )
    assert inputs["normalised"].sum() == pytest.approx(100)


def test_the_intervals_hold_the_true_share():
    held = []
    for seed in range(30):
        x = np.random.default_rng(seed).standard_normal((150, 4))
        model = sl.PLS(degree=1, select=None).fit(x[:, :3], x @ [1, 2, 3, 1])
        found = sl.sensitivity(model, method="si-vip", resamples=100).sort_values("input")
        truth = 100 * np.array([1, 4, 9]) / 14
        held += [*((found["si_vip_low"] < truth) & (truth < found["si_vip_high"]))]
    assert np.mean(held) > 0.85


def test_the_noise_floor():
    model = sl.PLS().fit(x := lattice(60, 3), f(x))
    with pytest.warns(sl.Notice, match="a random term would get up to"):
        sl.sensitivity(model, method="si-vip", floor=True, resamples=0)


def test_a_model_with_no_interaction(surrolab):
    sl.save_model(sl.PLS().fit(x := lattice(30, 2), x @ [1, 2]), "p.surrolab")
    assert (
        "No interaction"
        in surrolab("sensitivity", "p.surrolab", "--method", "si-vip", "--by", "pair").out
    )


def test_it_needs_pls():
    x = lattice(20, 3)
    with pytest.raises(sl.InputError, match="for PLS models, and this one is linear"):
        sl.sensitivity(sl.Linear().fit(x, f(x)), method="si-vip")
    with pytest.raises(sl.InputError, match="for PLS models"):
        sl.sensitivity(lambda x: x["a"], {"a": {"low": 0, "high": 1}}, method="si-vip")
