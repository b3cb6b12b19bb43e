"""Curves and maps, related outputs, several fidelities, and large tables.

python benchmarks/beyond.py [fields] [helped] [large] [peer]
"""

import sys
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import qmc

import surrolab as sl

import cases
from cases import Case
from timing import describe_machine, geometric_mean, header, row

DATA = Path(__file__).parents[2] / "shared" / "data"
SEEDS = range(100, 110)


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def error(predicted, y):
    return np.mean((np.asarray(predicted) - y) ** 2) / np.var(y, axis=0).mean()


def coverage(model, x, y):
    low, high = map(np.asarray, model.predict_interval(x))
    return np.mean((low <= y) & (y <= high))


def puff(u, side=100):
    """A cloud that drifts, spreads and decays, on a square grid."""
    x, y = np.meshgrid(*[np.linspace(0, 1, side)] * 2, indexing="ij")
    a, b, c, d, e, f = u[:, :6].T[..., None, None]
    along, across = (x - 0.3 - 0.4 * a) / (0.1 + 0.1 * c), (y - 0.4 - 0.2 * b) / (0.06 + 0.06 * d)
    return (1 + e) * np.exp(-(along**2) - across**2 - f * x)


def swing(u):
    """A damped oscillator."""
    t = np.linspace(0, 10, 200)
    a, b, c, d = u[:, :4].T[..., None]
    return (1 + a) * np.exp(-(0.1 + 0.3 * b) * t) * np.cos((1 + c) * t + d)


def fields():
    train, test = (sl.read_table(DATA / f"diamond_{each}.csv") for each in ("train", "test"))
    river = sl.read_table(DATA / "mascaret_garonne.csv")
    tables = {
        "DIAMOND 120×13, 5 days": [e.iloc[:, at] for e in (train, test) for at in np.s_[:13, 13:]],
        "Garonne 100×2, 14 places": [
            river.iloc[rows, at] for rows in np.s_[:100, 100:] for at in np.s_[:2, 2:]
        ],
    }
    for name, function, runs, inputs in (
        ("oscillator 80×5, 200 times", swing, 80, 5),
        ("puff 300×10, 10,000 cells", puff, 300, 10),
    ):
        x = qmc.LatinHypercube(inputs, rng=1).random(runs)
        new = np.random.default_rng(2).random((300, inputs))
        tables[name] = [x, function(x), new, function(new)]
    header("runs × inputs", "test RMSE", "1 − Q²", "bands hold", "fit", "indices", "one prediction")
    for name, (x, y, new, truth) in tables.items():
        seconds, model = timed(lambda: sl.Field().fit(x, y))  # noqa: B023
        truth, predicted = np.asarray(truth), np.asarray(model.predict(new))
        row(
            name,
            f"{np.sqrt(np.mean((predicted - truth) ** 2)):.4g}",
            f"{error(predicted, truth):.2g}",
            f"{coverage(model, new, truth):.1%}",
            f"{seconds:.1f} s",
            f"{timed(lambda: sl.sensitivity(model, method='sobol'))[0]:.1f} s",  # noqa: B023
            f"{1000 * timed(lambda: model.predict_interval(new[:1]))[0]:.0f} ms",  # noqa: B023
        )


def coarse_borehole(u):
    """Xiong, Qian and Wu (2013)."""
    rw, r, tu, hu, tl, hl, length, kw = cases.stretch(
        u, (0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110),
        (63.1, 116), (700, 820), (1120, 1680), (9855, 12045),
    )  # fmt: skip
    ratio = np.log(r / rw)
    return 5 * tu * (hu - hl) / (ratio * (1.5 + 2 * length * tu / (ratio * rw**2 * kw) + tu / tl))


PAIRS = {  # the fine code, the coarse one, and the inputs
    "borehole": (cases.borehole, coarse_borehole, 8),
    "Ishigami": (cases.ishigami, lambda u: 0.8 * cases.ishigami(u) + 2 * u[:, 0] - u[:, 1] ** 2, 3),
    "piston": (cases.piston, lambda u: cases.piston(0.03 + 0.94 * u) + 0.02 * u[:, 0], 7),
    "Friedman": (cases.friedman, lambda u: 1.2 * cases.friedman(u) - 4 * u[:, 3] * u[:, 4], 5),
    "unrelated": (cases.piston, cases.otl_circuit, 7),
}


