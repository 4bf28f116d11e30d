"""Random draws: NumPy's double stream, rounded, so that a seed means the same."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import EPSILON, FLOAT32, FLOAT64, is_single, settle
from npcompat._policy import allow_float64
from npcompat._rules.general import ABSENT, as_dtype, converts, general, stacked
from npcompat._rules.parameters import parameters
from npcompat._types import Array, Call, Rule

_BELOW_ONE = numpy.nextafter(numpy.float32(1), numpy.float32(0))
# Probabilities whose sum is further than this from 1 are a mistake, however many there are.
_MOST_DRIFT = 2e-3


def is_fillable(target: Any) -> bool:
    """Return whether `out` is an array that NumPy would fill, were it still double."""
    if not isinstance(target, ndarray) or target.dtype != FLOAT32:
        return False
    return bool(target.flags.writeable and target.flags.forc)


def draws(function: Call) -> Call:
    """For distributions of floats, whose double stream can also go to a single `out`."""
    dtype, out = parameters(function, "dtype", "out")

    def call(*args: Any, **kwargs: Any) -> Any:
        target = out.get(args, kwargs)
        if not is_fillable(target) or as_dtype(dtype.get(args, kwargs, FLOAT64)) != FLOAT64:
            return settle(function(*args, **kwargs), args, kwargs)
        args = out.put(args, kwargs, numpy.empty_like(target, FLOAT64, subok=False))
        target[...] = function(*args, **kwargs)
        return target

    return call


def below_one(then: Rule) -> Rule:
    """For draws from [0, 1), a few of which would round up to 1."""

    def rule(function: Call) -> Call:
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            result = proceed(*args, **kwargs)
            is_rounded = isinstance(result, ndarray) and result.dtype is FLOAT32
            if is_rounded and result.size and result.item(result.argmax()) == 1:
                numpy.minimum(result, _BELOW_ONE, out=result)
            return result

        return call

    return rule


def within_range(then: Rule) -> Rule:
    """For draws from [low, high), which must not round to either side of it."""

    def rule(function: Call) -> Call:
        low, high = parameters(function, "low", "high")
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            result = proceed(*args, **kwargs)
            if type(result) is not ndarray or not result.size:
                return result
            start, stop = low.get(args, kwargs, 0.0), high.get(args, kwargs, 1.0)
            if type(start) in (int, float) and type(stop) in (int, float):
                least, most = result.item(result.argmin()), result.item(result.argmax())
                if start <= least and most < stop - abs(stop) * EPSILON:
                    return result
            start, stop = numpy.asarray(start, FLOAT64), numpy.asarray(stop, FLOAT64)
            return _kept_inside(result, start, stop)

        return call

    return rule


def _kept_inside(values: Array, start: Array, stop: Array) -> Array:
    with numpy.errstate(all="ignore"):
        first, last = start.astype(FLOAT32), stop.astype(FLOAT32)
        # The legacy functions also take start > stop.
        ahead = numpy.where(start < stop, numpy.float32("inf"), numpy.float32("-inf"))
        outside = numpy.where(start < stop, first < start, first > start)
        first = numpy.where(outside, numpy.nextafter(first, ahead), first)
        last = numpy.nextafter(last, -ahead)
        has_room = numpy.where(start < stop, first <= last, first >= last) & (start != stop)
    numpy.clip(
        values, numpy.minimum(first, last), numpy.maximum(first, last), out=values, where=has_room
    )
    return values


def by_dimensions(sized: str, rule: Rule) -> Rule:
    """For `rand` and `randn`, which are the method `sized` with its size spelled out."""

    def adapt(function: Any) -> Call:
        proceed = rule(getattr(function.__self__, sized))
        return lambda *args, **kwargs: (
            proceed(args) if args and not kwargs else function(*args, **kwargs)
        )

    return adapt


def alias_of(name: str, rule: Rule) -> Rule:
    """For `ranf` and `sample`, which hide the signature of the legacy function that they call."""
    return lambda _: rule(getattr(numpy.random, name))


def draws_in_double(function: Call) -> Call:
    """For methods that draw through the generator's other methods, which must not round yet."""
    return general(allow_float64(True)(function))


def accepts_rounded_covariance(then: Rule) -> Rule:
    """For `multivariate_normal`, whose default `tol` is below the noise of a single matrix."""

    def rule(function: Call) -> Call:
        cov, tol = parameters(function, "cov", "tol")
        proceed = then(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            matrix = stacked(cov.get(args, kwargs))
            if is_single(matrix) and matrix.size and tol.get(args, kwargs, ABSENT) is ABSENT:
                noise = 4 * EPSILON * matrix.size**0.5 * float(numpy.abs(matrix).max())
                args = tol.put(args, kwargs, max(1e-8, noise))
            return proceed(*args, **kwargs)

        return call

    return rule


def _normalised(probabilities: Any, may_fall_short: bool) -> Any:
    """Rescale probabilities whose sum misses 1 by no more than a float32 sum of them can."""
    try:
        given = numpy.asarray(probabilities)
    except ValueError:
        return probabilities
    if given.dtype.kind != "f" or not given.ndim:
        return probabilities
    if given.ndim == 1 and given.size <= 64 and abs(sum(given.tolist()) - 1) <= 1e-13:
        return probabilities
    wide = given.astype(FLOAT64)
    sums = wide.sum(axis=-1, keepdims=True)
    drift = min(EPSILON * (8 + given.shape[-1] / 2), _MOST_DRIFT)
    is_double = not (is_single(given) or (wide.astype(FLOAT32) == wide).all())
    shortfall = 4 * EPSILON if may_fall_short and is_double else drift
    # What NumPy accepts as it is stays bit for bit.
    rounded_off = (abs(sums - 1) > 1e-12) & (1 - shortfall <= sums) & (sums <= 1 + drift)
    if not rounded_off.any():
        return probabilities
    return numpy.divide(wide, sums, out=wide, where=rounded_off)


def choice(function: Call) -> Call:
    (probabilities,) = parameters(function, "p")
    uniform, weighted = general(function), draws_in_double(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        p = probabilities.get(args, kwargs)
        if p is None:
            return uniform(*args, **kwargs)
        args = probabilities.put(args, kwargs, _normalised(p, may_fall_short=False))
        return weighted(*args, **kwargs)

    return call


#: `multinomial` gives what is missing from 1 to the last outcome.
multinomial = converts(lambda p: _normalised(p, may_fall_short=True), "pvals")
