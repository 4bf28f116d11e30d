"""The general rule, and the parts from which other rules are built.

A rule takes one of NumPy's functions and returns the function to call when float64 is off.
"""

import sys
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import FLOAT32, SINGLE_OF, double_for, is_labelled, rounded, settle, widened
from npcompat._policy import bind_policy
from npcompat._rules.parameters import Parameter, parameters
from npcompat._types import NUMPY_VALUES, Arguments, Call, DType, Keywords, Rule

ABSENT: Any = object()


def general(function: Call) -> Call:
    """Let NumPy compute, and round what is new. Always right, and never the fastest."""

    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if type(result) is ndarray and result.dtype is FLOAT32:
            return result
        return settle(result, args, kwargs)

    return call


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
    """Return a list of unmasked arrays or scalars below double as one array, or else `value`."""
    if isinstance(value, (list, tuple)):
        item = first_item(value)
        is_plain = isinstance(item, NUMPY_VALUES) and not hasattr(item, "mask")
        if is_plain and double_for(item.dtype):
            return numpy.asarray(value)
    return value


def unlabelled(value: Any) -> Any:
    """Like `stacked`, for functions that make a plain array of a labelled one anyway."""
    return numpy.asarray(value) if is_labelled(value) else stacked(value)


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
    return converts(lambda value: widened(unlabelled(value)), *names)


def rounded_data(value: Any) -> Any:
    """Return an array, or Python data as an array, in single. Anything else stays as it is."""
    if type(value) in (list, tuple, float, complex):
        value = numpy.asarray(value)
    return rounded(value) if isinstance(value, ndarray) else value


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


def reads_variables(function: Call) -> Call:
    """For `bmat("A, B")`, which looks the names up in its caller's frame."""
    fallback = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and not kwargs and isinstance(args[0], str):
            caller = sys._getframe(1)
            args = (args[0], caller.f_locals, caller.f_globals)
        return fallback(*args, **kwargs)

    return call
