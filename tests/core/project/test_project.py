import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import surrolab as sl
from surrolab.core.project.fit_step import FitStep
from surrolab.core.project.project import Project
from surrolab.core.project.steps import KINDS, ValidationStep
from surrolab.core.runs.table import Table
from surrolab.core.simulator.batch import Batch
from surrolab.core.simulator.kit import Kit

from support import INPUTS, KERNELS, OUTPUTS, mixed_runs

RUNS, NEW = mixed_runs(), mixed_runs(9, seed=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.surrolab"


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_model_predicts_the_same_after_reopening(path, kernel):
    y = RUNS[OUTPUTS].assign(flat=1.0)
    model = sl.Kriging(kernel, "linear", levels="latent").fit(RUNS[INPUTS], y)
    sl.save_model(model, path)
    reopened = sl.load_model(path)
    for before, after in zip(
        model.predict_interval(NEW), reopened.predict_interval(NEW), strict=True
    ):
        pd.testing.assert_frame_equal(before, after, check_exact=True)
    assert reopened.notices_ == model.notices_


def test_a_saved_model_can_be_fitted_again_from_its_project(path):
    model = sl.Kriging().fit(RUNS[INPUTS], RUNS["head"], noise_variance=1e-3)
    sl.save_model(model, path, name="mine")
    with Project(path) as project:
        again = project.task(project.model("mine").id).run(sl.Handle())
    assert np.array_equal(again.mean(again.encode(NEW))[:, 0], model.predict(NEW))


def test_a_table_is_kept_as_it_is(path):
    table = pd.DataFrame(
        {
            "é": [0.1, np.nan, np.inf],
            "n": [1, 2, 2**62],
            "b": [True, False, True],
            "t": ["x", None, "1"],
        }
    ).assign(mixed=pd.Series([1.5, "oops", np.nan], dtype=object))
    with Project(path, create=True) as project:
        id = project.add_file("t.csv", Table.of(table))
    with Project(path) as project:
        pd.testing.assert_frame_equal(project.result(id).frame, table)


def test_an_edit_makes_later_steps_stale_and_keeps_their_results(path):
    def compute(project, last):
        for id in project.outdated(last):
            task = project.task(id)
            project.keep(id, task.origin, task.run(sl.Handle()))

    with Project(path, create=True) as project:
        reads = {"table": project.add_file("runs.csv", Table.of(RUNS))}
        model = project.add(FitStep(outputs=OUTPUTS), reads)
        check = project.add(ValidationStep(), {"model": model})
        assert project.outdated(check) == [model, check]
        compute(project, check)
        project.edit(model, FitStep(outputs=["head"]), reads)

    with Project(path) as project:
        assert [project.status(id) for id in (reads["table"], model, check)] == [
            "fresh",
            "stale",
            "stale",
        ]
        assert project.result(check).outputs == ("head", "flow")
        project.edit(model, FitStep(outputs=OUTPUTS), reads)
        assert project.outdated(check) == []
        project.edit(model, FitStep(outputs=["head"]), reads)
        compute(project, model)
        assert project.outdated(check) == [check]


def test_a_change_that_fails_midway_leaves_nothing(path):
    def interrupted(project):
        with project.transaction():
            project.add_file("runs.csv", Table.of(RUNS))
            raise KeyboardInterrupt

    with Project(path, create=True) as project:
        with pytest.raises(KeyboardInterrupt):
            interrupted(project)
        assert project.steps == {}
    assert sql(path, "SELECT * FROM arrays") == []


@pytest.fixture
def saved(path):
    sl.save_model(sl.Kriging().fit(RUNS[INPUTS], RUNS["head"]), path)
    return path


def test_the_file_is_version_1_with_a_rollback_journal(saved):
    assert sql(saved, "PRAGMA user_version") == [(1,)]
    assert sql(saved, "PRAGMA journal_mode") == [("delete",)]
    assert all(blob.startswith(b"\x93NUMPY") for (blob,) in sql(saved, "SELECT npy FROM arrays"))


def pickled(path):
    with (path.parent / "objects.npy").open("w+b") as file:
        np.save(file, np.array([print], dtype=object))
        file.seek(0)
        sql(path, "UPDATE arrays SET npy = ?", file.read())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: sql(path, "PRAGMA user_version = 2"), "newer surrolab"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "not a surrolab project"),
        (lambda path: path.write_text("a,b\n1,2\n" * 99), "not a surrolab project"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "cut short"),
        (lambda path: sql(path, "DELETE FROM arrays"), "damaged"),
        (pickled, "damaged"),
    ],
)
def test_files_that_cannot_be_read(saved, damage, message):
    damage(saved)
    with pytest.raises(sl.InputError, match=message):
        sl.load_model(saved)


