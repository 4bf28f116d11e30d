"""Summaries of values, of a size that does not depend on theirs."""

import functools
from itertools import islice
from typing import Any

import numpy
from numpy import ndarray

from npcompat._compare.record import Part

FEW, MANY = 64, 2048
_MOST_PARTS = 16
_GOLDEN = (5**0.5 - 1) / 2
FLOATS = frozenset(
    {float, complex, *(numpy.dtype(code).type for code in numpy.typecodes["AllFloat"])}
)


@functools.lru_cache(maxsize=256)
def _positions(size: int, count: int) -> Any:
    """Return both ends, and positions between them that line up with no row or column."""
    inner = (numpy.arange(count - 1) * _GOLDEN % 1 * size).astype(numpy.intp)
    return numpy.sort(numpy.append(inner, size - 1))


def summary(value: Any, count: int = FEW, thorough: bool = False) -> dict[int, Part]:
    """Return `count` elements of each floating-point part of `value`, by the part's position."""
    kind = type(value)
    if kind in FLOATS:
        return {0: Part((), value)}
    if issubclass(kind, ndarray):
        return {0: _of_array(value, count, thorough)} if value.dtype.kind in "fc" else {}
    parts: dict[int, Part] = {}
    if kind is list and value and type(value[-1]) in FLOATS:
        picked = value if len(value) <= count else [value[k] for k in _positions(len(value), count)]
        parts[0] = Part((len(value),), [x if type(x) in FLOATS else 0.0 for x in picked])
    elif issubclass(kind, list | tuple | dict):
        for position, item in enumerate(_items(value)):
            inner = _items(item) if issubclass(type(item), list | tuple | dict) else [item]
            if type(item) is list and item and type(item[-1]) in FLOATS:
                inner = [item]
            for offset, leaf in enumerate(inner):
                is_leaf = leaf is item or not issubclass(type(leaf), list | tuple | dict)
                if (
                    is_leaf
                    and len(parts) < _MOST_PARTS
                    and (found := summary(leaf, count, thorough))
                ):
                    parts[position * _MOST_PARTS + offset] = found[0]
    return parts


def _items(container: Any) -> list[Any]:
    """Return the first items of a list, tuple or dict, without running a subclass's code."""
    if issubclass(type(container), dict):
        return list(islice(dict.values(container), _MOST_PARTS))
    base: Any = list if issubclass(type(container), list) else tuple
    return list(islice(base.__iter__(container), _MOST_PARTS))


def _of_array(value: Any, count: int, thorough: bool) -> Part:
    array = value if type(value) is ndarray else ndarray.view(value, ndarray)
    where = slice(None) if array.size <= count else _positions(array.size, count)
    elements = array.flat[where]
    if array is not value and isinstance(value, numpy.ma.MaskedArray):
        elements[numpy.broadcast_to(numpy.ma.getmask(value), array.shape).flat[where]] = 0
    elif thorough and array.size > count and _is_cheap_to_read(array):
        return Part(array.shape, elements, *_extremes(array))
    return Part(array.shape, elements)


def _is_cheap_to_read(array: Any) -> bool:
    """Rule out mapped files, and broadcasts and windows that dwarf the memory behind them."""
    owner = array
    while hasattr(owner, "base") and owner.base is not None:
        owner = owner.base
    return type(owner).__name__ != "mmap" and getattr(owner, "nbytes", array.nbytes) >= array.nbytes


def _extremes(array: Any) -> tuple[tuple[float, ...], int]:
    extremes: list[float] = []
    nans = 0
    if array.dtype.kind == "c" and array.flags.c_contiguous:
        array = array.view(array.real.dtype)  # one quick pass, over both components
    for values in (array.real, array.imag) if array.dtype.kind == "c" else (array,):
        low = values.min()
        if low == low:
            extremes += [float(low), float(values.max())]
        else:
            extremes += [float(side.reduce(values, None)) for side in (numpy.fmin, numpy.fmax)]
            nans += int(numpy.isnan(values).sum())
    return (min(extremes), max(extremes)), nans
