"""Quantiles, whose ranks NumPy would work out in float32, and miss in a long array."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import FLOAT32, FLOAT64, is_single
from npcompat._rules.general import first_item, general, stacked
from npcompat._rules.parameters import parameters
from npcompat._types import NUMPY_VALUES, Array, Call


def _as_written(q: Any, whole: int) -> Array:
    """Return single fractions in double, as the even steps or short decimals that they were.

    Otherwise 0.1 would lie just above a tenth, and `method="higher"` take the next element.
    """
    wide = numpy.asarray(q, FLOAT64)
    short = numpy.round(wide, 7 if whole == 1 else 5)
    wide = numpy.where(short.astype(FLOAT32) == q, short, wide)
    if wide.ndim == 1 and len(wide) > 2 and numpy.isfinite(wide).all():
        even = numpy.linspace(wide[0], wide[-1], len(wide))
        return even if (even.astype(FLOAT32) == q).all() else wide
    return wide


def ranks_in_double(function: Call) -> Call:
    """For `quantile`, `percentile` and their NaN-skipping forms."""
    data, fraction = parameters(function, 0, "q")
    whole = 100 if "percentile" in function.__name__ else 1
    proceed = general(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        q, array = stacked(fraction.get(args, kwargs)), data.get(args, kwargs)
        if isinstance(array, (ndarray, list, tuple)):
            if isinstance(q, NUMPY_VALUES) and q.dtype == FLOAT32:
                args = fraction.put(args, kwargs, _as_written(q, whole))
            elif type(q) in (int, float) and is_single(first_item(array)):
                args = fraction.put(args, kwargs, numpy.asarray(q, FLOAT64))
        return proceed(*args, **kwargs)

    return call
