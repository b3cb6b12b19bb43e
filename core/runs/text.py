"""The bytes and the text of a user's file."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from charset_normalizer import from_bytes

from surrolab.core import limits
from surrolab.core.errors import InputError

# Left to guess among all encodings, the library reads "°C" as "ḞC".
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LAST_RESORTS = {"cp1252": 1, "latin_1": 2}


class Text(NamedTuple):
    text: str
    encoding: str


@contextmanager
def opened(path: str | os.PathLike[str], *, any_size: bool = False) -> Iterator[BinaryIO]:
    file = Path(path)
    try:
        if file.stat().st_size > limits.FILE_BYTES and not any_size:
            raise InputError(f"{file} is larger than the limit of {limits.FILE_BYTES >> 30} GiB.")
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def decode(content: bytes, encoding: str | None = None, *, any_bytes: bool = False) -> Text:
    """`any_bytes` is for a program's own files, where a stray one is no cause to give up."""
    choices = [encoding] if encoding else [*_USUAL_ENCODINGS, *["latin_1"] * any_bytes]
    # Text that is valid UTF-8 is UTF-8, however the library would rank it.
    matches = from_bytes(content, cp_isolation=choices, threshold=math.inf if any_bytes else 1)
    match = min(matches, key=lambda each: _LAST_RESORTS.get(each.encoding, 0), default=None)
    if match is None or ("\0" in (text := str(match)) and not any_bytes):
        expected = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(f"This is not a text file in {expected}. If it is text, set 'encoding'.")
    return Text(text.removeprefix("\ufeff"), match.encoding.replace("_", "-"))
