"""Dtype conversion between NumPy and other frameworks."""

from npcompat._interop.convert import itemsize, nbytes, nptype, to_framework_dtype, to_numpy_dtype
from npcompat._interop.lookup import foreign_dtype
from npcompat._interop.registration import register_framework
from npcompat._interop.tables import frameworks

__all__ = [
    "foreign_dtype",
    "frameworks",
    "itemsize",
    "nbytes",
    "nptype",
    "register_framework",
    "to_framework_dtype",
    "to_numpy_dtype",
]
