"""One set of properties, over every kernel that is registered."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surrolab as sl
from surrolab.testing import check_plugin

from support import KERNELS, lattice, q2

seeds = st.integers(0, 2**32 - 1)
every_kernel = pytest.mark.parametrize("name", KERNELS)


@pytest.mark.parametrize(
    ("name", "formula"),
    {
        "matern52": lambda s: (1 + 5**0.5 * s + 5 * s**2 / 3) * np.exp(-(5**0.5) * s),
        "matern32": lambda s: (1 + 3**0.5 * s) * np.exp(-(3**0.5) * s),
        "gaussian": lambda s: np.exp(-(s**2)),
        "exponential": lambda s: np.exp(-s),
        "power-exponential": lambda s: np.exp(-(s**1.3)),
        "linear": lambda s: np.maximum(0, 1 - s),
        "spherical": lambda s: np.where(s < 1, 1 - 1.5 * s + 0.5 * s**3, 0),
    }.items(),
)
def test_formula(name, formula):
    kernel = sl.Kernel.choose(name).with_shape(np.array([1.3]))
    s = np.linspace(0, 3, 31)
    assert kernel.correlation(s) == pytest.approx(formula(s), abs=1e-14)


@every_kernel
@given(seed=seeds, d=st.integers(1, 5))
def test_positive_definite_with_a_unit_diagonal(name, seed, d):
    kernel, rng = sl.Kernel.choose(name), np.random.default_rng(seed)
    z = rng.random((d, 25)) * 10 ** rng.uniform(-1, 1, (d, 1))
    gaps = np.abs(z[:, :, None] - z[:, None])
    matrices = [kernel.product(gaps.copy())]
    if d <= kernel.radial_up_to:
        matrices.append(kernel.correlation(np.linalg.norm(gaps, axis=0)))
    for matrix in matrices:
        assert matrix.diagonal() == pytest.approx(1)
        assert np.linalg.eigvalsh(matrix).min() > -1e-12


@every_kernel
@given(seed=seeds)
def test_fast_methods_agree_with_the_plain_correlation(name, seed):
    kernel = sl.Kernel.choose(name)
    s = np.random.default_rng(seed).uniform(0.01, 1.4, (3, 4, 5))
    s[np.abs(s - 1) < 1e-3] = 0.5  # some kernels have a kink there
    k = kernel.correlation(s)
    derivative = (kernel.correlation(s + 1e-6) - kernel.correlation(s - 1e-6)) / 2e-6

    values, slope = kernel.with_slope(s)
    assert values == pytest.approx(k)
    assert slope * s == pytest.approx(derivative, abs=1e-6)
    product, log_slopes = kernel.product_with_slopes(s)
    assert product == pytest.approx(k.prod(axis=0))
    assert log_slopes * k == pytest.approx(derivative * s, abs=1e-6)
    assert kernel.product(s.copy()) == pytest.approx(product)


@every_kernel
def test_a_product_over_many_distant_inputs_is_zero(name):
    assert sl.Kernel.choose(name).product(np.full((500, 1, 1), 100.0)) == 0


@every_kernel
def test_passes_the_public_checks(name):
    assert check_plugin(sl.Kernel.variants()[name]) is None


@every_kernel
@pytest.mark.parametrize("seed", range(3))
def test_an_exact_model_passes_through_its_runs(name, seed):
    x = np.random.default_rng(seed).random((30, 2))
    y = np.sin(5 * x[:, 0]) + x[:, 1]
    mean, sd = sl.Kriging(name, exact=True).fit(x, y).predict(x, return_std=True)
    assert mean == pytest.approx(y, abs=1e-4)
    assert sd.max() < 2e-3


@every_kernel
def test_order_and_copies_of_runs_change_nothing(name):
    x, new = lattice(40, 2), lattice(200, 2, first=1001)
    y = np.sin(5 * x[:, 0]) + x[:, 1]
    plain = sl.Kriging(name).fit(x, y).predict(new)
    rows = np.random.default_rng(0).permutation([*range(40), 3, 3, 17])
    assert sl.Kriging(name).fit(x[rows], y[rows]).predict(new) == pytest.approx(plain, abs=2e-3)
    assert q2(np.sin(5 * new[:, 0]) + new[:, 1], plain) > 0.99


@every_kernel
def test_many_rows_at_once_equal_one_at_a_time(name):
    x = lattice(60, 3)
    model = sl.Kriging(name).fit(x, np.sin(9 * x).prod(axis=1))
    new = np.random.default_rng(0).random((9000, 3))
    together = np.array(model.predict(new, return_std=True))
    for row in (0, 4321, 8999):
        alone = np.ravel(model.predict(new[[row]], return_std=True))
        assert alone == pytest.approx(together[:, row], abs=1e-7)


@pytest.mark.parametrize(("name", "inputs"), [("linear", 2), ("spherical", 4)])
def test_a_radial_form_that_is_not_valid_is_refused(name, inputs):
    x = np.random.default_rng(0).random((20, inputs))
    with pytest.raises(sl.InputError, match="Use the product form"):
        sl.Kriging(name, form="radial").fit(x, x.sum(axis=1))
