"""Narrowing: which dtypes are double, and how data that holds them becomes single."""

import copy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

import numpy
from numpy import ndarray

from npcompat import _extended
from npcompat._policy import current
from npcompat._strides import compact_cast
from npcompat._types import NUMPY_VALUES, DType

T = TypeVar("T")
_Done = dict[int, Any]

FLOAT32, FLOAT64 = numpy.dtype("float32"), numpy.dtype("float64")
COMPLEX64, COMPLEX128 = numpy.dtype("complex64"), numpy.dtype("complex128")

#: float32's epsilon, its largest number, and its smallest with full precision.
EPSILON, LARGEST, SMALLEST = 2.0**-23, (2 - 2.0**-23) * 2.0**127, 2.0**-126

# Keyed by the dtype's class: that covers both byte orders, and some dtypes have no hash.
SINGLE_OF: dict[type, DType] = {type(FLOAT64): FLOAT32, type(COMPLEX128): COMPLEX64}
DOUBLE_OF: dict[type, DType] = {type(FLOAT32): FLOAT64, type(COMPLEX64): COMPLEX128}

_SINGLE_SCALAR: dict[type, Callable[[Any], Any]] = {
    numpy.float64: numpy.float32,
    numpy.complex128: numpy.complex64,
}
_NEVER_DOUBLE = frozenset(
    {bool, int, float, complex, str, bytes, type(None), *numpy.sctypeDict.values()}
    - set(_SINGLE_SCALAR)
)
_OWNS_NO_OTHER_ARRAY = _NEVER_DOUBLE | {ndarray, list}


def is_single(value: object) -> bool:
    """Return whether `value` is an array or scalar of float32 or complex64."""
    return type(getattr(value, "dtype", None)) in DOUBLE_OF


def is_labelled(value: Any) -> bool:
    """Return whether this is an object of pandas or xarray."""
    return hasattr(type(value), "to_numpy") and hasattr(type(value), "__array_ufunc__")


def double_for(dtype: object) -> DType | None:
    """Return the double dtype above a single one, float16, bfloat16 or float8; else None."""
    double = DOUBLE_OF.get(type(dtype))
    if double is None and isinstance(dtype, numpy.dtype) and dtype.itemsize <= 2:
        return FLOAT64 if "f" in (dtype.kind, _extended.kind(dtype)) else None
    return double


def widened(value: Any) -> Any:
    """Return a single NumPy array or scalar in double, and anything else as it is."""
    if isinstance(value, NUMPY_VALUES) and type(value.dtype) in DOUBLE_OF:
        return compact_cast(value, DOUBLE_OF[type(value.dtype)])
    return value


def narrow(x: T) -> T:
    """Apply the policy to data that comes from elsewhere.

    Parameters
    ----------
    x : array, scalar, or a list, tuple or dict of them
        Python's own numbers have no precision of their own, and stay as they are.

    Returns
    -------
    The same data with double made single if float64 is off; `x` itself where nothing changes.

    Examples
    --------
    >>> import numpy, npcompat as np
    >>> with np.allow_float64(False):
    ...     np.narrow({"weights": numpy.ones(2), "steps": 3})
    {'weights': array([1., 1.], dtype=float32), 'steps': 3}
    """
    return x if current().allow else cast(T, rounded(x))


def rounded(value: Any) -> Any:
    """Return `value` with all its double data made single, whatever the policy."""
    return _narrowed(value, None, None)


