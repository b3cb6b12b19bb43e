"""The text of a user's file."""

import os
from pathlib import Path

from charset_normalizer import from_bytes

from surrolab.core.errors import InputError

MOST_BYTES = 2**30


def read_text(path: str | os.PathLike[str]) -> str:
    file = Path(path)
    try:
        if file.stat().st_size > MOST_BYTES:
            raise InputError(f"{file} is larger than the limit of 1 GiB.")
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    # Left to guess among all encodings, the library reads "°C" as "ḞC".
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None or "\0" in str(decoded):
        raise InputError(f"{file} is not a text file. From a spreadsheet, save it as CSV.")
    return str(decoded).removeprefix("\ufeff")
