"""Random draws, rounded a tile at a time. The stream is one, so they take no threads."""

import functools
import math
from typing import Any

import numpy

from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import BAND, TILE
from npcompat._fast.tiles import tiles
from npcompat._narrow import FLOAT32
from npcompat._policy import allow_float64
from npcompat._rules.parameters import Parameter, parameters, positional_names
from npcompat._types import Call

_PYTHON_REALS = frozenset({int, float})
_NOT_SETTINGS = ("self", "size", "dtype", "method", "out")


@functools.cache
def _size_and_settings(function: Call) -> tuple[Parameter, list[Parameter], set[str]]:
    names = [name for name in positional_names(function) if name not in _NOT_SETTINGS]
    size, *settings = parameters(function, "size", *names)
    return size, settings, {"size", *names}


def _shape(size: Any) -> tuple[int, ...] | None:
    """Return the shape that `size` means, or None if NumPy should judge it."""
    lengths = size if isinstance(size, (tuple, list)) else (size,)
    for length in lengths:
        if not (type(length) is int or isinstance(length, numpy.integer)) or length < 0:
            return None
    return tuple(lengths)


@FastPath
def independent_draws(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    """For distributions of independent floats, with settings that broadcast."""
    size, settings, keywords = _size_and_settings(function)
    if len(args) > size.position + 1 or (kwargs and not keywords.issuperset(kwargs)):
        return DECLINED
    count, first = size.get(args, kwargs), size.position - len(settings)
    shape = (count,) if type(count) is int else None if count is None else _shape(count)
    if shape is not None and math.prod(shape) <= TILE:
        return function(*args, **kwargs).astype(FLOAT32)
    if count is None and not kwargs and _PYTHON_REALS.issuperset(map(type, args[first:])):
        return function(*args)  # a Python float
    given = {s: v for s in settings if type(v := s.get(args, kwargs, 0)) not in _PYTHON_REALS}
    if count is None and not given:
        return DECLINED
    if not all(isinstance(value, (numpy.ndarray, numpy.generic)) for value in given.values()):
        return DECLINED
    if count is None:
        shape = max((value.shape for value in given.values()), key=math.prod)
    if shape is None or math.prod(map(int, shape)) <= TILE:
        return DECLINED
    try:
        arrays = {setting: numpy.broadcast_to(value, shape) for setting, value in given.items()}
    except ValueError:
        return DECLINED
    out = numpy.empty(shape, FLOAT32)
    for index in tiles(shape):
        args = size.put(args, kwargs, out[index].shape)
        for setting, array in arrays.items():
            args = setting.put(args, kwargs, array[index])
        out[index] = function(*args, **kwargs)
    return out


@FastPath
def vector_draws(function: Call, /, *args: Any, **kwargs: Any) -> Any:
    """For `dirichlet` and `multivariate_normal`, which draw a row for each element of `size`."""
    size, settings, _ = _size_and_settings(function)
    shape = _shape(size.get(args, kwargs))
    if shape is None or (rows := math.prod(map(int, shape))) <= BAND:
        return DECLINED
    width = numpy.size(settings[0].get(args, kwargs))
    # The covariance is factorised anew for each band of rows, so bands are not short.
    band = max(TILE // max(width, 1), BAND * width)
    if rows <= band:
        return DECLINED
    out = numpy.empty((rows, width), FLOAT32)
    with allow_float64(True):  # NumPy draws through the generator's other methods
        for start in range(0, rows, band):
            args = size.put(args, kwargs, min(band, rows - start))
            out[start : start + band] = function(*args, **kwargs)
    return out.reshape(*shape, width)
