"""Sums, means, variances, norms, products and extremes of single arrays."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.float_errors import FloatErrors
from npcompat._fast.folding import as_they_are, fold
from npcompat._fast.layout import Layout, layout_of, valid_axes
from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.summation import is_finite, squares, sums, total
from npcompat._fast.thresholds import LARGE, PARALLEL, SHORT_PRODUCT, SMALL
from npcompat._narrow import COMPLEX64, FLOAT32, FLOAT64, SINGLE_OF, settle
from npcompat._types import PLAIN_ARRAYS, Array, Axes, Call

_add_up: Call = numpy.add.reduce
_EXTREMES: dict[str, Any] = {
    **dict.fromkeys(["max", "amax"], numpy.maximum),
    **dict.fromkeys(["min", "amin"], numpy.minimum),
    "nanmax": numpy.fmax,
    "nanmin": numpy.fmin,
}


def _is_small(a: Any, keepdims: Any, size: int = SMALL) -> bool:
    is_plain = type(a) is ndarray and a.dtype is FLOAT32 and type(keepdims) is bool
    return is_plain and 0 < a.size <= size and a.ndim > 0


def _small_sum(a: Any, axis: Any, keepdims: Any) -> Any:
    """Return a sum that one call of NumPy's makes fastest, or else None."""
    if not _is_small(a, keepdims, LARGE):
        return None
    if axis is None and a.size > SMALL // 2 and a.flags.forc:
        with numpy.errstate(all="ignore"):
            result = _add_up(a, None, None, None, keepdims)  # in pairs, without drift
        return result if is_finite(result) else None
    return _add_up(a, axis, FLOAT64, None, keepdims) if a.size <= SMALL else None


def _large_axes(a: Any, axis: Any, keepdims: Any = False) -> Axes:
    """Return the axes if this reduces a large single array to a smaller one, or else none."""
    if type(a) not in PLAIN_ARRAYS or a.size <= SMALL or type(keepdims) is not bool:
        return ()
    axes = valid_axes(a, axis) if a.dtype is FLOAT32 or a.dtype is COMPLEX64 else None
    return axes if axes and any(a.shape[each] > 1 for each in axes) else ()


def _view(a: Array, axes: Axes) -> tuple[Layout, Array]:
    layout = layout_of(axes, a)
    return layout, layout.view(numpy.asarray(a))


def _finished(result: Array | None, axes: Axes, keepdims: bool) -> Any:
    if result is None:
        return DECLINED
    single = result.astype(SINGLE_OF.get(type(result.dtype), result.dtype), copy=False)
    return single if keepdims else single.squeeze(axes)[()]


def _reduce(ufunc: Any, a: Any, axis: Any, keepdims: Any) -> Any:
    axes = _large_axes(a, axis, keepdims)
    if not axes or (ufunc is not numpy.add and a.dtype is not FLOAT32):
        return DECLINED
    if ufunc is numpy.add:
        return _finished(total(axes, numpy.asarray(a)), axes, keepdims)
    layout, view = _view(a, axes)
    with FloatErrors() as errors:
        (result,) = fold(ufunc, layout, as_they_are, view)
    # A product may have left the range only by its order, or only in float32.
    kinds = ("over", "invalid") if layout.terms > SHORT_PRODUCT else ("over", "under", "invalid")
    if ufunc is numpy.multiply and errors.met(*kinds):
        return DECLINED
    return _finished(layout.restore(result), axes, keepdims)


