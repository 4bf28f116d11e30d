"""Writing into an array of the program's, which may be single where it was double."""

import math
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import FLOAT32, double_for, is_single, rounded
from npcompat._rules.general import general
from npcompat._rules.parameters import parameters
from npcompat._rules.thresholds import MANY_UPDATES
from npcompat._types import Array, Call

#: For the `at` of each ufunc, the ufunc that combines several updates into one.
COMBINES_UPDATES: dict[Any, Any] = {
    **{ufunc: ufunc for ufunc in (numpy.hypot, numpy.logaddexp, numpy.logaddexp2)},
    **dict.fromkeys([numpy.add, numpy.subtract], numpy.add),
    **dict.fromkeys([numpy.multiply, numpy.divide], numpy.multiply),
}


def stores(function: Call) -> Call:
    """For `putmask` and `place`, which refuse to round double values into a single array."""
    target, values = parameters(function, 0, 2)

    def call(*args: Any, **kwargs: Any) -> Any:
        array, given = target.get(args, kwargs), values.get(args, kwargs)
        if is_single(array) and isinstance(given, ndarray):
            given = given.astype(FLOAT32) if given.dtype.kind in "iu" else rounded(given)
            args = values.put(args, kwargs, given)
        return function(*args, **kwargs)

    return call


def fills_any_out(function: Call) -> Call:
    """For functions such as `dot` that insist on an `out` of just the result's dtype.

    Off, a program's arrays are single where they were double, but not all of them.
    """
    (out,) = parameters(function, "out")
    fallback = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return fallback(*args, **kwargs)
        except (TypeError, ValueError):
            target = out.get(args, kwargs)
            if not isinstance(target, ndarray) or target.dtype.kind not in "fc":
                raise
            args = out.put(args, kwargs, None)
            result = function(*args, **kwargs)
            same_kind = result.dtype.kind == target.dtype.kind and result.dtype != target.dtype
            if not same_kind or result.shape != target.shape:
                raise
        target[...] = result
        return target

    return call


def count_updates(target: Any, index: Any) -> int:
    """Return how often an `at` may update one element of an array below double, or else 0."""
    if not isinstance(target, ndarray) or not double_for(target.dtype):
        return 0
    parts = index if isinstance(index, tuple) else (index,)
    lists = [numpy.asarray(part) for part in parts if numpy.iterable(part)]
    # A mask names each element once, and so does a slice.
    return math.prod(part.size for part in lists if part.dtype.kind in "iu")


def update_once(method: Any, target: Array, index: Any, totals: Array) -> None:
    """Apply combined updates by NumPy's own `at`, which is as safe beside threads as it ever is."""
    if is_single(target):
        with numpy.errstate(all="ignore"):
            single = totals.astype(target.dtype)  # NumPy is far faster with equal dtypes
            totals = single if numpy.allclose(single, totals, 1e-7, 0) else totals
    method(target, index, totals)


def _without_unused_rows(shape: tuple[int, ...], index: Any) -> tuple[tuple[int, ...], Any]:
    """Return a shape with just the rows that `index` lists, and the same index into that."""
    first, *others = index if isinstance(index, tuple) else (index,)
    rows = numpy.asarray(first)
    if rows.dtype.kind not in "iu" or not shape or rows.size >= shape[0]:
        return shape, index
    used, places = numpy.unique(rows, return_inverse=True)
    return (len(used), *shape[1:]), (places.reshape(rows.shape), *others)


def combines_updates(method: Any) -> Call:
    """For `add.at` and its like: the updates of each element are combined in double first."""
    combine = COMBINES_UPDATES[method.__self__]

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) != 3 or kwargs:
            return method(*args, **kwargs)
        target, index, values = args
        if count_updates(target, index) <= (MANY_UPDATES if is_single(target) else 1):
            return method(*args)
        # Only the indexed elements of these are ever touched.
        shape, place = _without_unused_rows(target.shape, index)
        totals = numpy.empty(shape, double_for(target.dtype))
        chosen = numpy.empty(shape, numpy.intp)
        totals[place] = combine.identity
        combine.at(totals, place, values)
        # One of the updates of each element carries the total, and the others change nothing.
        gathered = totals[place]
        chosen[place] = numbers = numpy.arange(gathered.size).reshape(gathered.shape)
        gathered[chosen[place] != numbers] = combine.identity
        return update_once(method, target, index, gathered)

    return call
