"""A program as a Python file that needs only numpy."""

import base64
from collections.abc import Iterator

from surrolab.core.arrays import Array
from surrolab.core.export.program import Let, Mix, Program, Sum, level_values
from surrolab.core.export.symbols import FUNCTIONS

_RUNTIME = '''

def predict(X):
    """A row for each case, with the inputs in order, or named in a DataFrame.

    A level is given as its text or as its number. The result has a value for each case, or with
    several outputs a row.
    """
    if any(isinstance(name, str) for name in getattr(X, "columns", ())):
        if lacking := [name for name in INPUTS if name not in X.columns]:
            raise ValueError(f"X has no column named {lacking}.")
        X = X[INPUTS].astype(object).to_numpy(na_value=np.nan)
    X = np.atleast_2d(X if isinstance(X, np.ndarray) else np.array(X, dtype=object))
    if X.ndim != 2 or X.shape[1] != len(INPUTS):
        raise ValueError(f"X needs a column for each of {INPUTS}, and has the shape {X.shape}.")
    x = np.array([_encoded(at, column) for at, column in enumerate(X.T)])
    y = np.full((len(X), len(OUTPUTS)), np.nan)
    complete = np.flatnonzero(np.isfinite(x).all(axis=0))
    for start in range(0, len(complete), _BLOCK):
        rows = complete[start : start + _BLOCK]
        y[rows] = _predict(x[:, rows])
    return y[:, 0] if len(OUTPUTS) == 1 else y


def _encoded(at, column):
    if at not in LEVELS:
        return column.astype(float)
    labels, numbers = LEVELS[at]
    codes = []
    for cell in column.tolist():
        if str(cell).strip() in labels:
            codes.append(labels.index(str(cell).strip()))
        elif cell is None or cell != cell or cell in numbers:
            codes.append(numbers.index(cell) if cell in numbers else np.nan)
        else:
            raise ValueError(f"{INPUTS[at]} has no level {cell!r}, only {labels}.")
    return np.array(codes, dtype=float)


def _gaps(point, sites, cases):
    """Axes x cases x sites."""
    point = np.array([np.broadcast_to(each, cases) for each in point])
    return fabs(point[:, :, None] - sites.T[: len(point), None])


def _alike(table, level, sites):
    return table[np.atleast_1d(level).astype(int)][:, sites.astype(int)]


def _array(text, *shape):
    return np.frombuffer(base64.b64decode(text), "<f8").reshape(shape)

'''


def source(program: Program) -> str:
    levels = {
        at: (list(e.levels), level_values(e)) for at, e in enumerate(program.inputs) if e.levels
    }
    widest = max((each.sites.size for each in program.steps if isinstance(each, Sum)), default=1)
    arrays: dict[str, Array] = {}
    body = [line for step in program.steps for line in _statements(step, arrays)]
    lines = [
        *(f"# {each}".rstrip() for each in program.lines_about(ascii)),
        "",
        "import base64",
        "",
        "import numpy as np",
        f"from numpy import {', '.join(sorted(FUNCTIONS))}",
        "from numpy import power as pow",
        "",
        f"INPUTS = {[each.name for each in program.inputs]!a}",
        f"OUTPUTS = {list(program.outputs)!a}",
        f"LEVELS = {levels!a}",
        f"_BLOCK = {max(500_000 // max(widest, 1), 1)}  # cases at a time",
        _RUNTIME,
        "def _predict(x):",
        "    cases = x.shape[1]",
        "    y = np.empty((cases, len(OUTPUTS)))",
        *(f"    {each}" for each in body),
        "    return y",
        "",
        "",
        *(_packed(name, values) for name, values in arrays.items()),
    ]
    return "\n".join(lines) + "\n"


def _statements(step: Let | Sum | Mix | str, arrays: dict[str, Array]) -> Iterator[str]:
    def kept(what: str, values: Array) -> str:
        assert not isinstance(step, str)
        arrays[name := f"_{step.name}_{what}".upper()] = values
        return name

    match step:
        case str():
            yield f"# {ascii(step)[1:-1]}"
        case Let():
            yield f"{step.name} = {step.expression}"
        case Sum():
            sites = kept("sites", step.sites)
            yield f"w = np.ones((cases, {len(step.sites)}))"
            if step.point:
                yield f"h = _gaps([{', '.join(step.point)}], {sites}, cases)"
            if step.is_radial:
                yield 's = sqrt(np.einsum("kij,kij->ij", h, h))'
            yield from (f"w *= {each}" for each in step.factors)
            for at, (level, table) in enumerate(step.tables, start=len(step.point)):
                yield f"w *= _alike({kept(f'levels{at}', table)}, {level}, {sites}[:, {at}])"
            yield f"{step.name} = (w @ {kept('weights', step.weights)}).T"
        case Mix():
            yield f"c = [{', '.join(step.coefficients)}]"
            yield "c = np.transpose([np.broadcast_to(each, cases) for each in c])"
            yield f"v = c @ {kept('shapes', step.shapes)}"
            yield f"y[:, {step.columns}] = np.where(np.isnan(v), v, {step.finish})"


def _packed(name: str, values: Array) -> str:
    """As bytes, which keep every digit and load at once."""
    text = base64.b64encode(values.astype("<f8").tobytes()).decode()
    lines = "\n".join(f'    "{text[at : at + 92]}"' for at in range(0, len(text) or 1, 92))
    return f"{name} = _array(\n{lines},\n    {', '.join(map(str, values.shape))},\n)"
