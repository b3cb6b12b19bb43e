"""Sobol indices beside SALib, the coverage of their intervals, and MARTHE in the window.

    python benchmarks/sensitivity.py [--seed N]        (it needs a display)

SALib gets 8,192 base points, no second order, and each peer's fitted predictor; the fastest one
counts. Fits are not timed. The true indices come from SALib on the function itself.
"""

import argparse
import tempfile
import time
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
from product import Watch
from PySide6.QtWidgets import QApplication
from SALib.analyze.sobol import analyze
from SALib.sample.sobol import sample

import surrolab as sl
from surrolab.desktop_app.window import MainWindow

import cases
import peers
from cases import CASES, Case
from timing import best_time, describe_machine, header, row

MARTHE = Path(__file__).parents[2] / "shared" / "data" / "marthe.csv"
SMALL = {
    "Ishigami": Case(cases.ishigami, 80, 3),
    "Ishigami, few runs": Case(cases.ishigami, 40, 3),
    "g-function": Case(cases.g_function, 80, 8),
    "borehole": Case(cases.borehole, 30, 8),
    "piston": Case(cases.piston, 40, 7),
    "Friedman": Case(cases.friedman, 50, 6),
    "corner peak": Case(cases.corner_peak, 40, 4),
}


def by_salib(function, inputs, points=8192, seed=0, resamples=100):
    problem = {"num_vars": inputs, "names": list(range(inputs)), "bounds": [[0, 1]] * inputs}
    x = sample(problem, points, calc_second_order=False, seed=seed)
    found = analyze(problem, function(x), calc_second_order=False, num_resamples=resamples)
    return np.array([found["S1"], found["ST"]])


@cache
def truth(function, inputs):
    return by_salib(function, inputs, 2**17, resamples=2)


def by_surrolab(model):
    """First-order and total indices, and the two ends of their intervals."""
    names = [f"x{at + 1}" for at in range(model.n_features_in_)]
    found = sl.sensitivity(model, {name: {"low": 0, "high": 1} for name in names})
    found = found.set_index("input").loc[names]
    return [found[["first" + end, "total" + end]].to_numpy().T for end in ("", "_low", "_high")]


def in_batches(predict, x):
    """Quicker for the peers than all at once, which libKriging cannot do."""
    return np.concatenate([predict(x[at : at + 1024], sd=False) for at in range(0, len(x), 1024)])


def speed(seed):
    header("seconds / worst error of an index", "SALib", "on", "surrolab", "speed")
    for name in ("Ishigami", "borehole", "wing weight", "g-function", "noisy OTL circuit"):
        case, results = CASES[name], []
        x, y, *_ = case.sample(seed)
        for peer in (peers.scikit_learn, peers.libkriging, peers.gpboost):
            predict = partial(in_batches, peer(x, y))
            # A peer that is this slow on a part cannot be the fastest on the whole.
            part = best_time(partial(predict, np.resize(x, (2048, case.inputs))), 0.01)[0]
            if not results or 4 * (case.inputs + 2) * part < 2 * min(results)[0]:
                work = partial(by_salib, predict, case.inputs, seed=seed)
                results.append((*best_time(work), peer.__name__))
        theirs, their_indices, peer = min(results, key=lambda each: each[0])
        ours, (indices, *_) = best_time(partial(by_surrolab, sl.Kriging().fit(x, y)))
        errors = [
            abs(e - truth(case.function, case.inputs)).max() for e in (their_indices, indices)
        ]
        cells = (f"{theirs:.2f} / {errors[0]:.3f}", peer, f"{ours:.2f} / {errors[1]:.3f}")
        row(f"{name} {case.runs}×{case.inputs}", *cells, f"{theirs / ours:.1f}×")


def coverage(seed):
    header("held / mean width", "Kriging, first", "total", "Auto, first", "total")
    for name, case in SMALL.items():
        true, cells = truth(case.function, case.inputs), []
        counts = true[1] > 0.01  # any interval holds an idle input's 0
        for kind, samples in ((sl.Kriging, 40), (sl.Auto, 20)):
            models = (kind().fit(*case.sample([seed, at])[:2]) for at in range(samples))
            _, low, high = np.swapaxes([by_surrolab(each) for each in models], 0, 1)
            held, width = (
                each[..., counts].mean(axis=(0, 2))
                for each in ((low <= true) & (true <= high), high - low)
            )
            cells += [f"{a:.0%} / {b:.2f}" for a, b in zip(held, width, strict=True)]
        row(f"{name} {case.runs}×{case.inputs}", *cells)


def frames_a_second(project, seconds=4):
    _application, watch, window = QApplication([]), Watch(), MainWindow()
    window.resize(1366, 740)
    window.show()
    window.doorway.open_file(project)
    watch.until(lambda: window.workbench)
    watch.until_idle(window)
    window.workbench.go_to("explore")
    watch.until_idle(window)
    page, rates = window.workbench.page_of("explore"), []
    region = page.explorer.region
    for output in range(page.outputs.count()):
        page.outputs.setCurrentIndex(output)
        watch.until_idle(window)
        start, frames, shown = time.perf_counter(), 0, page.profiles.data
        while (share := (time.perf_counter() - start) / seconds) < 1:
            page.profiles.moved.emit(0, region.low[0] + share * (region.high[0] - region.low[0]))
            watch.pause(0.004)
            frames, shown = frames + (page.profiles.data is not shown), page.profiles.data
        rates.append(frames / seconds)
    window.close()
    return f"{min(rates):.0f} to {max(rates):.0f}"


def marthe():
    header("MARTHE, ten outputs, Auto", "`sensitivity`", "`propagate`", "frames a second")
    runs = sl.read_table(MARTHE)
    x = runs.loc[:, "per1":"i3"]
    model = sl.Auto().fit(x, runs.drop(columns=x.columns))
    seconds = [best_time(partial(each, model))[0] for each in (sl.sensitivity, sl.propagate)]
    with tempfile.TemporaryDirectory() as folder:
        sl.save_model(model, project := Path(folder) / "marthe.surrolab")
        row("", *(f"{each:.1f} s" for each in seconds), frames_a_second(project, 1.5))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    warnings.simplefilter("ignore")
    describe_machine("SALib")
    speed(seed)
    coverage(seed)
    marthe()
