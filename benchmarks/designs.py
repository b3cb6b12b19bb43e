"""Designs beside their peers: R's AlgDesign, the plain iteration, OpenTURNS, scipy and SMT.

python benchmarks/designs.py [--seed N] [--rscript PATH] [--study STUDY.toml]
"""

import argparse
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import openturns as ot
from scipy.spatial.distance import pdist
from scipy.stats import qmc
from smt.sampling_methods import LHS
from threadpoolctl import threadpool_limits

import surrolab as sl

from timing import best_time, describe_machine, geometric_mean, header, row

SAMPLES = 3  # of candidates, for each case
EXCHANGES = [  # candidates, inputs, runs, and the levels of each input if it has few
    (2000, 8, 60, None),
    (3000, 9, 80, None),
    (1000, 6, 40, None),
    (1500, 10, 66, None),
    (2500, 8, 55, 3),
    (4000, 11, 150, None),
]
BOUNDS = [(500, 3), (2000, 8), (3000, 9), (20_000, 5), (6854, 24)]
HYPERCUBES = [(30, 3), (100, 10), (200, 6), (300, 20)]
ALGDESIGN = """library(AlgDesign); set.seed({seed}); F <- read.csv("{path}", header = FALSE)
took <- system.time(found <- optFederov(~ . - 1, F, nTrials = {runs}))[3]; cat(took, found$rows)"""


def quadratic(count, inputs, rng, levels=None):
    x = rng.uniform(-1, 1, (count, inputs))
    if levels:
        x = rng.choice(np.linspace(-1, 1, levels), x.shape)
    i, j = np.triu_indices(inputs)
    return np.hstack([np.ones((count, 1)), x, x[:, i] * x[:, j]])


def volume(X, weights):
    return np.exp(np.linalg.slogdet(X.T * weights @ X)[1] / X.shape[1])


def by_algdesign(F, runs, rscript, seed):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(path := Path(folder) / "F.csv", F, delimiter=",")
        script = ALGDESIGN.format(seed=seed, path=path.as_posix(), runs=runs)
        took, *rows = subprocess.check_output([rscript, "-e", script]).split()
    return float(took), np.array(rows, int) - 1


def exchanges(rng, rscript):
    header("candidates × terms, runs", "AlgDesign", "surrolab", "speed", "D over AlgDesign's")
    for count, inputs, runs, levels in EXCHANGES:
        times, ratios = [], []
        for seed in range(SAMPLES):
            F = quadratic(count, inputs, rng, levels)
            theirs, their_rows = by_algdesign(F, runs, rscript, seed)
            ours, rows = best_time(partial(sl.optimal_rows, F, runs), 0.3)
            times.append((theirs, ours))
            ratios.append(volume(F[rows], 1) / volume(F[their_rows], 1))
        theirs, ours = np.mean(times, axis=0)
        case = f"{count} × {F.shape[1]}, {runs}" + f" ({levels} levels)" * bool(levels)
        each = ", ".join(f"{ratio:.4f}" for ratio in ratios)
        row(case, f"{theirs:.2f} s", f"{ours:.3f} s", f"{theirs / ours:.0f}×", each)


def plain_iteration(F, threads):
    weights = np.full(len(F), 1 / len(F))
    with threadpool_limits(threads):
        while True:
            scaled = F * np.sqrt(weights)[:, None]
            white = F @ np.linalg.inv(np.linalg.cholesky(scaled.T @ scaled)).T
            ratios = np.einsum("ij,ij->i", white, white) / F.shape[1]
            if 1 / ratios.max() >= 0.999:
                return weights
            weights *= ratios


def bounds(rng):
    header("candidates × terms", "plain iteration", "surrolab", "speed", "D over the plain one's")
    for count, inputs in BOUNDS:
        F = quadratic(count, inputs, rng)
        runs = (best_time(partial(plain_iteration, F, threads)) for threads in (1, None))
        theirs, their_weights = min(runs, key=lambda each: each[0])
        ours, weights = best_time(partial(sl.optimal_weights, F))
        ratio = volume(F, weights) / volume(F, their_weights)
        speed = f"{theirs / ours:.1f}×"
        row(f"{count} × {F.shape[1]}", f"{theirs:.3f} s", f"{ours:.3f} s", speed, f"{ratio:.4f}")


def by_openturns(runs, inputs, criterion):
    plain = ot.LHSExperiment(ot.JointDistribution([ot.Uniform(0, 1)] * inputs), runs)
    return np.array(ot.SimulatedAnnealingLHS(plain, criterion).generate())


def hypercubes(seed):
    ot.RandomGenerator.SetSeed(seed)
    peers = {
        "lhs": {
            "OpenTURNS": lambda n, d: by_openturns(n, d, ot.SpaceFillingC2()),
            "scipy": lambda n, d: qmc.LatinHypercube(d, optimization="random-cd", rng=seed).random(
                n
            ),
        },
        "maximin": {
            "OpenTURNS": lambda n, d: by_openturns(n, d, ot.SpaceFillingPhiP()),
            "SMT": lambda n, d: LHS(xlimits=np.tile([0.0, 1], (d, 1)), criterion="ese", seed=seed)(
                n
            ),
        },
    }
    measures = {
        "lhs": ("centred L2², lower is better", qmc.discrepancy, min),
        "maximin": ("smallest distance", lambda x: pdist(x).min(), max),
    }
    for method, (title, measure, best) in measures.items():
        header(title, *peers[method], "surrolab", "time, over the best peer's")
        shares = []
        for runs, inputs in HYPERCUBES:
            study = {f"x{at}": {"low": 0, "high": 1} for at in range(inputs)}
            found = [best_time(partial(each, runs, inputs), 0.3) for each in peers[method].values()]
            took, plan = best_time(partial(sl.design, study, runs, method, seed=seed), 0.3)
            found = [(measure(x), time) for time, x in [*found, (took, plan.table.to_numpy())]]
            shares.append(took / best(found[:-1])[1])
            cells = (f"{value:.3g} in {time:.3f} s" for value, time in found)
            row(f"{runs} × {inputs}", *cells, f"{shares[-1]:.2f}")
        print(f"\nGeometric mean: {geometric_mean(shares):.2f}.")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rscript", default="Rscript", help="with the package AlgDesign")
    parser.add_argument("--study", help="to time a design of 790 runs among 6,854 candidates")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", sl.Notice)
    describe_machine("openturns", "smt")
    rng = np.random.default_rng(arguments.seed)
    exchanges(rng, arguments.rscript)
    bounds(rng)
    hypercubes(arguments.seed)
    if arguments.study:
        took, plan = best_time(
            partial(sl.design, arguments.study, 790, "optimal", candidates=6854), 8
        )
        print(f"\n{plan.finding} It took {took:.1f} s.")


if __name__ == "__main__":
    main()
