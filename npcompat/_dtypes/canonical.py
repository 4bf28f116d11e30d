"""From any spelling of a dtype to the one that the policy allows."""

import contextlib
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy

from npcompat import _extended
from npcompat._dtypes.cache import is_key
from npcompat._narrow import SINGLE_OF
from npcompat._policy import current
from npcompat._types import NUMPY_VALUES, Call, DType

F = TypeVar("F", bound=Call)

_NUMPY_OBJECTS = (numpy.dtype, *NUMPY_VALUES)


def as_numpy(value: Any) -> Any:
    """Return another framework's dtype or array as a NumPy dtype, and anything else as it is."""
    if isinstance(value, str):
        return _extended.scalar_type(value) or value
    if type(value) in (int, float) or isinstance(value, _NUMPY_OBJECTS) or is_key(value):
        return value
    from npcompat._interop import foreign_dtype

    dtype = foreign_dtype(value)
    return value if dtype is None else dtype


def single_dtype(dtype: DType) -> DType:
    """Return the dtype that stands for `dtype` when float64 is off."""
    single = SINGLE_OF.get(type(dtype))
    if single is None:
        return dtype
    return numpy.dtype(single, metadata=dict(dtype.metadata)) if dtype.metadata else single


def documented_as(original: Call) -> Callable[[F], F]:
    """Give a replacement the documentation and signature of NumPy's function."""

    def decorate(function: Any) -> Any:
        function.__doc__, function.__module__ = original.__doc__, "npcompat"
        # Libraries find the functions that dispatch by this attribute.
        if hasattr(original, "__wrapped__"):
            function.__wrapped__ = original
        with contextlib.suppress(ValueError):  # Older NumPy gives C functions no signature.
            function.__signature__ = inspect.signature(original)
        return function

    return cast(Callable[[F], F], decorate)


def canonicalize_dtype(d: Any) -> DType:
    """Return the dtype that `d` means under the current policy.

    With float64 off, float64 becomes float32 and complex128 becomes complex64. Everything
    else stays, structured dtypes and `longdouble` included.

    Parameters
    ----------
    d : dtype-like
        Any spelling that NumPy takes, or another framework's dtype.

    Examples
    --------
    >>> import npcompat as np
    >>> with np.allow_float64(False):
    ...     np.canonicalize_dtype("f8"), np.canonicalize_dtype(int)
    (dtype('float32'), dtype('int64'))
    """
    dtype: DType = d if isinstance(d, numpy.dtype) else numpy.dtype(as_numpy(d))
    return dtype if current().allow else single_dtype(dtype)


def default_float_type() -> type[numpy.floating[Any]]:
    """Return `float64` if it is allowed, and otherwise `float32`.

    Examples
    --------
    >>> import npcompat as np
    >>> with np.allow_float64(False):
    ...     np.default_float_type()
    <class 'numpy.float32'>
    """
    return numpy.float64 if current().allow else numpy.float32


def default_complex_type() -> type[numpy.complexfloating[Any, Any]]:
    """Return `complex128` if float64 is allowed, and otherwise `complex64`.

    Examples
    --------
    >>> import npcompat as np
    >>> np.default_complex_type()
    <class 'numpy.complex128'>
    """
    return numpy.complex128 if current().allow else numpy.complex64
