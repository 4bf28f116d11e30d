"""bfloat16, float8 and ml_dtypes' other types, which NumPy takes for opaque bytes."""

import numpy

from npcompat._types import DType

CONSTANTS = (
    "bfloat16",
    "float8_e3m4",
    "float8_e4m3",
    "float8_e4m3b11fnuz",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float8_e5m3fnu",
    "float8_e8m0fnu",
)
_KINDS = {
    **dict.fromkeys([*CONSTANTS, "float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn"], "f"),
    **dict.fromkeys(["int1", "int2", "int4"], "i"),
    **dict.fromkeys(["uint1", "uint2", "uint4"], "u"),
    **dict.fromkeys(["bcomplex32", "complex32"], "c"),
}
USER_DEFINED = 2  # The value of `dtype.isbuiltin`.


def kind(dtype: DType) -> str | None:
    """Return the true kind of an ml_dtypes dtype ("f", "i", "u" or "c"), or None for others."""
    scalar = dtype.type
    return _KINDS.get(scalar.__name__) if scalar.__module__ == "ml_dtypes" else None


def scalar_type(name: str) -> type[numpy.generic] | None:
    """Return ml_dtypes' class of that name, or None. Other names do not import it."""
    if name not in _KINDS:
        return None
    import ml_dtypes

    return getattr(ml_dtypes, name, None)


def refuse_saving(dtype: DType) -> None:
    """Raise a TypeError if a .npy file of this dtype would load as something else."""
    # NumPy pickles an array that holds objects, and pickles keep every dtype.
    lost = None if dtype.hasobject else _first_user_defined(dtype)
    if lost is not None:
        name = lost.type.__name__
        raise TypeError(
            f"cannot save {name} data: the .npy format has no name for it, so it would not load "
            f"back as {name}. Convert it with astype() to one of NumPy's own dtypes, or save "
            f"its bits with view('u{lost.itemsize}') and view them as {name} after loading"
        )


def _first_user_defined(dtype: DType) -> DType | None:
    dtype = dtype.base
    if dtype.names is not None:
        found = (_first_user_defined(dtype[name]) for name in dtype.names)
        return next((field for field in found if field is not None), None)
    # A byte-swapped dtype does not say that it is user-defined; the native one does.
    return dtype if numpy.dtype(dtype.type).isbuiltin == USER_DEFINED else None
