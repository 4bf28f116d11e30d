"""Bounds keep their meaning: rounding does not carry a result onto the value that they exclude."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import DOUBLE_OF, FLOAT32, SINGLE_OF, is_single
from npcompat._rules.general import ABSENT, as_dtype
from npcompat._rules.parameters import parameters
from npcompat._types import NUMPY_VALUES, Arguments, Call, Keywords, Rule

#: The way in from a bound: up from a lower one, and down from an upper one.
LOWER, UPPER = math.inf, -math.inf

_WEAK = frozenset({int, float})
_NUMBER_TYPES = _WEAK | {numpy.float64}
_INTEGERS = frozenset({numpy.int32, numpy.uint32, numpy.int64, numpy.uint64})
_SCALARS = _NUMBER_TYPES | _INTEGERS
_BOUNDS = _SCALARS | {list, tuple}
_PLAIN = (ndarray, numpy.float32)
_ZERO = numpy.float32(0)
# Up to this size, an array needs no fast path, and searching its bytes beats a call of NumPy.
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
    if type(bound) in _SCALARS:
        moved = _moved(int(bound) if type(bound) in _INTEGERS else bound, way_in)
        if moved is None:
            return bound
        return moved if type(bound) in _WEAK else numpy.float64(moved)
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
                    x if type(x) in _NUMBER_TYPES or hasattr(x, "dtype") else numpy.asarray(x)
                    for x in operands
                    if x is not None
                )
            )
        except (TypeError, ValueError):
            return False
    return type(as_dtype(dtype)) in SINGLE_OF | DOUBLE_OF


def bounded(bounds: dict[str | int, float], then: Rule) -> Rule:
    """Round the named arguments inward, where the result is to be single."""

    def rule(function: Call) -> Call:
        data, out, dtype, *places = parameters(function, 0, "out", "dtype", *bounds)
        ways = list(zip(places, bounds.values(), strict=True))
        proceed = then(function)
        if isinstance(function, numpy.ufunc):
            out.position = function.nin

        def call(*args: Any, **kwargs: Any) -> Any:
            for place, way_in in ways:
                bound = place.get(args, kwargs)
                # A list in first place is the data.
                is_bound = type(bound) in (_BOUNDS if place.position else _SCALARS)
                if is_bound and (moved := _inward(bound, way_in)) is not bound:
                    operands = [other.get(args, kwargs) for other in (data, *places)]
                    if _ends_in_single(operands, out.get(args, kwargs), dtype.get(args, kwargs)):
                        args = place.put(args, kwargs, moved)
            return proceed(*args, **kwargs)

        return call

    return rule


def extremum(way_in: float) -> Callable[[Rule], Rule]:
    """For `minimum` and its like, either of whose operands may be the bound."""

    def rule(then: Rule, function: Call) -> Call:
        proceed = bounded({0: way_in, 1: way_in}, then)(function)
        is_kept = functools.lru_cache(maxsize=256)(lambda bound: _moved(bound, way_in) is None)

        def call(a: Any = ABSENT, b: Any = ABSENT, /, *rest: Any, **kwargs: Any) -> Any:
            if rest or kwargs or b is ABSENT:
                return proceed(*[x for x in (a, b) if x is not ABSENT], *rest, **kwargs)
            data, bound = (a, b) if type(a) is ndarray else (b, a)
            if type(data) is ndarray and data.dtype is FLOAT32 and data.size <= _FEW:
                if type(bound) is ndarray:
                    if bound.dtype is FLOAT32:
                        return function(a, b)
                elif type(bound) in _WEAK and is_kept(bound):
                    return function(a, b)
            return proceed(a, b)

        return call

    return lambda then: functools.partial(rule, then)


def initial(way_in: float) -> Callable[[Rule], Rule]:
    """For `min` and its like, whose `initial` is a bound, as is a number listed with float32."""

    def rule(then: Rule, function: Call) -> Call:
        usual, guarded = then(function), bounded({"initial": way_in}, then)(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            if args and type(data := args[0]) in (list, tuple) and len(data) <= _FEW:
                if numpy.float32 in map(type, data):
                    data = [_inward(x, way_in) if type(x) in _WEAK else x for x in data]
                    args = (data, *args[1:])
            elif len(args) == 1 and not kwargs:
                return usual(args[0])
            return guarded(*args, **kwargs)

        return call

    return lambda then: functools.partial(rule, then)


def clips(then: Rule) -> Rule:
    """For `clip`, whose bounds have two names each."""
    return bounded({1: LOWER, 2: UPPER, "min": LOWER, "max": UPPER}, then)


def _below(remainder: Any, divisor: Any, where: Any) -> Any:
    """Step back to the float32 below where a remainder has been rounded up to its divisor."""
    if isinstance(divisor, NUMPY_VALUES) or not hasattr(divisor, "__array_ufunc__"):
        with numpy.errstate(all="ignore"):
            divisor = numpy.asarray(divisor, FLOAT32)
    reached = numpy.equal(remainder, divisor) | numpy.equal(remainder, -divisor)
    if isinstance(remainder, NUMPY_VALUES) and not reached.any():
        return remainder
    reached = reached & numpy.isfinite(remainder) & where
    if not isinstance(remainder, ndarray):  # a scalar, or a labelled or lazy array
        return numpy.nextafter(remainder, remainder * ~reached)
    values = numpy.asarray(remainder)
    numpy.nextafter(values, _ZERO, out=values, where=numpy.asarray(reached))
    return remainder


@functools.lru_cache(maxsize=256)
def _bytes_of(divisor: float) -> tuple[bytes, bytes]:
    with numpy.errstate(all="ignore"):
        return numpy.float32(divisor).tobytes(), numpy.float32(-divisor).tobytes()


def _is_clear_of(divisor: Any, remainder: Any) -> bool:
    """Return whether a quick look shows that no remainder has reached its divisor."""
    if type(divisor) not in _NUMBER_TYPES or type(remainder) not in _PLAIN or remainder.size > _FEW:
        return False
    (same, opposite), found = _bytes_of(divisor), remainder.tobytes()
    return same not in found and opposite not in found


def _has_float32(value: Any) -> bool:
    """Return whether this is single, or a data frame with only single columns."""
    return is_single(value) or (hasattr(type(value), "columns") and {*value.dtypes} == {FLOAT32})


def _may_overwrite(divisor: Any, rest: Arguments, kwargs: Keywords) -> bool:
    out = kwargs.get("out", rest)
    return isinstance(divisor, ndarray) and any(
        isinstance(target, ndarray) and numpy.may_share_memory(target, divisor)
        for target in (out if type(out) is tuple else (out,))
    )


def below_divisor(then: Rule) -> Rule:
    """For `mod` and its like: the remainder of a tiny negative number rounds to the divisor."""

    def rule(function: Call) -> Call:
        proceed = then(function)

        def any_call(*args: Any, **kwargs: Any) -> Any:
            if len(args) < 2:
                return proceed(*args, **kwargs)
            divisor = args[1]
            if _may_overwrite(divisor, args[2:], kwargs):
                divisor = divisor.copy()
            result = proceed(*args, **kwargs)
            remainder = result[1] if type(result) is tuple else result
            if not _has_float32(remainder) or _is_clear_of(divisor, remainder):
                return result
            remainder = _below(remainder, divisor, kwargs.get("where", True))
            return (result[0], remainder) if type(result) is tuple else remainder

        def call(a: Any = ABSENT, b: Any = ABSENT, /, *rest: Any, **kwargs: Any) -> Any:
            if rest or kwargs or b is ABSENT:
                return any_call(*[x for x in (a, b) if x is not ABSENT], *rest, **kwargs)
            if type(a) in _PLAIN and a.dtype is FLOAT32 and a.size <= _FEW:
                if type(b) in _WEAK:
                    result = function(a, b)
                    is_clear = _bytes_of(b)[0] not in result.tobytes()
                    return result if is_clear else _below(result, b, True)
                if type(b) in _PLAIN and b.dtype is FLOAT32:
                    result = function(a, b)
                    is_clear = 1 not in (result == b).tobytes()
                    return result if is_clear else _below(result, b, True)
            return any_call(a, b)

        # Only its remainder has the divisor's sign, and is its only result.
        return call if function is numpy.remainder else any_call

    return rule


def for_method(ufunc: str, method: str, then: Rule | None) -> Rule | None:
    """Return the rule for a method of a ufunc with the safeguard that it needs, if any."""
    if then and method == "outer" and ufunc in ("divmod", "fmod", "remainder"):
        return below_divisor(then)
    way_in = {"fmax": LOWER, "maximum": LOWER, "fmin": UPPER, "minimum": UPPER}.get(ufunc)
    places: dict[str, list[Any]] = {"outer": [0, 1], "reduce": ["initial"], "at": [2]}
    if way_in is None or method not in places:
        return then
    return bounded(dict.fromkeys(places[method], way_in), then or (lambda same: same))