def helped():
    header(
        "error ÷ Auto's on the 25",
        *(f"{how}{what}" for how in ("nested", "apart", "cokriging") for what in ("", ", holds")),
    )
    for name, (fine, coarse, inputs) in PAIRS.items():
        found = []
        for seed in SEEDS:
            few, many = (qmc.LatinHypercube(inputs, rng=seed + n).random(n) for n in (25, 200))
            new = np.random.default_rng(seed).random((2000, inputs))
            nested, level = np.vstack([few, many[25:]]), np.repeat([0, 1], [200, 25])
            models = [
                sl.MultiFidelity().fit(
                    np.vstack([x, few]), np.r_[coarse(x), fine(few)], level=level
                )
                for x in (nested, many)
            ]
            both = pd.DataFrame({"coarse": pd.Series(coarse(nested)), "fine": pd.Series(fine(few))})
            related, truth = sl.Cokriging().fit(nested, both), fine(new)
            low, high = (each["fine"] for each in related.predict_interval(new))
            scores = [(error(e.predict(new), truth), coverage(e, new, truth)) for e in models]
            scores.append(
                (
                    error(related.predict(new)["fine"], truth),
                    truth[(low <= truth) & (truth <= high)].size / 2000,
                )
            )
            alone = error(sl.Auto().fit(few, fine(few)).predict(new), truth)
            found.append(np.divide(scores, [alone, 1]))
        cells = (
            (f"{geometric_mean(ratios):.2g}", f"{held.mean():.0%}")
            for ratios, held in np.transpose(found, (1, 2, 0))
        )
        row(name, *(cell for pair in cells for cell in pair))


def vecchia_of_gpboost(x, y):
    import gpboost

    model = gpboost.GPModel(
        gp_coords=x, cov_function="matern_ard", cov_fct_shape=2.5, gp_approx="vecchia"
    )
    model.fit(y=y, X=np.ones((len(x), 1)))
    return lambda new: model.predict(gp_coords_pred=new, X_pred=np.ones((len(new), 1)))["mu"]


def large():
    header("", "runs", "fit", "1 − Q²", "intervals hold", "10,000 predictions", "peak memory")
    for name, case, sizes in (
        ("robot arm", Case(cases.robot_arm, 0, 8), (2000, 20_000, 200_000)),
        ("wing weight", Case(cases.wing_weight, 0, 10), (2000, 20_000)),
        ("noisy ridge", Case(cases.ridge, 0, 12, 0.2), (2000, 20_000)),
    ):
        for runs, kind in [*((each, sl.Kriging) for each in sizes), (20_000, sl.Auto)]:
            x, y, new, truth = case._replace(runs=runs).sample(SEEDS[0])
            seconds, model = timed(lambda: kind().fit(x, y))  # noqa: B023
            waited, predicted = timed(lambda: model.predict(new))  # noqa: B023
            tracemalloc.start()
            sl.Kriging().fit(x, y) if kind is sl.Kriging else None
            peak = tracemalloc.get_traced_memory()[1] / 2**20
            tracemalloc.stop()
            noisy = truth + case.noise * truth.std() * np.random.default_rng(0).normal(
                size=len(new)
            )
            row(
                f"{name}, {kind.__name__}",
                f"{runs:,}",
                f"{seconds:.2f} s",
                f"{error(predicted, truth):.2g}",
                f"{coverage(model, new, noisy):.0%}",
                f"{waited:.2f} s",
                f"{peak:.0f} MB" * (kind is sl.Kriging),
            )


def peer():
    x, y, new, truth = Case(cases.robot_arm, 20_000, 8).sample(SEEDS[0])
    seconds, predict = timed(lambda: vecchia_of_gpboost(x, y))
    waited, predicted = timed(lambda: predict(new))
    row(
        "robot arm, GPBoost",
        "20,000",
        f"{seconds:.0f} s",
        f"{error(predicted, truth):.2g}",
        "",
        f"{waited:.2f} s",
        "",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", sl.Notice)
    describe_machine()
    for part in sys.argv[1:] or ("fields", "helped", "large", "peer"):
        globals()[part]()
