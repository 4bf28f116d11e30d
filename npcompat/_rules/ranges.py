"""Ranges and grids: computed in double, whatever the precision of their ends."""

from typing import Any

import numpy

from npcompat._narrow import DOUBLE_OF, EPSILON, FLOAT32, FLOAT64, is_single, widened
from npcompat._rules.general import as_dtype, converts, general, stacked
from npcompat._types import Call, Rule

REAL_NUMBERS = (int, float, numpy.integer, numpy.float32)
_RANGE_NAMES = ("start", "stop", "step", "dtype")


def is_float_dtype(dtype: Any) -> bool:
    """Return whether a `dtype=` argument leaves a range of floats in float32 or float64."""
    return dtype is None or dtype is float or as_dtype(dtype) in (FLOAT32, FLOAT64)


def _widened_dtype(dtype: Any) -> Any:
    return dtype if dtype is None else DOUBLE_OF.get(type(as_dtype(dtype)), dtype)


def ends_in_double(*names: str, then: Rule = general) -> Rule:
    """For `linspace` and its like, which compute in the precision of the named arguments."""
    ends = converts(lambda value: widened(stacked(value)), *names, then=then)
    return converts(_widened_dtype, "dtype", then=ends)


def _intended_stop(start: Any, stop: Any, step: Any) -> float:
    """Keep the rounding of a single end or step from adding an element to a range."""
    blur = [
        abs(float(x)) * EPSILON if is_single(x) and float(x) % 1 else 0 for x in (start, stop, step)
    ]
    start, stop, step = float(start), float(stop), float(step)
    steps = (stop - start) / step if step else 0
    if steps >= 1 and 0 < steps % 1 <= min((blur[0] + blur[1] + steps * blur[2]) / abs(step), 0.25):
        return float(start + (steps // 1 - 0.5) * step)
    return float(stop)


def _slice_in_double(key: Any) -> Any:
    """Return a slice that has a single end or step as one of Python numbers."""
    if not isinstance(key, slice) or not any(map(is_single, (key.start, key.stop, key.step))):
        return key
    start, step = key.start or 0, 1 if key.step is None else key.step
    if all(isinstance(x, REAL_NUMBERS) for x in (start, key.stop, step)):
        return slice(float(start), _intended_stop(start, key.stop, step), float(step))
    return slice(*map(widened, (key.start, key.stop, key.step)))


def arange(then: Rule = general) -> Rule:
    """For `arange`, which would otherwise add a float32 step in float32."""

    def rule(function: Call) -> Call:
        proceed, plain = then(function), ends_in_double()(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            if not kwargs and 0 < len(args) <= 3 and (kinds := {*map(type, args)}) <= {int, float}:
                if float not in kinds:
                    return function(*args)
                start, stop, step = (0, *args, None) if len(args) == 1 else (*args, None)[:3]
                return proceed(start, stop, step, None)
            given = dict(zip(_RANGE_NAMES, args, strict=False))
            if len(given) != len(args) or not given.keys().isdisjoint(kwargs):
                return function(*args, **kwargs)  # NumPy's to refuse
            given |= kwargs
            start, stop, step, dtype = map(given.pop, _RANGE_NAMES, [None] * 4)
            if stop is None and args:
                start, stop = None, start
            if not (isinstance(stop, REAL_NUMBERS) or is_single(stop)) or not is_float_dtype(dtype):
                return plain(*args, **kwargs)
            ends = _slice_in_double(slice(0 if start is None else start, stop, step))
            return proceed(ends.start, ends.stop, ends.step, _widened_dtype(dtype), **given)

        return call

    return rule


def slices(then: Rule = general) -> Rule:
    """For `mgrid`, `r_` and their like, whose slices stand for ranges."""

    def in_double(key: Any) -> Any:
        return tuple(map(_slice_in_double, key)) if type(key) is tuple else _slice_in_double(key)

    return converts(in_double, 0, then=then)
