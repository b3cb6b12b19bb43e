"""A stranger's plugins go through the same hooks as the built-in ones."""

import json
from typing import ClassVar

import numpy as np
import pytest

import surrolab as sl
from surrolab.core.extension import KINDS, Shape, registry
from surrolab.core.extension.hooks import Hooks
from surrolab.core.options import Several

from support import INPUTS, f, lattice, mixed_runs, new_points, q2


class Cauchy(sl.Kernel):
    """Heavy tails."""

    name: ClassVar[str] = "cauchy"
    shape: ClassVar[Shape] = Shape("tail", 0.1, 10, 1)
    tail: Several[float] | None = sl.option(None, "Tail", "The exponent.")

    def correlation(self, s):
        return (1 + s * s) ** -np.reshape(self.tail, (-1,) + (1,) * (s.ndim - 1))


class Cubes(sl.Basis):
    name: ClassVar[str] = "cubes"

    def terms(self, x):
        return x**3

    def names(self, inputs):
        return [f"{name}^3" for name in inputs]


class Trace(sl.Criterion):
    name: ClassVar[str] = "trace"

    def loss(self, design, candidates):
        return -np.sum(design**2)


class Swing(sl.Index):
    name: ClassVar[str] = "swing"

    def compute(self, subject, handle):
        moves = 0.49 * np.eye(len(subject.laws.groups))
        up, down = (subject.evaluate(subject.laws.draw(0.5 + way)) for way in (moves, -moves))
        return {"swing": np.abs(up - down)}


class Stranger:
    surrolab_kernels = sl.hookimpl(lambda self: [Cauchy])
    surrolab_bases = sl.hookimpl(lambda self: [Cubes])
    surrolab_criteria = sl.hookimpl(lambda self: [Trace])
    surrolab_indices = sl.hookimpl(lambda self: [Swing])


@pytest.fixture
def stranger():
    registry.register(Stranger(), "stranger")
    yield
    registry.unregister("stranger")


def test_every_hook_is_documented_and_listed(stranger, surrolab):
    hooks = [name for name in vars(Hooks) if name.startswith("surrolab_")]
    assert hooks == [kind.hook for kind in KINDS]
    assert all(getattr(Hooks, name).__doc__ for name in hooks)
    listed = json.loads(surrolab("plugins", "--json").out)
    theirs = {each["kind"]: each["name"] for each in listed if each["provider"] == "stranger"}
    assert theirs == {"kernel": "cauchy", "basis": "cubes", "criterion": "trace", "index": "swing"}


@pytest.mark.parametrize("form", ["radial", "product"])
def test_a_kernel_needs_no_gradient(stranger, form):
    x, new = lattice(40, 3), new_points(3)
    assert q2(f(new), sl.Kriging("cauchy", "cubes", form=form).fit(x, f(x)).predict(new)) > 0.999


def test_plugins_get_flags_and_are_kept_in_projects(stranger, surrolab):
    runs = mixed_runs()
    runs.to_csv("runs.csv", index=False)
    flags = "--inputs depth,rate,soil --outputs head --kernel cauchy --tail 2 --save m.surrolab"
    surrolab("fit", "runs.csv", *flags.split())
    expected = sl.Kriging(Cauchy(tail=2)).fit(runs[INPUTS], runs["head"]).predict(runs)
    assert np.array_equal(sl.load_model("m.surrolab").predict(runs), expected)
    assert (
        "depth matters most (swing"
        in surrolab("sensitivity", "m.surrolab", "--method", "swing").out
    )


def test_a_missing_plugin_is_named(tmp_path):
    x = lattice(20, 3)
    sl.save_model(sl.Kriging(Cauchy()).fit(x, f(x)), tmp_path / "m.surrolab")
    with pytest.raises(sl.InputError, match="no kernel named 'cauchy'"):
        sl.load_model(tmp_path / "m.surrolab")
