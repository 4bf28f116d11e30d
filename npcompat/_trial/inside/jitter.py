"""Moving float64 results by a few roundings, to see which answers are noise or chaotic."""

import math
from collections import Counter
from typing import Any, TypeVar

import numpy

from npcompat._trial import thresholds

T = TypeVar("T")

_EPSILON = float(numpy.finfo(float).eps)
_LEAST_CHARGE = thresholds.JITTER_ELEMENTS // thresholds.JITTER_TIMES
_SCALARS = (numpy.float64, numpy.complex128)

_spent: Counter[str] = Counter()
#: The largest operand of a subtraction that has left next to nothing.
CANCELLED = [0.0]


def _is_due(key: str, value: Any) -> bool:
    if _spent[key] > thresholds.JITTER_ELEMENTS:
        return False
    _spent[key] += max(_LEAST_CHARGE, value.size if type(value) is numpy.ndarray else 1)
    if type(value) is numpy.ndarray:
        return value.dtype in _SCALARS and value.flags.writeable and value.size > 0
    return type(value) in (*_SCALARS, float)


def shake(key: str, value: T) -> T:
    """Change the last bits of NumPy's doubles by the bits before them.

    So equal values stay equal, and round ones stay as they are. Arrays change in place, as they may
    have other names. Python's own floats are left alone: they are step sizes and bounds.
    """
    for item in value[: thresholds.SAMPLE_PARTS] if isinstance(value, tuple) else ():
        shake(key, item)
    if not _is_due(key, value) or type(value) is float:
        return value
    array = numpy.asarray(value)
    owner = array if array.base is None else array.base
    if type(owner) is not numpy.ndarray or not owner.flags.owndata:
        return value
    width = thresholds.JITTER_ARRAY_BITS if array.ndim else thresholds.JITTER_SCALAR_BITS
    ends = array.flat[[0, -1]]  # those of a grid must stay within its bounds
    for part in (array.real, array.imag) if array.dtype.kind == "c" else (array,):
        bits = part.view(numpy.int64)
        bits += (bits << (64 - 2 * width)) >> (64 - width)  # signed, so that sums do not drift
    if array.size >= thresholds.SERIES_LENGTH:
        array.flat[[0, -1]] = ends
    return value if array is value else array[()]  # type: ignore[return-value,unused-ignore]


def subtract(key: str, left: Any, right: Any) -> Any:
    """Return `left - right`, off by some roundings of the operands wherever it is not zero."""
    result = left - right
    if not _is_due(key, result):
        return result
    with numpy.errstate(all="ignore"):
        size = numpy.abs(left)
        largest = float(numpy.max(size))
        if not math.isfinite(largest):
            return result
        if 0 < numpy.max(numpy.abs(result)) <= thresholds.CANCELLED * largest:
            CANCELLED[0] = max(CANCELLED[0], largest)
            width = thresholds.JITTER_ARRAY_BITS if numpy.ndim(result) else 3
            moved = result + numpy.sign(result) * size * (_EPSILON * 2 ** (width - 1))
            return float(moved) if type(result) is float else moved
    return result
