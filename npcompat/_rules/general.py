"""The general rule, and the ways of putting something better in front of it.

A rule takes one of NumPy's functions and returns the function to call when float64 is off.
"""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import FLOAT32, SINGLE_OF, is_single, settle, widened
from npcompat._policy import bind_policy
from npcompat._rules.parameters import Parameter, parameters
from npcompat._types import Arguments, Call, DType, Keywords, Rule

ABSENT: Any = object()


def general(function: Call) -> Call:
    """Let NumPy compute, and round what is new. Always right, and never the fastest."""

    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if type(result) is ndarray and result.dtype is FLOAT32:
            return result
        return settle(result, args, kwargs)

    return call


def shortcut(attempt: Call, otherwise: Rule = general) -> Rule:
    """Try `attempt(function, *args, **kwargs)` first, which returns None to decline.

    An attempt lists only the parameters that it handles and changes nothing that it is given.
    So a call that it cannot take goes on to NumPy, which answers or raises its own error.
    """

    def rule(function: Call) -> Call:
        fallback = otherwise(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                result = attempt(function, *args, **kwargs)
            except (TypeError, ValueError):
                result = None
            return fallback(*args, **kwargs) if result is None else result

        return call

    return rule


def as_dtype(spelling: Any) -> DType | None:
    """Return the dtype that a `dtype=` argument means, or None if it is NumPy's to refuse."""
    if isinstance(spelling, type) and issubclass(spelling, numpy.dtype):
        spelling = getattr(spelling, "type", None) or "not a dtype"
    try:
        dtype: DType = numpy.dtype(spelling)
    except (TypeError, ValueError):
        return None
    return dtype


def single_for(spelling: Any) -> DType | None:
    """Return the single dtype that replaces a `dtype=` argument, or None if it is not double."""
    if spelling is float or spelling is numpy.float64:
        return FLOAT32
    return SINGLE_OF.get(type(as_dtype(spelling)))


def first_item(value: Any) -> Any:
    """Return the first thing in nested lists and tuples that is not one itself."""
    for _ in range(64):  # NumPy's limit on dimensions; a list can contain itself
        if not isinstance(value, (list, tuple)) or not value:
            break
        value = value[0]
    return value


def stacked(value: Any) -> Any:
    """Return a list of plain single arrays or scalars as one array; anything else as it is."""
    if isinstance(value, (list, tuple)):
        item = first_item(value)
        if is_single(item) and (type(item) is ndarray or isinstance(item, numpy.generic)):
            return numpy.asarray(value)
    return value


def converted(
    targets: list[Parameter], convert: Call, args: Arguments, kwargs: Keywords
) -> Arguments:
    """Apply `convert` to those of the target arguments that the call gives."""
    for target in targets:
        value = target.get(args, kwargs, ABSENT)
        if value is not ABSENT and (changed := convert(value)) is not value:
            args = target.put(args, kwargs, changed)
    return args


def converts(convert: Call, *names: str | int, then: Rule = general) -> Rule:
    """Pass the named arguments through `convert`, and go on with another rule."""

    def rule(function: Call) -> Call:
        targets, proceed = parameters(function, *names), then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            args = converted(targets, convert, args, kwargs)
            return proceed(*args, **kwargs)

        return call

    return rule


def in_double(*names: str | int) -> Rule:
    """Compute in double from the named single arguments, and round once."""
    return converts(lambda value: widened(stacked(value)), *names)


def calls_back(callback: int, data: int) -> Rule:
    """For functions that take a callback, which a lazy array runs after the scope has ended."""

    def rule(function: Call) -> Call:
        given, array = parameters(function, callback, data)
        proceed = general(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            if hasattr(array.get(args, kwargs), "__dask_graph__"):
                args = converted([given], bind_policy, args, kwargs)
            return proceed(*args, **kwargs)

        return call

    return rule
