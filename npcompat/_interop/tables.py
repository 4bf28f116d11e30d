"""One table for each supported framework."""

import re
from typing import Any

from npcompat._interop.framework import Framework

_INTEGERS = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64"
_REAL = f"{_INTEGERS} float16 float32 float64"
_CORE = f"{_REAL} complex64 complex128"
_FLOAT8 = "float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz"
_C_NAMES = {"half": "float16", "float": "float32", "double": "float64"}
_TORCH_NAMES = _C_NAMES | {
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "cfloat": "complex64",
    "cdouble": "complex128",
}


def _same(*names: str) -> dict[str, str]:
    """Return the rows for dtypes that the framework and NumPy call by the same name."""
    return {name: name for group in names for name in group.split()}


def _numbered(names: str, start: int = 0) -> dict[int, str]:
    return dict(enumerate(names.split(), start))


TORCH = Framework(
    "torch",
    _same(_CORE, _FLOAT8, "bfloat16 complex32 float8_e8m0fnu int1 int2 int4 uint1 uint2 uint4"),
    dtype_classes=("dtype",),
    aliases=_TORCH_NAMES | {"chalf": "complex32", "bit": "uint1"},
    bits_of=lambda dtype: 8 * dtype.itemsize,
)

_TENSORFLOW_CODES = _numbered(
    "float32 float64 int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 "
    "bfloat16 qint16 quint16 uint16 complex128 float16 resource variant uint32 uint64 "
    "float8_e5m2 float8_e4m3fn float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2fnuz "
    "int4 uint4 int2 uint2 float4_e2m1fn",
    start=1,
)
TENSORFLOW = Framework(
    "tensorflow",
    _same(_CORE, _FLOAT8, "bfloat16 float8_e4m3b11fnuz float4_e2m1fn int2 int4 uint2 uint4")
    | {"string": "object"},
    distribution="tensorflow(_(cpu|gpu|macos|intel|rocm|aarch64|cpu_aws))?|tf_nightly(_cpu)?",
    dtype_classes=("DType",),
    name_of=lambda dtype: dtype.name,
    make=lambda tf, name: getattr(tf if hasattr(tf, name) else tf.dtypes.experimental, name),
    aliases=_C_NAMES | {f"{name}_ref": name for name in _TENSORFLOW_CODES.values()},
    codes=_TENSORFLOW_CODES | {code + 100: name for code, name in _TENSORFLOW_CODES.items()},
    bits={"qint8": 8, "quint8": 8, "qint16": 16, "quint16": 16, "qint32": 32},
)

JAX = Framework(
    "jax",
    _same(_CORE, _FLOAT8, "bfloat16 float8_e3m4 float8_e4m3 float8_e4m3b11fnuz float8_e8m0fnu")
    | _same("float4_e2m1fn float6_e2m3fn float6_e3m2fn int1 int2 int4 uint1 uint2 uint4"),
    packages=("jax", "jaxlib"),
    dtype_classes=("_ScalarMeta", "ExtendedDType"),
    name_of=lambda dtype: str(getattr(dtype, "dtype", dtype)),
    module="jax.numpy",
)

PADDLE = Framework(
    "paddle",
    _same(_CORE, "bfloat16 float8_e4m3fn float8_e5m2"),
    distribution="paddlepaddle(_gpu|_xpu)?",
    dtype_classes=("dtype", "DataType", "VarType"),
    name_of=lambda dtype: dtype.name,
    aliases=_TORCH_NAMES
    | {"FP16": "float16", "FP32": "float32", "FP64": "float64", "BF16": "bfloat16"}
    | {"FP8_E4M3FN": "float8_e4m3fn", "FP8_E5M2": "float8_e5m2"},
)

_TENSORRT_BUILDS = ("tensorrt", "tensorrt_lean", "tensorrt_dispatch")
_TENSORRT_CODES = _numbered("FLOAT HALF INT8 INT32 BOOL UINT8 FP8 BF16 INT64 INT4 FP4 E8M0")
TENSORRT = Framework(
    "tensorrt",
    {name.upper(): name for name in _same("bool int8 int32 int64 uint8")}
    | {"HALF": "float16", "FLOAT": "float32", "BF16": "bfloat16"}
    | {"FP8": "float8_e4m3fn", "E8M0": "float8_e8m0fnu"},
    packages=(*_TENSORRT_BUILDS, *(f"{build}_bindings" for build in _TENSORRT_BUILDS)),
    distribution=r"tensorrt(_lean|_dispatch)?(_cu\d+)?(_bindings)?",
    dtype_classes=("DataType",),
    name_of=lambda dtype: _TENSORRT_CODES.get(int(dtype)) or dtype.name,
    make=lambda trt, name: getattr(trt.DataType, name),
    codes=_TENSORRT_CODES,
    bits={"INT4": 4, "FP4": 4},
)


