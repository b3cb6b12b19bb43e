import io
import json
from pathlib import Path

import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.project.project import Project

STUDY = """
constraints = ["a + b < 1.5"]
[inputs]
a = { low = 0, high = 1 }
b = { low = 0, high = 1 }
soil = { levels = ["clay", "=sand"] }
"""


@pytest.fixture(autouse=True)
def study(surrolab):
    Path("s.toml").write_text(STUDY)


@pytest.mark.parametrize("name", ["d.csv", "d.xlsx"])
@pytest.mark.parametrize("method", ["maxpro", "optimal"])
def test_the_command_writes_what_python_gives(surrolab, name, method):
    out = surrolab(
        "design", "s.toml", "--runs", 15, "--method", method, "--seed", 3, "-o", name
    ).out
    assert ("For a polynomial" if method == "optimal" else "For kriging") in out
    expected = sl.design("s.toml", 15, method, seed=3).table
    pd.testing.assert_frame_equal(sl.read_table(name), expected, check_exact=True)
    assert not expected.equals(sl.design("s.toml", 15, method, seed=4).table)


def test_with_no_file_the_runs_are_printed(surrolab):
    printed = surrolab("design", "s.toml")
    assert pd.read_csv(io.StringIO(printed.out)).shape == (30, 3)
    assert "30 are suggested" in printed.err


def test_a_design_is_augmented_and_evaluated(surrolab):
    def found(*flags):
        return json.loads(surrolab("design", "s.toml", "--json", *flags).out)[0]

    surrolab("design", "s.toml", "--runs", 10, "-o", "first.csv")
    before = found("--evaluate", "first.csv", "--degree", 1)
    after = found("--existing", "first.csv", "--degree", 1, "--runs", 6, "-o", "more.csv")
    assert (before["terms"], before["runs"], len(after["table"])) == (4, 0, 6)
    pd.concat(map(sl.read_table, ["first.csv", "more.csv"])).to_csv("all.csv", index=False)
    again = found("--evaluate", "all.csv", "--degree", 1)
    assert before["efficiency"] + 0.1 < after["efficiency"]
    assert again["median_variance"] == pytest.approx(after["median_variance"], rel=0.05)


def test_a_table_is_chosen_from_and_the_project_keeps_it_all(surrolab):
    sl.write_table(lots := sl.read_space("s.toml").sample(50).assign(price=range(50, 100)), "c.csv")
    flags = "--among c.csv --criterion I --runs 12 --list-terms -o d.csv --save p.surrolab"
    assert "a*soil==sand" in surrolab("design", "s.toml", *flags.split()).out
    assert len(sl.read_table("d.csv").merge(lots)) == 12
    with Project("p.surrolab") as project:
        again = project.task(project.latest("design").id).run(sl.Handle())
    pd.testing.assert_frame_equal(again.runs.frame, sl.read_table("d.csv"))
    assert surrolab("design", "c.csv", "--runs", 5).out.count("\n") == 6


@pytest.mark.parametrize("levels", [["none", "10", "20"], ["EU", "NA"]])
@pytest.mark.parametrize("first", [0, 1, 101])
def test_results_that_come_back_numbered_and_shuffled(surrolab, levels, first):
    sl.write_space(study := {"a": {"low": 0, "high": 1}, "s": {"levels": levels}}, "s.toml")
    surrolab("design", "s.toml", "--runs", 12, "-o", "d.csv")
    runs = sl.design(study, 12).table
    y = runs["a"] + (runs["s"] == levels[0])
    results = pd.DataFrame({"run": range(first, first + 12), "y": y}).sample(frac=1, random_state=0)
    results.to_csv("r.csv", index=False)
    flags = "fit d.csv --results r.csv --study s.toml --model linear --save p.surrolab --json"
    [found] = json.loads(surrolab(*flags.split()).out)
    assert (found["output"], found["runs"], found["q2"]) == ("y", 12, pytest.approx(1))
    assert sl.load_model("p.surrolab").predict(sl.read_table("d.csv")) == pytest.approx(y)

    results.query(f"{first} < run < {first} + 9").to_csv("r.csv", index=False)
    assert first > 1 or "from 0 or from 1" in surrolab(*flags.split(), status=2).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--runs 8 --method optimal", "8 runs cannot determine 9 terms"),
        ("--runs many", "--runs: should be a valid integer"),
        ("--method lhs --criterion A", "--criterion only applies with --method optimal"),
        ("-o nowhere/d.csv", "no folder nowhere"),
        ("--existing d.csv -o d.csv", "would replace a file that is read"),
        ("--evaluate d.csv --runs 3", "use --existing"),
        ("--existing d.csv", "gives soil no level 'rock'"),
    ],
)
def test_bad_input(surrolab, flags, message):
    Path("d.csv").write_text(kept := "a,b,soil\n0.1,0.2,rock\n")
    assert message in surrolab("design", "s.toml", *flags.split(), status=2).err
    assert Path("d.csv").read_text() == kept
