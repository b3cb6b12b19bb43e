"""A program as a C99 file that needs only libm. It keeps no state, so any thread may call it."""

import json
import math
from collections.abc import Iterable, Iterator

import numpy as np

from surrolab.core.arrays import Array
from surrolab.core.export.program import Let, Mix, Program, Sum, level_values

_SIGNATURE = "void surrolab_predict(const double *{}, double *y)"
_HOW = "For one case. Every output is NaN if an input is not finite, or is none of its levels."


def source(program: Program) -> str:
    inputs, outputs, arrays = len(program.inputs), len(program.outputs), dict[str, Array]()
    body = [line for step in program.steps for line in _statements(step, arrays)]
    lines = [
        "/*",
        *(f" * {each}".rstrip() for each in program.lines_about(_quoted)),
        f" *\n * {_SIGNATURE.format('x')};\n * {_HOW}\n */\n",
        "#include <math.h>\n",
        f"#define SURROLAB_INPUTS {inputs}\n#define SURROLAB_OUTPUTS {outputs}\n",
        *(_table(name, values) for name, values in arrays.items()),
        _SIGNATURE.format("given"),
        "{",
        *_indented([*_checks(program), *body]),
        "}",
    ]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    """In ASCII, and with nothing that ends or opens a comment, or is a trigraph."""
    return json.dumps(text).replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?")


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"    {each}" for each in lines)


def _checks(program: Program) -> Iterator[str]:
    yield "double x[SURROLAB_INPUTS];"
    yield "for (int k = 0; k < SURROLAB_OUTPUTS; k++) y[k] = NAN;"
    yield "for (int k = 0; k < SURROLAB_INPUTS; k++) x[k] = given[k];"
    for at, each in enumerate(program.inputs):
        if each.levels:
            cases = (
                f"x[{at}] == {value!r} ? {code} : " for code, value in enumerate(level_values(each))
            )
            yield f"x[{at}] = {''.join(cases)}NAN;"
    yield "for (int k = 0; k < SURROLAB_INPUTS; k++) if (!isfinite(x[k])) return;"


def _statements(step: Let | Sum | Mix | str, arrays: dict[str, Array]) -> Iterator[str]:
    match step:
        case str():
            yield f"/* {_quoted(step)[1:-1]} */"
        case Let():
            yield f"{'double ' * step.is_new}{step.name} = {step.expression};"
        case Sum():
            yield from _sum(step, arrays)
        case Mix():
            name, count = step.name, len(step.coefficients)
            arrays[f"{name}_shapes"] = np.column_stack([step.columns, step.shapes.T])
            yield f"const double {name}[] = {{{', '.join(step.coefficients)}}};"
            yield f"for (int j = 0; j < {len(step.columns)}; j++) {{"
            yield "    double v = 0;"
            yield f"    for (int k = 0; k < {count}; k++) v += {name}[k] * {name}_shapes[j][k + 1];"
            yield f"    y[(int){name}_shapes[j][0]] = isnan(v) ? v : {step.finish};"
            yield "}"


def _sum(step: Sum, arrays: dict[str, Array]) -> Iterator[str]:
    name, axes, (sites, width) = step.name, len(step.point), step.weights.shape
    arrays[f"{name}_sites"] = np.hstack([step.sites, step.weights])
    yield f"double {name}[{width}] = {{0}};"
    if axes:
        yield f"const double {name}_point[] = {{{', '.join(step.point)}}};"
    yield f"for (int i = 0; i < {sites}; i++) {{"
    yield f"    const double *site = {name}_sites[i];"
    yield "    double w = 1;"
    if axes:
        yield f"    double h[{axes}];"
        yield f"    for (int k = 0; k < {axes}; k++) h[k] = fabs({name}_point[k] - site[k]);"
    if step.is_radial:
        yield "    double s = 0;"
        yield f"    for (int k = 0; k < {axes}; k++) s += h[k] * h[k];"
        yield "    s = sqrt(s);"
    yield from (f"    w *= {each};" for each in step.factors)
    for at, (level, table) in enumerate(step.tables, start=axes):
        arrays[f"{name}_levels{at}"] = table
        yield f"    w *= {name}_levels{at}[(int){level}][(int)site[{at}]];"
    yield f"    for (int j = 0; j < {width}; j++) {name}[j] += w * site[{step.sites.shape[1]} + j];"
    yield "}"


def _table(name: str, values: Array) -> str:
    def row(numbers: list[float]) -> str:
        texts = [repr(each) if math.isfinite(each) else "NAN" for each in numbers]
        return ",\n     ".join(", ".join(texts[at : at + 4]) for at in range(0, len(texts), 4))

    rows = ",\n".join(f"    {{{row(each)}}}" for each in values.tolist())
    return f"static const double {name}[{len(values)}][{values.shape[1]}] = {{\n{rows}\n}};\n"
