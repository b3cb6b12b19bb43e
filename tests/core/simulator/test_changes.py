"""What happens to a study between two commands: files edited, carried, lost or left over."""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.project.project import Project
from surrolab.core.simulator.pointing import Spot
from surrolab.core.simulator.templates import with_placeholders_of

from support import DOUBLE, noted, write_design, write_study

pytestmark = pytest.mark.usefixtures("scratch")
TWO = pd.DataFrame({"x": [1.0, 2.0]})
WITH_WORDS = "give(x); print('CONVERGED' if x < 2 else 'not CONVERGED')"


def run(runs=TWO):
    return sl.run("s.toml", runs, save="s.surrolab", workers=1)


def test_a_carried_script_is_not_taken_for_what_a_run_wrote():
    write_study(WITH_WORDS, "fail_unless = ['CONVERGED']")
    sl.write_runs("s.toml", TWO, "here", save="s.surrolab")
    shutil.copytree("here", "there", copy_function=shutil.copy)
    subprocess.run(["sh", "there/run-all.sh"], check=True)
    sl.write_runs("s.toml", TWO, "there", save="s.surrolab")  # which must hide none
    assert list(sl.collect_runs("s.toml", TWO, "there", save="s.surrolab").status) == [
        "ok",
        "failed",
    ]


def test_only_what_a_run_added_to_an_old_file_is_read():
    Path("old.txt").write_text("y = 99\n")
    script, rule = (
        "print('y =', x, file=open('old.txt', 'a'))",
        "y = { file = 'old.txt', after = 'y =' }",
    )
    write_study(script, "files = ['old.txt']", rule)
    assert list(run().y) == [1, 2]


def test_a_rule_does_not_change_which_files_a_run_gets():
    Path("state.txt").write_text("100")
    script = (
        "old = float(open('state.txt').read()); open('state.txt', 'w').write(str(old + x + 500))"
    )
    write_study(script, "files = ['state.txt']", "y = { file = 'state.txt' }")
    assert list(run().y) == [601, 602]


def test_a_new_verdict_reaches_the_table_or_says_that_it_cannot():
    write_study(WITH_WORDS)
    run()
    write_study(WITH_WORDS, "fail_if = ['converged']")
    with pytest.raises(sl.InputError, match="No run has a result"):
        run()
    with Project("s.surrolab") as project:
        assert project.result(project.latest("table").id).frame["y"].isna().all()
    shutil.rmtree("s.runs")
    write_study(WITH_WORDS, "fail_if = ['not']")
    with pytest.warns(sl.Notice, match="cannot be checked in 2 runs whose folders have gone"):
        run()


@pytest.mark.parametrize("name", ["in.txt", "sim.py"])
def test_results_never_replace_a_file_of_the_simulator(surrolab, name):
    write_study(DOUBLE), write_design(1)
    assert "would replace" in surrolab("run", "s.toml", "d.csv", "-o", name, status=2).err


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ x:.3f }}", "too few digits"),
        ("{{ x }}\n{{ x }", "line 2: '{{ x }' is no placeholder"),
        ("{{ x }} {{2*x}}", "is no placeholder"),
    ],
)
def test_a_placeholder_that_would_spoil_every_run(template, message):
    write_study(DOUBLE, template=template, inputs="x = { low = 1e-8, high = 1e-5 }")
    with pytest.raises(sl.InputError, match=message):
        sl.trial_run("s.toml")


def test_a_field_of_fixed_width_gets_the_digits_that_its_range_needs():
    spot = Spot.at("perm     0.001", 0, 10)
    assert spot.replaced("k", keeps_width=True, span=4e-4) == "perm {{ k:9.6f }}"


def test_inputs_that_were_clicked_follow_an_edit_of_their_file():
    template = "title\nR1 {{ r }}\nlevel -3\n"
    assert with_placeholders_of(template, "title\n*\nR1 50\nlevel -6\n", "f") == (
        "title\n*\nR1 {{ r }}\nlevel -6\n"
    )
    with pytest.raises(sl.InputError, match="f has changed"):
        with_placeholders_of(template, "title\nR2 50\n", "f")


def test_a_loop_spends_its_budget_on_rounded_values_and_none_on_a_slip():
    write_study("give((x - 3) ** 2)", template="{{ x:.1f }}", inputs="x = { low = 0, high = 10 }")
    with pytest.raises(sl.InputError, match="no output 'yy'"):
        sl.adapt("s.toml", budget=12, goal="min yy", save="s.surrolab")
    assert not noted("started")
    sl.adapt("s.toml", budget=12, goal="min y", runs=1, save="s.surrolab")
    assert len(set(noted("started"))) == 12


def test_a_function_keeps_its_pool_and_its_compiled_codes_words(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    Path("m.py").write_text(
        "import ctypes\nfrom concurrent.futures import ProcessPoolExecutor\n"
        "pool = ProcessPoolExecutor(1)\n"
        "def f(x):\n"
        "    if x == 1: return ctypes.CDLL(None).printf(b'DIVERGED')\n"
        "    return pool.submit(abs, -x).result()\n"
    )
    Path("s.toml").write_text(
        "[inputs]\nx = { low = 0, high = 9 }\n[simulator]\n"
        "function = 'm.py:f'\nfail_if = ['diverged']"
    )
    assert list(run(pd.DataFrame({"x": [1, 2, 3]})).status) == ["failed", "ok", "ok"]


def test_a_project_serves_as_the_table_of_its_runs(surrolab):
    write_study(DOUBLE), write_design(1, 2, 3, 5, 200)
    assert "Outside the study" in surrolab("run", "s.toml", "d.csv").err
    assert "From 1 input: x" in surrolab("fit", "s.surrolab", "--outputs", "y").out
