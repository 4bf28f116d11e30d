"""Conversion, sorting, searching and limits where the standard and NumPy disagree."""

from typing import Any, Literal

import numpy
from numpy.typing import ArrayLike, DTypeLike, NDArray

from npcompat._dtypes import limits
from npcompat._wrap import wrapped

Indices = NDArray[numpy.intp]

_astype = wrapped(numpy.astype)
_sort, _argsort = wrapped(numpy.sort), wrapped(numpy.argsort)
_repeat, _searchsorted = wrapped(numpy.repeat), wrapped(numpy.searchsorted)


def astype(x: Any, dtype: DTypeLike, /, *, copy: bool = True, device: Any = None) -> Any:
    """Convert an array. Without `copy`, one that has the dtype already is returned itself.

    Examples
    --------
    >>> import numpy, npcompat as np, npcompat.array_api as xp
    >>> x = numpy.ones(2)
    >>> with np.allow_float64(False):
    ...     xp.astype(x, x.dtype, copy=False) is x
    True
    """
    # `float` asks for the default dtype, as it does elsewhere.
    is_dtype = isinstance(dtype, numpy.dtype) or dtype in (numpy.float64, numpy.complex128)
    is_same = not copy and is_dtype and getattr(x, "dtype", object) == dtype
    return (numpy.astype if is_same else _astype)(x, dtype, copy=copy, device=device)


def _sort_options(descending: bool, stable: bool | None, others: dict[str, Any]) -> dict[str, Any]:
    # NumPy refuses `kind` beside either flag, and masked arrays refuse the flags.
    if descending:
        return {"descending": True, "stable": stable, **others}
    return {"kind": "stable" if stable else None, **others}


def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool | None = True,
    **kwargs: Any,
) -> NDArray[Any]:
    """Return a sorted copy. Unlike `numpy.sort`, this is stable unless told otherwise.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.sort(xp.asarray([0.0, xp.nan, 2.0, -0.0]), descending=True)
    array([ 2.,  0., -0., nan])
    """
    result: NDArray[Any] = _sort(x, axis, **_sort_options(descending, stable, kwargs))
    return result


def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    *,
    descending: bool = False,
    stable: bool | None = True,
    **kwargs: Any,
) -> Indices:
    """Return the indices that sort `x`. Unlike `numpy.argsort`, stable unless told otherwise.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.argsort(xp.asarray([5, 7, 5]), descending=True)
    array([1, 0, 2])
    """
    result: Indices = _argsort(x, axis, **_sort_options(descending, stable, kwargs))
    return result


def _signed(counts: Any) -> Any:
    """Older NumPy refuses uint64 counts and indices, which the standard allows."""
    if isinstance(counts, numpy.ndarray | numpy.generic) and counts.dtype == numpy.uint64:
        return counts.astype(numpy.intp)  # what wraps is negative, and NumPy refuses that
    return counts


def repeat(x: ArrayLike, repeats: ArrayLike, /, axis: int | None = None) -> NDArray[Any]:
    """Repeat each element, as `numpy.repeat` does, with counts of any integer dtype.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.repeat(xp.asarray([4, 5]), xp.asarray([1, 2], dtype=xp.uint64))
    array([4, 5, 5])
    """
    result: NDArray[Any] = _repeat(x, _signed(repeats), axis)
    return result


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Indices:
    """Find where `x2` fits in `x1`, as NumPy does, with a `sorter` of any integer dtype.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.searchsorted(xp.asarray([3, 1]), 2, sorter=xp.asarray([1, 0], dtype=xp.uint64))
    np.int64(1)
    """
    result: Indices = _searchsorted(x1, x2, side, _signed(sorter))
    return result


class finfo:
    """The limits of a floating-point dtype or array, as Python floats.

    It has every attribute of `numpy.finfo`. Those of `longdouble` stay NumPy scalars, because
    a Python float cannot hold them.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.finfo(xp.float32).eps
    1.1920928955078125e-07
    """

    __slots__ = ("_limits",)

    bits: int
    dtype: numpy.dtype[numpy.floating[Any]]
    eps: float
    max: float
    min: float
    smallest_normal: float

    def __init__(self, type: DTypeLike | NDArray[Any], /) -> None:
        self._limits: Any = limits.finfo(type)  # type: ignore[arg-type,unused-ignore]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self._limits, name)
        return value.item() if isinstance(value, numpy.generic) else value

    def __dir__(self) -> list[str]:
        return dir(self._limits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, finfo) and self.dtype == other.dtype

    def __hash__(self) -> int:
        return hash(self.dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return finfo, (self.dtype,)

    def __repr__(self) -> str:
        return repr(self._limits)
