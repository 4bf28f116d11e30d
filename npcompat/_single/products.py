"""Dot and matrix products, whose long float32 sums BLAS lets drift."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import TILE
from npcompat._narrow import DOUBLE_OF, FLOAT32, SINGLE_OF, is_single, rounded, widened
from npcompat._rules.general import general
from npcompat._single.moving import fills_any_out
from npcompat._types import Array, Call

# BLAS adds up this many terms without drift, in several lanes or blocks.
LONG = 2048

# The numbers of dimensions with which each function is a plain matrix product.
_UP_TO_TWO = [(1, 1), (1, 2), (2, 1), (2, 2)]
_AS_MATRICES = {"vecdot": _UP_TO_TWO[:3], "matvec": [(2, 1)], "vecmat": [(1, 2)]}


def is_mostly_sum(length: int, a: Array, b: Array) -> bool:
    """Return whether a sum is long, unless BLAS blocks it, as it does for two large matrices."""
    return length > LONG and min(a.size, b.size) * 8 <= length * length


def contracts(function: Call) -> Call:
    """For `dot`, `matmul` and their like: split a long sum, and add up its parts in double."""
    name = function.__name__
    fallback = (fills_any_out if name == "dot" else general)(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) < 2 or type(args[0]) is not ndarray or type(args[1]) is not ndarray:
            return fallback(*args, **kwargs)
        a, b = args[0], args[1]
        plain = len(args) == 2 and not kwargs
        if plain and a.size <= LONG and a.dtype is FLOAT32 and b.dtype is FLOAT32:
            return function(a, b)
        if a.size <= LONG or not b.ndim:
            return fallback(*args, **kwargs)
        if not plain:
            return _with_options(function, fallback, args, kwargs)
        if name == "vdot":
            a, b = a.ravel(), b.ravel()
        if type(a.dtype) in DOUBLE_OF and type(b.dtype) in DOUBLE_OF:
            result = _in_parts(function, a, b)
        else:
            result = _by_rows(function, a, b)
        return fallback(*args) if result is None else result

    return call


def _with_options(function: Call, fallback: Call, args: Any, kwargs: Any) -> Any:
    a, b, *rest = args
    out = rest[0] if len(rest) == 1 and not kwargs else kwargs.get("out")
    if is_single(a) and is_single(b):
        if len(rest) + len(kwargs) == 1 and type(out) is ndarray and is_single(out):
            result = _in_parts(function, a, b)
            if result is not None and (result.shape, result.dtype) == (out.shape, out.dtype):
                out[...] = result
                return out
        elif set(kwargs) == {"axis"} and not rest and max(a.shape) > LONG:
            return fallback(widened(a), widened(b), **kwargs)
    return fallback(*args, **kwargs)


def _in_parts(function: Call, a: Array, b: Array) -> Any:
    name = function.__name__
    axis_b = -1 if b.ndim == 1 or name in ("inner", "vecdot", "matvec") else -2
    length = a.shape[-1]
    if not is_mostly_sum(length, a, b) or b.shape[axis_b] != length:
        return None
    if (a.ndim, b.ndim) in _AS_MATRICES.get(name, _UP_TO_TWO) and a.size and b.size:
        left = a.conj() if name in ("vdot", "vecdot", "vecmat") and a.dtype.kind == "c" else a
        return rounded(long_product(left, b.T if axis_b == -1 else b))
    after = (slice(None),) * (-axis_b - 1)
    result = 0
    for start in range(0, length, LONG):
        part = slice(start, start + LONG)
        of_b: Any = (..., part, *after)
        result = result + widened(function(a[..., part], b[of_b]))
    return rounded(result)


def long_product(a: Array, b: Array) -> Any:
    """Return `a @ b` in double for single vectors or matrices, from stacks of short products."""
    left, right = a.reshape(-1, len(b)), b.reshape(len(b), -1)
    rows, columns = len(left), right.shape[1]
    # BLAS sums in blocks for a matrix, and in lanes where both run along the sum; else singly.
    in_lanes = left.strides[1] == a.itemsize and right.strides[0] == b.itemsize
    part = LONG if min(rows, columns) > 16 or (in_lanes and rows * columns > 1) else 512
    whole = len(b) - len(b) % part
    result = widened(left[:, whole:] @ right[whole:])
    lefts = left[:, :whole].reshape(rows, -1, part).swapaxes(0, 1)
    rights = right[:whole].reshape(-1, part, columns)
    group = max(TILE // result.size, 1)
    for start in range(0, len(lefts), group):
        products = lefts[start : start + group] @ rights[start : start + group]
        result += products.sum(0, result.dtype) if group > 1 else products[0]
    return result.reshape(a.shape[:-1] + b.shape[1:])[()]


def _by_rows(function: Call, a: Array, b: Array) -> Array | None:
    """Multiply wider matrices a band of rows at a time, with no full-size double result."""
    if function.__name__ not in ("matmul", "dot") or not a.ndim == b.ndim == 2:
        return None
    if a.shape[1] != b.shape[0] or a.dtype.kind not in "biufc" or b.dtype.kind not in "biufc":
        return None
    double = numpy.result_type(a, b)
    rows = max(256, TILE // max(b.shape[1], 1))
    if type(double) not in SINGLE_OF or len(a) < 2 * rows:
        return None
    out = numpy.empty((len(a), b.shape[1]), SINGLE_OF[type(double)])
    b = b.astype(double, copy=False)
    for start in range(0, len(a), rows):
        out[start : start + rows] = function(a[start : start + rows], b)
    return out
