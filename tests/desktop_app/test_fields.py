"""Curves, maps and random fields, by clicks."""

import numpy as np
import pandas as pd
import pytest

from support import lattice

TIMES, CELLS = np.arange(1, 6), [(x, y) for y in (5, 15) for x in (10, 20, 40)]


def runs(u):
    a, b = u.T
    curves = {f"c@{t}": a * t + np.sin(3 * b) for t in TIMES}
    return pd.DataFrame({"a": a, "b": b} | curves | {f"m@{x}:{y}": a * x + b * y for x, y in CELLS})


def show(user, page, output, tab=None):
    user.go_to(page)
    user.wait()
    page.outputs.setCurrentText(output)
    user.wait()
    if tab:
        user.turn_to(page, tab)
        user.wait()
    return page


def test_from_a_wide_table_to_maps_of_indices(user, tmp_path):
    runs(lattice(30, 2)).to_csv(tmp_path / "wide.csv", index=False)
    user.drop(tmp_path / "wide.csv")
    roles = user.importing.roles
    assert [roles.cell(at, 0).text() for at in range(roles.rowCount())] == [
        "a",
        "b",
        "c (5)",
        "m (6)",
    ]
    for name in ("c@1", "c@2"):  # the third row of the list, and the fourth
        user.tick(name)
    user.click(user.importing.panel.button)
    user.wait(lambda: user.window.workbench and user.study.status("sensitivity") == "fresh")

    page = show(user, user.model, "c", "Validation by place")
    assert page.headline.text().startswith("Excellent")
    assert page.field.built.run.data["predicted"].to_numpy() == pytest.approx(
        page.field.built.run.data["observed"], abs=0.02
    )
    maps = show(user, user.sensitivity, "m", "By place").places.built.plots[0].data
    assert maps["a"].to_numpy() == pytest.approx(maps.eval("x**2 / (x**2 + y**2)"), abs=0.04)
    spread = show(user, user.propagation, "m").spread.data
    assert spread["sd"].to_numpy() == pytest.approx(
        spread.eval("((x**2 + y**2) / 12)**0.5"), rel=0.1
    )

    page = show(user, user.explore, "m")
    user.click_mark(page.field, 40, 15)
    box = page.profiles.boxes()[0]
    user.drag(page.profiles, box.center(), box.topLeft())
    user.wait()
    assert page.title.text() == "What moves m@40:15"
    expected = page.field.data[["x", "y"]] @ page.point
    assert page.point[0] < 0.1
    assert page.field.data["m"].to_numpy() == pytest.approx(expected, abs=0.1)

    (new := runs(lattice(3, 2, first=99)))[["a", "b"]].to_csv(tmp_path / "new.csv", index=False)
    user.go_to(user.prediction)
    user.drop(tmp_path / "new.csv")
    curve = show(user, user.prediction, "c").field.data["predicted c"].to_numpy()
    assert curve == pytest.approx(new.filter(like="c@").iloc[0], abs=0.02)
    assert not user.error


def test_a_random_field_is_previewed(user, tmp_path):
    study = "[inputs]\nk = { low = 3, high = 4 }\n[fields]\nk = { cells = [8, 5], length = 6 }"
    (tmp_path / "s.toml").write_text(study)
    user.drop(tmp_path / "s.toml")
    page = user.inputs
    first = page.field.data["k"]
    assert len(first) == 40
    assert first.between(3, 4).all()
    user.click(page.another)
    assert (page.field.data["k"] != first).all()
