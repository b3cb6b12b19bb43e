"""Simulators that are Python functions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import alive, noted

STUDY = """
[inputs]
a = { low = 0, high = 1 }
n = { law = "integer", low = 1, high = 9 }
soil = { levels = ["clay", "sand"] }
twice = { formula = "2 * a" }
[simulator]
function = "model.py:go"
timeout = 3
"""
MODEL = """
import ctypes, os, subprocess, sys
from neighbour import FACTOR

def note(name, value):
    with open(os.path.join(os.path.dirname(__file__), name), "a") as file: print(value, file=file)

note("loaded", 1)

def go(a, n, soil, twice):
    print("working", input if n else 0)
    os.chdir("..")
    if n >= 8:
        note("pids", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
        ctypes.PyDLL(None).sleep(60) if n == 8 else ctypes.string_at(0)
    return {"y": FACTOR * len(range(n)) + twice, "z": 1 / a}
"""
RUN = ("run", "s.toml", "d.csv", "--workers", 1, "--json")


@pytest.fixture
def files(scratch):
    Path("s.toml").write_text(STUDY)
    Path("model.py").write_text(MODEL)
    Path("neighbour.py").write_text("FACTOR = 10")
    Path("d.csv").write_text("run,soil,a,n\n5,clay,0.5,1\n6,sand,0,2\n7,sand,0.25,3\n")


def test_it_is_loaded_once_and_a_failure_stops_no_other(surrolab, files):
    found = pd.DataFrame(json.loads(surrolab(*RUN).out))
    assert found[["run", "y"]].fillna(0).to_numpy().tolist() == [[5, 11], [6, 0], [7, 30.5]]
    assert found["reason"][1].endswith("by zero (model.py, line 16)")
    assert "working" in Path(found["folder"][2], "surrolab.log").read_text()
    assert len(noted("loaded")) == 1
    surrolab(*RUN)
    assert len(noted("loaded")) == 1
    Path("neighbour.py").write_text("FACTOR = 20")
    assert json.loads(surrolab(*RUN).out)[0]["y"] == 21


def test_compiled_code_may_hang_or_crash(surrolab, files):
    Path("d.csv").write_text("soil,a,n\nclay,0.5,8\nsand,0.5,9\nsand,0.25,3\n")
    found = json.loads(surrolab(*RUN).out)
    assert [each["status"] for each in found] == ["timeout", "failed", "ok"]
    assert "SIGSEGV" in found[1]["reason"]
    assert (len(noted("pids")), alive()) == (2, [])


def test_what_it_returns_may_have_a_range_and_formulas(files):
    Path("s.toml").write_text(STUDY + "[outputs]\nz = { high = 3, unit = 'm' }\nw = 'y * z'")
    with pytest.warns(sl.Notice) as notices:
        found = sl.run("s.toml", "d.csv")
    assert "z is 4, over 3" in str(notices[1].message)
    assert (found["w"].fillna(0).to_list(), found.attrs["units"]) == ([22, 0, 0], {"z": "m"})


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("s.toml", ':go"', '"', '"model.py:simulate"'),
        ("s.toml", "model.py", "other.py", "other.py"),
        ("s.toml", ":go", ":goo", "Did you mean 'go'"),
        ("model.py", "def go(", "def go[", "model.py cannot be loaded: SyntaxError"),
        ("model.py", ", twice)", ")", "unexpected keyword argument 'twice'"),
        ("model.py", '"z": 1 / a', '"z": {}', "{} is not a number"),
        ("model.py", '"z": 1 / a', '"a": 1', "output cannot be named 'a'"),
        ("d.csv", "sand,0,", "sand,,", "lacks an input in row 2"),
    ],
)
def test_bad_input(surrolab, files, file, old, new, message):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert message in surrolab(*RUN, status=2).err


def test_an_interruption_of_a_function_at_hand_carries_its_runs():
    def simulate(x):
        if x == 3:
            raise KeyboardInterrupt
        return -x

    with pytest.raises(KeyboardInterrupt) as stop:
        sl.run(simulate, pd.DataFrame({"x": [1, 2, 3, 4]}))
    assert stop.value.results["y"].to_list() == [-1, -2]


def test_a_function_at_hand():
    returned = {"y": np.array([2]), "is": np.True_, "note": "fine", "c": np.array([4, 5])}
    found = sl.run(lambda x: returned, pd.DataFrame({"x": [1]})).iloc[0]
    assert found.to_dict() == {"x": 1, "y": 2, "is": 1, "c@1": 4, "c@2": 5, "status": "ok"}
    with pytest.warns(sl.Notice, match="no finite y"):
        found = sl.run(lambda x: np.inf if x > 1 else 3 * x, pd.DataFrame({"x": [1, 2]}, [7, 5]))
    assert found.fillna(0).to_dict("list") == {"x": [1, 2], "y": [3, 0], "status": ["ok", "failed"]}
    with pytest.raises(sl.InputError, match="name it in a study file"):
        sl.run(abs, found, workers=2)
