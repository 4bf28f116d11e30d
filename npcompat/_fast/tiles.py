"""Working through a large array in pieces that fit the cache, with no full-size temporary."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy

from npcompat._fast import threads
from npcompat._fast.float_errors import FloatErrors
from npcompat._fast.thresholds import DEPTH, PARALLEL, TILE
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

    Tiles are long in the last axes of `order`, and at least `DEPTH` long in axis `deep`.
    """
    extent = [1] * len(shape)
    if deep is not None:
        extent[deep] = min(shape[deep], DEPTH)
        size //= max(extent[deep], 1)
    for axis in reversed(range(len(shape)) if order is None else order):
        start = max(extent[axis], 1)
        extent[axis] = max(min(shape[axis], start * size), 1)
        size = max(size * start // extent[axis], 1)
        # Tiles of equal length, so that threads finish together.
        extent[axis] = -(-shape[axis] // -(-shape[axis] // extent[axis])) if shape[axis] else 1
    return itertools.product(
        *(
            [slice(start, min(start + step, length)) for start in range(0, length, step)]
            for length, step in zip(shape, extent, strict=True)
        )
    )


def parts(operands: Sequence[Any], index: Index) -> list[Any]:
    """Return one tile of each array, and each scalar as it is."""
    return [x[index] if getattr(x, "ndim", 0) else x for x in operands]


def tile_size(out: Array, least: int = TILE) -> int:
    # A cached tile is too little work for a thread, which would mostly wait for the others.
    return max(least, 2 * TILE) if out.size >= PARALLEL else least


def cover(out: Array, write: Callable[[Index], object], size: int = TILE) -> Array:
    """Call `write` for each tile of `out`, from several threads if it is large."""
    with FloatErrors() as errors:
        threads.run(write, tiles(out.shape, memory_order(out), tile_size(out, size)), out.size)
    errors.report()
    return out


def fill(out: Array, compute: Callable[[Index], Any]) -> Array:
    """Set each tile of `out` to `compute(index)`, rounded."""
    return cover(out, lambda index: out.__setitem__(index, compute(index)))


def empty_result(inputs: Sequence[Any], dtype: DType) -> Array:
    """Return an empty array with the shape and layout that a ufunc would give its result."""
    operands: Any = [x for x in inputs if isinstance(x, numpy.ndarray)]
    flags: Any = [["readonly"]] * len(operands) + [["writeonly", "allocate", "no_subtype"]]
    dtypes: Any = [None] * len(operands) + [dtype]
    return numpy.nditer([*operands, None], ["zerosize_ok"], flags, dtypes).operands[-1]


def spread_over(operands: Sequence[Any], out: Array) -> list[Any]:
    """Return each array broadcast to the shape of `out`, and each scalar as it is."""
    return [
        numpy.broadcast_to(x, out.shape) if getattr(x, "shape", ()) not in ((), out.shape) else x
        for x in operands
    ]
