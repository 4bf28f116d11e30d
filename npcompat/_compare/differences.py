"""How far apart two summaries of the same value are."""

import math
from dataclasses import dataclass
from typing import Any

import numpy

from npcompat._compare.record import Part

SINGLE_MAX = float(numpy.finfo(numpy.float32).max)
SINGLE_TINY = float(numpy.finfo(numpy.float32).tiny)


@dataclass(frozen=True)
class Difference:
    #: The largest absolute error; infinite where one side alone is infinite or NaN.
    error: float
    #: The largest finite magnitude on each side.
    double_scale: float
    single_scale: float
    #: The two values where the error is largest.
    double: complex = 0
    single: complex = 0

    def exceeds(self, rtol: float) -> bool:
        return self.error > rtol * self.double_scale


def _numbers(elements: Any, extremes: tuple[float, ...] | None) -> Any:
    values = numpy.asarray(elements).ravel()
    wide = numpy.complex128 if values.dtype.kind == "c" else numpy.float64
    return numpy.concatenate([values.astype(wide), extremes or ()])


def _scale(values: Any) -> float:
    return float(numpy.abs(values[numpy.isfinite(values)]).max(initial=0))


def sizes_differ(double: Part, single: Part, rtol: float) -> bool:
    """Return whether a selection, say, has kept noticeably more elements in one run."""
    sizes = math.prod(double.shape), math.prod(single.shape)
    return abs(sizes[0] - sizes[1]) > rtol * max(sizes)


def difference(double: Part, single: Part, stored_in_single: bool = False) -> Difference:
    both = double.extremes and single.extremes
    aligned = double.shape == single.shape and numpy.size(double.elements) == numpy.size(
        single.elements
    )
    with numpy.errstate(all="ignore"):
        a, b = (
            _numbers(part.elements if aligned else (), part.extremes if both else None)
            for part in (double, single)
        )
        if stored_in_single:
            b = b.astype(numpy.complex64 if b.dtype.kind == "c" else numpy.float32).astype(b.dtype)
        scales = max(_scale(a), _scale(_numbers(double.elements, double.extremes))), _scale(b)
        errors = numpy.abs(a - b)
        alike = (a == b) | (numpy.isnan(a) & numpy.isnan(b))
        errors = numpy.where(alike, 0, numpy.where(numpy.isnan(errors), math.inf, errors))
    if both and aligned and single.nans > double.nans and errors.max() < math.inf:
        return Difference(math.inf, *scales, scales[0], math.nan)
    if not errors.size:
        return Difference(0, *scales)
    worst = errors.argmax()
    return Difference(float(errors[worst]), *scales, a[worst].item(), b[worst].item())
