"""array-api-strict's dtypes and arrays."""

import functools
import sys
from typing import Any

import numpy

from npcompat._interop.framework import Arrays, Framework
from npcompat._interop.memory import READ_ONLY, copied, require_host
from npcompat._interop.tables.names import INTEGERS, same
from npcompat._types import Array


@functools.cache
def _host() -> object:
    return sys.modules["array_api_strict"].Device()


def _read(x: Any, may_copy: bool) -> Array:
    if x.device != _host():
        require_host(may_copy, False)
        x = x.to_device(_host())
    return numpy.asarray(x)


def _write(xp: Any, array: Array, dtype: Any, may_copy: bool) -> Any:
    return xp.asarray(array if array.flags.writeable else copied(array, may_copy, READ_ONLY))


ARRAY_API_STRICT = Framework(
    "array_api_strict",
    same(INTEGERS, "float32 float64 complex64 complex128"),
    dtype_classes=("DType",),
    arrays=Arrays({"Array": _read}, _write),
)
