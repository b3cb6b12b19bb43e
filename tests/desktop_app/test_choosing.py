"""Choosing a model: Auto, the selection, extremes, the comparison and the kernel's pictures."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

import surrolab as sl
from surrolab.core.model import validation
from surrolab.core.model.kriging.nested import Nested

from support import INPUTS, OUTPUTS, mixed_runs


@pytest.fixture
def hold(monkeypatch):
    """Holds a function at one of its calls, until the event that is returned is set."""
    opened = threading.Event()

    def at(owner, name, call):
        function, calls = getattr(owner, name), []

        def held(*arguments):
            calls.append(None)
            assert len(calls) != call or opened.wait(60)
            return function(*arguments)

        monkeypatch.setattr(owner, name, held)
        return opened

    yield at
    opened.set()


def test_auto_is_the_default_and_shows_its_choices(user, table):
    user.fit(table, ["head"], model=None)
    user.turn_to(user.model, "Choices")
    runs = mixed_runs()
    model = sl.Auto().fit(runs[[*INPUTS, "flow"]], runs["head"])
    assert user.model.headline.text() == model.descriptions_["head"]
    assert user.model.choices.table.frame["kernel"].equals(sl.choices(model)["kernel"])


def test_q2_is_drawn_against_the_number_of_inputs_during_a_selection(fitted, hold):
    user, plot = fitted, fitted.model.choices.plot
    gate = hold(Nested, "_cross_validated", 3)
    user.type(user.model, "select", "marrel")
    user.click(user.model.panel.button)
    user.wait(lambda: plot.isVisible() and plot.data["inner Q²"].count() == 2)
    assert plot.data["inputs in the covariance"].to_list() == [1, 2, 3]
    gate.set()
    user.wait()
    user.turn_to(user.model, "Choices")
    shown = user.model.choices.table.frame.set_index("input")
    assert shown["covariance"]["depth"] == "yes"
    assert "the trend keeps" in user.model.headline.text()


def test_the_model_predicts_while_its_validation_fills_in(fitted, hold, table):
    user, scores = fitted, fitted.model.overview.table
    gate = hold(validation, "fit_job", 3)
    user.type(user.model, "kernel", "gaussian")
    user.click(user.model.panel.button)
    user.wait(lambda: scores.isVisible() and scores.frame["runs"].to_list() == [20])
    assert user.model.headline.text().startswith("Fitted, and ready to use")

    user.go_to(user.prediction)
    user.will_pick(table)
    user.click(user.prediction.cases.choose)
    user.wait(lambda: user.prediction.title.text() == "60 cases predicted")
    assert user.study.running == "validation"
    gate.set()
    user.wait()
    assert user.marks == "  ✓✓ ✓✓"


def test_suspicious_runs_are_down_weighted_at_a_click(user, tmp_path):
    runs = mixed_runs()
    truth, runs.loc[11, "head"] = runs["head"][11], 40
    runs.to_csv(tmp_path / "runs.csv", index=False)
    user.fit(tmp_path / "runs.csv", OUTPUTS)
    assert "Some runs of head disagree" in user.model.notices.notices[0]
    user.turn_to(user.model, "Extremes")
    extremes = user.model.extremes
    assert extremes.table.frame["row"].to_list() == [12]

    user.click(extremes.button)
    user.wait()
    predicted = sl.load_model(user.study.project.path).predict(runs)["head"]
    assert predicted[11] == pytest.approx(truth, abs=0.05)
    assert user.field(user.model, "robust").isChecked()
    user.press("Ctrl+Z")
    assert not user.study.result("model").recipe.robust
    assert user.marks == "  ✓✓ ✓ "


def test_models_are_compared_as_in_python(fitted):
    user, page, runs = fitted, fitted.comparison, mixed_runs()
    user.go_to(page)
    user.type(page, "models", "linear, forest")
    assert user.field(page, "models").property("wrong")
    user.type(page, "models", "linear")
    user.click(page.panel.button)
    user.wait()
    expected = sl.compare(runs[INPUTS], runs[OUTPUTS], ["linear", "kriging"])
    scores = expected.scores.query("model == 'linear'")
    assert page.overview.data["linear_high"].to_list() == scores["q2_high"].to_list()
    assert "2 outputs: kriging on 2." in page.headline.text()

    user.click_mark(page.overview, 0.5, 1)
    assert page.headline.text() == expected.verdicts["flow"]
    assert page.learning.data["runs"].to_list() == [13, 25, 50]
    user.turn_to(page, "Table")
    assert list(page.table.frame) == ["output", "linear", "kriging"]
    assert "comparison 1" in user.listed


def test_a_kernel_is_drawn_as_it_is_chosen_and_as_its_parameters_move(fitted):
    user, view = fitted, fitted.model.kernel.built
    user.type(user.model, "kernel", "power")
    assert view.isVisible()
    before = view.surface.data["value"]
    for slider in (view.length, view.shape):
        user.qtbot.keyClick(slider, Qt.Key.Key_End)
    distance, correlation = view.curve.data.to_numpy().T
    assert correlation == pytest.approx(np.exp(-((distance / 0.6) ** 2)))
    assert not view.surface.data["value"].equals(before)
    assert view.paths.data.shape[1] == 4
    user.type(user.model, "kernel", "linear")
    assert not view.shape.isVisible()
