"""One PLS fit on the columns of an expansion: the selection, the components and their errors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from surrolab.core import wording
from surrolab.core.arrays import Array, Integers
from surrolab.core.errors import InputError
from surrolab.core.handle import Handle
from surrolab.core.model.pls import selection
from surrolab.core.model.pls.components import Components, Extractor, Rule
from surrolab.core.model.pls.expansion import Columns
from surrolab.core.model.pls.krylov import Krylov
from surrolab.core.model.pls.nipals import scores_of
from surrolab.core.model.pls.selection import Pruning, Stage, extractor
from surrolab.core.model.pls.standard import Standard
from surrolab.core.numerics import lapack, rank
from surrolab.core.numerics.information import squared_lengths

Select = Literal["bq", "forward"]

_SINGLY, _SINGLY_IF_QUICK, _SINGLY_IF_SLOW = (
    1000,
    100,
    30,
)  # over so many terms, a tenth goes at once
_RIDGE = 1e-9  # that lets tied terms be factorised
_FOLD_SHARE = 0.3  # of the terms, that a fold drops at once


@dataclass(frozen=True)
class Fit:
    kept: Integers  # positions among the columns
    standard: Standard
    components: Components
    errors: Array  # a line for each output
    pruning: Pruning | None

    @property
    def error(self) -> float:
        return float(np.nanmean(self.errors**2))


@dataclass(frozen=True)
class Fitter:
    rule: Rule
    select: Select | None
    tolerance: float
    is_quick: bool
    name: str  # of the output
    outputs: Array  # F
    fold: Integers
    handle: Handle

    def fit(self, lines: Array, columns: Columns) -> Fit:
        """`lines` are overwritten."""
        standard = Standard.apply(lines, columns.weights)
        varying = np.flatnonzero(standard.factors)
        if not len(varying):
            raise InputError(f"No term of the model varies over the runs of '{self.name}'.")
        if len(varying) < len(lines):
            lines = lines[varying]
        term = columns.term[varying]
        self._check_count(lines)
        kept, pruning = self._selected(lines, term)
        balance = np.ones(len(lines))
        components = self._components(lines[kept])
        if pruning and len(components):
            balance[kept] = _reweighting(
                lines[kept], self.outputs, components, columns, varying[kept]
            )
            if (balance != 1).any():
                components = self._components(lines[kept] * balance[kept, None])
        errors = self._errors(lines, term, len(np.unique(term[kept])), len(components))
        standard = standard.part(varying[kept])
        standard = replace(standard, factors=standard.factors * balance[kept])
        return Fit(varying[kept], standard, components, errors, pruning)

    def _components(self, lines: Array) -> Components:
        found = extractor(lines, self.outputs, self.handle)
        return found.extract(len(self.rule.settle(found)[0]), with_press=True)

    def _check_count(self, lines: Array) -> None:
        if not (count := self.rule.fixed):
            return
        known = np.nan_to_num(lines)
        if len(Krylov(known, np.nan_to_num(self.outputs[:1])).extract(count)) == count:
            return
        if count > (most := rank.of(min(known, known.T, key=len).T)):
            raise InputError(
                f"The data support at most {wording.count(most, 'component')}, not "
                f"{self.rule.fixed}: the terms vary in no more directions. Ask for fewer."
            )

    def _selected(self, lines: Array, term: Integers) -> tuple[Integers, Pruning | None]:
        if self.select is None:
            return np.arange(len(lines)), None
        stages: list[Stage] = []

        def record() -> Pruning:
            sizes, values = zip(*((each.size, each.value) for each in stages), strict=True)
            return Pruning(self.name, self.rule.criterion, sizes, values)

        for stage in self._stages(lines, term):
            self.handle.check()
            stages.append(stage)
            if len(stages) < 10 or len(stages) % 10 == 0:
                self.handle.publish(record)
        enough = max(each.value for each in stages) - self.tolerance * (self.select == "bq")
        best = min((each for each in stages if each.value >= enough), key=lambda each: each.size)
        self.handle.show(pruning := replace(record(), kept=best.size))
        return np.sort(best.columns), pruning

    def _stages(self, lines: Array, term: Integers) -> Iterator[Stage]:
        if self.select == "forward":
            return selection.forward(lines, self.outputs, term, self.rule, self.handle)
        found, guess = extractor(lines, self.outputs, self.handle), 3
        found.prepare()
        singly = _SINGLY_IF_QUICK if self.is_quick else _SINGLY
        if not isinstance(found, Krylov) or len(np.unique(term)) < len(term):
            singly = _SINGLY_IF_SLOW

        def fit(found: Extractor) -> tuple[Components, float]:
            nonlocal guess
            components, value = self.rule.settle(found, guess)
            guess = len(components)
            return components, value

        return selection.backward(found, term, fit, lambda size: size // 10 if size > singly else 1)

    def _errors(self, lines: Array, term: Integers, size: int, count: int) -> Array:
        """By folds, each of which chooses as many terms for itself, in coarser steps."""
        errors = self.outputs.copy()
        for each in np.unique(self.fold) if count and np.ptp(self.fold) else ():
            self.handle.check()
            is_held = self.fold == each
            seen, outputs = lines.compress(~is_held, axis=1), self.outputs[:, ~is_held]
            centres, means = _centre(seen), _centre(outputs)
            kept = self._selected_in_fold(seen, outputs, term, size, count)
            found = extractor(seen[kept], outputs, self.handle).extract(count)
            scores = scores_of(lines[kept][:, is_held] - centres[kept], found)
            errors[:, is_held] -= means + found.slopes.T @ scores
        return errors

    def _selected_in_fold(
        self, lines: Array, outputs: Array, term: Integers, size: int, count: int
    ) -> Integers:
        kept = np.arange(len(lines))
        if self.select == "forward":
            for kept in selection.entering(lines, outputs, term):
                if len(np.unique(term[kept])) >= size:
                    break
        elif self.select == "bq":
            *_, last = selection.backward(
                extractor(lines, outputs, self.handle),
                term,
                lambda found: (found.extract(count), 0),
                lambda left: min(math.ceil(_FOLD_SHARE * left), left - size),
            )
            kept = last.columns
        return kept


def least_squares_error(lines: Array, outputs: Array) -> float:
    """By leave-one-out, on standardised lines. It is infinite if that cannot be done."""
    if len(lines) > 2 * lines.shape[1] or np.isnan(lines.sum() + outputs.sum()):
        return math.inf
    gram = lines @ lines.T
    lapack.diagonal(gram)[:] += _RIDGE * lines.shape[1]
    lapack.factorise(gram)
    axes = lapack.solve(gram, lines.T.copy())
    free = 1 - 1 / len(axes) - squared_lengths(axes)
    errors = (outputs - outputs @ axes @ axes.T) / free.clip(1e-4)
    return float(np.mean(errors**2)) if free.min() > 1e-4 else math.inf


def _centre(lines: Array) -> Array:
    """In place. Gives the means."""
    means = lines.mean(axis=1, keepdims=True)
    if np.isnan(means).any():
        means = np.nansum(lines, axis=1, keepdims=True)
        means /= (~np.isnan(lines)).sum(axis=1, keepdims=True).clip(1)
    lines -= means
    return means


def _reweighting(
    lines: Array, outputs: Array, found: Components, columns: Columns, kept: Integers
) -> Array:
    """Factors that let each effect weigh as the variance that it explains, as a single term does.

    The weights of the levels see to that only while none is dropped. The many columns of a spline
    also gather chance covariances with the output, which are scaled away with the rest.
    """
    factors, effects = np.ones(len(kept)), columns.effect[kept]
    offered, are_splines = np.bincount(columns.effect), np.bincount(columns.term).max() > 1
    for effect in np.unique(effects):
        members = np.flatnonzero(effects == effect)
        if len(members) < offered[effect] or are_splines:
            block = np.nan_to_num(lines[members])
            own = found.coefficients[:, members] @ block
            pulls = (np.nan_to_num(outputs) if are_splines else own) @ block.T
            if pulls.any() and own.any():
                factors[members] = np.sqrt(
                    (block.shape[1] - 1) * np.vdot(own, own) / np.vdot(pulls, pulls)
                )
    return factors
