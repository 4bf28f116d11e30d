"""Elementwise functions whose special values, or result dtype, the standard fixes otherwise."""

import math
from typing import Any, NamedTuple

import numpy
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

from npcompat._types import Call
from npcompat._wrap import wrapped

_clip = wrapped(numpy.clip)
_CONVERTIBLE = (ndarray, numpy.generic, int, float, complex, list, tuple)


def _any(mask: Any) -> bool:
    """Return `mask.any()`, in a quarter of the time for a small mask."""
    return mask is not False and bool(numpy.count_nonzero(mask))


class _Correction(NamedTuple):
    """Where one of NumPy's ufuncs departs from the standard, and the standard's values there."""

    ufunc: Any
    kind: str  # of the dtypes that are affected
    is_special: Call  # from the whole operands to a mask
    values: Call  # from the special elements to their results

    def apply(self, operands: tuple[Any, ...], out: Any, options: dict[str, Any]) -> NDArray[Any]:
        if out is not None:
            options["out"] = out
        numbers = self._affected(operands)
        if not numbers or not _any(special := self.is_special(*numbers)):
            result: NDArray[Any] = self.ufunc(*operands, **options)
            return result

        special = special & options.get("where", True)
        outputs = [] if out is None else out if isinstance(out, tuple) else [out]
        shape = numpy.broadcast(special, *numbers, *outputs).shape
        special, *arrays = (numpy.broadcast_to(x, shape) for x in (special, *numbers))
        # The values come first, because `out` may be an operand.
        with numpy.errstate(all="ignore"):
            values = self.values(*(array[special] for array in arrays))
        with numpy.errstate(invalid="ignore"):  # NumPy's NaN here is about to be replaced
            result = self.ufunc(*operands, **options)
        target = numpy.asarray(result)
        target[special] = values
        return result if isinstance(result, ndarray) else target[()]

    def _affected(self, operands: tuple[Any, ...]) -> list[Any]:
        """Return the operands as plain arrays and numbers, or nothing if NumPy's result stands."""
        numbers, is_affected = [], False
        for x in operands:
            if type(x) is ndarray:
                kind = x.dtype.kind
            elif type(x) is int:
                x, kind = (x > 0) - (x < 0), "i"  # of any size, and only its sign matters
            elif isinstance(x, _CONVERTIBLE):
                x = numpy.asarray(x)
                kind = x.dtype.kind
            else:  # another library's array, which may be lazy
                return []
            if kind == self.kind:
                is_affected = True
            elif kind not in "biu":
                return []
            numbers.append(x)
        return numbers if is_affected else []


def _complex(real: Any, imag: Any) -> NDArray[Any]:
    """Join two parts. `real + 1j * imag` would lose signed zeros and spread NaN."""
    result = numpy.empty(numpy.broadcast(real, imag).shape, numpy.complex128)
    result.real, result.imag = real, imag
    return result


def _is_square_root_case(base: Any, exponent: Any) -> Any:
    # NumPy takes a square root where it sees one exponent of 0.5 for a whole run of bases.
    halves = exponent == 0.5
    if not _any(halves) or not _any(negative := numpy.signbit(base)):
        return False
    return halves & negative & (numpy.isinf(base) | (base == 0))


_FLOOR_DIVIDE = _Correction(
    wrapped(numpy.floor_divide), "f", lambda a, b: numpy.isinf(a) | numpy.isinf(b), numpy.divide
)
_POW = _Correction(wrapped(numpy.pow), "f", _is_square_root_case, lambda base, _: abs(base))
_ACOSH = _Correction(
    wrapped(numpy.acosh),
    "c",
    lambda z: numpy.isnan(z.imag) & (z.real == 0),
    lambda _: complex(math.nan, math.pi / 2),
)
_EXPM1 = _Correction(
    wrapped(numpy.expm1), "c", lambda z: ~numpy.isfinite(z) | (z == 0), lambda z: numpy.exp(z) - 1
)
_SIGN = _Correction(wrapped(numpy.sign), "c", numpy.isnan, lambda _: complex(math.nan, math.nan))
_TANH = _Correction(
    wrapped(numpy.tanh),
    "c",
    lambda z: numpy.isinf(z.real),
    lambda z: _complex(numpy.sign(z.real), numpy.copysign(0, z.imag)),
)


