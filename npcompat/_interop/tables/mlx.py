"""MLX's dtypes and arrays."""

import functools
import sys
from typing import Any

from numpy import asarray, ndarray

from npcompat._interop.framework import Arrays, Framework, parse
from npcompat._interop.memory import as_integers, has_plain_strides, is_extended, require_copy
from npcompat._interop.tables.names import REAL, same
from npcompat._types import Array, DType


@functools.cache
def _bfloat16() -> DType:
    return parse("bfloat16")


def _read(x: Any, may_copy: bool) -> Array:
    # `x[i] = value` gives `x` new memory and frees the old, so hold the old by a second handle.
    handle = x.__copy__()
    if x.itemsize != 2 or (buffer := memoryview(handle)).format in "hHe":  # All but bfloat16.
        return asarray(handle)
    if buffer.c_contiguous:
        return ndarray(buffer.shape or (), _bfloat16(), buffer)
    return asarray(handle.view(sys.modules["mlx.core"].uint16)).view(_bfloat16())


def _write(mx: Any, array: Array, dtype: Any, may_copy: bool) -> Any:
    require_copy(may_copy, "mlx keeps arrays only in memory of its own")
    if not (array.flags.aligned and has_plain_strides(array)):
        array = array.copy()
    if is_extended(array.dtype):
        return mx.array(as_integers(array)).view(dtype)
    return mx.array(array, dtype)  # Without the dtype, float64 becomes float32.


MLX = Framework(
    "mlx",
    same(REAL, "bfloat16 complex64"),
    dtype_classes=("Dtype",),
    module="mlx.core",
    make=lambda mx, name: getattr(mx, "bool_" if name == "bool" else name),
    aliases={"bool_": "bool"},
    arrays=Arrays({"array": _read}, _write),
)
