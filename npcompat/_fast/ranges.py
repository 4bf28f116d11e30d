"""Ranges, grids and windows: NumPy's formula in double, a tile at a time, rounded once."""

import math
from collections.abc import Callable
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import SMALL
from npcompat._fast.tiles import Index, fill, tile_size
from npcompat._narrow import DOUBLE_OF, FLOAT32, FLOAT64, SINGLE_OF
from npcompat._rules.ranges import is_float_dtype
from npcompat._types import Array, Call

#: Takes positions in double, which it may change, and returns the values there.
Formula = Callable[[Array], Any]

_REALS = frozenset({int, float, numpy.float32, numpy.float64, numpy.int64})
_DOUBLES = (float, numpy.float64)
# Steps that are far from underflow, for which NumPy has another formula, and from overflow.
_LEAST_STEP, _LARGEST_END = 1e-290, 1e37
_EXACT_INTEGERS = 2**53


def _are_reals(*values: Any) -> bool:
    return all(type(x) in _REALS and abs(x) < _LARGEST_END for x in values)


def _sample(out: Array, formula: Formula, first: float = 0.0, step: float = 1.0) -> Array:
    """Set `out` to `formula(first + step * arange(len(out)))`."""
    steps = numpy.arange(min(tile_size(out), len(out)), dtype=FLOAT64) * step

    def compute(index: Index) -> Any:
        start, stop = index[0].start, index[0].stop
        return formula(steps[: stop - start] + (first + step * start))

    return fill(out, compute)


def _line(start: float, step: float) -> Formula:
    def formula(positions: Array) -> Array:
        positions *= step
        if start or step < 0:  # adding 0 turns -0.0 into 0.0
            positions += start
        return positions

    return formula


def _range(start: Any, stop: Any, step: Any) -> Any:
    if not _are_reals(start, stop, step) or not step:
        return DECLINED
    if not SMALL < (length := (stop - start) / step) < _EXACT_INTEGERS:
        return DECLINED
    # As NumPy does it: the step is what is left of it after one addition.
    first, step = float(start), float(start + step) - float(start)
    out = numpy.empty(math.ceil(length), FLOAT32)
    unit = 1 / max(x.as_integer_ratio()[1] for x in (first, step))
    if abs(first) + len(out) * abs(step) < _EXACT_INTEGERS * unit:
        return _sample(out, numpy.asarray, first, step)  # nothing rounds, so any order will do
    return _sample(out, _line(first, step))


@FastPath
def arange(function: Call, start: Any, stop: Any, step: Any, dtype: Any, /) -> Any:
    step = 1 if step is None else step
    kinds = {type(start), type(stop), type(step)}
    if not kinds <= _REALS or not step or (dtype is None and kinds.isdisjoint(_DOUBLES)):
        return DECLINED
    if kinds <= {int, float} and abs(stop - start) <= SMALL * abs(step):
        return function(start, stop, step, FLOAT64).astype(FLOAT32)
    return _range(start, stop, step)


def _spaced(start: Any, stop: Any, num: Any, endpoint: Any, then: Call = numpy.asarray) -> Any:
    """Return `then(linspace(...))` in single, for real ends."""
    if not isinstance(num, int | numpy.integer) or num < 2 or not _are_reals(start, stop):
        return DECLINED
    start, stop = float(start), float(stop)
    step = (stop - start) / (num - 1 if endpoint else num)
    if abs(step) < _LEAST_STEP:
        return DECLINED
    line = _line(start, step)
    if num <= SMALL:  # without NumPy's set-up
        out = then(line(numpy.arange(float(num)))).astype(FLOAT32)
    else:
        out = _sample(numpy.empty(num, FLOAT32), lambda positions: then(line(positions)))
    if endpoint:
        out[-1] = then(stop)
    return out


@FastPath
def linspace(
    function: Call,
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: Any = True,
    *,
    dtype: Any = None,
) -> Any:
    if not is_float_dtype(dtype):
        return DECLINED
    if type(start) not in (ndarray, list) and type(stop) not in (ndarray, list):
        return _spaced(start, stop, num, endpoint)
    if type(num) is not int or num <= SMALL:
        return DECLINED
    ends = function(start, stop, 2)
    if type(ends) is not ndarray or ends.dtype != FLOAT64:
        return DECLINED
    steps = (ends[1] - ends[0]) / (num - 1 if endpoint else num)
    if not (abs(steps) > _LEAST_STEP).all():
        return DECLINED

    def rows(index: Index) -> Any:
        positions = numpy.arange(index[0].start, index[0].stop, dtype=FLOAT64)
        return numpy.multiply.outer(positions, steps[index[1:]]) + ends[0][index[1:]]

    out = fill(numpy.empty((num, *steps.shape), FLOAT32), rows)
    if endpoint:
        out[-1] = ends[1]
    return out


@FastPath
def logspace(
    _: Call, start: Any, stop: Any, num: Any = 50, endpoint: Any = True, base: Any = 10.0
) -> Any:
    if not _are_reals(base, num) or num <= SMALL:
        return DECLINED
    return _spaced(start, stop, num, endpoint, lambda y: numpy.power(float(base), y))


