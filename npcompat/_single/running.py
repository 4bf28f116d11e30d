"""Running sums and products: each tile is accumulated in double, from where the last one ended."""

import math
import operator
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import SMALL
from npcompat._fast.tiles import memory_order, tiles
from npcompat._narrow import DOUBLE_OF, FLOAT32, FLOAT64, SINGLE_OF
from npcompat._rules.general import shortcut
from npcompat._single.reductions import accumulates
from npcompat._single.sums import reduced_axes
from npcompat._types import Array, Call, Rule

_RUN = 16
_TRIANGLE = numpy.triu(numpy.ones((_RUN, _RUN)))


def running(ufunc: numpy.ufunc, *, flattens: bool = True, skips_nan: bool = False) -> Rule:
    """For `cumsum` and its like. `flattens` is false where no axis means the first."""

    def attempt(_: Call, a: Any, axis: Any = None if flattens else 0, dtype: Any = None) -> Any:
        if type(a) is not ndarray or not a.ndim:
            return None
        if axis is None and (flattens or a.ndim == 1):
            a, axis = a.ravel(), 0
        if a.size <= SMALL:
            if a.dtype is not FLOAT32 or dtype is not None or skips_nan:
                return None
            return ufunc.accumulate(a.astype(FLOAT64), axis).astype(FLOAT32)
        asked = a.dtype if dtype is None else numpy.dtype(dtype)
        double = DOUBLE_OF.get(type(asked), asked)
        if type(double) not in SINGLE_OF or not numpy.can_cast(a.dtype, double):
            return None
        (along,) = reduced_axes(a, operator.index(axis))
        # Where double was given or asked for, the result is NumPy's own sum, term by term.
        regroups = ufunc is numpy.add and asked == FLOAT32 and a.ndim == 1
        out = numpy.empty_like(a, SINGLE_OF[type(double)])
        source, target = a.swapaxes(along, -1), out.swapaxes(along, -1)
        carry = None
        for index in tiles(source.shape, memory_order(source), deep=a.ndim - 1):
            work = source[index].astype(double)
            if skips_nan:
                work[numpy.isnan(work)] = ufunc.identity
            if index[-1].start:
                ufunc(carry, work[..., 0], out=work[..., 0])
            work = _sums_by_runs(work) if regroups else ufunc.accumulate(work, -1, out=work)
            target[index], carry = work, work[..., -1]
        return out

    return shortcut(attempt, accumulates)


def _sums_by_runs(terms: Array) -> Array:
    """Return running sums from a matrix product, which need not wait for each sum in turn."""
    if len(terms) % _RUN:
        return numpy.add.accumulate(terms)
    runs = terms.reshape(-1, _RUN)
    with numpy.errstate(all="ignore"):
        ends = numpy.add.accumulate(runs @ _TRIANGLE[0])
    if not math.isfinite(ends[-1]):  # infinity times the triangle's zeros would be NaN
        return numpy.add.accumulate(terms)
    runs[1:, 0] += ends[:-1]
    return (runs @ _TRIANGLE).ravel()  # type: ignore[no-any-return,unused-ignore]
