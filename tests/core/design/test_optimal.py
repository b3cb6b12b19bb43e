"""Optimal designs of studies."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import surrolab as sl

CODED = {"low": -1, "high": 1}
SQUARE = {"a": CODED, "b": CODED}
NOT_BOTH = "not (a == 1 and b == 1)"


def determinant(table, terms):
    X = np.column_stack([np.broadcast_to(table.eval(each), len(table)) for each in terms.split()])
    return np.linalg.det(X.T @ X)


@pytest.mark.parametrize(
    ("runs", "percent"), [(6, 88.4912), (7, 94.5421), (8, 95.7198), (9, 97.3972)]
)
def test_efficiencies_on_the_square(runs, percent):
    plan = sl.design(SQUARE, runs, grid=3, precision=1 - 1e-10)
    assert 100 * plan.efficiency == pytest.approx(percent, abs=1e-4)
    assert plan.measures["bound"] ** 6 == pytest.approx(0.0114269987)
    assert plan.sizes.set_index("runs")["efficiency"][[runs, 9]].to_list() == pytest.approx(
        [percent / 100, 0.973972]
    )


def test_an_imported_design_is_evaluated():
    cube = dict.fromkeys("abc", {"low": 10, "high": 30})  # noqa: RUF024
    table = pd.DataFrame(product([10, 20, 30], repeat=3), columns=["C", "a", "b"]).assign(y=1)
    plan = sl.evaluate_design(cube, table, precision=1 - 1e-10)
    assert plan.table.empty
    assert 100 * plan.efficiency == pytest.approx(93.1832, abs=1e-4)
    assert plan.variances[1.0] == pytest.approx(55 / 108)  # at a corner
    assert plan.measures["g_efficiency"] == pytest.approx(10 / 27 / (55 / 108))
    assert plan.measures["smallest_distance"] == pytest.approx(0.5)

    corners = table[(table != 20).all(axis=1)]
    assert "determine 7 of the 10 terms" in sl.evaluate_design(cube, corners).finding


@pytest.mark.parametrize("key", ["levels", "values"])
def test_d1_replicates(key):
    study = {"a": {key: np.linspace(-1, 1, 11).round(1).tolist()}}
    table = sl.design(study, 6, "optimal").table
    assert table["a"].is_unique
    assert determinant(table, "1 a a*a") == pytest.approx(19.493376, rel=1e-6)
    with pytest.warns(sl.Notice, match="as intended"):
        assert sorted(sl.design(study, 6, repeats=True).table["a"]) == [-1, -1, 0, 0, 1, 1]


def test_d2_disallowed_combinations():
    study = {"inputs": {name: {"levels": [-1, 0, 1]} for name in "ab"}, "constraints": NOT_BOTH}
    table = sl.design(study, 6, "optimal").table
    assert table.eval(NOT_BOTH).all()
    assert determinant(table, "1 a b a*a a*b b*b") == pytest.approx(144)

    study["inputs"] = {name: {"levels": [-1, 1]} for name in "ab"}
    allowed = pd.DataFrame({"a": [-1, -1, 1], "b": [-1, 1, -1]})
    for space, terms, repeats in product([study, allowed], ["interactions", "quadratic"], [0, 1]):
        with pytest.raises(sl.InputError, match=r"only 3 of the 4 terms.*a\*b") as refusal:
            sl.design(space, 12, terms=terms, repeats=repeats)
        assert "runs" not in str(refusal.value)
    assert len(sl.design(study, 3, without="b * a").table) == 3


def test_d3_a_mixture_with_a_category():
    shares = {name: {"low": 0, "high": 1} for name in ("m1", "m2", "m3")}
    study = {"inputs": shares | {"z": {"levels": [-1, 1]}}, "mixtures": [list(shares)]}
    with pytest.warns(sl.Notice, match="m3 follows from constant, m1 and m2"):
        plan = sl.design(study, 6, grid=5, only="m1, m2, m3, m1*z, m2*z, m3*z")
    assert len(plan.candidates) == 30
    assert determinant(plan.table, "m1 m2 m3 m1*z m2*z m3*z") == pytest.approx(64)


MIXED = {
    "inputs": {
        "twice": {"formula": "2 * x"},
        "x": CODED,
        "g": 9.81,
        "soil": {"levels": ["clay", "loam", "sand"]},
        "zone": {"levels": [1, 2, 3]},
    },
    "constraints": "not (soil == 'sand' and zone == 3)",
}


def test_terms_are_named_and_dependent_ones_explained():
    plan = sl.design(MIXED, 20, without=["x*zone", "twice*zone"], candidates=300)
    reasons = plan.terms.set_index("term")["dropped"]
    assert reasons.index[reasons == ""].to_list() == [
        *("constant", "x", "soil=loam", "soil=sand", "zone=2", "zone=3"),
        *("x^2", "x*soil=loam", "x*soil=sand"),
        *("soil=loam*zone=2", "soil=loam*zone=3", "soil=sand*zone=2"),
    ]
    assert reasons["twice"] == "follows from x"
    assert reasons["soil=sand*zone=3"] == "is always 0"
    assert len(plan.candidates) == 300


def test_the_efficiency_is_that_of_any_coding():
    plan = sl.design(MIXED, 25, "optimal", candidates=200)

    def matrix(table):
        cells = pd.get_dummies(table["soil"] + table["zone"].astype(str), dtype=float)
        slopes = [table.eval(f"x * ({each})") for each in ("soil == 'loam'", "soil == 'sand'")]
        slopes += [table.eval(f"x * (zone == {zone})") for zone in (1, 2, 3)]
        return np.column_stack([cells, *slopes, table["x"] ** 2])

    F, X = matrix(plan.candidates), matrix(plan.table)
    weights = np.full(200, 1 / 200)
    for _ in range(3000):
        weights *= np.sum(F @ np.linalg.inv(F.T * weights @ F) * F, axis=1) / 14
    ratio = np.linalg.det(X.T @ X / 25) / np.linalg.det(F.T * weights @ F)
    assert plan.measures["terms"] == 14
    assert plan.efficiency == pytest.approx(ratio ** (1 / 14), abs=1e-3)


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({"degree": 1}, 5),
        ({"degree": 3}, 10 + 2 * 6),
        ({"terms": "interactions"}, 4 + 2 * 3),
        ({"products": 1}, 7),
        ({"terms": "fourier", "harmonics": 2}, 11),
        ({"terms": "constant"}, 1),
    ],
)
def test_any_basis_gives_the_terms_and_a_number_of_runs_is_suggested(options, terms):
    with pytest.warns(sl.Notice, match="are suggested"):
        plan = sl.design(SQUARE | {"c": {"levels": list("pqr")}}, candidates=300, **options)
    assert plan.measures["terms"] == terms
    assert terms + 4 <= len(plan.table) <= max(1.5 * terms + 1, terms + 4)
    assert plan.efficiency > 0.8


def test_a_design_evaluates_as_it_was_found():
    plan = sl.design(MIXED, 20, "optimal")
    assert sl.evaluate_design(MIXED, plan).efficiency == pytest.approx(plan.efficiency, abs=1e-3)


def test_existing_runs_are_complemented_and_not_made_again():
    corners = pd.DataFrame(product([-1, 1], repeat=2), columns=["a", "b"])
    plan = sl.design(SQUARE, 5, grid=3, existing=corners)
    assert (plan.table == 0).any(axis=1).all()
    assert plan.efficiency == pytest.approx(0.973972, abs=1e-3)
    assert plan.sizes["runs"].min() == 6


def test_bayesian_d_determines_the_main_effects():
    plan = sl.design(dict.fromkeys("abcd", CODED), 8, criterion="bayesian-D", candidates=200)
    assert plan.efficiency == 0
    assert np.linalg.matrix_rank(plan.table - plan.table.mean()) == 4


def test_a_table_gives_the_candidates():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.dirichlet([1, 1, 1], 80), columns=list("abc"))
    table.insert(0, "id", [f"lot {at}" for at in range(80)])
    table.loc[4, "a"] = np.nan
    with pytest.warns(sl.Notice, match="for a missing input: row 5"):
        plan = sl.design(table, 9, "optimal")
    assert plan.measures["terms"] == 6
    assert len(plan.table.merge(table)) == 9

    shares = {"a": {"low": 0, "high": 0.5}, "b": {"low": 0, "high": 1}, "c": {"low": 0, "high": 1}}
    with pytest.warns(sl.Notice, match="as they break the study"):
        plan = sl.design(
            {"inputs": shares, "mixtures": [[*shares]]}, 9, "optimal", candidates=table
        )
    assert len(plan.table.query("a <= 0.5").merge(table)) == 9


@pytest.mark.parametrize("digits", [2, 3, 5])
def test_rounded_shares_are_still_a_mixture(digits):
    study = {"inputs": {name: {"low": 0, "high": 1} for name in "abc"}, "mixtures": [list("abc")]}
    exact = sl.design(study, 12, "optimal")
    rounded = sl.evaluate_design(study, exact.table.round(digits))
    assert rounded.efficiency == pytest.approx(exact.efficiency, abs=0.02)
    table = exact.candidates.head(200).round(digits)
    for plan in (sl.design(table, 9, "optimal"), sl.design(study, 9, "optimal", candidates=table)):
        assert (plan.measures["terms"], len(plan.table.merge(table.drop_duplicates()))) == (6, 9)


@pytest.mark.parametrize("runs", [1, 3, 10])
@pytest.mark.parametrize(("degree", "width"), [(3, 0.1), (2, 0.01), (2, 0.001)])
def test_huddled_runs_are_complemented(runs, degree, width):
    made = pd.DataFrame(width * np.random.default_rng(0).random((15, 2)), columns=["a", "b"])
    plan = sl.design(SQUARE, runs, existing=made, degree=degree, candidates=500)
    assert plan.table.abs().to_numpy().max() > 0.9
    assert plan.sizes["efficiency"].iloc[-1] > 0.5


def test_a_log_uniform_input_is_taken_by_its_logarithm():
    study = {"k": {"law": "log-uniform", "low": 1e-8, "high": 1e-2}}
    assert sorted(np.log10(sl.design(study, 3, "optimal").table["k"])) == pytest.approx(
        [-8, -5, -2], abs=0.01
    )


def test_existing_runs_that_cannot_be_used_are_named():
    study = {
        "a": {"low": 0.1, "high": 1},
        "f": {"formula": "log(a)"},
        "s": {"levels": ["NA", "EU"]},
    }
    made = pd.DataFrame({"a": [0, 0.5, 0.7, 0.9], "s": ["EU", None, "US", "EU"]})
    with (
        pytest.warns(sl.Notice, match="no level 'US'"),
        pytest.warns(sl.Notice, match="rows 1 and 3"),
    ):
        plan = sl.design(study, degree=1, without="a^2", existing=made)
    assert plan.measures["existing"] == 2


def test_the_fishery(shared_data, surrolab):
    path = shared_data.parent / "studies" / "fishery.toml"
    flags = "--runs 790 --method optimal --candidates 6854 -o design.csv"
    printed = surrolab("design", path, *flags.split())
    assert "for 413 terms" in printed.out
    assert "young_ll follows from" in printed.err
    x, plan = sl.read_table("design.csv"), sl.design(path, 790, "optimal", candidates=6854)
    pd.testing.assert_frame_equal(x, plan.table, check_exact=True)
    assert len(x.drop_duplicates()) == 790
    for age in ("young", "adult"):
        assert x.filter(like=age).sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-12)
    assert x.filter(like="effort").sum(axis=1).max() <= 5.8
    assert x.query("quota == 'on'")["effort1"].max() <= 1.4
    assert plan.correlations["candidates"].to_list() == pytest.approx([0.6, -0.4, 0.5], abs=0.03)
    assert plan.sizes["efficiency"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (2, {"runs": 5}, "5 runs cannot determine 6 terms"),
        (2, {"runs": 50, "candidates": 40}, "among 40 distinct candidates"),
        (4, {"candidates": 9}, "support only 9 of the 15 terms.*9 candidates are too few"),
        (2, {"without": "x0*y1"}, r"no term 'x0\*y1'. Did you mean 'x0\*x1'"),
        (2, {"criterion": "E"}, "no criterion named 'E'"),
        (2, {"existing": pd.DataFrame({"x0": [1]})}, "In the existing runs: .* no column 'x1'"),
        (2, {"runs": 0}, "give the existing ones"),
        (40, {"candidates": 900_000}, "too much memory.*at most 58,072 candidates"),
        (100, {}, "5,151 terms"),
        (400, {"degree": 6}, "over 50,000 terms"),
    ],
)
def test_bad_input(inputs, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.design({f"x{at}": CODED for at in range(inputs)}, method="optimal", **options)
