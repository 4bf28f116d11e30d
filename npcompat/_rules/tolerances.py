"""Defaults that NumPy tuned for double, fitted to single data."""

import math
from typing import Any

import numpy

from npcompat._narrow import EPSILON
from npcompat._rules.general import ABSENT
from npcompat._rules.literals import holds_single, matches_literals, paired
from npcompat._rules.parameters import parameters
from npcompat._types import Call, Rule

# The relative error that a short float32 computation may honestly have.
TOLERANCE = 1e-5
# NumPy's default `atol`, and the noise around zero of a short computation on numbers of size 1.
_DOUBLE_ATOL = 1e-8
_NOISE = 8 * EPSILON


def _largest(value: Any) -> float | None:
    """Return the largest finite magnitude that is not masked, or None if these are no numbers."""
    try:
        sizes = numpy.abs(
            value.compressed() if hasattr(value, "compressed") else numpy.asarray(value)
        )
        largest = float(sizes.max(initial=0))
        return largest if largest < math.inf else float(sizes[sizes < math.inf].max(initial=0))
    except (TypeError, ValueError, AttributeError):
        return None


def closeness(then: Rule) -> Rule:
    """For `isclose` and `allclose`: the default `atol` covers float32's noise around zero.

    It shrinks with the data, so that small values do not all become equal.
    """

    def rule(function: Call) -> Call:
        first, second, atol = parameters(function, 0, 1, "atol")
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            pair = second.get(args, kwargs), first.get(args, kwargs)
            if atol.get(args, kwargs, ABSENT) is ABSENT and any(map(holds_single, pair)):
                largest = 0.0
                for value in pair:
                    # A lazy array would have to be computed.
                    if largest < 1 and getattr(value, "__dask_graph__", type(None))() is None:
                        largest = max(largest, _largest(value) or 0)
                args = atol.put(args, kwargs, max(_DOUBLE_ATOL, _NOISE * min(1, largest)))
            return proceed(*args, **kwargs)

        return call

    return rule


def _digits(desired: Any) -> int | None:
    """Return how many decimals float32 can promise for numbers of this size."""
    largest = _largest(desired)
    return None if largest is None else math.floor(6 - math.log10(max(1, largest)))


def asserts(tolerance: str | None = None) -> Rule:
    """For `testing.assert_*`: literals match, and a default tolerance is one that single meets."""

    def fit(function: Call) -> Call:
        if tolerance is None:
            return function
        first, second, setting = parameters(function, 0, 1, tolerance)

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            pair = first.get(args, kwargs), second.get(args, kwargs)
            if setting.get(args, kwargs) is None and any(map(holds_single, pair)):
                fitted = {"rtol": TOLERANCE, "significant": 6}.get(tolerance) or _digits(pair[1])
                if fitted is not None:
                    args = setting.put(args, kwargs, fitted)
            return function(*args, **kwargs)

        return call

    return matches_literals(0, 1, then=fit)


def asserts_nested(function: Call) -> Call:
    """For `assert_equal`, which looks inside dicts, lists and tuples."""
    first, second = parameters(function, 0, 1)

    def call(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if len(args) + (first.name in kwargs) + (second.name in kwargs) >= 2:
            actual, desired = paired(first.get(args, kwargs), second.get(args, kwargs))
            args = second.put(first.put(args, kwargs, actual), kwargs, desired)
        return function(*args, **kwargs)

    return call
