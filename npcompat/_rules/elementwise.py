"""Elementwise functions whose answer depends on the precision that they work in."""

from typing import Any

import numpy

from npcompat._narrow import is_single, rounded, widened
from npcompat._rules.accumulation import on_double_operands, only_if
from npcompat._rules.general import general, rounded_data
from npcompat._rules.literals import as_single
from npcompat._rules.parameters import parameters
from npcompat._types import Call


def adjacent_floats(ufunc: Any) -> Call:
    """For `nextafter` and `spacing`: the neighbours of a Python number are float32's."""
    proceed = general(ufunc)

    def call(*args: Any, **kwargs: Any) -> Any:
        inputs = [as_single(x) for x in args[: ufunc.nin]]
        if all(is_single(x) or type(x) is int for x in inputs) and "dtype" not in kwargs:
            inputs = [numpy.float32(x) if type(x) is int else x for x in inputs]
            args = (*inputs, *args[ufunc.nin :])
        return proceed(*args, **kwargs)

    return call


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


def coordinates_in_double(function: Call) -> Call:
    """For `gradient`, which multiplies uneven steps, and would leave float32's range."""
    proceed = general(function)
    return lambda *args, **kwargs: proceed(
        *args[:1], *[widened(x) if type(x) is numpy.ndarray else x for x in args[1:]], **kwargs
    )


def _scales(a: Any = None, decimals: Any = 0, *_: Any, **__: Any) -> bool:
    return isinstance(decimals, (int, numpy.integer)) and bool(decimals)


#: `round` scales by 10**decimals in the data's dtype, which loses digits or overflows.
rounds = only_if(_scales, on_double_operands(0))
