"""Samples and functions that several test files use."""

import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import psutil
import pytest

import surrolab as sl

KERNELS = list(sl.Kernel.variants())
TRENDS = list(sl.Basis.variants())
CRITERIA = ["D", "A", "I", "G", "bayesian-D"]
INDICES = ["auto", "sobol", "shapley", "morris", "hsic", "src", "binned", "si-vip"]


def lattice(n, d, first=1):
    return np.outer(np.arange(first, first + n), np.sqrt([2, 3, 5][:d])) % 1


def new_points(d):
    return lattice(1000, d, first=1001)


def f(u):
    return np.sin(6 * u[:, 0]) + 2 * u[:, 1] ** 2 + u[:, 0] * u[:, 2]


def g(u):
    return np.asarray(u) @ [1, 2, 3]


def ishigami(u):
    a, b, c = (np.pi * (2 * u[:, :3] - 1)).T
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


def sample(function, runs, inputs, seed=0):
    """Random runs, and a thousand other points with their values."""
    x, new = np.split(np.random.default_rng(seed).random((runs + 1000, inputs)), [runs])
    return x, function(x), new, function(new)


def q2(truth, predicted):
    return 1 - np.mean((truth - predicted) ** 2) / np.var(truth)


def mixed_runs(n=60, seed=0):
    """Two numeric inputs in unlike units, a categorical one, and two outputs."""
    rng = np.random.default_rng(seed)
    runs = pd.DataFrame(
        {
            "depth": rng.uniform(10, 50, n),
            "rate": rng.uniform(1e-4, 3e-4, n),
            "soil": rng.choice(["clay", "loam", "sand"], n),
        }
    )
    shift = runs["soil"].map({"clay": 0.0, "loam": 0.4, "sand": 1.0}).astype(float)
    runs["head"] = 3 * np.sin(runs["depth"] / 10) + 2e3 * runs["rate"] + shift
    runs["flow"] = 1e4 * runs["rate"] * (1 + 0.1 * shift)
    return runs


INPUTS, OUTPUTS = ["depth", "rate", "soil"], ["head", "flow"]

CAUCHY = '''
from typing import ClassVar
import surrolab as sl

class Cauchy(sl.Kernel):
    """Heavy tails."""
    name: ClassVar[str] = "cauchy"
    tail: float = sl.option(1.0, "Tail", "The exponent.", gt=0)

    def correlation(self, s):
        return (1 + s * s) ** -self.tail

@sl.hookimpl
def surrolab_kernels():
    return [Cauchy]
'''


def write_study(script="", simulator="", outputs='y = { file = "out.txt", after = "y =" }', **more):
    """s.toml in the current folder, whose simulator is a script that has its input as `x`."""
    inputs = more.get("inputs", "x = { low = 0, high = 100 }")
    Path("in.txt").write_text(more.get("template", "{{ x }}\n"))
    Path("sim.py").write_text(PREAMBLE.format(records=str(Path.cwd())) + dedent(script))
    Path("s.toml").write_text(
        f"[inputs]\n{inputs}\n[simulator]\ncommand = [{sys.executable!r}, '-S', 'sim.py']\n"
        f"templates = ['in.txt']\n{simulator}\n[outputs]\n{outputs}\n"
    )


PREAMBLE = """
import os, signal, subprocess, sys, time
text = open("in.txt").read()
x = float(text.split()[0])
def note(name, value):
    with open(os.path.join({records!r}, name), "a") as file: print(value, file=file)
def give(y): open("out.txt", "w").write(f"y = {{y!r}}")
def hang(**options):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], **options)
    note("pids", os.getpid()), note("pids", child.pid)
def wait_for(name):
    while not os.path.exists(os.path.join({records!r}, name)): time.sleep(0.02)
note("started", x)
"""
DOUBLE = "give(2 * x)"


def noted(name):
    return [float(each) for each in Path(name).read_text().split()] if Path(name).exists() else []


def write_design(*values):
    Path("d.csv").write_text("\n".join(["x", *map(repr, values)]))


def soon(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def alive():
    """Those of the script's own processes that still are."""
    found = []
    for pid in noted("pids"):
        with suppress(psutil.NoSuchProcess):
            if (process := psutil.Process(int(pid))).status() != "zombie":
                found.append(process)
    return found


def needs(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
