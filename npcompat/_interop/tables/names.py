"""The groups of dtype names that several frameworks share."""

INTEGERS = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64"
REAL = f"{INTEGERS} float16 float32 float64"
CORE = f"{REAL} complex64 complex128"
FLOAT8 = "float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz"
C_NAMES = {"half": "float16", "float": "float32", "double": "float64"}
TORCH_NAMES = C_NAMES | {
    "short": "int16",
    "int": "int32",
    "long": "int64",
    "cfloat": "complex64",
    "cdouble": "complex128",
}


def same(*names: str) -> dict[str, str]:
    """Return the rows for dtypes that the framework and NumPy call by the same name."""
    return {name: name for group in names for name in group.split()}


def numbered(names: str, start: int = 0) -> dict[int, str]:
    return dict(enumerate(names.split(), start))
