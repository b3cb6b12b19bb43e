"""Whole studies, by clicks."""

import json

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

import surrolab as sl
from surrolab.desktop_app.widgets.roles import INPUT, LEVELS

from support import INPUTS, OUTPUTS, mixed_runs


def test_marthe_by_clicks(user, shared_data, tmp_path):
    table = shared_data / "marthe.csv"
    user.fit(table, sl.read_table(table).columns[20:])
    assert user.model.title.text() == "Models of 10 outputs"
    user.click_mark(user.model.overview.bars, 0.5, 1)
    assert user.model.title.text() == "Model of p104"
    assert float(user.model.overview.table.frame["Q²"][1]) > 0.96

    user.click(user.model.next_button)
    assert "p102K" not in set(user.sensitivity.heat_map.data["output"])  # it predicts poorly
    user.click_mark(user.sensitivity.heat_map, 0, 0)
    assert user.sensitivity.title.text().endswith("for p104")
    assert user.sensitivity.headline.text().startswith("kd1 matters most")

    user.go_to(user.prediction)
    user.drop(table)
    assert user.prediction.title.text() == "300 cases predicted"
    user.will_pick(tmp_path / "m.surrolab")
    user.press("Ctrl+S")
    reopened = sl.load_model(tmp_path / "m.surrolab").predict(sl.read_table(table))
    assert user.prediction.table.frame["p104"].to_numpy() == pytest.approx(reopened["p104"])


def test_the_window_gives_the_same_numbers_as_python(user, table, tmp_path):
    user.fit(table, OUTPUTS, model=None)
    runs, new = mixed_runs(), mixed_runs(7, seed=1)[INPUTS]
    model = sl.Auto().fit(runs[INPUTS], runs[OUTPUTS])
    check = sl.validate(model, runs[INPUTS], runs[OUTPUTS])
    assert user.model.overview.bars.data["Q²"].to_list() == check.q2.to_list()
    user.turn_to(user.model, "Validation")
    assert user.model.headline.text() == check.verdict["head"]
    assert user.model.checks.predictions.data["predicted head"].equals(check.predictions["head"])
    user.turn_to(user.model, "Parameters")
    learned = sl.parameters(model).query("output == 'head'")
    assert user.model.parameters.table.frame["estimate"].to_list() == learned["estimate"].to_list()

    user.go_to(user.sensitivity)
    user.turn_to(user.sensitivity, "One output")
    expected = sl.sensitivity(model).query("output == 'head'")
    assert user.sensitivity.bars.data["total"].to_list() == expected["total"].to_list()

    user.go_to(user.prediction)
    new.to_csv(tmp_path / "new.csv", index=False)
    user.will_pick(tmp_path / "new.csv")
    user.click(user.prediction.panel.button)
    user.wait()
    user.will_pick(tmp_path / "out")
    user.click(user.prediction.next_button)
    user.wait()
    pd.testing.assert_frame_equal(sl.read_table(tmp_path / "out.csv")[OUTPUTS], model.predict(new))


def test_the_example_is_one_click(user):
    user.click(user.window.start_page.example)
    user.wait()
    assert user.model.overview.bars.data["Q²"].min() > 0.95
    assert user.marks == "✓ ✓✓ ✓ "
    user.turn_to(user.model, "Validation")
    assert "observed peak_near (mg/L)" in user.model.checks.predictions.data


def test_a_pasted_table_with_roles_of_ones_own(user):
    runs = mixed_runs().rename_axis("run").assign(soil=lambda t: t["soil"].factorize()[0])
    QApplication.clipboard().setText(runs.to_csv(sep="\t", decimal=","))
    user.press("Ctrl+V")
    user.wait()
    assert not user.importing.panel.button.isEnabled()
    user.tick("head")
    user.tick("flow", INPUT)
    user.tick("soil", LEVELS)
    assert user.importing.headline.text().startswith("1 output (head) to predict from 3 inputs.")
    user.press("Ctrl+R")
    user.wait()
    assert user.model.headline.text().startswith("Excellent")
    assert user.model.checks.isVisible()
    inputs = user.study.result("model").runs.inputs
    assert [(each.name, len(each.levels)) for each in inputs] == [
        ("depth", 0),
        ("rate", 0),
        ("soil", 3),
    ]


def test_a_test_table_and_a_study_file(fitted, tmp_path):
    user = fitted
    mixed_runs(25, seed=2).to_csv(tmp_path / "test.csv", index=False)
    user.will_pick(tmp_path / "test.csv")
    user.click(user.model.test.choose)
    user.wait()
    assert user.model.overview.table.frame["runs"].to_list() == [25, 25]

    user.go_to(user.sensitivity)
    (tmp_path / "study.toml").write_text("[inputs]\ndepth = { low = 20, high = 20 }")
    user.drop(tmp_path / "study.toml")
    user.turn_to(user.sensitivity, "Table")
    assert user.sensitivity.table.frame[["input", "law"]].iloc[-1].to_list() == [
        "depth",
        "fixed at 20",
    ]
    user.click(user.sensitivity.laws.remove)
    user.click(user.sensitivity.panel.button)
    user.wait()
    assert user.sensitivity.headline.text().startswith("depth matters most")


def test_an_unnamed_project_is_there_after_a_restart(fitted, table):
    user, scores = fitted, fitted.model.overview.table.frame
    user.quit()
    table.unlink()
    user.launch()
    recent = user.window.start_page.recent
    user.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    user.wait()
    assert user.model.overview.table.frame.equals(scores)
    assert user.study.status("sensitivity") == "fresh"


def test_the_window_and_the_commands_share_a_project(user, table, surrolab):
    for flags in (
        "--outputs head --inputs depth --name rough",
        "--outputs head,flow --model kriging",
    ):
        surrolab("fit", table, *flags.split(), "--save", "m.surrolab")
    user.drop(table.with_name("m.surrolab"))
    assert user.model.title.text() == "Models of 2 outputs"
    user.go_to(user.sensitivity)
    user.wait()
    indices = pd.DataFrame(json.loads(surrolab("sensitivity", "m.surrolab", "--json").out))
    assert sorted(user.sensitivity.heat_map.data["total"]) == sorted(indices["total"])

    user.choose("rough")
    assert user.model.title.text() == "Model of head"
    assert user.model.headline.text().startswith("Good")
