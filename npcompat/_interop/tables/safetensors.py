"""safetensors' dtypes. It is a file format, with no arrays of its own."""

from npcompat._interop.framework import Framework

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