def settle(result: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
    """Narrow what a call newly made, but never an argument or a view of existing memory."""
    kind = type(result)
    if kind is ndarray:
        single = SINGLE_OF.get(type(result.dtype))
        if single is None:
            return result
        if result.base is None and not kwargs:
            for argument in args:
                if argument is result or type(argument) not in _OWNS_NO_OTHER_ARRAY:
                    break
                if type(argument) is ndarray and argument.dtype.hasobject:
                    break
            else:
                return result.astype(single)
    elif kind is numpy.float64:
        return numpy.float32(float(result))  # NumPy converts Python's float three times as fast
    elif kind in _NEVER_DOUBLE:
        return result
    elif kind in _SINGLE_SCALAR:
        return _SINGLE_SCALAR[kind](result)
    return _narrowed(result, (*args, *kwargs.values()), None)


def _narrowed(value: Any, arguments: tuple[Any, ...] | None, done: _Done | None) -> Any:
    """Narrow `value`, sparing what belongs to `arguments`. `done` keeps shared items shared."""
    kind = type(value)
    if kind in _NEVER_DOUBLE:
        return value
    if kind in _SINGLE_SCALAR:
        return _SINGLE_SCALAR[kind](value)
    if isinstance(value, ndarray):
        single = SINGLE_OF.get(type(value.dtype))
        if single is None or (arguments is not None and _existed(value, arguments)):
            return value
        return value.astype(single) if kind is ndarray else _narrowed_subclass(value, single)
    if arguments is not None and any(value is argument for argument in _flattened(arguments)):
        return value
    if isinstance(value, (tuple, list, dict)):
        return _narrowed_container(value, arguments, done)
    if hasattr(kind, "__array_ufunc__") or hasattr(kind, "__array_function__"):
        return cast_foreign(value, SINGLE_OF)
    return value


def _flattened(arguments: Iterable[Any]) -> Iterator[Any]:
    for argument in arguments:
        yield argument
        if type(argument) is tuple:  # as in out=(a, b)
            yield from argument
        elif isinstance(argument, ndarray) and argument.dtype.kind == "O":
            yield from argument.flat


def _existed(array: ndarray[Any, Any], arguments: tuple[Any, ...]) -> bool:
    """Return whether a result's memory was there before the call."""
    owner: Any = array
    while isinstance(owner, ndarray) and owner.base is not None:
        owner = owner.base
    if not isinstance(owner, ndarray):
        return True  # a buffer, a mapped file or another library's tensor
    for argument in _flattened(arguments):
        if argument is array or argument is owner:
            return True
        # As plain arrays, so that no __array_function__ is asked.
        if _is_in_memory(argument) and numpy.may_share_memory(
            numpy.asarray(argument), numpy.asarray(owner)
        ):
            return True
    return False


def _is_in_memory(value: Any) -> bool:
    """Return whether this is an array, or a labelled one that holds an array and is not lazy."""
    if isinstance(value, ndarray):
        return True
    return is_labelled(value) and getattr(value, "__dask_graph__", type(None))() is None


def _narrowed_subclass(array: Any, single: DType) -> Any:
    masked = sys.modules.get("numpy.ma")
    if masked is None or not isinstance(array, masked.MaskedArray):
        return array.astype(single)
    if array is masked.masked:
        return array
    with numpy.errstate(all="ignore"):
        result = array.astype(single)
    # Values under the mask mean nothing, so only the others may warn of overflow.
    if numpy.isinf(result.data).any():
        array.compressed().astype(single)
    return result


def _narrowed_container(
    container: Any, arguments: tuple[Any, ...] | None, done: _Done | None
) -> Any:
    before = container.values() if isinstance(container, dict) else container
    done = {} if done is None else done
    for item in before:
        if id(item) not in done:
            done[id(item)] = _narrowed(item, arguments, done)
    after = [done[id(item)] for item in before]
    if all(new is old for new, old in zip(after, before, strict=True)):
        return container
    if isinstance(container, tuple):
        return getattr(container, "_make", type(container))(after)
    result = copy.copy(container)
    keys = list(container) if isinstance(container, dict) else range(len(after))
    for key, item in zip(keys, after, strict=True):
        result[key] = item
    return result


def cast_foreign(value: Any, dtypes: dict[type, DType]) -> Any:
    """Cast a Dask, xarray or pandas object by its own `astype`, which keeps it lazy."""
    if not hasattr(value, "astype"):
        return value
    if hasattr(value, "data_vars"):  # xarray.Dataset
        changed = {
            name: x.astype(dtypes[type(x.dtype)])
            for name, x in value.data_vars.items()
            if type(x.dtype) in dtypes
        }
        return value.assign(changed) if changed else value
    if hasattr(type(value), "columns") and hasattr(value, "dtypes"):  # a data frame
        changed = {
            name: dtypes[type(dtype)]
            for name, dtype in value.dtypes.items()
            if type(dtype) in dtypes
        }
        return value.astype(changed) if changed else value
    dtype = dtypes.get(type(getattr(value, "dtype", None)))
    return value if dtype is None else value.astype(dtype)
