import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import surrolab as sl
from surrolab.core.model.auto import contest
from surrolab.core.project.project import Project

from support import (
    CAUCHY,
    INPUTS,
    OUTPUTS,
    f,
    ishigami,
    lattice,
    mixed_runs,
    new_points,
    q2,
    sample,
)

X, NEW = lattice(40, 3), new_points(3)


def error(model, x, y, new, truth):
    return 1 - q2(truth, model.fit(x, y).predict(new))


def steep(u):
    return np.log(u[:, 0] + 1e-3) * np.log(1.002 - u[:, 1]) + u[:, 2]


def skewed(u):
    return np.exp(2 * np.sin(5 * u[:, 0]) + 2 * u[:, 1] * u[:, 2])


def kinked(u):
    return np.abs(u - 0.4).sum(axis=1)


def jump(u):
    return (u[:, 0] + u[:, 1] > 1) + u[:, 2]


@pytest.mark.parametrize("select", [sl.Auto(), sl.Kriging(select="marrel")], ids=repr)
@pytest.mark.parametrize("seed", range(2))
def test_three_active_inputs_are_found_among_25(select, seed):
    assert error(select, *sample(ishigami, 200, 25, seed)) < 0.06


@pytest.mark.parametrize("select", [sl.Auto(), sl.Kriging(select="marrel")], ids=repr)
def test_pure_noise_is_not_taken_for_a_signal(select):
    """Not even when leave-one-out is asked for, by which the model was chosen."""
    rng = np.random.default_rng(3)
    with pytest.warns(sl.Notice, match="so folds were used"):
        check = sl.validate(select, rng.random((60, 25)), rng.standard_normal(60), "loo")
    assert -0.6 < check.q2 < 0.1


def test_few_noisy_runs_are_not_overfitted():
    x, y, new, truth = sample(lambda u: u @ np.linspace(1, 0.3, 8), 40, 8)
    runs = x, y + np.random.default_rng(1).normal(0, 0.5, 40), new, truth
    assert error(sl.Auto(), *runs) < 1.1 * error(sl.Kriging(), *runs)


@pytest.mark.parametrize(
    ("function", "most"), [(steep, 0.2), (skewed, 0.2), (kinked, 0.7), (jump, 1.2), (f, 1.2)]
)
def test_auto_beats_or_matches_plain_kriging_with_intervals_that_hold(function, most):
    *_, new, truth = runs = sample(function, 120, 4)
    model = sl.Auto()
    assert error(model, *runs) < most * error(sl.Kriging(), *runs)
    low, high = model.predict_interval(new)
    assert 0.9 < np.mean((low <= truth) & (truth <= high)) < 0.998


def test_it_says_what_it_chose():
    x, y, *_ = sample(lambda u: np.exp(steep(u) / 8), 100, 8)
    model = sl.Auto().fit(pd.DataFrame(x, columns=list("abcdefgh")), pd.Series(y, name="flux"))
    said, tried = model.descriptions_["flux"], sl.choices(model)
    assert f"{(tried['weight'] > 0).sum()} of {len(tried)} kriging models" in said
    for part in ("use only ", "warp ", "fit ln(flux"):
        assert part in said
    assert tried["weight"].sum() == pytest.approx(1)
    assert tried["inputs"][0] == 3
    assert set(tried["kernel"]) == set(sl.Kernel.variants())
    assert set(tried["trend"]) == {"constant", "linear", "quadratic", "fourier"}


@pytest.mark.parametrize("sign", [1, -1])
def test_intervals_lean_the_way_the_output_is_skewed(sign):
    x, y, new, truth = sample(skewed, 200, 3)
    noise = np.random.default_rng(1).lognormal(0, 0.4, 1200)
    model = sl.Auto().fit(x, sign * y * noise[:200])
    (low, high), mean = model.predict_interval(new), model.predict(new)
    assert np.median((high - mean) / (mean - low)) ** sign > 1.3
    observed = sign * truth * noise[200:]
    assert 0.9 < np.mean((low <= observed) & (observed <= high)) < 0.99
    assert mean.mean() == pytest.approx(observed.mean(), rel=0.08)


