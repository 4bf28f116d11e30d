"""The Array API standard's namespace, behind the float64 switch.

It has all of NumPy's names. Where NumPy and the standard disagree, the standard wins.

>>> import npcompat.array_api as xp
>>> xp.floor_divide(xp.asarray([xp.inf, -1.0]), xp.asarray([2.0, xp.inf]))
array([inf, -0.])
"""

from npcompat import _mirror

_MODULES = {
    "array_api_compat.numpy": "count_nonzero",
    "npcompat._standard.inspection": "__array_api_version__ __array_namespace_info__",
    "npcompat.array_api._elementwise": "acosh clip expm1 floor_divide pow sign tanh",
    "npcompat.array_api._functions": "argsort astype finfo repeat searchsorted sort",
    "npcompat.array_api.fft:.": "fft",
    "npcompat.array_api.linalg:.": "linalg",
}

_mirror.mirror(
    __name__,
    source="numpy",
    own={name: module for module, names in _MODULES.items() for name in names.split()},
)
