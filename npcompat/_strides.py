"""Views in which many elements are the same memory, such as broadcasts and sliding windows."""

from typing import Any

import numpy
from numpy.lib.stride_tricks import as_strided

from npcompat._types import PLAIN_ARRAYS, Array, DType


def may_overlap_itself(array: Array) -> bool:
    """Return whether two elements of an array may be the same memory."""
    if array.flags.forc:
        return False
    extent = array.itemsize
    for stride, length in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if length > 1 and stride < extent:
            return True
        extent += stride * (length - 1)
    return False


def compact_cast(value: Any, dtype: DType) -> Any:
    """Cast an array or scalar. A view that repeats its memory becomes such a view again."""
    if not may_overlap_itself(value) or hasattr(value, "mask"):
        return value.astype(dtype)
    if type(value) not in PLAIN_ARRAYS:
        return value.__array_wrap__(compact_cast(numpy.asarray(value), dtype))
    forwards = tuple(slice(None, None, -1 if stride < 0 else 1) for stride in value.strides)
    distinct = value[forwards][tuple(slice(None if stride else 1) for stride in value.strides)]
    steps, unaligned = numpy.divmod(distinct.strides, value.itemsize)
    span = 1 + int(steps @ numpy.subtract(distinct.shape, 1))
    if span < distinct.size and not unaligned.any():
        with numpy.errstate(all="ignore"):  # what lies between the elements can be anything
            memory = as_strided(distinct, (span,), (value.itemsize,)).astype(dtype)
        cast = as_strided(memory, distinct.shape, tuple(steps * dtype.itemsize))
    else:
        cast = distinct.astype(dtype)
    return numpy.broadcast_to(cast, value.shape)[forwards]
