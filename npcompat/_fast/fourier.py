"""Fourier transforms in true single precision, with their rows shared among threads.

NumPy has single-precision loops, but its functions pick the double ones unless they scale the
result, so the loops are called directly.
"""

import importlib
import itertools
from typing import Any

import numpy

from npcompat._fast import threads
from npcompat._fast.float_errors import FloatErrors
from npcompat._fast.layout import valid_axes
from npcompat._fast.path import DECLINED, FastPath
from npcompat._fast.thresholds import RUN, TILE, TRANSFORM
from npcompat._fast.tiles import Index, tiles
from npcompat._narrow import COMPLEX64, FLOAT32
from npcompat._types import PLAIN_ARRAYS, Array, Axes, Call

# The power of the length that divides a forward transform. The inverse takes the rest.
_SCALING = {None: 0, "backward": 0, "ortho": 0.5, "forward": 1}


def _along(kind: str, a: Array, length: int, axis: int, norm: Any, out: Any = None) -> Array:
    """Apply `fft`, `ifft`, `rfft` or `irfft` along one axis."""
    name = kind if kind != "rfft" else "rfft_n_odd" if length % 2 else "rfft_n_even"
    loop = getattr(importlib.import_module("numpy.fft._pocketfft_umath"), name)
    power = 1 - _SCALING[norm] if kind.startswith("i") else _SCALING[norm]
    factor = numpy.float32(length**-power)
    if out is None:
        shape = list(a.shape)
        shape[axis] = length // 2 + 1 if kind == "rfft" else length
        out = numpy.empty_like(a, FLOAT32 if kind == "irfft" else COMPLEX64, shape=shape)
    source, target = a.swapaxes(axis, -1), out.swapaxes(axis, -1)
    if a.size <= TILE:
        loop(source, factor, target)
    else:

        def work(rows: Index) -> None:
            loop(source[rows], factor, target[rows])

        # Each element costs as much as a few of an ordinary ufunc.
        pieces = tiles(source.shape[:-1], size=max(2 * TILE // length // RUN, 1) * RUN)
        threads.run(work, pieces, RUN * a.size)
    return out  # type: ignore[no-any-return]


def _mirror(spectrum: Array, axes: Axes) -> None:
    """Complete the transform of real data from its first half along the last of the axes."""
    *others, last = axes
    length = spectrum.shape[last]
    # Frequency k is the conjugate of frequency -k, and 0 is its own opposite.
    pairs = [(slice(1), slice(1)), (slice(1, None), slice(None, 0, -1))]
    for choice in itertools.product(pairs, repeat=len(others)):
        target, source = [slice(None)] * spectrum.ndim, [slice(None)] * spectrum.ndim
        target[last], source[last] = slice(length // 2 + 1, None), slice((length - 1) // 2, 0, -1)
        for axis, pair in zip(others, choice, strict=True):
            target[axis], source[axis] = pair
        numpy.conjugate(spectrum[tuple(source)], out=spectrum[tuple(target)])


def _transformed(kind: str, a: Array, lengths: list[int], axes: Axes, norm: Any) -> Array:
    steps = list(zip(lengths, axes, strict=True))
    (length, last), others = steps[-1], steps[-2::-1] if len(steps) > 1 else []
    between = "ifft" if kind.startswith("i") else "fft"
    if kind == "fft" and a.dtype is FLOAT32 and lengths == [a.shape[axis] for axis in axes]:
        spectrum = numpy.empty_like(a, COMPLEX64)
        half = spectrum[(*[slice(None)] * last, slice(length // 2 + 1))]
        _along("rfft", a, length, last, norm, half)
        for size, axis in others:
            _along(kind, half, size, axis, norm, half)
        _mirror(spectrum, axes)
        return spectrum
    given = a
    if kind != "irfft":
        a = _along(kind, a, length, last, norm)
    for size, axis in others:
        is_reusable = a is not given and a.shape[axis] == size
        a = _along(between, a, size, axis, norm, a if is_reusable else None)
    return _along(kind, a, length, last, norm) if kind == "irfft" else a


def _transform(name: str, a: Any, lengths: Any, axis: Any, norm: Any) -> Any:
    if type(a) not in PLAIN_ARRAYS or a.size < TRANSFORM or norm not in tuple(_SCALING):
        return DECLINED
    kind, axes = name.rstrip("2n"), valid_axes(a, axis)
    if not axes or not (a.dtype is FLOAT32 or (a.dtype is COMPLEX64 and kind != "rfft")):
        return DECLINED
    if lengths is None:
        lengths = [a.shape[each] for each in axes]
        if kind == "irfft":
            lengths[-1] = 2 * (lengths[-1] - 1)
    if len(lengths) != len(axes) or not all(type(n) is int and n > 0 for n in lengths):
        return DECLINED
    with FloatErrors() as errors:
        result = _transformed(kind, numpy.asarray(a), list(lengths), axes, norm)
    # NumPy's double has the range for sums that overflow on the way to a result that does not.
    return DECLINED if errors.met("over", "invalid") else result


@FastPath
def along_one_axis(function: Call, a: Any, n: Any = None, axis: Any = -1, norm: Any = None) -> Any:
    return _transform(function.__name__, a, None if n is None else [n], (axis,), norm)


@FastPath
def along_axes(function: Call, a: Any, s: Any = None, axes: Any = ..., norm: Any = None) -> Any:
    if axes is ...:
        axes = (-2, -1) if function.__name__.endswith("2") else None
    if not isinstance(axes, (tuple, list)) and not (axes is None and s is None):
        return DECLINED
    if s is not None and not isinstance(s, (tuple, list)):
        return DECLINED
    return _transform(function.__name__, a, s, axes if axes is None else tuple(axes), norm)
