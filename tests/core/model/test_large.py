"""Tables that are too large for exact kriging."""

import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.model.kriging.neighbours import Conditionals, Neighbours

import textbook
from support import INPUTS, ishigami, mixed_runs, q2, sample


def test_with_all_runs_as_neighbours_it_is_exact():
    x, y, new, _ = sample(ishigami, 25, 3)
    parameters, noise = np.log([2, 3, 1, 0.01]), np.linspace(1, 2, 25)
    model = Neighbours(sl.Kernel.choose("matern52"), x, np.arange(3), y, noise, parameters)
    k, cross = (textbook.radial(textbook.matern52, e, x, 1 / np.array([2, 3, 1])) for e in (x, new))
    inverse = np.linalg.inv(k + np.diag(0.01 * noise))
    mean, mse, variance = model.predict(new)
    assert mean == pytest.approx(cross @ inverse @ y, abs=1e-6)
    assert mse / variance == pytest.approx(1 - np.vecdot(cross @ inverse, cross), abs=1e-6)

    criterion, d = Conditionals(model, np.arange(25), sl.Handle()), 1 / inverse.diagonal()
    errors = inverse @ y * d
    steps = [
        criterion.value(parameters + e) - criterion.value(parameters - e) for e in 1e-5 * np.eye(4)
    ]
    assert criterion.value(parameters) == pytest.approx(np.log(np.mean(errors**2 / d) * d).sum())
    assert criterion.slopes()[0] == pytest.approx(np.divide(steps, 2e-5), rel=1e-4)


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("kind", [sl.Kriging, sl.Auto])
def test_all_the_runs_count(kind, noise):
    x, y, new, truth = sample(ishigami, 3000, 3)
    rng = np.random.default_rng(1)
    y, seen = y + noise * rng.normal(size=3000), truth + noise * rng.normal(size=1000)
    model, part = kind(whole_up_to=300).fit(x, y), kind().fit(x[:200], y[:200])
    low, high = model.predict_interval(new)
    assert 1 - q2(truth, model.predict(new)) < (1 - q2(truth, part.predict(new))) / (
        1.5 if noise else 3
    )
    assert 0.9 < np.mean((low < seen) & (seen < high)) < 0.99
    assert "corrected from the 100 nearest of all 3,000" in model.descriptions_["y"]


def test_it_takes_over_by_itself():
    x, y, new, truth = sample(lambda u: np.abs(u[:, 0] - u[:, 1]), 10_500, 2)
    assert q2(truth, sl.Kriging().fit(x, y).predict(new)) > 0.9999


def test_levels_repeats_known_noise_and_every_analysis(tmp_path):
    runs, new = pd.concat([mixed_runs(400), mixed_runs(400)[:9]]), mixed_runs(50, seed=1)
    for options, variance in (({}, 1e-4), ({"exact": True}, None)):
        model = sl.Kriging(whole_up_to=90, **options).fit(runs[INPUTS], runs["head"], variance)
        assert model.predict(new) == pytest.approx(new["head"], abs=0.02)
    assert model.predict(runs[:50]) == pytest.approx(runs["head"][:50], abs=1e-5)
    sl.save_model(model, tmp_path / "m.surrolab")
    assert sl.load_model(tmp_path / "m.surrolab").predict(new) == pytest.approx(model.predict(new))
    assert sl.sensitivity(model, samples=256)["input"][0] == "depth"
    assert "length scale" in set(sl.parameters(model)["kind"])
