"""Arrow's types, arrays and tensors."""

import sys
from typing import Any

import numpy
from numpy import from_dlpack

from npcompat._interop.framework import Arrays, Framework
from npcompat._interop.memory import STRIDES, copied, has_plain_strides, read_only, require_copy
from npcompat._interop.tables.names import INTEGERS, same
from npcompat._types import Array

_DAYS = numpy.iinfo(numpy.int32)


def _bits(dtype: Any) -> int | None:
    try:
        return int(dtype.bit_width)
    except ValueError:  # Arrow's way to say that the elements vary in size.
        return None


_SCALAR = "a pyarrow scalar keeps its value in itself"


def _read_numbers(array: Any, may_copy: bool) -> Array:
    # Arrow makes it read-only.
    return _read(array, may_copy) if array.null_count else from_dlpack(array)


def _read(array: Any, may_copy: bool) -> Array:
    element = PYARROW.read(array.type)
    dtype = element.equivalent()
    if array.null_count and dtype.kind not in "mM":
        raise ValueError(
            f"the pyarrow data has {array.null_count} nulls, which {dtype} cannot hold; "
            "call fill_null() or drop_null() first"
        )
    if array.null_count:
        require_copy(may_copy, "nulls become NaT")
    elif element.bits != 8 * dtype.itemsize:
        require_copy(may_copy, f"pyarrow stores {array.type} in a form of its own")
    elif dtype.kind in "mM":
        return _read_numbers(array.view("int64"), may_copy).view(dtype)
    return read_only(array.to_numpy(zero_copy_only=False))


def _read_chunks(chunked: Any, may_copy: bool) -> Array:
    if chunked.num_chunks > 1:
        require_copy(may_copy, "the pyarrow array is in several chunks")
    return _read(
        chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks(), may_copy
    )


def _read_scalar(scalar: Any, may_copy: bool) -> Array:
    require_copy(may_copy, _SCALAR)
    return _read(sys.modules["pyarrow"].repeat(scalar, 1), may_copy).reshape(())


def _write(pa: Any, array: Array, dtype: Any, may_copy: bool) -> Any:
    kind = array.dtype.kind
    if array.ndim == 0:
        require_copy(may_copy, _SCALAR)
        return _write(pa, array.reshape(1), dtype, may_copy)[0]
    if array.ndim > 1:
        if kind not in "iuf":
            raise TypeError(
                f"pyarrow has no {array.ndim}-dimensional array of {array.dtype}, since its "
                "tensors hold only numbers; flatten or cast the data first"
            )
        fits = array.flags.aligned and has_plain_strides(array)
        return pa.Tensor.from_numpy(array if fits else copied(array, may_copy, STRIDES))
    if kind not in "iuf" and dtype.bit_width != 8 * array.itemsize:
        require_copy(may_copy, f"pyarrow stores {dtype} in a form of its own")
        if kind == "M":
            _check_days(array)
    elif not (array.flags.c_contiguous and array.flags.aligned):
        array = copied(array, may_copy, "a pyarrow array is contiguous and aligned")
    return pa.array(array)


def _check_days(dates: Array) -> None:
    days = dates[~numpy.isnat(dates)].view(numpy.int64)
    if days.size and not _DAYS.min <= days.min() <= days.max() <= _DAYS.max:
        raise ValueError("pyarrow counts days in 32 bits, and a date is too far from 1970 for that")


PYARROW = Framework(
    "pyarrow",
    same(INTEGERS)
    | {"halffloat": "float16", "float": "float32", "double": "float64"}
    | {f"timestamp[{unit}]": f"datetime64[{unit}]" for unit in ("s", "ms", "us", "ns")}
    | {f"duration[{unit}]": f"timedelta64[{unit}]" for unit in ("s", "ms", "us", "ns")}
    | {"date32[day]": "datetime64[D]"},
    dtype_classes=("DataType",),
    name_of=str,
    make=lambda pa, name: pa.type_for_alias(name),
    dtype_of=lambda array: getattr(array, "type", None),
    aliases={"date32": "date32[day]", "date64": "date64[ms]"},
    read_only={"date64[ms]": "datetime64[ms]"}
    | dict.fromkeys(same("string large_string string_view"), "object")
    | dict.fromkeys(same("binary large_binary binary_view"), "object"),
    bits={"bool": 1, "date32[day]": 32},
    bits_of=_bits,
    arrays=Arrays(
        dict.fromkeys(["IntegerArray", "FloatingPointArray"], _read_numbers)
        | {"Array": _read, "ChunkedArray": _read_chunks, "Scalar": _read_scalar}
        | {"Tensor": lambda tensor, may_copy: read_only(tensor.to_numpy())},
        _write,
    ),
)
