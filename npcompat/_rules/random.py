"""Random draws: NumPy's double stream, rounded a tile at a time, so a seed means the same."""

import math
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import TILE
from npcompat._fast.tiles import Index, fill, filled
from npcompat._narrow import FLOAT32, FLOAT64, is_single, settle
from npcompat._policy import allow_float64
from npcompat._rules.general import ABSENT, as_dtype, converted, converts, general, stacked
from npcompat._rules.parameters import parameters, positional_names
from npcompat._rules.tolerances import EPSILON, TOLERANCE
from npcompat._single.moving import rounded_data
from npcompat._types import Arguments, Array, Call, Keywords, Rule

_BELOW_ONE = numpy.nextafter(numpy.float32(1), numpy.float32(0))
_NUMBERS = frozenset({int, float})
_NOT_PARAMETERS = ("self", "size", "dtype", "method", "out")


def _shape(size: Any) -> tuple[int, ...]:
    """Return the shape that `size` means, or no dimensions if NumPy should judge it."""
    lengths = size if isinstance(size, (tuple, list)) else (size,)
    valid = all(isinstance(length, (int, numpy.integer)) and length >= 0 for length in lengths)
    return tuple(map(int, lengths)) if valid else ()


def _is_small_shape(size: Any) -> bool:
    return type(size) is tuple and _NUMBERS.issuperset(map(type, size)) and math.prod(size) <= TILE


def draws(function: Call) -> Call:
    """For distributions of independent floats, with parameters that broadcast."""
    names = [name for name in positional_names(function) if name not in _NOT_PARAMETERS]
    size, dtype, out, *settings = parameters(function, "size", "dtype", "out", *names)
    plain, first = {"size", *names}, size.position - len(names)

    def call(*args: Any, **kwargs: Any) -> Any:
        count = size.get(args, kwargs)
        is_few = count <= TILE if type(count) is int else _is_small_shape(count)
        if is_few and len(args) <= size.position + 1 and (not kwargs or plain.issuperset(kwargs)):
            return function(*args, **kwargs).astype(FLOAT32)
        target = out.get(args, kwargs)
        if count is None and not kwargs and _NUMBERS.issuperset(map(type, args[first:])):
            return function(*args)
        given = {s: v for s in settings if type(v := s.get(args, kwargs, 0)) not in (int, float)}
        is_double = as_dtype(dtype.get(args, kwargs, FLOAT64)) == FLOAT64
        try:
            arrays = {setting: numpy.asarray(value) for setting, value in given.items()}
            shape = (
                numpy.broadcast_shapes(*(array.shape for array in arrays.values()))
                if arrays
                else ()
            )
            shape = _shape(count) if count is not None else getattr(target, "shape", shape)
            into_single = is_double and _can_fill(target, shape)
            tiled = into_single or (is_double and target is None and math.prod(shape) > TILE)
            if tiled:
                arrays = {s: numpy.broadcast_to(array, shape) for s, array in arrays.items()}
        except (TypeError, ValueError):
            tiled = False
        if not tiled:
            return settle(function(*args, **kwargs), args, kwargs)

        def draw(index: Index) -> Any:
            named = dict(kwargs)
            placed = size.put(args, named, [part.stop - part.start for part in index])
            if target is not None:
                placed = out.put(placed, named, None)
            for setting, array in arrays.items():
                placed = setting.put(placed, named, array[index])
            return function(*placed, **named)

        if target is None:
            return filled(shape, FLOAT32, draw)
        fill(target if arrays else target.ravel("K"), draw)  # NumPy fills in memory order
        return target

    return call


def _can_fill(target: Any, shape: tuple[int, ...]) -> bool:
    """Return whether `out` is an array that NumPy would fill, were it still double."""
    if not isinstance(target, ndarray) or target.dtype != FLOAT32 or target.shape != shape:
        return False
    return bool(target.flags.writeable and target.flags.forc)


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


unit_interval = below_one(draws)


def uniform(function: Call) -> Call:
    """For draws from [low, high), which must not round to either side of it."""
    low, high = parameters(function, "low", "high")
    proceed = draws(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        result = proceed(*args, **kwargs)
        if type(result) is not ndarray or not result.size:
            return result
        start, stop = low.get(args, kwargs, 0.0), high.get(args, kwargs, 1.0)
        if type(start) in (int, float) and type(stop) in (int, float):
            least, most = result.item(result.argmin()), result.item(result.argmax())
            margin = abs(stop) * EPSILON
            if start <= least and most < stop - margin:
                return result
        return _kept_inside(result, numpy.asarray(start, FLOAT64), numpy.asarray(stop, FLOAT64))

    return call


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


def _unscoped(function: Call, args: Arguments, kwargs: Keywords) -> Any:
    # NumPy's method draws through the generator's other methods, which must not round yet.
    with allow_float64(True):
        return function(*args, **kwargs)


def vectors(function: Call) -> Call:
    """For `dirichlet` and `multivariate_normal`, which draw a row for each element of `size`."""
    size, first, cov, tol = parameters(function, "size", "mean", "cov", "tol")
    if function.__name__ == "dirichlet":
        (first,) = parameters(function, "alpha")

    def call(*args: Any, **kwargs: Any) -> Any:
        matrix = stacked(cov.get(args, kwargs))
        if is_single(matrix) and matrix.size and tol.get(args, kwargs, ABSENT) is ABSENT:
            noise = 4 * EPSILON * len(matrix.ravel()) ** 0.5 * float(numpy.abs(matrix).max())
            args = tol.put(args, kwargs, max(1e-8, noise))
        shape, width = _shape(size.get(args, kwargs)), numpy.size(first.get(args, kwargs))
        # The covariance is factorised anew for each band of rows, so bands are not short.
        rows, band = math.prod(shape), max(TILE // max(width, 1), 64 * width)
        if rows <= band:
            return settle(_unscoped(function, args, kwargs), (), {})
        out = numpy.empty((rows, width), FLOAT32)
        for start in range(0, rows, band):
            args = size.put(args, kwargs, min(band, rows - start))
            out[start : start + band] = _unscoped(function, args, kwargs)
        return out.reshape(*shape, width)

    return call


def _normalised(probabilities: Any) -> Any:
    """Rescale probabilities whose sum misses 1 by no more than float32's rounding."""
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
    error = numpy.abs(sums - 1)
    if is_single(given):
        rounded_off = error <= TOLERANCE
    else:  # possibly made from single data; what NumPy accepts stays bit for bit
        rounded_off = (error > 1e-12) & (error <= 4 * EPSILON)
    return (
        numpy.divide(wide, sums, out=wide, where=rounded_off)
        if rounded_off.any()
        else probabilities
    )


def _choice(function: Call) -> Call:
    population, size, probabilities = parameters(function, "a", "size", "p")
    plain = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        count = size.get(args, kwargs)
        if count is not None and math.prod(_shape(count)) > TILE:
            args = converted([population], rounded_data, args, kwargs)
        if probabilities.get(args, kwargs) is None:
            return plain(*args, **kwargs)
        return settle(_unscoped(function, args, kwargs), args, kwargs)

    return call


choice = converts(lambda p: p if p is None or is_single(p) else _normalised(p), "p", then=_choice)
multinomial = converts(_normalised, "pvals")
