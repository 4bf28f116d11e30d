"""Histograms of float32 data: bins that float32 can tell apart, and weights that do not drift."""

import operator
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import FLOAT32, LARGEST, widened
from npcompat._rules.general import in_double, stacked
from npcompat._rules.literals import as_single, holds_single
from npcompat._rules.parameters import parameters
from npcompat._types import Call


def _fitted_range(values: Any, bins: Any) -> tuple[float, float] | None:
    """Return a range wider than the automatic one, if that has no room for so many edges."""
    if not isinstance(bins, (int, numpy.integer)) or not values.size:
        return None
    low, high = float(values.min()), float(values.max())
    if low == high:
        low, high = low - 0.5, high + 0.5
    needed = 2 * bins * float(numpy.spacing(numpy.float32(min(max(-low, high), LARGEST / 2))))
    if not high - low < needed:
        return None
    middle = (low + high) / 2
    return max(middle - needed / 2, -LARGEST), min(middle + needed / 2, LARGEST)


def _estimated_bins(values: Any, estimator: str, weights: Any) -> int:
    """Return the number of bins that an estimator picks for the same data in double."""
    wide = widened(stacked(values))
    return len(numpy.histogram_bin_edges(wide, estimator, weights=weights)) - 1  # type: ignore[arg-type,unused-ignore]


def _single_edges(edges: Any) -> Any:
    """Round lists of edges, and leave counts of bins alone."""
    if not isinstance(edges, (list, tuple)):
        return edges
    if any(isinstance(item, list | tuple | ndarray | None) for item in edges):
        return [_single_edges(item) for item in edges]
    return as_single(edges) if any(type(item) is float for item in edges) else edges


def histogram(function: Call) -> Call:
    """For `histogram`, `histogram_bin_edges`, `histogram2d` and `histogramdd`."""
    name = function.__name__
    *samples, bins, limits, weights = parameters(
        function, *range(1 + (name == "histogram2d")), "bins", "range", "weights"
    )
    proceed = in_double("weights")(function)
    all_in_double = in_double(*range(len(samples)), "range", "weights")(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        data = [sample.get(args, kwargs) for sample in samples]
        if not any(map(holds_single, data)):
            return proceed(*args, **kwargs)
        counts, given = bins.get(args, kwargs, 10), limits.get(args, kwargs)
        if isinstance(counts, str) and given is None and len(samples) == 1:
            counts = _estimated_bins(data[0], counts, weights.get(args, kwargs))
        args = bins.put(args, kwargs, _single_edges(counts))
        if given is not None:
            args = limits.put(args, kwargs, _single_edges(given))
        elif (fitted := _automatic_range(name, data, counts)) is not None:
            args = limits.put(args, kwargs, fitted)
        try:
            return proceed(*args, **kwargs)
        except (IndexError, ValueError):  # more bins in a given range than float32 has values
            return all_in_double(*args, **kwargs)

    return call


def _automatic_range(name: str, data: list[Any], bins: Any) -> Any:
    if name == "histogramdd":
        (sample,) = data
        is_table = isinstance(sample, ndarray) and sample.ndim == 2
        data = list(sample.T) if is_table else [sample] if numpy.ndim(sample[0]) == 0 else sample
    data = [stacked(values) for values in data]
    if not all(type(values) is ndarray and values.dtype == FLOAT32 for values in data):
        return None
    if name in ("histogram", "histogram_bin_edges"):
        return _fitted_range(data[0], bins)
    try:
        each = [operator.index(bins)] * len(data)
    except TypeError:
        each = list(bins) if numpy.iterable(bins) else []
    ranges = [_fitted_range(*pair) for pair in zip(data, each, strict=False)]
    return ranges if len(each) == len(data) and any(ranges) else None