@FastPath
def geomspace(_: Call, start: Any, stop: Any, num: Any = 50, endpoint: Any = True) -> Any:
    if not _are_reals(start, stop, num) or num <= SMALL or not float(start) * float(stop) > 0:
        return DECLINED
    sign, (low, high) = math.copysign(1, start), numpy.log10([abs(float(start)), abs(float(stop))])
    out = _spaced(low, high, num, endpoint, lambda y: sign * numpy.power(10.0, y))
    if out is not DECLINED:
        out[0], out[-1] = start, stop if endpoint else out[-1]
    return out


@FastPath
def frequencies(function: Call, n: Any, d: Any = 1.0) -> Any:
    if type(n) is not int or n <= SMALL or not _are_reals(d) or not d > 0:
        return DECLINED
    unit = 1.0 / (n * float(d))
    if function.__name__ == "rfftfreq":
        return _sample(numpy.empty(n // 2 + 1, FLOAT32), _line(0, unit))
    out, positive = numpy.empty(n, FLOAT32), (n + 1) // 2
    _sample(out[:positive], _line(0, unit))
    _sample(out[positive:], lambda positions: (positions - n // 2) * unit)
    return out


# The rising half of each window, as a function of the place in it, from -1 to 0.
_WINDOWS: dict[str, Call] = {
    "bartlett": lambda t: 1 + t,
    "blackman": lambda t: 0.42 + 0.5 * numpy.cos(math.pi * t) + 0.08 * numpy.cos(math.tau * t),
    "hamming": lambda t: 0.54 + 0.46 * numpy.cos(math.pi * t),
    "hanning": lambda t: 0.5 + 0.5 * numpy.cos(math.pi * t),
    "kaiser": lambda t, beta: numpy.i0(beta * numpy.sqrt(1 - t**2, t)) / numpy.i0(float(beta)),
}


@FastPath
def window(function: Call, M: Any, *beta: Any) -> Any:
    formula = _WINDOWS[function.__name__]
    if type(M) is not int or M <= SMALL:
        return DECLINED
    if len(beta) != (function.__name__ == "kaiser") or not _are_reals(*beta):
        return DECLINED
    out, half = numpy.empty(M, FLOAT32), (M + 1) // 2
    _sample(out[:half], lambda positions: formula((2 * positions - (M - 1)) / (M - 1), *beta))
    out[half:] = out[: M - half][::-1]
    return out


def _ends(key: Any) -> tuple[Any, Any, Any] | None:
    """Return the start, stop and step of a slice of real numbers, whose step may be a count."""
    if not isinstance(key, slice):
        return None
    start, stop, step = key.start or 0, key.stop, 1 if key.step is None else key.step
    is_real = _are_reals(start, stop, abs(step) if isinstance(step, complex) else step)
    return (start, stop, step) if is_real and step else None


def _grid_axis(start: Any, stop: Any, step: Any) -> Array:
    if isinstance(step, complex):
        length = int(abs(step))
        step = (stop - start) / (length - 1) if length != 1 else 1
    else:
        length = max(math.ceil((stop - start) / step), 0)
    return _sample(numpy.empty(length, FLOAT32), _line(start, step))


def _has_floats(*ends: Any) -> bool:
    return any(isinstance(x, (float, complex)) for x in ends)


@FastPath
def grid(getitem: Any, key: Any, /) -> Any:
    """For `mgrid` and `ogrid`."""
    slices = [_ends(part) for part in (key if type(key) is tuple else [key])]
    known = [ends for ends in slices if ends is not None]
    if len(known) < len(slices) or not any(_has_floats(*ends) for ends in known):
        return DECLINED
    if type(key) is not tuple:
        return _grid_axis(*known[0]) if isinstance(key.step, complex) else _range(*known[0])
    axes = [_grid_axis(*ends) for ends in known]
    if not all(map(len, axes)):
        return DECLINED
    sparse = numpy.ix_(*axes)
    return sparse if getitem.__self__.sparse else numpy.stack(numpy.broadcast_arrays(*sparse))


def _piece(key: Any) -> Any:
    """Return one item of `r_` or `c_` as an array or a Python number, or `DECLINED`."""
    if (ends := _ends(key)) is not None and _has_floats(*ends):
        start, stop, step = ends
        if isinstance(step, complex):
            return _spaced(start, stop, int(abs(step)), True)
        return _range(*ends)
    if type(key) is list and _are_reals(*key):
        return numpy.asarray(key)
    if type(key) is ndarray:
        return key if key.dtype.kind in "biufc" else DECLINED
    return key if _are_reals(key) else DECLINED


@FastPath
def joined(getitem: Call, key: Any, /) -> Any:
    """For `r_` and `c_`: round the pieces of a double result before they are joined."""
    pieces = [_piece(part) for part in (key if type(key) is tuple else [key])]
    if not pieces or any(piece is DECLINED for piece in pieces):
        return DECLINED
    dtype = numpy.result_type(*pieces)
    single = dtype if type(dtype) in DOUBLE_OF else SINGLE_OF.get(type(dtype))
    if single is None:
        return DECLINED
    return getitem(tuple(numpy.asarray(piece, single)[()] for piece in pieces))
