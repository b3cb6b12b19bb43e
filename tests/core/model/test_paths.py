import numpy as np
import pandas as pd
import pytest

import surrolab as sl

import textbook
from support import f, lattice

X = lattice(15, 2)
Y = np.sin(5 * X[:, 0]) + X[:, 1]
LENGTHS = [0.3, 0.5]
NEW = np.array([[0.3, 0.3], [0.35, 0.4], [0.9, 0.1], [1.2, 0.5]])


def fitted(form="radial", nugget=0.01):
    model = sl.Kriging(form=form, length_scales=LENGTHS, nugget=nugget).fit(X, Y)
    return model, sl.parameters(model).set_index("name")["estimate"]


def expected_law(form, conditional):
    _, found = fitted(form)
    every = np.vstack([X, NEW])
    joint = found["process"] ** 2 * getattr(textbook, form)(
        textbook.matern52, every, every, LENGTHS
    )
    if not conditional:
        return np.full(4, found["constant"]), joint[15:, 15:]
    runs = joint[:15, :15] + found["noise"] ** 2 * np.eye(15)
    ones = np.ones((19, 1))
    return textbook.predict(runs, ones[:15], Y, joint[15:, :15], ones[15:], joint[15:, 15:])


@pytest.mark.parametrize("conditional", [True, False])
@pytest.mark.parametrize("form", ["radial", "product"])
def test_paths_have_the_right_mean_and_covariance(form, conditional):
    paths = fitted(form)[0].sample_paths(NEW, count=1500, conditional=conditional)
    mean, covariance = expected_law(form, conditional)
    sd = np.sqrt(covariance.diagonal())
    assert (paths.mean(axis=1) - mean) / sd == pytest.approx(0, abs=0.1)
    assert (np.cov(paths) - covariance) / np.outer(sd, sd) == pytest.approx(0, abs=0.13)


def test_many_points_with_levels_pass_through_the_runs():
    x = pd.DataFrame(lattice(2100, 2), columns=["a", "b"]).assign(kind=list("pqr") * 700)
    y = np.sin(9 * x.a) + (x.kind == "q") * x.b
    model = sl.Kriging(exact=True).fit(x[:25], y[:25])
    paths = model.sample_paths(x, count=6)
    mean, sd = model.predict(x, return_std=True)
    assert paths[:25] - y[:25].to_numpy()[:, None] == pytest.approx(0, abs=1e-3)
    assert 0.5 < np.std((paths[25:] - mean[25:, None]) / sd[25:, None]) < 1.5


@pytest.mark.parametrize("kernel", ["matern52", "matern32", "spherical"])
def test_paths_at_many_points_are_as_wide_as_the_error(monkeypatch, kernel):
    monkeypatch.setattr("surrolab.core.model.kriging.paths.ANCHORS", 300)
    x, new = lattice(80, 3), lattice(1200, 3, first=1001)
    model = sl.Kriging(kernel).fit(x, f(x))
    mean, sd = model.predict(new, return_std=True, noise=False)
    errors = (model.sample_paths(new, count=300) - mean[:, None]) / sd[:, None]
    assert errors.std(axis=1) == pytest.approx(1, abs=0.2)
    assert errors.std() == pytest.approx(1, abs=0.03)


def test_the_seed_decides_the_paths():
    model, _ = fitted()
    first, again, other = (model.sample_paths(NEW, 2, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
