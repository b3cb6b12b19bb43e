"""A result as JSON and `.npy` blobs. Its declared type drives the reading, so no code is run."""

import io
import json
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter


class Encoded(NamedTuple):
    tree: str
    blobs: list[bytes]


@cache
def _adapter(result_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(result_type)


def encode(result: Any) -> Encoded:
    arrays: list[np.ndarray] = []
    tree = _adapter(result.__class__).dump_python(result, context=arrays)
    return Encoded(json.dumps(tree, ensure_ascii=False), [_to_npy(array) for array in arrays])


def decode(result_type: type, encoded: Encoded) -> Any:
    arrays = [np.load(io.BytesIO(blob), allow_pickle=False) for blob in encoded.blobs]
    return _adapter(result_type).validate_python(json.loads(encoded.tree), context=arrays)


def _to_npy(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()
