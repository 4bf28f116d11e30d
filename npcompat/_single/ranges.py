"""Ranges, grids and windows: NumPy's formula in double, a tile at a time, rounded once."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy
from numpy import ndarray

from npcompat._fast.thresholds import SMALL, TILE
from npcompat._fast.tiles import filled
from npcompat._narrow import DOUBLE_OF, FLOAT32, FLOAT64, SINGLE_OF, is_single, rounded, widened
from npcompat._rules.general import as_dtype, converts, general, shortcut, stacked
from npcompat._rules.tolerances import EPSILON
from npcompat._types import Array, Call, Rule

_FLOATS = (float, numpy.float32, numpy.float64)
_REAL_TYPES = frozenset({*_FLOATS, int, *(numpy.dtype(code).type for code in "bBhHiIlLqQ")})
_REALS = (*_FLOATS, int, numpy.integer)


def _sampled(
    length: int,
    formula: Callable[[Array], Any],
    out: Array | None = None,
    first: float = 0.0,
    step: float = 1.0,
) -> Array:
    """Return `formula(first + step * arange(length))` in single; it may change its argument."""
    out = numpy.empty(length, FLOAT32) if out is None else out
    steps = numpy.arange(min(TILE, length), dtype=FLOAT64) * step
    positions = numpy.empty_like(steps)
    for start in range(0, length, TILE):
        size = min(TILE, length - start)
        tile = numpy.add(steps[:size], first + step * start, positions[:size])
        out[start : start + size] = formula(tile)
    return out


def _line(start: float, step: float) -> Callable[[Array], Array]:
    def formula(positions: Array) -> Array:
        positions *= step
        if start:
            positions += start
        return positions

    return formula


def _is_float_or_none(dtype: Any) -> bool:
    return dtype is None or dtype is float or as_dtype(dtype) in (FLOAT32, FLOAT64)


def _widened_dtype(dtype: Any) -> Any:
    return dtype if dtype is None else DOUBLE_OF.get(type(as_dtype(dtype)), dtype)


def _ends_in_double(*names: str) -> Rule:
    """NumPy computes in the precision of the ends, and `arange` also in that of `dtype`."""
    ends = converts(lambda value: widened(stacked(value)), *names)
    return converts(_widened_dtype, "dtype", then=ends)


def arange(function: Call) -> Call:
    fallback = shortcut(_arange)(function)

    def call(*args: Any, **kwargs: Any) -> Any:
        for argument in args:
            if type(argument) is not int:
                break
        else:
            if not kwargs:
                return function(*args)
        return fallback(*args, **kwargs)

    return call


def _arange(
    function: Call, start: Any, stop: Any = None, step: Any = None, dtype: Any = None
) -> Any:
    if stop is None:
        start, stop = 0, start
    step = 1 if step is None else step
    kinds = {type(start), type(stop), type(step)}
    if not kinds <= _REAL_TYPES:
        return None
    if dtype is None:
        if kinds.isdisjoint(_FLOATS):
            return None
    elif not _is_float_or_none(dtype):
        return None
    if not kinds <= {int, float}:
        stop = _intended_stop(start, stop, step)
        start, stop, step = (numpy.asarray(x).item() for x in (start, stop, step))
    length = (stop - start) / step if step else 0
    if not SMALL < length < 2**53:
        return function(start, stop, step, FLOAT64).astype(FLOAT32)
    if start % 1 == step % 1 == 0 and abs(start) + abs(stop) + abs(step) < 2**24:
        return function(start, stop, step, FLOAT32)  # exact
    # As NumPy does it: the step is what is left of it after one addition.
    length, first, step = math.ceil(length), float(start), float(start + step) - float(start)
    quantum = 1 / max(x.as_integer_ratio()[1] for x in (first, step))
    if first and abs(first) + length * abs(step) < 2**53 * quantum:
        # Nothing rounds in double, so a quicker order of the operations gives the same bits.
        return _sampled(length, numpy.asarray, first=first, step=step)
    return _sampled(length, _line(first, step))


def _intended_stop(start: Any, stop: Any, step: Any) -> Any:
    """Keep the rounding of a single end or step from adding an element to a range."""
    blur = [
        abs(float(x)) * EPSILON if is_single(x) and float(x) % 1 else 0 for x in (start, stop, step)
    ]
    if not any(blur) or not step:
        return stop
    start, step = float(start), float(step)
    steps = (float(stop) - start) / step
    slack = (blur[0] + blur[1] + steps * blur[2]) / abs(step)
    if steps >= 1 and 0 < steps % 1 <= min(slack, 0.25):
        return start + (steps // 1 - 0.5) * step
    return stop


def _spaced(start: Any, stop: Any, num: int, endpoint: Any, then: Call | None = None) -> Any:
    """Return `then(linspace(...))` in single, for real ends that are scalars or arrays."""
    if not all(
        isinstance(end, _REALS) or type(end) in (ndarray, list, tuple) for end in (start, stop)
    ):
        return None
    start, stop = numpy.broadcast_arrays(start, stop)
    if numpy.promote_types(numpy.result_type(start, stop), FLOAT64) != FLOAT64:
        return None
    start, stop = start.astype(FLOAT64), stop.astype(FLOAT64)
    then = then or numpy.asarray
    step = (stop - start) / (num - 1 if endpoint else num)
    if start.ndim == 0:
        line = _line(float(start), float(step))
        out = _sampled(num, lambda positions: then(line(positions)))
    else:

        def rows(index: tuple[slice, ...]) -> Any:
            positions = numpy.arange(index[0].start, index[0].stop, dtype=FLOAT64)
            return then(numpy.multiply.outer(positions, step[index[1:]]) + start[index[1:]])

        out = filled((num, *start.shape), FLOAT32, rows)
    if endpoint:
        out[-1] = then(stop)
    return out


def _is_large(num: Any, start: Any, stop: Any) -> bool:
    return operator.index(num) > 1 and num * max(_size(start), _size(stop)) > SMALL


def _size(end: Any) -> int:
    return 1 if type(end) in (int, float) else numpy.size(end)


def _linspace(
    function: Call,
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: Any = True,
    retstep: Any = False,
    dtype: Any = None,
    axis: Any = 0,
) -> Any:
    if not _is_float_or_none(dtype):
        return None
    if not _is_large(num, start, stop):
        if type(start) in (int, float) and type(stop) in (int, float) and not retstep:
            if type(num) is int and num > 1 and endpoint is True and type(axis) is int and not axis:
                step = (float(stop) - float(start)) / (num - 1)
                if 1e-30 < abs(step) < 1e30:  # NumPy's formula, without its set-up
                    line = _line(float(start), step)(numpy.arange(float(num)))
                    line[-1] = stop
                    return line.astype(FLOAT32)
            return function(start, stop, num, endpoint, axis=axis).astype(FLOAT32)
        return None
    out = _spaced(start, stop, num, endpoint)
    if out is None:
        return None
    out = numpy.moveaxis(out, 0, axis) if axis else out
    if not retstep:
        return out
    return out, rounded(numpy.subtract(stop, start, dtype=FLOAT64) / (num - bool(endpoint)))


def _logspace(
    _: Call,
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: Any = True,
    base: Any = 10.0,
    dtype: Any = None,
) -> Any:
    if not (_is_float_or_none(dtype) and _is_large(num, start, stop) and isinstance(base, _REALS)):
        return None
    return _spaced(start, stop, num, endpoint, lambda y: numpy.power(float(base), y))


def _geomspace(
    _: Call, start: Any, stop: Any, num: Any = 50, endpoint: Any = True, dtype: Any = None
) -> Any:
    if not (isinstance(start, _REALS) and isinstance(stop, _REALS) and _is_float_or_none(dtype)):
        return None
    if not _is_large(num, start, stop) or not float(start) * float(stop) > 0:
        return None
    sign = math.copysign(1, start)
    ends = numpy.log10([abs(float(start)), abs(float(stop))])
    out = _spaced(ends[0], ends[1], num, endpoint, lambda y: sign * numpy.power(10.0, y))
    out[0] = start
    if endpoint:
        out[-1] = stop
    return out


linspace = shortcut(_linspace, _ends_in_double("start", "stop"))
logspace = shortcut(_logspace, _ends_in_double("start", "stop", "base"))
geomspace = shortcut(_geomspace, _ends_in_double("start", "stop"))


def _frequencies(function: Call, n: Any, d: Any = 1.0) -> Any:
    if not isinstance(n, (int, numpy.integer)) or not isinstance(d, _REALS) or n <= SMALL or not d:
        return None
    n, unit = int(n), 1.0 / (int(n) * float(d))
    if function.__name__ == "rfftfreq":
        return _sampled(n // 2 + 1, _line(0, unit))
    out, positive = numpy.empty(n, FLOAT32), (n + 1) // 2
    _sampled(positive, _line(0, unit), out[:positive])
    _sampled(n // 2, lambda positions: (positions - n // 2) * unit, out[positive:])
    return out


frequencies = shortcut(_frequencies, converts(widened, "d"))

# Each window as a function of the place in it, from -1 to 1.
_WINDOWS: dict[str, Call] = {
    "bartlett": lambda t: 1 + t,
    "blackman": lambda t: 0.42 + 0.5 * numpy.cos(math.pi * t) + 0.08 * numpy.cos(math.tau * t),
    "hamming": lambda t: 0.54 + 0.46 * numpy.cos(math.pi * t),
    "hanning": lambda t: 0.5 + 0.5 * numpy.cos(math.pi * t),
    "kaiser": lambda t, beta: numpy.i0(beta * numpy.sqrt(1 - t**2)) / numpy.i0(float(beta)),
}


def _window(function: Call, M: Any, *shape: Any, **named_shape: Any) -> Any:
    if not isinstance(M, (int, numpy.integer)) or M <= SMALL:
        return None
    length, formula = int(M), _WINDOWS[function.__name__]
    out, half = numpy.empty(length, FLOAT32), (length + 1) // 2

    def rising(positions: Array) -> Any:
        return formula((2 * positions - (length - 1)) / (length - 1), *shape, **named_shape)

    _sampled(half, rising, out[:half])
    out[half:] = out[: length - half][::-1]
    return out


window = shortcut(_window)


def _axis(key: slice, *, alone: bool) -> Array:
    """Return the single values of one axis of a grid."""
    start, stop, step = key.start or 0, key.stop, 1 if key.step is None else key.step
    if isinstance(step, complex):
        start, stop, length = widened(start), widened(stop), int(abs(step))
        step = (stop - start) / (length - 1) if length != 1 else 1
    elif alone:
        return _arange(numpy.arange, start, stop, step, float)  # type: ignore[no-any-return]
    else:
        start, stop, step = map(widened, (start, _intended_stop(start, stop, step), step))
        length = max(math.ceil((stop - start) / step), 0)
    return _sampled(length, _line(start, step))


def _is_float_slice(key: Any) -> bool:
    return isinstance(key, slice) and any(
        isinstance(x, (float, complex)) or is_single(x) for x in (key.start, key.stop, key.step)
    )


def _is_real_slice(key: Any) -> bool:
    return (
        isinstance(key, slice)
        and isinstance(key.stop, _REALS)
        and isinstance(key.start, (*_REALS, type(None)))
        and isinstance(key.step, (*_REALS, complex, type(None)))
        and key.step != 0
    )


def _grid(getitem: Any, key: Any, /) -> Any:
    keys = key if type(key) is tuple else (key,)
    if not all(map(_is_real_slice, keys)) or not any(map(_is_float_slice, keys)):
        return None
    if keys is not key:
        return _axis(key, alone=True)
    axes = numpy.ix_(*[_axis(each, alone=False) for each in keys])
    if getitem.__self__.sparse:
        return axes
    if not all(axis.size for axis in axes):
        return None
    return numpy.stack(numpy.broadcast_arrays(*axes))


def _joined(getitem: Call, key: Any, /) -> Any:
    """For `r_` and `c_`: round the pieces of a double result before they are joined."""
    keys = key if type(key) is tuple else (key,)
    pieces = []
    for piece in keys:
        if _is_float_slice(piece) and _is_real_slice(piece):
            start, stop, step = piece.start or 0, piece.stop, piece.step
            if isinstance(step, complex):
                piece = linspace_in_single(start, stop, int(abs(step)))
            else:
                piece = _axis(piece, alone=True)
        elif type(piece) in (list, tuple):
            piece = numpy.asarray(piece)
        if type(piece) is not ndarray and type(piece) not in (int, float):
            return None
        pieces.append(piece)
    dtype = numpy.result_type(*pieces)
    single = dtype if type(dtype) in DOUBLE_OF else SINGLE_OF.get(type(dtype))
    if single is None:
        return None
    return getitem(tuple(numpy.asarray(piece, single)[()] for piece in pieces))


linspace_in_single = linspace(numpy.linspace)
grid = shortcut(_grid)
joined = shortcut(_joined, general)
