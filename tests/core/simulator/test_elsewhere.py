"""A Dask cluster on loopback, and folders that are carried to another machine."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import psutil
import pytest

import surrolab as sl

from support import DOUBLE, alive, noted, soon, write_design, write_study

RUN = ("run", "s.toml", "d.csv", "-o", "r.csv")
DASK = (sys.executable, "-m", "dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(scratch):
    """The scheduler's address, and the processes of its two workers."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    common = (*LOOPBACK, "--scheduler-file", "dask.json")
    started = [subprocess.Popen([*DASK, "scheduler", "--port", "0", *common], **quiet)]
    worker = [*DASK, "worker", "--nthreads", "1", "--no-nanny", *common]
    started += [subprocess.Popen(worker, **quiet) for _ in range(2)]
    try:
        assert soon(lambda: Path("dask.json").exists() and Path("dask.json").read_text(), 40)
        yield json.loads(Path("dask.json").read_text())["address"], started[1:]
    finally:
        for each in started:
            each.kill()
            each.wait()


def test_a_worker_is_killed_in_mid_run_and_then_a_batch_is_stopped(surrolab, cluster):
    address, workers = cluster
    script = """
    if x == 3 and not os.path.exists("../../pids") or x > 5:
        give(-1), hang(), time.sleep(60)
    give(2 * x)
    """
    write_study(script)
    write_design(1, 2, 3, 4, 5)

    def kill_its_worker():
        soon(lambda: len(alive()) == 2, 40)
        parents = [each.pid for each in psutil.Process(alive()[0].pid).parents()]
        next(each for each in workers if each.pid in parents).kill()

    (killer := threading.Thread(target=kill_its_worker)).start()
    surrolab(*RUN, "--scheduler", address)
    killer.join()
    assert sl.read_table("r.csv")["y"].to_list() == [2, 4, 6, 8, 10]
    assert sorted(noted("started")) == [1, 2, 3, 3, 4, 5]
    assert soon(lambda: not alive())

    handle, on = sl.Handle(), {"name": "dask", "scheduler": address}
    threading.Thread(target=lambda: (soon(lambda: len(alive()) == 2), handle.stop())).start()
    with pytest.raises(sl.Stopped):
        sl.run("s.toml", pd.DataFrame({"x": [6, 7, 8]}), on=on, workers=3, handle=handle)
    assert (alive(), len(noted("started"))) == ([], 7)


def test_a_queue_that_refuses_the_job_is_quoted(surrolab, monkeypatch):
    write_study(DOUBLE)
    write_design(1)
    Path("sbatch").write_text('#!/bin/sh\ncp "$1" job.sh; echo "invalid partition" >&2; exit 1')
    Path("sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}")
    flags = "--on slurm --queue long --cores 4 --interface lo --directives=--qos=a,b"
    assert "submitted to slurm: invalid partition" in surrolab(*RUN, *flags.split(), status=2).err
    for line in ("-p long", "--cpus-per-task=4", "--qos=a,b", "tls://127.0.0.1", "--tls-key"):
        assert line in Path("job.sh").read_text()


def test_folders_are_written_carried_away_and_collected(surrolab):
    write_study("if x == 2: sys.exit(7)\nif x == 3: time.sleep(60)\n" + DOUBLE, "timeout = 1")
    write_design(1)
    surrolab(*RUN)
    write_design(1, 2, 3, 4, 5)
    assert "Wrote 4 run folders" in surrolab(*RUN, "--write", "away").err
    assert "Wrote 0 run folders" in surrolab(*RUN, "--write", "away").err
    shutil.move("away", "far")
    for number in "123":
        array = os.environ | {"SLURM_ARRAY_TASK_ID": number}
        subprocess.run(["sh", "run-all.sh"], cwd="far", env=array, check=True)
    Path("far/run-00004/out.txt").write_text("y = 1")  # and still running
    said = surrolab(*RUN, "--collect", "far").err
    assert "Collected 3 runs.\nNot collected, as they have no surrolab-ended.txt yet: 1" in said
    assert "ended with code 7" in said
    assert sl.read_table("r.csv")["status"].to_list() == [
        "ok",
        "failed",
        "timeout",
        "ok",
        "not run",
    ]
    Path("far/run-00004/out.txt").write_text("y = 10")
    surrolab(*RUN, "--collect", "far", "--ended")
    assert sl.read_table("r.csv")["y"].dropna().to_list() == [2, 8, 10]
    write_study(DOUBLE)
    assert "have changed since far" in surrolab(*RUN, "--collect", "far", status=2).err
