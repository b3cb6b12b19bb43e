"""Marrel's nested selection written plainly: the same loops, with every fit from a cold start.

It has the defaults of `Kriging(select="marrel")`: a radial Matérn 5/2 kernel, a linear trend, the
full AICC and six folds. The ranking is given, and the gradients are analytic.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist


def matern(a, b, rho):
    s = np.sqrt(5) * cdist(a * rho, b * rho)
    decay = np.exp(-s)
    return (1 + s + s * s / 3) * decay, -5 / 3 * (1 + s) * decay


def terms(x, m1):
    return np.column_stack([np.ones(len(x)), x[:, :m1]])


def fit(x, y, m1, m2):
    """−2 ln L, and the predictor."""
    n, z, f = len(y), x[:, :m2], terms(x, m1)

    def solve(logs):
        rho, tau = np.exp(logs[:-1]), np.exp(logs[-1])
        r, slope = matern(z, z, rho)
        factor = cho_factor(r + (tau + 1e-10) * np.eye(n))
        inverse = cho_solve(factor, np.eye(n))
        beta = np.linalg.solve(f.T @ inverse @ f, f.T @ inverse @ y)
        gamma = inverse @ (y - f @ beta)
        variance = (y - f @ beta) @ gamma / n
        weights = inverse - np.outer(gamma, gamma) / variance
        a = weights * slope
        by_rho = 2 * rho**2 * (a.sum(axis=0) @ z**2 - np.sum(z * (a @ z), axis=0))
        deviance = n * np.log(variance) + 2 * np.log(factor[0].diagonal()).sum()
        return deviance, np.append(by_rho, tau * np.trace(weights)), rho, beta, gamma

    start = np.log([*[m2**-0.5] * m2, 1e-2])
    bounds = np.log([*[(1e-4, 1e2)] * m2, (1e-8, 1e2)])
    found = minimize(lambda logs: solve(logs)[:2], start, jac=True, bounds=bounds, tol=1e-6)
    deviance, _, rho, beta, gamma = solve(found.x)
    return deviance, lambda new: terms(new, m1) @ beta + matern(new[:, :m2], z, rho)[0] @ gamma


def select(x, y):
    """The predictor. The columns of `x` lie in [0, 1], in the order of their ranking."""
    n, d = x.shape
    fold, steps = np.arange(n) % 6, []
    for m2 in range(1, d + 1):
        fits = [fit(x, y, m1, m2) for m1 in range(d + 1)]
        k = np.arange(d + 1) + m2 + 3
        m1 = np.argmin([each[0] for each in fits] + 2 * n * k / (n - k - 1))
        error = 0
        for held in (fold == each for each in range(6)):
            error += np.sum((fit(x[~held], y[~held], m1, m2)[1](x[held]) - y[held]) ** 2)
        steps.append((error, fits[m1][1]))
    return min(steps, key=lambda step: step[0])[1]
