"""PyTorch's dtypes and tensors."""

import sys
from typing import Any

from npcompat._interop.framework import Arrays, Framework
from npcompat._interop.memory import (
    READ_ONLY,
    STRIDES,
    as_integers,
    copied,
    has_plain_strides,
    is_extended,
    require_copy,
    require_host,
)
from npcompat._interop.tables.names import CORE, FLOAT8, TORCH_NAMES, same
from npcompat._types import Array, DType

# For each dtype met so far: NumPy's, and if `Tensor.numpy` refuses it, the integers of its size.
_readings: dict[object, tuple[DType, object]] = {}


def _reading(dtype: Any) -> tuple[DType, object]:
    equivalent = TORCH.read(dtype).equivalent()
    integers = getattr(sys.modules["torch"], f"int{8 * equivalent.itemsize}", None)
    return _readings.setdefault(dtype, (equivalent, integers if is_extended(equivalent) else None))


def _read(tensor: Any, may_copy: bool) -> Array:
    dtype, integers = _readings.get(tensor.dtype) or _reading(tensor.dtype)
    try:
        array: Array = (
            tensor.numpy() if integers is None else tensor.view(integers).numpy().view(dtype)
        )
    except (RuntimeError, TypeError):
        # torch checks for gradients, lazy bits, devices and layouts faster than we could.
        tensor = _resolved(tensor, may_copy)
        bits = tensor if integers is None else tensor.view(integers)
        array = bits.numpy(force=True).view(dtype)
    return array


def _resolved(tensor: Any, may_copy: bool) -> Any:
    """Return a tensor whose memory is on the host and holds its values as they are."""
    if tensor.is_meta:
        raise ValueError("a torch tensor on the meta device has no data to convert")
    if tensor.is_nested or tensor.layout is not sys.modules["torch"].strided:
        raise TypeError(
            "only dense torch tensors convert; call to_dense() or to_padded_tensor() first"
        )
    require_host(may_copy, tensor.is_cpu)
    if tensor.is_conj() or tensor.is_neg():
        require_copy(may_copy, "the tensor has torch's conjugate or negative bit set")
    return tensor.detach().cpu().resolve_conj().resolve_neg()


def _write(torch: Any, array: Array, dtype: Any, may_copy: bool) -> Any:
    if not array.flags.behaved:
        array = copied(array, may_copy, READ_ONLY)
    _, integers = _readings.get(dtype) or _reading(dtype)
    try:
        if integers is None:
            return torch.from_numpy(array)
        return torch.from_numpy(as_integers(array)).view(dtype)
    except ValueError:
        if has_plain_strides(array):
            raise
    return _write(torch, copied(array, may_copy, STRIDES), dtype, may_copy)


TORCH = Framework(
    "torch",
    same(CORE, FLOAT8, "bfloat16 complex32 float8_e8m0fnu int1 int2 int4 uint1 uint2 uint4"),
    dtype_classes=("dtype",),
    aliases=TORCH_NAMES | {"chalf": "complex32", "bit": "uint1"},
    bits_of=lambda dtype: 8 * dtype.itemsize,
    bits={"quint4x2": 4, "quint2x4": 2},
    pads_rows=True,
    arrays=Arrays({"Tensor": _read}, _write),
)
