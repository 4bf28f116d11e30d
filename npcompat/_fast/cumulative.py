"""Running sums and products in double, a tile at a time, many of them side by side.

NumPy works out one running sum after another, and each addition waits for the one before. Here
each step advances a whole row of independent sums. Where an array has too few, each is cut into
short runs, which are joined afterwards.
"""

import itertools
import math
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast import threads
from npcompat._fast.float_errors import FloatErrors
from npcompat._fast.layout import layout_of, valid_axes
from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import LANES, LARGE, RUN, SMALL
from npcompat._fast.tiles import Index, tiles
from npcompat._narrow import DOUBLE_OF, FLOAT32, FLOAT64, SINGLE_OF
from npcompat._rules.general import as_dtype
from npcompat._types import PLAIN_ARRAYS, Array, Call, DType


class _Scan:
    """One call's running sums or products along the first axis of each piece."""

    def __init__(self, ufunc: Any, double: DType, skips_nan: bool, may_regroup: bool) -> None:
        self._ufunc, self._double = ufunc, double
        self._skips_nan, self._may_regroup = skips_nan, may_regroup

    def along(self, source: Array, target: Array) -> None:
        step = max(LARGE * len(source) // source.size // RUN, 1) * RUN
        carry = None
        for start in range(0, len(source), step):
            carry = self._tile(source[start : start + step], target[start : start + step], carry)

    def _tile(self, source: Array, target: Array, carry: Array | None) -> Array:
        """Fill a tile, going on from the last one's final values, and return its own."""
        lanes = source.size // len(source)
        if lanes >= LANES or len(source) < 2 * RUN or not self._may_regroup:
            work = self._advanced(source, carry)
            target[...] = work
            return work[-1:]
        whole = len(source) - len(source) % RUN
        runs, places = (_as_runs(x[:whole]) for x in (source, target))
        work = self._advanced(runs, None)
        # Each run goes on from where the one before ended.
        ends = work[-1]
        first = numpy.full_like(ends[:1], self._ufunc.identity) if carry is None else carry
        starts = self._ufunc.accumulate(numpy.concatenate([first, ends[:-1]]))
        self._ufunc(work, starts, out=work)
        places[...] = work
        carry = work[-1, -1:]
        return carry if whole == len(source) else self._tile(source[whole:], target[whole:], carry)

    def _advanced(self, source: Array, carry: Array | None) -> Array:
        """Return the running values in double, laid out so that NumPy's inner loops are long."""
        axes = list(range(1, source.ndim))
        axes.sort(key=lambda axis: (source.shape[axis] >= RUN, -abs(source.strides[axis])))
        order = [0, *axes]
        work = (
            source.transpose(order)
            .astype(self._double, "C")
            .transpose([*map(order.index, range(len(order)))])
        )
        if self._skips_nan:
            work[numpy.isnan(work)] = self._ufunc.identity
        if carry is not None:
            self._ufunc(carry, work[:1], out=work[:1])
        if work.size < len(work) * LANES // 4:
            return self._ufunc.accumulate(work, out=work)  # type: ignore[no-any-return]
        for before, row in itertools.pairwise(work):
            self._ufunc(before, row, row)
        return work


def _as_runs(array: Array) -> Array:
    return array.reshape(-1, RUN, *array.shape[1:]).swapaxes(0, 1)


def _scan(ufunc: Any, a: Any, axis: Any, dtype: Any, skips_nan: bool) -> Any:
    if type(a) not in PLAIN_ARRAYS or not a.ndim or type(axis) is tuple:
        return DECLINED
    if a.size <= SMALL:
        if type(a) is not ndarray or a.dtype is not FLOAT32 or dtype is not None or skips_nan:
            return DECLINED
        wide = a.astype(FLOAT64)
        return (
            ufunc.accumulate(wide.ravel()) if axis is None else ufunc.accumulate(wide, axis)
        ).astype(FLOAT32)
    asked = a.dtype if dtype is None else as_dtype(dtype)
    double = DOUBLE_OF.get(type(asked), asked)
    if double is None or type(double) not in SINGLE_OF or not numpy.can_cast(a.dtype, double):
        return DECLINED
    a = numpy.asarray(a).ravel() if axis is None else numpy.asarray(a)
    axes = valid_axes(a, axis)
    if axes is None or a.shape[axes[0]] == 1:
        return DECLINED
    out = numpy.empty_like(a, SINGLE_OF[type(double)])
    layout = layout_of(axes, a, out, may_reverse=False)
    source, target = (numpy.moveaxis(layout.view(x), layout.axes[0], 0) for x in (a, out))
    # Where double was given or asked for, the result is NumPy's own, term by term.
    scan = _Scan(ufunc, double.newbyteorder("="), skips_nan, type(asked) in DOUBLE_OF)

    def work(lanes: Index) -> None:
        index = (slice(None), *lanes)
        scan.along(source[index], target[index])

    # Lanes that lie side by side in memory are taken together, and others a tile's worth at once.
    beside = math.prod(layout.shape[layout.axes[0] + 1 :])
    width = max(min(beside, LARGE // RUN), LARGE // len(source), 1)
    with FloatErrors() as errors:
        threads.run(work, tiles(source.shape[1:], size=width), a.size)
    # In another order, a product that leaves double's range may not have.
    if ufunc is numpy.multiply and errors.met("over", "invalid"):
        return DECLINED
    errors.report()
    return out


@FastPath
def cumulative(function: Call, a: Any, axis: Any = None, dtype: Any = None) -> Any:
    """For `cumsum`, `cumprod` and their NaN-skipping forms."""
    name = function.__name__
    ufunc = numpy.add if name.endswith("sum") else numpy.multiply
    return _scan(ufunc, a, axis, dtype, name.startswith("nan"))


@FastPath
def standard_cumulative(function: Call, x: Any, /, *, axis: Any = None, dtype: Any = None) -> Any:
    """For `cumulative_sum` and `cumulative_prod`, which flatten nothing."""
    if axis is None and getattr(x, "ndim", 0) != 1:
        return DECLINED
    return cumulative.attempt(function, x, axis, dtype)


@FastPath
def ufunc_accumulate(method: Any, array: Any, /, axis: Any = 0, dtype: Any = None) -> Any:
    return DECLINED if axis is None else _scan(method.__self__, array, axis, dtype, False)
