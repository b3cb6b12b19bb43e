import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

import surrolab as sl

from support import INPUTS, OUTPUTS, lattice, mixed_runs


@pytest.fixture(scope="module")
def model():
    runs = mixed_runs()
    return sl.Kriging().fit(runs[INPUTS], runs[OUTPUTS])


def visit(user, page):
    user.go_to(page)
    user.wait()
    return page


def test_tied_inputs_get_shapley_effects_and_their_groups_are_a_click_away(user, tmp_path):
    runs = pd.DataFrame(lattice(80, 3), columns=list("abc")).eval("b = a + b / 4")
    runs.eval("y = (a - 0.5) * (c - 0.5) + a / 4").to_csv(tmp_path / "tied.csv", index=False)
    user.fit(tmp_path / "tied.csv", ["y"])
    page = visit(user, user.sensitivity)
    assert sorted(page.bars.data["input"]) == ["a", "b", "c"]
    assert "shapley" in page.bars.data
    user.click(page.as_groups)
    user.wait()
    assert page.bars.data["input"].to_list() == ["a+b", "c"]
    user.turn_to(page, "Interactions")
    user.wait()
    assert page.pairs.isVisible()
    assert page.pairs.data["second"].max() == pytest.approx(100 * 4 / 7, abs=5)


def test_a_model_of_noise_gives_no_finding(user, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).random((40, 4)), columns=list("abcy"))
    noise.to_csv(tmp_path / "noise.csv", index=False)
    user.fit(tmp_path / "noise.csv", ["y"])
    for page in (user.sensitivity, user.propagation):
        assert visit(user, page).headline.text().startswith("No finding")


def test_the_chance_of_passing_a_limit(fitted, model):
    page = visit(fitted, fitted.propagation)
    fitted.type(page, "limits", "head > 2")
    fitted.click(page.panel.button)
    fitted.wait()
    expected = sl.propagate(model, limits="head > 2").set_index("statistic").loc["P(head > 2)"]
    assert f"P(head > 2) is {expected['value']:.0%}" in page.headline.text()
    fitted.type(page, "limits", "haed > 2")
    fitted.click(page.panel.button)
    fitted.wait()
    assert "no output 'haed'" in fitted.error


def test_dragging_an_input_moves_every_output(fitted, model):
    page = visit(fitted, fitted.explore)
    box, depths = page.profiles.boxes()[0], mixed_runs()["depth"]
    fitted.drag(page.profiles, box.center(), QPointF(box.right() + 5, box.center().y()))
    fitted.wait()
    fitted.click(page.copy)
    names, values = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    point = dict(zip(names, values, strict=True))
    assert float(point["depth"]) == pytest.approx(depths.max())
    case = {"depth": [depths.max()], "rate": [float(point["rate"])], "soil": [point["soil"]]}
    expected = model.predict(pd.DataFrame(case)).iloc[0].to_numpy()
    assert page.table.frame["here"].astype(float).to_numpy() == pytest.approx(expected, rel=0.01)

    fitted.qtbot.keyClick(page.profiles, Qt.Key.Key_Left)
    assert page.point[0] < depths.max()


def test_the_map_and_the_search(fitted, model):
    page = visit(fitted, fitted.explore)
    fitted.turn_to(page, "Map")
    fitted.wait()
    shown = page.contours.data
    soil = ["clay", "loam", "sand"][round(page.point[2])]
    expected = model.predict(shown[["depth", "rate"]].assign(soil=soil))["head"]
    assert shown["head"].to_numpy() == pytest.approx(expected.to_numpy())
    fitted.click_mark(page.contours, 40, 0)
    assert page.point[:2] == pytest.approx([shown["depth"].max(), shown["rate"].min()])

    fitted.type(page, "goal", "max head")
    fitted.click(page.panel.button)
    fitted.wait()
    assert page.point[[0, 2]] == pytest.approx([5 * np.pi, 2], abs=0.1)