def test_intervals_grow_with_their_level():
    model = sl.Auto().fit(X, f(X))
    widths = [np.ptp(model.predict_interval(NEW[:9], each), axis=0) for each in (0.1, 0.9, 0.99999)]
    assert (np.diff(widths, axis=0) > 0).all()
    assert np.isfinite(widths).all()


@pytest.mark.parametrize("function", [f, skewed, jump, lambda u: np.sin(1e4 * u[:, 0])])
def test_the_switch_for_deterministic_codes_reproduces_the_runs(function):
    x, y, *_ = sample(function, 70, 5)
    mean, sd = sl.Auto(exact=True).fit(x, y).predict(x, return_std=True)
    assert mean == pytest.approx(y, abs=1e-3 * y.std())
    assert sd.max() < 0.02 * y.std()


def test_no_exact_model_fits_runs_that_conflict():
    with pytest.raises(sl.InputError, match="different values in rows 1 and 41"):
        sl.Auto(exact=True).fit(np.vstack([X, X[:1]]), [*f(X), 9])


def test_units_do_not_matter():
    base = sl.Auto().fit(X, f(X)).predict(NEW)
    assert q2(f(NEW), base) > 0.999
    scale, shift = [1e-9, 1e11, 1], [0, 0, 1e6]
    assert sl.Auto().fit(X * scale + shift, f(X)).predict(NEW * scale + shift) == pytest.approx(
        base, abs=1e-3
    )
    for factor, offset in ((1e-200, 0), (1e200, 0), (1, 1e8)):
        predicted = sl.Auto().fit(X, offset + factor * f(X)).predict(NEW)
        assert (predicted - offset) / factor == pytest.approx(base, abs=1e-3)


def test_replicates_measure_the_noise():
    x = np.repeat(np.arange(8) / 7, 2)[:, None]
    model = sl.Auto().fit(x, 900 + 400 * x[:, 0] + np.tile([20, -20], 8))
    grid = np.linspace(0, 1, 11)
    mean, sd = model.predict(grid[:, None], return_std=True)
    assert mean == pytest.approx(900 + 400 * grid, abs=10)
    assert 15 < sd.min() < sd.max() < 45


def test_far_from_the_runs_nothing_explodes():
    x, y, *_ = sample(skewed, 80, 3)
    model = sl.Auto().fit(x, y)
    far = np.array([[-1.0, 2, 2], [0.3, 3, 3], [50, -50, 1e6]])
    low, high = model.predict_interval(far)
    assert np.isfinite([low, high]).all()
    assert np.abs(model.predict(far[:2])).max() < 100 * y.max()


def test_levels_that_are_alike_share_their_runs():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"t": rng.random(1090), "kind": rng.choice(list("abcdefgh"), 1090)})
    y = np.where(x["kind"] < "e", np.sin(12 * x["t"]), np.cos(17 * x["t"]))
    runs, model = (x[:90], y[:90], x[90:], y[90:]), sl.Auto()
    assert error(model, *runs) < 0.2 * error(sl.Kriging(), *runs)
    assert "learn which levels are alike" in model.descriptions_["y"]


def test_a_strangers_kernel_is_tried_and_its_failure_is_survived(add_plugin):
    add_plugin("cauchy.py", CAUCHY)
    fragile = CAUCHY.replace("cauchy", "fragile").replace(
        "return (1", "assert s.size < 2000 or s.shape == (100, 100)\n        return (1"
    )
    add_plugin("fragile.py", fragile)
    x, y, *_ = sample(f, 70, 3)
    model = sl.Auto().fit(x, y)
    assert {"cauchy", "fragile"} & set(sl.choices(model)["kernel"]) == {"cauchy"}
    assert "The kernel 'fragile' failed" in model.notices_[0]


