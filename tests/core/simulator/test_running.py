"""Processes that hang, crash or are stopped, and runs that are never made twice."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import surrolab as sl
from surrolab.core.project.project import Project

from support import DOUBLE, alive, noted, soon, write_design, write_study

RUN = ("run", "s.toml", "d.csv", "--save", "p.surrolab", "-o", "r.csv")
HANG_FROM_3 = """
if x >= 3 and not os.path.exists("../../go"):
    hang(start_new_session=True)
    time.sleep(60)
give(2 * x)
"""


def results():
    return sl.read_table("r.csv").fillna(-1).to_dict("list")


def launch(*more):
    command = [sys.executable, "-m", "surrolab", *RUN, *more]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)


def test_r1_a_hang_is_ended_with_its_child(surrolab):
    write_study("if x == 2: hang(); time.sleep(60)\ngive(2 * x)", "timeout = 2")
    write_design(1, 2, 3, 4)
    start = time.monotonic()
    assert "Run 2 (p.runs/run-00002) failed: it timed out after 2 s" in surrolab(*RUN).err
    assert time.monotonic() - start < 15
    assert (len(noted("pids")), alive()) == (2, [])
    assert results()["y"] == [2, -1, 6, 8]
    assert results()["status"] == ["ok", "timeout", "ok", "ok"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_r2_a_stop_ends_all_and_keeps_what_was_made(scratch, stop):
    write_study(HANG_FROM_3)
    write_design(*range(1, 11))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # not ignored, if inherited
    with launch("--workers", "2") as command:
        signal.signal(signal.SIGINT, before)
        assert soon(lambda: len(noted("pids")) == 4, 30)
        os.killpg(command.pid, stop)
        assert command.wait(10) == 1
    assert not alive()
    assert sorted(noted("started")) == [1, 2, 3, 4]
    assert results()["y"] == [2, 4, *[-1] * 8]
    assert results()["status"] == ["ok", "ok", "stopped", "stopped", *["not run"] * 6]


def test_after_a_kill_only_the_runs_in_flight_are_made_again(surrolab):
    write_study(HANG_FROM_3)
    write_design(*range(1, 9))
    with launch("--workers", "2") as command:
        assert soon(lambda: len(noted("pids")) == 4, 30)
        os.killpg(command.pid, signal.SIGKILL)
    assert soon(lambda: not alive())
    Path("go").touch()
    surrolab(*RUN)
    assert sorted(noted("started")) == [1, 2, 3, 3, 4, 4, 5, 6, 7, 8]
    assert results()["y"] == list(range(2, 18, 2))


def test_runs_that_a_shutdown_ends_have_not_failed(surrolab):
    write_study("if not os.path.exists('../../go'): time.sleep(60)\n" + DOUBLE)
    write_design(1, 2)
    with launch("--workers", "2") as command:
        assert soon(lambda: len(noted("started")) == 2, 30)
        for each in psutil.Process(command.pid).children(recursive=True)[::-1]:
            with suppress(psutil.NoSuchProcess):
                each.terminate()
    Path("go").touch()
    surrolab(*RUN)
    assert results()["y"] == [2, 4]


def test_a_stop_in_python(scratch):
    write_study(HANG_FROM_3)
    handle = sl.Handle()
    threading.Thread(target=lambda: (soon(lambda: noted("pids")), handle.stop())).start()
    with pytest.raises(sl.Stopped):
        sl.run("s.toml", pd.DataFrame({"x": [1, 2, 3, 4]}), workers=1, handle=handle)
    assert not alive()
    with Project("s.surrolab") as project:
        assert project.result(project.latest("table").id).frame["y"].to_list() == [2, 4]


def test_a_daemon_does_not_outlive_a_run_that_ends_well(surrolab):
    write_study("hang(start_new_session=True); give(len(open('../../pids').readlines()))")
    write_design(1)
    surrolab(*RUN)
    assert (results()["y"], alive()) == ([2], [])


def test_runs_are_made_side_by_side(surrolab):
    write_study(
        "while len(open('../../started').readlines()) < 3: time.sleep(0.01)\n" + DOUBLE,
        "timeout = 20",
    )
    write_design(1, 2, 3)
    surrolab(*RUN, "--workers", 3)
    assert results()["y"] == [2, 4, 6]


def test_r3_an_old_output_is_never_read(surrolab):
    write_study(DOUBLE, "files = ['out.txt']")
    Path("out.txt").write_text("y = 999")
    write_design(1, 2, 3)
    surrolab(*RUN)
    assert results()["y"] == [2, 4, 6]
    write_study("", "files = ['out.txt']")
    write_design(4, 5, 6)
    said = surrolab(*RUN, status=2).err
    assert "it wrote no file out.txt. Likewise runs 2 and 3." in said
    assert results() == {"x": [4, 5, 6], "y": [-1] * 3, "status": ["failed"] * 3}


def test_nor_is_one_that_a_later_rule_names(surrolab):
    Path("old.txt").write_text("z = 999")
    write_design(1)
    write_study(DOUBLE, "files = ['old.txt']")
    surrolab(*RUN)
    write_study(DOUBLE, "files = ['old.txt']", 'z = { file = "old.txt", after = "z" }')
    assert "wrote no file old.txt" in surrolab(*RUN, status=2).err


def test_r4_digits(surrolab):
    values = [101325.0001, 101325.0002, 1.2345678901234e-11, 0.1 + 0.2, 1e-5]
    write_design(*values)
    write_study("open('out.txt', 'w').write('y = ' + text)")
    surrolab(*RUN)
    assert results()["x"] == results()["y"] == values
    write_study("open('out.txt', 'w').write('y = ' + text)", template="{{ x }} {{x:11.4E}}")
    surrolab(*RUN)
    assert results()["x"] == results()["y"] == [101330, 101330, 1.2346e-11, 0.3, 1e-5]


def test_s4_failed_runs_are_left_out_of_a_model_and_unmade_ones_are_not_failures(surrolab):
    u = np.arange(1, 61)[:, None] * np.sqrt([2, 3, 5]) % 1
    pd.DataFrame(u, columns=list("abc")).to_csv("d.csv", index=False)
    inputs = "".join(f"{name} = {{ low = 0, high = 1 }}\n" for name in "abc")
    g = "a + 2 * b + 3 * c + 0 * sqrt(0.9 - a)"
    Path("s.toml").write_text(f"[inputs]\n{inputs}[outputs]\ny = '{g}'")
    assert "60 runs made, of which 5 failed" in surrolab(*RUN).err
    Path("r.csv").write_text(Path("r.csv").read_text() + "0.5,0.5,0.5,,not run\n")
    fit = "fit r.csv --outputs y --study s.toml --model kriging --save p.surrolab"
    said = surrolab(*fit.split()).err
    assert "1 run excluded: row 61" in said
    assert "5 of 6" in said
    indices = json.loads(surrolab("sensitivity", "p.surrolab", "--json").out)
    totals = {each["input"]: each["total"] for each in indices}
    assert totals == pytest.approx({"a": 1 / 14, "b": 4 / 14, "c": 9 / 14}, abs=0.02)


def test_only_what_is_left_is_made_until_the_simulator_changes(surrolab):
    write_study(
        script := "if x == 2 and not os.path.exists('../../go'): sys.exit('no licence')\n" + DOUBLE
    )
    write_design(1, 2, 3)
    assert "ended with code 1, after 'no licence'" in surrolab(*RUN).err
    write_design(4, 3, 2, 1, 1)
    write_study(script, "timeout = 99")
    Path("go").touch()
    surrolab(*RUN)
    assert (results()["y"], sorted(noted("started"))) == ([8, 6, -1, 2, 2], [1, 1, 2, 3, 4])
    surrolab(*RUN, "--retry")
    assert (results()["y"], len(noted("started"))) == ([8, 6, 4, 2, 2], 6)
    write_study("give(3 * x)")
    assert "5 earlier runs are kept but not used" in surrolab(*RUN).err
    assert results()["y"] == [12, 9, 6, 3, 3]
    with Project("p.surrolab") as project:
        tables = [project.result(e.id).frame for e in project.steps.values() if e.kind == "table"]
    assert [each["y"].to_list() for each in tables] == [[2, 4, 6, 8, 2], [12, 9, 6, 3, 3]]
    write_study(script)
    surrolab(*RUN)
    assert (results()["y"], len(noted("started"))) == ([8, 6, 4, 2, 2], 11)


def test_another_fixed_value_is_another_simulator(surrolab):
    write_design(1)
    for g in (9, 10):
        write_study(
            "give(int(text.split()[1]))",
            inputs=f"x = {{low=0, high=1}}\ng = {g}",
            template="{{x}} {{g}}",
        )
        surrolab(*RUN)
    with Project("p.surrolab") as project:
        assert project.result(project.latest("table").id).frame["y"].to_list() == [10]


def test_a_new_rule_reads_the_runs_again_even_after_a_move(surrolab):
    script = "print('t =', x + 0.5)\n" + DOUBLE
    write_study(script, outputs='y = { file = "out.txt", after = "Y =" }')
    write_design(1, 2)
    assert "out.txt does not hold 'Y ='" in surrolab(*RUN, status=2).err
    Path("moved").mkdir()
    for name in ("p.surrolab", "p.runs"):
        shutil.move(name, "moved")
    rules = 'y = { file = "out.txt", after = "y =" }\nt = { after = "t", high = 2 }\nr = "t / y"'
    write_study(script, outputs=rules)
    assert "t is 2.5, over 2" in surrolab(*RUN, "--save", "moved/p.surrolab").err
    assert results() == {
        "x": [1, 2],
        "y": [2, -1],
        "t": [1.5, -1],
        "r": [0.75, -1],
        "status": ["ok", "failed"],
    }

    shutil.rmtree("moved/p.runs")
    write_study(script, outputs=rules.replace(", high = 2", "") + '\nu = { regex = "= (.*)" }')
    assert "u cannot be read from 2 runs" in surrolab(*RUN, "--save", "moved/p.surrolab").err
    assert (results()["r"], results()["u"], len(noted("started"))) == ([0.75, 0.625], [-1, -1], 2)
    surrolab(*RUN, "--save", "moved/p.surrolab", "--retry")
    assert results()["u"] == [1.5, 2.5]


def test_a_run_that_ends_with_0_can_still_fail(surrolab):
    script = """
    give(x)
    open("solver.lst", "wb").write(b"\\x81 start\\n" + b"No  Convergence" * (x == 2))
    print("all done" if x != 3 else "not all donee")
    """
    checks = "fail_if = 'no convergence'\nfail_unless = ['all done']"
    write_study(
        script,
        checks,
        'y = { file = "out.txt", after = "y", low = 0 }',
        template="{{ x }} no convergence",
    )
    write_design(1, 2, 3, -4)
    assert [each["reason"] for each in json.loads(surrolab(*RUN, "--json").out)] == [
        "",
        "solver.lst, line 2 says 'No  Convergence'",
        "none of its files says 'all done'",
        "y is -4, under 0",
    ]
    assert results()["y"] == [1, -1, -1, -1]


def test_a_file_that_changes_midway_stops_the_batch(surrolab):
    Path("mesh").write_text("coarse")
    write_study("if x == 2: open('../../mesh', 'w').write('fine')\n" + DOUBLE, "files = ['mesh']")
    write_design(1, 2, 3)
    assert "mesh was changed while" in surrolab(*RUN, "--workers", 1, status=2).err
    assert results()["status"] == ["ok", "ok", "not run"]


def test_a_full_disk_gives_no_value_and_loses_no_run(surrolab, monkeypatch):
    write_study(DOUBLE)
    write_design(1, 2, 3)
    usage = shutil.disk_usage(".")
    with monkeypatch.context() as patch:
        patch.setattr(
            shutil, "disk_usage", lambda _: usage._replace(free=10**9 * (2 not in noted("started")))
        )
        said = surrolab(*RUN, "--workers", 1, status=2).err
    assert "Run 2: Cannot write" in said
    assert "run-00002: the disk is full" in said
    assert results()["status"] == ["ok", "not run", "not run"]
    surrolab(*RUN)
    assert sorted(noted("started")) == [1, 2, 2, 3]


def test_formulas_need_no_process(scratch):
    Path("s.toml").write_text(
        "[inputs]\na = {low=0, high=1}\nsoil = {levels=['clay', 'sand']}\n"
        "[outputs]\ny = \"where(soil == 'clay', 2, 3) * a\"\nz = {formula='y ^ 2', unit='m'}"
    )
    found = sl.run("s.toml", pd.DataFrame({"a": [0.5, 1], "soil": ["clay", "sand"]}))
    assert (found["z"].to_list(), found.attrs["units"]) == ([1, 9], {"z": "m"})
    assert not Path("s.runs").exists()
