"""Each feature at its defaults, in Python, as a command and in the window, with its peak memory.

python benchmarks/features.py [FEATURE ...]        (it needs a display)

Each figure comes from a new process. A feature needs those of design, run and fit that precede it.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import surrolab as sl

from timing import describe_machine, header, row

SIZES = (100, 1000)  # ten runs for each input, and ten times that
STUDY = "\n".join(
    [
        "[inputs]",
        *(f"{name} = {{ low = 1, high = 2 }}" for name in "abcdefghij"),
        "[outputs]",
        'y = "a * sqrt(b + c * d) / f + sin(3 * g * h) + 0.1 * ln(i)"',
    ]
)
FEATURES = {  # the command, and the page of the window
    "design": ("design s.toml --runs {runs} -o design.csv", "design"),
    "run": ("run s.toml design.csv -o runs.csv", "running"),
    "fit": ("fit runs.csv --study s.toml --outputs y --save p.surrolab", "model"),
    "compare": ("compare runs.csv --study s.toml --outputs y", "comparison"),
    "sensitivity": ("sensitivity p.surrolab", "sensitivity"),
    "propagate": ("propagate p.surrolab", "propagation"),
    "optimise": ('optimise p.surrolab --goal "min y"', "explore"),
    "suggest": ("suggest p.surrolab -o next.csv", "suggestion"),
    "predict": ("predict p.surrolab design.csv -o out.csv", "prediction"),
    "report": ("report p.surrolab -o report.html", "report"),
    "export": ("export p.surrolab -o model.c", "report"),
}


def in_python(feature, runs):
    if feature not in ("design", "run"):
        x = sl.read_table("runs.csv").drop(columns="status")
        y, model = x.pop("y"), sl.load_model("p.surrolab")
    call = {
        "design": lambda: sl.design("s.toml", runs),
        "run": lambda: sl.run("s.toml", sl.read_table("design.csv")),
        "fit": lambda: (sl.suspects(fitted := sl.Auto().fit(x, y)), sl.validate(fitted, x, y)),
        "compare": lambda: sl.compare(x, y),
        "sensitivity": lambda: sl.sensitivity(model),
        "propagate": lambda: sl.propagate(model),
        "optimise": lambda: sl.optimise(model, "min y"),
        "suggest": lambda: sl.suggest(model, "s.toml"),
        "predict": lambda: model.predict_interval(x),
        "report": lambda: sl.report("p.surrolab", "report.html"),
        "export": lambda: sl.export(model, "model.c"),
    }[feature]
    sl.Auto, sl.design, sl.run, sl.report  # noqa: B018  so that imports are not timed
    start = time.perf_counter()
    call()
    print(f"{time.perf_counter() - start:.2f} s")


def in_the_window(feature, runs):
    from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit
    from watch import Watch

    from surrolab.desktop_app.window import MainWindow

    _application, window, kind = QApplication([]), MainWindow(), FEATURES[feature][1]
    window.show()
    window.doorway.open_file(Path("s.toml" if kind in ("design", "running") else "p.surrolab"))
    Watch().until(lambda: window.workbench)
    bench, study = window.workbench, window.workbench.study

    def set_option(kind, **values):
        study.edit(kind, study.options(kind).model_copy(update=values), "")

    if kind in ("design", "running"):
        set_option("design", runs=runs)
    if feature == "run":
        study.update("design")
    if feature == "fit":
        study.project.delete(study.id("model"))
        set_option("model", outputs=("y",))
    if feature in ("optimise", "export"):
        bench.go_to(kind)
    if feature == "optimise":
        bench.page.panel.findChild(QLineEdit, "goal").setText("min y")
    QFileDialog.getSaveFileName = lambda *_: ("model.c", "")
    Watch().until_idle(window)

    watch, start = Watch(), time.perf_counter()
    bench.go_to(kind)
    if feature == "fit":
        study.update("validation", "suspects")
    elif feature == "predict":
        window.doorway.attach("prediction", "cases", Path("design.csv"))
    elif feature != "report":
        watch.pause(0)
        (bench.page.model if feature == "export" else bench.page.panel.button).click()
    ended = watch.until_idle(window)
    assert not window.banner.isVisible(), window.banner.message.text()
    assert kind in ("explore", "report") or bench.page.state() == "fresh"
    print(f"{ended - start:.2f} s, stall {1000 * watch.longest:.0f} ms")
    window.close()


def measure(folder, *arguments):
    """What Python prints with these arguments, its seconds, and its peak of resident memory."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as child:
        printed = child.stdout.read().strip()
        _, status, usage = os.wait4(child.pid, 0)
    assert not status, arguments
    return printed, f"{time.perf_counter() - start:.2f} s", f"{usage.ru_maxrss / 1024:.0f} MB"


def time_feature(feature, runs, folder):
    """Python and the window work on copies, lest they find the command's result."""
    cells = []
    command = shlex.split(FEATURES[feature][0].format(runs=runs))
    if is_needed_later := feature in ("design", "run", "fit"):
        cells.append(measure(folder, "-m", "surrolab", *command)[1:])
    for way in ("command", "python", "window")[is_needed_later:]:
        copy = shutil.copytree(folder, folder.with_name(f"{feature}-{way}-{runs}"))
        if way == "command":
            cells.append(measure(copy, "-m", "surrolab", *command)[1:])
        else:
            cells.append(measure(copy, Path(__file__).resolve(), "--in", way, feature, runs)[::2])
    row(feature, f"{runs:,}", *map(", ".join, cells))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--in"]:
        way, feature, runs = sys.argv[2:]
        (in_python if way == "python" else in_the_window)(feature, int(runs))
        sys.exit()
    describe_machine("PySide6-Essentials")
    header("", "runs", "command", "Python", "window")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SURROLAB_HOME"] = scratch
        for runs in SIZES:
            (folder := Path(scratch, str(runs))).mkdir()
            (folder / "s.toml").write_text(STUDY)
            for feature in sys.argv[1:] or FEATURES:
                time_feature(feature, runs, folder)
