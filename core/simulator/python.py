"""A simulator that is a Python function: it takes the inputs by name, and returns the outputs.

The host imports this, so it must stay light.
"""

import ast
import inspect
import math
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

from surrolab.core.errors import InputError
from surrolab.core.scripts import import_file

Function = Callable[..., Any]


def load(file: str, name: str, inputs: list[str]) -> Function:
    """Runs the file, which may import its neighbours."""
    path = Path(file)
    sys.path.insert(0, str(path.parent))
    sys.argv[:] = [file]
    sys.dont_write_bytecode = True  # which would hide an edit made within the same second
    try:
        defined = vars(import_file(path, path.stem))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.name} cannot be loaded: {described(error)}.") from None
    if not callable(defined.get(name)):
        from surrolab.core import wording  # slow to import

        functions = (each for each, value in defined.items() if inspect.isfunction(value))
        hint = wording.suggestion(name, functions)
        raise InputError(f"{path.name} has no function '{name}'. {hint}")
    check_signature(defined[name], inputs)
    return defined[name]


def check_signature(function: Function, inputs: Collection[str]) -> None:
    try:
        with suppress(ValueError):  # a compiled function may have none
            inspect.signature(function).bind(**dict.fromkeys(inputs))
    except TypeError as error:
        raise InputError(f"The function must take each input by its name: {error}.") from None


def as_outputs(returned: Any, inputs: Collection[str]) -> dict[str, float]:
    """A list y gives y@1, y@2 and so on. Text beside numbers is passed over, and None is NaN."""
    given = dict(returned.items()) if hasattr(returned, "items") else {"y": returned}
    outputs: dict[str, float] = {}
    for name, value in given.items():
        if isinstance(value, str) and len(given) > 1:
            continue
        if name == "status" or name in inputs:
            raise InputError(f"the function's output cannot be named '{name}'")
        value = value.tolist() if hasattr(value, "tolist") else value
        while isinstance(value, list | tuple) and len(value) == 1:
            [value] = value
        outputs |= {f"{name}{place}": number for place, number in numbers_in(value)}
    return outputs


def numbers_in(value: Any, place: str = "") -> Iterator[tuple[str, float]]:
    """Each with its place among nested lists, as in @2, or @5:2 for column 5 of row 2."""
    if isinstance(value, list | tuple):
        for at, each in enumerate(value, start=1):
            yield from numbers_in(each, f"@{at}{place.replace('@', ':')}")
    elif isinstance(value, Real | None):
        yield place, math.nan if value is None else float(value)
    else:
        raise InputError(f"{value!r:.40} is not a number")


def described(error: BaseException) -> str:
    """With the last line of the user's own that it passed."""
    if isinstance(error, InputError):
        return str(error)
    text = f"{type(error).__name__}: {error}".rstrip(".: ")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        each for each in frames if Path(__file__).parents[1] not in Path(each.filename).parents
    ]
    own = [each for each in theirs if each.filename == theirs[0].filename]
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else text


def with_neighbours(file: Path) -> list[Path]:
    """The file, and those in its folder that it imports, directly or not."""
    found = [file]
    if file.suffix != ".py":
        return found
    for source in found:  # which grows
        for name in _imported_by(source):
            top = file.parent / name.partition(".")[0]
            modules = [top.with_name(f"{top.name}.py"), *sorted(top.glob("**/*.py"))]
            found += [each for each in modules if each.is_file() and each not in found]
    return found


def _imported_by(source: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, OSError):  # loading it will tell
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module
