"""Strangers' plugins: from a package, from single files, and faulty ones."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import surrolab as sl
from surrolab.core.extension import KINDS
from surrolab.core.extension.hooks import Hooks
from surrolab.core.options import Several
from surrolab.testing import check_plugin

from support import (
    CAUCHY,
    CRITERIA,
    INDICES,
    INPUTS,
    KERNELS,
    TRENDS,
    f,
    lattice,
    mixed_runs,
    new_points,
    q2,
)

FIT = ("fit", "runs.csv", "--outputs", "head", "--inputs", ",".join(INPUTS))
FORMULA = "return (1 + s * s) ** -self.tail"


@pytest.fixture
def runs(surrolab):
    (table := mixed_runs()).to_csv("runs.csv", index=False)
    return table


def test_the_example_package_installed_and_used(runs, tmp_path):
    source = shutil.copytree(Path(__file__).parents[2] / "examples" / "surrolab-extras", "source")
    pip = "-m pip install --quiet --no-deps --no-index --no-build-isolation --target site"
    subprocess.run([sys.executable, *pip.split(), f"./{source}"], check=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout

    def surrolab(*arguments):
        return json.loads(python("-m", "surrolab", *arguments, "--json"))

    theirs = {
        each["name"]: each["options"]
        for each in surrolab("plugins")
        if each["provider"] == "surrolab-extras"
    }
    assert theirs == {"rational-quadratic": ["mixing"], "powers": ["degree"], "tornado": ["tail"]}
    flags = "--kernel rational-quadratic --mixing 5 --trend powers --degree 2 --save m.surrolab"
    assert surrolab(*FIT, *flags.split())[0]["q2"] > 0.999
    predicted = [each["head"] for each in surrolab("predict", "m.surrolab", "runs.csv")]
    assert predicted == pytest.approx(runs["head"], abs=1e-3)
    swings = {
        each["input"]: each["swing"]
        for each in surrolab("sensitivity", "m.surrolab", "--method", "tornado", "--tail", "0.01")
    }
    assert swings["soil"] == pytest.approx(1, abs=0.01)
    checks = "check_plugin(RationalQuadratic), check_plugin(Powers), check_plugin(Tornado)"
    python("-c", f"from surrolab_extras import *; from surrolab.testing import *; {checks}")


def test_a_single_file_gets_flags_and_is_kept_in_projects(add_plugin, surrolab, runs):
    add_plugin("cauchy.py", CAUCHY + "print('loaded')")
    printed = surrolab(*FIT, "--kernel", "cauchy", "--tail", 2, "--save", "m.surrolab", "--json")
    assert json.loads(printed.out)[0]["q2"] > 0.999
    expected = (
        sl.Kriging({"name": "cauchy", "tail": 2}).fit(runs[INPUTS], runs["head"]).predict(runs)
    )
    assert np.array_equal(sl.load_model("m.surrolab").predict(runs), expected)

    assert "cauchy.py is switched off" in surrolab("plugins", "--off", "cauchy.py").err
    assert (
        "The kernel 'cauchy'" in surrolab("project", "m.surrolab", "--rename", "model 1", "old").err
    )
    assert "The kernel 'cauchy'" in surrolab("predict", "m.surrolab", "runs.csv", status=2).err
    surrolab(*FIT, "--save", "m.surrolab")
    surrolab("plugins", "--on", "cauchy.py")
    assert np.array_equal(sl.load_model("m.surrolab", "old").predict(runs), expected)


@pytest.mark.parametrize("taken", ["save", "folds"])
def test_an_option_whose_flag_is_taken_gets_another(add_plugin, surrolab, runs, taken):
    add_plugin("cauchy.py", CAUCHY.replace("tail", taken))
    surrolab(
        *FIT, "--kernel", "cauchy", f"--cauchy-{taken}", 0.5, "--folds", 3, "--save", "m.surrolab"
    )
    assert dict(sl.load_model("m.surrolab").kernel) == {taken: 0.5}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import surrolab as sl", "import absent", "ModuleNotFoundError: No module named 'absent'"),
        ("class Cauchy", "clas Cauchy", "SyntaxError"),
        ("import surrolab as sl", "raise SystemExit(3)", "SystemExit"),
        ("@sl.hookimpl", "", "no function in it is marked"),
        ("surrolab_kernels", "surrolab_kernel", "unknown hook 'surrolab_kernel'"),
        ("return [Cauchy]", "return 1 / 0", "ZeroDivisionError"),
        ("return [Cauchy]", "return Cauchy", "must return a list"),
        ("return [Cauchy]", "return [42]", "derived from surrolab.Kernel"),
        ('"cauchy"', '"matern52"', "'matern52' is refused: surrolab already has a kernel of that"),
        ('name: ClassVar[str] = "cauchy"', "", "it needs a name"),
        ("def correlation", "def corelation", "it lacks correlation"),
        ('= sl.option(1.0, "Tail", "The exponent.", gt=0)', "", "tail needs a default"),
        (FORMULA, "return 1.0", "must have the shape of s"),
        (FORMULA, "return s * float('nan')", "between −1 and 1"),
        (FORMULA, "return 0.5 / (1 + s)", "correlation(0) must be 1"),
        (FORMULA, "return 1 / (1 + s**4)", "not positive definite in 1"),
        (
            FORMULA,
            "return (1 - s).clip(0)",
            "not positive definite in 2 dimension(s). Set radial_up_to",
        ),
        (
            FORMULA,
            FORMULA + "\n    def with_slope(self, s): return self.correlation(s), s",
            "with_slope(s) disagrees",
        ),
    ],
)
def test_a_faulty_plugin_is_named_and_the_rest_works(add_plugin, surrolab, old, new, message):
    add_plugin("bad.py", CAUCHY.replace(old, new))
    add_plugin("good.py", CAUCHY.replace("cauchy", "sound"))
    printed = surrolab("plugins", "--json")
    [problem] = [line for line in printed.err.splitlines() if "Plugin bad.py" in line]
    assert message in problem
    assert [each["name"] for each in json.loads(printed.out)] == [
        *KERNELS,
        "sound",
        *TRENDS,
        *CRITERIA,
        *INDICES,
    ]


def test_a_plugin_that_fails_at_work_is_named(add_plugin, surrolab, runs):
    add_plugin("cauchy.py", CAUCHY.replace(FORMULA, "assert self.tail < 2; " + FORMULA))
    assert (
        "The kernel 'cauchy' failed"
        in surrolab(*FIT, "--kernel", "cauchy", "--tail", 3, status=2).err
    )


class Shaped(sl.Kernel):
    name: ClassVar[str] = "shaped"
    shape: ClassVar[sl.Shape] = sl.Shape("tail", 0.1, 10, 1)
    tail: Several[float] | None = sl.option(None, "Tail", "The exponent.")

    def correlation(self, s):
        return (1 + s * s) ** -np.reshape(self.tail, (-1,) + (1,) * (s.ndim - 1))


@pytest.mark.parametrize("form", ["radial", "product"])
def test_a_kernel_needs_no_gradient_even_for_its_shape(form):
    x, new = lattice(40, 3), new_points(3)
    assert q2(f(new), sl.Kriging(Shaped(), form=form).fit(x, f(x)).predict(new)) > 0.999


def test_a_model_that_could_not_be_reopened_is_not_saved(tmp_path):
    x = lattice(20, 3)
    with pytest.raises(sl.InputError, match="plugins are installed"):
        sl.save_model(sl.Kriging(Shaped()).fit(x, f(x)), tmp_path / "m.surrolab")


class Ragged(sl.Basis):
    name: ClassVar[str] = "ragged"

    def terms(self, x):
        return x

    def names(self, inputs):
        return ["only one"]


class Endless(sl.Criterion):
    name: ClassVar[str] = "endless"

    def loss(self, design, candidates):
        return np.inf


class Flat(sl.Index):
    name: ClassVar[str] = "flat"

    def compute(self, subject, handle):
        return {"same": [1, 1, 1]}


@pytest.mark.parametrize(
    ("plugin", "message"),
    [
        (Ragged, "a column for each name"),
        (Endless, "one finite number"),
        (Flat, "'flat' must give named arrays"),
    ],
)
def test_the_public_checks_explain_a_fault(plugin, message):
    with pytest.raises(AssertionError, match=f"{plugin.__name__}: .*{message}"):
        check_plugin(plugin)


def test_the_built_in_plugins_pass_them():
    plugins = [plugin for kind in KINDS for plugin in kind.variants().values()]
    assert [check_plugin(each) for each in plugins] == [None] * 26


def test_every_hook_is_documented_and_called(add_plugin):
    hooks = [name for name in vars(Hooks) if name.startswith("surrolab_")]
    assert hooks == [kind.hook for kind in KINDS]
    assert all(getattr(Hooks, name).__doc__ for name in hooks)
    source = CAUCHY.replace("Kernel", "Criterion").replace("kernels", "criteria")
    add_plugin(
        "trace.py", source.replace("correlation(self, s)", "loss(self, design, candidates, s=1)")
    )
    assert list(sl.Criterion.variants()) == [*CRITERIA, "cauchy"]


def test_options_of_other_types_get_flags(add_plugin, surrolab, runs):
    more = "    order: Literal[1, 2] = 1\n    cap: Literal['auto'] | int = 'auto'\n    tail:"
    add_plugin("cauchy.py", "from typing import Literal" + CAUCHY.replace("    tail:", more))
    surrolab(*FIT, "--kernel", "cauchy", "--order", 2, "--cap", 7, "--save", "m.surrolab")
    assert dict(sl.load_model("m.surrolab").kernel) == {"order": 2, "cap": 7, "tail": 1}
