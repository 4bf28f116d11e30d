"""The one plan behind every fast reduction.

The array is seen in its simplest layout and cut into tiles. In a tile, runs of a few terms are
combined in single precision, at full vector speed and too few to drift. What is left is combined
in double, and so are the results of the tiles.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy
from numpy.lib.stride_tricks import as_strided

from npcompat._fast import threads
from npcompat._fast.layout import Layout
from npcompat._fast.thresholds import (
    BLAS_PIECE,
    FEW_TIMES,
    LARGE,
    LARGEST_STEP,
    LONG_ROW,
    PARALLEL,
    ROW,
    RUN,
    SHORT_PRODUCT,
    SHORT_ROW,
    SMALL,
    TASK,
)
from npcompat._fast.tiles import Index
from npcompat._narrow import DOUBLE_OF, FLOAT32, FLOAT64, widened
from npcompat._types import Array, Axes

#: Makes the arrays to be reduced from a tile of each view.
Terms = Callable[..., Iterable[Array]]

_ONES = numpy.ones(ROW, FLOAT32)
# No four float32 factors can leave double's range, and four equal terms add up exactly.
_SHORT_RUN = 4


def as_they_are(*tiles: Array) -> Sequence[Array]:
    return tiles


def fold(ufunc: Any, layout: Layout, terms: Terms, *views: Array) -> list[Array]:
    """Reduce each of the arrays that `terms` makes of the views, in one pass over their tiles.

    A view is of the layout's shape, or has 1 for the reduced axes, as the results do.
    """
    axes, size = layout.axes, views[0].size
    in_double = ufunc is numpy.multiply and layout.terms > SHORT_PRODUCT
    tile_size = _tile_size(ufunc, views[0], in_double or terms not in (as_they_are, _dotted_rows))

    def of_tiles(*tiles: Array) -> list[Array]:
        return [_fold_tile(ufunc, x, axes, in_double) for x in terms(*tiles)]

    def at(index: Index) -> tuple[Index, Index, list[Array]]:
        place = tuple(slice(None) if axis in axes else part for axis, part in enumerate(index))
        return index, place, of_tiles(*[x[index if x.size == size else place] for x in views])

    if size < tile_size:
        return of_tiles(*views)
    kept = [1 if axis in axes else length for axis, length in enumerate(layout.shape)]
    results: list[Array] = []
    for index, place, partials in threads.each(at, layout.tiles(tile_size), size):
        if not results:
            is_whole = all(index[axis].stop == layout.shape[axis] for axis in axes)
            dtypes = [x.dtype if is_whole else _accumulator(ufunc, x) for x in partials]
            results = [numpy.empty(kept, dtype) for dtype in dtypes]
        is_first = not any(index[axis].start for axis in axes)
        for result, partial in zip(results, partials, strict=True):
            if is_first:
                result[place] = partial
            else:
                ufunc(result[place], partial, out=result[place])
    return results


def _tile_size(ufunc: Any, view: Array, makes_terms: bool) -> int:
    """Only a tile that is copied, or that terms are made from, needs to fit the cache."""
    is_read_once = ufunc is numpy.add and view.ndim <= 2 and view.flags.c_contiguous
    if view.shape[-1] < SHORT_ROW and not is_read_once:
        return LARGE
    return TASK if makes_terms else PARALLEL


def _accumulator(ufunc: Any, x: Array) -> Any:
    """Sums and products need double. An extreme is exact."""
    rounds = ufunc is numpy.add or ufunc is numpy.multiply
    return DOUBLE_OF.get(type(x.dtype), x.dtype) if rounds else x.dtype


def _fold_tile(ufunc: Any, tile: Array, axes: Axes, in_double: bool) -> Array:
    if tile.ndim > 1 and len(axes) == tile.ndim and tile.shape[-1] < SHORT_ROW:
        # Rows with gaps between them: one copy costs less than a loop for each row.
        flat = _long_rows(tile).ravel("K")
        return _fold_tile(ufunc, flat, (0,), in_double).reshape((1,) * tile.ndim)
    # Long rows go first, and otherwise the axis that leaves least.
    last = tile.ndim - 1
    for axis in sorted(axes, key=lambda k: -tile.shape[k] * (RUN if k == last else 1)):
        before, after = tile.shape[:axis], tile.shape[axis + 1 :]
        block = _long_rows(tile).reshape(math.prod(before), -1, math.prod(after))
        tile = _fold_block(ufunc, block, in_double).reshape(*before, 1, *after)
    return tile


def _long_rows(tile: Array) -> Array:
    """Copy an array whose rows are short and have gaps between them, along a longer axis."""
    if tile.shape[-1] >= FEW_TIMES or tile.flags.c_contiguous or tile.size <= SMALL:
        return tile
    dense = numpy.empty(tile.shape, tile.dtype)
    for column in range(tile.shape[-1]):
        dense[..., column] = tile[..., column]
    return dense


def _fold_block(ufunc: Any, block: Array, in_double: bool = False) -> Array:
    """Reduce the middle axis of three."""
    outer, length, inner = block.shape
    is_sum = ufunc is numpy.add
    if length == 1:
        return block[:, 0].copy()
    loops = outer if inner == 1 else outer * length
    if block.size + SHORT_ROW * loops <= 2 * SMALL:
        return _in_one_call(ufunc, block, _accumulator(ufunc, block))
    by_blas = is_sum and block.dtype is FLOAT32
    is_dense = block.strides[2 if inner > 1 else 1] == block.itemsize
    if inner == 1 and (length < LONG_ROW or not (is_sum or is_dense)):
        if length >= SHORT_ROW and not is_dense and not in_double:
            return _in_one_call(ufunc, block)  # NumPy adds along a row in pairs, without drift
        if by_blas and length < SHORT_ROW:
            return _row_sums(block[..., 0] if is_dense else block[..., 0].copy())[:, None]
        if by_blas:
            runs = _dot_rows(block[..., 0]).astype(FLOAT64)
            return numpy.dot(runs, numpy.ones((runs.shape[1], 1)))  # type: ignore[no-any-return]
        if length >= 2 * RUN and ufunc not in (numpy.add, numpy.multiply):
            return _row_extremes(ufunc, block if is_dense else block.copy())
    if outer > 1 and inner < RUN and length * inner < (RUN * inner if by_blas else SHORT_ROW):
        # NumPy's loops would be short. Make them run along the outer axis.
        lanes = block.transpose(1, 2, 0).copy().reshape(1, length, -1)
        return _fold_block(ufunc, lanes, in_double).reshape(inner, outer).T
    if in_double:
        return _long_product(block)
    if not is_sum and is_dense:
        if inner >= 2 * SHORT_ROW:
            return _in_one_call(ufunc, block)
        if inner == 1 and ufunc is not numpy.multiply:
            return _row_extremes(ufunc, block)
    # Down narrow columns NumPy is so slow that there is time for shorter runs, which round less.
    is_narrow_sum = is_sum and 1 < inner < RUN
    return _in_runs(ufunc, block, _SHORT_RUN if is_narrow_sum else RUN, _fold_block)


def _in_one_call(ufunc: Any, block: Array, dtype: Any = None) -> Array:
    result: Array = ufunc.reduce(block, 1, dtype)
    return result


def _row_extremes(ufunc: Any, block: Array) -> Array:
    if not block.flags.c_contiguous:
        return _in_one_call(ufunc, block)
    starts = numpy.arange(0, block.size, block.shape[1])
    extremes: Array = ufunc.reduceat(block.reshape(-1), starts)  # costs less for each row
    return extremes[:, None]


def _long_product(block: Array) -> Array:
    """Each factor's rounding stays in a product, so all of a long one is made in double."""
    if block.shape[2] >= SHORT_ROW:
        return _in_one_call(numpy.multiply, block, FLOAT64)
    return _in_runs(numpy.multiply, widened(block), _SHORT_RUN, _in_one_call)


