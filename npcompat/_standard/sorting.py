"""`descending=` for NumPy before 2.5, with 2.5's meaning: ties keep their order, NaN goes last."""

import functools
from typing import Any

import numpy

from npcompat._standard.signatures import keyword, parameters_of, signed
from npcompat._types import Call

# The dtype kinds whose values have a mirror image that sorts the other way.
_MIRRORED_KINDS = "biufcmM"


def _with_descending(downwards: Call, function: Call) -> Call:
    known = parameters_of(function)
    if "descending" in known:
        return function

    def call(*args: Any, descending: Any = None, **kwargs: Any) -> Any:
        if not descending:
            return function(*args, **kwargs)
        options = dict(call.__signature__.bind(*args, **kwargs).arguments)  # type: ignore[attr-defined]
        array = options.pop("a")
        if not hasattr(array, "__array_function__"):
            array = numpy.asanyarray(array)
        return downwards(array, options)

    return signed(call, function, [*known.values(), keyword("descending")])


def _mirrored(array: Any, out: Any = None) -> Any:
    """Reverse the values' order, exactly and undoably. NaN and NaT stay what they are."""
    if array.dtype.kind == "M":
        spans = array.dtype.str.replace("M", "m")
        return numpy.negative(array.view(spans)).astype(spans, copy=False).view(array.dtype)
    reverse = numpy.invert if array.dtype.kind in "biu" else numpy.negative
    return reverse(array) if out is None else reverse(array, out=out)


def _descending_order(array: Any, options: dict[str, Any]) -> Any:
    if array.dtype.kind in _MIRRORED_KINDS:
        return numpy.argsort(_mirrored(array), **options)
    axis = options.get("axis", -1)
    if axis is None or not array.ndim:
        array, axis = numpy.asarray(array).ravel(), -1
    # Reading the input backwards, and then the result, keeps ties in their order.
    backwards = numpy.argsort(numpy.flip(array, axis), **options | {"axis": axis})
    order = array.shape[axis] - 1 - numpy.flip(backwards, axis)
    if array.dtype.kind == "T" or array.dtype.isbuiltin == 2:  # strings with NaN; ml_dtypes
        missing = numpy.take_along_axis(numpy.isnan(array), order, axis)
        order = numpy.take_along_axis(order, numpy.argsort(missing, axis, stable=True), axis)
    return order


def _descending_values(array: Any, options: dict[str, Any]) -> Any:
    if array.dtype.kind not in _MIRRORED_KINDS:
        order = _descending_order(array, options)
        return numpy.take_along_axis(array, order, options.get("axis", -1))
    result = numpy.sort(_mirrored(array), **options)
    result = _mirrored(result, out=result if type(result) is numpy.ndarray else None)
    return result if result.dtype == array.dtype else result.astype(array.dtype)  # byte order


sort = functools.partial(_with_descending, _descending_values)
argsort = functools.partial(_with_descending, _descending_order)
