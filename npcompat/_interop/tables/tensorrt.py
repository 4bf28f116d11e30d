"""TensorRT's dtypes. It has no arrays of its own."""

from npcompat._interop.framework import Framework
from npcompat._interop.tables.names import numbered, same

_BUILDS = ("tensorrt", "tensorrt_lean", "tensorrt_dispatch")
_CODES = numbered("FLOAT HALF INT8 INT32 BOOL UINT8 FP8 BF16 INT64 INT4 FP4 E8M0")
TENSORRT = Framework(
    "tensorrt",
    {name.upper(): name for name in same("bool int8 int32 int64 uint8")}
    | {"HALF": "float16", "FLOAT": "float32", "BF16": "bfloat16"}
    | {"FP8": "float8_e4m3fn", "E8M0": "float8_e8m0fnu"},
    packages=(*_BUILDS, *(f"{build}_bindings" for build in _BUILDS)),
    distribution=r"tensorrt(_lean|_dispatch)?(_cu\d+)?(_bindings)?",
    dtype_classes=("DataType",),
    name_of=lambda dtype: _CODES.get(int(dtype)) or dtype.name,
    make=lambda trt, name: getattr(trt.DataType, name),
    codes=_CODES,
    bits={"INT4": 4, "FP4": 4},
)
