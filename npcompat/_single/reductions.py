"""Sums, means, variances and norms that do not drift in single precision."""

import math
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import SMALL
from npcompat._narrow import DOUBLE_OF, FLOAT32, FLOAT64, is_single, rounded, settle, widened
from npcompat._rules.general import as_dtype, first_item, general, in_double, shortcut, stacked
from npcompat._rules.parameters import parameters
from npcompat._single import few
from npcompat._single.sums import (
    SHORT,
    Axes,
    Factors,
    add_up,
    count,
    reduced_axes,
    short_total,
    squares,
    total,
    totals,
)
from npcompat._types import Array, Call, Rule


def accumulates(function: Call) -> Call:
    """For reductions that take a `dtype`: have NumPy accumulate single data in double."""
    data, dtype, out = parameters(function, 0, "dtype", "out")
    fallback = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        given = data.get(args, kwargs)
        is_plain = type(given) is ndarray and given.dtype is FLOAT32
        if (
            is_plain
            and len(args) <= dtype.position
            and "dtype" not in kwargs
            and "out" not in kwargs
        ):
            return rounded(function(*args, dtype=FLOAT64, **kwargs))
        array, asked = stacked(given), dtype.get(args, kwargs)
        target = out.get(args, kwargs)
        target = target[0] if type(target) is tuple and len(target) == 1 else target
        # Other libraries' arrays do their own sums, and pandas refuses a dtype.
        if not isinstance(array, (ndarray, list, tuple)):
            return fallback(*args, **kwargs)
        if asked is not None:
            working = as_dtype(asked)
        else:
            working = getattr(array if target is None else target, "dtype", None)
        double = DOUBLE_OF.get(type(working))
        if double is None or not (target is None or type(target) is ndarray):
            return fallback(*args, **kwargs)

        wide = dict(kwargs)
        wide_args = dtype.put(data.put(args, wide, array), wide, double)
        if target is None:
            return settle(function(*wide_args, **wide), wide_args, wide)
        # Accumulating straight into a single `out` would round at every step.
        if not is_single(target) or not target.flags.writeable:
            return fallback(*args, **kwargs)
        buffer = numpy.empty(target.shape, DOUBLE_OF[type(target.dtype)])
        wide_args = out.put(wide_args, wide, buffer)
        function(*wide_args, **wide)
        target[...] = buffer
        return target

    return call


def _takes(a: Any, dtype: Any, out: Any) -> bool:
    """Return whether this is a plain single array, to be reduced to its own dtype."""
    if type(a) is not ndarray or out is not None or type(a.dtype) not in DOUBLE_OF:
        return False
    return dtype is None or dtype is a.dtype or dtype is a.dtype.type


def _finished(result: Array, axes: Axes, keepdims: Any) -> Any:
    return rounded(result if keepdims else result.squeeze(axes))[()]


def _large_total(a: Array, axes: Axes) -> Array:
    result = short_total(a, axes) if count(a, axes) <= SHORT else None
    return total(axes, a) if result is None else result


