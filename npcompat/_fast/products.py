"""Long dot and matrix products: short parts by BLAS in single, and their sums in double."""

import math
from typing import Any

import numpy

from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.summation import is_finite, total
from npcompat._fast.thresholds import BAND, ROW, RUN, SMALL, TILE
from npcompat._narrow import DOUBLE_OF, FLOAT32, SINGLE_OF, SMALLEST, rounded, widened
from npcompat._rules.products import is_long_sum, read_subscripts
from npcompat._rules.thresholds import LONG_EINSUM, LONG_SUM
from npcompat._strides import may_overlap_itself
from npcompat._types import PLAIN_ARRAYS, Array, Call

# The numbers of dimensions with which each function is a plain matrix product.
_UP_TO_TWO = [(1, 1), (1, 2), (2, 1), (2, 2)]
_AS_MATRICES = {"vecdot": _UP_TO_TWO[:3], "matvec": [(2, 1)], "vecmat": [(1, 2)]}
_CONJUGATES = ("vdot", "vecdot", "vecmat")


def _are_float32(*arrays: Any) -> bool:
    return all(type(x) in PLAIN_ARRAYS and x.dtype is FLOAT32 and x.size for x in arrays)


def long_product(a: Array, b: Array) -> Any:
    """Return `a @ b` in double for single vectors or matrices, or `DECLINED` if out of range."""
    left, right = numpy.asarray(a).reshape(-1, len(b)), numpy.asarray(b).reshape(len(b), -1)
    if may_overlap_itself(left) or may_overlap_itself(right):  # BLAS cannot read such a view
        return DECLINED
    rows, columns = len(left), right.shape[1]
    # BLAS sums in blocks for a matrix, and in lanes where both run along the sum; else singly.
    in_lanes = left.strides[1] == a.itemsize and right.strides[0] == b.itemsize
    is_spread = min(rows, columns) > RUN or (in_lanes and rows * columns > 1)
    part = LONG_SUM if is_spread else ROW
    whole = len(b) - len(b) % part
    lefts = left[:, :whole].reshape(rows, whole // part, part).swapaxes(0, 1)
    rights = right[:whole].reshape(whole // part, part, columns)
    with numpy.errstate(all="ignore"):
        result = widened(left[:, whole:] @ right[whole:])
        group = max(TILE // result.size, 1)
        for start in range(0, len(lefts), group):
            products = lefts[start : start + group] @ rights[start : start + group]
            result += products.sum(0, result.dtype) if group > 1 else products[0]
        sizes = abs(result)
    # Where even the largest sum is tiny, its terms may have underflowed.
    if not is_finite(sizes) or sizes.max() < SMALLEST * len(b):
        return DECLINED
    return result.reshape(a.shape[:-1] + b.shape[1:])[()]


@FastPath
def product(function: Call, a: Any, b: Any, /) -> Any:
    """For `dot`, `matmul` and their like."""
    if type(a) not in PLAIN_ARRAYS or type(b) not in PLAIN_ARRAYS:
        return DECLINED
    if a.size <= LONG_SUM and a.dtype is FLOAT32 is b.dtype:
        return function(a, b)
    name = function.__name__
    if type(a.dtype) not in DOUBLE_OF or type(b.dtype) not in DOUBLE_OF:
        return _in_bands(function, a, b) if name in ("matmul", "dot") else DECLINED
    if name == "vdot":
        a, b = a.ravel(), b.ravel()
    if (a.ndim, b.ndim) not in _AS_MATRICES.get(name, _UP_TO_TWO) or not (a.size and b.size):
        return DECLINED
    b = b.T if name in ("inner", "vecdot") else b
    if a.shape[-1] != len(b) or not is_long_sum(len(b), a, b) or may_overlap_itself(a):
        return DECLINED
    return rounded(long_product(a.conj() if name in _CONJUGATES and a.dtype.kind == "c" else a, b))


def _in_bands(function: Call, a: Array, b: Array) -> Any:
    """Multiply wider matrices a band of rows at a time, with no full-size double result."""
    if not a.ndim == b.ndim == 2 or a.shape[1] != b.shape[0]:
        return DECLINED
    if a.dtype.kind not in "biufc" or b.dtype.kind not in "biufc":
        return DECLINED
    double = numpy.result_type(a, b)
    rows = max(BAND, TILE // max(b.shape[1], 1))
    if type(double) not in SINGLE_OF or len(a) < 2 * rows:
        return DECLINED
    out = numpy.empty((len(a), b.shape[1]), SINGLE_OF[type(double)])
    b = b.astype(double, copy=False)
    for start in range(0, len(a), rows):
        out[start : start + rows] = function(a[start : start + rows], b)
    return out


@FastPath
def correlate(_: Call, a: Any, v: Any, mode: Any = "valid") -> Any:
    """Of two vectors of one length, the valid correlation is their dot product."""
    if not _are_float32(a, v) or a.shape != v.shape or a.ndim != 1 or len(a) <= LONG_SUM:
        return DECLINED
    return rounded(long_product(a[None], v)) if mode == "valid" else DECLINED


@FastPath
def tensordot(_: Call, a: Any, b: Any, /, axes: Any = 2) -> Any:
    if not _are_float32(a, b) or type(axes) is not int or not 0 < axes <= min(a.ndim, b.ndim):
        return DECLINED
    length = math.prod(b.shape[:axes])
    if a.shape[-axes:] != b.shape[:axes] or not is_long_sum(length, a, b):
        return DECLINED
    result = long_product(a.reshape(-1, length), b.reshape(length, -1))
    if result is DECLINED:
        return DECLINED
    return rounded(result.reshape(a.shape[:-axes] + b.shape[axes:]))


@FastPath
def einsum(_: Call, subscripts: Any, /, *arrays: Any) -> Any:
    """Sum one array, or its product with another that has some of its axes, like any other sum."""
    if not 0 < len(arrays) <= 2 or not _are_float32(*arrays) or arrays[0].size <= SMALL:
        return DECLINED
    found = read_subscripts((subscripts, *arrays)) if isinstance(subscripts, str) else None
    if found is None or math.prod(found.lengths[x] for x in found.summed) <= LONG_EINSUM:
        return DECLINED
    labels, first = found.terms[0], numpy.asarray(arrays[0])
    kept = "".join(label for label in labels if label not in found.summed)
    output = "".join(sorted(kept)) if found.output is None else found.output
    if not (labels.isalpha() and labels.isascii()) or sorted(output) != sorted(kept):
        return DECLINED
    lengths = dict(zip(labels, first.shape, strict=False))
    factors = []
    for term, x in zip(found.terms, arrays, strict=True):
        if len(set(term)) != len(term) or x.shape != tuple(map(lengths.get, term)):
            return DECLINED
        in_order = x.transpose([term.index(label) for label in labels if label in term])
        spread = in_order[tuple(slice(None) if label in term else None for label in labels)]
        factors.append(numpy.broadcast_to(spread, first.shape))
    axes = tuple(map(labels.index, found.summed))
    result = total(axes, *factors)
    if result is None:
        return DECLINED
    return rounded(result.squeeze(axes).transpose([*map(kept.index, output)]))[()]
