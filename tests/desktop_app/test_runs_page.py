import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

import surrolab as sl

from support import INPUTS, OUTPUTS, mixed_runs

RUNS = mixed_runs()


@pytest.fixture(autouse=True)
def on_the_runs_page(fitted):
    fitted.go_to(fitted.runs)


def test_cells_are_edited_refused_and_undone(user):
    user.edit_cell(2, "depth", "12,5")
    user.edit_cell(3, "soil", "peat")
    user.edit_cell(4, "head", "")
    user.edit_cell(5, "rate", "fast")
    assert "'fast' is not a number" in user.error
    frame = user.runs.table.frame
    assert (frame["depth"][2], frame["soil"][3], frame["rate"][5]) == (
        12.5,
        "peat",
        RUNS["rate"][5],
    )
    assert np.isnan(frame["head"][4])
    assert user.study.status("model") == "stale"

    for _ in range(3):
        user.press("Ctrl+Z")
    assert user.runs.table.frame.equals(RUNS)
    assert user.study.status("sensitivity") == "fresh"
    user.window.undo.redo()
    user.pause()
    assert user.runs.table.frame["depth"][2] == 12.5
    user.qtbot.keySequence(user.runs.table, "Ctrl+C")
    assert float(QApplication.clipboard().text()) == RUNS["rate"][5]


def test_runs_selected_in_a_plot_are_excluded_but_kept(user, tmp_path):
    user.turn_to(user.runs, "Histograms")
    box = user.runs.histograms.boxes()[0]
    user.drag(user.runs.histograms, box.center(), QPointF(box.right() + 5, box.center().y()))
    deep = RUNS["depth"] > RUNS["depth"].agg(["min", "max"]).mean()
    assert user.study.selected.tolist() == list(RUNS.index[deep])

    user.click(user.runs.exclude)
    assert user.runs.title.text() == f"60 runs in runs.csv, {deep.sum()} excluded"
    user.click(user.runs.panel.button)
    user.wait()
    expected = sl.Kriging().fit(RUNS[INPUTS][~deep], RUNS[OUTPUTS][~deep]).predict(RUNS)
    assert sl.load_model(user.study.project.path).predict(RUNS).equals(expected)

    user.go_to(user.runs)
    user.will_pick(tmp_path / "kept.xlsx")
    user.click(user.runs.export)
    user.wait()
    assert sl.read_table(tmp_path / "kept.xlsx").equals(RUNS[~deep].reset_index(drop=True))
    user.click(user.runs.exclude)
    assert user.runs.title.text() == "60 runs in runs.csv"


def test_a_selection_is_shared_by_the_plots(user):
    scaled = RUNS[["depth", "rate"]].apply(lambda each: (each - each.min()) / np.ptp(each))
    user.turn_to(user.runs, "Pairs")
    box = user.runs.matrix.box(1, 0)
    user.drag(user.runs.matrix, box.center(), box.topRight() + QPointF(4, -4))
    corner = list(RUNS.index[(scaled > 0.5).all(axis=1)])
    assert user.study.selected.tolist() == corner
    user.turn_to(user.runs, "Histograms")
    assert user.runs.histograms.data.groupby("column")["selected"].sum().eq(len(corner)).all()

    user.turn_to(user.runs, "Parallel")
    box = user.runs.parallel.box(2)
    user.drag(
        user.runs.parallel, QPointF(box.center().x(), box.top()), box.center() - QPointF(0, 30)
    )
    assert user.study.selected.tolist() == list(RUNS.index[RUNS["soil"] == "sand"])


def test_a_derived_input_is_derived_for_new_cases_too(user, tmp_path):
    bar = user.runs.formula
    user.enter(bar.line, "load = depht * rate")
    assert bar.problem.text() == "There is no column 'depht'. Did you mean 'depth'?"
    user.enter(bar.line, "load = depth * rate")
    assert user.runs.table.frame["load"].equals(RUNS["depth"] * RUNS["rate"])
    user.edit_cell(0, "depth", "0")
    assert user.runs.table.frame["load"][0] == 0
    user.press("Ctrl+Z")

    user.tick("load", 2)
    user.go_to(user.prediction)
    mixed_runs(5, seed=1)[INPUTS].to_csv(tmp_path / "new.csv", index=False)
    user.drop(tmp_path / "new.csv")
    assert user.study.result("model").runs.input_names == [*INPUTS, "load"]
    assert user.prediction.table.frame["head"].to_numpy() == pytest.approx(
        mixed_runs(5, seed=1)["head"], abs=0.02
    )

    user.go_to(user.runs)
    view = user.runs.table
    user.click(view.viewport(), view.visualRect(view.model().index(0, 5)).center())
    user.click(bar.remove)
    assert user.study.options("model").inputs == tuple(INPUTS)
    assert "load" not in view.frame


def test_a_finding_leads_to_its_runs(user):
    user.edit_cell(7, "flow", "")
    user.turn_to(user.runs, "Findings (1)")
    found = user.runs.findings
    assert found.item(0).text() == "flow is missing or infinite in row 8."
    user.click(found.viewport(), found.visualItemRect(found.item(0)).center())
    assert user.runs.table.isVisible()
    assert user.study.selected.tolist() == [7]


def test_a_million_rows_scroll_and_are_edited(user, tmp_path):
    np.save(tmp_path / "long.npy", np.arange(2e6).reshape(-1, 2))
    user.drop(tmp_path / "long.npy")
    user.click(user.importing.just_import)
    user.wait()
    user.runs.table.scrollToBottom()
    user.edit_cell(999_999, "x2", "-1")
    assert user.runs.table.frame.iloc[-1].to_list() == [1_999_998, -1]
    user.turn_to(user.runs, "Histograms")
    assert user.runs.histograms.title.text() == "Histograms, of 1 run in 50"
