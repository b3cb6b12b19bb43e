"""Kriging beside its peers: time to fit and to predict, error, and memory.

    python benchmarks/kriging.py [--seed N] [--part default|seeds|products|memory]

Each tool runs in its own process. A peer gets the better of one thread and all threads, and one
whose error is over three times the best sets no time. Errors under 2e-4 count as equal.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np

import peers
from cases import CASES, Case, friedman
from timing import best_time, describe_machine, geometric_mean, header, row

EQUAL = 2e-4
PATIENCE = 150  # seconds for one tool on one case
TIMES = ("fit", "predict", "with sd")
PEERS = [("scikit_learn", {}), ("libkriging", {}), ("gpboost", {})]
POWER = {"name": "power-exponential", "power": 1.9}
# A case, our options, and the peers that have that kernel.
PRODUCTS = [
    (case, label, ours, theirs)
    for label, ours, theirs, cases in [
        (
            "Matérn 5/2",
            {"form": "product"},
            [("libkriging", {})],
            ["borehole", "g-function", "robot arm"],
        ),
        (
            "power-exponential, p = 1.9",
            {"kernel": POWER},
            [
                ("smt", {"power": 1.9}),
                ("openturns", {"model": "GeneralizedExponential", "shape": [1.9]}),
            ],
            ["borehole", "wing weight", "g-function"],
        ),
        (
            "spherical",
            {"kernel": "spherical"},
            [("openturns", {"model": "SphericalModel"})],
            ["Ishigami"],
        ),
    ]
    for case in cases
]


def measure_here(tool, options, case, seed):
    warnings.simplefilter("ignore")
    x, y, new, truth = CASES[case].sample(seed)

    def fit(rows=slice(None)):
        return getattr(peers, tool)(x[rows], y[rows], **options)

    fit(slice(60))(new[:9], True)  # imports are not timed
    seconds, predict = best_time(fit)
    mean_seconds, mean = best_time(lambda: predict(new, False), 0.5)
    sd_seconds, _ = best_time(lambda: predict(new, True), 0.5)
    error = float(np.mean((mean - truth) ** 2) / truth.var())
    return dict(zip(TIMES, (seconds, mean_seconds, sd_seconds), strict=True), error=error)


def measure(tool, options, case, seed):
    """The best times of a tool, or None if it failed or ran out of time."""
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, __file__, "--one", json.dumps([tool, options, case, seed])]
    results = []
    for limits in [{}] if tool == "surrolab" else [one_thread, {}]:
        try:
            done = subprocess.run(
                command, env=os.environ | limits, capture_output=True, timeout=PATIENCE, check=True
            )
        except subprocess.SubprocessError as failure:
            print(f"{tool} on {case}: {type(failure).__name__}", file=sys.stderr)
        else:
            results.append(json.loads(done.stdout.splitlines()[-1]))
    return {key: min(each[key] for each in results) for key in results[0]} if results else None


def compare(case, options, others, seed):
    """Cells for each tool, our speed-ups, and our error over the best peer's."""
    ours = measure("surrolab", options, case, seed)
    theirs = [measure(tool, settings, case, seed) for tool, settings in others]
    finished = [each for each in theirs if each and math.isfinite(each["error"])]
    best = max(min((each["error"] for each in finished), default=math.nan), EQUAL)
    sound = [each for each in finished if each["error"] <= 3 * best]
    gains = [min((each[key] for each in sound), default=math.nan) / ours[key] for key in TIMES]
    cells = [
        f"{each['fit']:.3g} / {each['error']:.2g}" if each else "none" for each in [ours, *theirs]
    ]
    return cells, gains, max(ours["error"], EQUAL) / best


def name(case):
    return f"{case} {CASES[case].runs}×{CASES[case].inputs}"


def default(seed):
    header("seconds / error", "surrolab", "scikit-learn", "libKriging", "GPBoost", *TIMES, "error")
    every = []
    for case in CASES:
        cells, gains, error = compare(case, {}, PEERS, seed)
        every.append([*gains, error])
        row(name(case), *cells, *(f"{gain:.1f}×" for gain in gains), f"{error:.2f}")
    for label, cases in (("first five", every[:5]), ("all", every)):
        *gains, error = map(geometric_mean, np.transpose(cases))
        row(
            f"geometric mean, {label}",
            *[""] * 4,
            *(f"{each:.1f}×" for each in gains),
            f"{error:.2f}",
        )


def seeds(seed):
    """Small cases vary with the sample, since it decides which peers fail."""
    header("other samples", "seed", *TIMES, "error")
    for case in ("borehole", "g-function"):
        for other in range(seed + 1, seed + 4):
            _, gains, error = compare(case, {}, PEERS, other)
            row(name(case), other, *(f"{gain:.1f}×" for gain in gains), f"{error:.2f}")


def products(seed):
    header("seconds / error", "kernel", "surrolab", "peers", "fit", "predict", "error")
    for case, label, options, others in PRODUCTS:
        (ours, *theirs), gains, error = compare(case, options, others, seed)
        listed = "; ".join(f"{tool} {cell}" for (tool, _), cell in zip(others, theirs, strict=True))
        row(name(case), label, ours, listed, f"{gains[0]:.1f}×", f"{gains[1]:.1f}×", f"{error:.2f}")


def memory(seed):
    header("runs × inputs", "peak memory of a fit, in n×n arrays")
    peers.surrolab(*CASES["borehole"].sample(seed)[:2])
    for runs, inputs in ((1000, 5), (1000, 100), (4000, 20)):
        x, y, _, _ = Case(friedman, runs, inputs, noise=0.05).sample(seed)
        tracemalloc.start()
        peers.surrolab(x, y)
        row(f"{runs}×{inputs}", f"{tracemalloc.get_traced_memory()[1] / (8 * runs**2):.1f}")
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {each.__name__: each for each in (default, seeds, products, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--part", choices=parts)
    parser.add_argument("--one", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        print("\n" + json.dumps(measure_here(*json.loads(arguments.one))))
    else:
        describe_machine("scikit-learn", "pylibkriging", "gpboost", "smt", "openturns")
        for part in [parts[arguments.part]] if arguments.part else parts.values():
            part(arguments.seed)
