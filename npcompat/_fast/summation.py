"""Sums of large single arrays, with the checks that they have stayed inside float32's range."""

import cmath
from collections.abc import Sequence

import numpy

from npcompat._fast.float_errors import FloatErrors
from npcompat._fast.folding import Terms, as_they_are, fold, product_terms
from npcompat._fast.layout import Layout, layout_of
from npcompat._narrow import FLOAT32, LARGEST, SMALLEST
from npcompat._types import Array, Axes


def is_finite(values: Array) -> bool:
    return cmath.isfinite(values.item()) if values.size == 1 else bool(numpy.isfinite(values).all())


def sums(layout: Layout, terms: Terms, *views: Array) -> list[Array]:
    """Return the sum of each array of terms, or none if one may have left float32's range."""
    with FloatErrors() as errors:
        results = fold(numpy.add, layout, terms, *views)
        # A term that underflowed is lost, which matters unless the sum is far larger.
        may_lose = terms is not as_they_are and errors.met("under")
        if may_lose and any((abs(x) < SMALLEST * layout.terms).any() for x in results):
            return []
        if all(map(is_finite, results)) or _is_nan_only_by_input(layout, terms, views):
            return results
    return []


def _is_nan_only_by_input(layout: Layout, terms: Terms, views: Sequence[Array]) -> bool:
    """Return whether the terms are too small to overflow, so that any NaN is the data's own."""
    if terms is not as_they_are or views[0].dtype is not FLOAT32:
        return False
    (sizes,) = fold(numpy.fmax, layout, lambda tile: [abs(tile)], *views)
    return not (sizes > LARGEST / layout.terms).any()


def total(axes: Axes, *factors: Array) -> Array | None:
    """Return the sum of an array, or of the product of two of one shape, with its axes kept."""
    layout = layout_of(axes, *factors)
    views = [layout.view(x) for x in factors]
    found = sums(layout, product_terms(layout, *views) if views[1:] else as_they_are, *views)
    return layout.restore(found[0]) if found else None


def squares(layout: Layout, tile: Array) -> Array:
    """Return terms that add up to the squared magnitudes in a tile."""
    if tile.dtype.kind == "c":
        terms: Array = numpy.square(tile.real) + numpy.square(tile.imag)
        return terms
    (terms,) = product_terms(layout, tile, tile)(tile, tile)
    return terms
