"""The simplest view of an array for work along some of its axes.

Whatever their order, strides and number, the axes become a few groups in the order of memory.
Reductions and running sums are written for that view alone.
"""

import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy

from npcompat._fast.tiles import Index, tiles
from npcompat._types import Array, Axes


def valid_axes(array: Array, axis: Any) -> Axes | None:
    """Return the axes that an `axis` argument names, or None if NumPy should judge it."""
    if axis is None:
        return tuple(range(array.ndim))
    given = axis if type(axis) is tuple else (axis,)
    for each in given:
        is_index = type(each) is int or isinstance(each, numpy.integer)
        if not is_index or not -array.ndim <= each < array.ndim:
            return None
    axes = tuple(int(each) % array.ndim for each in given)
    return axes if len(set(axes)) == len(axes) else None


class Layout(NamedTuple):
    """How to view arrays of one shape, so that their axes merge wherever their memory allows."""

    forwards: tuple[slice, ...] | None  # reverses the axes that run backwards in memory
    order: Axes  # the array's axes, outermost first
    places: Axes  # where each of the array's axes is in that order
    shape: tuple[int, ...]  # of the view
    axes: Axes  # of the view, that are worked along
    terms: int  # the elements along those axes
    kept: tuple[int, ...]  # the array's shape in `order`, with 1 for the axes worked along

    def view(self, array: Array) -> Array:
        array = array if self.forwards is None else array[self.forwards]
        return array.transpose(self.order).reshape(self.shape)

    def restore(self, reduced: Array) -> Array:
        """Give the reduction of a view the array's own axes, with 1 for those that are gone."""
        result = reduced.reshape(self.kept).transpose(self.places)
        return result if self.forwards is None else result[self.forwards].copy("K")

    def tiles(self, size: int) -> Iterator[Index]:
        return tiles(self.shape, size=size, deep=max(self.axes, key=self.shape.__getitem__))


def layout_of(axes: Axes, *arrays: Array, may_reverse: bool = True) -> Layout:
    """Return the layout that suits the first array and fits all. Some axis is longer than 1."""
    return _layout(arrays[0].shape, tuple(x.strides for x in arrays), axes, may_reverse)


@functools.lru_cache(maxsize=256)
def _layout(
    shape: tuple[int, ...], strides: tuple[tuple[int, ...], ...], axes: Axes, may_reverse: bool
) -> Layout:
    signs = [-1 if may_reverse and stride < 0 else 1 for stride in strides[0]]
    # An axis along which the array repeats itself counts as outermost.
    order = sorted(range(len(shape)), key=lambda axis: -(abs(strides[0][axis]) or math.inf))
    lengths: list[int] = []
    worked: list[bool] = []
    outer = None
    for axis in order:
        if shape[axis] == 1:
            continue
        if (
            outer is not None
            and worked[-1] == (axis in axes)
            and all(s[outer] * signs[outer] == s[axis] * signs[axis] * shape[axis] for s in strides)
        ):
            lengths[-1] *= shape[axis]
        else:
            lengths.append(shape[axis])
            worked.append(axis in axes)
        outer = axis
    return Layout(
        tuple(slice(None, None, sign) for sign in signs) if -1 in signs else None,
        tuple(order),
        tuple(map(order.index, range(len(shape)))),
        tuple(lengths),
        tuple(place for place, is_worked in enumerate(worked) if is_worked),
        math.prod(shape[axis] for axis in axes),
        tuple(1 if axis in axes else shape[axis] for axis in order),
    )
