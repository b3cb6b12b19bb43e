"""Handing over, by clicks."""

import re
import runpy

import pytest

from support import INPUTS, mixed_runs


def test_the_report_and_the_exports(fitted, tmp_path):
    user, page = fitted, fitted.report
    user.go_to(page)
    user.wait()
    for button, name in (
        (page.panel.button, "r.pdf"),
        (page.panel.button, "r.html"),
        (page.model, "m.py"),
        (page.script, "s.py"),
    ):
        user.will_pick(tmp_path / name)
        user.click(button)
        assert name in page.headline.text()
    pdf = (tmp_path / "r.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", pdf)) == len(page.paper.sheets) > 1
    assert b"/Subtype /Image" not in pdf
    assert "depth matters most" in (tmp_path / "r.html").read_text(encoding="utf-8")
    new = mixed_runs(5, seed=1)[INPUTS]
    expected = runpy.run_path(tmp_path / "s.py")["model_1"].predict(new).to_numpy()
    assert runpy.run_path(tmp_path / "m.py")["predict"](new) == pytest.approx(expected, abs=1e-5)

    user.go_to(user.runs)
    user.edit_cell(0, "depth", "11")
    user.go_to(page)
    user.wait()
    assert page.paper.sheets[0][3][0].toPlainText().startswith("Out of date: model 1")
