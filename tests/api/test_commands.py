import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrolab as sl

from support import CRITERIA, INDICES, INPUTS, KERNELS, OUTPUTS, TRENDS, mixed_runs

FIT = ("fit", "runs.csv", "--outputs", "head,flow")
STUDY = """
[inputs]
depth = { low = 20, high = 21 }
rate = { low = 1e-4, high = 3e-4 }
soil = { levels = ["clay", "sand"] }
"""


@pytest.fixture
def runs(surrolab):
    table = mixed_runs()
    table.to_csv("runs.csv", index=False)
    mixed_runs(8, seed=1)[["soil", "rate", "depth"]].to_csv("new.csv", index=False)
    Path("study.toml").write_text(STUDY)
    return table


def records(printed):
    return pd.DataFrame(json.loads(printed.out, parse_constant=pytest.fail))


def test_the_main_job_gives_the_same_numbers_as_python(surrolab, runs):
    scores = records(surrolab(*FIT, "--save", "m.surrolab", "--json"))
    model = sl.Auto().fit(runs[INPUTS], runs[OUTPUTS])
    assert scores[["output", "model"]].to_numpy().tolist() == [["head", "auto"], ["flow", "auto"]]
    assert scores["details"].to_list() == list(model.descriptions_.values())
    assert scores["q2"].to_list() == sl.validate(model, runs[INPUTS], runs[OUTPUTS]).q2.to_list()

    Path("runs.csv").unlink()  # the project stands alone
    surrolab("predict", "m.surrolab", "new.csv", "-o", "out.csv")
    new, predicted = sl.read_table("new.csv"), sl.read_table("out.csv")
    assert list(predicted)[:6] == ["soil", "rate", "depth", "head", "head_low", "head_high"]
    assert predicted[OUTPUTS].equals(model.predict(new))
    assert predicted["flow_high"].to_list() == model.predict_interval(new)[1]["flow"].to_list()

    indices = records(surrolab("sensitivity", "m.surrolab", "--json"))
    expected = sl.sensitivity(model)
    assert indices[["first", "total"]].equals(expected[["first", "total"]])
    pd.testing.assert_frame_equal(indices, expected, atol=1e-3)  # the bounds rest on other folds


def test_marthe(surrolab, shared_data):
    outputs = "p102K,p104,p106,p2.76,p29K,p31K,p35K,p37K,p38,p4b"
    table = shared_data / "marthe.csv"
    printed = surrolab(
        "fit", table, "--outputs", outputs, "--model", "kriging", "--save", "m.surrolab", "--json"
    )
    assert records(printed).set_index("output")["q2"]["p104"] > 0.96

    predicted = pd.read_csv(io.StringIO(surrolab("predict", "m.surrolab", table).out))
    assert np.corrcoef(predicted["p104"], predicted["p104_given"])[0, 1] > 0.99

    indices = records(surrolab("sensitivity", "m.surrolab", "--json")).query("output == 'p104'")
    assert indices["input"].iloc[0] == "kd1"
    assert indices["shapley"].sum() == pytest.approx(1)
    groups = surrolab("sensitivity", "m.surrolab", "--method", "sobol", "--samples", 64, "--json")
    assert {e for e in records(groups)["input"] if "+" in e} == {"d1+dt1", "d2+dt2", "d3+dt3"}


def test_readable_results_go_to_stdout_and_notices_to_stderr(surrolab, runs):
    runs.loc[4, "head"] = np.nan
    runs.assign(flat=2.0).rename_axis("run").to_csv("runs.csv")
    printed = surrolab("fit", "runs.csv", "--outputs", " HEAD , flow,flat", "--save", "m.surrolab")
    assert "From 3 inputs: depth, rate and soil." in printed.out
    assert ["flat", "undefined"] in [line.split()[:2] for line in printed.out.splitlines()]
    for notice in ("label the runs: run.", "head: 1 of 60 runs left out", "flat: does not vary"):
        assert notice in printed.err
        assert notice not in printed.out
    assert "head: depth matters most" in surrolab("sensitivity", "m.surrolab").out


def test_flags_reach_the_options_of_plugins(surrolab, runs):
    flags = (
        "--kernel power-exponential --power 1.5 --trend linear --leave-one-out --parameters --json"
    )
    scores = records(surrolab(*FIT, *flags.split()))
    model = sl.Kriging({"name": "power-exponential", "power": 1.5}, "linear")
    assert (
        scores["q2"].to_list()
        == sl.validate(model, runs[INPUTS], runs[OUTPUTS], "loo").q2.to_list()
    )
    learned = sl.parameters(model.fit(runs[INPUTS], runs["head"]))
    assert [each["estimate"] for each in scores["parameters"][0]] == learned["estimate"].to_list()


