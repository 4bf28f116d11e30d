"""Conversion of dtypes and arrays between NumPy and other frameworks."""

from npcompat._interop.arrays import to_framework, to_numpy, with_numpy_arrays
from npcompat._interop.convert import itemsize, nbytes, nptype, to_framework_dtype, to_numpy_dtype
from npcompat._interop.lookup import foreign_dtype, foreign_element, foreign_parts
from npcompat._interop.registration import register_framework
from npcompat._interop.tables import frameworks

__all__ = [
    "foreign_dtype",
    "foreign_element",
    "foreign_parts",
    "frameworks",
    "itemsize",
    "nbytes",
    "nptype",
    "register_framework",
    "to_framework",
    "to_framework_dtype",
    "to_numpy",
    "to_numpy_dtype",
    "with_numpy_arrays",
]
