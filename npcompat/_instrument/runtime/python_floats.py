"""Letting a float32 scalar pass for a Python float, as a float64 one does by inheritance."""

import functools
import operator
from typing import Any

import numpy

from npcompat._narrow import double_for, is_single, rounded
from npcompat._types import Call

_FLOAT32 = numpy.float32
_EXAMPLES = {numpy.float32: 0.0, numpy.complex64: 0j}
_MIXED = {float, numpy.float32}
# A longer list is data, and holds no bound.
_FEW = 4
_LEAVES = frozenset({bool, int, float, str, type(None)})


def _is_instance(*args: Any) -> bool:
    return isinstance(*args) or (
        type(args[0]) in _EXAMPLES and isinstance(_EXAMPLES[type(args[0])], args[1])
    )


def is_instance(function: Call) -> Call:
    return _is_instance


def _exact(number: Any) -> Any:
    return float(number) if type(number) is _FLOAT32 else number


def _extreme(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    items = args[0] if len(args) == 1 else args
    is_short = type(items) in (list, tuple) and len(items) <= _FEW
    if is_short and not kwargs and {*map(type, items)} - {int} == _MIXED:
        return function(items, key=_exact)
    return function(*args, **kwargs)


def compares_exactly(function: Call) -> Call:
    """For `max` and `min`: beside a float32, a bound such as 1e-300 would count as zero."""
    return functools.partial(_extreme, function)


def _round(*args: Any, **kwargs: Any) -> Any:
    if args and type(args[0]) is _FLOAT32:
        result = round(numpy.float64(args[0]), *args[1:], **kwargs)
        return result if type(result) is int else _FLOAT32(result)
    return round(*args, **kwargs)


def rounds_in_double(function: Call) -> Call:
    """For `round`, which would scale a float32 by 10**ndigits, and lose digits or overflow."""
    return _round


def _sum(*args: Any, **kwargs: Any) -> Any:
    if (
        len(args) == 1
        and type(data := args[0]) is numpy.ndarray
        and is_single(data)
        and data.size > 1
    ):
        return sum([rounded(numpy.add.reduce(data, 0, double_for(data.dtype)))], **kwargs)
    return sum(*args, **kwargs)


def sums_in_double(function: Call) -> Call:
    """For `sum`, which would add the elements of a single array one by one, and drift."""
    return _sum


def _replaced(value: Any) -> Any:
    if type(value) is _FLOAT32:
        return float(value)
    if issubclass(type(value), dict):
        before: list[Any] = [*value, *value.values()]
    elif issubclass(type(value), (list, tuple)):
        before = [*value]
    else:
        return value
    after = [item if type(item) in _LEAVES else _replaced(item) for item in before]
    if all(map(operator.is_, before, after)):
        return value
    if issubclass(type(value), dict):
        return dict(zip(after[: len(value)], after[len(value) :], strict=True))
    return after if isinstance(value, list) else tuple(after)


def _with_floats(value: Any) -> Any:
    """Return `value` with Python floats for the float32 scalars in it."""
    try:
        return _replaced(value)
    except RecursionError:  # it contains itself, which is for the function to refuse
        return value


def takes_floats(function: Call) -> Call:
    """For functions that refuse a float32, or store it as bytes."""
    return lambda *args, **kwargs: function(*_with_floats(args), **_with_floats(kwargs))


@functools.lru_cache(maxsize=64)
def _float_encoder(base: Any) -> Any:
    def iterencode(self: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
        default = self.default
        self.default = lambda other: _with_floats(default(other))
        return base.iterencode(self, value, *args, **kwargs)

    return type(base.__name__, (base,), {"iterencode": iterencode})


def writes_json(function: Call) -> Call:
    """For `json.dump` and `dumps`, where an encoder's `default` can return more float32."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs.get("default") is not None or isinstance(kwargs.get("cls"), type):
            import json

            kwargs["cls"] = _float_encoder(kwargs.get("cls") or json.JSONEncoder)
        return takes_floats(function)(*args, **kwargs)

    return call