def test_many_runs_are_explored_in_part_and_fitted_whole(monkeypatch):
    monkeypatch.setattr(contest, "EXPLORED_SITES", 60)
    runs, model = sample(steep, 240, 4), sl.Auto()
    assert error(model, *runs) < 0.2 * error(sl.Kriging(), *runs)
    assert len(model.surrogate_.predictors[0].left_out(0.95).mean) == 240


def test_paths_spread_as_the_intervals_do():
    x, y, new, _ = sample(jump, 80, 3)
    model = sl.Auto().fit(x, y)
    paths, (mean, sd) = (
        model.sample_paths(new[:50], 2000),
        model.predict(new[:50], True, noise=False),
    )
    assert np.abs((paths.mean(axis=1) - mean) / sd).max() < 0.3
    assert paths.std(axis=1) == pytest.approx(sd, rel=0.35)


def test_a_saved_model_predicts_the_same(tmp_path):
    runs = mixed_runs(40)
    model = sl.Auto().fit(runs[INPUTS], runs[OUTPUTS])
    sl.save_model(model, tmp_path / "m.surrolab")
    loaded, new = sl.load_model(tmp_path / "m.surrolab"), mixed_runs(9, seed=1)
    assert loaded.predict_interval(new)[1].equals(model.predict_interval(new)[1])
    assert loaded.descriptions_ == model.descriptions_


@settings(max_examples=25)
@given(st.integers(3, 24), st.integers(1, 4), st.integers(2, 9), st.integers(0, 999))
def test_any_small_table_gives_finite_ordered_answers(runs, inputs, values, seed):
    """Few distinct values make ties, replicates and outputs that are nearly constant."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.integers(values, size=(runs, inputs)))
    x.iloc[0, 0] = values
    x = x.astype({0: str}) if seed % 3 == 0 else x
    y = rng.integers(values, size=runs) ** 3.0 * (rng.random(runs) < 0.6)
    model = sl.Auto().fit(x, y)
    (low, high), mean = model.predict_interval(x), model.predict(x)
    assert np.isfinite([low, high]).all()
    assert ((low <= mean) & (mean <= high)).all()


def test_marthe(shared_data):
    runs = sl.read_table(shared_data / "marthe.csv")
    peers = sl.read_table(shared_data / "peer_errors.csv").set_index("output")["best"]
    check = sl.validate(sl.Auto(), runs.iloc[:, :20], runs["p29K"], np.arange(300) % 6)
    assert 1 - check.q2 < 0.65 * peers["p29K"]
    assert 0.9 < check.coverage < 0.99


@pytest.mark.parametrize("gap", [1e-7, 1e-3])
def test_runs_in_tight_pairs_do_not_vouch_for_each_other(gap):
    x, _, new, truth = sample(ishigami, 60, 3)
    x = np.vstack([x, x * (1 + gap)])
    low, high = sl.Auto().fit(x, ishigami(x)).predict_interval(new)
    assert np.mean((low <= truth) & (truth <= high)) > 0.8


def test_paths_of_a_noisy_skewed_output_centre_on_its_mean():
    rng = np.random.default_rng(0)
    x = rng.random((150, 1))
    model = sl.Auto().fit(x, np.exp(3 * x[:, 0] + rng.standard_normal(150)))
    ratios = model.sample_paths(x[:20], 2000).mean(axis=1) / model.predict(x[:20])
    assert ratios.mean() == pytest.approx(1, abs=0.06)


def test_a_change_of_plugins_makes_its_models_out_of_date(add_plugin, tmp_path):
    add_plugin("cauchy.py", CAUCHY)
    sl.save_model(sl.Auto().fit(X, f(X)), path := tmp_path / "m.surrolab")
    for source, stale in ((CAUCHY, 0), (CAUCHY.replace("1 + s", "1 + 2 * s"), 1), ("", 1)):
        add_plugin("cauchy.py", source)
        with Project(path) as project:
            assert len(project.stale()) == stale
