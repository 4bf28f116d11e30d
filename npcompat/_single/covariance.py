"""`cov` and `corrcoef` of large float32 tables, which NumPy would copy to double."""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import SMALL
from npcompat._narrow import FLOAT32, rounded
from npcompat._rules.general import shortcut
from npcompat._single.products import is_mostly_sum, long_product
from npcompat._single.sums import total
from npcompat._types import Array, Call

# Between these, no square that counts has overflowed or lost digits to underflow.
_LEAST_VARIANCE, _MOST_SCATTER = 1e-25, 1e37
# With fewer variables the small eigenvalues are often what matters, and double costs little.
_FEWEST_VARIABLES = 32


def _scatter(table: Any, rowvar: Any) -> tuple[Array, int] | None:
    """Return the sums of the products of deviations, and the number of observations."""
    if type(table) is not ndarray or table.dtype is not FLOAT32 or table.ndim != 2:
        return None
    rows = table if rowvar else table.T
    variables, count = rows.shape
    if rows.size <= SMALL or variables < _FEWEST_VARIABLES or count < 2:
        return None
    with numpy.errstate(all="ignore"):
        deviations = rows - rounded(total((1,), rows) / count)
        # That centre is only a float32, so the distance from it to the mean is taken out too.
        deviations -= rounded(total((1,), deviations) / count)
        if is_mostly_sum(count, deviations, deviations):
            scatter = rounded(long_product(deviations, deviations.T))
            scatter = numpy.maximum(scatter, scatter.T)  # exactly symmetric
        else:
            scatter = deviations @ deviations.T
    return (scatter, count) if scatter.diagonal().max() < _MOST_SCATTER else None


def _cov(
    _: Call, m: Any, y: None = None, rowvar: Any = True, bias: Any = False, ddof: Any = None
) -> Any:
    if y is not None or ddof not in (None, 0, 1) or (found := _scatter(m, rowvar)) is None:
        return None
    scatter, count = found
    scatter /= count - int(not bias if ddof is None else ddof)
    return scatter


def _corrcoef(_: Call, x: Any, y: None = None, rowvar: Any = True) -> Any:
    if y is not None or (found := _scatter(x, rowvar)) is None:
        return None
    scatter, count = found
    if scatter.diagonal().min() < _LEAST_VARIANCE * count:
        return None
    lengths = numpy.sqrt(scatter.diagonal())
    scatter /= numpy.outer(lengths, lengths)
    numpy.fill_diagonal(scatter, 1)
    return numpy.clip(scatter, -1, 1, out=scatter)


cov, corrcoef = shortcut(_cov), shortcut(_corrcoef)
