"""The sum that every accurate reduction of a large array is built on.

Short runs of terms are added in single precision, at full vector speed and too few to drift.
The sums of the runs are added in double. Whatever leaves float32's range is redone in double.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy
from numpy.lib.array_utils import normalize_axis_tuple

from npcompat._fast.thresholds import SMALL, TILE
from npcompat._fast.tiles import memory_order, tiles
from npcompat._narrow import FLOAT32, FLOAT64, is_single, widened
from npcompat._types import Array

Axes = tuple[int, ...]
# One array, or two that are to be multiplied.
Factors = tuple[Array, ...]

add_up: Callable[..., Array] = numpy.add.reduce
_einsum: Callable[..., Array] = numpy.einsum
_vecdot: Callable[..., Array] = numpy.vecdot

# A sum of so few terms cannot drift.
SHORT = 16
# Along contiguous memory, einsum and BLAS spread a run over at least 16 partial sums.
_ROW = 16 * SHORT
# A sum of products that is smaller than this may be made of some that underflowed.
_TINY = 1e-24


def reduced_axes(array: Array, axis: Any) -> Axes:
    if axis is None:
        return tuple(range(array.ndim))
    if isinstance(axis, (bool, list)):
        raise TypeError("NumPy refuses this axis")
    return normalize_axis_tuple(axis, array.ndim)


def count(array: Array, axes: Axes) -> int:
    return math.prod(array.shape[axis] for axis in axes)


def total(axes: Axes, *factors: Array) -> Array:
    """Return the sum over `axes` of an array, or of the product of two, with those axes kept."""
    return totals(axes, lambda *pieces: [pieces], *factors, tile=64 * TILE)[0]


def totals(
    axes: Axes, terms: Callable[..., list[Factors]], *operands: Array, tile: int = 8 * TILE
) -> list[Array]:
    """Return a double sum for each item of `terms(*operands)`, in one pass over the data.

    The operands broadcast to the shape of the first, and `terms` sees a tile at a time.
    """
    first = operands[0]
    kept = [1 if axis in axes else length for axis, length in enumerate(first.shape)]
    operands = tuple(
        x if x.shape == first.shape else numpy.broadcast_to(x, first.shape) for x in operands
    )
    order = memory_order(first)
    if len(axes) == first.ndim > 1:
        flat = [x.transpose(order) for x in operands]
        if all(x.flags.c_contiguous or not any(x.strides) for x in flat):
            sums = totals((0,), terms, *[x.reshape(-1) for x in flat], tile=tile)
            return [each.reshape(kept) for each in sums]

    results: list[Array] = []
    for index in tiles(first.shape, order, tile, deep=max(axes, key=first.shape.__getitem__)):
        pieces = [x[index] for x in operands]
        with numpy.errstate(all="ignore"):
            found = terms(*pieces)
            parts = [_in_runs(factors, axes) for factors in found]
        if not all(map(_is_in_range, parts, found)):
            parts = [_in_double(factors, axes) for factors in terms(*map(widened, pieces))]
        if pieces[0].size == first.size:
            return parts
        results = results or [numpy.zeros(kept, part.dtype) for part in parts]
        place = tuple(slice(None) if axis in axes else at for axis, at in enumerate(index))
        for result, part in zip(results, parts, strict=True):
            result[place] += part
    return results


def _is_in_range(sums: Array, factors: Factors) -> bool:
    sizes = abs(sums)
    if not math.isfinite(sizes.item(sizes.argmax())):
        return False
    if len(factors) == 1 or sizes.item(sizes.argmin()) >= _TINY:
        return True
    # A sum that is tiny because its terms are zeros has lost nothing.
    return not numpy.logical_and(factors[0] != 0, factors[1] != 0).any(where=sizes < _TINY)


def _in_double(factors: Factors, axes: Axes) -> Array:
    terms = factors[0] if len(factors) == 1 else widened(factors[0]) * factors[1]
    return add_up(terms, axes, numpy.promote_types(terms.dtype, FLOAT64), None, True)


def _in_runs(factors: Factors, axes: Axes) -> Array:
    first = factors[0]
    if first.size <= SMALL or not all(map(is_single, factors)):
        return _in_double(factors, axes)
    in_row = [axis for axis in axes if first.shape[axis] >= 64 and _is_row(factors, axis)]
    axis = in_row[0] if in_row else max(axes, key=first.shape.__getitem__)
    rows = [x.swapaxes(axis, -1) for x in factors]
    length = first.shape[axis]
    # The errors of equal terms do not cancel, but four of them add up exactly.
    is_level = len(factors) == 1 and first.item(0) == first.item(1) == first.item(-1) != 0
    along_rows = bool(in_row) and not is_level
    run = min(length, _ROW if along_rows else 4 if is_level else SHORT)
    if run == 1:
        return _in_double(factors, axes)
    whole = length - length % run
    if along_rows or abs(first.strides[axis]) >= _ROW * first.itemsize:
        runs = [x[..., :whole].reshape(*x.shape[:-1], -1, run) for x in rows]
        sums = _row_sums(runs) if along_rows else _column_sums([x.swapaxes(-1, -2) for x in runs])
    else:  # the terms of a run are taken far apart, so that the inner loop is long
        sums = _column_sums([x[..., :whole].reshape(*x.shape[:-1], run, -1) for x in rows])
    result = _in_runs((sums.swapaxes(axis, -1),), axes)
    if whole < length:
        result += _in_runs(tuple(x[..., whole:].swapaxes(axis, -1) for x in rows), axes)
    return result


def _is_row(factors: Factors, axis: int) -> bool:
    return all(x.dtype == FLOAT32 and x.strides[axis] == x.itemsize for x in factors)


def _row_sums(factors: list[Array]) -> Array:
    return _einsum("...i->...", *factors) if len(factors) == 1 else _vecdot(*factors)


def _column_sums(factors: list[Array]) -> Array:
    return add_up(*factors, -2) if len(factors) == 1 else _einsum("...ij,...ij->...j", *factors)


def short_total(array: Array, axes: Axes) -> Array | None:
    """Return a sum of few terms in single precision with its axes kept, if it is in range."""
    with numpy.errstate(all="ignore"):
        # einsum has far less overhead for each short row than a reduction.
        if len(axes) == 1 and abs(array.strides[axes[0]]) == array.itemsize:
            result = _row_sums([array.swapaxes(axes[0], -1)])[..., None].swapaxes(axes[0], -1)
        else:
            result = add_up(array, axes, keepdims=True)
    return result if numpy.isfinite(result).all() else None


def squares(values: Array) -> Factors:
    """Return the factors of each value's squared magnitude."""
    if values.dtype.kind == "c":
        values = abs(values)
    return values, values