def _sum(
    _: Call, a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    if not _takes(a, dtype, out):
        return None
    if a.size <= SMALL:
        return rounded(add_up(a, axis, DOUBLE_OF[type(a.dtype)], None, keepdims))
    axes = reduced_axes(a, axis)
    return _finished(_large_total(a, axes), axes, keepdims) if axes else None


def _add_reduce(method: Call, array: Any, /, axis: Any = 0, **options: Any) -> Any:
    return _sum(method, array, axis, **options)


def _mean(
    _: Call, a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    if not _takes(a, dtype, out) or not a.size:
        return None
    if a.size <= SMALL:
        sums = add_up(a, axis, DOUBLE_OF[type(a.dtype)], None, keepdims)
        return rounded(sums / (a.size // sums.size))
    axes = reduced_axes(a, axis)
    if not axes:
        return None
    sums = _large_total(a, axes)
    sums /= count(a, axes)
    return _finished(sums, axes, keepdims)


def _without_nan(values: Array) -> Array:
    missing = numpy.isnan(values)
    return numpy.where(missing, 0, values) if missing.any() else values


def _nan_sums_and_counts(a: Array, axes: Axes) -> list[Array]:
    return totals(axes, lambda x: [(_without_nan(x),), ((x == x).astype(FLOAT32),)], a)


def _large_axes(a: Any, axis: Any, dtype: Any = None, out: Any = None) -> Axes:
    """Return the axes if this is a long reduction of a large single array, or else none."""
    if not _takes(a, dtype, out) or a.size <= SMALL:
        return ()
    axes = reduced_axes(a, axis)
    return axes if count(a, axes) > SHORT else ()


def _nansum(
    _: Call, a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    axes = _large_axes(a, axis, dtype, out)
    if not axes:
        return None
    return _finished(totals(axes, lambda x: [(_without_nan(x),)], a)[0], axes, keepdims)


def _nanmean(
    _: Call, a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False
) -> Any:
    axes = _large_axes(a, axis, dtype, out)
    if not axes:
        return None
    sums, counts = _nan_sums_and_counts(a, axes)
    return _finished(sums / counts, axes, keepdims) if counts.all() else None


def _variance(a: Array, axes: Axes, ddof: Any, skips_nan: bool) -> Array | None:
    counts: Any
    sums, counts = _nan_sums_and_counts(a, axes) if skips_nan else (total(axes, a), count(a, axes))
    if numpy.any(counts <= max(ddof, 0)) or not numpy.isfinite(sums).all():
        return None

    def deviations(x: Array, centre: Array) -> list[Factors]:
        distances = _without_nan(x - centre) if skips_nan else x - centre
        return [(distances,), squares(distances)]

    # The centre is only a float32, so the distance from it to the mean is taken out again.
    offset, scatter = totals(axes, deviations, a, rounded(sums / counts))
    variance: Array = numpy.maximum(scatter - abs(offset) ** 2 / counts, 0) / (counts - ddof)
    return variance


def _small_variance(a: Array, axis: Any, keepdims: Any) -> Any:
    deviations = a.astype(FLOAT64)
    totals = add_up(deviations, axis, None, None, True)
    size = float(a.size // totals.size)
    deviations -= totals / size
    deviations *= deviations
    return add_up(deviations, axis, None, None, keepdims) / size


def spread(*, root: bool, skips_nan: bool = False) -> Rule:
    """For `var`, `std` and their NaN-skipping forms."""

    def attempt(
        function: Call,
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = False,
    ) -> Any:
        if type(a) is ndarray and a.size <= SMALL and dtype is None and out is None:
            if (
                a.dtype is FLOAT32
                and a.size
                and a.ndim
                and type(ddof) is int
                and not ddof
                and not skips_nan
            ):
                small = _small_variance(a, axis, keepdims)
                return rounded(numpy.sqrt(small) if root else small)
            return settle(function(widened(a), axis, None, None, ddof, keepdims), (), {})
        axes = _large_axes(a, axis, dtype, out)
        variance = _variance(a, axes, ddof, skips_nan) if axes else None
        if variance is None:
            return None
        return _finished(numpy.sqrt(variance) if root else variance, axes, keepdims)

    return shortcut(attempt, spread_in_double)


def spread_in_double(function: Call) -> Call:
    # A double `dtype` would not do: the variance of complex data would come out complex.
    (dtype,) = parameters(function, "dtype")
    proceed = in_double(0)(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        asked = dtype.get(args, kwargs)
        if asked is not None and (double := DOUBLE_OF.get(type(as_dtype(asked)))):
            args = dtype.put(args, kwargs, double)
        return proceed(*args, **kwargs)

    return call


def _average(
    function: Call, a: Any, axis: Any = None, weights: Any = None, *, keepdims: Any = False
) -> Any:
    if weights is None:
        return _mean(function, a, axis, keepdims=keepdims)
    axes = _large_axes(a, axis)
    if not axes or type(weights) is not ndarray or weights.dtype.char not in "fd":
        return None
    if weights.shape == a.shape:
        scale = total(axes, weights)
    elif axis is not None and len(axes) == 1 and weights.shape == (a.shape[axes[0]],):
        scale = add_up(weights, None, FLOAT64)
        weights = weights.reshape([-1 if k in axes else 1 for k in range(a.ndim)])
    else:
        return None
    if not scale.all():
        return None
    return _finished(total(axes, a, weights) / scale, axes, keepdims)


def _trapezoid(_: Call, y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Any:
    axes = _large_axes(y, axis)
    if len(axes) != 1 or axis is None:
        return None
    y = numpy.moveaxis(y, axes[0], -1)
    last = (y.ndim - 1,)
    if x is None and isinstance(dx, (float, int, numpy.floating)):
        twice = (total(last, y[..., 1:]) + total(last, y[..., :-1])) * dx
    elif type(x) is ndarray and x.shape == y.shape[-1:] and x.dtype.char in "fd":
        ends = (y[..., 1:], y[..., :-1], x[1:], x[:-1])
        (twice,) = totals(last, lambda y1, y0, x1, x0: [(y1 + y0, x1 - x0)], *ends)
    else:
        return None
    return _finished(twice / 2, last, False)


def _norm(_: Call, x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Any:
    if not _takes(x, None, None):
        return None
    if x.size <= SMALL:
        if ord is not None or axis is not None or keepdims or x.dtype is not FLOAT32:
            return None
        flat = x.astype(FLOAT64).ravel()
        return numpy.float32(math.sqrt(flat.dot(flat)))
    axes = reduced_axes(x, axis)
    is_vector = len(axes) == 1
    if ord == 1 and is_vector:
        return _finished(totals(axes, lambda tile: [(abs(tile),)], x)[0], axes, keepdims)
    if not (
        (ord is None and (axis is None or len(axes) in (1, 2)))
        or (ord == 2 and is_vector)
        or (ord == "fro" and len(axes) == 2)
    ):
        return None
    return _finished(numpy.sqrt(_sum_of_squares(x, axes)), axes, keepdims)


def _sum_of_squares(x: Array, axes: Axes) -> Array:
    if x.dtype.kind == "c":
        return totals(axes, lambda tile: [squares(tile)], x)[0]
    return total(axes, x, x)


def _vector_norm(
    function: Call, x: Any, /, *, axis: Any = None, keepdims: Any = False, ord: Any = 2
) -> Any:
    axes = _large_axes(x, axis) if ord == 2 else ()
    return _finished(numpy.sqrt(_sum_of_squares(x, axes)), axes, keepdims) if axes else None


def quantile(function: Call) -> Call:
    """NumPy would work out the rank in the data's dtype, and miss it in a long float32 array."""
    data, fraction = parameters(function, 0, "q")
    proceed = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        q, array = fraction.get(args, kwargs), data.get(args, kwargs)
        if (
            type(q) in (int, float)
            and isinstance(array, (ndarray, list))
            and is_single(first_item(array))
        ):
            args = fraction.put(args, kwargs, numpy.asarray(q, FLOAT64))
        return proceed(*args, **kwargs)

    return call


sums = few.in_python(sum, shortcut(_sum, accumulates))
add_reduce = shortcut(_add_reduce, accumulates)
means = few.in_python(few.mean, shortcut(_mean, accumulates))
nansum = shortcut(_nansum, accumulates)
nanmean = shortcut(_nanmean, accumulates)
average = shortcut(_average, in_double("a", "weights"))
trapezoid = shortcut(_trapezoid, in_double("y", "x"))
norm = few.in_python(few.length, shortcut(_norm, in_double(0)))
vector_norm = shortcut(_vector_norm, in_double(0))
