"""The product around the engine: start-up, whole jobs, and how responsive the window stays.

python benchmarks/product.py        (it needs a display)
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from cases import Case, friedman, piston
from timing import best_time, describe_machine, header, row

EMPTY_WINDOW = """
import pyqtgraph as pg
application = pg.mkQApp(); window = pg.PlotWidget(); window.show(); application.processEvents()
"""
OUR_WINDOW = """
import sys, pathlib
from PySide6.QtWidgets import QApplication
from surrolab.desktop_app.window import MainWindow
application = QApplication([]); window = MainWindow(pathlib.Path(sys.argv[1])); window.show()
application.processEvents()
"""


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return best_time(lambda: subprocess.run(command, check=True, capture_output=True), 3)[0]


def start_up(folder):
    header("start-up", "seconds", "beside", "seconds")
    pandas = f"{python('-c', 'import pandas'):.2f}"
    row("`import surrolab`", f"{python('-c', 'import surrolab'):.2f}", "`import pandas`", pandas)
    row("`surrolab --help`", f"{python('-m', 'surrolab', '--help'):.2f}", "`import pandas`", pandas)
    ours, empty = python("-c", OUR_WINDOW, folder), python("-c", EMPTY_WINDOW)
    row("the window", f"{ours:.2f}", "an empty pyqtgraph window", f"{empty:.2f}")


def write_runs(path, case, outputs):
    x = case.sample(0)[0]
    table = pd.DataFrame(x).add_prefix("x")
    for number in range(outputs):
        table[f"y{number}"] = case.function(np.roll(x, number, axis=1))
    table.to_csv(path, index=False)
    return [f"y{number}" for number in range(outputs)]


class Watch:
    """Runs the event loop, and keeps the longest time for which it did not turn."""

    def __init__(self):
        self.longest, self._last = 0.0, time.perf_counter()

    def until(self, is_done):
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)

        def turn():
            now = time.perf_counter()
            self.longest, self._last = max(self.longest, now - self._last), now
            if is_done():
                loop.quit()

        timer.timeout.connect(turn)
        timer.start()
        loop.exec()

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)


def in_the_window(table, outputs, home):
    """Prints the time of the main job, its longest stall, and the time that Stop takes."""
    import threading

    from surrolab.desktop_app.widgets.roles import OUTPUT
    from surrolab.desktop_app.window import MainWindow

    _application = QApplication([])
    window = MainWindow(Path(home))
    window.show()
    window.open_file(Path(table))
    Watch().until(lambda: not window.worker.is_busy)
    roles = window.workbench.runs.roles
    for at in range(roles.rowCount() - int(outputs), roles.rowCount()):
        Watch().pause(0.05)
        roles.cell(at, OUTPUT).setCheckState(Qt.CheckState.Checked)
    Watch().pause(0.1)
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
    header("runs × inputs × outputs", *commands, "window, all but predict", "longest stall", "Stop")
    for case, outputs in (
        (Case(friedman, 300, 20), 10),
        (Case(piston, 2000, 7), 1),
        (Case(piston, 2000, 7), 4),
    ):
        table, project = folder / "runs.csv", folder / f"{case.runs}-{outputs}.surrolab"
        names = ",".join(write_runs(table, case, outputs))
        seconds = [
            python("-m", "surrolab", "fit", table, "--outputs", names, "--save", project),
            python("-m", "surrolab", "sensitivity", project),
            python("-m", "surrolab", "predict", project, table, "-o", folder / "out.csv"),
        ]
        command = [sys.executable, __file__, table, str(outputs), folder]
        window = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        size = f"{case.runs}×{case.inputs}×{outputs}"
        row(size, *(f"{each:.1f} s" for each in seconds), *window.strip().split(","))


if __name__ == "__main__":
    if sys.argv[1:]:
        in_the_window(*sys.argv[1:])
    else:
        describe_machine("pandas", "PySide6-Essentials")
        with tempfile.TemporaryDirectory() as scratch:
            start_up(Path(scratch))
            whole_jobs(Path(scratch))
