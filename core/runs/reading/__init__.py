"""Reads a table as its author meant it, or says why that cannot be done."""

import io
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from surrolab.core import limits
from surrolab.core.errors import InputError, warn
from surrolab.core.runs.given import numbered
from surrolab.core.runs.quantities import stack_names
from surrolab.core.runs.reading.delimited import read_long_file, read_text
from surrolab.core.runs.reading.options import Reading, ReadOptions
from surrolab.core.runs.table import framed
from surrolab.core.runs.text import decode, opened

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how a zip and an old Office file start
_HEAD = 2**22  # bytes; enough to judge a long file by
_ARRAY = b"\x93NUMPY"


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a text table, a workbook or an npy array. The units of columns are in `attrs["units"]`.

    `options` settle what the file leaves open: separator, decimal, header, skip, encoding, sheet.
    """
    reading = read(Path(path), ReadOptions.parse(options))
    warn(reading.notices)
    return reading.frame


def read(source: Path | str, options: ReadOptions | None = None) -> Reading:
    """From a file, or from text that was pasted."""
    options = options or ReadOptions()
    if isinstance(source, str):
        return read_text(source, options)
    with opened(source) as file:
        try:
            return _read_file(source, file, options)
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from None


def _read_file(path: Path, file: BinaryIO, options: ReadOptions) -> Reading:
    head = file.read(_HEAD)
    if head.startswith(_ARRAY):
        return _read_array(head + file.read(), path.stem)
    if head.startswith(_WORKBOOK):
        from surrolab.core.runs.reading.workbook import read_workbook  # seldom needed

        return read_workbook(head + file.read(), options)
    reading = None
    if (
        len(head) == _HEAD
        and file.seekable()
        and b"\0" not in head
        and b"\n" in head[-_HEAD // 2 :]
    ):
        text, encoding = decode(head[: head.rindex(b"\n")], options.encoding)
        reading = read_long_file(path, text, options) if encoding in ("utf-8", "ascii") else None
    if reading is None:
        text, encoding = decode(head + file.read(), options.encoding)
        reading = read_text(text, options)
    return replace(reading, detected=reading.detected | {"encoding": encoding})


def _read_array(content: bytes, name: str) -> Reading:
    """A stack of maps has the file's `name`."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError):
        raise InputError("This array is cut short, or holds Python objects.") from None
    if array.dtype.names and array.ndim == 1:
        fields = {name: array[name] for name in array.dtype.names}
    elif array.ndim in (1, 2, 3) and array.size:
        columns = array.reshape(len(array), -1).T
        limits.check_table(len(array), len(columns))
        names = (
            stack_names(name, array.shape[1:]) if array.ndim == 3 else numbered("x", len(columns))
        )
        fields = dict(zip(names, columns, strict=True))
    else:
        raise InputError(f"A table has rows and columns, and this array has shape {array.shape}.")
    if odd := [
        each for each in fields.values() if each.dtype.kind not in "biufSU" or each.ndim > 1
    ]:
        raise InputError(f"A table holds real numbers and text, not {odd[0].dtype}.")
    native = {
        name: each.astype(str if each.dtype.kind in "SU" else float)
        for name, each in fields.items()
    }
    return Reading(framed(native, {}), {})
