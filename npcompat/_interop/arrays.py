"""The conversions of arrays. Each goes through a NumPy view, and none applies the policy."""

import reprlib
from typing import Any

import numpy
from numpy import ndarray

from npcompat._interop import lookup
from npcompat._interop.convert import to_framework_dtype
from npcompat._interop.framework import Framework, Reader, Writer
from npcompat._interop.memory import aligned_copy, copied, is_extended, require_copy
from npcompat._types import NUMPY_VALUES, Array, DType

_PYTHON_NUMBERS = frozenset([bool, int, float, complex])
_CPU = 1  # DLPack's code for the host.

_readers: dict[type, Reader] = {}
# For each target, by the `id` of a dtype: how to write, with the module, the target's dtype, and
# the dtype itself, which is held so that its `id` stays its own.
_routes: dict[str, dict[int, tuple[Writer, Any, Any, DType]]] = {}


def forget() -> None:
    """Drop every cached answer, after a change to the tables."""
    _readers.clear()
    _routes.clear()


def to_numpy(x: object, *, copy: bool | None = None) -> Array:
    """Return any framework's array as a NumPy array of the same dtype, shape and values.

    Memory is shared where the framework allows it, and the result is then read-only if the
    source is immutable. Gradients are left behind, and data on a device is copied to the host.

    Parameters
    ----------
    x : array
        An array or tensor of any framework, or anything else that NumPy reads as an array.
    copy : bool, optional
        As in `numpy.asarray`: True always copies, None only if it must, and False never.

    Raises
    ------
    TypeError
        If `x` is not an array with data, or NumPy and ml_dtypes lack its dtype.
    ValueError
        If it holds nulls, or `copy` is False and the memory cannot be shared.

    Examples
    --------
    >>> import npcompat as np, array_api_strict as xp
    >>> x = xp.zeros(2, dtype=xp.int8)
    >>> np.to_numpy(x)[0] = 7
    >>> x
    Array([7, 0], dtype=array_api_strict.int8)
    """
    try:
        read = _readers[type(x)]
    except KeyError:
        read = _reader_of(x)
    if copy is None:
        return read(x, True)
    return read(x, True).copy("K") if _is_true(copy) else read(x, False)


def to_framework(x: object, framework: str, *, copy: bool | None = None) -> Any:
    """Return any framework's array as another's, with the same dtype, shape and values.

    Memory is shared where both sides allow it. Read-only data is copied for a target that could
    write to it. An array that already is the target's is returned as it is, unless `copy` is True.

    Parameters
    ----------
    x : array
        As for `to_numpy`.
    framework : str
        The target, as for `to_framework_dtype`. TensorRT and safetensors have no arrays.
    copy : bool, optional
        As in `numpy.asarray`: True always copies, None only if it must, and False never.

    Raises
    ------
    TypeError
        If the target cannot hold this dtype exactly. Nothing is ever cast.
    ValueError
        If `x` holds nulls or masked values, or `copy` is False and the memory cannot be shared.

    Examples
    --------
    >>> import npcompat as np
    >>> np.to_framework(np.arange(2, dtype=">i2"), "array_api_strict")
    Array([0, 1], dtype=array_api_strict.int16)
    """
    if type(x) is ndarray and (copy is None or copy is False):
        try:
            write, module, dtype, _ = _routes[framework][id(x.dtype)]
        except (KeyError, TypeError):
            pass
        else:
            return write(module, x, dtype, copy is None)
    if framework == "numpy":
        return to_numpy(x, copy=copy)
    target, must_copy = lookup.framework_named(framework), _is_true(copy)
    may_copy = must_copy or copy is None
    if target.arrays is None or target.arrays.write is None:
        raise TypeError(
            f"{framework} has dtypes, but no arrays that to_framework can make; use "
            "to_framework_dtype, or give register_framework a from_numpy function"
        )
    read = _readers.get(type(x)) or _reader_of(x)
    if not must_copy and _owner(x) is target:
        return x
    array = _plain(read(x, may_copy))
    if not array.dtype.isnative:
        array = copied(array, may_copy, "its byte order is not native")
    elif must_copy:
        array = aligned_copy(array)
    route = _routes.get(framework, {}).get(id(array.dtype))
    if route is None:
        route = _route(target, target.arrays.write, array)
        array = array.view(route[-1])
    return route[0](route[1], array, route[2], may_copy)


def with_numpy_arrays(data: object) -> object:
    """Return `data` with each framework's array in it, also in nested lists, as NumPy's."""
    if isinstance(data, list | tuple):
        return [x if type(x) in _PYTHON_NUMBERS else with_numpy_arrays(x) for x in data]
    framework = _owner(data)
    if framework is None:
        is_foreign = hasattr(data, "__dlpack__") and not hasattr(data, "__array__")
    else:
        is_foreign = _reader_in(framework, type(data)) is not None
    return to_numpy(data) if is_foreign else data


