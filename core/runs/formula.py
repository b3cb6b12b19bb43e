"""Formulas that users type. The syntax tree is walked here, so nothing else can ever run."""

import ast
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surrolab.core import limits, wording
from surrolab.core.arrays import Array
from surrolab.core.errors import InputError
from surrolab.core.runs import columns

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_TESTS: dict[type, Callable[..., Any]] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}
_ONE_ARGUMENT = "abs sqrt exp log log10 sin cos tan asin acos atan sinh cosh tanh floor ceil"
FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    **{name: (1, getattr(np, name)) for name in _ONE_ARGUMENT.split()},
    "ln": (1, np.log),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
    "where": (3, lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no))),
}
_QUOTED = re.compile(r"""`([^`]*)`|('[^']*'|"[^"]*")|\^""")


class Computed(NamedTuple):
    values: Array
    sources: tuple[str, ...]  # the columns that were used


def evaluate(formula: str, table: pd.DataFrame) -> Computed:
    """A value for each row. Where a cell that it needs is missing or is text, so is the result."""
    tree, quoted = _parsed(formula)
    walk = _Walk(table, quoted)
    with np.errstate(all="ignore"):
        values = np.broadcast_to(walk.number(tree, 0), len(table)).astype(float)
    return Computed(values, tuple(dict.fromkeys(walk.sources)))


def names_in(formula: str) -> list[str]:
    tree, quoted = _parsed(formula)
    called = [each.func for each in ast.walk(tree) if isinstance(each, ast.Call)]
    names = (e.id for e in ast.walk(tree) if isinstance(e, ast.Name) and e not in called)
    return [quoted.get(each, each) for each in names if each != "pi"]


def is_condition(formula: str) -> bool:
    match _parsed(formula)[0]:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
            return True
    return False


def _parsed(formula: str) -> tuple[ast.expr, dict[str, str]]:
    """Its tree, and the names that were in backquotes, by what stands for them there."""
    if len(formula) > limits.FORMULA_LENGTH:
        raise InputError(f"A formula can have {limits.FORMULA_LENGTH:,} characters.")
    quoted: dict[str, str] = {}

    def as_python(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[2] or "**"
        quoted[name := f"_quoted_{len(quoted)}"] = found[1]
        return name

    try:
        return ast.parse(_QUOTED.sub(as_python, formula).strip(), mode="eval").body, quoted
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if "nested" in str(error) or not isinstance(error, SyntaxError | ValueError):
            raise _too_deep() from None
        raise InputError(
            f"'{formula}' is not a formula. Check its brackets and operators, and put a name that "
            "has spaces or signs between backquotes, as in `flow rate` * 2."
        ) from None


def completed(table: pd.DataFrame, formulas: Mapping[str, str]) -> pd.DataFrame:
    """With the derived columns that a table lacks, as far as it holds their sources."""
    for name, formula in formulas.items():
        if not columns.match(name, list(table.columns)):
            with suppress(InputError):  # then the column is reported where it is needed
                table = table.assign(**{name: evaluate(formula, table).values})
    return table


def _too_deep() -> InputError:
    return InputError(f"A formula can be nested {limits.FORMULA_DEPTH} deep.")


def _test(operator: ast.AST, *operands: Any) -> Array:
    """1 or 0, or NaN where that cannot be known."""
    return np.where(
        reduce(np.logical_or, map(np.isnan, operands)), np.nan, _TESTS[type(operator)](*operands)
    )


def _levels(column: pd.Series, name: str) -> tuple[columns.Input, Array]:
    """A category keeps the levels that none of its rows has."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        known = columns.Input(name, tuple(map(columns.label, column.cat.categories)))
        return known, np.where(codes < 0, np.nan, codes)
    return columns.as_input(column, name, categorical=True)


class _Walk:
    def __init__(self, table: pd.DataFrame, quoted: dict[str, str]) -> None:
        self._table, self._quoted = table, quoted
        self.sources: list[str] = []

    def _column(self, name: str) -> pd.Series:
        [found] = columns.find([self._quoted.get(name, name)], list(self._table.columns))
        self.sources.append(found)
        return self._table[found]

    def number(self, node: ast.expr, depth: int) -> Any:
        if depth > limits.FORMULA_DEPTH:
            raise _too_deep()

        def inner(part: ast.expr) -> Any:
            return self.number(part, depth + 1)

        match node:
            case ast.Constant(int() | float() as value):
                return np.float64(str(value + 0))  # through text, as a huge integer overflows
            case ast.Name("pi") if "pi" not in self._table:
                return np.float64(np.pi)
            case ast.Name(name):
                column = self._column(name)
                if column.dtype.kind != "b" and columns.is_categorical(column):
                    raise InputError(f"'{column.name}' is text: compare it with == 'a level'.")
                return columns.numbers_or_nan(column)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](inner(left), inner(right))
            case ast.UnaryOp(ast.Not() as negation, operand):
                return _test(negation, inner(operand))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](inner(operand))
            case ast.BoolOp(connective, operands):
                return reduce(lambda a, b: _test(connective, a, b), map(inner, operands))
            case ast.Compare(
                ast.Name(name), [ast.Eq() | ast.NotEq() as test], [ast.Constant(str(level))]
            ):
                known, codes = _levels(self._column(name), name)
                if (found := columns.match(level, known.levels)) is None:
                    hint = wording.suggestion(level, known.levels)
                    raise InputError(f"There is no level '{level}'. {hint}")
                return _test(test, codes, known.levels.index(found))
            case ast.Compare(left, tests, others) if all(type(each) in _TESTS for each in tests):
                sides = [inner(each) for each in (left, *others)]
                return reduce(np.multiply, map(_test, tests, sides, sides[1:]))
            case ast.Call(ast.Name(name), arguments, []):
                if name.lower() not in FUNCTIONS:
                    hint = wording.suggestion(name, FUNCTIONS)
                    raise InputError(f"There is no function '{name}'. {hint}")
                count, function = FUNCTIONS[name.lower()]
                if len(arguments) != count:
                    raise InputError(f"{name} takes {wording.count(count, 'argument')}.")
                return function(*map(inner, arguments))
        raise InputError(
            f"'{ast.unparse(node)}' is not arithmetic. A formula takes columns, numbers, "
            "+ - * / ^, comparisons and functions; put a name with a dot between backquotes."
        )