def test_known_variances_codes_for_levels_and_a_test_table(surrolab, runs):
    coded = runs.drop(columns="flow").assign(
        soil=runs["soil"].map(len) + (runs["soil"] == "clay"), v=1e-4
    )
    coded[:45].to_csv("runs.csv", index=False)
    coded[45:].to_csv("test.csv", index=False)
    flags = "--outputs head --variances v --categorical soil --test test.csv --json"
    [score] = records(surrolab("fit", "runs.csv", *flags.split())).to_dict("records")
    x = coded[INPUTS].astype({"soil": "category"})
    model = sl.Auto().fit(x[:45], coded["head"][:45], noise_variance=1e-4)
    assert (score["inputs"], score["runs"]) == (INPUTS, 15)
    assert score["q2"] == pytest.approx(model.score(x[45:], coded["head"][45:]))


def test_a_study_gives_the_inputs_and_their_laws(surrolab, runs):
    surrolab(
        "fit", "runs.csv", "--outputs", "head", "--study", "study.toml", "--save", "m.surrolab"
    )
    indices = records(surrolab("sensitivity", "m.surrolab", "--json"))
    assert indices[["input", "law"]].iloc[0].to_list() == ["soil", "uniform over clay and sand"]
    assert set(indices["input"]) == set(INPUTS)

    Path("wide.toml").write_text(STUDY.replace("21", "90"))
    printed = surrolab("sensitivity", "m.surrolab", "--study", "wide.toml", "--json")
    assert records(printed)["input"][0] == "depth"
    assert "beyond the usable runs in depth" in printed.err


def test_saving_again_adds_a_model(surrolab, runs):
    surrolab(*FIT, "--save", "m.surrolab", "--name", "both")
    surrolab("fit", "runs.csv", "--outputs", "flow", "--inputs", "rate", "--save", "m.surrolab")
    assert "head" not in records(surrolab("predict", "m.surrolab", "new.csv", "--json"))
    assert "head" in records(
        surrolab("predict", "m.surrolab", "new.csv", "--json", "--name", "both")
    )


