"""Exported models and scripts, run for real."""

import ctypes
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surrolab as sl
from surrolab.core.project.project import Project

from support import CAUCHY, KERNELS, mixed_runs, needs

pytestmark = pytest.mark.usefixtures("scratch")

NAMES = {"depth": 'dé*/pth "m"\\', "rate": "int ??/\n#", "soil": "so'il /* {0}", "head": '*/ y"""'}
LEVELS = {"clay": "*/ clay", "loam": "lo\\am", "sand": "sånd"}


def awkward(count, seed=0):
    runs = mixed_runs(count, seed).replace(LEVELS).rename(columns=NAMES)
    runs.insert(3, "n", pd.Categorical(np.resize([10, 20, 5], count)))
    runs.insert(4, "fixed", 1.0)
    runs["flow"] = np.exp(2 * runs["flow"]) + runs["n"].astype(float)
    return runs.iloc[:, :5], runs.iloc[:, 5:]


X, Y = awkward(50)
NEW = awkward(12, seed=1)[0]
NEW.iloc[:2, 0] = [4, 58]  # beyond the runs


def in_c(rows, outputs):
    needs("cc")
    flags = [
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Werror",
        "-Wno-unused-variable",
        "-shared",
        "-fPIC",
    ]
    library = Path(f"m{len(list(Path().glob('*.so')))}.so").resolve()
    subprocess.run(["cc", *flags, "m.c", "-o", library, "-lm"], check=True)
    found, predict = np.empty((len(rows), outputs)), ctypes.CDLL(library).surrolab_predict
    for x, y in zip(np.ascontiguousarray(rows, dtype=float), found, strict=True):
        predict(x.ctypes, y.ctypes)
    return found


def agrees(model, new=NEW):
    expected = np.asarray(model.predict(new)).reshape(len(new), -1)
    numbers = pd.DataFrame(new).copy()
    if NAMES["soil"] in numbers:
        numbers[NAMES["soil"]] = numbers[NAMES["soil"]].map(
            {e: at for at, e in enumerate(LEVELS.values())}
        )
    sl.export(model, "m.py"), sl.export(model, "m.c")
    predict = runpy.run_path("m.py")["predict"]
    close = pytest.approx(expected, abs=1e-5 * np.nanmax(np.ptp(expected, axis=0)), nan_ok=True)
    for rows in (new, np.asarray(new), numbers.to_numpy(float)):
        assert predict(rows).reshape(expected.shape) == close
    assert in_c(numbers, expected.shape[1]) == close


@pytest.mark.parametrize(
    "model",
    [
        *(sl.Kriging(kernel) for kernel in KERNELS),
        sl.Kriging(form="product", warp=True, levels="latent", trend="quadratic"),
        sl.Kriging(form="isotropic", trend="fourier", robust=True),
        sl.Kriging("power-exponential", form="radial", select="marrel", inner="leave-one-out"),
        sl.Auto(),
        sl.PLS(degree=3),
        sl.PLS(select=None, centre=False, joint=True),
        sl.PLS(splines=True, knots=2),
        sl.Linear(),
    ],
    ids=repr,
)
def test_both_languages_predict_as_the_model_does(model):
    agrees(model.fit(X, Y.assign(flat=-2.5)))


def test_fields_fidelities_and_related_outputs():
    head, is_fine = Y.iloc[:, 0], np.arange(50) % 4 == 0
    curve = pd.DataFrame({f"c@{t}": np.exp(-((head - t) ** 2)) for t in range(30)})
    agrees(sl.Field().fit(X, curve.assign(**{"c@3": np.nan, "y": head})))
    agrees(sl.MultiFidelity().fit(X, head * np.where(is_fine, 1, 2), level=is_fine * 1))
    agrees(sl.Cokriging().fit(X, pd.DataFrame({"a": -head, "b": head.where(is_fine)})))
    agrees(sl.Kriging().fit(X.iloc[:, 2:4], head), NEW.iloc[:, 2:4])  # levels alone


def test_a_plugins_kernel_is_exported_or_named(add_plugin):
    add_plugin("cauchy.py", CAUCHY)
    agrees(sl.Kriging("cauchy").fit(X, Y))
    add_plugin("cauchy.py", CAUCHY.replace("(1 + s * s)", "__import__('numpy').hypot(1, s)"))
    with pytest.raises(sl.InputError, match="a plugin whose formula cannot be exported"):
        sl.export(sl.Kriging("cauchy").fit(X, Y), "m.c")


