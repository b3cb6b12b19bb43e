import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrolab as sl

STUDY = """
[inputs]
a = { low = 0, high = 1 }
n = { law = "integer", low = 1, high = 9 }
soil = { levels = ["clay", "sand"] }
twice = { formula = "2 * a" }
[simulator]
function = "model.py:go"
"""
MODEL = """
from neighbour_of_the_model import FACTOR

def go(a, n, soil, twice):
    print("working")
    if n == 9:
        raise KeyboardInterrupt
    return {"y": FACTOR * len(range(n)) + twice, "z": 1 / a}
"""


@pytest.fixture
def files(surrolab, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    Path("s.toml").write_text(STUDY)
    Path("model.py").write_text(MODEL)
    Path("neighbour_of_the_model.py").write_text("FACTOR = 10")
    Path("d.csv").write_text("soil,a,n\nclay,0.5,1\nsand,0,2\nsand,0.25,3\nclay,1,4\n")


def test_a_design_is_run_and_a_failure_stops_no_other(surrolab, files):
    printed = surrolab("run", "s.toml", "d.csv", "-o", "r.csv", "--save", "p.surrolab")
    assert "1 of 4 runs failed (row 2). The first: ZeroDivisionError" in printed.err
    assert not printed.out
    found = sl.read_table("r.csv")
    assert list(found) == ["a", "n", "soil", "twice", "y", "z", "status"]
    assert found["status"].to_list() == ["ok", "failed", "ok", "ok"]
    assert found["y"].to_list() == pytest.approx([11, np.nan, 30.5, 42], nan_ok=True)
    assert "r.csv" in surrolab("project", "p.surrolab").out


def test_an_interruption_keeps_the_runs_that_were_made(surrolab, files):
    Path("d.csv").write_text("soil,a,n\nclay,0.5,1\nsand,0.5,9\nsand,0.25,3\n")
    surrolab("run", "s.toml", "d.csv", "-o", "r.csv", status=1)
    assert sl.read_table("r.csv")["y"].to_list() == [11]
    Path("r.csv").write_text("earlier results")
    assert "r-interrupted.csv" in surrolab("run", "s.toml", "d.csv", "-o", "r.csv", status=1).err
    assert Path("r.csv").read_text() == "earlier results"


def test_each_simulator_has_its_own_neighbours_and_may_wander(surrolab, files):
    Path("other").mkdir()
    shutil.copy("s.toml", "other")
    Path("other/neighbour_of_the_model.py").write_text("FACTOR = 1000")
    Path("other/model.py").write_text(
        MODEL.replace('print("working")', 'import os; os.chdir("..")')
    )
    Path("d.csv").write_text("run,soil,a,n\n7,clay,0.5,1\n")
    for study, y in (("s.toml", 11), ("other/s.toml", 1001)):
        surrolab("run", study, "d.csv", "-o", "r.csv")
        assert sl.read_table("r.csv")[["run", "y"]].to_numpy().tolist() == [[7, y]]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("s.toml", ':go"', '"', 'function = "model.py:simulate"'),
        ("s.toml", "model.py", "other.py", "no file other.py"),
        ("s.toml", ":go", ":goo", "Did you mean 'go'"),
        ("model.py", "def go(", "def go[", "model.py cannot be loaded: SyntaxError"),
        ("model.py", ", twice)", ")", "unexpected keyword argument 'twice'"),
        ("model.py", '"z": 1 / a', '"z": [1]', "must return numbers"),
        ("model.py", '"z": 1 / a', '"a": 1', "output cannot be named 'a'"),
        ("d.csv", "sand,0,", "sand,,", "lacks an input in row 2"),
    ],
)
def test_bad_input(surrolab, files, file, old, new, message):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert message in surrolab("run", "s.toml", "d.csv", status=2).err


def test_an_interruption_in_python_carries_the_runs():
    def simulate(x):
        if x == 3:
            raise KeyboardInterrupt
        return -x

    with pytest.raises(KeyboardInterrupt) as stop:
        sl.run(simulate, pd.DataFrame({"x": [1, 2, 3, 4]}))
    assert stop.value.results["y"].to_list() == [-1, -2]


def test_in_python():
    found = sl.run(
        lambda x: {"y": np.where(x, 2, 3), "is": np.True_, "note": "fine"}, pd.DataFrame({"x": [1]})
    )
    assert found.iloc[0].to_dict() == {"x": 1, "y": 2, "is": 1, "status": "ok"}
    with pytest.warns(sl.Notice, match="no finite y"):
        found = sl.run(lambda x: np.inf if x > 1 else 3 * x, pd.DataFrame({"x": [1, 2]}, [7, 5]))
    assert found.fillna(0).to_dict("list") == {"x": [1, 2], "y": [3, 0], "status": ["ok", "failed"]}
