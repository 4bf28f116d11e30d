"""The public names that npcompat adds to NumPy's, and where each is found on first use."""

from npcompat._extended import CONSTANTS

_MODULES = {
    "npcompat._policy": "allow_float64 bind_policy is_allow_float64 set_allow_float64",
    "npcompat._narrow": "narrow",
    "npcompat._dtypes.canonical": "canonicalize_dtype default_complex_type default_float_type",
    "npcompat._standard.inspection": "__array_api_version__ __array_namespace_info__",
    "npcompat._rules.identifiers": "PrecisionWarning",
    "npcompat._size": "Size volume",
    "npcompat._interop": """frameworks itemsize nbytes nptype register_framework
        to_framework to_framework_dtype to_numpy to_numpy_dtype""",
    "npcompat._instrument": """instrument trace_float64 load_ipython_extension
        unload_ipython_extension""",
}

OWN_NAMES = {
    **{name: module for module, names in _MODULES.items() for name in names.split()},
    **dict.fromkeys(CONSTANTS, "ml_dtypes"),
    "array_api": "npcompat.array_api:.",
    # NumPy 2 removed these.
    "float_": "numpy:float64",
    "complex_": "numpy:complex128",
    "string_": "numpy:bytes_",
    "unicode_": "numpy:str_",
}

OWN_TESTING_NAMES = {
    "assert_close": "npcompat._assertions",
    "assert_no_float64": "npcompat._assertions",
    "trace_float64": "npcompat._instrument",
}
