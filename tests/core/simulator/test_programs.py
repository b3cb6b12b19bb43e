"""What a program is given: its files, its arguments and its environment."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surrolab as sl
from surrolab.core.simulator.commands import line_of, words_of

from support import DOUBLE, needs, noted, write_design, write_study

NASTY = "a b; touch $HOME/x `id` 'q' \"r\" > {{ x }} \\"
CHAIN = """
[inputs]
x = {{ low = 0, high = 9 }}
n = {{ law = "integer", low = 1, high = 5 }}
word = {{ levels = ["plain", {nasty}] }}
[simulator]
command = [
    ["./first.sh", "--word={{{{ word }}}}", "{{{{ n }}}}"],
    [{python!r}, "tools/second.py", "<", "deck.txt", ">", "out.json"],
]
templates = ["deck.txt.tpl"]
files = ["data", "*.lib"]
environment = {{ MODE = "$OUTER-{{{{ x:.1f }}}}" }}
[outputs]
y = {{ file = "out.json", json = "y" }}
"""
SECOND = """
import json, os, sys, helper
seen = [open("args").read(), sys.stdin.read(), os.environ["MODE"], open("data/deep/d").read()]
print(json.dumps({"y": helper.ONE, "seen": [*seen, open("m.lib").read()]}))
"""


@pytest.fixture
def chain(scratch, monkeypatch):
    """A study in a folder of its own, and a design of one run."""
    monkeypatch.setenv("OUTER", "out")
    files = {
        "s.toml": CHAIN.format(python=sys.executable, nasty=json.dumps(NASTY)),
        "first.sh": '#!/bin/sh\nprintf "%s|" "$@" > args',
        "tools/second.py": SECOND,
        "tools/helper.py": "ONE = 1",
        "deck.txt.tpl": "{{x}} {{ n:3d }} {# {% {{1,2},{3}}",
        "data/deep/d": "data",
        "m.lib": "lib",
    }
    for name, text in files.items():
        Path("my study", name).parent.mkdir(parents=True, exist_ok=True)
        Path("my study", name).write_text(text)
    Path("my study/first.sh").chmod(0o755)
    return "my study/s.toml", pd.DataFrame({"x": [2.54], "n": [3], "word": [NASTY]})


def seen_in(folder):
    return json.loads(Path(folder, "run-00001/out.json").read_text())["seen"]


EXPECTED = [f"--word={NASTY}|3|", "2.5   3 {# {% {{1,2},{3}}", "out-2.5", "data", "lib"]


def test_a_chain_gets_values_as_single_arguments(chain):
    assert sl.run(*chain)[["x", "y"]].to_numpy().tolist() == [[2.5, 1]]
    assert seen_in("s.runs") == EXPECTED


def test_so_does_one_that_is_written_for_another_machine(chain):
    sl.write_runs(*chain, "away")
    subprocess.run(["sh", "away/run-all.sh"], check=True)
    assert seen_in("away") == EXPECTED
    assert sl.collect_runs(*chain, "away")["y"].to_list() == [1]


@given(st.lists(st.text(st.sampled_from("ab {}'\"\\\n#$"), max_size=8), min_size=1, max_size=4))
def test_a_command_survives_being_shown_as_a_line(words):
    assert words_of(line_of(words)) == words


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "shift_jis"])
def test_a_template_keeps_its_encoding_and_line_ends(scratch, encoding):
    text = "{{ x }}\r\n" + ("温度、単位" if encoding == "shift_jis" else "température °C") + "\r\n"
    write_study()
    Path("sim.py").write_text("open('out.txt', 'w').write('y = 1')")
    Path("in.txt").write_bytes(text.encode(encoding))
    folder = sl.trial_run("s.toml")["folder"]
    assert Path(folder, "in.txt").read_bytes() == text.replace("{{ x }}", "50.0").encode(encoding)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "s.toml",
            repr(sys.executable),
            "'no-such-solver'",
            "no program 'no-such-solver' on the PATH",
        ),
        ("s.toml", repr(sys.executable), "'./in.dat'", "in.dat may not be run"),
        ("s.toml", "'-S'", "'|'", "simulator.command: '|' needs a shell"),
        ("s.toml", "'in.txt'", "'im.txt'", "im.txt: No such file"),
        ("s.toml", "templates", "files = ['*.msh']\ntemplates", "There is no file"),
        ("s.toml", "templates", "template", "simulator.template: there is no such option. Did you"),
        ("s.toml", "templates", "timeout = -1\ntemplates", "simulator.timeout: should be greater"),
        ("s.toml", "templates", "function = 'a.py:b'\ntemplates", "has both"),
        (
            "s.toml",
            "[simulator]",
            "k = {low=0, high=1}\n[simulator]",
            "No template or command uses k",
        ),
        (
            "s.toml",
            "after",
            "afer",
            "outputs.y.afer: there is no such option. Did you mean 'after'",
        ),
        ("s.toml", "after", "regex = 'a', after", "give only one of after and regex"),
        ("s.toml", '"out.txt"', '"../out.txt"', "inside the run's folder"),
        ("s.toml", "\ny = ", "\nx = ", "has the name of an input"),
        (
            "s.toml",
            "[outputs]",
            "[outputs]\nz = 'y + 1'",
            "formula of z: There is no input or earlier",
        ),
        (
            "in.txt",
            "{{ x }}",
            "{{ x }}\n\n{{ xx }}",
            "in.txt, line 3: there is no input 'xx'. Did you",
        ),
        ("in.txt", "{{ x }}", "{{ x:F10.3 }}", "in.txt, line 1: 'F10.3' is not a format"),
        ("in.txt", "{{ x }}", "{{ x:4.2f }}", "in.txt, line 1: x is 12.50, which is wider"),
        ("sim.py", "2 * x", "float('nan')", "failed: out.txt, line 1: 'nan' is not a number"),
        ("sim.py", "give(2 * x)", "os.kill(os.getpid(), 11)", "ended by the signal SIGSEGV"),
    ],
)
def test_a_trial_run_names_what_is_wrong(surrolab, file, old, new, message):
    write_study(DOUBLE)
    Path("in.dat").touch()
    assert "y         100" in surrolab("run", "s.toml", "--trial").out
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert message in surrolab("run", "s.toml", "--trial", status=2).err


def test_an_input_may_reach_a_template_through_a_formula_or_a_sum(scratch):
    inputs = (
        "lx = {low=0, high=2}\nx = {formula='10 ^ lx'}\na = {low=0, high=1}\nb = {low=0, high=1}"
    )
    write_study(DOUBLE, inputs=inputs, template="{{ x }} {{ a }}")
    Path("s.toml").write_text("mixtures = [['a', 'b']]\n" + Path("s.toml").read_text())
    trial = sl.trial_run("s.toml")
    assert (trial["y"], trial["a"] + trial["b"]) == (20, pytest.approx(1))


def test_other_exit_codes_may_be_good(surrolab):
    write_study(DOUBLE + "; sys.exit(3)", "exit_codes = [0, 3]")
    write_design(1)
    assert surrolab("run", "s.toml", "d.csv").out == "x,y,status\n1.0,2.0,ok\n"
    assert noted("started") == [1]


def test_ngspice_finds_the_cutoff_of_a_filter(scratch):
    needs("ngspice")
    Path("filter.cir").write_text(
        "RC filter\n.include models.lib\nR1 in out {{ r }}\nC1 out 0 {{ c }}\n.control\n"
        "ac dec 400 1 100k\nmeas ac cutoff when vdb(out)=-3.0103\nquit\n.endc\n.end\n"
    )
    Path("models.lib").write_text("V1 in 0 AC 1\n")
    Path("s.toml").write_text(
        "[inputs]\nr = { low = 500, high = 5000 }\nc = { low = 1e-12, high = 1e-6 }\n"
        '[simulator]\ncommand = ["ngspice", "-b", "filter.cir", "-o", "filter.log"]\n'
        'templates = ["filter.cir"]\nfiles = ["models.lib"]\ntimeout = 60\n'
        'fail_if = ["no convergence"]\n'
        '[outputs]\ncutoff = { file = "filter.log", after = "cutoff =" }'
    )
    design = pd.DataFrame({"r": [500, 1234.5, 5000, 500], "c": [1e-6, 2.2e-7, 1e-8, 1e-12]})
    with pytest.warns(sl.Notice, match="Run 4 .* filter.log does not hold 'cutoff ='"):
        found = sl.run("s.toml", design)
    exact = 1 / (2 * np.pi * design["r"] * design["c"])
    assert found["cutoff"].to_list() == pytest.approx([*exact[:3], np.nan], rel=1e-3, nan_ok=True)
