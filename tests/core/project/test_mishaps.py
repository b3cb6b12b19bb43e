"""Real kills, a disk that fills, a read-only folder, and several programs at once."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import surrolab as sl
from surrolab.core.project.project import Project

from support import INPUTS, mixed_runs

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")
RUNS = mixed_runs()

# Adds pairs of tables, each filled with its pair's number, and says when a pair is saved.
WRITER = """
import sys, numpy as np, pandas as pd
from surrolab.core.project.project import Project
from surrolab.core.runs.table import Table
with Project(sys.argv[1]) as project:
    for _ in range(int(sys.argv[2])):
        with project.transaction():
            number = len(project.steps)
            for _ in range(2):
                project.add_file("t", Table.of(pd.DataFrame(np.full((20_000, 10), number))))
        print(number, flush=True)
"""


@pytest.fixture
def saved(tmp_path):
    sl.save_model(sl.Kriging().fit(RUNS[INPUTS], RUNS["head"]), tmp_path / "m.surrolab")
    return tmp_path / "m.surrolab"


def pairs_in(path):
    """The numbers of the writer's pairs, once the whole file has been found sound."""
    assert sl.load_model(path).score(RUNS, RUNS["head"]) > 0.999
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Project(path) as project:
        numbers = [
            int(np.unique(project.result(id).frame).item()) for id in list(project.steps)[2:]
        ]
    assert numbers[::2] == numbers[1::2]
    return numbers[::2]


def writer(path, pairs):
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, path, str(pairs)], stdout=subprocess.PIPE
    )


def test_killed_at_random_moments_while_saving(saved):
    caught_writing = 0
    for delay in np.random.default_rng(0).uniform(0, 0.03, 12):
        with writer(saved, 1000) as process:
            first = process.stdout.readline()
            time.sleep(delay)
            process.kill()
            acknowledged = {int(each) for each in (first + process.stdout.read()).split()}
        caught_writing += saved.with_name("m.surrolab-journal").exists()
        assert acknowledged <= set(pairs_in(saved))
    assert caught_writing


def test_two_programs_add_at_once(saved):
    processes = [writer(saved, 8), writer(saved, 8)]
    for process in processes:
        process.communicate()
        assert process.returncode == 0
    assert pairs_in(saved) == list(range(2, 34, 2))


def test_a_project_that_another_program_holds(saved, monkeypatch):
    monkeypatch.setattr("surrolab.core.project.store._PATIENCE", 0.05)
    with (
        Project(saved) as holder,
        holder.transaction(),
        pytest.raises(sl.InputError, match="in use by another program"),
    ):
        sl.save_model(sl.load_model(saved), saved)
    assert pairs_in(saved) == []


def command_after(preparation, *arguments, folder):
    """The command runs twice: freely, to load all its code, and then under the hardship."""
    program = (
        "import os, resource, sys; from surrolab.cli import main; main(sys.argv[1:-2]);"
        f"{preparation}; sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@posix
@pytest.mark.parametrize("room", [0, 9000, 20_000])
def test_a_disk_that_fills(saved, room):
    mixed_runs(300).to_csv(saved.with_name("runs.csv"), index=False)
    before = saved.read_bytes()
    limit = f"resource.setrlimit(resource.RLIMIT_FSIZE, [{room and len(before) + room}] * 2)"
    fit = "fit runs.csv --outputs head,flow --leave-one-out --save m.surrolab"
    done = command_after(limit, *fit.split(), folder=saved.parent)
    assert done.returncode == 2
    assert "the disk is full" in done.stderr.splitlines()[-1]
    assert done.stdout.count("Excellent: head and flow") == 2  # the scores are not lost
    assert pairs_in(saved) == []
    assert saved.read_bytes() == before


@posix
def test_a_full_disk_leaves_an_old_table_whole(saved):
    RUNS.to_csv(saved.with_name("runs.csv"), index=False)
    saved.with_name("out.csv").write_text("kept")
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, [500] * 2)"
    done = command_after(limit, "table", "runs.csv", "-o", "out.csv", folder=saved.parent)
    assert (done.returncode, saved.with_name("out.csv").read_text()) == (2, "kept")
    assert len(list(saved.parent.iterdir())) == 3


@posix
def test_a_read_only_folder(saved):
    not_root = "os.getuid() or os.setuid(65534)"  # root may write anywhere
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(saved, folder)
        RUNS.to_csv(folder / "runs.csv", index=False)
        folder.chmod(0o555)
        for command, status in (
            ("predict m.surrolab runs.csv --level 0.9", 0),
            ("fit runs.csv --outputs head --save m.surrolab", 2),
            ("project m.surrolab --duplicate Python", 2),
        ):
            done = command_after(not_root, *command.split(), folder=folder)
            assert (done.returncode, "read-only" in done.stderr) == (status, status == 2), (
                done.stderr
            )
        assert (folder / "m.surrolab").read_bytes() == saved.read_bytes()


def test_a_file_cut_anywhere_is_refused_and_left_alone(saved, surrolab):
    RUNS.to_csv("runs.csv", index=False)
    whole = saved.read_bytes()
    for size in (1, 50, 100, 4096, 5000, len(whole) - 4096, len(whole) - 1):
        saved.write_bytes(whole[:size])
        for command in (
            "predict m.surrolab runs.csv",
            "fit runs.csv --outputs head --save m.surrolab",
        ):
            message = surrolab(*command.split(), status=2).err
            assert "cut short" in message or "not a surrolab project" in message
        assert saved.read_bytes() == whole[:size]
