"""The runs that adaptive design saves against a one-shot design, for each of its aims.

    python benchmarks/adaptive.py [--seeds 12] [--first-seed 100] [AIM ...]

The one-shot design is the default one, MaxPro, with Auto. Its error is 1 − Q² on test points; or
the gap from the true minimum to the better of its best run and a run at its model's optimum; or the
share of test points on the wrong side of the threshold. The adaptive design starts as `sl.adapt`
does, adds four runs at a time, and is level once its median error over the seeds is as small.
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution
from scipy.stats import qmc
from threadpoolctl import threadpool_limits

import surrolab as sl
from surrolab.core.adaptive.loop import first_runs
from surrolab.core.inputs.study_file import as_space

import cases
from cases import Case
from timing import describe_machine, header, row

RARE = 0.05  # the share of the cases that lie over a threshold
CASES = {
    "everywhere": {
        "Ishigami": Case(cases.ishigami, 80, 3),
        "piston": Case(cases.piston, 80, 7),
        "Friedman, 5 idle inputs": Case(cases.friedman, 80, 10),
    },
    "optimum": {
        "Branin": Case(cases.branin, 60, 2),
        "Hartmann": Case(cases.hartmann, 100, 6),
        "Ishigami": Case(cases.ishigami, 80, 3),
    },
    "threshold": {
        "four branches": Case(cases.four_branches, 80, 2),
        "borehole": Case(cases.borehole, 100, 8),
        "Ishigami": Case(cases.ishigami, 100, 3),
    },
}


@cache
def truth(case):
    """Test points, their values, the threshold, and the minimum."""
    x = qmc.Sobol(case.inputs, rng=0).random(2**15)
    y, bounds = case.function(x), [(0, 1)] * case.inputs
    least = min(
        differential_evolution(lambda u: case.function(u[None])[0], bounds, rng=seed, tol=1e-9).fun
        for seed in range(4)
    )
    return x, y, float(np.quantile(y, 1 - RARE)), least


def fitted(case, table):
    y = pd.Series(case.function(table.to_numpy()), name="y")
    return sl.Auto().fit(table, y), y


def error(aim, case, model, found):
    x, y, threshold, least = truth(case)
    if aim == "optimum":
        return max(min(found) - least, 1e-12) / y.std()
    predicted = model.predict(x)
    if aim == "threshold":
        return np.mean((predicted > threshold) != (y > threshold))
    return np.mean((predicted - y) ** 2) / y.var()


def contest(aim, case, seed):
    """The one-shot design's error, and the adaptive one's by its number of runs."""
    warnings.simplefilter("ignore")
    space = as_space({f"x{at + 1}": {"low": 0, "high": 1} for at in range(case.inputs)})
    model, y = fitted(case, sl.design(space, case.runs - (aim == "optimum"), seed=seed).table)
    if aim == "optimum":
        best = sl.optimise(model, "min y", space)[list(space.inputs)].to_numpy(float)
        y = [*y, *case.function(best[None])]
    one_shot = error(aim, case, model, y)

    wanted = {"optimum": {"goal": "min y"}, "threshold": {"threshold": f"y > {truth(case)[2]}"}}
    table, errors = sl.design(space, first_runs(space, case.runs), seed=seed).table, {}
    while True:
        model, y = fitted(case, table)
        errors[len(table)] = error(aim, case, model, y)
        if not (count := min(4, case.runs - len(table))):
            return one_shot, errors
        more = sl.suggest(model, space, count, seed=seed, **wanted.get(aim, {}))
        table = pd.concat([table, more], ignore_index=True)


def compare(aim, seeds, chosen):
    names = ("one-shot runs", "its error", "adaptive error", "runs to be level", "saved")
    header(f"{aim}, {len(seeds)} seeds", *names)
    with ProcessPoolExecutor(initializer=partial(threadpool_limits, 1)) as pool:
        for name, case in chosen.items():
            one_shot, errors = zip(*pool.map(partial(contest, aim, case), seeds), strict=True)
            target, medians = np.median(one_shot), pd.DataFrame(errors).median()
            level = medians.index[medians[::-1].cummax()[::-1] <= target].min()
            saved = f"{1 - level / case.runs:.0%}" if level > 0 else "none"
            row(name, case.runs, f"{target:.2g}", f"{medians.iloc[-1]:.2g}", f"{level:.0f}", saved)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("aims", nargs="*", default=list(CASES))
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=100)
    given = parser.parse_args()
    describe_machine()
    for each in given.aims:
        compare(each, range(given.first_seed, given.first_seed + given.seeds), CASES[each])
