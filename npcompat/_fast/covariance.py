"""`cov` and `corrcoef` of large float32 tables, which NumPy would copy to double."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.products import long_product
from npcompat._fast.summation import total
from npcompat._fast.thresholds import FEWEST_VARIABLES, SMALL
from npcompat._narrow import FLOAT32
from npcompat._types import Array, Call

# Above this variance, no product that counts has lost digits to underflow.
_LEAST_VARIANCE = 1e-30


def _scatter(table: Any, rowvar: Any) -> tuple[Array, int] | None:
    """Return the sums of the products of deviations in double, and the number of observations."""
    if type(table) is not ndarray or table.dtype is not FLOAT32 or table.ndim != 2:
        return None
    rows = table if rowvar else table.T
    variables, count = rows.shape
    # With few observations for each variable, the small eigenvalues are near the rounding noise.
    if rows.size <= SMALL or not FEWEST_VARIABLES <= variables <= count // 2:
        return None
    if (sums := total((1,), rows)) is None:
        return None
    with numpy.errstate(all="ignore"):
        deviations = rows - (sums / count).astype(FLOAT32)
    offsets, scatter = total((1,), deviations), long_product(deviations, deviations.T)
    if offsets is None or scatter is DECLINED:
        return None
    if deviations[scatter.diagonal() < _LEAST_VARIANCE * count].any():
        return None
    # The centre is only a float32, so the distance from it to the mean is taken out again.
    offsets = offsets.astype(scatter.dtype)
    return (scatter + scatter.T) / 2 - offsets * offsets.T / count, count


@FastPath
def cov(_: Call, m: Any, *, rowvar: Any = True, bias: Any = False, ddof: Any = None) -> Any:
    if not (ddof is None or (type(ddof) is int and ddof in (0, 1))):
        return DECLINED
    if (found := _scatter(m, rowvar)) is None:
        return DECLINED
    scatter, count = found
    return (scatter / (count - int(not bias if ddof is None else ddof))).astype(FLOAT32)


@FastPath
def corrcoef(_: Call, x: Any, *, rowvar: Any = True) -> Any:
    found = _scatter(x, rowvar)
    if found is None or not (found[0].diagonal() > 0).all():  # NumPy warns of a constant
        return DECLINED
    lengths = numpy.sqrt(found[0].diagonal())
    return numpy.clip(found[0] / numpy.outer(lengths, lengths), -1, 1).astype(FLOAT32)
