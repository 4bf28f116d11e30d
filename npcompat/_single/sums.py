"""The sum that every accurate reduction of a large array is built on.

Each tile is folded in half a few times in single precision, which is a pairwise sum along any
axis at the speed of a vector add. What is left of it is added up in double.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from numpy import ndarray
from numpy.lib.array_utils import normalize_axis_tuple

from npcompat._narrow import FLOAT64, widened
from npcompat._single.general import Array
from npcompat._single.tiles import TILE, memory_order, tiles

Axes = tuple[int, ...]

# A sum of so few terms cannot drift.
SHORT = 16
# Folding less data than this costs more in calls than it saves.
_FOLDED = 4096


def reduced_axes(array: Array, axis: Any) -> Axes:
    if axis is None:
        return tuple(range(array.ndim))
    if isinstance(axis, bool | list):
        raise TypeError("NumPy refuses this axis")
    return normalize_axis_tuple(axis, array.ndim)


def count(array: Array, axes: Axes) -> int:
    return math.prod(array.shape[axis] for axis in axes)


def total(axes: Axes, *operands: Array, term: Callable[..., Array] = numpy.asarray) -> Array:
    """Return the sum of `term(*operands)` over `axes` in double, with those axes kept.

    The operands broadcast to the shape of the first.
    """
    first = operands[0]
    shape = [1 if axis in axes else length for axis, length in enumerate(first.shape)]
    operands = tuple(
        x if x.shape == first.shape else numpy.broadcast_to(x, first.shape) for x in operands
    )
    if len(axes) == first.ndim > 1 and all(x.flags.c_contiguous for x in operands):
        return total((0,), *[x.ravel() for x in operands], term=term).reshape(shape)

    longest = max(axes, key=first.shape.__getitem__)
    result: Array | None = None
    with numpy.errstate(over="raise", under="raise"):
        for index in tiles(first.shape, memory_order(first), 4 * TILE, deep=longest):
            pieces = [x[index] for x in operands]
            try:
                part = _folded(term(*pieces), axes)
            except FloatingPointError:  # out of float32's range, on the way at least
                with numpy.errstate(over="ignore", under="ignore"):
                    part = _folded(term(*map(widened, pieces)), axes)
            if result is None:
                result = numpy.zeros(shape, part.dtype)
            place = tuple(slice(None) if axis in axes else at for axis, at in enumerate(index))
            result[place] += part
    assert result is not None
    return result


def _folded(terms: Array, axes: Axes) -> Array:
    double = numpy.promote_types(terms.dtype, FLOAT64)
    if terms.dtype.kind not in "fc":
        return _added(terms, axes, double)
    odd_ones: list[Array] = []
    while terms.size > _FOLDED:
        axis = _axis_to_fold(terms, axes)
        half, odd = divmod(terms.shape[axis], 2)
        if not half:
            break
        before = (slice(None),) * axis
        if odd:
            odd_ones.append(terms[(*before, slice(-1, None))])
        terms = terms[(*before, slice(half))] + terms[(*before, slice(half, 2 * half))]
    result = _added(terms, axes, double)
    for odd_one in odd_ones:
        result += _added(odd_one, axes, double)
    return result


def _axis_to_fold(terms: Array, axes: Sequence[int]) -> int:
    """Return the outermost axis that can be halved, which leaves the longest inner loops."""
    if len(axes) == 1:
        return axes[0]
    return max(axes, key=lambda axis: (terms.shape[axis] > 1, abs(terms.strides[axis])))


def _added(terms: Array, axes: Axes, dtype: Any) -> Array:
    result: ndarray[Any, Any] = numpy.add.reduce(terms, axes, dtype, None, True)
    return result


def short_total(array: Array, axes: Axes) -> Array | None:
    """Return a sum of few terms in single precision with its axes kept, if it is in range."""
    if len(axes) == 1 and abs(array.strides[axes[0]]) == array.itemsize:
        # einsum has far less overhead for each row than a reduction, but sets no flags.
        rows = numpy.moveaxis(array, axes[0], -1)
        result: Array = numpy.expand_dims(numpy.einsum("...i->...", rows), axes)
    else:
        with numpy.errstate(all="ignore"):
            result = _added(array, axes, None)
    return result if numpy.isfinite(result).all() else None


def squared_magnitude(values: Array) -> Array:
    if values.dtype.kind == "c":
        return numpy.square(values.real) + numpy.square(values.imag)  # type: ignore[no-any-return,unused-ignore]
    return numpy.square(values)  # type: ignore[no-any-return,unused-ignore]
