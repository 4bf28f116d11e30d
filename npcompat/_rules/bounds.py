"""Bounds keep their meaning: rounding does not carry a result onto the value that they exclude."""

import functools
import math
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import DOUBLE_OF, FLOAT32, SINGLE_OF, is_single
from npcompat._rules.general import as_dtype, general
from npcompat._rules.parameters import parameters
from npcompat._types import NUMPY_VALUES, Arguments, Call, Keywords, Rule

#: The way in from a bound: up from a lower one, and down from an upper one.
LOWER, UPPER = math.inf, -math.inf

_NUMBERS = frozenset({int, float, numpy.float64})
_BOUNDS = _NUMBERS | {list, tuple}
_PLAIN = (ndarray, numpy.float32)
_ZERO = numpy.float32(0)
# Up to this size, searching an array's bytes is quicker than a call of NumPy.
_FEW = 256


@functools.lru_cache(maxsize=256)
def _moved(bound: float, way_in: float) -> float | None:
    """Return the float32 just inside a bound that would round outward onto a whole number."""
    try:
        with numpy.errstate(all="ignore"):
            nearest = numpy.float32(bound)
            inside = float(numpy.nextafter(nearest, numpy.float32(way_in)))
    except OverflowError:  # too large even for double: NumPy's to refuse
        return None
    exact = bound if type(bound) is int else float(bound)
    is_outward = float(nearest) < exact if way_in > 0 else float(nearest) > exact
    return inside if is_outward and numpy.floor(nearest) == nearest else None


def _inward(bound: Any, way_in: float) -> Any:
    """Return a Python bound, or a list of them, as single data needs it: mostly `bound` itself."""
    if type(bound) in _NUMBERS:
        moved = _moved(bound, way_in)
        if moved is None:
            return bound
        return numpy.float64(moved) if type(bound) is numpy.float64 else moved
    try:
        exact = numpy.asarray(bound)
    except ValueError:  # ragged
        return bound
    if exact.dtype.kind not in "if":
        return bound
    with numpy.errstate(all="ignore"):
        nearest = exact.astype(FLOAT32)
        is_outward = nearest < exact if way_in > 0 else nearest > exact
        moves = is_outward & (numpy.floor(nearest) == nearest)
        inside = numpy.nextafter(nearest, numpy.float32(way_in))
    return numpy.where(moves, inside, exact).tolist() if moves.any() else bound


def _ends_in_single(operands: list[Any], out: Any, dtype: Any) -> bool:
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    if out is not None and out is not ...:
        return is_single(out)
    if dtype is None:
        try:
            dtype = numpy.result_type(
                *(
                    x if type(x) in _NUMBERS or hasattr(x, "dtype") else numpy.asarray(x)
                    for x in operands
                    if x is not None
                )
            )
        except (TypeError, ValueError):
            return False
    return type(as_dtype(dtype)) in SINGLE_OF | DOUBLE_OF


def bounded(bounds: dict[str | int, float], then: Rule = general) -> Rule:
    """Round the named arguments inward, where the result is to be single."""

    def rule(function: Call) -> Call:
        data, out, dtype, *places = parameters(function, 0, "out", "dtype", *bounds)
        ways = list(zip(places, bounds.values(), strict=True))
        proceed, second = then(function), bounds.get(1)
        if isinstance(function, numpy.ufunc):
            out.position = function.nin

        def call(*args: Any, **kwargs: Any) -> Any:
            if second and len(args) == 2 and not kwargs and type(args[0]) is ndarray:
                a, b = args
                if type(b) is ndarray or (type(b) in _NUMBERS and _moved(b, second) is None):
                    return proceed(a, b)
            for place, way_in in ways:
                bound = place.get(args, kwargs)
                # A list in first place is the data.
                is_bound = type(bound) in (_BOUNDS if place.position else _NUMBERS)
                if is_bound and (moved := _inward(bound, way_in)) is not bound:
                    operands = [other.get(args, kwargs) for other in (data, *places)]
                    if _ends_in_single(operands, out.get(args, kwargs), dtype.get(args, kwargs)):
                        args = place.put(args, kwargs, moved)
            return proceed(*args, **kwargs)

        return call

    return rule


def extremum(way_in: float, then: Rule = general) -> Rule:
    """For `minimum` and its like, either of whose operands may be the bound."""
    return bounded({0: way_in, 1: way_in}, then)


def clips(then: Rule = general) -> Rule:
    """For `clip`, whose bounds have two names each."""
    return bounded({1: LOWER, 2: UPPER, "min": LOWER, "max": UPPER}, then)


def _below(remainder: Any, divisor: Any, where: Any) -> Any:
    """Step back to the float32 below where a remainder has been rounded up to its divisor."""
    if type(divisor) in _BOUNDS or isinstance(divisor, NUMPY_VALUES):
        with numpy.errstate(all="ignore"):
            divisor = numpy.asarray(divisor, FLOAT32)
    reached = numpy.equal(abs(remainder), abs(divisor)) & numpy.isfinite(remainder) & where
    if not isinstance(remainder, ndarray):  # a scalar, or a labelled or lazy array
        return numpy.nextafter(remainder, remainder * ~reached)
    if reached.any():
        values = numpy.asarray(remainder)
        numpy.nextafter(values, _ZERO, out=values, where=numpy.asarray(reached))
    return remainder


@functools.lru_cache(maxsize=256)
def _bytes_of(divisor: float) -> tuple[bytes, bytes]:
    with numpy.errstate(all="ignore"):
        return numpy.float32(divisor).tobytes(), numpy.float32(-divisor).tobytes()


def _has_float32(value: Any) -> bool:
    """Return whether this is single, or a data frame with only single columns."""
    return is_single(value) or (hasattr(type(value), "columns") and {*value.dtypes} == {FLOAT32})


def _may_overwrite(divisor: Any, rest: Arguments, kwargs: Keywords) -> bool:
    out = kwargs.get("out", rest)
    return isinstance(divisor, ndarray) and any(
        isinstance(target, ndarray) and numpy.may_share_memory(target, divisor)
        for target in (out if type(out) is tuple else (out,))
    )


def below_divisor(then: Rule = general) -> Rule:
    """For `mod` and its like: the remainder of a tiny negative number rounds to the divisor."""

    def rule(function: Call) -> Call:
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            if len(args) < 2:
                return proceed(*args, **kwargs)
            divisor = args[1]
            if (kwargs or len(args) > 2) and _may_overwrite(divisor, args[2:], kwargs):
                divisor = divisor.copy()
            result = proceed(*args, **kwargs)
            remainder = result[1] if type(result) is tuple else result
            if getattr(remainder, "dtype", None) is not FLOAT32 and not _has_float32(remainder):
                return result
            if type(divisor) in _NUMBERS and type(remainder) in _PLAIN and remainder.size <= _FEW:
                (positive, negative), found = _bytes_of(divisor), remainder.tobytes()
                if positive not in found and negative not in found:
                    return result
            remainder = _below(remainder, divisor, kwargs.get("where", True))
            return (result[0], remainder) if type(result) is tuple else remainder

        return call

    return rule
