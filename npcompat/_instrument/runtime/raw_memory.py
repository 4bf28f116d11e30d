"""Keeping the bytes of single data from being read as double."""

import contextlib
import ctypes
import weakref
from typing import Any

import numpy
from numpy import ndarray

from npcompat._narrow import DOUBLE_OF, SINGLE_OF, is_single
from npcompat._rules.general import as_dtype
from npcompat._types import Array, Call, DType

# Bytes are known again by this many at their start, wherever they have been in between.
_HEAD = 32
_MOST_HEADS = 4096
_SINGLE_FORMATS = ("f", "Zf")

_single_heads: dict[tuple[bytes, int], None] = {}
_single_addresses: "weakref.WeakValueDictionary[int, Array]" = weakref.WeakValueDictionary()


def _refusal(advice: str) -> TypeError:
    return TypeError(
        f"float64 is off, so this data is float32 and cannot be read as double: {advice}"
    )


_READ_AS_WRITTEN = "read it with the dtype of the array that it came from"
_USE_C_FLOAT = "use c_float, or convert it in a statement marked `# npcompat: float64`"


def _holds_double(dtype: DType) -> bool:
    if dtype.base.names is None:
        return type(dtype.base) in SINGLE_OF
    return any(_holds_double(dtype.base[name]) for name in dtype.base.names)


def _key(head: bytes, size: int) -> tuple[bytes, int]:
    """Zeros say nothing about whose they are, so for them the size must match too."""
    return head[:_HEAD], 0 if any(head[:_HEAD]) else size


def _key_of(array: Any) -> tuple[bytes, int]:
    return _key(numpy.asarray(array).flat[:_HEAD].tobytes(), array.nbytes)


def _note(array: Any, key: tuple[bytes, int]) -> None:
    _single_heads.pop(key, None)
    if is_single(array) and array.size:
        _single_heads[key] = None
        if len(_single_heads) > _MOST_HEADS:
            _single_heads.pop(next(iter(_single_heads)), None)


def _is_single_data(buffer: Any) -> bool:
    """Return whether this is a single array's memory, or bytes that were made from one."""
    try:
        view = memoryview(buffer)
    except (TypeError, ValueError):
        return False
    with view:
        if view.format.lstrip("<=>") in _SINGLE_FORMATS or is_single(view.obj):
            return True
        is_bytes = view.itemsize == 1 and view.c_contiguous and view.nbytes
        return bool(is_bytes) and _key(bytes(view.cast("B")[:_HEAD]), view.nbytes) in _single_heads


def gives_bytes(function: Call) -> Call:
    """For `tobytes`, `tofile`, `bytes` and `bytearray`."""

    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        source: Any = (
            args[0] if isinstance(function, type) and args else getattr(function, "__self__", None)
        )
        source = source.obj if type(source) is memoryview else source
        if issubclass(type(source), ndarray) and source.dtype.kind in "fc":
            _note(
                source,
                _key_of(source) if result is None else _key(bytes(result[:_HEAD]), len(result)),
            )
        return result

    return call


def reads_bytes(function: Call) -> Call:
    """For `frombuffer`, `fromfile` and `memmap`."""

    def call(*args: Any, **kwargs: Any) -> Any:
        source = args[0] if args else kwargs.get("buffer")
        dtype = as_dtype(args[1] if len(args) > 1 else kwargs.get("dtype"))
        if dtype is None or type(dtype.base) not in SINGLE_OF:
            return function(*args, **kwargs)
        if _is_single_data(source):
            raise _refusal(_READ_AS_WRITTEN)
        result = function(*args, **kwargs)
        is_new = getattr(result, "mode", None) == "w+"
        if _holds_double(result.dtype) and not is_new and _key_of(result) in _single_heads:
            raise _refusal(_READ_AS_WRITTEN)
        return result

    return call


def unpacks(function: Call) -> Call:
    """For `struct`, `array` and `memoryview`, which read bytes as a code such as "d" says."""
    owner = getattr(function, "__self__", None)

    def call(*args: Any, **kwargs: Any) -> Any:
        own_code = getattr(owner, "typecode", getattr(owner, "format", None))
        given = (*args[:1], owner) if type(owner) is memoryview else (own_code, *args)
        code, data, *_ = *(x for x in given if x is not None), None, None
        is_double = str(code).strip("b'@=<>! 0123456789")[:1] == "d"
        # An array takes the values of anything but bytes.
        is_read = not isinstance(function, type) or isinstance(data, (bytes, bytearray))
        if is_double and is_read and _is_single_data(data):
            raise _refusal(_READ_AS_WRITTEN)
        return function(*args, **kwargs)

    return call


def view(method: Any) -> Call:
    """`view(float)` and `view(complex)` of single data are single."""
    array = method.__self__

    def call(*args: Any, **kwargs: Any) -> Any:
        asked = args[0] if args else kwargs.get("dtype")
        dtype = None if asked is None else as_dtype(asked)
        if dtype is None:
            return method(*args, **kwargs)
        if not _holds_double(dtype):
            if dtype.itemsize == 1 and is_single(array):
                _note(array, _key_of(array))
        elif type(array.dtype) in DOUBLE_OF and type(dtype) in SINGLE_OF:
            kwargs.pop("dtype", None)
            return method(SINGLE_OF[type(dtype)].newbyteorder(dtype.byteorder), *args[1:], **kwargs)
        elif _is_single_data(array) or is_single(array):
            raise _refusal("build the new dtype from the array's own")
        return method(*args, **kwargs)

    return call


def _is_c_double(kind: Any) -> bool:
    """Return whether a ctypes type is a double, or pointers to or arrays of them."""
    while isinstance(kind, type) and issubclass(kind, (ctypes.Array, ctypes._Pointer)):
        kind = kind._type_
    return isinstance(kind, type) and issubclass(kind, ctypes.c_double)


def notes_address(array: Any, interface: Any) -> Any:
    """For `x.ctypes`: remember whose memory the address is, for as long as that lives."""
    if issubclass(type(array), ndarray) and is_single(array):
        base = array.base
        _single_addresses[interface.data] = base if is_single(base) else array
    return interface


def _points_to_single(pointer: Any) -> bool:
    with contextlib.suppress(ctypes.ArgumentError):
        return ctypes.cast(pointer, ctypes.c_void_p).value in _single_addresses
    return False


def data_as(method: Any) -> Call:
    def call(obj: Any) -> Any:
        if _is_c_double(obj) and _points_to_single(method.__self__):
            raise _refusal(_USE_C_FLOAT)
        return method(obj)

    return call


def cast(function: Call) -> Call:
    def call(obj: Any, typ: Any) -> Any:
        if _is_c_double(typ) and (_points_to_single(obj) or _is_single_data(obj)):
            raise _refusal(_USE_C_FLOAT)
        return function(obj, typ)

    return call


def over_memory(method: Any) -> Call:
    """For `from_buffer`, `from_buffer_copy` and `from_address` of ctypes' types."""

    def call(source: Any, /, *rest: Any) -> Any:
        is_address = type(source) is int
        if _is_c_double(method.__self__) and (
            source in _single_addresses if is_address else _is_single_data(source)
        ):
            raise _refusal(_USE_C_FLOAT)
        return method(source, *rest)

    return call
