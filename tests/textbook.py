"""Kriging with dense matrices and explicit inverses. It shares no code with the product."""

import numpy as np


def matern52(s):
    a = np.sqrt(5) * s
    return (1 + a + a**2 / 3) * np.exp(-a)


def radial(k, a, b, lengths):
    return k(np.linalg.norm((a[:, None] - b) / lengths, axis=-1))


def product(k, a, b, lengths):
    return k(np.abs(a[:, None] - b) / lengths).prod(axis=-1)


def linear_terms(x):
    return np.column_stack([np.ones(len(x)), x])


def projector(covariance, terms):
    inverse = np.linalg.inv(covariance)
    return inverse - inverse @ terms @ np.linalg.inv(terms.T @ inverse @ terms) @ terms.T @ inverse


def deviance(covariance, terms, y, restricted=True):
    """−2 ln L, less a constant."""
    value = np.linalg.slogdet(covariance)[1] + y @ projector(covariance, terms) @ y
    if restricted:
        value += np.linalg.slogdet(terms.T @ np.linalg.solve(covariance, terms))[1]
    return value


def predict(covariance, terms, y, cross, new_terms, new_covariance):
    """The mean and the covariance at new points, from the bordered kriging system."""
    q = terms.shape[1]
    system = np.block([[covariance, terms], [terms.T, np.zeros((q, q))]])
    right = np.vstack([cross.T, new_terms.T])
    weights = np.linalg.solve(system, right)
    return weights[: len(y)].T @ y, new_covariance - weights.T @ right
