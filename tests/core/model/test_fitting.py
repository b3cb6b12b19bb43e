"""The hard cases of fitting, and what the search must find."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import INPUTS, KERNELS, OUTPUTS, f, lattice, mixed_runs, new_points, q2

U, NEW = lattice(40, 3), new_points(3)
LINE = np.linspace(0, 1, 1001)[:, None]


@pytest.fixture(scope="module")
def base():
    return sl.Kriging().fit(U, f(U)).predict(NEW, return_std=True)


def test_base_fit(base):
    assert q2(f(NEW), base[0]) >= 0.999


def test_f1_input_units(base):
    def convert(u):
        return u * [1e-9, 1e11, 1] + [0, 0, 1e6]

    assert sl.Kriging().fit(convert(U), f(U)).predict(convert(NEW)) == pytest.approx(
        base[0], abs=1e-3
    )


@pytest.mark.parametrize(
    ("factor", "shift"), [(1e-12, 0), (1e9, 0), (1, 1e8), (1e200, 0), (1e-200, 0)]
)
def test_f2_output_units(base, factor, shift):
    mean, sd = sl.Kriging().fit(U, shift + factor * f(U)).predict(NEW, return_std=True)
    assert (mean - shift) / factor == pytest.approx(base[0], abs=1e-3)
    assert np.median(sd) / factor == pytest.approx(np.median(base[1]), rel=0.05)


def test_f3_constant_output():
    x, y = lattice(20, 3), pd.Series(np.full(20, 0.1), name="level")
    with pytest.warns(sl.Notice, match="level: does not vary"):
        model = sl.Kriging().fit(x, y)
    mean, sd = model.predict(NEW, return_std=True)
    assert mean == pytest.approx(0.1, abs=1e-12)
    assert sd.max() <= 1e-12
    check = sl.validate(model, x, y)
    assert np.isnan(check.q2)
    assert "undefined" in check.verdict


def test_f4_repeated_rows():
    x = np.vstack([U, U[:5]])
    with pytest.warns(sl.Notice, match="5 repeated runs"):
        model = sl.Kriging().fit(x, f(x))
    assert q2(f(NEW), model.predict(NEW)) >= 0.999


def test_f5_replicates_that_disagree():
    x = np.repeat(np.arange(8) / 7, 2)[:, None]
    y = 900 + 400 * x[:, 0] + np.tile([20, -20], 8)
    model = sl.Kriging().fit(x, y)
    assert model.predict(LINE) == pytest.approx(900 + 400 * LINE[:, 0], abs=10)
    assert 15 < sl.parameters(model).set_index("name")["estimate"]["noise"] < 30
    with pytest.raises(sl.InputError, match="rows 1 and 2; rows 3 and 4"):
        sl.Kriging(exact=True).fit(x, y)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n", [12, 200])
def test_f6_very_smooth_data(kernel, n):
    x = np.linspace(0, 1, n)[:, None]
    error = sl.Kriging(kernel).fit(x, np.log(2 + x[:, 0])).predict(LINE) - np.log(2 + LINE[:, 0])
    assert np.abs(error).max() < (1e-3 if kernel in ("gaussian", "matern52") else 1e-2)


def test_f7_variance():
    x = np.linspace(0, 1, 30)[:, None]
    _, sd = sl.Kriging("gaussian").fit(x, x[:, 0] ** 2).predict(np.vstack([x, LINE[::10]]), True)
    assert ((sd >= 0) & (sd <= 1e-3)).all()


def test_f8_fast_variation_is_not_taken_for_noise():
    x = np.linspace(0, 1, 40)[:, None]
    model = sl.Kriging().fit(x, np.sin(40 * x[:, 0]))
    assert q2(np.sin(40 * new_points(1)[:, 0]), model.predict(new_points(1))) >= 0.99


def test_f8_no_signal():
    x, y = lattice(30, 2), 1000 * np.sqrt(2) * np.arange(1, 31) ** 2 % 1
    with pytest.warns(sl.Notice, match="hardly better than the mean"):
        model = sl.Kriging().fit(x, y)
    check = sl.validate(model, x, y, folds="loo")
    assert check.q2 < 0.3
    assert "Hardly better than the mean" in check.verdict


def test_an_exact_model_of_noisy_runs_still_passes_through_them():
    x = np.linspace(0, 1, 50)[:, None]
    y = x[:, 0] + 0.05 * np.random.default_rng(0).standard_normal(50)
    for kernel in ("matern52", "gaussian"):
        assert sl.Kriging(kernel, exact=True).fit(x, y).predict(x) == pytest.approx(y, abs=1e-4)


def test_the_product_form_is_taken_where_it_is_better():
    def additive(u):
        return np.sin(12 * u).sum(axis=1)

    x = lattice(200, 3)
    errors = {
        form: 1 - q2(additive(NEW), sl.Kriging(form=form).fit(x, additive(x)).predict(NEW))
        for form in ("auto", "radial", "product")
    }
    assert errors["product"] < 0.7 * errors["radial"]
    assert errors["auto"] == pytest.approx(errors["product"], rel=0.1)


def test_latent_levels_find_which_are_alike():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"x": rng.random(400), "kind": rng.choice(list("abcdef"), 400)})
    y = np.where(x.kind < "d", np.sin(12 * x.x), np.cos(7 * x.x))
    scores = {
        levels: sl.Kriging(levels=levels).fit(x[:48], y[:48]).score(x[48:], y[48:])
        for levels in ("exchangeable", "latent")
    }
    assert scores["latent"] > max(0.99, scores["exchangeable"])


def test_categorical_inputs_alone():
    x = pd.DataFrame([(a, b) for a in "abcd" for b in "wxyz"], columns=["p", "q"])
    y = x.p.map(ord) + 2 * x.q.map(ord)
    assert sl.Kriging().fit(x[1:], y[1:]).predict(x[:1]) == pytest.approx(y[0], abs=0.1)


@pytest.mark.parametrize("n", [60, 150])
def test_outputs_fitted_together_equal_those_fitted_alone(n):
    runs, new = mixed_runs(n), mixed_runs(20, seed=1)
    together = sl.Kriging().fit(runs[INPUTS], runs[OUTPUTS]).predict(new)
    for output in OUTPUTS:
        alone = sl.Kriging().fit(runs[INPUTS], runs[output]).predict(new)
        assert together[output].to_numpy() == pytest.approx(alone, rel=1e-9)
        assert q2(new[output], alone) > 0.999


def test_memory_is_under_five_square_arrays_whatever_the_inputs():
    x = np.random.default_rng(0).random((900, 40))
    sl.Kriging().fit(x[:50], f(x[:50]))  # imports are not the fit's memory
    tracemalloc.start()
    model = sl.Kriging().fit(x, np.abs(f(x) - 1))
    model.predict(x, return_std=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 8 * 900**2


def test_a_fit_publishes_its_search_and_can_be_stopped():
    seen = []

    def watch(snapshot):
        seen.append(snapshot)
        if len(seen) == 4:
            handle.stop()

    handle, model = sl.Handle(on_snapshot=watch), sl.Kriging()
    with pytest.raises(sl.Stopped):
        model.fit(U, f(U), handle=handle)
    assert len(seen) == 4
    assert seen[-1].criterion < seen[0].criterion
    assert seen[-1].length_scales != seen[0].length_scales
    assert not hasattr(model, "surrogate_")


@pytest.mark.parametrize(("n", "d", "frequency"), [(100, 2, 30), (100, 2, 40), (300, 6, 20)])
@pytest.mark.parametrize("seed", range(4))
def test_a_weak_fast_input_beside_a_strong_one_is_found(n, d, frequency, seed):
    x = np.random.default_rng(seed).random((n + 500, d))
    y = 0.5 * np.sin(frequency * x[:, 0]) + 4 * x[:, 1]
    assert sl.Kriging().fit(x[:n], y[:n]).score(x[n:], y[n:]) > 0.995


def test_replicates_do_not_hide_a_useless_model():
    x, y = np.linspace(0, 1, 10).repeat(10)[:, None], np.random.default_rng(0).normal(size=100)
    assert "hardly better" in sl.Kriging().fit(x, y).notices_[-1]


def test_a_handle_serves_again_after_a_failure():
    x, handle = lattice(150, 3), sl.Handle()
    with pytest.raises(sl.InputError):
        sl.Kriging().fit(x, np.column_stack([f(x), np.full(150, np.nan)]), handle=handle)
    assert sl.Kriging().fit(x, f(x), handle=handle).score(x, f(x)) > 0.999
