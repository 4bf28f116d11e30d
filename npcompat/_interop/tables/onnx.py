"""ONNX's dtypes and tensors, and the messages that hold them."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy

from npcompat._interop.framework import Arrays, Framework
from npcompat._interop.memory import read_only, require_copy
from npcompat._interop.tables.names import FLOAT8, INTEGERS, numbered, same
from npcompat._types import Array

# The attributes in which standard operators, such as Cast, give the code of a dtype.
_DTYPE_ATTRIBUTES = frozenset(
    [
        "to",
        "dtype",
        "output_dtype",
        "output_datatype",
        "precision",
        "softmax_precision",
        "stash_type",
    ]
)


def _code(proto: Any) -> int | None:
    """Return the code in a tensor, or in the description of a graph's input or output."""
    fields = {
        "TensorProto": "data_type",
        "SparseTensorProto": "values",
        "ValueInfoProto": "type",
        "Tensor": "elem_type",
        "SparseTensor": "elem_type",
    }
    while not isinstance(proto, int):
        kind = type(proto).__name__
        field = proto.WhichOneof("value") if kind == "TypeProto" else fields.get(kind)
        if field is None:
            return None
        proto = getattr(proto, field)
    return proto


_IN_MESSAGE = "an onnx tensor keeps its data inside its message"


def _parts(proto: Any) -> Iterator[tuple[str, object]]:
    """Yield the messages in a message, and a tensor for each dtype that an operator names."""
    is_attribute = type(proto).__name__ == "AttributeProto"
    if is_attribute and proto.name in _DTYPE_ATTRIBUTES and proto.i in _CODES:
        yield ".i", sys.modules["onnx"].TensorProto(data_type=proto.i)
    for field, value in proto.ListFields():
        if hasattr(value, "ListFields"):
            yield f".{field.name}", value
        elif field.message_type is not None:
            yield from ((f".{field.name}[{index}]", item) for index, item in enumerate(value))


def _read(tensor: Any, may_copy: bool) -> Array:
    dtype = ONNX.read_bare(tensor.data_type).equivalent()
    if tensor.data_location == tensor.EXTERNAL:
        raise ValueError(
            f"the data of onnx tensor {tensor.name!r} is in an external file; "
            "load the model with load_external_data=True"
        )
    require_copy(may_copy, _IN_MESSAGE)
    if dtype.hasobject:  # `to_array` drops the NULs at the end of a string.
        strings = [string.decode() for string in tensor.string_data]
        return read_only(numpy.array(strings, object).reshape(tensor.dims))
    return read_only(sys.modules["onnx"].numpy_helper.to_array(tensor))


def _write(onnx: Any, array: Array, code: int, may_copy: bool) -> Any:
    require_copy(may_copy, _IN_MESSAGE)
    return onnx.numpy_helper.from_array(array)


_CODES = numbered(
    "UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64 "
    "COMPLEX64 COMPLEX128 BFLOAT16 FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ "
    "UINT4 INT4 FLOAT4E2M1 FLOAT8E8M0 UINT2 INT2 FLOAT6E2M3 FLOAT6E3M2"
)
ONNX = Framework(
    "onnx",
    {
        name.upper().replace("_", ""): name
        for name in same(INTEGERS, FLOAT8, "float16 bfloat16 complex64 complex128")
        | same("int2 int4 uint2 uint4")
    }
    | {"FLOAT": "float32", "DOUBLE": "float64", "STRING": "object"}
    | {"FLOAT8E8M0": "float8_e8m0fnu", "FLOAT4E2M1": "float4_e2m1fn"}
    | {"FLOAT6E2M3": "float6_e2m3fn", "FLOAT6E3M2": "float6_e3m2fn"},
    distribution="onnx(_weekly)?",
    make=lambda _, name: list(_CODES.values()).index(name),
    dtype_of=_code,
    codes=_CODES,
    bits={"INT2": 2, "UINT2": 2, "INT4": 4, "UINT4": 4, "FLOAT4E2M1": 4}
    | {"FLOAT6E2M3": 6, "FLOAT6E3M2": 6},
    parts_of=lambda x: _parts(x) if hasattr(x, "ListFields") else None,
    arrays=Arrays({"TensorProto": _read}, _write),
)
