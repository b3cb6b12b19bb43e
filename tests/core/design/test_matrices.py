"""The bound and the exchange, on model matrices, against known values and brute force."""

from itertools import combinations, product
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surrolab as sl
from surrolab.core.design.swaps import Survey


def quadratic(x):
    i, j = np.triu_indices(x.shape[1])
    return np.hstack([np.ones((len(x), 1)), x, x[:, i] * x[:, j]])


def grid(inputs):
    return np.array(list(product([-1.0, 0, 1], repeat=inputs)))


def scattered(count, inputs, seed=0):
    return quadratic(np.random.default_rng(seed).uniform(-1, 1, (count, inputs)))


def determinant(X, weights=1):
    return np.linalg.det(X.T * weights @ X)


def variances(X, F):
    return np.diag(F @ np.linalg.solve(X.T @ X, F.T))


LOSSES = {
    "D": lambda X, F: 1 / determinant(X),
    "A": lambda X, F: np.trace(np.linalg.inv(X.T @ X)),
    "I": lambda X, F: variances(X, F).mean(),
    "G": lambda X, F: variances(X, F).max(),
}
SIMPLEX = np.array([each for each in product(range(5), repeat=3) if sum(each) == 4]) / 4


def test_the_weights_of_the_square():
    weights = sl.optimal_weights(F := quadratic(grid(2)), efficiency=1 - 1e-12)
    by_zeros = np.array([0.14579089, 0.08016085, 0.09619302])
    assert weights == pytest.approx(by_zeros[(grid(2) == 0).sum(axis=1)], abs=1e-8)
    assert determinant(F, weights) == pytest.approx(0.0114269987, rel=1e-8)


def test_the_bound_of_the_cube():
    weights = sl.optimal_weights(F := quadratic(grid(3)), efficiency=1 - 1e-12)
    assert determinant(F, weights) == pytest.approx(5.783126556e-4, rel=1e-8)


def test_the_weights_of_a_mixture():
    F = np.hstack([SIMPLEX, SIMPLEX[:, [0, 0, 1]] * SIMPLEX[:, [1, 2, 2]]])
    weights = sl.optimal_weights(F, efficiency=1 - 1e-12)
    assert weights == pytest.approx((SIMPLEX % 0.5 == 0).all(axis=1) / 6, abs=1e-8)
    assert determinant(F, weights) == pytest.approx(24.0**-6, rel=1e-8)


@given(st.integers(0, 999), st.integers(1, 4), st.sampled_from([0.5, 0.99, 0.999, 0.99999]))
def test_weights_are_certified_on_every_candidate(seed, inputs, efficiency):
    rng = np.random.default_rng(seed)
    F = quadratic(rng.standard_t(rng.choice([2, 30]), (rng.integers(15, 400), inputs)))
    weights = sl.optimal_weights(F * 10.0 ** rng.integers(-9, 9, F.shape[1]), efficiency)
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    assert F.shape[1] / variances(F * np.sqrt(weights)[:, None], F).max() >= efficiency - 1e-8


@pytest.mark.parametrize(("runs", "best"), [(6, 256), (7, 960), (8, 2304), (9, 5184)])
def test_the_exact_designs_of_the_square(runs, best):
    F = quadratic(grid(2))
    for seed in range(5):
        assert determinant(F[sl.optimal_rows(F, runs, seed=seed)]) == pytest.approx(best)


@pytest.mark.parametrize("criterion", LOSSES)
@pytest.mark.parametrize("seed", range(3))
def test_each_criterion_finds_what_brute_force_finds(criterion, seed):
    F, loss = scattered(13, 2, seed), LOSSES[criterion]
    best = min(loss(F[list(rows)], F) for rows in combinations(range(13), 7))
    assert loss(F[sl.optimal_rows(F, 7, criterion)], F) == pytest.approx(best)


def test_each_criterion_wins_by_its_own_measure():
    F = scattered(400, 4)
    designs = {name: F[sl.optimal_rows(F, 24, name)] for name in LOSSES}
    for name, loss in LOSSES.items():
        assert loss(designs[name], F) == min(loss(X, F) for X in designs.values())


@given(st.integers(0, 999), st.integers(10, 59), st.sampled_from("DAI"))
def test_no_single_swap_improves_a_design(seed, runs, criterion):
    F, loss = scattered(60, 3, seed), LOSSES[criterion]
    rows = sl.optimal_rows(F, runs, criterion, seed)
    assert len({*rows}) == runs
    rng, least = np.random.default_rng(seed), loss(F[rows], F) * (1 - 1e-4)
    for other in np.delete(np.arange(60), rows):
        for place in rng.choice(runs, 3):
            swapped = F[[*np.delete(rows, place), other]]
            assert determinant(swapped) < 1e-9 or loss(swapped, F) > least


