"""TensorFlow's dtypes and tensors."""

import ctypes
import sys
from ctypes import addressof
from types import SimpleNamespace
from typing import Any

import numpy
from numpy import asarray, ndarray

from npcompat._interop.framework import Arrays, Framework
from npcompat._interop.memory import (
    ALIGNMENT,
    UNALIGNED,
    address,
    as_integers,
    copied,
    read_only,
    require_copy,
    require_host,
)
from npcompat._interop.tables.names import (
    C_NAMES,
    CORE,
    FLOAT8,
    numbered,
    same,
)
from npcompat._types import Array

_DLPACK_BFLOAT = 4
_DLPACK_NUMBERS = frozenset(numpy.dtype(code).num for code in "?bBhHiIlLqQefdFD")


class _DLTensor(ctypes.Structure):
    """The first fields of DLPack's description of a tensor."""

    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
    )


# This finds an address several times faster than `array.ctypes` does.
_first_byte: Any = (ctypes.c_char * 0).from_buffer
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _read(tensor: Any, may_copy: bool) -> Array:
    if not may_copy:
        require_host(may_copy, "CPU" in tensor.backing_device)
    array = tensor.__array__()  # Unlike `numpy()`, this does not copy.
    if type(array) is not ndarray:  # A 0-d tensor gives a scalar.
        return _read(sys.modules["tensorflow"].reshape(tensor, [1]), may_copy).reshape(())
    # Quantised data comes as integers, and is refused here.
    if array.dtype.kind in "iuO" and TENSORFLOW.read(tensor.dtype).equivalent().hasobject:
        require_copy(may_copy, "strings become Python objects")
    return read_only(array)


def _read_variable(variable: Any, may_copy: bool) -> Array:
    return _read(sys.modules["tensorflow"].convert_to_tensor(variable), may_copy)


def _write(tf: Any, array: Array, dtype: Any, may_copy: bool) -> Any:
    is_bfloat16 = dtype is tf.bfloat16
    if not is_bfloat16 and array.dtype.num not in _DLPACK_NUMBERS:
        require_copy(may_copy, f"TensorFlow cannot import {dtype.name} data through DLPack")
        with tf.device("CPU"):
            # `constant` keeps the memory of an aligned array of some dtypes, so give it its own.
            return tf.constant(array.copy(), dtype)
    if not array.flags.carray:
        array = _exportable(array, may_copy)
    bits = as_integers(array) if is_bfloat16 else array
    # TensorFlow would take unaligned memory, and abort the process in a later operation.
    if addressof(_first_byte(bits)) % ALIGNMENT:
        return _write(tf, copied(array, may_copy, UNALIGNED), dtype, may_copy)
    capsule = bits.__dlpack__()
    if is_bfloat16:
        _DLTensor.from_address(_capsule_pointer(capsule, b"dltensor")).type_code = _DLPACK_BFLOAT
    return tf.experimental.dlpack.from_dlpack(capsule)


def _exportable(array: Array, may_copy: bool) -> Array:
    """Return the data in C order and marked writable, which TensorFlow's DLPack needs.

    Its tensors are immutable, so it does not write to them.
    """
    if not (array.flags.c_contiguous and array.flags.aligned):
        return copied(array, may_copy, UNALIGNED)
    interface = array.__array_interface__ | {"data": (address(array), False)}
    alias = asarray(SimpleNamespace(__array_interface__=interface, owner=array))
    return alias.view(array.dtype)


_CODES = numbered(
    "float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 "
    "bfloat16 qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64 "
    "float8_e5m2 float8_e4m3fn float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2fnuz "
    "int4 uint4 int2 uint2 float4_e2m1fn",
    start=1,
)
TENSORFLOW = Framework(
    "tensorflow",
    same(CORE, FLOAT8, "bfloat16 float8_e4m3b11fnuz float4_e2m1fn int2 int4 uint2 uint4")
    | {"string": "object"},
    distribution="tensorflow(_(cpu|gpu|macos|intel|rocm|aarch64|cpu_aws))?|tf_nightly(_cpu)?",
    dtype_classes=("DType",),
    name_of=lambda dtype: dtype.name,
    make=lambda tf, name: getattr(tf if hasattr(tf, name) else tf.dtypes.experimental, name),
    aliases=C_NAMES | {f"{name}_ref": name for name in _CODES.values()},
    codes=_CODES | {code + 100: name for code, name in _CODES.items()},
    bits={"qint8": 8, "quint8": 8, "qint16": 16, "quint16": 16, "qint32": 32},
    arrays=Arrays({"EagerTensor": _read, "Variable": _read_variable}, _write),
)
