"""Inputs that vary at random over a grid."""

import re
from pathlib import Path

import numpy as np
import pytest

import surrolab as sl
from surrolab.core.inputs.draft import Draft

import textbook

STUDY = """
[inputs]
k = {{ law = "lognormal", median = 10, factor = 2 }}
a = {{ low = 0, high = 1 }}
[fields]
k = {{ {field} }}
"""
FIELD = "cells = [6, 4], size = [60, 20], length = [40, 10]"


@pytest.fixture
def study(scratch):
    def write(field=FIELD, more=""):
        Path("s.toml").write_text(STUDY.format(field=field) + more)
        return sl.read_space("s.toml")

    return write


def test_the_terms_are_the_leading_eigenvectors(study):
    space = study()
    places = np.array([(10 * x + 5, 5 * y + 2.5) for y in range(4) for x in range(6)])
    values, vectors = np.linalg.eigh(textbook.product(textbook.matern52, places, places, [40, 10]))
    count = np.searchsorted(values[::-1].cumsum(), 0.95 * 24) + 1
    assert list(space.inputs) == [*(f"k@{at + 1}" for at in range(count)), "a"]
    modes = np.array([np.log2(space.fields["k"].values(e) / 10).ravel() for e in np.eye(count)])
    kept = vectors[:, -count:]
    assert modes.T @ modes == pytest.approx(kept * values[-count:] @ kept.T, abs=1e-8)


@pytest.mark.parametrize(
    "more", ["", ", kernel = { name = 'power-exponential', power = [1.9] }, share = 0.8"]
)
def test_it_survives_the_file_and_the_grid_of_the_window(study, more):
    space = study(FIELD + more)
    sl.write_space(space, "again.toml")
    assert sl.read_space("again.toml").model_dump() == space.model_dump()
    assert Draft.of(space).space().model_dump() == space.model_dump()


def test_a_template_and_a_function_get_the_array(study):
    Path("k.txt").write_text("fine\n{{ k }}\ncoarse\n{{ k:3x2 9.4f }}\na = {{ a }}\n")
    rules = "[outputs]\nfine = { grid = 'fine' }\ncoarse = { grid = 'coarse', size = [60, 20] }"
    space = study(more=f"[simulator]\ncommand = 'cat k.txt'\ntemplates = 'k.txt'\n{rules}")
    run = sl.run("s.toml", space.sample(1)).iloc[0]
    array = space.with_arrays(run)["k"]
    assert run.filter(like="fine@").to_numpy(float) == pytest.approx(array.ravel(), rel=1e-15)
    assert run["coarse@30:15"] == pytest.approx(np.exp(np.log(array[2:, 2:4]).mean()), abs=1e-4)
    Path("m.py").write_text("def f(k, a): return {'corner': k[3, 5], 'map': k}")
    study(more="[simulator]\nfunction = 'm.py:f'")
    run = sl.run("s.toml", space.sample(1)).iloc[0]
    assert run["corner"] == run["map@6:4"] == array[3, 5]


@pytest.mark.parametrize("method", ["sobol", "shapley"])
def test_it_is_one_input_in_the_indices(study, method):
    space = study()
    found = sl.sensitivity(lambda x: x["k@1"] * x["k@2"] + 12**0.5 * x["a"], space, method)
    assert sorted(found["input"]) == ["a", "k"]
    assert found["total" if method == "sobol" else method].to_numpy() == pytest.approx(
        [0.5, 0.5], abs=0.04
    )


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("cells = [6, 4, 2], length = 1", "fields.k.cells: give one count for a line"),
        ("cells = [6, 4], size = 60, length = 1", "fields.k.size: give one for each of the 2 axes"),
        ("cells = [60, 40], length = 1", "200 terms keep only"),
        ("cells = 9000, length = 1", "less than or equal to 2000"),
        ("cells = 9, length = 1, kernel = 'matern'", "Did you mean 'matern"),
        (f"{FIELD} }}\nkk = {{ {FIELD}", "no input 'kk'"),
    ],
)
def test_bad_fields(study, field, message):
    with pytest.raises(sl.InputError, match=message):
        study(field)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ k:4x2 }}", "line 1: a grid of 4x2 does not divide the field's 6x4 cells"),
        ("1", "No template or command uses k\\."),
        ("{{ k }}\n1 2", "line 5: this row has 2 cells, and the first 6"),
    ],
)
def test_a_grid_that_does_not_match(surrolab, study, template, message):
    Path("k.txt").write_text(template + "\na = {{ a }}")
    study(
        more="[simulator]\ncommand = 'cat k.txt'\ntemplates = 'k.txt'\n[outputs]\ny = { grid = '' }"
    )
    assert re.search(message, surrolab("run", "s.toml", "--trial", status=2).err)