def test_predictions_flag_cases_and_add_paths(surrolab, runs):
    surrolab(*FIT, "--save", "m.surrolab")
    Path("new.csv").write_text(
        "note,depth,rate,soil\n=1+1,30,2e-4,clay\nb,99,9,clay\nc,,2e-4,sand\n"
    )
    printed = surrolab("predict", "m.surrolab", "new.csv", "--paths", 2)
    predicted = pd.read_csv(io.StringIO(printed.out))
    assert predicted["outside"].fillna("").to_list() == ["", "depth, rate", ""]
    assert predicted["head_path2"].isna().to_list() == [False, False, True]
    assert predicted["note"][0] == "'=1+1"
    assert "'depth' in row 3" in printed.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit runs.csv --outputs haed", "no column 'haed'. Did you mean 'head'?"),
        ("fit runs.csv", "Name the outputs, among the columns depth"),
        ("fit runs.csv --outputs head --inputs head,depth", "both an input and an output"),
        ("fit runs.csv --outputs soil", "Column 'soil', row 1"),
        ("fit runs.csv --outputs head --folds 1", "--folds: should be greater"),
        ("fit runs.csv --outputs head --kernel cubic", "no kernel named 'cubic'"),
        ("fit runs.csv --outputs head --power 1", "only applies with --kernel power-exponential"),
        ("fit runs.csv --outputs head --test new.csv", "In the test table: There is no column"),
        ("fit runs.csv --outputs head --save runs.csv", "must end in .surrolab"),
        ("fit runs.csv --outputs head --save nowhere/m.surrolab", "no folder nowhere"),
        ("fit absent.csv --outputs head", "Cannot read absent.csv"),
        ("fit empty.csv --outputs head", "empty.csv: The file is empty"),
        ("fit text.csv --outputs y", "Column 'x', row 3: 'oops' is not a number"),
        ("predict absent.surrolab new.csv", "no project absent.surrolab"),
        ("predict runs.csv new.csv", "not a surrolab project"),
        ("predict m.surrolab text.csv", "lacks a column for 'depth', 'rate' and 'soil'"),
        ("predict m.surrolab new.csv --name best", "no model 'best'"),
        ("predict m.surrolab new.csv -o m.surrolab", "cannot end in .surrolab"),
        ("sensitivity m.surrolab --method sobel", "Did you mean 'sobol'?"),
        ("fitt runs.csv", "neither a file nor a command"),
    ],
)
def test_bad_input_gets_one_message_and_harms_nothing(surrolab, runs, command, message):
    surrolab(*FIT, "--save", "m.surrolab", "--leave-one-out")
    Path("empty.csv").touch()
    Path("text.csv").write_text("x,y\n1,1\n2,4\noops,9\n4,16\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    printed = surrolab(*command.split(), status=2)
    assert message in printed.err.splitlines()[-1]
    assert not printed.out
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_plugins(surrolab):
    listed = records(surrolab("plugins", "--json"))
    assert listed["name"].to_list() == [*KERNELS, *TRENDS, *CRITERIA, *INDICES]
    assert listed["kind"].value_counts().to_dict() == {
        "kernel": 7,
        "basis": 6,
        "criterion": 5,
        "index": 8,
    }
    assert set(listed["provider"]) == {"surrolab"}


def test_without_a_display_the_example_is_printed(surrolab, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    printed = surrolab("example").out
    assert printed.startswith("There is no display")
    assert "peak_near: dispersivity matters most" in printed
    assert "no display" in surrolab(status=2).err


@pytest.mark.parametrize(
    "command", ["", "fit", "predict", "sensitivity", "table", "plugins", "example"]
)
def test_help(surrolab, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        surrolab(*command.split(), "--help")
    assert capsys.readouterr().out.startswith(f"usage: surrolab {command}")


def test_a_real_process_reports_bad_input_without_a_traceback(tmp_path):
    command = [sys.executable, "-m", "surrolab", "fit", "absent.csv", "--outputs", "y"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_flag_of_kriging_chooses_kriging(surrolab, runs):
    fit = ("fit", "runs.csv", "--outputs", "head")
    [score] = records(surrolab(*fit, "--kernel", "gaussian", "--json")).to_dict("records")
    assert score["model"] == "kriging"
    assert "gaussian kernel" in score["details"]
    refusal = surrolab(*fit, "--model", "auto", "--kernel", "gaussian", status=2).err
    assert "--kernel only applies with --model kriging." in refusal


def test_compare_gives_the_same_numbers_as_python(surrolab, runs):
    flags = "--outputs head,flow --models linear,kriging --folds 3 --seed 4"
    scores = records(surrolab("compare", "runs.csv", *flags.split(), "--json"))
    models = ["linear", "kriging"]
    expected = sl.compare(runs[INPUTS], runs[OUTPUTS], models, folds=3, seed=4)
    pd.testing.assert_frame_equal(scores[expected.scores.columns], expected.scores)
    assert [each["runs"] for each in scores["learning"][1]] == [10, 20, 40]

    printed = surrolab("compare", "runs.csv", *flags.split(), "--trend", "linear").out
    assert printed.splitlines()[2].endswith("  kriging (trend linear, seed 4)")
    assert (
        "no model named 'forest'"
        in surrolab("compare", "runs.csv", "--outputs", "head", "--models", "forest", status=2).err
    )


def test_suspicious_runs_are_listed_and_down_weighted_on_request(surrolab, runs):
    runs.loc[11, "head"] += 25
    runs.drop(columns="flow").to_csv("runs.csv", index=False)
    fit = ("fit", "runs.csv", "--outputs", "head", "--model", "kriging")
    printed = surrolab(*fit)
    assert "--robust down-weights them" in printed.out
    assert printed.out.splitlines()[-1].split()[:2] == ["head", "12"]
    printed = surrolab(*fit, "--robust", "--json")
    assert "1 suspicious run down-weighted (row 12)" in printed.err
    [score] = records(printed).to_dict("records")
    assert (score["runs"], [each["row"] for each in score["suspects"]]) == (60, [12])


def test_questions_to_a_model_give_the_same_answers_as_python(surrolab, runs):
    surrolab(*FIT, "--model", "kriging", "--save", "m.surrolab")
    model = sl.Kriging().fit(runs[INPUTS], runs[OUTPUTS])
    question = ("propagate", "m.surrolab", "--limits", "head > 2, flow > 99")
    expected = sl.propagate(model, limits="head > 2, flow > 99")["high"].to_list()
    assert records(surrolab(*question, "--json"))["high"].to_list() == pytest.approx(
        expected, rel=1e-3
    )
    assert "beyond what the runs can support" in surrolab(*question).out
    best = records(surrolab("optimise", "m.surrolab", "--goal", "max head", "--json")).iloc[0]
    assert best["depth"] == pytest.approx(5 * np.pi, abs=0.1)
    assert best["soil"] == "sand"
    assert "Give a goal" in surrolab("optimise", "m.surrolab", status=2).err


def test_screening_a_table_needs_no_model(surrolab, runs):
    printed = surrolab("sensitivity", "runs.csv", "--outputs", "head,flow", "--method", "hsic")
    assert "depth matters most" in printed.out
    assert "rate matters most" in printed.out
