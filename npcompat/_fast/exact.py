"""Arithmetic on wider operands that needs no double, because float32 holds them exactly.

For the four basic operations and the square root, float32's own result is then the double one
rounded once.
"""

from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import FEW_TIMES, TILE
from npcompat._fast.tiles import Index, cover, parts
from npcompat._narrow import FLOAT32
from npcompat._types import Array

_CORRECTLY_ROUNDED = (numpy.add, numpy.subtract, numpy.multiply, numpy.divide, numpy.sqrt)
_WHOLE = 2.0**24  # float32 holds every integer below this


def _is_exact(integers: Array) -> bool:
    """Return whether integers that were cast to float32 are sure to be unchanged."""
    return bool(integers.max() < _WHOLE and integers.min() > -_WHOLE)


def _exactly_single(value: Any) -> Any:
    """Return a real number or array as a float32 array, or None if that would change it."""
    if type(value) is int:
        value = float(value) if abs(value) < _WHOLE else None
    if type(value) is not ndarray and not isinstance(value, (float, numpy.generic)):
        return None
    array = numpy.asarray(value)
    if array.dtype.kind in "biu" and array.size:
        single = array.astype(FLOAT32)
        return single if _is_exact(single) else None
    if array.dtype.char != "d":
        return array if array.dtype is FLOAT32 else None
    with numpy.errstate(all="ignore"):
        single = array.astype(FLOAT32)
    return single if (single == array).all() else None


def beside_float32(ufunc: Any, *operands: Any) -> tuple[Any, Any] | None:
    """Return both operands in float32, if one is already and the other is far smaller."""
    if ufunc not in _CORRECTLY_ROUNDED or len(operands) != 2:
        return None
    is_first = type(operands[0]) is ndarray and operands[0].dtype is FLOAT32
    array, other = operands if is_first else operands[::-1]
    if type(array) is not ndarray or array.dtype is not FLOAT32:
        return None
    if not isinstance(other, (ndarray, numpy.generic)) or other.size * FEW_TIMES > array.size:
        return None
    if (single := _exactly_single(other)) is None:
        return None
    return (array, single) if is_first else (single, array)


def fill_from_integers(ufunc: Any, operands: list[Any], out: Array) -> bool:
    """Fill `out` from one integer array of its shape, and return whether that could be done."""
    if ufunc not in _CORRECTLY_ROUNDED or out.dtype is not FLOAT32:
        return False
    wide = [k for k, x in enumerate(operands) if numpy.ndim(x) and x.dtype is not FLOAT32]
    if len(wide) != 1 or (integers := operands[wide[0]]).dtype.kind not in "biu":
        return False
    singles = [x if numpy.ndim(x) else _exactly_single(x) for x in operands]
    if any(x is None for x in singles):
        return False

    def write(index: Index) -> None:
        tile, given = out[index], parts(singles, index)
        tile[...], given[wide[0]] = integers[index], tile
        if _is_exact(tile):
            ufunc(*given, tile)
        else:
            tile[...] = ufunc(*parts(operands, index))

    cover(out, write, 2 * TILE)
    return True
