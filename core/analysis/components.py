"""The inside of a PLS model, as tables: its components, scores, loadings and curves."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from surrolab.core.model.pls.latent import Latent
from surrolab.core.model.surrogate import Surrogate
from surrolab.core.runs.runs import Sample

_POINTS = 60  # of a curve
_AROUND = r"(?<![^*(])(?:", r")(?![^*^)])"  # an input within the name of a term


def of_all(surrogate: Surrogate, table: Callable[[Latent, Sample], pd.DataFrame]) -> pd.DataFrame:
    """One of the tables below, for each output that has components."""
    tables = {
        surrogate.runs.outputs[at]: table(fit, surrogate.runs.sample(at))
        for at, fit in enumerate(surrogate.predictors)
        if isinstance(fit, Latent)
    }
    if not tables:
        return pd.DataFrame(columns=["output"])
    return pd.concat(tables, names=["output"]).reset_index("output").reset_index(drop=True)


def equations(surrogate: Surrogate) -> dict[str, str]:
    named = zip(surrogate.runs.outputs, surrogate.predictors, strict=True)
    return {name: equation(fit, name) for name, fit in named if isinstance(fit, Latent)}


def by_component(fit: Latent, _: Sample) -> pd.DataFrame:
    """R² and the two criteria are cumulative. All four reuse the runs, and so flatter the model."""
    found = fit.components
    return pd.DataFrame(
        {
            "component": np.arange(len(found)) + 1,
            "r2": 1 - found.rss[1:] / found.rss[0],
            "q2": found.q2,
            "q2cum": found.q2cum,
            "q2g": found.q2g(fit.outputs).clip(0, 1),
        }
    )


def scores(fit: Latent, sample: Sample) -> pd.DataFrame:
    return pd.DataFrame({"row": sample.rows + 1} | _numbered("t", fit.components.scores))


def loadings(fit: Latent, _: Sample) -> pd.DataFrame:
    """A row for each column: its standardised coefficient, its weights w and its loadings p."""
    found, names = fit.components, np.array(fit.names)[fit.term]
    first = {"term": names, "coefficient": fit.coefficients}
    return pd.DataFrame(first | _numbered("w", found.weights) | _numbered("p", found.loadings))


def _numbered(letter: str, lines: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{letter}{number}": line for number, line in enumerate(lines, start=1)}


def curves(fit: Latent, sample: Sample) -> pd.DataFrame:
    """What each input adds to the output by itself, in the output's units.

    For a categorical input, `value` is the position of its `level`.
    """
    parts, involves = [], fit.involves[fit.term]
    is_main = involves.sum(axis=1) == 1
    for at in np.flatnonzero(involves[is_main].any(axis=0)):
        known, seen = sample.inputs[at], sample.x[:, at][~np.isnan(sample.x[:, at])]
        values = np.unique(seen) if known.levels else np.linspace(seen.min(), seen.max(), _POINTS)
        x = np.tile(sample.x[0], (len(values), 1))
        x[:, at], own = values, is_main & involves[:, at]
        effect = fit.scale.unit * fit.coefficients[own] @ fit.standardised(x)[own]
        levels = [known.levels[int(each)] for each in values] if known.levels else ""
        parts.append({"input": known.name, "value": values, "level": levels, "effect": effect})
    empty = pd.DataFrame(columns=["input", "value", "level", "effect"])
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True) if parts else empty


def equation(fit: Latent, output: str) -> str:
    """With every digit, as a formula of surrolab's own. Splines have none."""
    inputs = {each.name: each for each in fit.expansion.domain.inputs}

    def quoted(name: str) -> str:
        return name if name.isidentifier() else f"`{name}`"

    spelt = {name: quoted(name) for name in inputs} | {
        f"{name}={level}": f"({quoted(name)} == {level!r})"
        for name, each in inputs.items()
        for level in each.levels
    }
    names = re.compile("|".join(map(re.escape, sorted(spelt, key=len, reverse=True))).join(_AROUND))
    constant, *others = fit.equation.items() or [("", np.nan)]
    rest = "".join(
        f" {'-' if value < 0 else '+'} {abs(value)!r} * {names.sub(lambda m: spelt[m[0]], name)}"
        for name, value in others
        if value
    )
    return f"{quoted(output)} = {constant[1]!r}{rest}" if fit.equation else ""