@FastPath
def sum_(_: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    if (small := _small_sum(a, axis, keepdims)) is not None:
        return settle(small, (), {})
    return _reduce(numpy.add, a, axis, keepdims)


@FastPath
def prod(_: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _reduce(numpy.multiply, a, axis, keepdims)


@FastPath
def ufunc_reduce(method: Any, array: Any, /, axis: Any = 0, *, keepdims: Any = False) -> Any:
    return _reduce(method.__self__, array, axis, keepdims)


@FastPath
def extreme(function: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    ufunc = _EXTREMES[function.__name__]
    skips_nan = ufunc in (numpy.fmax, numpy.fmin)
    is_small = not skips_nan and _is_small(a, keepdims, PARALLEL)
    if is_small and (a.size <= SMALL or (axis is None and a.flags.forc)):
        return ufunc.reduce(a, axis, None, None, keepdims)
    result = _reduce(ufunc, a, axis, keepdims)
    # NumPy warns of a slice that is all NaN.
    return (
        DECLINED if skips_nan and result is not DECLINED and numpy.isnan(result).any() else result
    )


@FastPath
def ptp(_: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    largest = _reduce(numpy.maximum, a, axis, keepdims)
    if largest is DECLINED:
        return DECLINED
    return numpy.subtract(largest, _reduce(numpy.minimum, a, axis, keepdims))


def _mean(a: Any, axis: Any, keepdims: Any) -> Any:
    if (small := _small_sum(a, axis, keepdims)) is not None:
        return settle(small / (a.size // small.size), (), {})
    axes = _large_axes(a, axis, keepdims)
    result = total(axes, numpy.asarray(a)) if axes else None
    if result is not None:
        result /= a.size // result.size
    return _finished(result, axes, keepdims)


@FastPath
def mean(_: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return _mean(a, axis, keepdims)


def _without_nan(values: Array) -> Array:
    missing = numpy.isnan(values)
    return numpy.where(missing, 0, values) if missing.any() else values


def _present_terms(tile: Array) -> list[Array]:
    return [_without_nan(tile), (tile == tile).astype(FLOAT32)]


@FastPath
def nansum(_: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    if not (axes := _large_axes(a, axis, keepdims)):
        return DECLINED
    layout, view = _view(a, axes)
    found = sums(layout, lambda tile: [_without_nan(tile)], view)
    return _finished(layout.restore(found[0]), axes, keepdims) if found else DECLINED


@FastPath
def nanmean(_: Call, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    if not (axes := _large_axes(a, axis, keepdims)):
        return DECLINED
    layout, view = _view(a, axes)
    found = sums(layout, _present_terms, view)
    if not found or not found[1].all():
        return DECLINED
    return _finished(layout.restore(found[0] / found[1]), axes, keepdims)


def _small_variance(a: Array, axis: Any, ddof: int, keepdims: Any) -> Any:
    deviations = a.astype(FLOAT64)
    totals = _add_up(deviations, axis, None, None, True)
    count = float(a.size // totals.size)
    if count <= ddof:
        return None
    deviations -= totals / count
    deviations *= deviations
    return _add_up(deviations, axis, None, None, keepdims) / (count - ddof)


def _large_variance(a: Array, axes: Axes, ddof: int, skips_nan: bool) -> Array | None:
    layout, view = _view(a, axes)
    found = sums(layout, _present_terms if skips_nan else as_they_are, view)
    counts: Any = found[1] if found and skips_nan else layout.terms
    if not found or not is_finite(found[0]) or numpy.any(counts <= ddof):
        return None

    def deviations(tile: Array, centre: Array) -> list[Array]:
        distances = _without_nan(tile - centre) if skips_nan else tile - centre
        return [distances, squares(layout, distances)]

    # The centre is only a float32, so the distance from it to the mean is taken out again.
    found[0] /= counts
    found = sums(layout, deviations, view, found[0].astype(a.dtype, copy=False))
    if not found:
        return None
    offset, scatter = abs(found[0]), found[1]
    with numpy.errstate(under="ignore"):
        offset *= offset / counts
    scatter -= numpy.minimum(offset, scatter, out=offset)
    scatter /= counts - ddof
    return layout.restore(scatter)


@FastPath
def variance(
    function: Call, a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False
) -> Any:
    """For `var`, `std` and their NaN-skipping forms."""
    is_root, skips_nan = function.__name__.endswith("std"), function.__name__.startswith("nan")
    if type(ddof) is not int or ddof < 0:
        return DECLINED
    if _is_small(a, keepdims, LARGE if axis is None else SMALL) and not skips_nan:
        small = _small_variance(a, axis, ddof, keepdims)
        return (
            DECLINED if small is None else settle(numpy.sqrt(small) if is_root else small, (), {})
        )
    axes = _large_axes(a, axis, keepdims)
    result = _large_variance(a, axes, ddof, skips_nan) if axes else None
    return _finished(
        numpy.sqrt(result) if is_root and result is not None else result, axes, keepdims
    )


@FastPath
def average(
    _: Call, a: Any, axis: Any = None, weights: Any = None, *, keepdims: Any = False
) -> Any:
    if weights is None:
        return _mean(a, axis, keepdims)
    axes = _large_axes(a, axis, keepdims)
    if not axes or type(weights) is not ndarray or weights.dtype is not FLOAT32:
        return DECLINED
    if weights.shape == a.shape:
        scale = total(axes, weights)
    elif axis is not None and len(axes) == 1 and weights.shape == (a.shape[axes[0]],):
        scale = _add_up(weights, None, FLOAT64)
        weights = weights.reshape([-1 if each in axes else 1 for each in range(a.ndim)])
    else:
        return DECLINED
    weighted = total(axes, numpy.asarray(a), numpy.broadcast_to(weights, a.shape))
    if scale is None or weighted is None or not scale.all():
        return DECLINED
    return _finished(weighted / scale, axes, keepdims)


@FastPath
def trapezoid(_: Call, y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Any:
    axes = _large_axes(y, axis) if type(axis) is int else ()
    if not axes or y.shape[axis] <= 2:
        return DECLINED
    y, last = numpy.moveaxis(numpy.asarray(y), axis, -1), (y.ndim - 1,)
    ends = [y[..., 1:], y[..., :-1]]
    if type(x) is ndarray and x.shape == y.shape[-1:] and x.dtype is FLOAT32:
        ends += [numpy.broadcast_to(part, ends[0].shape) for part in (x[1:], x[:-1])]
        dx = 1.0
    elif x is not None or not isinstance(dx, (float, int, numpy.float32)):
        return DECLINED
    layout = layout_of(last, *ends)

    def terms(y1: Array, y0: Array, *places: Array) -> list[Array]:
        return [(y1 + y0) * (places[0] - places[1]) if places else y1 + y0]

    found = sums(layout, terms, *map(layout.view, ends))
    if not found:
        return DECLINED
    return _finished(layout.restore(found[0] * (numpy.float64(dx) / 2)), last, False)


def _vector_norm(x: Any, axes: Axes, order: Any, keepdims: bool) -> Any:
    if not axes or type(order) not in (int, float) or order not in (1, 2):
        return DECLINED
    if order == 2 and x.dtype is FLOAT32:
        result = total(axes, numpy.asarray(x), numpy.asarray(x))
    else:
        layout, view = _view(x, axes)
        found = sums(layout, lambda x: [abs(x) if order == 1 else squares(layout, x)], view)
        result = layout.restore(found[0]) if found else None
    return _finished(result if result is None or order == 1 else numpy.sqrt(result), axes, keepdims)


@FastPath
def norm(_: Call, x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Any:
    if ord is None and axis is None and keepdims is False and _is_small(x, keepdims, 2 * SMALL):
        flat = x.astype(FLOAT64).ravel()
        return settle(numpy.sqrt(flat.dot(flat)), (), {})
    axes = _large_axes(x, axis, keepdims)
    is_frobenius = len(axes) == 2 and isinstance(ord, str) and ord == "fro"
    if is_frobenius or (ord is None and (axis is None or len(axes) <= 2)):
        return _vector_norm(x, axes, 2, keepdims)
    return _vector_norm(x, axes, ord, keepdims) if len(axes) == 1 else DECLINED


@FastPath
def vector_norm(
    _: Call, x: Any, /, *, axis: Any = None, keepdims: Any = False, ord: Any = 2
) -> Any:
    return _vector_norm(x, _large_axes(x, axis, keepdims), ord, keepdims)
