"""A number that records what numpy does to it, as an expression that is both C and Python.

So a formula is exported by running the code that the model itself uses, a plugin's too.
"""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

FUNCTIONS = (
    *("sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "sinh", "cosh", "tanh"),
    *("fabs", "fmin", "fmax", "copysign"),
)
_FORMS = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "negative": "(-{})",
    "power": "pow({}, {})",
    "square": "pow({}, 2.0)",
    "absolute": "fabs({})",
    "minimum": "fmin({}, {})",
    "maximum": "fmax({}, {})",
    "sign": "copysign(1.0, {})",
    "equal": "(1.0 * ({} == {}))",
    "less": "(1.0 * ({} < {}))",
    "greater": "(1.0 * ({} > {}))",
} | {name: f"{name}({', '.join(['{}'] * getattr(np, name).nin)})" for name in FUNCTIONS}


class Symbol(NDArrayOperatorsMixin):
    """It raises `TypeError` or `AttributeError` at what has no such expression."""

    ndim, shape = 1, (1,)

    def __init__(self, text: str) -> None:
        self.text = text

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *given: Any, out: Any = ()) -> Any:
        if method != "__call__" or ufunc.__name__ not in _FORMS:
            return NotImplemented
        result = out[0] if out else Symbol("")
        result.text = _FORMS[ufunc.__name__].format(*map(text_of, given))
        return result

    def __array_function__(self, function: Any, _types: Any, given: Any, _options: Any) -> Any:
        if function is np.where and not isinstance(given[0], Symbol):
            return given[1] if given[0] else given[2]
        return self.shape if function is np.shape else NotImplemented

    def __getattr__(self, name: str) -> Any:
        """In an array of objects, numpy looks for each function as a method."""
        if name not in FUNCTIONS:
            raise AttributeError(name)
        return lambda: getattr(np, name)(self)

    def __bool__(self) -> bool:
        raise TypeError("it depends on the value")

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return (
            np.fmin(self.clip(min), max)
            if max is not None
            else self
            if min is None
            else np.fmax(self, min)
        )


def text_of(value: Any) -> str:
    if isinstance(value, Symbol):
        return value.text
    number = float(np.asarray(value).item())
    return f"({number!r})" if np.signbit(number) else repr(number)


def row_of(symbols: list[Any]) -> np.ndarray:
    """As the matrix of inputs of one point."""
    row = np.empty((1, len(symbols)), dtype=object)
    for at, each in enumerate(symbols):
        row[0, at] = each
    return row
