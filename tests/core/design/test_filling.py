"""Space-filling designs, and what every design obeys."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist

import surrolab as sl

UNIT = {"low": 0, "high": 1}
HYPERCUBES = ["lhs", "maximin", "maxpro"]
SAMPLES = [*HYPERCUBES, "sobol", "random"]


def cube(inputs):
    return {f"x{at}": UNIT for at in range(inputs)}


def projections(x):
    i, j = np.triu_indices(len(x), 1)
    return np.mean(np.prod(x[i] - x[j], axis=1) ** -2.0) ** (1 / x.shape[1])


def is_latin(x):
    return not np.any(np.sort(np.floor(np.asarray(x) * len(x)), axis=0).T - np.arange(len(x)))


CROWDING = {
    "lhs": stats.qmc.discrepancy,
    "maximin": lambda x: 1 / pdist(x).min(),
    "maxpro": projections,
}


@pytest.mark.parametrize(("runs", "inputs"), [(30, 3), (60, 8), (200, 5)])
def test_each_hypercube_wins_by_its_own_measure(runs, inputs):
    plans = {method: sl.design(cube(inputs), runs, method) for method in HYPERCUBES}
    designs = {method: plan.table.to_numpy() for method, plan in plans.items()}
    plain = [stats.qmc.LatinHypercube(inputs, rng=seed).random(runs) for seed in range(100)]
    for method, crowding in CROWDING.items():
        assert is_latin(x := designs[method])
        assert crowding(x) == min(map(crowding, designs.values()))
        assert crowding(x) < 0.85 * min(map(crowding, plain))
        assert plans[method].measures["discrepancy"] == pytest.approx(stats.qmc.discrepancy(x))
        assert plans[method].measures["smallest_distance"] == pytest.approx(pdist(x).min())


@pytest.mark.parametrize("method", HYPERCUBES)
def test_a_hypercube_follows_the_laws(method):
    study = {
        "k": {"law": "log-uniform", "low": 1e-6, "high": 1},
        "n": {"law": "normal", "mean": 3, "sd": 2},
        "wells": {"law": "integer", "low": 1, "high": 4},
        "soil": {"levels": ["clay", "sand"], "probabilities": [0.25, 0.75]},
    }
    x = sl.design(study, 16, method).table
    more = pd.concat([x, sl.design(study, 32, method, existing=x).table])
    for table in (x, more):
        assert is_latin(
            np.column_stack([1 + np.log10(table["k"]) / 6, stats.norm(3, 2).cdf(table["n"])])
        )
        assert table["wells"].value_counts(normalize=True).to_list() == [0.25] * 4
        assert (table["soil"] == "clay").mean() == 0.25


def test_an_extension_goes_where_no_run_is():
    made = sl.design({"x0": {"low": 0, "high": 0.5}, "x1": UNIT}, 20, "maximin").table
    new = sl.design(cube(2), 20, "maximin", existing=made).table
    assert new["x0"].min() > 0.5
    assert pdist(pd.concat([made, new])).min() > 0.1


def test_a_sobol_sequence_goes_on():
    first = sl.design(cube(3), 5, "sobol", seed=4)
    both = pd.concat([first.table, sl.design(cube(3), 27, "sobol", seed=4, existing=first).table])
    assert both.to_numpy() == pytest.approx(stats.qmc.Sobol(3, rng=4).random(32))


@pytest.mark.parametrize(
    "rules",
    [
        {"constraints": "x0 + x1 + x2 < 1"},
        {"mixtures": [["x0", "x1", "x2"]]},
        {"correlations": [["x0", "x1", 0.7], ["x1", "x2", 0.4]]},
    ],
)
def test_runs_are_spread_under_rules_too(rules):
    study = {"inputs": cube(3), **rules}
    plain = [sl.design(study, 40, "random", seed=seed, candidates=1).table for seed in range(9)]
    found = pdist(sl.design(study, 40, "maximin").table).min()
    assert found > 2.5 * np.median([pdist(each).min() for each in plain])


STUDY = {
    "inputs": {
        "root": {"formula": "sqrt(x)"},
        "x": {"law": "normal", "mean": 0.3, "sd": 0.3, "high": 1},
        "a": {"low": 0.1, "high": 0.6},
        "b": UNIT,
        "c": {"low": 0.2, "high": 0.9},
        "n": {"law": "integer", "low": 1, "high": 9},
        "kind": {"levels": ["p", "q"]},
        "g": 9.81,
    },
    "mixtures": [["a", "b", "c"]],
    "constraints": ["root + a <= 1.2", "kind != 'q' or n > 3"],
    "correlations": [["x", "b", 0.3]],
}


@settings(max_examples=6)
@pytest.mark.parametrize("method", [*SAMPLES, "factorial", "optimal"])
@given(runs=st.integers(1, 90), seed=st.integers(0, 99))
def test_any_design_and_its_extension_obey_the_study(method, runs, seed):
    options = {"degree": 1} if method == "optimal" else {}
    runs += {"optimal": 7, "factorial": 60}.get(method, 0)

    def design(existing):
        plan = sl.design(
            STUDY, runs, method, candidates=200, existing=existing, seed=seed, **options
        )
        return plan.table

    first = design(None)
    assert first.equals(design(None))
    runs *= 3 if method == "factorial" else 1
    x = pd.concat([first, design(first)])
    assert list(x) == list(STUDY["inputs"])
    assert method == "factorial" or len(x) == 2 * runs
    assert not x.duplicated().any()
    assert x.eval("a + b + c").to_numpy() == pytest.approx(1, abs=1e-12)
    assert x["root"].to_numpy() == pytest.approx(np.sqrt(x["x"]))
    rules = "0.1 <= a <= 0.6 and 0 <= b and 0.2 <= c and x <= 1 and g == 9.81 and 1 <= n <= 9"
    assert x.eval(" and ".join(f"({each})" for each in [rules, *STUDY["constraints"]])).all()
    if method in SAMPLES and runs > 40:
        assert stats.spearmanr(first["x"], first["b"])[0] == pytest.approx(0.3, abs=0.05)


def test_a_factorial_takes_the_finest_grid_that_fits():
    study = {"a": {"low": 0, "high": 0.6}, "k": {"law": "log-uniform", "low": 1, "high": 1000}}
    with pytest.warns(sl.Notice, match="32 runs, not 45"):
        x = sl.design(study | {"s": {"levels": ["u", "v"]}}, 45, "factorial").table
    assert x["a"].unique().tolist() == [0, 0.2, 0.4, 0.6]
    assert x["k"].unique().tolist() == [1, 10, 100, 1000]
    assert len(sl.design(study, method="factorial", grid=2).table) == 4


def test_a_factorial_of_a_mixture_has_its_vertices():
    inputs = {"a": {"low": 0.2, "high": 0.6}, "b": {"low": 0.1, "high": 0.6}}
    inputs["c"] = {"low": 0.1, "high": 0.5}
    x = sl.design({"inputs": inputs, "mixtures": [[*inputs]]}, method="factorial", grid=2).table
    vertices = [[2, 3, 5], [2, 6, 2], [3, 6, 1], [4, 1, 5], [6, 1, 3], [6, 3, 1]]
    assert 10 * x.to_numpy() == pytest.approx(np.array(vertices))


@pytest.mark.parametrize("method", SAMPLES)
def test_no_point_is_run_twice(method):
    study = {"a": {"levels": list("pqr")}, "n": {"law": "integer", "low": 1, "high": 4}}
    first = sl.design(study, 7, method).table
    both = pd.concat([first, sl.design(study, method=method, existing=first).table])
    assert len(both) == len(both.drop_duplicates()) == 12
    with pytest.raises(sl.InputError, match="Only 12 distinct points"):
        sl.design(study, 13, method)


@pytest.mark.parametrize("method", HYPERCUBES)
def test_runs_are_spread_among_a_tables_rows(method):
    table = pd.DataFrame(np.random.default_rng(0).random((500, 2)), columns=["a", "b"])
    x = sl.design(table, 16, method).table
    assert len(x.merge(table).drop_duplicates()) == 16
    assert pdist(x).min() > (0.22 if method == "maximin" else 0.1)


@pytest.mark.parametrize("method", [*HYPERCUBES, "optimal"])
def test_a_rare_level_gets_a_run(method):
    study = {"a": UNIT, "s": {"levels": list("xyz"), "probabilities": [0.98, 0.0199, 0.0001]}}
    assert set(sl.design(study, 20, method).table["s"]) == set("xyz")
    with pytest.warns(sl.Notice, match="No run has s=y and s=z"):
        sl.design(study, 20, "sobol")


def test_a_correlation_that_is_missed_is_told():
    inputs = {name: {"law": "integer", "low": 1, "high": 8} for name in "ab"}
    with pytest.warns(sl.Notice, match="correlations are off"):
        sl.design({"inputs": inputs, "correlations": [["a", "b", 0.8]]}, 50)


@pytest.mark.parametrize(("method", "runs"), [("optimal", 5), ("lhs", 30_000)])
def test_a_narrow_input_can_be_extended(method, runs):
    study = {"T": {"low": 290, "high": 310}}
    assert len(sl.design(study, runs, method, existing=sl.design(study, 6)).table) == runs


def test_a_factorial_says_what_the_next_grid_takes():
    corners = sl.design(cube(2), 4, "factorial")
    with pytest.raises(sl.InputError, match="3 steps takes 5 runs, not 3"):
        sl.design(cube(2), 3, "factorial", existing=corners)
    assert (
        len(sl.design({"inputs": cube(8), "mixtures": [[*cube(8)]]}, 4000, "factorial").table)
        == 3432
    )


def test_a_number_of_runs_is_suggested():
    assert len(sl.design(cube(5)).table) == 50
    assert len(sl.design(cube(5), method="sobol").table) == 64


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ({"a": 1}, {}, "No input varies"),
        (cube(2), {"method": "maxmin"}, "Did you mean 'maximin'"),
        (cube(2), {"method": "lhs", "degree": 2}, "degree: only applies with method='optimal'"),
        (cube(2), {"runs": -1}, "runs: should be greater than or equal to 0"),
        (cube(9), {"method": "factorial", "runs": 100}, "takes 512 runs"),
        (cube(90), {"method": "factorial"}, r"8.7e\+42 points"),
        (pd.DataFrame({"a": [0.1, 0.5]}), {"method": "sobol"}, "takes no candidates"),
        (cube(1), {"candidates": pd.DataFrame({"x0": [2, 3]})}, "None of the candidates"),
    ],
)
def test_bad_input(study, options, message):
    with pytest.raises(sl.InputError, match=message):
        sl.design(study, **options)
