"""Functions that are not ufuncs but treat each element alone, so that they can work in tiles."""

import functools
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import LARGE, LONGEST_TABLE, SMALL, TILE
from npcompat._fast.tiles import Index, empty_result, fill, parts, spread_over
from npcompat._narrow import FLOAT32, FLOAT64, SINGLE_OF, settle
from npcompat._rules.parameters import Parameter, parameters
from npcompat._types import NUMBERS, Call

# The argument that is worked through, then the short arrays that every tile needs whole.
_ARRAYS: dict[str, tuple[str | int, ...]] = {"polyval": ("x", "p"), "interp": ("x", "xp", "fp")}


@functools.cache
def _array_parameters(function: Call) -> list[Parameter]:
    return parameters(function, *_ARRAYS.get(function.__name__, (0,)))


def _is_short(table: Any) -> bool:
    if type(table) is ndarray:
        return table.ndim == 1 and len(table) <= LONGEST_TABLE
    is_short = type(table) in (list, tuple) and len(table) <= LONGEST_TABLE
    return is_short and all(isinstance(item, NUMBERS) for item in table)


@FastPath
def in_tiles(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    source, *tables = _array_parameters(function)
    array = source.get(args, kwargs)
    if type(array) is not ndarray or array.size <= LARGE or array.dtype.kind not in "biufc":
        return DECLINED
    others = [x for x in (*args, *kwargs.values()) if not isinstance(x, (*NUMBERS, type(None)))]
    if len(others) != 1 + len(tables) or not all(_is_short(x.get(args, kwargs)) for x in tables):
        return DECLINED

    def compute(index: Index) -> Any:
        named = dict(kwargs)
        return function(*source.put(args, named, array[index]), **named)

    single = SINGLE_OF.get(type(compute((slice(0),)).dtype))
    return DECLINED if single is None else fill(numpy.empty_like(array, single), compute)


@FastPath
def round_to_decimals(_: Call, a: Any, decimals: Any = 0) -> Any:
    if type(decimals) is not int or not decimals or getattr(a, "dtype", None) is not FLOAT32:
        return DECLINED
    if type(a) is numpy.float32 or (type(a) is ndarray and a.size <= SMALL):
        return a.astype(FLOAT64).round(decimals).astype(FLOAT32)
    if type(a) is not ndarray:
        return DECLINED
    return fill(numpy.empty_like(a), lambda index: a[index].astype(FLOAT64).round(decimals))


@FastPath
def where(function: Call, condition: Any, x: Any, y: Any, /) -> Any:
    if type(condition) is not ndarray or condition.size <= SMALL:
        return settle(function(condition, x, y), (), {})
    operands = (condition, x, y)
    if not all(
        (type(v) is ndarray and v.dtype.kind in "biufc") or isinstance(v, NUMBERS) for v in operands
    ):
        return DECLINED
    dtype = numpy.result_type(x, y)
    try:
        out = empty_result(operands, SINGLE_OF.get(type(dtype), dtype))
    except ValueError:  # the shapes do not fit, which NumPy words its own way
        return DECLINED
    if out.dtype == dtype:
        return DECLINED
    whole = spread_over(operands, out)
    return fill(out, lambda index: function(*parts(whole, index)))


@FastPath
def vander(function: Call, x: Any, N: Any = None, increasing: Any = False) -> Any:
    if type(x) is not ndarray or x.ndim != 1 or type(x.dtype) not in SINGLE_OF:
        return DECLINED
    columns = len(x) if N is None else N
    if type(columns) is not int or columns * len(x) <= LARGE:
        return DECLINED
    out, rows = numpy.empty((len(x), columns), SINGLE_OF[type(x.dtype)]), max(TILE // columns, 1)
    for start in range(0, len(x), rows):
        out[start : start + rows] = function(x[start : start + rows], columns, increasing)
    return out
