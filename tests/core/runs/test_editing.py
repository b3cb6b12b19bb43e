"""Formulas, exclusions, two files and findings, through the commands and Python."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import INPUTS, OUTPUTS, mixed_runs


@pytest.fixture
def derived(surrolab):
    Path("t.csv").write_text("a,flow rate,p2.76,soil\n1,10,4,clay\n4,20,,Sand\n")

    def derive(formula, status=0):
        printed = surrolab("table", "t.csv", "--derive", f"new = {formula}", status=status)
        return printed.err if status else pd.read_csv(io.StringIO(printed.out))["new"].to_list()

    return derive


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-A^2 + 2 * `flow rate`", [19, 24]),
        ("max(sqrt(a), log10(100)) * cos(pi)", [-2, -2]),
        ("where(soil == 'sand' and 1 < a <= 4, 7, 0)", [0, 7]),
        ("`p2.76` > 3", [1, np.nan]),
        ("not a - 1", [1, 0]),
        ("log(1 - a)", [-np.inf, np.nan]),
        ("9^9^9^9", [np.inf, np.inf]),
    ],
)
def test_formulas(derived, formula, expected):
    assert derived(formula) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a +", "not a formula"),
        ("flow rate", "between backquotes"),
        ("b", "no column 'b'"),
        ("sqr(a)", "Did you mean 'sqrt'"),
        ("min(a)", "takes 2 arguments"),
        ("soil + 1", "is text"),
        ("soil == 'peat'", "no level 'peat'"),
        ("open('t.csv')", "no function 'open'"),
        ("a.real", "not arithmetic"),
        ("[x for x in a]", "not arithmetic"),
        ("-" * 150 + "a", "nested 100 deep"),
        ("(" * 300 + "a" + ")" * 300, "nested 100 deep"),
        ("a" + " + a" * 600, "2,000 characters"),
    ],
)
def test_bad_formulas(derived, formula, message):
    assert message in derived(formula, status=2)


def test_a_derived_output_is_not_read_off_its_source(surrolab):
    mixed_runs().drop(columns="head").to_csv("runs.csv", index=False)
    printed = surrolab("fit", "runs.csv", "--derive", "ly = log(flow)", "--outputs", "ly", "--json")
    assert json.loads(printed.out)[0]["inputs"] == INPUTS
    assert "an output is derived from them: flow" in printed.err


def test_an_excluded_run_may_hold_anything(surrolab):
    runs = mixed_runs().astype({"head": object})
    runs.loc[4, ["head", "soil"]] = "crashed", "lava"
    runs.to_csv("runs.csv", index=False)
    printed = surrolab(
        "fit", "runs.csv", "--outputs", "head,flow", "--exclude", "5", "--exclude", "9", "--json"
    )
    assert [each["runs"] for each in json.loads(printed.out)] == [58, 58]
    assert [line for line in printed.err.splitlines() if "Note" in line] == [
        "Note: 2 runs excluded: rows 5 and 9."
    ]


def test_outputs_from_a_second_file(surrolab):
    runs = mixed_runs().rename_axis("run")
    runs[INPUTS].to_csv("design.csv")
    runs[OUTPUTS].drop(7).sample(frac=1, random_state=0).to_csv("results.csv")
    scores = json.loads(surrolab("fit", "design.csv", "--results", "results.csv", "--json").out)
    assert [(each["output"], each["runs"], each["q2"] > 0.999) for each in scores] == [
        ("head", 59, True),
        ("flow", 59, True),
    ]

    np.savetxt("y.txt", runs["head"])
    assert (
        json.loads(surrolab("fit", "design.csv", "--results", "y.txt", "--json").out)[0]["output"]
        == "y"
    )
    np.savetxt("y.txt", runs["head"][1:])
    assert (
        "60 rows and the outputs 59"
        in surrolab("table", "design.csv", "--results", "y.txt", status=2).err
    )


def test_findings(surrolab):
    runs = mixed_runs(200).assign(
        g=9.81, width=lambda t: 2 * t["depth"], peak=lambda t: np.exp(2 * t["head"] ** 2 / 3)
    )
    runs = pd.concat([runs, runs[:1], runs[1:2].assign(head=0)], ignore_index=True).astype(
        {"flow": object}
    )
    runs.loc[3, "rate"], runs.loc[5, "flow"] = np.nan, "oops"
    found = sl.findings(runs, outputs=[*OUTPUTS, "peak"]).set_index("kind")
    assert found["columns"].to_dict() == {
        "missing": ("rate",),
        "constant": ("g",),
        "text": ("flow",),
        "skewed": ("peak",),
        "duplicate": (),
        "replicate": (),
        "tied": ("depth", "width"),
    }
    assert [
        found["rows"][kind].tolist() for kind in ("missing", "text", "duplicate", "replicate")
    ] == [[3], [5], [200], [201]]
    runs.to_csv("runs.csv", index=False)
    assert (
        surrolab("table", "runs.csv", "--findings", "head,flow,peak").out.splitlines()
        == found["text"].to_list()
    )
    assert sl.findings(mixed_runs(), OUTPUTS).empty


@pytest.mark.parametrize(
    "results",
    [
        "id,y\n103,30\n101,10\n102,20\n",
        ",Run No.,y\n0,102,20\n1,103,30\n2,101,10\n",
        "N,t,y\n50.0001,1,10\n100,2,20\n200,3,30\n",
    ],
)
def test_results_find_their_runs(surrolab, results):
    Path("design.csv").write_text(",Run No.,N,T\n0,101,50,7\n1,102,100,7\n2,103,200,8\n")
    Path("results.csv").write_text(results)
    joined = pd.read_csv(
        io.StringIO(surrolab("table", "design.csv", "--results", "results.csv").out)
    )
    assert joined[["N", "y"]].to_numpy().tolist() == [[50, 10], [100, 20], [200, 30]]
    printed = surrolab("fit", "design.csv", "--results", "results.csv", "--leave-one-out", "--json")
    assert json.loads(printed.out)[0]["inputs"] == ["N", "T"]