def test_the_double_exchange_finds_the_best_two_for_two():
    F, rows = scattered(18, 2), np.arange(8)
    white = F @ np.linalg.inv(np.linalg.qr(F[rows], "r"))
    places, entrants, merit = Survey(white, rows, np.arange(18) >= 8, None).best_pair()
    ratios = {
        (out, into): determinant(white[[*np.delete(rows, out), *into]])
        for out in combinations(rows, 2)
        for into in combinations(range(8, 18), 2)
    }
    assert (tuple(sorted(places)), tuple(sorted(entrants))) == max(ratios, key=ratios.get)
    assert 1 + merit == pytest.approx(max(ratios.values()))


def test_d1_replicates():
    F = quadratic(np.linspace(-1, 1, 11)[:, None])
    assert determinant(F[sl.optimal_rows(F, 6)]) == pytest.approx(19.493376, rel=1e-6)
    with pytest.warns(sl.Notice, match="3 repeats, as intended"):
        assert sl.optimal_rows(F, 6, repeats=True).tolist() == [0, 0, 5, 5, 10, 10]


def test_d2_disallowed_combinations():
    F = quadratic(grid(2)[:-1])
    assert determinant(F[sl.optimal_rows(F, 6)]) == pytest.approx(144)
    F = np.array([[1, a, b, a * b] for a, b in [(-1, -1), (-1, 1), (1, -1)]])
    for repeats in (False, True):
        with pytest.raises(sl.InputError, match="support only 3 of the 4 terms") as refusal:
            sl.optimal_rows(F, 12, repeats=repeats)
        assert "runs" not in str(refusal.value)


def test_d3_a_mixture_with_a_category():
    F = np.vstack([np.hstack([SIMPLEX, z * SIMPLEX]) for z in (-1, 1)])
    assert determinant(F[sl.optimal_rows(F, 6)]) == pytest.approx(64)
    with pytest.warns(sl.Notice, match="column 6 follows from column 0, column 1 and column 2"):
        rows = sl.optimal_rows(np.column_stack([F, np.ones(30)]), 6)
    assert determinant(F[rows]) == pytest.approx(64)


def test_new_runs_complement_the_existing_ones():
    F, made = scattered(14, 2), scattered(4, 2, seed=1)
    best = max(determinant(np.vstack([made, F[[*rows]]])) for rows in combinations(range(14), 3))
    rows = sl.optimal_rows(F, 3, existing=made)
    assert determinant(np.vstack([made, F[rows]])) == pytest.approx(best)
    with pytest.raises(sl.InputError, match=r"1 more run cannot determine 6 terms.*at least 2"):
        sl.optimal_rows(F, 1, existing=made)


def test_bayesian_d_takes_fewer_runs_than_terms():
    F = scattered(14, 2)
    residuals = F[:, 3:] - F[:, :3] @ np.linalg.pinv(F[:, :3]) @ F[:, 3:]
    Z = np.hstack([F[:, :3], residuals / np.ptp(residuals, axis=0)])

    def posterior(rows):
        return np.linalg.det(Z[[*rows]].T @ Z[[*rows]] + np.diag([0, 0, 0, 1, 1, 1]) / 9)

    rows = sl.optimal_rows(F, 4, {"name": "bayesian-D", "primary": 3, "potential": 9})
    assert posterior(rows) == pytest.approx(max(map(posterior, combinations(range(14), 4))))


def test_a_criterion_needs_only_a_loss():
    class E(sl.Criterion):
        name: ClassVar[str] = "E"

        def loss(self, design, candidates):
            return -np.linalg.eigvalsh(design.T @ design)[0]

    F = scattered(13, 2)
    best = min(E().loss(F[list(rows)], F) for rows in combinations(range(13), 7))
    assert E().loss(F[sl.optimal_rows(F, 7, E())], F) == pytest.approx(best)


def test_units_and_origins_do_not_matter():
    x = np.random.default_rng(0).uniform(-1, 1, (40, 2))
    rows = sl.optimal_rows(quadratic(x * [1e-9, 10] + [0, 1e4]), 8)
    assert rows.tolist() == sl.optimal_rows(quadratic(x), 8).tolist()


@pytest.mark.parametrize(
    ("F", "runs", "message"),
    [
        (scattered(20, 2), 5, "5 runs cannot determine 6 terms. Ask for at least 6"),
        (scattered(20, 2), 21, "among 20 distinct candidates"),
        (scattered(20, 2), 6.5, "whole number"),
        (scattered(4, 2), 4, "support only 4 of the 6 terms"),
        ([[1, 2], [3, np.nan]], 2, r"F\[1, 1\] is nan"),
        ([1, 2, 3], 2, "a column for each term"),
        ([["a"]], 1, "only numbers"),
        (np.zeros((5, 2)), 2, "Every term is 0"),
        (np.broadcast_to(1.0, (10**6, 1000)), 2000, "too much memory"),
    ],
)
def test_bad_input(F, runs, message):
    with pytest.raises(sl.InputError, match=message):
        sl.optimal_rows(F, runs)
