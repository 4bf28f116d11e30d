"""Functions that only move values about, so that rounding first is the same as rounding last."""

import sys
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import SMALL, TILE
from npcompat._fast.tiles import fill
from npcompat._narrow import FLOAT32, SINGLE_OF, is_single, rounded, settle
from npcompat._rules.general import converts, general, shortcut
from npcompat._rules.parameters import parameters
from npcompat._types import Call

_NUMBERS = (ndarray, numpy.generic, bool, int, float, complex)


def rounded_data(value: Any) -> Any:
    if type(value) in (list, tuple, float, complex):
        value = numpy.asarray(value)
    return rounded(value) if isinstance(value, ndarray) else value


repeats = converts(rounded_data, 0)


def _diagonal_matrix(function: Call, v: Any, k: Any = 0) -> Any:
    # The diagonal of a matrix is a view, and must stay one.
    return function(rounded_data(v), k) if numpy.ndim(v) == 1 and type(v) is ndarray else None


def _grids(function: Call, *vectors: Any, copy: Any = True, **options: Any) -> Any:
    if not copy:
        vectors = tuple(x if isinstance(x, ndarray) else rounded_data(x) for x in vectors)
        return function(*vectors, copy=copy, **options)
    return rounded(function(*map(rounded_data, vectors), **options))


def _where(function: Call, condition: Any, x: Any, y: Any, /) -> Any:
    if type(condition) is not ndarray or condition.size <= SMALL:
        return settle(function(condition, x, y), (), {})
    if not all(
        type(v) is ndarray or (isinstance(v, _NUMBERS) and numpy.isscalar(v)) for v in (x, y)
    ):
        return None
    single = SINGLE_OF.get(type(numpy.result_type(x, y)))
    if single is None:
        return None
    x, y = (numpy.asarray(value) for value in (x, y))
    condition, x, y = numpy.broadcast_arrays(condition, x, y)
    out = numpy.empty_like(condition, single)
    return fill(out, lambda index: function(condition[index], x[index], y[index]))


def _append(function: Call, arr: Any, values: Any, axis: Any = None) -> Any:
    if type(arr) is not ndarray or arr.size <= SMALL or arr.dtype.kind not in "biufc":
        return None
    if type(values) not in (ndarray, list, float) and not isinstance(values, numpy.number):
        return None
    values = numpy.asarray(values)
    single = SINGLE_OF.get(type(numpy.result_type(arr, values)))
    return None if single is None else numpy.concatenate((arr, values), axis, dtype=single)


def _vander(function: Call, x: Any, N: Any = None, increasing: Any = False) -> Any:
    if type(x) is not ndarray or x.ndim != 1 or type(x.dtype) not in SINGLE_OF:
        return None
    out = numpy.empty((len(x), len(x) if N is None else N), SINGLE_OF[type(x.dtype)])
    rows = max(TILE // max(out.shape[1], 1), 1)
    for start in range(0, len(x), rows):
        out[start : start + rows] = function(x[start : start + rows], out.shape[1], increasing)
    return out


vander = shortcut(_vander)
diagonal_matrix = shortcut(_diagonal_matrix)
grids = shortcut(_grids)
where = shortcut(_where)
append = shortcut(_append)


def replaces_infinity(function: Call) -> Call:
    """For `nan_to_num`: float64's largest number would round to infinity again."""
    data, copy = parameters(function, 0, "copy")
    fallback = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        value = data.get(args, kwargs)
        if value is not None and (copy.get(args, kwargs, True) or not hasattr(value, "shape")):
            value = rounded(value) if hasattr(value, "shape") else rounded_data(value)
            args = data.put(args, kwargs, value)
        return fallback(*args, **kwargs)

    return call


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


def reads_variables(function: Call) -> Call:
    """For `bmat("A, B")`, which looks the names up in its caller's frame."""
    fallback = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs and isinstance(args[0], str):
            caller = sys._getframe(1)
            args = (args[0], caller.f_locals, caller.f_globals)
        return fallback(*args, **kwargs)

    return call
