"""Paddle's dtypes and tensors."""

from types import SimpleNamespace
from typing import Any

import numpy

from npcompat._interop.framework import Arrays, Framework
from npcompat._interop.memory import (
    READ_ONLY,
    STRIDES,
    as_integers,
    copied,
    has_plain_strides,
    is_extended,
    require_host,
)
from npcompat._interop.tables.names import CORE, TORCH_NAMES, same
from npcompat._types import Array, DType

_dtypes: dict[object, DType] = {}  # The equivalents of the dtypes met so far.


def _read(tensor: Any, may_copy: bool) -> Array:
    dtype = _dtypes.get(tensor.dtype)
    if dtype is None:
        dtype = _dtypes[tensor.dtype] = PADDLE.read(tensor.dtype).equivalent()
    if not tensor.is_dense():
        raise TypeError("only dense paddle tensors convert; call to_dense() first")
    if not tensor.place.is_cpu_place():
        require_host(may_copy, False)
        tensor = tensor.cpu()
    # `numpy()` copies, and NumPy's DLPack has no bfloat16 or float8. The detached tensor holds
    # the memory even if the original is given other memory.
    owner, size = tensor.detach(), dtype.itemsize
    if not owner.data_ptr():
        if 0 not in owner.shape:
            raise ValueError("the paddle tensor is not initialised, so it has no data to convert")
        return numpy.empty(owner.shape, dtype)
    interface = {
        "data": (owner.data_ptr(), False),
        "shape": tuple(owner.shape),
        "strides": tuple([stride * size for stride in owner.strides]),
        "typestr": f"V{size}",
    }
    return numpy.asarray(SimpleNamespace(__array_interface__=interface, owner=owner)).view(dtype)


def _write(paddle: Any, array: Array, dtype: Any, may_copy: bool) -> Any:
    if not array.flags.behaved:
        array = copied(array, may_copy, READ_ONLY)
    elif not has_plain_strides(array):
        array = copied(array, may_copy, STRIDES)
    # Through DLPack, because `to_tensor` reads uint16 as bfloat16.
    if is_extended(array.dtype):
        return paddle.from_dlpack(as_integers(array).__dlpack__()).view(dtype)
    return paddle.from_dlpack(array.__dlpack__())


PADDLE = Framework(
    "paddle",
    same(CORE, "bfloat16 float8_e4m3fn float8_e5m2"),
    distribution="paddlepaddle(_gpu|_xpu)?",
    dtype_classes=("dtype", "DataType", "VarType"),
    name_of=lambda dtype: dtype.name,
    aliases=TORCH_NAMES
    | {"FP16": "float16", "FP32": "float32", "FP64": "float64", "BF16": "bfloat16"}
    | {"FP8_E4M3FN": "float8_e4m3fn", "FP8_E5M2": "float8_e5m2"},
    ambiguous={
        "float": "float64 to astype, but paddle.float is float32",
        "int": "int64 to astype, but paddle.int is int32",
        "uint16": "bfloat16 to astype, but paddle.uint16 is uint16",
    },
    arrays=Arrays({"Tensor": _read}, _write),
)