def floor_divide(x1: ArrayLike, x2: ArrayLike, /, out: Any = None, **kwargs: Any) -> NDArray[Any]:
    """Divide and round down. With an infinite operand the result is ``x1 / x2``.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.floor_divide(xp.asarray([7.0, xp.inf]), 2)
    array([ 3., inf])
    """
    return _FLOOR_DIVIDE.apply((x1, x2), out, kwargs)


def pow(x1: ArrayLike, x2: ArrayLike, /, out: Any = None, **kwargs: Any) -> NDArray[Any]:
    """Raise `x1` to the power `x2`, with IEEE 754's values for an exponent of 0.5 too.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.pow(xp.asarray([4.0, -0.0, -xp.inf]), 0.5)
    array([ 2.,  0., inf])
    """
    return _POW.apply((x1, x2), out, kwargs)


def acosh(x: ArrayLike, /, out: Any = None, **kwargs: Any) -> NDArray[Any]:
    """Return the inverse hyperbolic cosine, with the standard's complex special values.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.acosh(xp.asarray([complex(0, xp.nan)]))
    array([nan+1.57079633j])
    """
    return _ACOSH.apply((x,), out, kwargs)


def expm1(x: ArrayLike, /, out: Any = None, **kwargs: Any) -> NDArray[Any]:
    """Return ``exp(x) - 1``, accurately near 0, with the standard's complex special values.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.expm1(xp.asarray([complex(xp.inf, 0), complex(-xp.inf, xp.inf)]))
    array([inf+0.j, -1.+0.j])
    """
    return _EXPM1.apply((x,), out, kwargs)


def sign(x: ArrayLike, /, out: Any = None, **kwargs: Any) -> NDArray[Any]:
    """Return ``x / abs(x)``, or 0. A complex number with a NaN part gives NaN in both.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.sign(xp.asarray([3 + 4j, complex(xp.inf, xp.nan)]))
    array([0.6+0.8j, nan+nanj])
    """
    return _SIGN.apply((x,), out, kwargs)


def tanh(x: ArrayLike, /, out: Any = None, **kwargs: Any) -> NDArray[Any]:
    """Return the hyperbolic tangent, with the standard's complex special values.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.tanh(xp.asarray([complex(xp.inf, 2)]))
    array([1.+0.j])
    """
    return _TANH.apply((x,), out, kwargs)


def _in_range(bound: Any, dtype: numpy.dtype[Any]) -> Any:
    """Return an integer bound in an integer dtype, held at the ends of its range."""
    ours = numpy.iinfo(dtype)
    if type(bound) is int:  # of any size
        return max(ours.min, min(bound, ours.max))
    given = numpy.asanyarray(bound)
    if given.dtype.kind not in "iu" or given.dtype == dtype:
        return bound
    theirs = numpy.iinfo(given.dtype)
    return given.clip(max(ours.min, theirs.min), min(ours.max, theirs.max)).astype(dtype)


def clip(
    x: ArrayLike,
    /,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: Any = None,
    **kwargs: Any,
) -> NDArray[Any]:
    """Limit the values of `x`, keeping its dtype beside wider bounds of the same kind.

    Integers with floating-point bounds give floats, as in NumPy: the standard leaves that open.
    Other arguments, `a_min` and `a_max` among them, are `numpy.clip`'s.

    Examples
    --------
    >>> import npcompat.array_api as xp
    >>> xp.clip(xp.asarray([1, 100], dtype=xp.int8), xp.asarray([5, -999]))
    array([  5, 100], dtype=int8)
    """
    if min is None and max is None:
        min, max = kwargs.pop("a_min", None), kwargs.pop("a_max", None)
    dtype = x.dtype if isinstance(x, ndarray | numpy.generic) and "dtype" not in kwargs else None
    if dtype is not None and dtype.kind in "iu":
        min, max = _in_range(min, dtype), _in_range(max, dtype)
    result: NDArray[Any] = _clip(x, min, max, out, **kwargs)
    if out is None and dtype is not None and dtype.kind == "f":
        is_wider = result.dtype.kind == "f" and result.dtype.itemsize > dtype.itemsize
        return result.astype(dtype) if is_wider else result
    return result
