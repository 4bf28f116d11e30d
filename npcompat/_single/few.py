"""Reductions of small float32 arrays, where the way into NumPy costs more than the work."""

import math
from collections.abc import Callable
from typing import Any

from numpy import float32, ndarray

from npcompat._narrow import FLOAT32
from npcompat._rules.general import shortcut
from npcompat._types import Call, Rule

# Up to this many elements, Python's own floats are faster than NumPy's loops.
_FEW = 32


def in_python(compute: Callable[[list[float]], float], then: Rule) -> Rule:
    """Reduce all of a tiny array in double, by `compute`."""

    def rule(function: Call) -> Call:
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            if len(args) == 1 and not kwargs:
                a = args[0]
                if type(a) is ndarray and a.dtype is FLOAT32 and 0 < a.size <= _FEW:
                    value = compute(a.ravel().tolist())
                    # The sign of a zero, and every warning, is NumPy's to give.
                    if 1e-37 < abs(value) < 1e38:
                        return float32(value)
            return proceed(*args, **kwargs)

        return call

    return rule


def mean(values: list[float]) -> float:
    return sum(values) / len(values)


def length(values: list[float]) -> float:
    return math.hypot(*values)


def extreme(ufunc: Any) -> Rule:
    """For `max` and `min`, past NumPy's own layers of Python."""

    def attempt(_: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
        if type(a) is ndarray and a.dtype is FLOAT32:
            return ufunc.reduce(a, axis, None, None, keepdims)
        return None

    return shortcut(attempt)
