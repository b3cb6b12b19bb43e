"""The product around the engine: start-up, whole jobs, and how responsive the window stays.

python benchmarks/product.py        (it needs a display)
"""

import itertools
import os
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox
from watch import Watch

import surrolab as sl
from surrolab.desktop_app.window import MainWindow

from cases import Case, friedman, piston
from timing import best_time, describe_machine, header, row

EMPTY_WINDOW = """
import pyqtgraph as pg
application = pg.mkQApp(); window = pg.PlotWidget(); window.show(); application.processEvents()
"""
OUR_WINDOW = """
from PySide6.QtWidgets import QApplication, QComboBox
from surrolab.desktop_app.window import MainWindow
application = QApplication([]); window = MainWindow(); window.show()
application.processEvents()
"""


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), 3)[0]


def start_up():
    header("start-up", "seconds", "beside", "seconds")
    pandas = f"{python('-c', 'import pandas'):.2f}"
    row("`import surrolab`", f"{python('-c', 'import surrolab'):.2f}", "`import pandas`", pandas)
    row("`surrolab --help`", f"{python('-m', 'surrolab', '--help'):.2f}", "`import pandas`", pandas)
    ours, empty = python("-c", OUR_WINDOW), python("-c", EMPTY_WINDOW)
    row("the window", f"{ours:.2f}", "an empty pyqtgraph window", f"{empty:.2f}")


def write_runs(path, case, outputs):
    x = case.sample(0)[0]
    table = pd.DataFrame(x).add_prefix("x")
    for number in range(outputs):
        table[f"y{number}"] = case.function(np.roll(x, number, axis=1))
    table.to_csv(path, index=False)
    return [f"y{number}" for number in range(outputs)]


def imported(table, outputs, watch):
    """A window in which a table has been imported, with its last columns as the outputs."""
    window = MainWindow()
    window.show()
    window.doorway.open_file(Path(table))
    Watch().until(lambda: window.doorway.page)  # the libraries load
    watch.restart()
    watch.until_idle(window)
    page = window.doorway.page
    for at in range(page.roles.rowCount() - outputs, page.roles.rowCount()):
        page.roles.cell(at, 1).setCheckState(Qt.CheckState.Checked)
        watch.pause(0.02)
    page.just_import.click()
    watch.until_idle(window)
    return window


def browse(table):
    """Prints the longest stall of each thing that one does with a long table."""
    _application, watch = QApplication([]), Watch()
    window = imported(table, 1, watch)
    runs, stalls = window.workbench.page_of("table"), [watch.longest]
    bar, model = runs.table.verticalScrollBar(), runs.table.model()
    for actions in (
        [partial(bar.setValue, at) for at in range(0, bar.maximum(), bar.maximum() // 50)],
        [partial(model.setData, model.index(5, 1), "2")],
        [partial(runs.tabs.setCurrentIndex, at) for at in (1, 2, 3)],
        [partial(runs.parallel.selected.emit, np.arange(0, 1_000_000, 10)), runs.exclude.click],
    ):
        watch = Watch()
        for action in actions:
            action()
            watch.pause(0.005)
        watch.until_idle(window)
        stalls.append(watch.longest)
    print(",".join(f"{1000 * each:.0f} ms" for each in stalls))
    window.close()


def in_a_new_process(*arguments):
    command = [sys.executable, __file__, *map(str, arguments)]
    return (
        subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
        .stdout.strip()
        .split(",")
    )


def random_table(rows):
    return pd.DataFrame(np.random.default_rng(0).standard_normal((rows, 10))).add_prefix("x")


def long_table(folder):
    header(
        "longest stall",
        "import and open",
        "scroll",
        "edit a cell",
        "the three plots",
        "exclude 100,000 runs",
    )
    random_table(1_000_000).to_csv(folder / "long.csv", index=False)
    row("1,000,000×10", *in_a_new_process(folder / "long.csv"))


def reading(folder):
    header("rows × 10 columns", "`read_table`", "`pandas.read_csv`", "ratio", "peak memory ÷ file")
    path = folder / "long.csv"
    for rows, kind, options in (
        (100_000, "plain", {}),
        (1_000_000, "plain", {}),
        (1_000_000, "`;`, decimal commas, text and gaps", {"sep": ";", "decimal": ","}),
    ):
        table = random_table(rows)
        if options:
            table["x0"] = np.where(table["x0"] > 0, "clay", "sand")
            table.loc[::100, "x9"] = np.nan
        table.to_csv(path, index=False, **options)
        ours = best_time(lambda: sl.read_table(path), 4)[0]
        theirs = best_time(partial(pd.read_csv, path, **options), 4)[0]
        tracemalloc.start()
        sl.read_table(path)
        peak = tracemalloc.get_traced_memory()[1] / path.stat().st_size
        tracemalloc.stop()
        row(
            f"{rows:,}, {kind}",
            f"{ours:.2f} s",
            f"{theirs:.2f} s",
            f"{ours / theirs:.1f}",
            f"{peak:.1f}",
        )


def in_the_window(table, outputs, model):
    """Prints the time of the main job, its longest stall, and the time that Stop takes."""
    _application = QApplication([])
    window = imported(table, int(outputs), Watch())
    window.workbench.page_of("model").panel.findChild(QComboBox, "model").setCurrentText(model)
    window.workbench.fit()
    Watch().pause(0.15)
    start = time.perf_counter()
    window.status.stop.click()
    Watch().until(lambda: threading.active_count() == 1)
    stop = time.perf_counter() - start

    watch, start = Watch(), time.perf_counter()
    window.workbench.fit()
    watch.until(lambda: not window.worker.is_busy)
    seconds = time.perf_counter() - start
    watch.pause(0.3)
    assert window.workbench.study.status("sensitivity") == "fresh"
    print(f"{seconds:.1f} s,{1000 * watch.longest:.0f} ms,{stop:.2f} s")
    window.close()


def whole_jobs(folder):
    commands = ("`fit --save`", "`sensitivity`", "`predict`")
    header(
        "runs × inputs × outputs",
        "model",
        *commands,
        "window, all but predict",
        "longest stall",
        "Stop",
    )
    sizes = ((Case(friedman, 300, 20), 10), (Case(piston, 2000, 7), 1))
    for (case, outputs), model in itertools.product(sizes, ("auto", "kriging")):
        table, project = folder / "runs.csv", folder / f"{case.runs}-{outputs}.surrolab"
        names = ",".join(write_runs(table, case, outputs))
        seconds = [
            python(
                "-m",
                "surrolab",
                "fit",
                table,
                "--outputs",
                names,
                "--model",
                model,
                "--save",
                project,
            ),
            python("-m", "surrolab", "sensitivity", project),
            python("-m", "surrolab", "predict", project, table, "-o", folder / "out.csv"),
        ]
        size = f"{case.runs}×{case.inputs}×{outputs}"
        row(
            size,
            model,
            *(f"{each:.1f} s" for each in seconds),
            *in_a_new_process(table, outputs, model),
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        (in_the_window if sys.argv[2:] else browse)(*sys.argv[1:])
    else:
        describe_machine("pandas", "PySide6-Essentials")
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["SURROLAB_HOME"] = scratch
            start_up()
            reading(Path(scratch))
            long_table(Path(scratch))
            whole_jobs(Path(scratch))
