import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from PySide6.QtWidgets import QLabel, QLineEdit

import surrolab as sl
from surrolab.core.project.project import Project

from support import CAUCHY, mixed_runs

FIRST = ["runs.csv", "model 1", "sensitivity 1"]


def test_steps_are_duplicated_renamed_deleted_and_brought_back(fitted):
    user = fitted
    user.choose("model 1", "Ctrl+D")
    user.choose("model 1 copy", "F2")
    user.enter(user.tree.findChild(QLineEdit), "smooth")
    user.type(user.model, "kernel", "gaussian")
    assert user.listed == [*FIRST, "smooth↻", "sensitivity 1 copy↻"]
    user.click(user.update_all)
    user.wait()
    assert user.listed == [*FIRST, "smooth", "sensitivity 1 copy"]

    user.choose("smooth", "F2")
    user.enter(user.tree.findChild(QLineEdit), "model 1")
    assert "already has something named" in user.error
    user.choose("smooth", "Del")
    assert user.listed == FIRST
    assert user.field(user.model, "kernel").currentText() == "matern52"
    user.press("Ctrl+Z")
    user.choose("smooth")
    assert user.study.result("model").recipe.kernel.name == "gaussian"
    for _ in range(3):
        user.press("Ctrl+Z")
    assert user.listed == FIRST


def test_undo_after_a_new_fit_brings_the_old_results_back(fitted):
    user, before = fitted, fitted.model.overview.table.frame
    user.type(user.model, "kernel", "exponential")
    user.click(user.model.panel.button)
    user.wait()
    user.press("Ctrl+Z")
    assert user.model.overview.table.frame.equals(before)
    assert user.listed == FIRST


def test_a_second_table_joins_the_project(fitted, tmp_path):
    user = fitted
    mixed_runs(30, seed=3).to_csv(tmp_path / "more.csv", index=False)
    user.fit(tmp_path / "more.csv", ["flow"], model=None)
    assert user.listed == [*FIRST, "more.csv", "model 2", "sensitivity 2"]
    user.choose("runs.csv", "Del")
    user.choose("more.csv", "Del")
    assert "its last" in user.error
    assert user.runs.title.text() == "30 runs in more.csv"
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert user.listed == FIRST
    assert user.runs.title.text() == "60 runs in runs.csv"


def test_an_edit_never_overwrites_another_programs(fitted):
    user = fitted
    with Project(user.study.project.path) as other:
        other.rename(other.model().id, "theirs")
    user.type(user.model, "trend", "l")
    assert "Another window or command has changed" in user.error
    assert user.listed[1] == "theirs"
    assert user.field(user.model, "trend").currentText() == "constant"


def test_an_edit_that_cannot_be_saved_is_not_shown_as_made(fitted):
    user = fitted
    user.study.project.path.unlink()
    user.type(user.model, "trend", "linear")
    assert "moved or deleted" in user.error
    assert user.field(user.model, "trend").currentText() == "constant"


CRASH = """
import os, sys
from surrolab.core.project.project import Project
from PySide6.QtWidgets import QApplication
from surrolab.desktop_app.window import MainWindow
application, window = QApplication([]), MainWindow()
window.show_project(Project(sys.argv[1]))
study = window.workbench.study
study.edit("table", study.options("table").model_copy(update={"exclude": (3, 4)}), "exclude")
os._exit(9)
"""


def test_an_unnamed_project_is_recovered_after_a_crash(fitted):
    user, path = fitted, fitted.study.project.path
    user.quit()
    assert subprocess.run([sys.executable, "-c", CRASH, path], check=False).returncode == 9
    user.launch()
    user.window.recover()
    user.wait()
    assert "ended unexpectedly" in user.error
    assert user.study.result("table").excluded == (2, 3)

    user.quit()
    user.launch()
    assert user.window.shelf.interrupted is None


def show_plugins(user):
    [action] = [
        each
        for each in user.window.findChildren(type(user.tree.actions()[0]))
        if each.text() == "&Plugins"
    ]
    action.trigger()
    user.wait()
    return user.window.plugins


def test_a_plugin_gets_a_form_and_its_project_outlives_it(user, table, add_plugin, tmp_path):
    add_plugin("cauchy.py", CAUCHY)
    add_plugin("broken.py", "import nothing_of_the_kind")
    user.fit(table, ["head"])
    user.type(user.model, "kernel", "cauchy")
    assert user.field(user.model, "tail").text() == "1.0"
    user.type(user.model, "tail", "2.5")
    user.click(user.model.panel.button)
    user.wait()
    verdict = user.model.headline.text()

    page = show_plugins(user)
    assert "nothing_of_the_kind" in page.findChild(QLabel, "problem").text()
    user.click(
        page.switches["cauchy.py"],
        page.switches["cauchy.py"]
        .rect()
        .adjusted(0, 0, 14 - page.switches["cauchy.py"].width(), 0)
        .center(),
    )
    user.click(page.back)
    assert user.window.undo.canUndo()
    assert "The kernel 'cauchy' comes from a plugin that is not installed" in user.error
    assert user.model.headline.text() == verdict
    assert user.field(user.model, "kernel").currentText() == "cauchy (missing)"
    user.type(user.model, "trend", "linear")
    user.click(user.model.panel.button)
    user.wait()
    assert "The kernel 'cauchy'" in user.error

    user.will_pick(tmp_path / "copy.surrolab")
    user.press("Ctrl+S")
    with closing(sqlite3.connect(tmp_path / "copy.surrolab")) as file:
        [(options,)] = file.execute("SELECT options FROM steps WHERE kind = 'model'")
    assert '"kernel": {"name": "cauchy", "tail": 2.5}' in options


def test_an_edited_plugin_makes_its_models_stale(user, table, add_plugin):
    add_plugin("cauchy.py", CAUCHY)
    user.fit(table, ["head"])
    user.type(user.model, "kernel", "cauchy")
    user.click(user.model.panel.button)
    user.wait()
    add_plugin("cauchy.py", CAUCHY.replace("s * s", "9*s*s"))
    with pytest.raises(sl.InputError, match="has changed since this model was fitted"):
        sl.load_model(user.study.project.path).predict(mixed_runs(3))
    user.click(show_plugins(user).look_again)
    user.click(user.window.plugins.back)
    user.click(user.update_all)
    user.wait()
    new = mixed_runs(20, seed=1)
    assert sl.load_model(user.study.project.path).score(new, new["head"]) > 0.999


def test_what_is_being_typed_is_kept_on_closing(fitted):
    user, path = fitted, fitted.study.project.path
    folds = user.field(user.model, "folds")
    folds.setFocus()
    folds.end(False)
    user.qtbot.keyClicks(folds, "0")
    user.press("Ctrl+W")
    user.drop(path)
    assert user.study.options("validation").folds == 60


def test_one_failing_model_does_not_hold_up_the_others(fitted):
    user = fitted
    user.type(user.model, "trend", "fourier")
    user.type(user.model, "harmonics", "50")
    user.choose("model 1", "Ctrl+D")
    assert user.tree.currentItem().text(0) == "model 1 copy"
    user.type(user.model, "harmonics", "2")
    user.press("Ctrl+U")
    user.wait()
    assert user.error.startswith("model 1: Too few runs")
    assert user.listed[1:] == ["model 1↻", "sensitivity 1↻", "model 1 copy", "sensitivity 1 copy"]
