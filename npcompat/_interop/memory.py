"""What the frameworks ask of memory that they share, and the copy that all of them accept."""

import numpy

from npcompat import _extended
from npcompat._types import Array, DType

#: JAX and TensorFlow share only memory that starts at a multiple of this many bytes.
ALIGNMENT = 64

# Why memory cannot be shared, as the end of an error message.
READ_ONLY = "the source is read-only or unaligned, and the target could write to it"
STRIDES = "the target takes no strides that are negative or that split an element"
UNALIGNED = f"the target shares only C-contiguous memory that is aligned to {ALIGNMENT} bytes"
PACKED = "the framework packs several elements of this dtype into a byte"

_INTEGERS = {size: numpy.dtype(f"i{size}") for size in (1, 2, 4)}


def require_copy(may_copy: bool, reason: str) -> None:
    """Raise unless a copy is allowed."""
    if not may_copy:
        raise ValueError(f"copy=False, but the data must be copied: {reason}")


def require_host(may_copy: bool, is_on_host: bool) -> None:
    if not is_on_host:
        require_copy(may_copy, "it is on another device, or spread over several")


def copied(array: Array, may_copy: bool, reason: str) -> Array:
    """Return a copy that any framework can share. An empty array has nothing to copy."""
    require_copy(may_copy or not array.size, reason)
    return aligned_copy(array)


def aligned_copy(array: Array) -> Array:
    """Return a writable copy in C order and native byte order, aligned to `ALIGNMENT`."""
    if array.dtype.hasobject:
        return array.copy()
    memory = numpy.empty(array.nbytes + ALIGNMENT, numpy.uint8)
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    copy: Array = numpy.ndarray(array.shape, dtype, memory, -address(memory) % ALIGNMENT)
    copy[...] = array
    return copy


def address(array: Array) -> int:
    return array.ctypes.data


def has_plain_strides(array: Array) -> bool:
    """Return whether every stride is a whole number of elements, and none is negative."""
    return all(stride >= 0 and not stride % array.itemsize for stride in array.strides)


def read_only(array: Array) -> Array:
    array.setflags(False)  # type: ignore[call-arg,unused-ignore]  # The keyword takes twice as long.
    return array


def is_extended(dtype: DType) -> bool:
    """Return whether this is one of ml_dtypes' types, which NumPy's DLPack does not carry."""
    return dtype.isbuiltin == _extended.USER_DEFINED


def is_packed(dtype: DType) -> bool:
    """Return whether an element needs fewer than the eight bits that ml_dtypes gives it."""
    return is_extended(dtype) and dtype.itemsize == 1 and "float8" not in dtype.type.__name__


def as_integers(array: Array) -> Array:
    """View the elements as integers of the same size, which every route carries unchanged."""
    return array.view(_INTEGERS[array.itemsize])
