"""Setting a simulator up, running it, and letting the model choose the next runs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QDesktopServices

import surrolab as sl
from surrolab.resources import PLUME

from support import DOUBLE, alive, needs, noted, write_study

SOLVER = """
import sys
k, q = (float(line.split("=")[1]) for line in open(sys.argv[1]))
print("solver 2.1\\niteration 1 head = 0.5\\niteration 2 head =", q / k, "m")
open("flow.csv", "w").write(f"t,flow\\n0,0\\n1,{k * q}\\n2,1\\n")
"""


def press(user, button):
    user.click(button)
    user.wait()
    assert not user.error


def design(user, runs):
    user.go_to(user.design)
    user.type(user.design, "runs", str(runs))
    press(user, user.design.panel.button)


def start(user, script, runs=6, **more):
    """Up to the press of Run."""
    write_study(script, **more)
    user.drop(Path("s.toml").absolute())
    design(user, runs)
    user.will_answer("Run")
    user.click(user.design.run_button)


def test_a_simulator_is_set_up_by_clicks_and_exported(user, scratch):
    Path("solver.py").write_text(SOLVER)
    Path("case.inp").write_text(deck := "k = 12.5\nq = 300\n")
    user.click(user.window.start_page.plan)
    user.wait()
    user.go_to(page := user.simulator)
    user.drop(scratch / "case.inp")
    for number in ("12.5", "300"):
        user.point_at(page.decks.text, number)
        user.click(page.decks.make)
    assert page.decks.text.toPlainText() == "k = {{ k }}\nq = {{ q }}\n"
    assert [each[:4] for each in user.study.options("inputs").inputs] == [
        ("k", "uniform", "10", "15"),
        ("q", "uniform", "240", "360"),
    ]
    user.type(page, "command", f"{sys.executable} solver.py case.inp")
    press(user, page.panel.button)
    assert "click a number" in page.headline.text()
    user.point_at(page.found.text, "24.0")
    user.click(page.found.make)
    user.qtbot.keyClicks(page.found.file, "flow")
    user.wait()
    user.point_at(page.found.text, "3750")
    page.found.how.setCurrentText("the max of flow")
    press(user, page.found.make)
    assert page.headline.text().endswith("gave head = 24 and flow = 3750.")
    assert Path("case.inp").read_text() == deck

    design(user, 8)
    press(user, user.design.run_button)
    assert user.running.title.text() == "8 runs made"
    table = user.study.result("table").frame
    assert table["head"].to_list() == (table["q"] / table["k"]).to_list()

    user.go_to(user.inputs)
    user.will_pick(scratch / "s.toml")
    press(user, user.inputs.export)
    assert sl.run("s.toml", table[["k", "q"]])["flow"].to_list() == table["flow"].to_list()


def test_what_comes_from_elsewhere_is_shown_before_it_runs(user, scratch):
    write_study(DOUBLE, "environment = { LD_TRICK = 'x' }")
    user.drop(scratch / "s.toml")
    user.go_to(page := user.simulator)
    user.type(page, "timeout", "9")  # an edit is no consent
    said = user.will_answer("Cancel")
    press(user, page.panel.button)
    assert all(each in said[0] for each in ("sim.py", "LD_TRICK=x", str(scratch)))
    assert not noted("started")
    user.will_answer("Run")
    press(user, page.panel.button)
    user.type(page, "timeout", "8")
    press(user, page.panel.button)
    assert noted("started") == [50, 50]


def test_runs_show_as_they_come_and_go_on_after_a_stop_and_a_new_name(user, scratch):
    script = f"if len(open({str(scratch / 'started')!r}).readlines()) > 2: hang(), wait_for('go')\n"
    write_study(script + DOUBLE)
    user.drop(scratch / "s.toml")
    design(user, 6)
    user.go_to(page := user.running)
    user.type(page, "workers", "1")
    user.will_answer("Run")
    user.click(page.panel.button)
    user.wait(lambda: alive() and page.title.text().startswith("2 of 6 runs made; about"))
    assert page.table.frame["status"].to_list()[1:4] == ["ok", "running", "not run"]
    user.will_answer("Cancel")
    user.press("Ctrl+W")
    user.press("Esc")
    assert len(alive()) == 2
    press(user, page.panel.button)
    assert (alive(), len(user.study.result("table").frame)) == ([], 2)

    user.click(page.panel.button)
    user.will_pick(scratch / "named.surrolab")
    user.press("Ctrl+Shift+S")
    Path("go").touch()
    user.wait()
    user.press("Ctrl+W")
    user.drop(scratch / "named.surrolab")
    user.go_to(page := user.running)
    user.wait()
    assert (page.title.text(), len(noted("started"))) == ("6 runs made", 7)
    table = user.study.result("table").frame
    assert table["y"].to_list() == (2 * table["x"]).to_list()
    assert user.listed.count("runs") == 1


def test_failures_are_located_explained_and_retried(user, scratch, monkeypatch):
    script = f"if x > 60 and not os.path.exists({str(scratch / 'go')!r}): sys.exit('too hot')\n"
    start(user, script + DOUBLE, 20)
    user.wait()
    page, opened = user.running, []
    assert page.title.text() == "20 runs made, of which 8 failed"
    user.turn_to(page, "Failures")
    assert page.headline.text() == "Where x ≥ 62.5, 8 of 8 runs failed; elsewhere 0 of 12."
    user.turn_to(page, "Outputs")
    assert page.plot.data["y"].count() == 12
    user.turn_to(page, "Runs")
    row = page.table.frame["status"].to_list().index("failed")
    user.click(
        page.table.viewport(), page.table.visualRect(page.table.model().index(row, 0)).center()
    )
    assert page.log.toPlainText() == "too hot\n"
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    user.click(page.open)
    assert float(Path(opened[0], "in.txt").read_text()) == page.table.frame["x"][row]
    Path("go").touch()
    press(user, page.retry)
    assert (page.title.text(), len(noted("started"))) == ("20 runs made", 28)


def test_a_corrected_rule_reaches_the_table_without_a_run(user, scratch):
    start(user, "open('out.txt', 'w').write(f'y = {x}\\nz = {-x}')")
    user.wait()
    user.go_to(user.runs)
    user.edit_cell(0, "x", "7")
    press(user, user.runs.panel.button)
    user.go_to(page := user.simulator)
    user.turn_to(page, "Outputs")
    user.wait()
    user.enter(page.found.findChild(type(page.found.name), "after"), "z =")
    table = user.study.result("table").frame
    assert (table["x"][0], table["y"][1:].to_list()) == (7, (-table["x"][1:]).to_list())
    assert (user.study.status("model"), len(noted("started"))) == ("stale", 6)
    user.window.undo.undo()
    user.wait()
    assert (user.study.result("table").frame["y"] > 0).all()


def test_runs_are_written_for_another_machine_and_collected(user, scratch):
    write_study(DOUBLE)
    user.drop(scratch / "s.toml")
    design(user, 4)
    user.go_to(page := user.running)
    user.wait()
    user.will_pick(scratch / "away")
    user.will_answer("Run")
    page.menu.actions()[0].trigger()
    user.wait()
    assert "Wrote 4 run folders" in page.notices.notices[0]
    subprocess.run(["sh", "away/run-all.sh"], check=True)
    page.menu.actions()[1].trigger()
    user.wait()
    assert user.study.result("table").frame.eval("y == 2 * x").sum() == 4


def test_suggested_runs_and_a_loop_join_the_table(user, scratch):
    start(user, "give((x - 37) ** 2)")
    user.wait()
    press(user, user.running.next_button)
    user.go_to(page := user.suggestion)
    user.type(page, "aim", "optimum")
    user.type(page, "goal", "min y")
    press(user, page.panel.button)
    assert page.title.text() == "4 runs to make next"
    suggested = page.table.frame["x"].to_list()
    press(user, page.run)
    assert user.study.result("table").frame["x"].to_list()[6:] == suggested
    user.go_to(page)
    user.type(page, "budget", "16")
    press(user, page.loop)
    assert page.progress.data["runs"].to_list() == [10, 14, 16]
    assert page.progress.data["least y"].iloc[-1] < 0.01
    assert len(user.study.result("table").frame) == len(noted("started")) == 16

    write_study("give(x)")
    user.type(page, "budget", "20")
    user.click(page.loop)
    user.wait()
    assert "The simulator has changed" in user.error


def test_from_a_design_through_modflow_to_the_indices(user, scratch):
    needs("mf6")
    shutil.copytree(PLUME.study.parent, "plume")
    user.drop(scratch / "plume" / "plume.toml")
    design(user, 40)
    user.will_answer("Run")
    press(user, user.design.next_button)
    press(user, user.running.next_button)
    assert user.model.overview.bars.data["Q²"].max() > 0.9
    indices = user.study.result("sensitivity").frame.set_index(["output", "input"])["total"]
    assert indices["peak_near"].idxmax() == "dispersivity"
    assert indices["peak_near", "recharge"] == pytest.approx(0, abs=0.02)