def test_another_programs_database_is_never_written_to(path):
    sql(path, "CREATE TABLE theirs (x)")
    before = path.read_bytes()
    with pytest.raises(sl.InputError, match="not a surrolab project"):
        Project(path, create=True)
    assert path.read_bytes() == before


def test_what_is_deleted_leaves_the_file(path, surrolab):
    RUNS.assign(soil=RUNS["soil"] + "-confidential").to_csv("secret.csv", index=False)
    RUNS.to_csv("runs.csv", index=False)
    for table in ("runs.csv", "secret.csv"):
        surrolab("fit", table, "--outputs", "head,flow", "--save", path)
    listed = surrolab("project", path, "--delete", "secret.csv", "--duplicate", "model 1", "--json")
    assert [each["name"] for each in json.loads(listed.out)] == [
        "runs.csv",
        "model 1",
        "model 1 copy",
    ]
    assert b"confidential" not in path.read_bytes()


def test_a_command_brings_all_up_to_date(saved, surrolab):
    with Project(saved) as project:
        project.edit(1, project.options(1).model_copy(update={"exclude": (1, 2)}), {})
    NEW.to_csv("new.csv", index=False)
    assert "out of date" in surrolab("predict", saved, "new.csv").err
    assert "stale" not in surrolab("project", saved, "--update").out
    expected = sl.Kriging().fit(RUNS[INPUTS][2:], RUNS["head"][2:]).predict(NEW)
    assert np.array_equal(sl.load_model(saved).predict(NEW), expected)


def test_a_file_of_version_1_opens_whole(path):
    """version-1.surrolab holds every kind of step. It must open in every later release."""
    shutil.copy(Path(__file__).with_name("version-1.surrolab"), path)
    with Project(path) as project:
        assert {step.kind for step in project.steps.values()} == set(KINDS)
        assert {project.status(id) for id in project.steps} == {"fresh"}
        stored = {step.kind: project.result(id) for id, step in reversed(project.steps.items())}
        added = project.result(project.latest("design").id)
        kit = Kit(project.options(project.latest("simulator").id), stored["inputs"])
        made = Batch.of(kit, project.ledger, mixed_runs(3)[INPUTS]).results().frame
    assert made.eval("a == depth and b == depth and c == rate and d == 2 * depth").all()
    assert len(stored["suggestion"].runs.frame) == 2
    table = stored["table"]
    assert (table.frame["depth"][1], table.excluded, list(table.formulas)) == (25, (2,), ["load"])
    assert stored["validation"].scores()["q2"][0] > 0.9
    assert stored["sensitivity"].frame["input"][0] == "depth"
    then = stored["prediction"].frame
    low, high = sl.load_model(path, "model 1").predict_interval(NEW[INPUTS])
    assert low["head"].to_numpy() == pytest.approx(then["head_low"], abs=1e-6)
    assert high["flow"].to_numpy() == pytest.approx(then["flow_high"], abs=1e-6)
    assert then["head"].to_numpy() == pytest.approx(NEW["head"], abs=0.5)
    assert stored["comparison"].scores["standing"].to_list()[:2] == ["worse", "best"]
    assert stored["inputs"].inputs["depth"].sd == 5
    assert stored["design"].runs.frame["depth"].min() > 20
    assert (added.made.frame.shape, added.appraisal.rank) == ((39, 3), 12)


def test_a_file_of_version_1_holds_every_kind_of_model(path):
    shutil.copy(Path(__file__).with_name("version-1.surrolab"), path)
    auto, guarded, linear, boosting = (sl.load_model(path, f"model {n}") for n in range(2, 6))
    for model in (auto, guarded):
        assert model.predict(NEW[INPUTS]) == pytest.approx(NEW["head"], abs=0.5)
        assert len(sl.choices(model)) >= 3
    assert sl.suspects(guarded)["row"].to_list() == [6]
    for name, least in (("model 6", 0.8), ("model 7", 0.9)):
        assert sl.load_model(path, name).score(NEW[INPUTS], NEW["head"]) > least
    for name in ("large", "fidelities"):
        assert sl.load_model(path, name).score(NEW[INPUTS], NEW["head"]) > 0.9
    related, field = (sl.load_model(path, name) for name in ("related", "field"))
    assert related.helped_["head"]
    assert related.predict(NEW[INPUTS])["head"].to_numpy() == pytest.approx(NEW["head"], abs=0.5)
    assert field.predict(NEW)["c@1"].to_numpy() == pytest.approx(NEW["head"] + NEW["flow"], abs=0.7)
    runs = mixed_runs(40)
    runs.loc[5, "head"] += 30
    for model in (linear, boosting):
        again = clone(model).fit(runs[INPUTS], runs["head"])
        assert model.predict(NEW[INPUTS]) == pytest.approx(again.predict(NEW[INPUTS]), abs=0.5)
