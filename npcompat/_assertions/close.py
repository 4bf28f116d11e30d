"""`assert_close`: a comparison whose tolerances follow the precision of its operands."""

import reprlib
from typing import Any

import numpy

from npcompat import _extended
from npcompat._dtypes.limits import finfo
from npcompat._interop import with_numpy_arrays
from npcompat._policy import current
from npcompat._types import Array, DType

# float8_e8m0fnu's epsilon is 1, and at a tolerance of 1 any smaller value would pass.
_LOOSEST = 0.5


def assert_close(
    actual: object,
    desired: object,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = True,
    err_msg: str = "",
) -> None:
    """Assert that ``abs(actual - desired) <= atol + rtol * abs(desired)`` everywhere.

    The default tolerances suit the less precise operand, so one test serves both policies.
    Python's floats take the precision of the other operand, or else the default float's.

    Parameters
    ----------
    actual, desired : array_like
        Numbers of the same shape, or one of them a scalar, from any framework. Masks must be equal.
    rtol : float, optional
        By default ``eps ** (2 / 3)``, at most 0.5: 2.4e-5 for float32, 3.7e-11 for float64, 0 for
        integers.
    atol : float, optional
        By default the same figure (or `rtol` if that is less), times the largest magnitude in
        `desired` where that is between 0 and 1: small values do not pass just for being small.
    equal_nan : bool, default True
        Whether NaN matches NaN. Infinities must always be equal.
    err_msg : str, optional
        Added to the failure message.

    Raises
    ------
    AssertionError
        With the number of mismatches, and the worst element.

    Examples
    --------
    >>> import npcompat as np
    >>> np.testing.assert_close(np.sqrt(np.float32(2)) ** 2, 2.0)
    >>> np.testing.assert_close(np.float32([1, 2.5]), [1, 2])
    Traceback (most recent call last):
    AssertionError: 1 of 2 elements differ by more than rtol=2.42e-05, atol=2.42e-05 (float32 against int64)
    worst at [1]: actual 2.5, desired 2, difference 0.5, allowed 7.27e-05
    """  # noqa: E501
    __tracebackhide__ = True
    for name, tolerance in ("rtol", rtol), ("atol", atol):
        if tolerance is not None and not tolerance >= 0:
            raise ValueError(f"{name} must be zero or more, not {tolerance!r}")
    if problem := _difference(actual, desired, rtol, atol, equal_nan):
        raise AssertionError(f"{err_msg}\n{problem}" if err_msg else problem)


def _kind(dtype: DType) -> str:
    return _extended.kind(dtype) or dtype.kind


def _numbers(operand: Any) -> Any:
    # numpy.ma keeps the masks of masked arrays in a list, but is slow on a list of numbers.
    values: Any = numpy.ma.asarray(
        numpy.asarray(operand) if _is_python_data(operand) else with_numpy_arrays(operand)
    )
    if _kind(values.dtype) not in "biufc":
        raise TypeError(
            f"assert_close compares numbers, not {values.dtype} data ({reprlib.repr(operand)}); "
            "use assert_equal"
        )
    return values


def _is_python_data(operand: object) -> bool:
    if isinstance(operand, list | tuple):
        return all(map(_is_python_data, operand))
    return type(operand) in (bool, int, float, complex)


def _coarsest(operands: list[tuple[object, DType]]) -> tuple[float, float]:
    """Return the epsilon and the smallest step of the least precise operand; zeros if exact."""
    inexact = [(operand, dtype) for operand, dtype in operands if _kind(dtype) in "fc"]
    if not inexact:
        return 0.0, 0.0
    dtypes = [dtype for operand, dtype in inexact if not _is_python_data(operand)]
    dtypes = dtypes or [numpy.dtype("f8" if current().allow else "f4")]
    limits = [finfo(dtype.type) for dtype in dtypes]
    return max(float(x.eps) for x in limits), max(float(x.smallest_subnormal) for x in limits)


def _difference(
    actual: object, desired: object, rtol: float | None, atol: float | None, equal_nan: bool
) -> str | None:
    left, right = _numbers(actual), _numbers(desired)
    if left.shape != right.shape and left.ndim and right.ndim:
        return f"the shapes differ: actual {left.shape}, desired {right.shape}"
    got, wanted, hidden, hidden_too = numpy.broadcast_arrays(
        left.data, right.data, numpy.ma.getmaskarray(left), numpy.ma.getmaskarray(right)
    )
    if (unequal := numpy.argwhere(hidden != hidden_too)).shape[0]:
        return f"the masks differ, first at {unequal[0].tolist()}"

    eps, step = _coarsest([(actual, left.dtype), (desired, right.dtype)])
    with numpy.errstate(all="ignore"):
        error, size = _errors(got.ravel(), wanted.ravel(), equal_nan)
        error[hidden.ravel()] = size[hidden.ravel()] = 0
        default = min(eps ** (2 / 3), _LOOSEST)
        rtol = default if rtol is None else rtol
        if atol is None:
            scale = min(float(size.max(initial=0)), 1.0) or 1.0
            atol = max(min(rtol, default) * scale, step) if rtol else 0.0
        allowed = atol + rtol * size
        failing = numpy.flatnonzero((error > allowed) | numpy.isnan(error))
        if not failing.size:
            return None
        # NaN counts as the greatest.
        excess = error[failing] / allowed[failing] if atol else error[failing]
        worst = failing[excess.argmax()]
    index = numpy.unravel_index(worst, got.shape)
    return (
        f"{failing.size} of {got.size} elements differ by more than rtol={rtol:.3g}, "
        f"atol={atol:.3g} ({left.dtype} against {right.dtype})\n"
        f"worst at {[int(i) for i in index]}: actual {got[index]!s}, desired {wanted[index]!s}, "
        f"difference {error[worst]:.3g}, allowed {allowed[worst]:.3g}"
    )


def _errors(got: Array, wanted: Array, equal_nan: bool) -> tuple[Array, Array]:
    """Return each difference (NaN where no tolerance could excuse it) and each finite magnitude."""
    kinds = {_kind(got.dtype), _kind(wanted.dtype)}
    native = [x.dtype for x in (got, wanted) if not _extended.kind(x.dtype)]
    wide = numpy.result_type(complex if "c" in kinds else float, *native)
    a, b = got.astype(wide), wanted.astype(wide)
    error, size = abs(a - b), abs(b)
    if kinds <= set("biu"):
        # float64 cannot tell large integers apart.
        large = (abs(a) >= 2**53) | (size >= 2**53)
        error[large] = abs(got[large].astype(object) - wanted[large].astype(object))
    error[~(numpy.isfinite(a) & numpy.isfinite(b))] = numpy.nan
    error[(numpy.isinf(a) & (a == b)) | (equal_nan & numpy.isnan(a) & numpy.isnan(b))] = 0
    size[~numpy.isfinite(size)] = 0
    return error, size