def test_by_the_command_with_numpy_alone_and_bad_cases(surrolab):
    sl.save_model(model := sl.Kriging().fit(X, Y["flow"]), "p.surrolab")
    surrolab("export", "p.surrolab", "-o", "m.py"), surrolab("export", "p.surrolab", "-o", "m.c")
    program = (
        "import m, sys; print(m.predict([30, 2e-4, 1, 20, 1])[0]);"
        "assert not {'surrolab', 'scipy', 'pandas'} & {*sys.modules}"
    )
    printed = subprocess.check_output([sys.executable, "-c", program])
    assert float(printed) == pytest.approx(
        model.predict([[30, 2e-4, "lo\\am", 20, 1]])[0], abs=1e-4
    )
    predict = runpy.run_path("m.py")["predict"]
    assert np.isnan(predict([[np.nan, 2e-4, 1, 20, 1]])).all()
    assert np.isnan(in_c([[np.nan, 2e-4, 1, 20, 1], [30, 2e-4, 3, 20, 1]], 1)).all()
    with pytest.raises(ValueError, match="has no level 'peat'"):
        predict([[30, 2e-4, "peat", 20, 1]])
    assert ".py or .c" in surrolab("export", "p.surrolab", "-o", "m.f90", status=2).err


@pytest.mark.parametrize("model", [sl.Boosting(trees=5), sl.Kriging(whole_up_to=60)], ids=repr)
def test_what_cannot_be_exported(model):
    with pytest.raises(sl.InputError, match="cannot be exported"):
        sl.export(model.fit(*awkward(70)), "m.py")
    assert not Path("m.py").exists()


def test_a_script_repeats_every_kind_of_step(surrolab):
    shutil.copy(Path(__file__).parent / "project" / "version-1.surrolab", "p.surrolab")
    surrolab("project", "p.surrolab", "--rename", "model 2", 'import os; "2"')
    Path("scripts").mkdir()
    surrolab("export", "p.surrolab", "--script", "-o", "scripts/study.py")
    again = runpy.run_path("scripts/study.py")
    with Project("p.surrolab") as project:
        stored = {step.name: project.result(id) for id, step in project.steps.items()}
    pd.testing.assert_frame_equal(again["design_1"].table, stored["design 1"].runs.frame)
    assert again["validation_1"].scores["q2"][:2].to_numpy() == pytest.approx(
        stored["validation 1"].scores()["q2"][:2]
    )
    assert again["sensitivity_1"]["total"].to_numpy() == pytest.approx(
        stored["sensitivity 1"].frame["total"], abs=1e-3
    )
    assert again["prediction_1"]["head"].to_numpy() == pytest.approx(
        stored["prediction 1"].frame["head"]
    )
    for name, variable in {
        'import os; "2"': "import_os_2",
        "fidelities": "fidelities",
        "field": "field",
    }.items():
        new = mixed_runs(5, seed=2)
        assert np.ravel(again[variable].predict(new)) == pytest.approx(
            np.ravel(sl.load_model("p.surrolab", name).predict(new)), abs=1e-3
        )


def test_a_table_that_lacks_a_name_is_not_read_by_position():
    sl.export(sl.Kriging().fit(X, Y["flow"]), "m.py")
    predict = runpy.run_path("m.py")["predict"]
    with pytest.raises(ValueError, match="no column named"):
        predict(X.rename(columns={X.columns[0]: "other"}))
    gaps = X.head(2).convert_dtypes()
    gaps.iloc[0, 0] = gaps.iloc[1, 2] = pd.NA
    assert np.isnan(predict(gaps)).all()


def test_a_script_with_edits_gives_what_the_report_does(surrolab):
    a, b = np.random.default_rng(0).uniform(1, 2, (2, 60))
    runs = pd.DataFrame({"a": a, "b": b, "y": a + 3 * a / b + 5.0 * (np.arange(60) == 19)})
    runs[:45].to_csv("runs.csv", index=False), runs[45:].to_csv("test.csv", index=False)
    edits = ["--derive", "ratio = a / b", "--exclude", "1,2,3", "--inputs", "a,ratio"]
    options = ["--outputs", "y", "--model", "kriging", "--robust", "--test", "test.csv"]
    surrolab("fit", "runs.csv", *edits, *options, "--save", "p.surrolab")
    surrolab("export", "p.surrolab", "--script", "-o", "study.py")
    with pytest.warns(sl.Notice):
        again = runpy.run_path("study.py")
    assert again["suspects_1"]["row"].to_list() == [20]
    assert again["validation_1"].scores["q2"].iloc[0] > 0.999
    assert set(again["indices"]["input"]) == {"a", "ratio"}
    surrolab("export", "p.surrolab", "-o", "m.c")
    assert 'Give "ratio" as "a / b"' in Path("m.c").read_text()