def _onnx_code(proto: Any) -> int | None:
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


_ONNX_CODES = _numbered(
    "UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64 "
    "COMPLEX64 COMPLEX128 BFLOAT16 FLOAT8E4M3FN FLOAT8E4M3FNUZ FLOAT8E5M2 FLOAT8E5M2FNUZ "
    "UINT4 INT4 FLOAT4E2M1 FLOAT8E8M0 UINT2 INT2 FLOAT6E2M3 FLOAT6E3M2"
)
ONNX = Framework(
    "onnx",
    {
        name.upper().replace("_", ""): name
        for name in _same(_INTEGERS, _FLOAT8, "float16 bfloat16 complex64 complex128")
        | _same("int2 int4 uint2 uint4")
    }
    | {"FLOAT": "float32", "DOUBLE": "float64", "STRING": "object"}
    | {"FLOAT8E8M0": "float8_e8m0fnu", "FLOAT4E2M1": "float4_e2m1fn"}
    | {"FLOAT6E2M3": "float6_e2m3fn", "FLOAT6E3M2": "float6_e3m2fn"},
    distribution="onnx(_weekly)?",
    make=lambda _, name: list(_ONNX_CODES.values()).index(name),
    dtype_of=_onnx_code,
    codes=_ONNX_CODES,
    bits={"INT2": 2, "UINT2": 2, "INT4": 4, "UINT4": 4, "FLOAT4E2M1": 4}
    | {"FLOAT6E2M3": 6, "FLOAT6E3M2": 6},
)

SAFETENSORS = Framework(
    "safetensors",
    {"BOOL": "bool", "I8": "int8", "I16": "int16", "I32": "int32", "I64": "int64"}
    | {"U8": "uint8", "U16": "uint16", "U32": "uint32", "U64": "uint64"}
    | {"F16": "float16", "F32": "float32", "F64": "float64", "BF16": "bfloat16"}
    | {"F8_E4M3": "float8_e4m3fn", "F8_E4M3FNUZ": "float8_e4m3fnuz", "F8_E8M0": "float8_e8m0fnu"}
    | {"F8_E5M2": "float8_e5m2", "F8_E5M2FNUZ": "float8_e5m2fnuz", "C64": "complex64"},
    make=lambda _, name: name,
    dtype_of=lambda x: x.get_dtype() if hasattr(x, "get_dtype") else getattr(x, "dtype", None),
    bits={"F4": 4, "F6_E2M3": 6, "F6_E3M2": 6},
)

MLX = Framework(
    "mlx",
    _same(_REAL, "bfloat16 complex64"),
    dtype_classes=("Dtype",),
    module="mlx.core",
    make=lambda mx, name: getattr(mx, "bool_" if name == "bool" else name),
    aliases={"bool_": "bool"},
)


def _arrow_bits(dtype: Any) -> int | None:
    try:
        return int(dtype.bit_width)
    except ValueError:  # Arrow's way to say that the elements vary in size.
        return None


PYARROW = Framework(
    "pyarrow",
    _same(_INTEGERS)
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
    | dict.fromkeys(_same("string large_string string_view"), "object")
    | dict.fromkeys(_same("binary large_binary binary_view"), "object"),
    bits={"bool": 1, "date32[day]": 32},
    bits_of=_arrow_bits,
)

ARRAY_API_STRICT = Framework(
    "array_api_strict",
    _same(_INTEGERS, "float32 float64 complex64 complex128"),
    dtype_classes=("DType",),
)

SUPPORTED = (
    *(TORCH, TENSORFLOW, JAX, PADDLE, TENSORRT),
    *(ONNX, SAFETENSORS, MLX, PYARROW, ARRAY_API_STRICT),
)


def frameworks() -> dict[str, str]:
    """Return the version of each supported framework that is installed, importing none.

    Returns
    -------
    dict
        From the name that `to_framework_dtype` takes to the installed version.

    Examples
    --------
    >>> import npcompat as np
    >>> "array_api_strict" in np.frameworks()
    True
    """
    from importlib import metadata  # Slow to import, and needed nowhere else.

    installed = [
        (re.sub(r"[-_.]+", "_", found["Name"]).lower(), found["Version"])
        for found in (distribution.metadata for distribution in metadata.distributions())
        if found and "Name" in found and "Version" in found
    ]
    versions: dict[str, str] = {}
    for framework in SUPPORTED:
        for name, version in installed:
            if re.fullmatch(framework.distribution, name):
                versions.setdefault(framework.name, version)
    return versions
