"""JAX's dtypes and arrays."""

import sys
from typing import Any

import numpy

from npcompat._interop.framework import Arrays, Framework
from npcompat._interop.memory import (
    ALIGNMENT,
    PACKED,
    UNALIGNED,
    address,
    copied,
    is_packed,
    require_copy,
    require_host,
)
from npcompat._interop.tables.names import CORE, FLOAT8, same
from npcompat._types import Array


def _read(x: Any, may_copy: bool) -> Array:
    if not may_copy:
        dtype = JAX.read(x.dtype).equivalent()
        first, *others = x.devices()
        require_host(may_copy, first.platform == "cpu" and not others)
        if is_packed(dtype):
            require_copy(may_copy, PACKED)
    return numpy.asarray(x)  # JAX makes it read-only.


def _write(_: Any, array: Array, dtype: Any, may_copy: bool) -> Any:
    jax = sys.modules["jax"]
    if jax.dtypes.canonicalize_dtype(array.dtype) != array.dtype:
        raise TypeError(
            f"jax would narrow {array.dtype} data, because its x64 mode is off; call "
            "jax.config.update('jax_enable_x64', True), or cast the data first"
        )
    if dtype.__name__.startswith("float6_"):
        raise TypeError(f"jax names the dtype {array.dtype}, but has no arrays of it on a CPU")
    # Where JAX copies, it does so in the background, and would see a later write to the source.
    if is_packed(array.dtype):
        array = copied(array, may_copy, PACKED)
    elif not array.flags.c_contiguous or address(array) % ALIGNMENT:
        array = copied(array, may_copy, UNALIGNED)
    # Naming a device commits the array to it, so name one only where the default is no CPU.
    host = None if jax.default_backend() == "cpu" else jax.local_devices(backend="cpu")[0]
    return jax.device_put(array, host, may_alias=True)


JAX = Framework(
    "jax",
    same(CORE, FLOAT8, "bfloat16 float8_e3m4 float8_e4m3 float8_e4m3b11fnuz float8_e8m0fnu")
    | same("float4_e2m1fn float6_e2m3fn float6_e3m2fn int1 int2 int4 uint1 uint2 uint4"),
    packages=("jax", "jaxlib"),
    dtype_classes=("_ScalarMeta", "ExtendedDType"),
    name_of=lambda dtype: str(getattr(dtype, "dtype", dtype)),
    module="jax.numpy",
    arrays=Arrays({"ArrayImpl": _read}, _write),
)
