"""Auto and Marrel's selection: accuracy, coverage and time.

    python benchmarks/auto.py [--seed N] [--part tables|functions|screening|extremes|selection]

The real tables, and the errors of other tools on them, are read from ../shared/data.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import surrolab as sl

import peers
import plain_selection
from cases import CASES, Case, friedman, g_function, ishigami, piston, robot_arm, wing_weight
from timing import best_time, describe_machine, geometric_mean, header, row

DATA = Path(__file__).parents[2] / "shared" / "data"
CATEGORICAL = {"orientation": "category", "glazing_distribution": "category"}
EQUAL = 1e-5  # smaller errors count as this
FUNCTIONS = {
    **{name: case for name, case in CASES.items() if name != "piston"},
    "small piston": Case(piston, 25, 7),
    "small wing weight": Case(wing_weight, 30, 10),
    "small robot arm": Case(robot_arm, 60, 8),
    "noisy Friedman": Case(friedman, 150, 10, noise=0.3),
    "step": Case(lambda u: (u[:, 0] + u[:, 1] > 1) + u[:, 2], 150, 5),
    "narrow peak": Case(lambda u: np.exp(-30 * ((u[:, :3] - 0.4) ** 2).sum(axis=1)), 200, 3),
    "ripple": Case(lambda u: np.cos(14 * np.hypot(u[:, 0], u[:, 1])), 80, 2),
    "threshold": Case(lambda u: np.maximum(u.mean(axis=1) - 0.55, 0) ** 2, 150, 4),
}


def error(predicted, truth):
    return float(np.mean((predicted - truth) ** 2) / truth.var())


def scikit_learns_time(x, y):
    scaled = ((x - x.min()) / (x.max() - x.min())).to_numpy()
    with threadpool_limits(1):
        alone = best_time(lambda: peers.scikit_learn(scaled, y))[0]
    return min(alone, best_time(lambda: peers.scikit_learn(scaled, y))[0])


def tables(_seed):
    header("output", "best peer", "Auto", "ratio", "coverage", "one fit", "scikit-learn's")
    ratios = {}
    for name, inputs, output, best in sl.read_table(DATA / "peer_errors.csv")[
        ["data", "inputs", "output", "best"]
    ].to_numpy():
        table = sl.read_table(DATA / f"{name}.csv")
        table = table.astype({key: kind for key, kind in CATEGORICAL.items() if key in table})
        x, y = table.iloc[:, :inputs], table[output].to_numpy()
        check = sl.validate(sl.Auto(), x, y, folds=np.arange(len(y)) % 6)
        ratios[name, output] = ratio = (1 - check.q2) / best
        times = ["", ""]
        if name == "marthe":
            ours = best_time(lambda x=x, y=y: sl.Auto().fit(x, y))[0]
            times = [f"{ours:.2f} s", f"{scikit_learns_time(x, y):.2f} s"]
        scores = f"{1 - check.q2:.3g}", f"{ratio:.2f}", f"{check.coverage:.1%}"
        row(f"{name} {output}", best, *scores, *times)
    marthe = [ratio for (name, _), ratio in ratios.items() if name == "marthe"]
    for label, some in (("marthe", marthe), ("all", list(ratios.values()))):
        row(f"geometric mean, {label}", "", "", f"{geometric_mean(some):.2f}", "", "", "")


def functions(seed):
    header("three samples of", "Kriging", "Auto", "ratio", "worst ratio", "coverage", "one fit")
    means = []
    for name, case in FUNCTIONS.items():
        measures = []
        for each in range(seed, seed + 3):
            x, y, new, truth = case.sample(each)
            seconds, model = best_time(lambda x=x, y=y: sl.Auto().fit(x, y), 1e-9)
            low, high = model.predict_interval(new)
            noise = case.noise * truth.std() * np.random.default_rng(each).standard_normal(len(new))
            held = np.mean((low <= truth + noise) & (truth + noise <= high))
            errors = [error(m.predict(new), truth) for m in (sl.Kriging().fit(x, y), model)]
            measures.append([*errors, max(errors[1], EQUAL) / max(errors[0], EQUAL), held, seconds])
        plain, auto, ratios, held, seconds = np.transpose(measures)
        means.append(geometric_mean(ratios))
        row(
            f"{name} {case.runs}×{case.inputs}",
            *(f"{geometric_mean(errors):.2g}" for errors in (plain, auto)),
            *(f"{ratio:.2f}" for ratio in (means[-1], ratios.max())),
            f"{held.mean():.0%}",
            f"{seconds.mean():.2f} s",
        )
    row("geometric mean", "", "", f"{geometric_mean(means):.2f}", "", "", "")


def screening(seed):
    header("ten samples", "error, 3 active inputs of 25", "Q² on pure noise")
    for model in (sl.Kriging(), sl.Kriging(select="marrel"), sl.Auto()):
        errors, scores = [], []
        for each in range(seed, seed + 10):
            x, y, new, truth = Case(ishigami, 200, 25).sample(each)
            errors.append(error(model.fit(x, y).predict(new), truth))
            noise = np.random.default_rng(each).standard_normal(60)
            scores.append(sl.validate(model, x[:60], noise).q2)
        row(
            f"`{model}`",
            f"{min(errors):.2g} to {max(errors):.2g}",
            f"{min(scores):.2f} to {max(scores):.2f}",
        )


def extremes(seed):
    header(
        "error ÷ that on clean runs", "found", "wrongly", "as they are", "down-weighted", "worst"
    )
    for name in ("borehole", "Ishigami", "robot arm", "noisy OTL circuit", "ridge"):
        measures = []
        for each in range(seed, seed + 5):
            x, y, new, truth = CASES[name]._replace(runs=200).sample(each)
            faulty, rng = y.copy(), np.random.default_rng(each)
            faulty[:3] += rng.choice([-1, 1], 3) * rng.uniform(3, 10, 3) * y.std()
            models = (
                sl.Auto().fit(x, y),
                sl.Auto().fit(x, faulty),
                sl.Auto(robust=True).fit(x, faulty),
            )
            clean, *others = (max(error(model.predict(new), truth), EQUAL) for model in models)
            rows = sl.suspects(models[-1])["row"]
            measures.append([sum(rows <= 3), sum(rows > 3), *np.divide(others, clean)])
        found, wrongly, plain, robust = np.transpose(measures)
        ratios = geometric_mean(plain), geometric_mean(robust), robust.max()
        row(name, f"{found.sum():.0f} of 15", f"{wrongly.sum():.0f}", *(f"{r:.3g}" for r in ratios))


def selection(seed):
    header("300 runs × 20 inputs, seconds / error", "plainly", "surrolab", "faster", "the preset")
    cases = {
        "g-function": Case(g_function, 300, 20),
        "noisy Friedman": Case(friedman, 300, 20, 0.1),
    }
    for name, case in cases.items():
        x, y, new, truth = case.sample(seed)
        seconds, model = best_time(lambda x=x, y=y: sl.Kriging(select="marrel").fit(x, y))
        order = [int(each[1:]) - 1 for each in sl.choices(model)["input"]]
        start = time.perf_counter()
        with threadpool_limits(1):  # its faster setting, at this size
            predict = plain_selection.select(x[:, order], y)
        plainly = time.perf_counter() - start
        preset_seconds, preset = best_time(lambda x=x, y=y: sl.Marrel2005().fit(x, y))
        row(
            name,
            f"{plainly:.0f} / {error(predict(new[:, order]), truth):.2g}",
            f"{seconds:.2f} / {error(model.predict(new), truth):.2g}",
            f"{plainly / seconds:.0f}×",
            f"{preset_seconds:.1f} / {error(preset.predict(new), truth):.2g}",
        )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (tables, functions, screening, extremes, selection)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--part", choices=parts)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    describe_machine("scikit-learn")
    for part in [parts[arguments.part]] if arguments.part else parts.values():
        part(arguments.seed)