def _in_runs(ufunc: Any, block: Array, run: int, finish: Callable[[Any, Array], Array]) -> Array:
    """Shorten the middle axis `run` times, then `finish` it."""
    outer, length, inner = block.shape
    run = min(length, run)
    whole = length - length % run
    if inner >= ROW:
        runs = block[:, :whole].reshape(outer, -1, run, inner).swapaxes(1, 2)
    else:  # the terms of a run lie far apart, so that NumPy's inner loop is long
        runs = block[:, :whole].reshape(outer, run, -1, inner)
        if inner < SHORT_ROW or runs.strides[2] == inner * runs.strides[3]:
            runs = runs.reshape(outer, run, 1, -1)
    runs, step = _with_gaps(runs)
    if ufunc is numpy.add and runs.dtype is FLOAT32 and runs.strides[3] == runs.itemsize:
        shorter = _row_sums(runs.transpose(0, 2, 3, 1))
    else:
        shorter = ufunc.reduce(runs, 1)
    result = finish(ufunc, numpy.ascontiguousarray(shorter[..., ::step]).reshape(outer, -1, inner))
    if whole < length:
        result = ufunc(result, finish(ufunc, block[:, whole:]))
    return result


def _with_gaps(runs: Array) -> tuple[Array, int]:
    """Take in what lies between the elements of a row, if it is little, and return their step.

    Vector loops need neighbouring elements. Those in between only make results that are dropped.
    """
    step, misfit = divmod(runs.strides[3], runs.itemsize)
    if misfit or not 1 < step <= LARGEST_STEP or runs.dtype is not FLOAT32:
        return runs, 1
    shape = (*runs.shape[:3], (runs.shape[3] - 1) * step + 1)
    return as_strided(runs, shape, (*runs.strides[:3], runs.itemsize)), step


def _row_sums(rows: Array) -> Array:
    """Add up along the last axis, in pieces that BLAS will not share among threads of its own."""
    count, length = rows.shape[-2:]
    sums, step = numpy.empty(rows.shape[:-1], FLOAT32), BLAS_PIECE // length
    for start in range(0, count, step):
        part = slice(start, start + step)
        numpy.matmul(rows[..., part, :], _ONES[:length], sums[..., part])
    return sums


def _dot_rows(rows: Array, weights: Array | None = None) -> Array:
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


def _dotted_rows(a: Array, b: Array) -> Sequence[Array]:
    return [_dot_rows(a, b)]


def _multiplied(a: Array, b: Array) -> Sequence[Array]:
    return [a * b]


def product_terms(layout: Layout, a: Array, b: Array) -> Terms:
    """Return what makes terms with the sum of `a * b`, from tiles that are laid out as these."""
    is_row = len(layout.shape) - 1 in layout.axes and a.shape[-1] >= RUN
    is_dense = all(x.dtype is FLOAT32 and x.strides[-1] == x.itemsize for x in (a, b))
    return _dotted_rows if is_row and is_dense else _multiplied
