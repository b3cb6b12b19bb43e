"""From no runs to a model, by clicks."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

import surrolab as sl
from surrolab.core.inputs.study_file import as_space

STUDY = {
    "inputs": {
        "depth": {"low": 10, "high": 50, "unit": "m"},
        "rate": {"law": "normal", "mean": 2, "sd": 0.5},
        "soil": {"levels": ["clay", "sand"]},
    },
    "constraints": ["depth * rate < 100"],
}


def select(user, grid, row, column):
    grid.scrollTo(index := grid.model().index(row, column))
    user.qtbot.mouseClick(
        grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(index).center()
    )
    grid.setFocus()


def type_in(user, grid, row, column, text):
    select(user, grid, row, column)
    if column in grid.choices:
        box = QApplication.activePopupWidget().parent()
        user.qtbot.keyClicks(box.view(), text)
        user.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        user.wait()
    else:
        user.qtbot.keyClick(grid, Qt.Key.Key_F2)
        user.enter(grid.viewport().findChild(QLineEdit), text)


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.press("Ctrl+V")
    user.wait()


def design(user, **options):
    user.go_to(user.design)
    for name, value in options.items():
        user.type(user.design, name, str(value))
    user.click(user.design.panel.button)
    user.wait()
    return user.study.result("design")


@pytest.fixture
def planner(user, tmp_path):
    sl.write_space(STUDY, tmp_path / "wells.toml")
    user.drop(tmp_path / "wells.toml")
    user.wait()
    return user


def test_the_inputs_are_typed_and_exported(user, tmp_path):
    user.click(user.window.start_page.plan)
    user.wait(lambda: user.window.workbench)
    page = user.inputs
    for column, text in {0: "depth", 2: "10", 3: "50", 5: "m"}.items():
        type_in(user, page.inputs, 0, column, text)
    select(user, page.inputs, 1, 0)
    paste(user, "rate\tNormal\t\t\tmean=2, sd=0,5\r\nsoil\r\n")
    type_in(user, page.inputs, 2, 1, "lev")
    type_in(user, page.inputs, 2, 4, "clay, sand")
    type_in(user, page.rules, 0, 1, "depth * rate < 100")
    assert (page.title.text(), user.marks[0]) == ("3 inputs, tied by 1 rule", "✓")

    select(user, page.inputs, 0, 0)
    user.pause()
    shares = page.plot.data["share"]
    assert shares.iloc[-1] < 0.7 * shares[0]  # the constraint thins out the deep ones
    user.will_pick(tmp_path / "study.toml")
    user.click(page.export)
    user.wait()
    assert sl.read_space(tmp_path / "study.toml").sample(9).equals(as_space(STUDY).sample(9))


def test_rows_are_typed_with_tab_and_enter_and_pasted_as_a_list(user):
    user.press("Ctrl+N")
    user.wait(lambda: user.window.workbench)
    user.wait()
    for keys in ["v", "\t", "\t", "1", "\t", "2", "\t", "m", "\t", "w", "\r", "z", "\r"]:
        key = {"\t": Qt.Key.Key_Tab, "\r": Qt.Key.Key_Return}.get(keys, keys)
        user.qtbot.keyClick(QApplication.focusWidget(), key)
        user.pause()
    paste(user, "Variable\tUnit\tMin\tMax\nw\tK\t3\t4\n")
    paste(user, "z\t5\t6\n")
    assert [" ".join(each).split() for each in user.inputs.inputs.rows] == [
        ["v", "uniform", "1", "2", "m"],
        ["w", "uniform", "3", "4", "K"],
        ["z", "uniform", "5", "6"],
    ]


def test_results_come_in_batches_and_are_never_lost(planner):
    user, page = planner, planner.design
    runs = design(user, runs=12).runs.frame.assign(y=np.arange(12.0) ** 2)
    for batch, made in ((runs[:7], 7), (runs[5:].round(4), 12)):
        paste(user, batch.to_csv(sep="\t", index=False))
        user.go_to(page)
        assert f"{made} of the runs have been made" in page.headline.text()
    assert user.study.result("table").frame["y"].to_list() == runs["y"].to_list()
    paste(user, "z\n" + "".join("\n" if at == 4 else f"{at}.5\n" for at in range(12)))
    assert user.study.result("table").frame[["y", "z"]].count().to_list() == [12, 11]
    assert user.study.options("model").outputs == ("y", "z")

    user.go_to(page)
    user.click(page.next_button)
    user.wait()
    assert page.title.text() == "A MaxPro design of 12 runs, added to 12"
    user.choose(user.study.name("model"), "Del")
    user.go_to(page)
    user.click(page.existing.remove)
    assert sum(step.kind == "table" for step in user.study.project.steps.values()) == 3


def test_a_fault_is_marked_kept_and_undone(planner):
    user, page = planner, planner.inputs
    type_in(user, page.inputs, 0, 3, "fifty")
    assert "depth: high: 'fifty' is not a number" in page.headline.text()
    assert [bool(page.inputs.look(0, column).problem) for column in (2, 3)] == [False, True]
    assert design(user) is None
    assert ("fifty" in user.error, page.isVisible()) == (True, True)

    user.press("Ctrl+Z")
    type_in(user, page.rules, 1, 1, "depth > 60")
    assert "'depth > 60' never holds" in page.headline.text()
    path = user.study.project.path
    user.press("Ctrl+W")
    user.drop(path)
    assert user.inputs.rules.rows[1].text == "depth > 60"
    select(user, user.inputs.rules, 1, 1)
    user.pause()
    user.click(user.inputs.remove)
    user.wait()
    assert len(design(user, runs=5).runs.frame) == 5


def test_a_design_gets_its_results_and_is_extended(planner, tmp_path):
    user = planner
    assert not user.stages.item(4).flags()
    user.click(user.inputs.panel.button)
    runs = design(user, runs=20).runs.frame
    assert runs.equals(sl.design(STUDY, 20).table)
    assert user.design.pairs.data["point"].value_counts()["run"] == 20
    user.will_pick(tmp_path / "design.xlsx")
    user.click(user.design.export)
    user.wait()
    assert sl.read_table(tmp_path / "design.xlsx").equals(runs)

    paste(user, "head\n1\n2\n3\n")
    assert "20 rows and the outputs 3" in user.error
    paste(user, "head\n" + "\n".join(map(str, runs.eval("depth + rate"))))
    assert user.runs.title.text() == "20 runs in pasted table"
    user.click(user.runs.panel.button)
    user.wait()
    assert user.study.result("sensitivity").frame["input"][0] == "depth"

    user.go_to(user.design)
    user.design.existing.menu.actions()[0].trigger()
    more = design(user, runs=6).runs.frame
    shuffled = more.assign(head=more.eval("depth + rate")).iloc[::-1].round(3)
    shuffled.to_csv(tmp_path / "more.csv", index=False)
    user.will_pick(tmp_path / "more.csv")
    user.click(user.design.next_button)
    user.wait()
    table = user.study.result("table").frame
    assert len(table) == 26
    assert table["head"].to_numpy() == pytest.approx(table.eval("depth + rate"), abs=0.002)

    user.press("Ctrl+Z")
    assert len(user.study.result("table").frame) == 20


def test_an_optimal_design_by_its_terms_and_its_size(planner):
    user, page = planner, planner.design
    user.go_to(page)
    user.click(page.advice.viewport(), page.advice.visualItemRect(page.advice.item(3)).center())
    user.turn_to(page, "Terms")
    [item] = page.terms.findItems("depth^2", Qt.MatchFlag.MatchExactly)
    user.click(page.terms.viewport(), page.terms.visualItemRect(item).topLeft() + QPoint(10, 10))
    assert "8 terms" in page.headline.text()

    plan = design(user)
    expected = sl.design(STUDY, without="depth^2")
    assert plan.runs.frame.equals(expected.table)
    assert f"{expected.efficiency:.1%} for 8 terms" in page.headline.text()
    assert page.efficiency.climb.data.iloc[-1, 1] == pytest.approx(100 * expected.efficiency)
    assert page.efficiency.variance.data.iloc[:, 1].to_list() == expected.variances.to_list()
    user.click_mark(page.efficiency.sizes, *page.efficiency.sizes.data.iloc[-1])
    assert (user.field(page, "runs").text(), user.marks[1]) == ("24", "↻")


def test_the_runs_of_a_project_give_the_inputs_and_are_evaluated(fitted):
    user, runs = fitted, fitted.study.result("table").frame
    user.go_to(user.inputs)
    user.click(user.inputs.from_runs)
    user.wait()
    assert user.study.result("inputs").inputs["depth"].bounds == (min(runs.depth), max(runs.depth))
    type_in(user, user.inputs.inputs, 0, 1, "val")
    assert sorted(user.study.result("inputs").inputs["depth"].values) == sorted(runs["depth"])
    user.go_to(user.design)
    user.design.existing.menu.actions()[0].trigger()
    assert design(user, runs=0, method="optimal").appraisal.determined == 12
    assert user.design.title.text() == "The worth of 60 existing runs"
    assert user.marks == "✓✓✓✓ ✓ "


def test_a_table_of_candidates_is_enough(user, tmp_path):
    lots = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 40), columns=list("abc"))
    lots.to_csv(tmp_path / "lots.csv", index=False)
    user.press("Ctrl+N")
    user.wait(lambda: user.window.workbench)
    user.go_to(user.design)
    user.will_pick(tmp_path / "lots.csv")
    user.click(user.design.among.choose)
    user.wait()
    assert design(user, method="optimal").runs.frame.equals(sl.design(lots, None, "optimal").table)
    assert not user.study.has_runs


def test_the_fishery_by_clicks(user, shared_data):
    user.drop(shared_data.parent / "studies" / "fishery.toml")
    user.go_to(page := user.design)
    for name, text in {"runs": "790", "method": "optimal", "candidates": "6854"}.items():
        user.type(page, name, text)
    user.click(page.panel.button)
    user.wait(lambda: "D-efficiency so far" in page.headline.text())
    assert page.efficiency.climb.isVisible()
    user.wait()
    assert "for 413 terms" in page.headline.text()
    user.turn_to(page, "Checks")
    achieved = page.checks.correlations.frame["candidates"].to_list()
    assert achieved == pytest.approx([0.6, -0.4, 0.5], abs=0.03)
