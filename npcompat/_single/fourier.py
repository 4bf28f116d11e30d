"""Fourier transforms in true single precision. NumPy's are no faster than its double ones."""

from typing import Any

from numpy import ndarray

from npcompat._narrow import DOUBLE_OF
from npcompat._rules.general import shortcut
from npcompat._single.optional import scipy_module
from npcompat._types import Call

# Below this many elements, SciPy's longer way in costs more than it saves.
_WORTHWHILE = 1024


def _by_scipy(function: Call, a: Any, *options: Any) -> Any:
    if type(a) is not ndarray or a.size < _WORTHWHILE or type(a.dtype) not in DOUBLE_OF:
        return None
    fft = scipy_module("fft")
    if fft is None:
        return None
    try:
        return getattr(fft, function.__name__)(a, *options)
    except IndexError:  # a bad axis, for NumPy to name
        return None


def _along_one_axis(function: Call, a: Any, n: Any = None, axis: Any = -1, norm: Any = None) -> Any:
    # SciPy gives the inverse of a single real coefficient a meaning; NumPy refuses it.
    if n is None and type(a) is ndarray and -a.ndim <= axis < a.ndim and a.shape[axis] == 1:
        return None
    return _by_scipy(function, a, n, axis, norm)


def _along_axes(function: Call, a: Any, s: Any = None, axes: Any = ..., norm: Any = None) -> Any:
    if axes is ...:
        axes = (-2, -1) if function.__name__.endswith("2") else None
    if s is not None and (axes is None or len(s) != len(axes) or min(s) < 1):
        return None
    if type(a) is not ndarray or (axes is not None and not len(axes)):
        return None
    if s is None and function.__name__.startswith("irfft") and 1 in a.shape:
        return None
    return _by_scipy(function, a, s, axes, norm)


along_one_axis = shortcut(_along_one_axis)
along_axes = shortcut(_along_axes)
