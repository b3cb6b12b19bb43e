"""PLS of several outputs together, or with missing cells: Wold's NIPALS.

Each quotient is a slope over the cells that are there. The fits that leave out a group of runs, for
PRESS, are made beside the whole one, as further columns of the same products.
"""

import numpy as np

from surrolab.core.arrays import Array, Integers
from surrolab.core.handle import Handle
from surrolab.core.model.pls.components import Components
from surrolab.core.numerics.information import squared_lengths

_SINGLY_UP_TO, _GROUPS = 60, 12  # runs that are left out one by one; more are, in so many groups
_CLOSE, _MOST_PASSES = 1e-10, 500
_CLOSE_FOR_PRESS, _PASSES_FOR_PRESS = 1e-6, 40
_VANISHED = 1e-22
# Of the squared weights. A run that lacks its weighty terms would else be scored on mere noise.
_LEAST_PRESENT = 0.8


class Cells:
    """Lines over the runs, some of whose cells may be missing."""

    def __init__(self, lines: Array) -> None:
        is_missing = np.isnan(lines)
        self.values = np.where(is_missing, 0, lines)
        self.present = (~is_missing).astype(float) if is_missing.any() else None

    def slopes_on(self, lines: Array) -> Array:
        """Of each of these lines on each of some others."""
        below = (
            squared_lengths(lines)[:, None] if self.present is None else lines**2 @ self.present.T
        )
        return lines @ self.values.T / below.clip(1e-300)

    def scores_by(self, weights: Array) -> Array:
        """The slope of each run on each line of weights."""
        below = squared_lengths(weights)[:, None]
        if self.present is not None:
            below = np.maximum(weights**2 @ self.present, _LEAST_PRESENT * below)
        return weights @ self.values / below.clip(1e-300)

    def deflate(self, loadings: Array, scores: Array) -> None:
        part = np.outer(loadings, scores)
        self.values -= part if self.present is None else part * self.present


def component(e: Cells, f: Cells, kept: Array) -> tuple[Array, Array, Array]:
    """w, t and r, with a line for each line of `kept`, which is 1 at the runs that a fit sees."""
    crossed = f.values @ e.values.T
    leading = np.linalg.eigh(crossed @ crossed.T)[1][:, -1]
    leading *= np.sign(leading[np.abs(leading).argmax()])
    u, w = f.scores_by(leading[None]), np.zeros(1)
    for done in range(_MOST_PASSES):
        before, w = w, e.slopes_on(u * kept)
        w /= np.sqrt(squared_lengths(w)).clip(1e-300)[:, None]
        t = e.scores_by(w)
        r = f.slopes_on(t * kept)
        u, changes = f.scores_by(r), np.sqrt(squared_lengths(w - before))
        are_close = changes.max() < _CLOSE_FOR_PRESS or done > _PASSES_FOR_PRESS
        if len(f.values) == 1 or (changes[0] < _CLOSE and are_close):
            break
    return w, t, r


class Nipals:
    def __init__(self, lines: Array, outputs: Array, handle: Handle) -> None:
        self._lines, self.outputs, self._handle = lines, outputs, handle
        self.terms = np.arange(len(lines))

    def prepare(self) -> None:
        """There is nothing to keep from one fit to the next."""

    def drop(self, positions: Integers) -> None:
        self.terms = np.delete(self.terms, positions)

    def extract(self, count: int, *, with_press: bool = False) -> Components:
        e, f = Cells(self._lines[self.terms]), Cells(self.outputs)
        runs = self.outputs.shape[1]
        groups = runs if runs <= _SINGLY_UP_TO else _GROUPS
        held = np.arange(runs) % groups == np.arange(groups * with_press)[:, None]
        kept = np.vstack([np.ones(runs), ~held])
        weights, rotations, loadings = np.zeros((3, count, len(self.terms)))
        slopes, scores = np.zeros((count, len(f.values))), np.zeros((count, runs))
        rss, press = [np.vdot(f.values, f.values)], []
        for at in range(count):
            self._handle.check()
            if np.square(f.values @ e.values.T).sum() <= _VANISHED * runs**2:
                break
            w, t, r = component(e, f, kept)
            if with_press:
                errors = f.values - r[1:].T @ (t[1:] * held)
                press.append(np.square(errors if f.present is None else errors * f.present).sum())
            weights[at], scores[at], slopes[at], loadings[at] = w[0], t[0], r[0], e.slopes_on(t[:1])
            rotations[at] = w[0] - loadings[:at] @ w[0] @ rotations[:at]
            e.deflate(loadings[at], t[0])
            f.deflate(r[0], t[0])
            rss.append(np.vdot(f.values, f.values))
        found = Components(
            weights, rotations, loadings, slopes, scores, np.array(rss), np.array(press)
        )
        return found.first(len(rss) - 1)


def scores_of(lines: Array, found: Components) -> Array:
    """Of new runs. One that has gaps is scored and deflated by each component in turn."""
    if not np.isnan(lines).any():
        return found.rotations @ lines
    e, scores = Cells(lines), np.empty((len(found), lines.shape[1]))
    for at, (w, p) in enumerate(zip(found.weights, found.loadings, strict=True)):
        scores[at] = e.scores_by(w[None])
        e.deflate(p, scores[at])
    return scores
