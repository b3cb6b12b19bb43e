"""The guided study, and the pages of a PLS model."""

import pytest
from PySide6.QtWidgets import QApplication

import surrolab as sl

from support import INPUTS, OUTPUTS


def press(user, text):
    assert user.guide.panel.button.text() == text
    user.click(user.guide.panel.button)
    user.wait()
    assert not user.error
    return user.guide.headline.text()


def test_the_fishery_in_five_steps(user):
    user.click(user.window.start_page.guide)
    user.wait(lambda: user.window.workbench and user.guide.isVisible())
    assert "6,854 candidates obey every rule" in press(user, "Find the design")
    assert "at least 413 runs" in press(user, "Next: Model")
    assert "best conceivable design" in press(user, "Next: Bound")
    assert user.guide.weights.data.iloc[:, 1].sum() == pytest.approx(100)
    assert "790 runs. D-efficiency 92" in press(user, "Next: Design")
    assert "0 of the 790 runs are made" in press(user, "Next: Runs")
    assert press(user, "Run the simulator") == "790 runs gave biomass and catch."
    press(user, "Next: PLS and SI-VIP")
    found = press(user, "Fit and rank")
    assert "mortality matters most" in found
    assert "Q² 0.9" in found
    assert "mortality=low × quota=on" in user.guide.by_term.data["term"].to_list()
    assert "describe this design" in user.guide.does.text()
    press(user, "See the model")
    assert (user.model.isVisible(), user.marks) == (True, "✓✓✓✓ ✓ ")


def test_ones_own_function_is_asked_for_and_earlier_runs_count(user, tmp_path):
    sl.write_space({name: {"low": 0, "high": 1} for name in "ab"}, tmp_path / "s.toml")
    (tmp_path / "m.py").write_text("def go(a, b): return a + 3 * a * b")
    user.drop(tmp_path / "s.toml")
    user.go_to(user.design)
    user.click(user.design.panel.button)
    user.wait()
    user.click(user.design.run_button)
    user.will_pick(tmp_path / "m.py")
    user.click(user.simulator.python)
    user.go_to(user.design)
    user.click(user.design.run_button)
    user.wait()
    user.go_to(user.guide)
    press(user, "Find the design")
    user.turn_to(user.guide, "Runs")
    assert "The simulator is m.py:go" in user.guide.headline.text()
    assert press(user, "Run the simulator") == "24 runs gave y."
    assert user.study.status("design") == "fresh"
    table = user.study.result("table").frame
    assert table["y"].to_list() == pytest.approx(table.eval("a + 3 * a * b").to_list())


def test_the_pages_of_a_pls_model(user, table):
    user.fit(table, OUTPUTS, "pls")
    runs, page = sl.read_table(table), user.model
    model = sl.PLS().fit(runs[INPUTS], runs["head"])
    inside = sl.components(model)
    user.turn_to(page, "Choices")
    assert page.choices.plot.data["terms"].to_list() == sl.choices(model)["terms"].to_list()
    user.turn_to(page, "Components")
    assert page.components.built.gains.data["R²"].to_list() == inside.table["r2"].to_list()
    user.wait()
    user.click_mark(page.components.built.scores, *page.components.built.scores.data.iloc[7, 1:])
    assert list(user.study.selected) == [7]
    user.turn_to(page, "Coefficients")
    assert "depth²" in page.coefficients.bars.data["term"].to_list()
    user.click(page.coefficients.copy)
    assert QApplication.clipboard().text() == inside.equations["head"]
    user.turn_to(page, "Curves")
    user.qtbot.keyClicks(page.curves.built.input, "soil")
    assert page.curves.built.plot.data["soil"].to_list() == ["clay", "loam", "sand"]

    user.go_to(page := user.sensitivity)
    user.type(page, "method", "si-vip")
    user.click(page.panel.button)
    user.wait()
    expected = sl.sensitivity(model, method="si-vip")
    for tab in ("Terms", "Inputs", "Signs", "Table", "All outputs"):
        user.turn_to(page, tab)
        assert "Q² 0." in page.headline.text()
        assert "describe this design" in page.headline.text()
    assert page.terms.data["si_vip_high"].to_list() == expected["si_vip_high"].to_list()


def test_the_selection_is_drawn_as_it_goes(user, tmp_path):
    x = sl.design({f"x{at}": {"low": 0, "high": 1} for at in range(40)}, 600, "random").table
    x.assign(y=x["x0"] * x["x1"] + x["x2"]).to_csv(tmp_path / "wide.csv", index=False)
    user.fit(tmp_path / "wide.csv", ["y"], "linear")
    user.type(page := user.model, "model", "pls")
    user.click(page.panel.button)
    user.wait(lambda: page.choices.isVisible() and len(page.choices.plot.data))
    assert user.study.running == "model"
    assert page.choices.plot.data["terms"].min() > 1
    user.wait()
    user.go_to(page := user.sensitivity)
    user.type(page, "method", "si-vip")
    user.click(page.panel.button)
    user.wait()
    user.turn_to(page, "Interactions")
    assert set(page.pairs.data.query("si_vip > 1")["input"]) == {"x0", "x1"}
