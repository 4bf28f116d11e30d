"""Functions that only move values about, so that rounding first is the same as rounding last."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import SMALL
from npcompat._narrow import SINGLE_OF, rounded
from npcompat._rules.general import rounded_data
from npcompat._types import Call


def _is_double_array(value: Any) -> bool:
    return type(value) is ndarray and type(value.dtype) in SINGLE_OF


@FastPath
def copy(_: Call, a: Any, order: Any = "K") -> Any:
    return (
        numpy.array(a, SINGLE_OF[type(a.dtype)], order=order) if _is_double_array(a) else DECLINED
    )


@FastPath
def diagonal_matrix(function: Call, v: Any, k: Any = 0) -> Any:
    # The diagonal of a matrix is a view, and must stay one.
    return function(rounded(v), k) if _is_double_array(v) and v.ndim == 1 else DECLINED


@FastPath
def meshgrid(
    function: Call, *vectors: Any, copy: Any = True, sparse: Any = False, indexing: Any = "xy"
) -> Any:
    # Without a copy, the grids of arrays are views of them.
    given = [x if isinstance(x, ndarray) and not copy else rounded_data(x) for x in vectors]
    if not all(isinstance(x, ndarray) for x in given):
        return DECLINED
    return function(*given, copy=copy, sparse=sparse, indexing=indexing)


@FastPath
def append(_: Call, arr: Any, values: Any, axis: Any = None) -> Any:
    if type(arr) is not ndarray or arr.size <= SMALL or arr.dtype.kind not in "biufc":
        return DECLINED
    if type(values) not in (ndarray, list, float) and not isinstance(values, numpy.number):
        return DECLINED
    values = numpy.asarray(values)
    if values.dtype.kind not in "biufc":
        return DECLINED
    single = SINGLE_OF.get(type(numpy.result_type(arr, values)))
    return DECLINED if single is None else numpy.concatenate((arr, values), axis, dtype=single)


@FastPath
def repeats(function: Call, data: Any, /, *args: Any, **kwargs: Any) -> Any:
    """For `tile` and its like, whose result is larger than their data."""
    if not _is_double_array(data) and type(data) not in (list, tuple, float, complex):
        return DECLINED
    return function(rounded_data(data), *args, **kwargs)
