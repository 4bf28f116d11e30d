"""Working through a large array in pieces that fit the cache, with no full-size temporary."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy

from npcompat._fast.thresholds import TILE
from npcompat._types import Array, DType

Index = tuple[slice, ...]


def memory_order(array: Array) -> list[int]:
    """Return the axes, outermost in memory first."""
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))


def tiles(
    shape: Sequence[int],
    order: Sequence[int] | None = None,
    size: int = TILE,
    deep: int | None = None,
) -> Iterator[Index]:
    """Cover `shape` with tiles of about `size` elements, in C order of their corners.

    Tiles are long in the last axes of `order`, and at least 32 long in axis `deep`.
    """
    extent = [1] * len(shape)
    if deep is not None:
        extent[deep] = min(shape[deep], 32)
        size //= max(extent[deep], 1)
    for axis in reversed(range(len(shape)) if order is None else order):
        start = max(extent[axis], 1)
        extent[axis] = max(min(shape[axis], start * size), 1)
        size = max(size * start // extent[axis], 1)
    return itertools.product(
        *(
            [slice(start, min(start + step, length)) for start in range(0, length, step)]
            for length, step in zip(shape, extent, strict=True)
        )
    )


def parts(operands: Sequence[Any], index: Index) -> list[Any]:
    """Return one tile of each array, and each scalar as it is."""
    return [x[index] if getattr(x, "ndim", 0) else x for x in operands]


def filled(shape: Sequence[int], dtype: DType, compute: Callable[[Index], Any]) -> Array:
    """Return a new array that holds `compute(index)`, rounded, at each tile in turn."""
    return fill(numpy.empty(shape, dtype), compute)


def fill(out: Array, compute: Callable[[Index], Any]) -> Array:
    for index in tiles(out.shape, memory_order(out)):
        out[index] = compute(index)
    return out
