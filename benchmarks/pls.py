"""PLS-BQ on 790 runs of the fishery, beside the same steps on scikit-learn and on ikpls.

    python benchmarks/pls.py [--seed N]

surrolab is timed through `fit`, from the table: with its terms, and the folds for its intervals.
The peers get the standardised terms for nothing. Neither has a criterion, so numpy computes it
from their scores: for Q²cum, by the closed form of leaving each run out.
"""

import argparse
import warnings
from functools import partial
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
from ikpls.numpy import PLS
from sklearn.cross_decomposition import PLSRegression
from threadpoolctl import threadpool_limits

import surrolab as sl
from surrolab.resources import FISHERY
from surrolab.resources.examples.fishery import simulate

from timing import best_time, describe_machine, header, row


def terms_of(x):
    blocks = []
    for _, column in x.items():
        block = (
            pd.get_dummies(column).to_numpy(float)
            if column.dtype == "str"
            else column.to_numpy()[:, None]
        )
        blocks.append((block - block.mean(axis=0), np.sqrt(1 - 1 / block.shape[1]) or 1))
    for (i, (a, u)), (j, (b, v)) in combinations_with_replacement(list(enumerate(blocks)), 2):
        if i != j or a.shape[1] == 1:
            blocks.append(((a[:, :, None] * b[:, None]).reshape(len(a), -1), u * v))
    return np.hstack([weight * standardised(block) for block, weight in blocks])


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def by_scikit_learn(E, y, count):
    model = PLSRegression(count, scale=False).fit(E, y)
    return model.x_rotations_ * model.y_loadings_[0], model.x_scores_


def by_ikpls(E, y, count, algorithm):
    model = PLS(algorithm, center_X=False, center_Y=False, scale_X=False, scale_Y=False, copy=False)
    model.fit(E, y, count)
    return model.R * model.Q[0], model.T if algorithm == 1 else E @ model.R


def by_q2g(fit, E, y, count):
    parts, scores = fit(E, y, min(count, E.shape[1]))
    coefficients = parts.sum(axis=1)
    free = 1 - 1 / len(y) - scores**2 @ (1 / (scores**2).sum(axis=0).clip(1e-9))
    return coefficients, 1 - np.square((y - E @ coefficients) / free).sum() / (y @ y)


def by_q2cum(fit, E, y, count):
    """With as many of `count` components as Wold's rule keeps."""
    parts, scores = fit(E, y, min(count, E.shape[1]))
    gram, left, kept = E.T @ E, 1, 0
    for t in scores.T:
        s, lengths = y @ E, np.einsum("ij,ij->i", E, E)
        a = E @ s
        own = a - y * lengths
        others = a @ a - 2 * y * (E @ (a @ E)) + y**2 * np.einsum("ij,ij->i", E @ gram, E) - own**2
        share = np.square(y - (s @ s - y * (a + own)) * own / others).sum() / (y @ y)
        if kept and not 1 - share >= 0.0975:
            break
        left, kept, p = left * share, kept + 1, t @ E / (t @ t)
        E, y, gram = E - np.outer(t, p), y - t * (t @ y / (t @ t)), gram - t @ t * np.outer(p, p)
    return parts[:, :kept].sum(axis=1), 1 - left


def backward(step, E, y, threads):
    """The number of terms that it keeps."""
    values = []
    with threadpool_limits(threads):
        while E.shape[1]:
            coefficients, value = step(E, y)
            values.insert(0, value)
            E = np.delete(E, np.abs(coefficients).argmin(), axis=1)
    return 1 + int(np.argmax(np.array(values) >= max(values) - 0.005))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    warnings.simplefilter("ignore")
    describe_machine("scikit-learn", "ikpls")
    x = sl.design(FISHERY.study, 790, "optimal", candidates=6854, seed=seed).table
    y = sl.run(simulate, x)["biomass"].to_numpy()
    E, peers = terms_of(x), {"scikit-learn": [by_scikit_learn]}
    peers["ikpls"] = [partial(by_ikpls, algorithm=each) for each in (1, 2)]

    header(f"{E.shape[1]} terms", "surrolab", *peers, "speed")
    cases = {
        "the default: Q²cum": (by_q2cum, 5, {}),
        "10 components, Q2G": (by_q2g, 10, {"components": 10, "rule": "q2g"}),
        "3 components, Q2G": (by_q2g, 3, {"components": 3, "rule": "q2g"}),
    }
    for case, (criterion, count, options) in cases.items():
        took, model = best_time(partial(sl.PLS(**options).fit, x, y), 2)
        ours, theirs = (took, sl.choices(model).query("kept")["terms"].item()), []
        for fits in peers.values():
            steps = product((partial(criterion, fit, count=count) for fit in fits), (1, None))
            tries = (
                partial(backward, step, E, standardised(y), threads) for step, threads in steps
            )
            theirs.append(min(map(best_time, tries)))
        cells = (f"{time:.2f} s, {kept} kept" for time, kept in [ours, *theirs])
        row(case, *cells, ", ".join(f"{time / took:.1f}×" for time, _ in theirs))


if __name__ == "__main__":
    main()
