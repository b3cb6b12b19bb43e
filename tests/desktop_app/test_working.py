"""Long work, edits, and mistakes."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel

import surrolab as sl
from surrolab.core.model.kriging.likelihood import Likelihood

from support import OUTPUTS, mixed_runs


@pytest.fixture
def gate(monkeypatch):
    """Holds a fit at its fifth step until it is opened."""
    opened, value, steps = threading.Event(), Likelihood.value, []

    def held(self, parameters):
        steps.append(threading.current_thread())
        if len(steps) == 5:
            assert opened.wait(60)
        return value(self, parameters)

    monkeypatch.setattr(Likelihood, "value", held)
    opened.steps = steps
    yield opened
    opened.set()


@pytest.fixture
def fitting(fitted, gate):
    fitted.type(fitted.model, "kernel", "matern32")
    fitted.click(fitted.model.panel.button)
    fitted.wait(lambda: len(fitted.model.search.history.get("head", ())) == 4)
    fitted.wait(lambda: len(fitted.model.search.criterion.data) == 4)
    return fitted


def test_plots_move_during_the_fit_and_stop_ends_it(fitting, gate):
    user = fitting
    criterion = user.model.search.criterion.data.iloc[:, 1]
    assert user.model.search.isVisible()
    assert criterion.is_monotonic_decreasing
    assert criterion.iloc[-1] < criterion.iloc[0]
    assert user.model.search.scales.data["input"].to_list() == ["depth", "rate"]
    assert user.window.status.activity.text() == "Fitting"

    user.click(user.window.status.stop)
    assert not user.window.status.stop.isVisible()
    gate.set()
    user.wait(lambda: not gate.steps[0].is_alive())
    assert len(gate.steps) == 5
    assert (user.study.status("model"), user.error) == ("stale", "")


def test_a_late_result_never_overwrites_a_newer_one(fitting, gate):
    user = fitting
    user.type(user.model, "kernel", "gaussian")
    user.click(user.model.panel.button)
    user.wait()
    gate.set()
    user.wait(lambda: not gate.steps[0].is_alive())
    assert user.study.result("model").recipe.kernel.name == "gaussian"
    assert user.study.status("validation") == "fresh"


def test_an_edit_during_the_fit_leaves_its_result_out_of_date(fitting, gate):
    fitting.type(fitting.model, "trend", "linear")
    gate.set()
    fitting.wait()
    assert fitting.model.notices.notices[0].startswith("Out of date")


def test_an_edit_keeps_the_results_and_can_be_undone(fitted):
    user = fitted
    user.type(user.model, "trend", "quadratic")
    assert user.marks == "  ✓↻ ↻ "
    assert user.model.overview.isVisible()
    user.press("Ctrl+Z")
    assert user.field(user.model, "trend").currentText() == "constant"
    assert user.study.status("sensitivity") == "fresh"


def test_a_wrong_value_is_marked_where_it_was_typed(fitted):
    user = fitted
    user.click(user.model.panel.expert)
    assert not user.field(user.model, "power").isVisible()
    user.type(user.model, "kernel", "power")
    user.type(user.model, "power", "3")
    user.click(user.model.panel.button)
    problems = [
        each.text() for each in user.model.findChildren(QLabel, "problem") if each.isVisible()
    ]
    assert problems == ["Should be less than or equal to 2, not '3'."]
    assert user.field(user.model, "power").property("wrong")
    assert not user.window.worker.is_busy

    user.type(user.model, "power", "1.5")
    user.click(user.model.panel.button)
    user.wait()
    assert user.study.result("model").recipe.kernel.power == (1.5,)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("other.toml", b"[inputs]\nz = { low = 0, high = 1 }", "none of them is an input"),
        ("fake.surrolab", b"hello" * 99, "not a surrolab project"),
        ("study.toml", b"[inputs", "study.toml: "),
    ],
)
def test_a_bad_file_leaves_the_study_as_it_was(fitted, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    fitted.drop(tmp_path / name)
    assert message in fitted.error
    assert fitted.study.status("sensitivity") == "fresh"


def test_text_among_numbers_is_named_and_stays_text(user, tmp_path):
    runs = mixed_runs().astype({"rate": object})
    runs.loc[6, "rate"] = "<b>high</b>"
    runs.to_csv(tmp_path / "runs.csv", index=False)
    user.fit(tmp_path / "runs.csv", ["head"], model=None)
    assert "Column 'rate', row 7: '<b>high</b>' is not a number" in user.error
    assert user.runs.isVisible()
    assert user.window.banner.message.textFormat() == Qt.TextFormat.PlainText


def test_every_view_of_a_constant_output_and_of_missing_runs(user, tmp_path):
    runs = mixed_runs().assign(flow=4.0)
    runs.loc[2, "head"] = np.nan
    runs.to_csv(tmp_path / "runs.csv", index=False)
    user.fit(tmp_path / "runs.csv", OUTPUTS)
    assert [each[:24] for each in user.model.notices.notices] == [
        "head: 1 of 60 runs left ",
        "flow: does not vary: it ",
    ]
    user.click_mark(user.model.overview.bars, 0.5, 1)
    for tab in ("The fit, live", "Parameters", "Validation"):
        user.turn_to(user.model, tab)
    assert user.model.headline.text().startswith("Q² is undefined")
    user.go_to(user.sensitivity)
    assert user.sensitivity.title.text().endswith("for head")


def test_a_point_selects_its_run_in_the_table(fitted):
    user = fitted
    user.turn_to(user.model, "Validation")
    plot = user.model.checks.predictions
    highest = plot.data.loc[plot.data["observed head"].idxmax()]
    user.click_mark(plot, highest["observed head"], highest["predicted head"])
    user.go_to(user.runs)
    assert user.study.selected.tolist() == [mixed_runs()["head"].idxmax()]
    assert user.runs.exclude.text() == "Exclude 1 run"


def test_residuals_against_an_input(fitted):
    fitted.turn_to(fitted.model, "Validation")
    fitted.qtbot.keyClicks(fitted.model.checks.against, "rate")
    fitted.pause()
    assert fitted.model.checks.residuals.data["rate"].equals(mixed_runs()["rate"])


def test_plots_are_saved_and_follow_the_theme(fitted, tmp_path):
    plot = fitted.model.overview.bars
    lightness = {}
    for scheme in ("Dark", "Light"):
        fitted.window.set_theme(scheme)
        fitted.pause()
        for name in ("plot.png", "plot.svg", "plot.csv"):
            fitted.will_pick(tmp_path / name)
            plot.menu.actions()[-1].trigger()
        lightness[scheme] = QImage(str(tmp_path / "plot.png")).pixelColor(1, 1).lightness()
    assert lightness["Dark"] < 80 < 200 < lightness["Light"]
    assert ">head</text>" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    pd.testing.assert_frame_equal(sl.read_table(tmp_path / "plot.csv"), plot.data)


def test_axes_keep_the_users_units_from_one_output_to_the_next(user, tmp_path):
    mixed_runs().eval("head = head * 1e-6").to_csv(tmp_path / "runs.csv", index=False)
    user.fit(tmp_path / "runs.csv", OUTPUTS)
    user.turn_to(user.model, "Validation")
    user.qtbot.keyClicks(user.model.outputs, "flow")
    user.pause(30)
    for side in ("left", "bottom"):
        axis = user.model.checks.predictions.canvas.getAxis(side)
        assert axis.tickStrings([2], axis.scale * axis.autoSIPrefixScale, 1) == ["2"]


def test_a_file_that_arrives_during_a_fit_waits_its_turn(fitting, gate, table):
    user = fitting
    user.go_to(user.prediction)
    user.will_pick(table)
    user.click(user.prediction.cases.choose)
    user.wait(lambda: user.study.source("prediction", "cases"))
    gate.set()
    user.wait()
    assert user.marks == "  ✓✓ ✓✓"


def test_cases_that_do_not_suit_leave_the_last_predictions(fitted, table):
    fitted.go_to(fitted.prediction)
    fitted.drop(table)
    mixed_runs(3).drop(columns="rate").to_csv(table, index=False)
    fitted.drop(table)
    assert "lacks a column for 'rate'" in fitted.error
    assert fitted.study.status("prediction") == "fresh"


def test_an_undo_during_a_fit_is_not_overtaken_by_its_result(fitted, gate):
    user = fitted
    user.type(user.model, "trend", "linear")
    user.click(user.model.panel.button)
    user.press("Ctrl+Z")
    gate.set()
    user.wait()
    assert user.study.project.stale() == []
    assert user.study.result("model").recipe.trend.name == "constant"
