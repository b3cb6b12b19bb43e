"""Marrel's nested selection."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import surrolab as sl
from surrolab.core.inputs import dependence

import textbook
from support import f, ishigami, lattice, mixed_runs, sample


def wavy(u):
    return np.sin(7 * u[:, 0]) + 4 * u[:, 1] + np.cos(6 * u[:, 2]) / 2


def noisy(runs=50, inputs=4):
    x, y, *_ = sample(wavy, runs, inputs)
    x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    return x, y + np.random.default_rng(1).normal(0, 0.1, runs)


def least_deviance(x, terms, y):
    """By maximum likelihood, from several starts."""

    def deviance(logs):
        *lengths, nugget = np.exp(logs)
        r = textbook.radial(textbook.matern52, x, x, np.array(lengths)) + nugget * np.eye(len(y))
        variance = y @ textbook.projector(r, terms) @ y / len(y)
        return textbook.deviance(variance * r, terms, y, restricted=False)

    starts = ([*[length] * x.shape[1], -4] for length in (-1.5, 0))
    return min(minimize(deviance, each, bounds=[(-9, 9)] * len(each)).fun for each in starts)


@pytest.mark.parametrize("aicc", ["full", "marrel"])
def test_the_trend_is_that_of_least_aicc(aicc):
    x, y = noisy()
    model = sl.Kriging(select="marrel", aicc=aicc, ranking="correlation").fit(x, y)
    selection = model.surrogate_.predictors[0].selection
    order = np.argsort(-np.abs(np.corrcoef(x.T, y)[-1, :-1]))
    assert selection.ranked == tuple(f"x{at + 1}" for at in order)
    for m2, chosen in enumerate(selection.trend_sizes, start=1):
        scores = []
        for m1 in range(5):
            k = m1 + m2 + (1 if aicc == "marrel" else 3)
            terms = textbook.linear_terms(x[:, order[:m1]])
            scores.append(least_deviance(x[:, order[:m2]], terms, y) + 100 * k / (49 - k))
        assert scores[chosen] < min(scores) + 1


@pytest.mark.parametrize("inner", ["folds", "leave-one-out"])
@pytest.mark.parametrize("ranking", ["hsic", "length-scales"])
def test_the_covariance_is_that_of_largest_q2(ranking, inner):
    x, y = noisy(80, 8)
    seen = []
    model = sl.Kriging(select="marrel", ranking=ranking, inner=inner)
    model.fit(x, y, handle=sl.Handle(on_snapshot=seen.append))
    table = sl.choices(model)
    assert [len(each.q2) for each in seen] == list(range(1, 9))
    assert table["covariance"].sum() == table["q2"].idxmax() + 1
    kept = set(table["input"][table["covariance"]])
    assert kept >= {"x1", "x3"}
    assert set(sl.parameters(model).query("kind == 'length scale'")["name"]) == kept
    assert table["q2"].max() == pytest.approx(sl.validate(sl.Kriging(), x, y).q2, abs=0.02)


def test_an_input_left_out_has_no_effect():
    x, y, new, _ = sample(ishigami, 100, 8)
    model = sl.Kriging(select="marrel").fit(x, y)
    idle = [int(name[1:]) - 1 for name in sl.choices(model).query("~(trend | covariance)")["input"]]
    moved = new.copy()
    moved[:, idle] = 0.5
    assert idle
    assert (model.predict(moved) == model.predict(new)).all()


def test_the_preset_is_kriging_with_her_settings():
    runs = mixed_runs(40).assign(idle=np.random.default_rng(5).random(40))
    x, y = runs[["idle", "soil", "depth", "rate"]], runs["head"]
    spelt_out = sl.Kriging(
        "power-exponential",
        "linear",
        "marrel",
        estimation="ml",
        optimiser="hooke-jeeves",
        ranking="correlation",
        aicc="marrel",
    )
    preset = sl.Marrel2005().fit(x, y)
    new = mixed_runs(50, seed=1).assign(idle=0.5)
    assert (preset.predict(new) == spelt_out.fit(x, y).predict(new)).all()
    assert preset.score(new, new["head"]) > 0.99
    assert "the covariance keeps depth" in preset.descriptions_["head"]


@pytest.mark.parametrize(
    ("options", "runs", "message"),
    [
        ({"exact": True}, 40, "act as noise"),
        ({"length_scales": 1}, 40, "nothing to select"),
        ({}, 7, "a selection needs 8"),
    ],
)
def test_what_leaves_no_room_for_a_selection(options, runs, message):
    x = lattice(runs, 3)
    with pytest.raises(sl.InputError, match=message):
        sl.Kriging(select="marrel", **options).fit(x, f(x))


def test_hsic_agrees_with_permutations():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random((120, 2)), rng.integers(3, size=120)])
    y = 0.5 * np.sin(12 * x[:, 0]) + 0.25 * x[:, 2] + rng.standard_normal(120)
    found = dependence.hsic(x, np.array([False, False, True]), y, sl.Handle())

    def gram(values, width):
        gaps = values[:, None] - values
        k = np.exp(-(gaps**2) / (2 * width**2)) if width else 1.0 * (gaps == 0)
        return (centring := np.eye(120) - 1 / 120) @ k @ centring

    of_y, orders = gram(y, y.std()), [rng.permutation(120) for _ in range(1000)]
    for at, column in enumerate(x.T):
        grams = [gram(column, 0)] if at == 2 else [gram(column, column.std() / s) for s in (1, 4)]
        chances = [
            np.mean([np.vdot(k, of_y[np.ix_(o, o)]) >= np.vdot(k, of_y) for o in orders])
            for k in grams
        ]
        r2 = max(np.vdot(k, of_y) / np.linalg.norm(k) / np.linalg.norm(of_y) for k in grams)
        assert found.r2[at] == pytest.approx(r2)
        assert found.p_value[at] == pytest.approx(
            min(len(grams) * min(chances), 1), rel=0.2, abs=0.02
        )


def test_the_correlation_of_levels_is_their_ratio():
    table = pd.DataFrame({"level": [0, 0, 1, 1, 2, 2], "y": [1.0, 3, 9, 7, 2, 2]})
    between = table.groupby("level")["y"].transform("mean").var() / table["y"].var()
    x, y = table[["level"]].to_numpy(float), table["y"].to_numpy()
    assert dependence.correlation(x, np.array([True]), y) == pytest.approx([between**0.5])
