"""Array types. Fields of these types are kept in a project file as `.npy` blobs."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema


def _put_aside(array: NDArray[Any], info: core_schema.SerializationInfo) -> int:
    blobs: Any = info.context
    blobs.append(array)
    return len(blobs) - 1


def _take_back(position: int, info: core_schema.ValidationInfo) -> NDArray[Any]:
    blobs: Any = info.context
    return blobs[position]


# In JSON, an array is its position in the list that is passed as pydantic's context.
_BLOB = GetPydanticSchema(
    lambda _type, _handler: core_schema.with_info_after_validator_function(
        _take_back,
        core_schema.int_schema(),
        serialization=core_schema.plain_serializer_function_ser_schema(_put_aside, info_arg=True),
    )
)

Array: TypeAlias = Annotated[NDArray[np.float64], _BLOB]
Integers: TypeAlias = Annotated[NDArray[np.intp], _BLOB]
Mask: TypeAlias = Annotated[NDArray[np.bool_], _BLOB]
