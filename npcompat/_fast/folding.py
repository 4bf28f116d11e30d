"""The one plan behind every fast reduction.

The array is seen in its simplest layout and cut into tiles. In a tile, runs of a few terms are
combined in single precision, at full vector speed and too few to drift. What is left is combined
in double, and so are the results of the tiles.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from npcompat._fast import threads
from npcompat._fast.layout import Layout
from npcompat._fast.thresholds import LONG_ROW, REMAINDER, ROW, RUN, SHORT_ROW, TASK
from npcompat._fast.tiles import Index
from npcompat._narrow import DOUBLE_OF, FLOAT32, widened
from npcompat._types import Array, Axes

_ONES = numpy.ones(ROW, FLOAT32)
# Equal terms add up exactly in fours, and no four float32 factors can leave double's range.
_FEW = 4


def fold(
    ufunc: Any, layout: Layout, terms: Callable[..., Sequence[Array]], *views: Array
) -> list[Array]:
    """Reduce each of the arrays that `terms` makes of the views, in one pass over their tiles.

    A view is of the layout's shape, or has 1 for the reduced axes, as the results do.
    """
    axes = layout.axes

    def of_tile(index: Index) -> tuple[Index, list[Array]]:
        place = tuple(slice(None) if axis in axes else at for axis, at in enumerate(index))
        pieces = [x[index if x.shape == layout.shape else place] for x in views]
        return index, [_fold_tile(ufunc, x, axes) for x in terms(*pieces)]

    size = views[0].size
    if size <= TASK:
        return [_fold_tile(ufunc, x, axes) for x in terms(*views)]
    kept = [1 if axis in axes else length for axis, length in enumerate(layout.shape)]
    results: list[Array] = []
    for index, partials in threads.each(of_tile, layout.tiles(TASK), size):
        if not results:
            is_whole = all(index[axis].stop == layout.shape[axis] for axis in axes)
            dtypes = [x.dtype if is_whole else _accumulator(ufunc, x) for x in partials]
            results = [numpy.empty(kept, dtype) for dtype in dtypes]
        place = tuple(slice(None) if axis in axes else at for axis, at in enumerate(index))
        is_first = not any(index[axis].start for axis in axes)
        for result, partial in zip(results, partials, strict=True):
            if is_first:
                result[place] = partial
            else:
                ufunc(result[place], partial, out=result[place])
    return results


def _accumulator(ufunc: Any, x: Array) -> Any:
    """Sums and products need double. An extreme is exact."""
    rounds = ufunc is numpy.add or ufunc is numpy.multiply
    return DOUBLE_OF.get(type(x.dtype), x.dtype) if rounds else x.dtype


def _fold_tile(ufunc: Any, tile: Array, axes: Axes) -> Array:
    if ufunc is numpy.multiply:
        tile = widened(tile)  # every factor's rounding stays in a product
    elif tile.strides[-1] != tile.itemsize:
        tile = tile.copy()  # NumPy's vector loops need neighbouring elements
    for axis in sorted(axes, key=tile.shape.__getitem__, reverse=True):
        before, after = tile.shape[:axis], tile.shape[axis + 1 :]
        block = tile.reshape(math.prod(before), -1, math.prod(after))
        tile = _fold_block(ufunc, block).reshape(*before, 1, *after)
    return tile


def _fold_block(ufunc: Any, block: Array, may_regroup: bool = True) -> Array:
    """Reduce the middle axis of three."""
    outer, length, inner = block.shape
    if length == 1:
        return block[:, 0]
    by_blas = ufunc is numpy.add and block.dtype is FLOAT32
    if block.size <= REMAINDER and (outer == 1 or not by_blas):
        return _in_one_call(ufunc, block)
    if inner == 1 and by_blas and length < LONG_ROW:
        rows = block[..., 0]
        if length < SHORT_ROW:
            return (rows @ _ONES[:length])[:, None]
        return _fold_block(ufunc, dot_rows(rows)[..., None])
    if outer > 1 and inner < RUN and length * inner < (RUN * inner if by_blas else SHORT_ROW):
        # NumPy's loops would be short. Make them run along the outer axis.
        lanes = block.transpose(1, 2, 0).copy().reshape(1, length, -1)
        return _fold_block(ufunc, lanes, may_regroup).reshape(inner, outer).T
    is_product = ufunc is numpy.multiply
    if not may_regroup or (ufunc is not numpy.add and inner >= ROW):
        return _in_one_call(ufunc, block)
    if inner == 1 and not is_product and ufunc is not numpy.add:
        starts = numpy.arange(0, block.size, length)
        extremes: Array = ufunc.reduceat(block.reshape(-1), starts)  # less work for each row
        return extremes[:, None]

    # The terms of a run lie far apart, so that NumPy's inner loop is long.
    run = min(length, _FEW if is_product else RUN)
    whole = length - length % run
    runs = block[:, :whole].reshape(outer, run, -1, inner)
    if not by_blas:
        shorter = ufunc.reduce(runs, 1)
    elif runs.strides[2] == inner * runs.itemsize or inner < SHORT_ROW:
        shorter = _add_rows(runs.reshape(outer, run, -1)).reshape(outer, -1, inner)
    else:
        shorter = _add_rows(runs.swapaxes(1, 2))
    result = _fold_block(ufunc, shorter, may_regroup=not is_product)
    if whole < length:
        result = ufunc(result, _fold_block(ufunc, block[:, whole:], not is_product))
    return result


def _add_rows(rows: Array) -> Array:
    """Add up along the last axis but one."""
    if rows.shape[-2] == RUN:
        rows = _ONES[:_FEW] @ rows.reshape(*rows.shape[:-2], -1, _FEW, rows.shape[-1])
    sums: Array = _ONES[: rows.shape[-2]] @ rows
    return sums


def _in_one_call(ufunc: Any, block: Array) -> Array:
    result: Array = ufunc.reduce(block, 1, _accumulator(ufunc, block))
    return result


def dot_rows(rows: Array, weights: Array | None = None) -> Array:
    """Shorten the last axis to the sums of its runs, each term times its weight if it has one."""
    length = rows.shape[-1]
    run = length // -(-length // ROW)  # runs of equal length, and next to nothing left over
    whole = length - length % run

    def sums(part: slice, size: int) -> Array:
        shape = (*rows.shape[:-1], -1, size)
        factors = _ONES[:size] if weights is None else weights[..., part].reshape(shape)
        result: Array = numpy.vecdot(rows[..., part].reshape(shape), factors)
        return result

    runs = sums(slice(whole), run)
    if whole == length:
        return runs
    return numpy.concatenate([runs, sums(slice(whole, None), length - whole)], -1)


def product_terms(layout: Layout, a: Array, b: Array) -> Array:
    """Return terms with the same sum as `a * b`, for two tiles of one shape."""
    is_row = len(layout.shape) - 1 in layout.axes and a.shape[-1] >= RUN
    if is_row and all(x.dtype is FLOAT32 and x.strides[-1] == x.itemsize for x in (a, b)):
        return dot_rows(a, b)
    product: Array = a * b
    return product