def _is_true(copy: object) -> bool:
    if isinstance(copy, str):
        raise ValueError(f"copy must be True, False or None, not {copy!r}")
    return bool(copy)


def _route(target: Framework, write: Writer, array: Array) -> tuple[Writer, Any, Any, DType]:
    dtype = array.dtype
    own = to_framework_dtype(dtype, target.name)
    if dtype.hasobject:
        for item in array.flat:
            if not isinstance(item, str | bytes):
                raise TypeError(
                    f"{target.name} takes an object array only of strings, not one that holds "
                    f"{reprlib.repr(item)}"
                )
        return write, target.module, own, dtype
    # One dtype object stands for its equals: torch refuses `ulonglong`, which equals uint64.
    dtype = numpy.dtype(dtype.str if dtype.kind in "iu" and not is_extended(dtype) else dtype)
    route = write, target.module, own, dtype
    if dtype.isbuiltin:  # The others are made anew for each array, so the cache would only grow.
        _routes.setdefault(target.name, {})[id(dtype)] = route
    return route


def _plain(array: Array) -> Array:
    if type(array) is not ndarray and numpy.ma.is_masked(array):
        raise ValueError("the array has masked values, which would be lost; call filled() first")
    return numpy.asarray(array)


def _owner(x: object) -> Framework | None:
    """Return the framework of an array: by its class, or for a registered one by its dtype."""
    if isinstance(x, (*NUMPY_VALUES, type, list, tuple)):
        return None
    framework = lookup.framework_of(x)
    if framework is None and (element := lookup.foreign_element(getattr(x, "dtype", None))):
        framework = lookup.by_name.get(element.framework)
        return framework if framework is not None and not framework.packages else None
    return framework


def _reader_in(framework: Framework, cls: type) -> Reader | None:
    readers = framework.arrays.readers if framework.arrays else {}
    return next((readers[c.__name__] for c in cls.__mro__ if c.__name__ in readers), None)


def _reader_of(x: object) -> Reader:
    framework = _owner(x)
    read = read_by_protocol if framework is None else _reader_in(framework, type(x))
    if read is None or isinstance(x, type):
        raise TypeError(
            f"{type(x).__module__}.{type(x).__name__} is not a dense array that holds data"
        )
    # The class of any other array says nothing: its dtype could be any registered framework's.
    if isinstance(x, NUMPY_VALUES) or (framework is not None and framework.packages):
        if len(_readers) >= lookup.CACHE_SIZE:
            _readers.clear()
        _readers[type(x)] = read
    return read


def read_by_protocol(x: Any, may_copy: bool) -> Array:
    """Read NumPy's own arrays, Python's data, and any array with one of the usual protocols."""
    if isinstance(x, ndarray):
        return x if type(x) is ndarray or hasattr(x, "mask") else numpy.asarray(x)
    if hasattr(x, "dtypes") and not hasattr(x, "dtype"):
        raise TypeError("a table has a dtype for each column; convert its columns one by one")
    if isinstance(x, (list, tuple, numpy.generic, *_PYTHON_NUMBERS)):
        require_copy(may_copy, f"a {type(x).__name__} has no memory to share")
        return numpy.asarray(with_numpy_arrays(x))
    has_dlpack = hasattr(x, "__dlpack__")
    if has_dlpack and (not hasattr(x, "__array__") or x.__dlpack_device__()[0] != _CPU):
        array = numpy.from_dlpack(x, device="cpu", copy=None if may_copy else False)
    else:
        array = numpy.asarray(x, copy=None if may_copy else False)
    if array.dtype.hasobject and not array.ndim:
        raise TypeError(f"{reprlib.repr(x)} is not a dense array of NumPy or of a known framework")
    return checked_dtype(x, array)


def checked_dtype(x: object, array: Array) -> Array:
    """Return the array that was made of `x`, unless `x` says that it holds another dtype."""
    dtype = getattr(x, "dtype", None)
    # A bare code or name could mean anything.
    if dtype is None or type(dtype) in (int, str):
        return array
    if not isinstance(dtype, numpy.dtype | type) and lookup.foreign_element(dtype) is None:
        raise TypeError(
            f"the {type(x).__name__} holds {dtype}, which is no dtype of NumPy or of a known "
            "framework; convert it with its own methods, or use register_framework"
        )
    if array.dtype != (stated := lookup.element_of(dtype).equivalent()):
        raise TypeError(
            f"the {type(x).__name__} holds {stated}, but gives NumPy {array.dtype}; "
            "give register_framework a to_numpy function for it"
        )
    return array
